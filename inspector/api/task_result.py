"""Aligns and scores tasks for the task list and the filter."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from inspector.align.alignment import Alignment, Thresholds
from inspector.align.encoders.encoder import DOWNLOADING, Progress
from inspector.align.metrics import Score, score_alignment
from inspector.core.trajectory import Key
from inspector.diagnosis.results import Diagnosis
from inspector.formats.run import Run
from inspector.scoring.explanation.explanation import explain
from inspector.scoring.hygiene import hygiene_of
from inspector.scoring.reviewed_score import Rulings, reviewed_alignments
from inspector.workspace.annotations.entries import PairRuling
from inspector.workspace.excerpt import WorkspaceExcerpt
from inspector.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class ScoringRequest:
    """Everything that a task's result depends on."""

    workspace: Workspace
    run: Run
    thresholds: Thresholds
    rulings: Rulings


@dataclass(frozen=True, slots=True)
class TaskResult:
    """A task's alignment and scores. They were made from `content`, `thresholds` and `rulings`."""

    content: bytes
    thresholds: Thresholds
    rulings: Sequence[PairRuling]
    packed_alignment: bytes
    score: Score
    reviewed: Score | None
    tags: frozenset[str]
    suspects: int
    hygiene: tuple[tuple[str, int], ...]
    is_outdated: bool = False
    """Whether an answer has come since, which may change the pairs that are suspect."""

    @property
    def alignment(self) -> Alignment:
        return cast(Alignment, pickle.loads(self.packed_alignment))


@dataclass(frozen=True)
class ScoringBatch:
    """The tasks that one call of `score_tasks` scores."""

    tasks: WorkspaceExcerpt
    thresholds: Thresholds
    rulings: Rulings

    def request(self) -> ScoringRequest:
        workspace = self.tasks.workspace()
        return ScoringRequest(workspace, workspace.runs[0], self.thresholds, self.rulings)


class TaskAlignments(NamedTuple):
    """Each task's alignment, and a second one for those that rulings or the settings change."""

    official: dict[Key, Alignment]
    reviewed: dict[Key, Alignment]


def batch_to_score(
    request: ScoringRequest, known: Mapping[Key, TaskResult | None], calls_only: bool = False
) -> ScoringBatch | None:
    """The tasks whose `known` result is missing or out of date, if there are any.

    With `calls_only`, the batch is good only for `align_tasks`.
    """
    workspace, run, rulings = request.workspace, request.run, request.rulings
    stale = [
        key
        for key, old in known.items()
        if workspace.has_both(run, key)
        and (old and not old.is_outdated and (old.content, old.thresholds, old.rulings))
        != (workspace.content(run, key), request.thresholds, rulings.get(key, ()))
    ]
    if not stale:
        return None
    own_rulings = {key: rulings[key] for key in stale if key in rulings}
    return ScoringBatch(
        WorkspaceExcerpt.of(workspace, run, stale, calls_only), request.thresholds, own_rulings
    )


def align_tasks(batch: ScoringBatch, report: Callable[[float], object]) -> TaskAlignments:
    """For a worker process. It reports the share of the encoder that has been downloaded."""

    def progress(stage: str, done: float, total: float) -> None:
        if stage == DOWNLOADING:
            report(done / total if total else 0.0)

    return _aligned(batch.request(), batch.tasks.keys, progress)


def score_tasks(batch: ScoringBatch, report: Callable[[float], object]) -> dict[Key, TaskResult]:
    """For a worker process."""
    return results_of(batch.request(), align_tasks(batch, report))


def task_results(request: ScoringRequest, keys: Sequence[Key], progress: Progress) -> dict[Key, TaskResult]:
    return results_of(request, _aligned(request, keys, progress))


def _aligned(request: ScoringRequest, keys: Sequence[Key], progress: Progress) -> TaskAlignments:
    workspace, run, thresholds = request.workspace, request.run, request.thresholds
    return TaskAlignments(
        dict(workspace.align(run, keys, thresholds.weak, progress)),
        reviewed_alignments(workspace, run, keys, request.rulings, thresholds, progress),
    )


def results_of(
    request: ScoringRequest, alignments: TaskAlignments, diagnosis: Diagnosis | None = None
) -> dict[Key, TaskResult]:
    """For a single task, its `diagnosis` may be given."""
    workspace, run, thresholds = request.workspace, request.run, request.thresholds
    results, reviewed = {}, alignments.reviewed
    for key, alignment in alignments.official.items():
        explanation = explain(workspace, run, key, alignment, thresholds, diagnosis)
        pairs = explanation.pairs.values()
        suspects, is_weak = sum(pair.suspect for pair in pairs), any(p.strength == "weak" for p in pairs)
        found = {"suspect": suspects, "weak": is_weak, "unmatched": explanation.misses}
        tags = {tag for tag, present in found.items() if present}
        results[key] = TaskResult(
            workspace.content(run, key),
            thresholds,
            request.rulings.get(key, ()),
            pickle.dumps(explanation.alignment),
            explanation.score,
            score_alignment(reviewed[key], thresholds.strong) if key in reviewed else None,
            frozenset(tags | {change.kind for change in explanation.step_changes}),
            suspects,
            tuple(hygiene_of(explanation.model, workspace.tool_schemas).items()),
        )
    return results
