"""Follows the names that a model may choose, such as those of output files."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from inspector.core.jsontext import Path, key_of, leaves
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, Trajectory, file_name
from inspector.diagnosis.issued_ids import IssuedIds
from inspector.facts.effects import CallEffect
from inspector.facts.resource_graph import Resource, ResourceGraph, is_image, stem
from inspector.facts.tool_names import RENDERS, name_words
from inspector.facts.value_sources import ValueSources, holds

_NAME_IN_TEXT = lazy_pattern(r"(?<![\w-])[\w-]++(?:\.\w+)+")
_OUTPUT_FOLDER_KEY = lazy_pattern(r"(out|output|save)(path|dir|directory|folder)")
_OUTPUT_KEY = lazy_pattern(r"out|save")
_DOCUMENT = lazy_pattern(r".*\.(pptx?|xlsx?|docx?|pdf|svg)", re.IGNORECASE)
_OUTSIDE = lazy_pattern(r"/(?!tmp/)|~|[a-zA-Z]:|(.*/)?\.\./")
_PLACES_FILES = frozenset("move mv rename copy cp upload delete remove".split())
_MAKES_FILES = RENDERS | {"create", "new", "make", "save", "export", "download", "screenshot"}
_REMOTE_KEYS = frozenset("repo repository bucket host owner".split())


def is_local(call: Call) -> bool:
    """Whether the files that a call writes are its own, and not put somewhere that others rely on."""
    keys = {key_of((key,)) for key in call.arguments} if isinstance(call.arguments, dict) else set()
    return not keys & _REMOTE_KEYS and not _PLACES_FILES.intersection(name_words(call.name))


def is_in_work_folder(file: Resource, work_dir: str) -> bool:
    path = file.reference.removeprefix("file://").replace("\\", "/")
    return not _OUTSIDE.match(path) or (bool(work_dir.strip("./")) and f"/{work_dir.strip('./')}/" in path)


class NamedThings:
    """The files and handles of one trajectory, by the call that made them."""

    def __init__(self, trajectory: Trajectory, effects: Sequence[CallEffect], question: str) -> None:
        self.trajectory, self.effects = trajectory, effects
        self.sources = ValueSources(trajectory)
        self.question = question.lower()
        self.has_results = any(call.result for call in trajectory.calls)
        self.graph = ResourceGraph(trajectory, values=False)
        self._free_places: dict[int, dict[Path, Resource | None]] = {}
        self.made: dict[int, list[Resource]] = {}
        self.named: dict[str, list[Resource]] = {}
        """Each thing of a name, oldest first. Writing into a file again does not make another."""
        for resource in self.graph.resources:
            if resource.in_arguments and resource.named_at is None:
                continue
            self.named.setdefault(resource.name, []).append(resource)
            if resource.producer is not None and (resource.is_file or resource.in_arguments):
                self.made.setdefault(resource.producer, []).append(resource)

    def free_places(self, index: int) -> dict[Path, Resource | None]:
        """Where in its arguments a call chooses a name that nothing dictates, with what it names."""
        if index not in self._free_places:
            self._free_places[index] = self._find_free_places(index)
        return self._free_places[index]

    def _find_free_places(self, index: int) -> dict[Path, Resource | None]:
        call = self.trajectory.calls[index]
        if not isinstance(call.arguments, dict):
            return {}
        places: dict[Path, Resource | None] = {
            (key,): None
            for key, value in call.arguments.items()
            if isinstance(value, str) and _OUTPUT_FOLDER_KEY.fullmatch(key_of((key,)))
            if "." not in file_name(value) and not self._dictates_folder(f"{value}/")
        }
        places |= {r.named_at: r for r in self.made.get(index, ()) if r.named_at and self._is_free(r)}
        return places if places and is_local(call) else {}

    def existed(self, resource: Resource) -> bool:
        """Whether a file of that name was there before the attempt wrote to it."""
        first, *later = self.named[resource.name]
        if first.producer is None or (not first.in_arguments and self.effects[first.producer].reads):
            return True
        # A call's outputs are listed before its inputs.
        return bool(later) and later[0].producer is None

    def _is_free(self, resource: Resource) -> bool:
        name = resource.name.lower()
        if not resource.is_file:
            # A name that is never used again may be data, such as a new contact's.
            is_used = bool(resource.uses) or key_of(resource.named_at or ()) == "id"
            return (
                is_used
                and not holds(self.question, name)
                and not self.sources.holding(name, resource.producer or 0)
            )
        is_dictated = name in self.question or (
            stem(name) in self.question
            and re.search(
                rf"(named|called|[\"'“‘`]) ?{re.escape(stem(name))}\b(?! \w+[\"'”’`])", self.question
            )
        )
        return not is_dictated and not self.existed(resource)

    def dictated_folder(self, resource: Resource) -> str:
        """The folder of the file, if the question names it."""
        folder = file_name(resource.reference.replace("\\", "/").rpartition("/")[0])
        return folder if self._dictates_folder(resource.reference) else ""

    def _dictates_folder(self, reference: str) -> bool:
        name = file_name(reference.replace("\\", "/").rpartition("/")[0].rstrip("/")).lower()
        if not name.strip(".") or name not in self.question:
            return False
        folder = re.escape(name)
        pattern = rf"\b{folder}(/(?![\w.-]+\.\w)|[\"'`]? (folder|directory))"
        pattern += rf"|(folder|directory) [\"'`./]*{folder}\b|/{folder}\b(?!/)"
        return re.search(pattern, self.question) is not None


class FreeNames:
    """Translates the gold's names and ids into the model's, by the pairs of calls that are known so far."""

    def __init__(
        self, gold: NamedThings, model: NamedThings, partners: Mapping[int, int], paired: Mapping[int, int]
    ) -> None:
        """`partners` gives the model's call for a gold call, and `paired` the reverse. Both grow."""
        self._gold, self._model, self._partners, self._paired = gold, model, partners, paired
        self.ids = IssuedIds(gold.trajectory, gold.effects, gold.sources, model.trajectory, partners)
        self._renamed: dict[tuple[int, int], dict[Path, Any]] = {}

    def free(self, gold: int, model: int) -> tuple[frozenset[Path], frozenset[Path]]:
        """The places in which these two calls may have different names, and those in which they perhaps may.

        Nothing depends on what a picture or a document is called, but much may on the name of `config.yaml`.
        """
        theirs = {resource.named_at: resource for resource in self._model.made.get(model, ())}
        free, perhaps = set[Path](), set[Path]()
        for path, made in self._gold.free_places(gold).items():
            if self._may_replace(made, theirs.get(path), model, path):
                (free if self._is_mere_label(gold, made, theirs.get(path), path) else perhaps).add(path)
        # The gold left the name to the tool, and the model chose one.
        given = self._gold.trajectory.calls[gold].arguments
        for path, made in self._model.free_places(model).items():
            if (
                isinstance(given, dict)
                and path[0] not in given
                and self._is_mere_label(gold, made, made, path)
            ):
                free.add(path)
        return frozenset(free), frozenset(perhaps)

    def renamed(self, gold: int) -> dict[Path, Any]:
        """What the model must pass where a gold call names something that an earlier call made."""
        if not self._gold.made and not self._gold.has_results:
            return {}
        # Only a new pair changes them.
        if (key := (gold, len(self._partners))) not in self._renamed:
            self._renamed[key] = self._find_renamed(gold)
        return self._renamed[key]

    def _find_renamed(self, gold: int) -> dict[Path, Any]:
        own = {resource.named_at for resource in self._gold.made.get(gold, ())}
        found = {}
        for path, value in leaves(self._gold.trajectory.calls[gold].arguments):
            if type(value) in (str, int):
                new = self.ids.own(value, key_of(path), gold)
                if new == value and isinstance(value, str) and path not in own:
                    new = self.translate(value, gold)
                if new != value:
                    found[path] = new
        return found

    def translate(self, text: str, before: int) -> str:
        """The gold's text with the model's names and ids, as of the gold call of that index."""
        text = self.ids.translate(text, before) if self._gold.has_results else text
        if not self._gold.made:
            return text
        whole = self._counterpart(text, before) or self._counterpart(file_name(text), before)
        if (
            whole
            and (whole.is_file or text in self._gold.named)
            and " " not in text.removesuffix(file_name(text))
        ):
            return whole.reference or whole.name
        if "." not in text:
            return text
        return _NAME_IN_TEXT.sub(
            lambda m: other.name if (other := self._counterpart(m[0], before)) else m[0], text
        )

    def _is_mere_label(self, gold: int, ours: Resource | None, theirs: Resource | None, path: Path) -> bool:
        if ours is None or not ours.is_file:
            return ours is None or key_of(path) == "id"
        is_new = not _MAKES_FILES.isdisjoint(name_words(self._gold.trajectory.calls[gold].name))
        is_output = _OUTPUT_KEY.match(key_of(path)) or (
            is_new and (is_image(ours.name) or _DOCUMENT.fullmatch(ours.name))
        )
        is_beside = theirs is None or ours.reference.removesuffix(ours.name) == theirs.reference.removesuffix(
            theirs.name
        )
        return bool(is_output) and (
            is_beside or bool(theirs and is_in_work_folder(theirs, self._model.trajectory.work_dir))
        )

    def _may_replace(self, ours: Resource | None, theirs: Resource | None, model: int, path: Path) -> bool:
        if ours is None or not ours.is_file:
            return True
        if theirs is None:
            return path not in dict(leaves(self._model.trajectory.calls[model].arguments))
        folder = self._gold.dictated_folder(ours)
        if self._model.existed(theirs) or (folder and folder not in re.split(r"[/\\]", theirs.reference)):
            return False
        versions = self._model.named[theirs.name]
        previous = versions[versions.index(theirs) - 1] if versions[0] is not theirs else None
        if previous and not previous.uses and previous.producer in self._paired:
            return False  # It writes over another output that was never used.
        endings = {name.rpartition(".")[2].lower() for name in (ours.name, theirs.name)}
        return len(endings) == 1 or (is_image(ours.name) and is_image(theirs.name))

    def _counterpart(self, name: str, before: int) -> Resource | None:
        """The model's thing for the gold's thing of this name, if it is named otherwise."""
        if name not in self._gold.named:
            return None
        ours = next((r for r in reversed(self._gold.named[name]) if (r.producer or 0) < before), None)
        if ours is None or ours.producer is None or ours.producer not in self._partners:
            return None
        siblings, candidates = (
            [other for other in things.made.get(call, ()) if other.is_file == ours.is_file]
            for things, call in ((self._gold, ours.producer), (self._model, self._partners[ours.producer]))
        )
        theirs = next((one for one in candidates if ours.named_at and one.named_at == ours.named_at), None)
        # A look-up that lists a file has not made it.
        is_listed = self._gold.effects[ours.producer].reads and name in self._model.named
        if theirs is None and siblings == [ours] and len(candidates) == 1 and not is_listed:
            theirs = candidates[0]
        if theirs and (theirs.name != name or (theirs.named_at and theirs.reference != ours.reference)):
            return theirs
        return None
