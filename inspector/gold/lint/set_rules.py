"""The rules that compare records. A `note_` function keeps what its rule needs of one record."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BufferedReader
from itertools import islice
from typing import NamedTuple

from inspector.core.jsontext import compact, content_hash
from inspector.core.trajectory import Key
from inspector.facts.resource_graph import stem
from inspector.formats.run import Run, listed
from inspector.gold.lint.finding import Fix, LintFinding
from inspector.gold.lint.flow_rules import is_numbered_like, use_own_image
from inspector.gold.lint.linted_record import LintedRecord
from inspector.images.roots import Roots

_MOST_NAMED = 3


def unreadable_record(gold: Run, notes: Mapping[Key, None]) -> Iterator[LintFinding]:
    for problem in gold.problems:
        yield LintFinding(None, re.sub(rf"^{re.escape(str(gold.path))}:(?=\d)", "line ", problem))
    if gold.source.cut_off:
        yield LintFinding(None, "the gzip data ends early, so records may be missing.")


def duplicate_id(gold: Run, notes: Mapping[Key, None]) -> Iterator[LintFinding]:
    for key in notes:
        if len(entries := gold.entries_of(key)) < 2:
            continue
        lines = listed(entry.span.line for entry in entries)
        if len({compact(gold.parse(entry)) for entry in entries}) == 1:
            fix = Fix("keep one of the identical records", None, "safe")
            yield LintFinding(key, f"identical records at lines {lines}.", fixes=(fix,), mild=True)
        else:
            yield LintFinding(key, f"differing records at lines {lines}; only the last is scored.")


class _ImagesRead(NamedTuple):
    """A task's own names, and the other images that it reads."""

    own: set[str]
    others: list[tuple[list[str], LintFinding]]
    """For each: the names of the tasks that it could belong to, and the finding if one of them exists."""


def note_images_read(task: LintedRecord) -> _ImagesRead:
    others = []
    for resource in task.foreign_inputs:
        name = stem(resource.name)
        names = [name, *(name[: match.start()] for match in re.finditer("[_-]", name))]
        if resource.kind == "image" and task.own_stems.isdisjoint(names):
            use, message = resource.uses[0], f"reads {resource.name}, the image of another task."
            others.append((names, task.finding(message, use.call, use_own_image(task, resource), use.path)))
    return _ImagesRead(task.own_stems, others)


def foreign_image(gold: Run, notes: Mapping[Key, _ImagesRead]) -> Iterator[LintFinding]:
    """The other task is in the set, or the image is numbered as the tasks' are."""
    owned = {name for note in notes.values() for name in note.own}
    for note in notes.values():
        for names, finding in note.others:
            if any(name in owned or is_numbered_like(name, note.own) for name in names):
                yield finding


def note_reply(task: LintedRecord) -> int | None:
    words = " ".join(task.trajectory.final_reply.split())
    return hash(words) if words and not task.trajectory.demands.short_answer else None


def shared_reply(gold: Run, notes: Mapping[Key, int | None]) -> Iterator[LintFinding]:
    for keys in _groups(notes.items()):
        ids = dict.fromkeys(key.id for key in keys)
        for key in keys:
            others = _listed_few((task for task in ids if task != key.id), len(ids) - 1)
            yield LintFinding(key, f"the reply is also that of {others}.")


@dataclass
class _TaskNote:
    """What a task asks, and a hash of its calls. An image that is missing goes by its name."""

    question: int | None
    images: tuple[str, ...]
    calls: str
    roots: Roots

    @cached_property
    def image_sizes(self) -> tuple[object, ...]:
        return self._of_images(lambda file: file.seek(0, os.SEEK_END))

    @cached_property
    def image_hashes(self) -> tuple[object, ...]:
        return self._of_images(lambda file: hashlib.file_digest(file, "sha256").digest())

    def _of_images(self, measure: Callable[[BufferedReader], object]) -> tuple[object, ...]:
        found: dict[str, object] = {image: image.removeprefix("./") for image in self.images}
        for image in self.images:
            if path := self.roots.find(image):
                with suppress(OSError), path.open("rb") as file:
                    found[image] = measure(file)
        return tuple(found.values())


def note_task(task: LintedRecord) -> _TaskNote:
    """Tasks without an image are left alone: their environments may differ, and records do not show that."""
    own = task.trajectory
    steps = [sorted(compact([call.name, call.arguments]) for call in step.calls) for step in own.steps]
    images = tuple(content_hash(image) if image.startswith("data:") else image for image in own.images)
    question = " ".join(own.question.casefold().split())
    return _TaskNote(hash(question) if question and images else None, images, content_hash(steps), task.roots)


def same_task(gold: Run, notes: Mapping[Key, _TaskNote]) -> Iterator[LintFinding]:
    for asking in _groups((key, note.question) for key, note in notes.items()):
        # Two files can hold one image, so those of one size are compared.
        for alike in _groups((key, notes[key].image_sizes) for key in asking):
            for keys in _groups((key, notes[key].image_hashes) for key in alike):
                by_calls = defaultdict(list)
                for key in keys:
                    by_calls[notes[key].calls].append(key)
                for calls, own in by_calls.items() if len(by_calls) > 1 else ():
                    rivals = (key.id for other, some in by_calls.items() if other != calls for key in some)
                    others = _listed_few(rivals, len(keys) - len(own))
                    for key in own:
                        yield LintFinding(key, f"has the question and image of {others}, but other calls.")


def note_missing_images(task: LintedRecord) -> list[str] | None:
    """None for a task without image files."""
    files = [image for image in task.trajectory.images if not re.match(r"data:|https?:", image)]
    return [image for image in files if not task.roots.find(image)] if files else None


def missing_image(gold: Run, notes: Mapping[Key, list[str] | None]) -> Iterator[LintFinding]:
    missing = {key: images for key, images in notes.items() if images is not None}
    if len(missing) > 1 and all(missing.values()):
        advice = "Put them in images/, or use --media."
        yield LintFinding(None, f"none of the {len(missing):,} tasks' images was found. {advice}")
        return
    for key, images in missing.items():
        yield from (LintFinding(key, f"the image {image[:200]} was not found.") for image in images)


def _groups(marked: Iterable[tuple[Key, Hashable]]) -> list[list[Key]]:
    """The keys that share a mark, where they are of several tasks. None is no mark."""
    groups = defaultdict(list)
    for key, mark in marked:
        if mark is not None:
            groups[mark].append(key)
    return [keys for keys in groups.values() if any(key.id != keys[0].id for key in keys)]


def _listed_few(names: Iterable[str], count: int) -> str:
    """Like `listed`, without going through all the names of a large group."""
    more = f" and {count - _MOST_NAMED:,} more" if count > _MOST_NAMED else ""
    return ", ".join(islice(names, _MOST_NAMED)) + more
