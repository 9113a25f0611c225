"""Reads and stores the annotations on one gold file or run."""

from collections import defaultdict
from pathlib import Path

from inspector.core.jsontext import content_hash
from inspector.core.storage.disk import now
from inspector.core.storage.record_log import Line, RecordLog
from inspector.core.storage.review_folder import review_folder
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.workspace.annotations.annotator import file_name_of
from inspector.workspace.annotations.entries import (
    KINDS,
    Annotation,
    Assignment,
    PairRuling,
    ScoreOverride,
    Settlement,
    Verdict,
    Waiver,
)
from inspector.workspace.annotations.verdicts import TaskVerdicts, task_verdicts

_VERSION = 1
_FOLDER = "annotators"


class AnnotationStore:
    """The annotations on one file. Each annotator appends to their own log, so git merges a team's work."""

    def __init__(self, file: Run | Path) -> None:
        """Given the run, it also finds what was stored under an id that the run repeats, or once had."""
        self._path, self._moved = (file, {}) if isinstance(file, Path) else (file.path, file.moved_keys)
        self._former = {} if isinstance(file, Path) else file.former_keys
        self._contents: dict[bytes, str] = {}
        self.reload()

    def reload(self) -> None:
        self._logs = {name: self._log(name) for name in self._file_names()}
        self.warnings: list[str] = []
        self._entries: list[Annotation] = []
        self._verdicts: dict[Key, list[Verdict | Settlement]] = defaultdict(list)
        self.assigned: dict[Key, tuple[str, ...]] = {}
        self.team: frozenset[str] = frozenset()
        """All to whom a task is assigned."""
        self.overlap, self.was_freed = 0.0, False
        self.waivers: dict[tuple[str, str, str], Waiver] = {}
        """By rule, scope and name."""
        self.overrides: dict[tuple[Key, str], ScoreOverride] = {}
        self.rulings: dict[Key, tuple[PairRuling, ...]] = {}
        """Oldest first. The mapping is replaced, never changed, so a thread can keep one."""
        stored = (entry for log in self._logs.values() for entry in log.read(_parse, self.warnings))
        for entry in sorted(stored, key=lambda entry: entry.at):
            self._take(entry)

    def is_outdated(self) -> bool:
        return set(self._file_names()) != self._logs.keys() or any(
            log.is_outdated() for log in self._logs.values()
        )

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def judged(self, file: Run) -> list[Key]:
        """The file's tasks that have had a verdict."""
        trials = (key for key, written in file.renumbered.items() if written in self._verdicts)
        return [key for key in dict.fromkeys([*self._verdicts, *trials]) if key in file.summaries]

    def add(self, entry: Annotation, annotator: str) -> None:
        entry = entry.replace(
            annotator=annotator, at=now(after=self._entries[-1].at if self._entries else "")
        )
        name = file_name_of(annotator)
        log = self._logs.get(name) or self._log(name)
        is_new = not log.path.exists()
        log.append(entry.as_json())
        if is_new:
            self._logs[name] = log
        self._take(entry)

    def verdicts(self, file: Run, key: Key, twin: Run | None = None) -> TaskVerdicts:
        """Lines about the `twin`'s record of the same key are left out."""
        lines, assigned = self._verdicts.get(key, []), self.assigned.get(key, ())
        if key in file.renumbered:
            # Such a line names no one of the trials, but has the content of the one that it is about.
            own, is_last = self.content(file, key), key not in file.superseded
            earlier = self._verdicts.get(file.written_key(key), [])
            lines = [*(one for one in earlier if is_last or one.content == own), *lines]
        if not lines:
            return TaskVerdicts(assigned=assigned)
        content = self.content(file, key)
        # A new id alone makes no verdict stale.
        for former in {one.task for one in lines} - {key.id}:
            same = content_hash(file.reviewed_content(key) | {"id": former})
            lines = [one.replace(content=content) if one.content == same else one for one in lines]
        other = self.content(twin, key) if twin and key in twin.summaries else content
        return task_verdicts(
            [one for one in lines if one.content == content or one.content != other], content, assigned
        )

    def waiver_for(self, rule: str, key: Key | None, task_type: str) -> Waiver | None:
        return self.waivers.get((rule, "task", key.id if key else "")) or self.waivers.get(
            (rule, "type", task_type)
        )

    def content(self, file: Run, key: Key) -> str:
        """A hash of the task's record, which ignores its layout and the order of its keys."""
        if (digest := file.digest(key)) not in self._contents:
            self._contents[digest] = content_hash(file.reviewed_content(key))
        return self._contents[digest]

    def _key(self, stored: Key) -> Key:
        return self._moved.get(stored, stored)

    def _file_names(self) -> list[str]:
        return sorted(path.name for path in (review_folder(self._path) / _FOLDER).glob("*.jsonl"))

    def _log(self, file_name: str) -> RecordLog:
        return RecordLog.beside(self._path, f"{_FOLDER}/{file_name}", _VERSION)

    def _take(self, entry: Annotation) -> None:
        self._entries.append(entry)
        if isinstance(entry, Verdict | Settlement):
            self._verdicts[self._former.get(entry.key, entry.key)].append(entry)
        elif isinstance(entry, Assignment):
            given = {self._key(Key(one.task, one.trial)): one.annotators for one in entry.tasks}
            assigned = self.assigned | given
            self.assigned = {key: names for key, names in assigned.items() if names}
            self.team = frozenset(name for names in self.assigned.values() for name in names)
            self.overlap, self.was_freed = entry.overlap, entry.frees
        elif isinstance(entry, Waiver):
            self.waivers.pop(matter := (entry.rule, entry.scope, entry.name), None)
            self.waivers |= {matter: entry} if entry.reason else {}
        elif isinstance(entry, ScoreOverride):
            self.overrides.pop(scored := (self._key(entry.key), entry.metric), None)
            self.overrides |= {} if entry.score is None else {scored: entry}
        elif isinstance(entry, PairRuling):
            key, calls = self._key(entry.key), (entry.gold_call, entry.model_call)
            others = tuple(r for r in self.rulings.get(key, ()) if (r.gold_call, r.model_call) != calls)
            self.rulings = self.rulings | {key: others + ((entry,) if entry.ruling else ())}


def _parse(line: Line) -> Annotation:
    if (kind := str(line.get("kind"))) not in KINDS:
        raise ValueError(f"unknown kind {kind}")
    return KINDS[kind].read(line)
