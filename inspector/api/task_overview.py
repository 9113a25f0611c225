"""Reads and diagnoses tasks for the task list and the filter. It needs no encoder."""

import pickle
import sys
import time
import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple, cast

from inspector.attempt.open_task import OpenTask, open_task
from inspector.core.jsontext import compact
from inspector.core.settings import Settings
from inspector.core.trajectory import Key
from inspector.diagnosis.results import DiagnosedAttempt, Diagnosis, Mistake, Status
from inspector.facts.failures import has_failed
from inspector.formats.run import Run
from inspector.workspace.excerpt import WorkspaceExcerpt
from inspector.workspace.workspace import Workspace

_SEARCHED_LENGTH = 2_000


class ReadingRequest(NamedTuple):
    """The files whose tasks are read."""

    workspace: Workspace
    run: Run | None


class TaskOverview(NamedTuple):
    """What the list, the filter and the causes know of a task. It was made from `content` and `settings`.

    A run may have very many tasks, so the large parts are kept compressed.
    """

    content: bytes
    settings: Settings
    question: str
    tools: tuple[str, ...]
    tags: frozenset[str]
    passed: bool | None
    problems: int
    packed_text: bytes
    packed_diagnosis: bytes = b""
    status: Status | None = None
    label: str = ""
    is_lost: bool = False
    rests_on_judge: bool = False
    asked: tuple[str, ...] = ()
    """The ids of the questions on whose answers the diagnosis depends."""
    trouble: int = 0
    trials: int = 0
    """How many trials the task had, if it has no gold: its flags depend on them."""
    seconds: float = 0.0
    """The processor time that reading it took."""

    @property
    def diagnosis(self) -> Diagnosis | None:
        """Only its mistakes, doubts, flags and answers."""
        return _unpacked(self.packed_diagnosis) if self.packed_diagnosis else None

    def sharing(self, settings: Settings) -> "TaskOverview":
        """Without the copies that it got on its way from another process."""
        return self._replace(
            settings=settings, tools=tuple(map(sys.intern, self.tools)), tags=_shared(self.tags)
        )

    def has_text(self, phrase: str) -> bool:
        """In the start of the question, the arguments or the replies, for a search to try first."""
        return _folded(phrase) in zlib.decompress(self.packed_text)


@cache
def _shared(tags: frozenset[str]) -> frozenset[str]:
    return tags


def _folded(text: str) -> bytes:
    return text.casefold().encode(errors="surrogatepass")


@lru_cache(maxsize=1_000)
def _unpacked(packed: bytes) -> Diagnosis:
    return cast(Diagnosis, pickle.loads(zlib.decompress(packed)))


def batch_to_read(
    request: ReadingRequest, known: Mapping[Key, TaskOverview | None]
) -> WorkspaceExcerpt | None:
    """The tasks whose `known` overview is missing or out of date, if there are any."""
    workspace, run = request
    stale = [
        key
        for key, old in known.items()
        if not old
        or (old.content, old.settings) != (workspace.content(run, key), workspace.settings)
        # A failed trial without gold may have gained a passing trial to be compared with.
        or (old.status is None and old.passed is False)
        or (run and old.trials and old.trials != len(workspace.trials_of(run, key.id)))
    ]
    return WorkspaceExcerpt.of(workspace, run, stale) if stale else None


def read_tasks(tasks: WorkspaceExcerpt, _report: object) -> dict[Key, TaskOverview]:
    """For a worker process."""
    workspace = tasks.workspace()
    return {key: task_overview(workspace, tasks.run, key) for key in tasks.keys}


def task_overview(workspace: Workspace, run: Run | None, key: Key) -> TaskOverview:
    started = time.thread_time()
    overview = overview_of(workspace, run, open_task(workspace, run, key, None))
    return overview._replace(seconds=time.thread_time() - started)


def overview_of(workspace: Workspace, run: Run | None, task: OpenTask) -> TaskOverview:
    calls = [call for side in task.sides.values() for call in side.calls]
    own, diagnosis = task.sides.get("model") or task.first, task.diagnosis
    tools = tuple({call.name for call in calls})
    texts = {compact(call.arguments) for call in calls} | {side.final_reply for side in task.sides.values()}
    found: dict[str, object] = {
        "call-failed": any(has_failed(call) for call in own.calls),
        "passed": own.outcome is True,
        "failed": own.outcome is False,
        "problem": task.problems,
        "trouble": diagnosis and diagnosis.flags,
    }
    if diagnosis and diagnosis.status:
        found[diagnosis.status] = True
        found["disagrees"] = DiagnosedAttempt(task.key, diagnosis, own.outcome).disagrees
    text = "\n".join(text[:_SEARCHED_LENGTH] for text in (task.question, *tools, *texts))
    overview = TaskOverview(
        workspace.content(run, task.key),
        workspace.settings,
        task.question[:300],
        tools,
        frozenset(tag for tag, present in found.items() if present),
        own.outcome,
        len(task.problems),
        zlib.compress(_folded(text)),
    )
    if diagnosis is None:
        return overview
    return overview._replace(
        packed_diagnosis=zlib.compress(pickle.dumps(_in_brief(diagnosis))),
        status=diagnosis.status,
        label=diagnosis.label,
        is_lost=diagnosis.is_lost,
        rests_on_judge=diagnosis.rests_on_judge,
        asked=tuple(diagnosis.asked),
        trouble=diagnosis.trouble,
        trials=len(workspace.trials_of(run, task.key.id)) if run and "gold" not in task.sides else 0,
    )


def _in_brief(diagnosis: Diagnosis) -> Diagnosis:
    """Without its pairs, notes and evidence."""

    def brief(mistakes: tuple[Mistake, ...]) -> tuple[Mistake, ...]:
        return tuple(
            replace(one, question=one.question and replace(one.question, evidence=())) for one in mistakes
        )

    return Diagnosis(
        brief(diagnosis.mistakes),
        brief(diagnosis.doubts),
        is_lost=diagnosis.is_lost,
        answered=tuple(
            one._replace(question=replace(one.question, evidence=())) for one in diagnosis.answered
        ),
        rests_on_judge=diagnosis.rests_on_judge,
        profile=diagnosis.profile,
        flags=diagnosis.flags,
        is_compared=diagnosis.is_compared,
    )
