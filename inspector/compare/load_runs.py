"""Reads a workspace's runs into the values that a comparison works with."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from inspector.align.alignment import Thresholds
from inspector.align.encoders.encoder import Progress
from inspector.align.metrics import score_alignment
from inspector.align.vision_metrics import score_vision
from inspector.compare.measures import EFFORT
from inspector.compare.trials import ComparedRun, Trial
from inspector.core.jsontext import content_hash
from inspector.core.storage.cache import by_chunks
from inspector.core.text.credentials import without_own_keys
from inspector.core.trajectory import Key, Trajectory
from inspector.diagnosis.results import AttemptProfile, Diagnosis, Mistake
from inspector.facts.usage import amount_of
from inspector.formats.run import Run
from inspector.judge.scores import JudgeScores, official_scores
from inspector.scoring.hygiene import hygiene_of
from inspector.scoring.judged_summary import JUDGED, JudgedScores
from inspector.workspace.workspace import Workspace

_KEPT_FIELDS = (
    "kind",
    "label",
    "summary",
    "message",
    "tool",
    "gold_index",
    "model_index",
    "place",
    "path",
    "rule",
)


def stored_scores(workspace: Workspace) -> list[JudgedScores]:
    """What the judges, and the people who overrode them, have said of each run."""
    return [official_scores(JudgeScores(workspace, run)) for run in workspace.scored_runs()]


def read_runs(
    workspace: Workspace,
    thresholds: Thresholds,
    judged: Sequence[JudgedScores],
    progress: Progress,
    with_diagnoses: bool = True,
) -> list[ComparedRun]:
    """`judged` is empty, or has a mapping for each of `workspace.scored_runs()`."""
    runs = workspace.scored_runs()
    return [
        ComparedRun.of(name, _trials(workspace, run, thresholds, scores, progress, with_diagnoses))
        for name, run, scores in zip(_names(runs), runs, judged or [{}] * len(runs), strict=True)
    ]


def _names(runs: Sequence[Run]) -> list[str]:
    """Runs of one name get their folder, and then a number."""
    uses = Counter(run.name for run in runs)
    names = [
        run.name if uses[run.name] == 1 else f"{run.path.resolve().parent.name}/{run.name}" for run in runs
    ]
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _trials(
    workspace: Workspace,
    run: Run,
    thresholds: Thresholds,
    judged: JudgedScores,
    progress: Progress,
    with_diagnoses: bool,
) -> Iterator[Trial]:
    schemas, with_gold = workspace.tool_schemas, workspace.shared_keys(run)
    alignments = dict(workspace.align(run, with_gold, thresholds.weak, progress))
    diagnosed = _diagnosed(workspace, run, with_gold, progress) if with_diagnoses else {}
    for key in sorted(workspace.keys(run), key=lambda key: str(key.trial or 0).zfill(20)):
        attempt, alignment = run.trajectory(key), alignments.get(key)
        vision = score_vision(alignment, workspace.settings.vision).metrics() if alignment else {}
        yield replace(
            diagnosed.get(key) or Trial(key),
            passed=attempt.outcome,
            harness_error=attempt.harness_error,
            amounts={**_effort(attempt), **vision} | {n: judged.get(key, {}).get(n) for n in JUDGED},
            hygiene=hygiene_of(attempt, schemas),
            lacks_results=any(call.result is None for call in attempt.calls),
            alignment=alignment,
            score=score_alignment(alignment, thresholds.strong) if alignment else None,
        )


def _effort(one: Trajectory) -> dict[str, float | None]:
    return {name: amount_of(name, one) for name in EFFORT}


def _diagnosed(workspace: Workspace, run: Run, keys: list[Key], progress: Progress) -> dict[Key, Trial]:
    """Each attempt's diagnosis, cut down to its first mistake or doubt. Cached, as ten runs take a while."""

    def diagnose(fresh: list[Key]) -> Iterator[str]:
        for done, key in enumerate(fresh):
            progress("Diagnosing", done, len(fresh))
            found = workspace.diagnose(run, key)
            assert found is not None
            first = found.first and {name: getattr(found.first, name) for name in _KEPT_FIELDS}
            trial = Trial.diagnosed(key, found)
            yield json.dumps(
                [found.status, without_own_keys(first), trial.questions, trial.rests_on_judge, found.profile]
            )

    schemas = [tool.as_json() for tool in workspace.tool_schemas.values()]
    answers = sorted(
        (name, one.acceptable, one.is_judge, one.arguments) for name, one in workspace.answers.items()
    )
    method = f"first mistakes {content_hash([_code_stamp(), repr(workspace.settings), schemas, answers])}"
    cached = by_chunks(method, keys, partial(workspace.content, run), diagnose, str)
    return {key: _restored(key, one) for key, one in zip(keys, cached, strict=True)}


def _restored(key: Key, cached: str) -> Trial:
    status, first, questions, rests_on_judge, (task_type, *tools) = json.loads(cached)
    found: tuple[Mistake, ...] = ()
    if first:
        found = (Mistake(**first | {"path": None if first["path"] is None else tuple(first["path"])}),)
    diagnosis = Diagnosis(mistakes=found) if status == "wrong" else Diagnosis(doubts=found)
    diagnosis = replace(diagnosis, profile=AttemptProfile(task_type, *map(tuple, tools)))
    return Trial(key, diagnosis=diagnosis, questions=questions, rests_on_judge=rests_on_judge)


@cache
def _code_stamp() -> int:
    """Changes with any of the package's source files, since a diagnosis depends on dozens of them."""
    return sum(file.stat().st_mtime_ns for file in Path(__file__).parents[1].rglob("*.py"))
