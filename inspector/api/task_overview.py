"""Reads and diagnoses tasks for the task list and the filter. It needs no encoder."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from inspector.attempt.open_task import open_task
from inspector.core.jsontext import compact
from inspector.core.settings import Settings
from inspector.core.trajectory import Key
from inspector.diagnosis.results import DiagnosedAttempt, Diagnosis, Mistake
from inspector.facts.failures import has_failed
from inspector.formats.run import Run
from inspector.workspace.excerpt import WorkspaceExcerpt
from inspector.workspace.workspace import Workspace

_SEARCHED_LENGTH = 2_000


class ReadingRequest(NamedTuple):
    """The files whose tasks are read."""

    workspace: Workspace
    run: Run | None


@dataclass(frozen=True, slots=True)
class TaskOverview:
    """What the list, the filter and the causes know of a task. It was made from `content` and `settings`."""

    content: bytes
    settings: Settings
    question: str
    tools: frozenset[str]
    text: str
    """The start of the question, the arguments and the replies, case-folded, for a search to try first."""
    tags: frozenset[str]
    passed: bool | None
    diagnosis: Diagnosis | None
    """Only its mistakes, doubts and answers, because a run may have very many tasks."""
    problems: int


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
        or (old.diagnosis is None and old.passed is False)
    ]
    return WorkspaceExcerpt.of(workspace, run, stale) if stale else None


def read_tasks(tasks: WorkspaceExcerpt, _report: object) -> dict[Key, TaskOverview]:
    """For a worker process."""
    workspace = tasks.workspace()
    return {key: task_overview(workspace, tasks.run, key) for key in tasks.keys}


def task_overview(workspace: Workspace, run: Run | None, key: Key) -> TaskOverview:
    task = open_task(workspace, run, key, None)
    calls = [call for side in task.sides.values() for call in side.calls]
    own, diagnosis = task.sides.get("model") or task.first, task.diagnosis
    tools = frozenset(call.name for call in calls)
    texts = {compact(call.arguments) for call in calls} | {side.final_reply for side in task.sides.values()}
    found: dict[str, object] = {
        "call-failed": any(has_failed(call) for call in own.calls),
        "passed": own.outcome is True,
        "failed": own.outcome is False,
        "problem": task.problems,
    }
    if diagnosis:
        found[diagnosis.status] = True
        found["disagrees"] = DiagnosedAttempt(task.key, diagnosis, own.outcome).disagrees
    return TaskOverview(
        workspace.content(run, key),
        workspace.settings,
        task.question[:300],
        tools,
        "\n".join(text[:_SEARCHED_LENGTH] for text in (task.question, *tools, *texts)).casefold(),
        frozenset(tag for tag, present in found.items() if present),
        own.outcome,
        diagnosis and _in_brief(diagnosis),
        len(task.problems),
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
    )
