"""The reviewed score: the metrics with a reviewer's pins and bans applied, beside the official ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from inspector.align.aligner import AlignmentJob
from inspector.align.alignment import Alignment, Thresholds
from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.metrics import score_alignment
from inspector.align.vision_metrics import VisionScore, mean_vision, score_vision
from inspector.core.trajectory import Key, Trajectory
from inspector.formats.run import Run
from inspector.scoring.pair_overrides import PairOverrides, overrides_of, overruled, reviewed_sides
from inspector.scoring.run_scores import RunScores, TaskScores
from inspector.workspace.annotations.entries import PairRuling
from inspector.workspace.workspace import Workspace

Rulings = Mapping[Key, Sequence[PairRuling]]


def reviewed_alignments(
    workspace: Workspace,
    run: Run,
    keys: Sequence[Key],
    rulings: Rulings,
    thresholds: Thresholds,
    progress: Progress = no_progress,
) -> dict[Key, Alignment]:
    """The alignments of those tasks that a pin, a ban or `ignore_arguments` changes."""
    ignored = workspace.settings.ignore_arguments
    overrides = {
        key: overrides_of(rulings[key], *workspace.sides(run, key).values())
        if rulings.get(key)
        else PairOverrides()
        for key in keys
        if (ignored or rulings.get(key)) and workspace.has_both(run, key)
    }
    overrides = {key: own for key, own in overrides.items() if ignored or any(own)}

    def load(key: Key) -> tuple[Trajectory, Trajectory]:
        sides = workspace.sides(run, key)
        return reviewed_sides(sides["gold"], sides["model"], overrides[key], workspace.settings)

    jobs = [
        AlignmentJob(
            workspace.content(run, key) + ascii((ignored, sorted(own.pinned))).encode(), partial(load, key)
        )
        for key, own in overrides.items()
    ]
    aligned = workspace.aligner.align(jobs, thresholds.weak, progress)
    return {key: overruled(one, overrides[key]) for key, one in zip(overrides, aligned, strict=True)}


def with_reviewed(scores: RunScores, rulings: Rulings, progress: Progress = no_progress) -> RunScores:
    """The scores, with `reviewed` filled in if a pin, a ban or `ignore_arguments` applies."""
    keys = [key for task in scores.tasks for key in task.trials]
    aligned = reviewed_alignments(scores.workspace, scores.run, keys, rulings, scores.thresholds, progress)
    if not aligned:
        return scores

    def reviewed_vision(task: TaskScores) -> VisionScore:
        if aligned.keys().isdisjoint(task.trials):
            return task.vision
        alignments = (aligned.get(key) or task.alignments[key] for key in task.trials)
        return mean_vision(score_vision(one, scores.workspace.settings.vision) for one in alignments)

    tasks = [
        TaskScores(
            task.id,
            task.type,
            {
                key: score_alignment(aligned[key], scores.thresholds.strong) if key in aligned else own
                for key, own in task.trials.items()
            },
            partial(lambda task, key: aligned.get(key) or task.alignments[key], task),
            reviewed_vision(task),
        )
        for task in scores.tasks
    ]
    return replace(scores, reviewed=replace(scores, tasks=tasks))
