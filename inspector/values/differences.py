"""The differences between two calls' arguments, leaf by leaf, and which of them are mistakes."""

import json
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from inspector.core.jsontext import Path, as_number, compact, key_of, plain_keys, pointer
from inspector.core.settings import RESULT_COUNT_KEYS, Settings
from inspector.values.geometry import shape_of
from inspector.values.leeway import Leeway, accepted_at, is_marked
from inspector.values.list_items import are_records, identity, is_permutation, pair_items
from inspector.values.scalar_differences import Nearness, compare_scalars, nearness
from inspector.values.string_differences import Kind

_NO_LEEWAY = Leeway()
_EMPTY: tuple[Any, ...] = (None, "", [], {})
_FIRST_PAGE = (("page", 1), ("offset", 0))
_REORDERED = "the same items in another order"


@dataclass(frozen=True)
class Difference:
    """One value that differs. A side that lacks the value has no path. Equal values are `cosmetic`."""

    kind: Kind
    gold_path: Path | None
    model_path: Path | None
    gold: Any
    model: Any
    matters: bool
    """Whether it makes a strong pair suspect."""
    note: str
    tolerated: bool = False
    """Whether the settings, or equal results, excuse it."""
    doubtful: bool = False
    """Whether rules cannot tell if it does harm, as with reworded prose."""

    @property
    def path(self) -> Path:
        return self.gold_path if self.gold_path is not None else self.model_path or ()

    @property
    def is_mistake(self) -> bool:
        return self.matters and not self.doubtful

    @property
    def is_harmless(self) -> bool:
        return not self.matters and not self.doubtful


def differences(gold: Any, model: Any, settings: Settings, leeway: Leeway = _NO_LEEWAY) -> list[Difference]:
    """In the order of the gold's arguments; those that only the model has come last in their object."""
    if not leeway.renamed and is_identical(gold, model):
        return []
    if gold in (None, {}) and model in (None, {}):
        return [_equal((), (), gold, model, "no arguments")] if gold != model else []
    finder = _DifferenceFinder(settings, leeway)
    found = finder.compare({} if gold is None else gold, {} if model is None else model, (), (), None)
    return [_settled_by_results(one, leeway) for one in finder.with_swaps(list(found))]


def is_identical(gold: Any, model: Any) -> bool:
    """Whether the two are one JSON value. To Python, 1 equals 1.0 and true."""
    if gold != model or type(gold) is not type(model):
        return False
    return not isinstance(gold, dict | list) or compact(gold) == compact(model)


def is_ignored(path: Path, settings: Settings) -> bool:
    """Whether `ignore_arguments` names the value, by its key or by its JSON Pointer."""
    ignored = settings.ignore_arguments
    return bool(ignored and path) and (path[-1] in ignored or pointer(path) in ignored)


def _equal(at: Path | None, to: Path | None, gold: Any, model: Any, note: str) -> Difference:
    return Difference("cosmetic", at, to, gold, model, False, note)


def _is_json_text(gold: Any, model: Any) -> bool:
    """Whether one is a list or an object, and the other is its JSON in a string, which servers decode."""
    text, value = (gold, model) if isinstance(gold, str) else (model, gold)
    try:
        return isinstance(text, str) and isinstance(value, dict | list) and json.loads(text) == value
    except (ValueError, RecursionError):
        return False


def _settled_by_results(one: Difference, leeway: Leeway) -> Difference:
    # A change often answers "done" whatever it was given, which says nothing of an added argument.
    if (
        one.doubtful
        and leeway.results_agree
        and (leeway.effect == "reads" or one.kind in ("text", "cosmetic"))
    ):
        return replace(
            one, matters=False, doubtful=False, tolerated=True, note=f"{one.note}; the results agree"
        )
    return one


