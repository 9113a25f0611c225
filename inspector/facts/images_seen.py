"""Finds the images of a trajectory, and the one that the model had in view at each call."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from inspector.core.jsontext import children, key_of, leaves
from inspector.core.text.embedded_images import EmbeddedImage, embedded_images
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, Trajectory, file_name
from inspector.core.turns import turns_of
from inspector.facts.failures import has_failed
from inspector.facts.gestures import only_looks

_ENDING = r"\.(?:png|jpe?g|gif|webp|bmp|tiff?)"
_HAS_ENDING = lazy_pattern(_ENDING, re.IGNORECASE)
_IMAGE_NAME = lazy_pattern(rf"[^\n]{{1,1000}}{_ENDING}", re.IGNORECASE)
_MENTION = lazy_pattern(rf"(?<![\w./\\:~-])[\w./\\:~-]{{1,300}}{_ENDING}\b", re.IGNORECASE)
_OUTPUT_KEY = lazy_pattern(r"out|save|dest|target")
# Results can be huge, and a tool names its file at the start or the end.
_SEARCHED = 10_000
_MOST_A_TEXT = 50


@dataclass(frozen=True, eq=False)
class SeenImage:
    """An image file, or an image inside one of the record's texts."""

    source: str = field(repr=False)
    """The path, or the text."""
    span: EmbeddedImage | None = None
    made_by: int | None = None
    """The call whose result it is."""
    role: str = ""
    """Whose turn holds it. Empty for a call's result or argument."""
    step: int = 0
    """How many steps came before it."""
    folder: str = ""
    """Where to look for the file first."""

    @property
    def path(self) -> str | None:
        return None if self.span else self.source

    @property
    def reference(self) -> str:
        """The path, or a data URI."""
        if self.span:
            return f"data:image/png;base64,{self.span.base64(self.source)}"
        own = Path(self.folder, self.source)
        is_own = self.folder and _is_relative(self.source) and os.path.lexists(own)
        return str(own) if is_own else self.source


class ImagesSeen:
    """A call has in view the image that it names, else the last before its step, from a result or a turn."""

    def __init__(self, trajectory: Trajectory, task_images: Sequence[str] = ()) -> None:
        """`task_images` stand in where the record names none of its own."""
        self._trajectory = trajectory
        own = {one: image_at(one, "user") for one in trajectory.images or task_images}
        self.of_task = list(own.values())
        self.all = list(self.of_task)
        self.in_view: list[SeenImage | None] = [None] * len(trajectory.calls)
        self.named: list[list[SeenImage]] = [[] for _ in trajectory.calls]
        self._following: list[list[SeenImage]] = [[] for _ in trajectory.calls]
        self._by_name = {file_name(image.path): image for image in self.all if image.path}
        latest, previous = self.all[-1] if self.all else None, None
        for turn in turns_of(trajectory):
            shown = [
                own.get(one) or image_at(one, turn.role, turn.after_step, trajectory.folder)
                for one in turn.images
            ]
            shown += [SeenImage(turn.text, at, None, turn.role, turn.after_step) for at in _spans(turn.text)]
            self.all += [image for image in shown if image not in self.of_task]
            self._by_name |= {file_name(image.path): image for image in shown if image.path}
            if shown and previous is not None:
                self._following[previous] += shown
            # The calls of one step are all made before any of their results is seen.
            latest = before = shown[-1] if shown else latest
            for previous in turn.calls:
                latest = self._add_call(previous, turn.after_step, before) or latest

    def after(self, call: int) -> SeenImage | None:
        """The screen or picture that came of the call: the last image before the model acts again."""
        calls, found = self._trajectory.calls, self._following[call][-1:]
        for later in range(call + 1, len(calls)):
            if only_looks(calls[call]) or not only_looks(calls[later]):
                break
            found = self._following[later][-1:] or found
        return found[0] if found else None

    def _add_call(self, index: int, step: int, before: SeenImage | None) -> SeenImage | None:
        """Gives the image that the call's result shows."""
        call = self._trajectory.calls[index]
        read, written = _named_images(call)
        for reference in read:
            if (name := file_name(reference)) not in self._by_name:
                self._by_name[name] = SeenImage(reference, step=step)
                self.all.append(self._by_name[name])
            self.named[index].append(self._by_name[name])
        # Qwen's zoom tool names an image by its number.
        number = dict(children(call.arguments)).get("img_idx")
        if type(number) is int and number >= 0:
            self.named[index] += self.all[number : number + 1]
        self.in_view[index] = next(iter(self.named[index]), None if written else before)
        result = call.result or ""
        shown = [SeenImage(result, span, index, step=step + 1) for span in _spans(result)]
        named = {file_name(one): one for one in _mentions(result) if file_name(one) not in self._by_name}
        named = {} if has_failed(call) else named | {file_name(one): one for one in written}
        self.all += shown
        if len(shown) == 1 == len(named):
            self._by_name[next(iter(named))] = shown[0]
        else:
            for name, reference in named.items():
                path = in_work_folder(self._trajectory, reference)
                self._by_name[name] = SeenImage(path, None, index, "", step + 1, self._trajectory.folder)
                self.all.append(self._by_name[name])
            # A result that lists several files shows none of them.
            shown = shown or (self.all[-1:] if len(named) == 1 else [])
        self._following[index] += shown
        return shown[-1] if shown else None


def image_at(reference: str, role: str = "", step: int = 0, folder: str = "") -> SeenImage:
    """The image at a path or in a data URI."""
    return SeenImage(reference, next(embedded_images(reference), None), None, role, step, folder)


def in_work_folder(trajectory: Trajectory, reference: str) -> str:
    """The reference as seen from the run file, where the record names a work folder."""
    return (
        f"{trajectory.work_dir}/{reference}" if trajectory.work_dir and _is_relative(reference) else reference
    )


def _is_relative(reference: str) -> bool:
    return not re.match(r"[/\\~]|\w+:", reference)


def _spans(text: str) -> list[EmbeddedImage]:
    """A long text is searched once. What is kept does not keep the text alive."""
    kept = _kept_spans(hash(text), len(text)) if len(text) > _SEARCHED else []
    if not kept:
        kept.append([*islice(embedded_images(text), _MOST_A_TEXT)])
    return kept[0]


@lru_cache(maxsize=4096)
def _kept_spans(*text_identity: int) -> list[list[EmbeddedImage]]:
    return []


def _mentions(text: str) -> Iterator[str]:
    ends = text if len(text) <= 2 * _SEARCHED else f"{text[:_SEARCHED]} {text[-_SEARCHED:]}"
    found = _MENTION.finditer(ends) if _HAS_ENDING.search(ends) else ()
    return islice((match.group() for match in found if "//" not in match.group()), _MOST_A_TEXT)


def _named_images(call: Call) -> tuple[list[str], list[str]]:
    """The image files that the arguments name: those to read, and those to write."""
    read: list[str] = []
    written: list[str] = []
    for path, value in leaves(call.arguments):
        if isinstance(value, str) and _IMAGE_NAME.fullmatch(value):
            (written if _OUTPUT_KEY.match(key_of(path)) or only_looks(call) else read).append(value)
    return read, written
