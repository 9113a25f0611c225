"""Follows the names that a model may choose, such as output files, and the ids that a server hands out."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from inspector.core.jsontext import Path, key_of, leaves
from inspector.core.trajectory import Call, Trajectory, file_name
from inspector.facts.effects import CallEffect
from inspector.facts.resource_graph import Resource, ResourceGraph, is_image, stem
from inspector.facts.tool_names import name_words
from inspector.facts.value_sources import ValueSources, holds, is_telling, searchable
from inspector.values.list_items import identity

_NAME_IN_TEXT = re.compile(r"(?<![\w-])[\w-]++(?:\.\w+)+")
_OUTPUT_FOLDER_KEY = re.compile(r"(out|output|save)(path|dir|directory|folder)")
_HANDED_OUT_KEY = re.compile(r"(id|ids|number|sha|token|handle|ref|reference|key|cursor|url|uri|ts)$")
_PLACES_FILES = frozenset("move mv rename copy cp upload".split())
_REMOTE_KEYS = frozenset("repo repository bucket host owner".split())


def is_local(call: Call) -> bool:
    """Whether the files that a call writes are its own, and not put somewhere that others rely on."""
    keys = {key_of((key,)) for key in call.arguments} if isinstance(call.arguments, dict) else set()
    return not keys & _REMOTE_KEYS and not _PLACES_FILES.intersection(name_words(call.name))


class NamedThings:
    """The files and handles of one trajectory, by the call that made them."""

    def __init__(self, trajectory: Trajectory, effects: Sequence[CallEffect], question: str) -> None:
        self.trajectory, self.effects = trajectory, effects
        self.sources = ValueSources(trajectory)
        self.graph = ResourceGraph(trajectory, values=False)
        self.question = question.lower()
        self.has_results = any(call.result for call in trajectory.calls)
        answered = (n for n, call in enumerate(trajectory.calls) if call.result or not effects[n].reads)
        self.first_source = next(answered, len(effects))
        """The index of the first call that can have been handed an id: it has a result, or is a change."""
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
    """Translates the gold's names into the model's, by the pairs of calls that are known so far."""

    def __init__(
        self, gold: NamedThings, model: NamedThings, partners: Mapping[int, int], paired: Mapping[int, int]
    ) -> None:
        """`partners` gives the model's call for a gold call, and `paired` the reverse. Both grow."""
        self._gold, self._model, self._partners, self._paired = gold, model, partners, paired

    def free(self, gold: int, model: int) -> frozenset[Path]:
        """The places in which these two calls may have different names."""
        ours = self._gold.free_places(gold)
        theirs = {resource.named_at: resource for resource in self._model.made.get(model, ())}
        free = {path for path, made in ours.items() if self._may_replace(made, theirs.get(path), model, path)}
        # The gold left the name to the tool, and the model chose one.
        given = self._gold.trajectory.calls[gold].arguments
        unnamed = (
            path
            for path in self._model.free_places(model)
            if isinstance(given, dict) and path[0] not in given
        )
        return frozenset(free.union(unnamed))

    def renamed(self, gold: int) -> dict[Path, Any]:
        """What the model must pass where a gold call names something that an earlier call made."""
        if not self._gold.made:
            return {}
        own = {resource.named_at for resource in self._gold.made.get(gold, ())}
        strings = (
            (path, value)
            for path, value in leaves(self._gold.trajectory.calls[gold].arguments)
            if isinstance(value, str) and path not in own
        )
        return {path: new for path, value in strings if (new := self.translate(value, gold)) != value}

    def translate(self, text: str, before: int) -> str:
        """The gold's text with the model's names, as of the gold call of that index."""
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

    def handed_out(self, gold: int, model: int) -> dict[Path, Any]:
        """The model's ids that its server handed out in the place of the gold's."""
        found: dict[Path, Any] = {}
        if not self._model.has_results or gold <= self._gold.first_source:
            return found
        theirs = dict(leaves(self._model.trajectory.calls[model].arguments))
        for path, value in leaves(self._gold.trajectory.calls[gold].arguments):
            if path not in theirs or not _HANDED_OUT_KEY.search(key_of(path)):
                continue
            if theirs[path] != value and self._is_counterpart_id(value, theirs[path], gold, model):
                found[path] = theirs[path]
            elif (own := self._own_id(value, gold, model)) is not None:
                found[path] = own
        return found

    def _own_id(self, value: Any, gold: int, model: int) -> Any:
        """The other id that the model was handed by the change which handed the gold this one, if any."""
        if not self._gold.has_results or not is_telling(value):
            return None
        first = next(iter(self._gold.sources.holding(value, gold)), None)
        if not first or first.source != "call" or self._gold.effects[first.index].reads:
            return None
        maker, made = self._gold.trajectory.calls[first.index], self._partners.get(first.index, model)
        if made >= model or any(given == value for _, given in leaves(maker.arguments)):
            return None
        with suppress(ValueError, RecursionError):
            theirs = dict(leaves(json.loads(self._model.trajectory.calls[made].result or "")))
            own = [theirs.get(place) for place in _places_of(value, maker.result or "")]
            return own[0] if own and value not in theirs.values() else None
        return None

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

    def _is_counterpart_id(self, ours: Any, theirs: Any, gold: int, model: int) -> bool:
        gold_calls, model_calls = self._gold.trajectory.calls, self._model.trajectory.calls
        for seen in self._model.sources.holding(theirs, model):
            source = self._paired.get(seen.index) if seen.source == "call" else None
            if source is None or source >= gold:
                continue
            wanted, made = gold_calls[source], model_calls[seen.index]
            reads = self._gold.effects[source].reads
            if reads and (identity(wanted.arguments) != identity(made.arguments) or holds(seen.text, ours)):
                continue
            if wanted.result:
                if _in_one_place(ours, wanted.result, theirs, made.result or ""):
                    return True
            elif not reads and not self._was_known(ours, theirs, seen.index, model):
                return True
        return False

    def _was_known(self, ours: Any, theirs: Any, maker: int, model: int) -> bool:
        """Whether one of the ids stands for something older than the call that is thought to have made it."""
        given = leaves(self._model.trajectory.calls[maker].arguments)
        return bool(
            holds(self._gold.question, ours)
            or self._model.sources.holding(ours, model)
            or self._model.sources.holding(theirs, maker)
            or any(value in (ours, theirs) for _, value in given)
        )


def _in_one_place(ours: Any, gold_result: str, theirs: Any, model_result: str) -> bool:
    """Whether the model's result has its value where the gold's result has the gold's."""
    with suppress(ValueError, RecursionError):
        if places := set(_places_of(ours, gold_result)):
            return not places.isdisjoint(_places_of(theirs, model_result))
    gold_text, model_text = searchable(gold_result), searchable(model_result)
    return holds(gold_text, ours) and not holds(model_text, ours) and not holds(gold_text, theirs)


def _places_of(value: Any, result: str) -> Iterator[Path]:
    return (path for path, leaf in leaves(json.loads(result)) if identity(leaf) == identity(value))
