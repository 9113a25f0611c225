"""Judge scores as JSON: the shape of `judge --json`, and that of the M³-Bench authors' file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from inspector.align.metrics import mean_over_tasks
from inspector.core.errors import InputError
from inspector.core.jsontext import portable_json
from inspector.core.storage.output_file import reserve_output
from inspector.core.trajectory import Key
from inspector.judge.ensemble import Ensemble
from inspector.judge.rubrics import METRIC_NAMES, Metric
from inspector.judge.scores import JudgedMetric, JudgeScores
from inspector.judge.task_completion_file import FILE_NAME


def judged_json(judge_scores: JudgeScores, keys: list[Key]) -> dict[str, Any]:
    """What `judge --json` prints. With trials, a task has their mean, and each under `trials`."""
    keys = [key for key in keys if key not in judge_scores.file.superseded] or keys
    judged = {key: judge_scores.judged(key) for key in keys}
    scores = {
        m: {key: own[m].score if m in own else None for key, own in judged.items()} for m in METRIC_NAMES
    }
    by_task: dict[str, list[Key]] = defaultdict(list)
    for key in keys:
        by_task[key.id].append(key)
    tasks: dict[str, dict[str, Any]] = {}
    for task, trials in by_task.items():
        means = (mean_over_tasks({key: scores[metric][key] for key in trials})[0] for metric in METRIC_NAMES)
        tasks[task] = _trajectory_json(judged[trials[0]]) | dict(
            zip(("final", "info_grounding"), means, strict=True)
        )
        if len(trials) > 1:
            tasks[task]["trials"] = [{"trial": key.trial, **_trajectory_json(judged[key])} for key in trials]
    (completion, scored), (grounding, _) = (mean_over_tasks(scores[metric]) for metric in METRIC_NAMES)
    by_rules = any(one.ensemble.by_rules for own in judged.values() for one in own.values())
    return {
        "aggregate": {
            "num_total": len(tasks),
            "num_scored": scored,
            "completion_rate": completion,
            "information_grounding_rate": grounding,
        },
        "pre_id": tasks,
        "judged_by": "rules" if by_rules else "models",
        "version": 1,
    }


def task_completion_json(judge_scores: JudgeScores, keys: Iterable[Key]) -> dict[str, Any] | None:
    """The M³-Bench authors' taskcompletion.json, in their exact shape. None if no model has judged.

    As in their file, a task without a completion score is left out. Trials are averaged.
    """
    trials: dict[str, list[dict[Metric, JudgedMetric]]] = defaultdict(list)
    for key in keys:
        trials[key.id].append(judge_scores.judged(key))
    tasks: dict[str, dict[str, Any]] = {}
    for task, judged in trials.items():
        completion, grounding = (_authors_score([one[m] for one in judged if m in one]) for m in METRIC_NAMES)
        if completion:
            tasks[task] = completion | ({"info_grounding": grounding} if grounding else {})
    if not tasks:
        return None
    grounded = [task["info_grounding"]["final"] for task in tasks.values() if "info_grounding" in task]
    aggregate = {
        "num_total": len(judge_scores.workspace.require_gold().ids),
        "num_scored": len(tasks),
        "completion_rate": fmean(task["final"] for task in tasks.values()),
        "information_grounding_rate": fmean(grounded) if grounded else None,
    }
    return {"aggregate": aggregate, "pre_id": tasks}


def _authors_score(trials: list[JudgedMetric]) -> dict[str, Any]:
    finals = [trial.official for trial in trials if trial.official is not None]
    by_judge = defaultdict(list)
    for vote in (vote for trial in trials if not trial.ensemble.by_rules for vote in trial.ensemble.votes):
        if vote.score is not None:
            by_judge[vote.judge].append(vote.score)
    judges = [{"name": name, "score": fmean(scores)} for name, scores in by_judge.items()]
    return {"final": fmean(finals), "judges": judges} if finals else {}


def _trajectory_json(judged: Mapping[Metric, JudgedMetric]) -> dict[str, Any]:
    completion, grounding = (judged.get(metric, JudgedMetric(Ensemble())) for metric in METRIC_NAMES)
    return {
        "final": completion.score,
        "info_grounding": grounding.score,
        "judges": _votes_json(completion.ensemble),
        "grounding_judges": _votes_json(grounding.ensemble),
        "spread": completion.ensemble.spread,
        "overrides": {
            metric: {
                "by": one.override.annotator,
                "reason": one.override.reason,
                "judges_said": one.ensemble.score,
            }
            for metric, one in judged.items()
            if one.override
        },
    }


def _votes_json(ensemble: Ensemble) -> list[dict[str, Any]]:
    return [
        {
            "name": vote.judge,
            "score": vote.score,
            "trimmed": vote.trimmed,
            "earlier": vote.earlier and vote.earlier.score,
            "stale": bool(vote.earlier and not vote.answer),
            "reply": vote.answer and vote.answer.reply,
            "problem": (vote.answer and vote.answer.problem) or None,
        }
        for vote in ensemble.votes
    ]


def write_task_completion(judge_scores: JudgeScores, folder: Path, force: bool) -> list[str]:
    """The folder may hold the authors' own file, which was paid for. That is kept, and a line says so."""
    scores = task_completion_json(judge_scores, judge_scores.workspace.shared_keys(judge_scores.file))
    if scores is None:
        return []
    try:
        output = reserve_output(folder / FILE_NAME, "score file", force)
    except InputError:
        return [f"{folder / FILE_NAME} was not written by this command, and is kept. --force replaces it."]
    output.write([f"{portable_json(scores)}\n".encode()])
    return []
