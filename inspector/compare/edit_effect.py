"""What an edit of the gold does to the attempts at the edited tasks, and to each run's scores and rank."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.metrics import Score, alignment_average, score_alignment
from inspector.compare.statistics import ranks_of
from inspector.compare.trials import ComparedRun, Trial, right_range
from inspector.core.trajectory import Key
from inspector.diagnosis.results import Diagnosis
from inspector.formats.run import Run
from inspector.scoring.run_scores import score_run
from inspector.workspace.workspace import Workspace


class RightShares(NamedTuple):
    """A run's share of right attempts, and its rank by that, before and after an edit."""

    shares: tuple[float, float]
    ranks: tuple[int, int]


class RunEffect(NamedTuple):
    """A run's score, and its rank by alignment average, before and after an edit. It is on its own tasks."""

    run: str
    scores: tuple[Score, Score]
    ranks: tuple[int, int]
    right_gained: int
    """How many more of its attempts are right after the edit."""
    tasks: frozenset[str]
    right: RightShares | None
    """None for a single run, where it is not worth a diagnosis of every attempt."""


class TaskEffect(NamedTuple):
    """One attempt's diagnosis and score, before and after an edit of its task."""

    task: Key
    run: str
    key: Key
    diagnoses: tuple[Diagnosis, Diagnosis]
    scores: tuple[Score, Score] | None


def task_effects(
    workspace: Workspace, before: Run, after: Run, tasks: Collection[Key], thresholds: Thresholds | None
) -> list[TaskEffect]:
    """For every attempt at these tasks. Without thresholds there are no scores, and no encoder is needed."""
    states, found = (workspace.with_gold(before), workspace.with_gold(after)), []
    wanted = {key for key in tasks if key in before.summaries and key in after.summaries}
    for run in workspace.runs:
        own = {key: task for key in run.summaries if (task := after.key_for(key)) and task in wanted}
        old, new = (state.diagnose_all(run, own) for state in states)
        scores: list[tuple[Score, Score] | None] = [None] * len(own)
        if thresholds and own:
            first, second = (
                [
                    score_alignment(one, thresholds.strong)
                    for _, one in state.align(run, [*own], thresholds.weak)
                ]
                for state in states
            )
            scores = list(zip(first, second, strict=True))
        found += [
            TaskEffect(own[was.key], run.name, was.key, (was.diagnosis, now.diagnosis), score)
            for was, now, score in zip(old, new, scores, strict=True)
        ]
    return found


def run_effects(
    workspace: Workspace,
    before: Run,
    after: Run,
    on_tasks: Sequence[TaskEffect],
    thresholds: Thresholds,
    progress: Progress = no_progress,
) -> list[RunEffect]:
    """Best run first. `on_tasks` are the edit's `task_effects`."""
    gained = Counter[str]()
    for one in on_tasks:
        gained[one.run] += (one.diagnoses[1].status == "right") - (one.diagnoses[0].status == "right")
    old, new = (
        [
            score_run(workspace.with_gold(gold), run, thresholds, progress=progress).total
            for run in workspace.runs
        ]
        for gold in (before, after)
    )
    old_ranks, new_ranks = (ranks_of([*map(alignment_average, scores)]) for scores in (old, new))
    edited = workspace.with_gold(after)
    right = _right_shares(edited, on_tasks, progress) if len(workspace.runs) > 1 else []
    found = [
        RunEffect(
            run.name,
            (old[n], new[n]),
            (old_ranks[n], new_ranks[n]),
            gained[run.name],
            frozenset(key.id for key in edited.shared_keys(run)),
            right[n] if right else None,
        )
        for n, run in enumerate(workspace.runs)
    ]
    return sorted(found, key=lambda effect: (effect.right.ranks[1] if effect.right else 1, effect.ranks[1]))


def _right_shares(edited: Workspace, on_tasks: Sequence[TaskEffect], progress: Progress) -> list[RightShares]:
    """Each attempt is diagnosed once, since only those in `on_tasks` were different before the edit."""
    old, new = [], []
    for run in edited.runs:
        keys, now = edited.shared_keys(run), dict[Key, Diagnosis]()
        for done, key in enumerate(keys):
            progress("diagnosing", done, len(keys))
            now |= {one.key: one.diagnosis for one in edited.diagnose_all(run, [key])}
        was = now | {one.key: one.diagnoses[0] for one in on_tasks if one.run == run.name}
        old.append(_right_share(was))
        new.append(_right_share(now))
    ranks = zip(ranks_of(old), ranks_of(new), strict=True)
    return list(map(RightShares, zip(old, new, strict=True), ranks))


def _right_share(diagnoses: Mapping[Key, Diagnosis]) -> float:
    run = ComparedRun.of("", starmap(Trial.diagnosed, diagnoses.items()))
    return shares.low if (shares := right_range(run.tasks.values())) else 0.0


def effect_json(effect: RunEffect) -> dict[str, Any]:
    found: dict[str, Any] = {"run": effect.run, "right_gained": effect.right_gained}
    for n, when in enumerate(("before", "after")):
        found[when] = effect.scores[n].metrics() | {"rank": effect.ranks[n]}
        if effect.right:
            found[when] |= {"right": effect.right.shares[n], "right_rank": effect.right.ranks[n]}
    return found