class _DifferenceFinder:
    """Walks two argument values together. `at` is a path in the gold's, and `to` one in the model's."""

    def __init__(self, settings: Settings, leeway: Leeway) -> None:
        self._settings, self._leeway, self._demands = settings, leeway, leeway.demands
        self._minor = plain_keys(settings.suspect.minor_numbers)
        self._is_exact = leeway.demands.no_other_arguments
        if self._is_exact:
            self._minor = frozenset()
        elif leeway.effect == "changes" and "minor_numbers" not in settings.suspect.model_fields_set:
            # What a change calls its `limit` is data, not the size of a page.
            self._minor -= plain_keys(RESULT_COUNT_KEYS)

    def compare(self, gold: Any, model: Any, at: Path, to: Path, shape: Nearness | None) -> list[Difference]:
        """`shape` tells of the shapes that the two values are part of."""
        if is_ignored(at, self._settings):
            return []
        if at in self._leeway.renamed:
            return self._renamed(gold, model, at, to)
        may_hold_renamed = self._leeway.renamed and isinstance(gold, dict | list)
        if not may_hold_renamed and is_identical(gold, model):
            return []
        found = list(self._values(gold, model, at, to, shape))
        is_equal = all(one.kind == "cosmetic" and one.is_harmless for one in found)
        excuse = "" if is_equal else self._excuse(model, at, to)
        return [_equal(at, to, gold, model, excuse)] if excuse else found

    def with_swaps(self, found: list[Difference]) -> list[Difference]:
        """Marks as swapped each two values that the model put in each other's place."""
        waiting: dict[Hashable, list[int]] = {}
        for n, one in enumerate(found):
            if one.kind not in ("number", "text", "type") or isinstance(one.gold, bool):
                continue
            ours, theirs = identity(one.gold), identity(one.model)
            if not waiting.get((theirs, ours)):
                waiting.setdefault((ours, theirs), []).append(n)
                continue
            m = waiting[theirs, ours].pop(0)
            minor = all(self._is_minor(found[k].gold, found[k].path) for k in (n, m))
            for this, other in ((n, m), (m, n)):
                note = f"exchanged with {pointer(found[other].path)}"
                found[this] = replace(
                    found[this], kind="swapped", matters=not minor, note=note, tolerated=minor, doubtful=False
                )
        return found

    def _excuse(self, model: Any, at: Path, to: Path) -> str:
        """Why the model's value is right although it is not the gold's, if it is."""
        if is_marked(at, self._demands.unchecked):
            return "the gold accepts any value"
        if at in self._leeway.free:
            return "a name that the model may choose"
        for value in accepted_at(self._demands, at):
            if all(one.is_harmless for one in self._values(value, model, at, to, None)):
                return "an accepted value"
        return ""

    def _renamed(self, gold: Any, model: Any, at: Path, to: Path) -> list[Difference]:
        expected = self._leeway.renamed[at]
        found = list(self._values(expected, model, at, to, None))
        if all(one.is_harmless for one in found):
            return (
                [_equal(at, to, gold, model, "the model's name for the same thing")] if gold != model else []
            )
        if excuse := self._excuse(model, at, to):
            return [_equal(at, to, gold, model, excuse)]
        note = f"in the model's names it should be {expected}"
        return [replace(one, gold=gold, note=one.note if one.doubtful else note) for one in found]

    def _values(
        self, gold: Any, model: Any, at: Path, to: Path, shape: Nearness | None
    ) -> Iterator[Difference]:
        if not self._is_exact and _is_json_text(gold, model):
            yield _equal(at, to, gold, model, "the same value as JSON text")
        elif isinstance(gold, dict) and isinstance(model, dict):
            yield from self._objects(gold, model, at, to)
        elif isinstance(gold, list) and isinstance(model, list):
            yield from self._lists(gold, model, at, to, shape or self._nearness(gold, model, at, to))
        elif (gold != model or type(gold) is not type(model)) and repr(gold) != repr(model):
            shape, minor = shape or self._nearness(gold, model, at, to), self._is_minor(gold, at)
            kind, matters, note, doubtful = compare_scalars(gold, model, at, shape, minor, self._leeway)
            tolerated = kind != "cosmetic" and not matters and not doubtful
            yield Difference(kind, at, to, gold, model, matters, note, tolerated, doubtful)

    def _objects(
        self, gold: dict[str, Any], model: dict[str, Any], at: Path, to: Path
    ) -> Iterator[Difference]:
        shape = shape_of(gold, at)
        apart = self._nearness(gold, model, at, to) if shape else None
        extra = [key for key in model if key not in gold and not is_ignored((*to, key), self._settings)]
        spare: dict[Hashable, list[str]] = {}
        for key in extra:
            spare.setdefault(identity(model[key]), []).append(key)
        reordered, renamed = self._reordered_columns(gold, model), set()
        for key, value in gold.items():
            path = (*at, key)
            if is_ignored(path, self._settings):
                continue
            if key in reordered:
                yield _equal(path, (*to, key), value, model[key], _REORDERED)
            elif key in model:
                yield from self.compare(
                    value, model[key], path, (*to, key), apart if shape and key in shape.fields else None
                )
            elif (missing := self._missing(value, path)).kind != "cosmetic" and spare.get(identity(value)):
                renamed.add(name := spare[identity(value)].pop(0))
                note = f"the model calls it {name}"
                yield replace(missing, kind="renamed", model_path=(*to, name), model=model[name], note=note)
            else:
                yield missing
        yield from (self._extra(model[key], (*at, key), (*to, key)) for key in extra if key not in renamed)

    def _reordered_columns(self, gold: dict[str, Any], model: dict[str, Any]) -> list[str]:
        """Lists that belong together, such as labels and values, are the columns of records.

        Gives the keys of those that the model reordered alike. A lone list counts only if it holds ids.
        """
        lists = [
            key
            for key, value in gold.items()
            if isinstance(value, list) and isinstance(model.get(key), list) and len(value) == len(model[key])
            if not any(isinstance(item, dict | list) for item in value)
        ]
        if not (moved := [key for key in lists if is_permutation(gold[key], model[key])]):
            return []
        columns = [key for key in lists if len(gold[key]) == len(gold[moved[0]])]
        has_labels = any(isinstance(gold[key][0], str) for key in columns)
        if self._is_exact or not (has_labels if len(columns) > 1 else key_of(tuple(columns)).endswith("ids")):
            return []
        rows = (
            [list(row) for row in zip(*(side[key] for key in columns), strict=True)] for side in (gold, model)
        )
        return [key for key in moved if key in columns] if is_permutation(*rows) else []

    def _lists(
        self, gold: list[Any], model: list[Any], at: Path, to: Path, shape: Nearness | None
    ) -> Iterator[Difference]:
        any_order = is_marked(at, self._demands.unordered) or (are_records(gold) and are_records(model))
        pairs = pair_items(gold, model, any_order)
        found = []
        for ours, theirs in pairs:
            if ours is not None and theirs is not None:
                found += self.compare(gold[ours], model[theirs], (*at, ours), (*to, theirs), shape)
            elif ours is not None:
                found.append(self._missing(gold[ours], (*at, ours)))
            elif theirs is not None:
                # An optional argument is often spelt out, but one more item changes what is asked for.
                matters = model[theirs] not in _EMPTY and not self._is_minor(model[theirs], to)
                found.append(
                    Difference("extra", None, (*to, theirs), None, model[theirs], matters, "one more item")
                )
        if not found and any(ours != theirs for ours, theirs in pairs):
            found.append(_equal(at, to, gold, model, _REORDERED))
        yield from found

    def _missing(self, value: Any, path: Path) -> Difference:
        if is_marked(path, (*self._demands.optional_arguments, *self._demands.unchecked)):
            return _equal(path, None, value, None, "an optional argument")
        if path in self._leeway.free:
            return _equal(path, None, value, None, "a name that the model may leave to the tool")
        if self._is_default(value, path):
            return _equal(path, None, value, None, "the tool's default")
        is_unset = value in _EMPTY or (key_of(path), value) in _FIRST_PAGE
        needed = self._is_exact or not (is_unset or self._is_minor(value, path))
        return Difference("missing", path, None, value, None, needed, "the model leaves it out", not needed)

    def _extra(self, value: Any, at: Path, to: Path) -> Difference:
        if excuse := self._excuse(value, at, to) or (self._is_default(value, at) and "the tool's default"):
            return _equal(None, to, None, value, excuse)
        has_default = "default" in self._leeway.schema_at(at)
        is_unset = value in _EMPTY or (
            not has_default and (value is False or (key_of(at), value) in _FIRST_PAGE)
        )
        is_harmless = not self._is_exact and (is_unset or self._is_minor(value, at))
        matters = self._is_exact or (has_default and self._leeway.effect == "changes" and not is_harmless)
        doubtful = not matters and not is_harmless
        if doubtful and self._leeway.restates(to):
            return Difference("extra", None, to, None, value, False, "copied from a look-up", tolerated=True)
        return Difference(
            "extra", None, to, None, value, matters, "only the model passes it", is_harmless, doubtful
        )

    def _nearness(self, gold: Any, model: Any, at: Path, to: Path) -> Nearness | None:
        if self._is_exact:
            return None
        return nearness(shape := shape_of(gold, at), shape and shape_of(model, to), self._settings.suspect)

    def _is_default(self, value: Any, path: Path) -> bool:
        schema = self._leeway.schema_at(path)
        return "default" in schema and identity(schema["default"]) == identity(value)

    def _is_minor(self, value: Any, path: Path) -> bool:
        return key_of(path) in self._minor and (
            isinstance(value, bool | list) or as_number(value) is not None
        )


def difference_json(one: Difference) -> dict[str, Any]:
    record = {"path": pointer(one.path), "kind": one.kind, "gold": one.gold, "model": one.model}
    if one.model_path is not None and one.model_path != one.path:
        record["model_path"] = pointer(one.model_path)
    return record | {"matters": one.matters, "note": one.note}
