"""Which call produced and which consumed each file, image and value of a trajectory.

Records do not declare this, so it is inferred from the names of tools and arguments and from results.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from inspector.core.jsontext import Path, key_of, leaves
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Trajectory, file_name, place, short_name
from inspector.facts.failures import has_failed
from inspector.facts.value_sources import ValueSources, is_telling

_IMAGE_ENDINGS = "png|jpe?g|gif|webp|bmp|tiff?"
_OTHER_ENDINGS = "svg|pdf|pptx?|xlsx?|docx?|csv|tsv|txt|md|jsonl?|html?|xml|ya?ml|db|sqlite3?|zip|mp[34]|wav"
_ENDINGS = f"{_IMAGE_ENDINGS}|{_OTHER_ENDINGS}"
_FILE = lazy_pattern(rf"[^\n]{{1,500}}\.(?:{_ENDINGS})", re.IGNORECASE)
_IMAGE = lazy_pattern(rf".*\.(?:{_IMAGE_ENDINGS})", re.IGNORECASE)
_MENTION = lazy_pattern(rf"(?<![\w./\\:~-])[\w./\\:~-]{{1,300}}\.(?:{_ENDINGS})\b", re.IGNORECASE)
_ENDING = lazy_pattern(rf"\.(?i:{_ENDINGS})\b")
_FILE_KEY = lazy_pattern(r"path|file|image|source|input|uri|attach|^out|dest")
_OUTPUT_KEY = lazy_pattern(r"out|save|dest|target")
_INPUT_KEY = lazy_pattern(r"in|source|src|image|template|from|attach")
_NAMING_KEY = lazy_pattern(r"(id|name)$")
_POSITION_KEY = lazy_pattern(r"(.+)(?:index|number)")
_CREATES = frozenset({"create", "add", "new", "insert", "make"})
_WRITES = frozenset({"create", "new", "make", "save", "write", "export", "download"})
_NUMBER = lazy_pattern(r"(?<![\w.])-?\d+(?:\.\d+)?(?!\w)")
_FORMULA = lazy_pattern(
    r"(?=.*\d *[-+*/%^,)] )(?:[-+*/%^().,\d ]|[a-z]+\(){1,300}|[\d.]{1,30}[+*][\d.+*/-]{1,200}"
)
# Results can be huge, and what a later call takes from one is nearly always near an end.
_SEARCHED = 20_000
_MOST_MENTIONS = 50
_MOST_EARLIER_CALLS = 200


class ResourceUse(NamedTuple):
    """A call, and the place in its arguments that holds the resource."""

    call: int
    path: Path
    value: Any


@dataclass(eq=False)
class Resource:
    """A file, image, handle or value. Without a producer it is an input.

    A handle is the name that a creating call gave to something.
    """

    kind: Literal["image", "file", "handle", "value"]
    name: str
    reference: str = ""
    producer: int | None = None
    in_arguments: bool = False
    """Whether the producer chose the name, and not its server."""
    named_at: Path | None = None
    """Where in its arguments the producer gave it a new name. None if it wrote into a file that existed."""
    uses: list[ResourceUse] = field(default_factory=list)

    @property
    def is_file(self) -> bool:
        return self.kind in ("image", "file")

    @property
    def consumers(self) -> list[int]:
        return list(dict.fromkeys(use.call for use in self.uses))


class ResourceGraph:
    """A trajectory's resources, each with its producer and uses. A file written again is a new resource."""

    def __init__(self, trajectory: Trajectory, values: bool = True) -> None:
        """Tracing `values` from results to arguments takes most of the time."""
        self.trajectory = trajectory
        self.resources: list[Resource] = []
        self._files: dict[str, Resource] = {}
        self._handles: dict[str, Resource] = {}
        self._things: dict[str, Resource] = {}
        self._silent_readers: dict[str, list[int]] = {}
        """By a file's stem, the calls of earlier steps that read it, named no output and kept no result."""
        self._values: dict[tuple[int, str], Resource] = {}
        self._sources = ValueSources(trajectory) if values else None
        self._leaves = [list(leaves(call.arguments)) for call in trajectory.calls]
        for image in trajectory.images:
            if not image.startswith("data:"):
                self._files[file_name(image)] = self._add(Resource("image", file_name(image), image))
        start = 0
        for step in trajectory.steps if values or self._may_name_things() else ():
            self._step(range(start, start + len(step.calls)))
            start += len(step.calls)

    def needs(self) -> dict[int, dict[int, Resource]]:
        """For each call, the calls that it depends on, each with one resource that shows it."""
        found: dict[int, dict[int, Resource]] = {n: {} for n in range(len(self.trajectory.calls))}
        for resource in self.resources:
            for consumer in resource.consumers:
                if resource.producer is not None:
                    found[consumer].setdefault(resource.producer, resource)
        return found

    def shape(self) -> tuple[int, int]:
        """The calls in the longest chain of dependence, and in the largest step."""
        depth: dict[int, int] = {}
        for call, needs in self.needs().items():
            depth[call] = 1 + max((depth.get(producer, 0) for producer in needs), default=0)
        return max(depth.values(), default=0), max((len(s.calls) for s in self.trajectory.steps), default=0)

    def step_of(self, call: int) -> int:
        return place(self.trajectory, call)[0]

    def _may_name_things(self) -> bool:
        """A quick test that spares the tracing where no call names a file or makes a thing."""
        return any(
            not _CREATES.isdisjoint(tool_words(call.name))
            or _ENDING.search(call.result or "")
            or any(isinstance(value, str) and "." in value and is_file_name(value) for _, value in given)
            for call, given in zip(self.trajectory.calls, self._leaves, strict=True)
        )

    def _add(self, resource: Resource) -> Resource:
        self.resources.append(resource)
        return resource

    def _step(self, indices: range) -> None:
        calls = self.trajectory.calls
        written: dict[str, Resource] = {}
        outputs = {n: self._outputs(n, written) for n in indices}
        things = self._new_things(indices)
        first_things = dict(reversed(things))
        for n in indices:
            for path, value in self._leaves[n]:
                if path not in outputs[n]:
                    self._input(ResourceUse(n, path, value), written, first_things)
        self._files |= written
        self._things |= things
        for n in indices:
            if calls[n].result and not has_failed(calls[n]):
                self._result(n, calls[n].result or "")
            elif calls[n].result is None:
                self._note_silent_reader(n)

    def _outputs(self, n: int, written: dict[str, Resource]) -> set[Path]:
        """Adds the files and handles that the call names for itself, and gives their places."""
        call, places = self.trajectory.calls[n], set()
        verbs = set(tool_words(call.name))
        for path, value in self._leaves[n]:
            key = key_of(path)
            if _is_file(key, value):
                name = file_name(value)
                is_output = _OUTPUT_KEY.match(key)
                if is_output or (verbs & _WRITES and not _INPUT_KEY.match(key)):
                    # Writing into a file that exists uses it too.
                    file = _file(value, n, in_arguments=True)
                    if is_output or (name not in self._files and name not in written):
                        places.add(path)
                        file.named_at = path
                    if not has_failed(call):
                        written.setdefault(name, self._add(file))
            elif verbs & _CREATES and isinstance(value, str) and value and len(path) == 1:
                own = key in ("id", "name") or any(_is_about(key, word) for word in verbs - _CREATES)
                if own and _NAMING_KEY.search(key) and value not in self._handles and not has_failed(call):
                    places.add(path)
                    self._handles[value] = self._add(Resource("handle", value, "", n, True, path))
        return places

    def _new_things(self, indices: range) -> list[tuple[str, Resource]]:
        """What the calls of a step, such as add_slide, make without naming it, each with its noun."""
        calls = self.trajectory.calls
        nouns = {
            n: noun for n in indices if (noun := created_noun(calls[n].name)) and not has_failed(calls[n])
        }
        return [(noun, Resource("handle", f"the new {noun}", "", n)) for n, noun in nouns.items()]

    def _address(self, use: ResourceUse, thing: Resource) -> None:
        """Notes the use of an unnamed thing, which a call addresses by position, as with `slide_index`."""
        maker, call = self.trajectory.calls[thing.producer or 0], self.trajectory.calls[use.call]
        if maker.name != call.name and maker.name.rpartition("/")[0] == call.name.rpartition("/")[0]:
            if not thing.uses:
                self._add(thing)
            thing.uses.append(use)

    def _input(
        self, use: ResourceUse, written: dict[str, Resource], parallel_things: dict[str, Resource]
    ) -> None:
        key, value = key_of(use.path), use.value
        if _is_file(key, value):
            name = file_name(value)
            parallel = written.get(name)
            if name not in self._files and not (parallel and parallel.producer != use.call):
                self._files[name] = self._add(_file(value, self._unnamed_writer(name)))
            (self._files.get(name) or written[name]).uses.append(use)
        elif isinstance(value, str) and (handle := self._handles.get(value)):
            if handle.producer != use.call:
                handle.uses.append(use)
        elif (noun := _POSITION_KEY.fullmatch(key)) and (
            thing := parallel_things.get(noun[1]) or self._things.get(noun[1])
        ):
            self._address(use, thing)
        elif self._sources and not self._traced(use, value) and isinstance(value, str):
            # The numbers of a formula, such as "2.4 + 3.15".
            for number in _NUMBER.findall(value) if _FORMULA.fullmatch(value) else ():
                self._traced(use, float(number) if "." in number else int(number))

    def _traced(self, use: ResourceUse, value: Any) -> bool:
        """Notes the use if the value is from a result, and not from the question or that call itself."""
        seen = self._sources.holding(value, use.call) if self._sources and is_telling(value) else []
        results = (one.index for one in reversed(seen) if one.source == "call")
        source = next((n for n in results if not has_failed(self.trajectory.calls[n])), None)
        is_given = any(one.source == "turn" and not one.since for one in seen)
        if source is None or is_given or any(value == own for _, own in self._leaves[source]):
            return False
        if (source, name := str(value)) not in self._values:
            self._values[source, name] = self._add(Resource("value", name, "", source))
        self._values[source, name].uses.append(use._replace(value=value))
        return True

    def _unnamed_writer(self, name: str) -> int | None:
        """An earlier call that was given no output and kept no result, as crop writes a_cropped.png."""
        candidates = (
            n
            for end in range(1, len(name))
            for n in self._silent_readers.get(name[:end], [])[-_MOST_EARLIER_CALLS:]
            if any(word[:4] in name[end:].lower() for word in tool_words(self.trajectory.calls[n].name))
        )
        return max(candidates, default=None)

    def _note_silent_reader(self, n: int) -> None:
        files = [(key_of(path), value) for path, value in self._leaves[n] if _is_file(key_of(path), value)]
        if not any(_OUTPUT_KEY.match(key) for key, _ in files):
            for _, value in files:
                self._silent_readers.setdefault(stem(value), []).append(n)

    def _result(self, n: int, text: str) -> None:
        if not _ENDING.search(text):
            return
        text = fold_images(text[: 200 * _SEARCHED])
        text = text if len(text) <= 2 * _SEARCHED else f"{text[:_SEARCHED]} {text[-_SEARCHED:]}"
        for reference in islice(_mentions(text), _MOST_MENTIONS):
            if file_name(reference) not in self._files:
                self._files[file_name(reference)] = self._add(_file(reference, n))


