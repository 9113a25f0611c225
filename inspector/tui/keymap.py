"""Every key of the app by its id, and the `[keys]` of the settings that change them."""

import difflib
from collections.abc import Iterator, Mapping
from importlib import import_module
from pkgutil import walk_packages

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import KEY_NAME_REPLACEMENTS, Keys, _character_to_key

import inspector.tui


def all_bindings() -> Iterator[tuple[type[DOMNode], Binding]]:
    """Slow, because it imports every screen."""
    for found in walk_packages(inspector.tui.__path__, "inspector.tui."):
        for kind in vars(import_module(found.name)).values():
            if isinstance(kind, type) and issubclass(kind, DOMNode) and kind.__module__ == found.name:
                yield from (
                    (kind, b) for b in vars(kind).get("BINDINGS", ()) if isinstance(b, Binding) and b.id
                )


def keymap_of(written: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The entries that can be used, and a warning for each other one."""
    keymap, warnings = {}, []
    ids = {binding.id or "" for _, binding in all_bindings()} if written else set()
    for name, text in written.items():
        keys = [_character_to_key(key) if len(key) == 1 else key for key in text.split()]
        if name not in ids:
            near = difflib.get_close_matches(name, ids, n=1)
            warnings.append(f"[keys] has no `{name}`." + (f" Did you mean `{near[0]}`?" if near else ""))
        elif not keys or not all(map(_is_key, text.split())):
            warnings.append(f'[keys] `{name}`: "{text}" is not keys such as "p", "ctrl+n" or "f2 space".')
        else:
            keymap[name] = ",".join(keys)
    return keymap, warnings


def _is_key(written: str) -> bool:
    *modifiers, key = written.split("+") if len(written) > 1 else [written]
    named = {*Keys, *KEY_NAME_REPLACEMENTS.values(), "space"}
    return {*modifiers} <= {"ctrl", "shift", "alt"} and (len(key) == 1 or key in named)
