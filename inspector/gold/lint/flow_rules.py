"""The rules on the files and values that flow between a record's calls."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from inspector.core.jsontext import key_of, leaves
from inspector.core.trajectory import label
from inspector.facts.resource_graph import Resource, stem, tool_words
from inspector.gold.carrying.staleness import OLD_RESULT, find_stale, stale_places
from inspector.gold.edits.edit_operations import split_step
from inspector.gold.lint.finding import Fix, LintFinding
from inspector.gold.lint.linted_record import LintedRecord, use_instead

_COUNTED = re.compile(r"(.+)[_-]\d{1,4}")
_SUFFIX_START = re.compile(r"(?=[_.-]\D)")
_LISTING_WORDS = frozenset("ls dir directory directories folder files glob tree download unzip clone".split())


def stale_value(task: LintedRecord) -> Iterator[LintFinding]:
    stale = find_stale(task.trajectory, task.past)
    for call, path, words in stale_places(stale):
        yield task.finding(words, call, path=path)
    for call in sorted(stale.results):
        yield replace(task.finding(OLD_RESULT, call), mild=True)


def dangling_resource(task: LintedRecord) -> Iterator[LintFinding]:
    """A file that looks derived from another, or that stands where an earlier call's output would."""
    if not task.foreign_inputs:
        return
    graph, files = task.graph, _FileIndex(task)
    for resource in task.foreign_inputs:
        use = resource.uses[0]
        step = graph.step_of(use.call)
        later = next((n for n in files.writers[resource.name] if n != use.call), None)
        if _is_counted(task, resource) or (step == 0 and later is None):
            continue
        unread = files.last_unread(resource, step)
        if not files.extends_another(resource):
            # Where the task's image is at hand under its own name, no other name stands for it.
            beside_image = resource.kind == "image" and files.first_written < step and files.has_own_image
            is_suspect = later is not None or files.is_unread_before(resource, step) or beside_image
            if not is_suspect or task.roots.find(resource.reference):
                continue
        message, fix = f"reads {resource.name}, which no earlier step wrote", None
        if later is not None:
            message += f"; call {label(task.trajectory, later)} writes it later"
        elif unread:
            message += f"; call {label(task.trajectory, unread.producer or 0)} wrote {unread.name}"
            fix = use_instead(resource.uses, unread.reference)
        yield task.finding(f"{message}.", use.call, fix, use.path)


def unknown_input(task: LintedRecord) -> Iterator[LintFinding]:
    """Without the question, or after a listing whose result was not kept, the name may well be known."""
    if not task.foreign_inputs or not task.trajectory.question.strip():
        return
    unseen = [n for n, call in enumerate(task.trajectory.calls) if call.result is None]
    listings = (n for n in unseen if _LISTING_WORDS.intersection(tool_words(task.trajectory.calls[n].name)))
    listed_at = next(map(task.graph.step_of, listings), len(task.trajectory.steps))
    instructions = task.instructions.casefold()
    for resource in task.foreign_inputs:
        use = resource.uses[0]
        if task.graph.step_of(use.call) <= listed_at and resource.name.casefold() not in instructions:
            message = (
                f"reads {resource.name}, which is not the task's image, is not named in the question, "
                "and was written by no step."
            )
            yield task.finding(message, use.call, use_own_image(task, resource), use.path)


def same_step_dependency(task: LintedRecord) -> Iterator[LintFinding]:
    graph, reported = task.graph, set()
    for call, needs in graph.needs().items():
        for producer, resource in needs.items():
            if graph.step_of(producer) == graph.step_of(call) and producer not in reported:
                reported.add(producer)
                other = label(task.trajectory, producer)
                message = f"needs {resource.name} from call {other}, which runs in parallel."
                fix = Fix("split the step here", partial(split_step, call)) if call > producer else None
                yield task.finding(message, call, fix)


def run_counter(task: LintedRecord) -> Iterator[LintFinding]:
    words = "a name that the server numbered during the recording, which no model can reproduce."
    for resource in task.graph.resources:
        if resource.is_file and resource.uses and not resource.in_arguments and _is_counted(task, resource):
            use, fix = resource.uses[0], use_own_image(task, resource) if resource.producer is None else None
            yield task.finding(f"{resource.name} is {words}", use.call, fix, use.path)
    seen = {resource.name for resource in task.graph.resources if resource.in_arguments}
    for n, call in enumerate(task.trajectory.calls):
        for path, value in leaves(call.arguments):
            counted = _COUNTED.fullmatch(value) if isinstance(value, str) and len(value) < 80 else None
            if (
                counted
                and key_of(path) == f"{counted[1].lower()}id"
                and value not in task.trajectory.question
            ):
                if value not in seen:
                    yield task.finding(f"{value} is {words}", n, path=path)
                seen.add(value)


def use_own_image(task: LintedRecord, resource: Resource) -> Fix | None:
    """Reads the task's image instead, from the same folder."""
    if not task.trajectory.images or resource.kind != "image" or not task.graph.resources[0].is_file:
        return None
    folder = resource.reference.removesuffix(resource.name)
    return use_instead(resource.uses, folder + task.graph.resources[0].name)


def is_numbered_like(name: str, own: set[str]) -> bool:
    """Whether the name is one of the task's own but for its digits, of which it has several."""
    pattern = re.sub(r"\d", "0", name)
    return pattern.count("0") >= 3 and pattern in {re.sub(r"\d", "0", one) for one in own}


def _is_counted(task: LintedRecord, resource: Resource) -> bool:
    """Whether the file is a task's image with a counter behind its name."""
    counted, own = _COUNTED.fullmatch(stem(resource.name)), task.own_stems
    if counted is None or counted.group() in own or resource.name in task.trajectory.question:
        return False
    return counted[1] in own or is_numbered_like(counted[1], own)


class _FileIndex:
    """A record's files, arranged so that each question about one takes constant time."""

    def __init__(self, task: LintedRecord) -> None:
        graph, images = task.graph, task.trajectory.images
        files = [resource for resource in graph.resources if resource.is_file]
        self._stems = {stem(resource.name) for resource in files}
        self.writers: dict[str, list[int]] = defaultdict(list)
        self._unread: dict[str, list[tuple[int, Resource]]] = defaultdict(list)
        self._first_unread: dict[str, int] = {}
        self.first_written = len(task.trajectory.steps)
        """The first step that writes a file."""
        for resource in files:
            if resource.producer is not None:
                step = graph.step_of(resource.producer)
                self.writers[resource.name].append(resource.producer)
                self.first_written = min(self.first_written, step)
                if resource.in_arguments and not resource.uses:
                    self._unread[resource.kind].append((step, resource))
                    self._first_unread.setdefault(_ending(resource), step)
        self.has_own_image = bool(images and graph.resources[0].uses and task.roots.find(images[0]))

    def extends_another(self, resource: Resource) -> bool:
        """As `cat_marked.png` does `cat.png`."""
        name = stem(resource.name)
        return any(name[: match.start()] in self._stems for match in _SUFFIX_START.finditer(name))

    def last_unread(self, like: Resource, step: int) -> Resource | None:
        """The last file of this kind that was written before the step, and that no call reads."""
        count = bisect_left(self._unread[like.kind], step, key=lambda both: both[0])
        return self._unread[like.kind][count - 1][1] if count else None

    def is_unread_before(self, like: Resource, step: int) -> bool:
        """Whether such a file with the same ending exists."""
        return self._first_unread.get(_ending(like), step) < step


def _ending(resource: Resource) -> str:
    return resource.name.rpartition(".")[2]