def stem(reference: str) -> str:
    """A file's name without its folder and its ending."""
    name = file_name(reference)
    return name.rpartition(".")[0] or name


def is_file_name(text: str) -> bool:
    """Whether the text has the ending of a well-known kind of file."""
    return _FILE.fullmatch(text) is not None


def is_image(reference: str) -> bool:
    return _IMAGE.fullmatch(reference) is not None


def _file(reference: str, producer: int | None, in_arguments: bool = False) -> Resource:
    kind: Literal["image", "file"] = "image" if is_image(reference) else "file"
    return Resource(kind, file_name(reference), reference, producer, in_arguments)


def _is_file(key: str, value: Any) -> bool:
    if not isinstance(value, str) or "." not in value or "://" in value.removeprefix("file://"):
        return False
    if not _FILE.fullmatch(value):
        return False
    return bool(_FILE_KEY.search(key)) or (" " not in value and key not in ("query", "q", "text", "title"))


def _mentions(text: str) -> Iterator[str]:
    unescaped = text.replace("\\n", " ").replace("\\\\", "/")
    return (match.group() for match in _MENTION.finditer(unescaped) if "//" not in match.group())


def created_noun(tool: str) -> str:
    """What a tool such as `add_slide` makes. Empty for a tool that makes nothing."""
    words = tool_words(tool)
    return words[1] if len(words) > 1 and words[0] in _CREATES else ""


@lru_cache(maxsize=1024)
def tool_words(tool: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]?[a-z]+", short_name(tool)))


def _is_about(key: str, word: str) -> bool:
    """`sheet_name` is about a worksheet."""
    noun = _NAMING_KEY.sub("", key)
    return bool(noun) and word.endswith(noun)
