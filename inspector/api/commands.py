"""The public functions that mirror commands. Each returns what its command prints with `--json`.

A function imports its feature when it is called, so that a test that only diagnoses starts quickly.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from inspector.align.alignment import Thresholds
from inspector.api.inputs import Attempts, File, chosen_task, open_input, open_workspace, warn
from inspector.core.errors import InputError
from inspector.core.trajectory import SIDES, Side, Trajectory
from inspector.formats.opening import ReadOptions

if TYPE_CHECKING:
    from inspector.compare.gate import Floor

Floors = Mapping[str, float] | Sequence[str] | str | None
"""`{"recall": 0.7}`, or as on the command line: `"recall=0.7"`."""


def read(
    file: Attempts, *, strict: bool = False, format: str | None = None, encoding: str | None = None
) -> list[Trajectory]:
    """The trajectories of a gold set or a run, in order. Of a repeated key, the last record counts."""
    reading = ReadOptions(strict, format, encoding)
    run = reading.open(opened) if isinstance(opened := open_input(file, "run", reading), Path) else opened
    warn(run.warnings)
    return [run.trajectory(key) for key in run.summaries]


def diagnose(
    run: Attempts,
    gold: Attempts | None = None,
    *,
    task: str | int | None = None,
    trial: int | str | None = None,
    answers: File | None = None,
    fail_under: Floors = None,
    config: File | None = None,
    strict: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> dict[str, Any]:
    """Whether each of the `attempts` was right, with its mistakes; the run's `causes`, and the `counts`."""
    from inspector.api.answers import store_answers
    from inspector.diagnosis.report import run_json
    from inspector.scoring.run_diagnosis import diagnose_run

    task, floors = chosen_task(task, trial), _floors(fail_under)
    workspace = open_workspace([run], gold, ReadOptions(strict, format, encoding), config, pair_by, task=task)
    if answers:
        warn(store_answers(workspace, Path(answers))[1])
    found = diagnose_run(workspace, task, trial)
    warn([*workspace.warnings(), *found.warnings])
    report = run_json(found.attempts)
    if floors:
        from inspector.compare.single_run_floors import check_diagnoses

        report["gate"] = check_diagnoses(found.attempts, floors).as_json()
    return report


def score(
    run: Attempts,
    *,
    gold: Attempts | None = None,
    config: File | None = None,
    encoder: File | None = None,
    tau_weak: float = Thresholds.weak,
    tau_strong: float = Thresholds.strong,
    missing: Literal["skip", "zero"] = "skip",
    fail_under: Floors = None,
    output_dir: File | None = None,
    force: bool = False,
    strict: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> dict[str, Any]:
    """The seven metrics of a run: `aggregate`, `per_id` and `per_type`."""
    from inspector.judge.report import write_task_completion
    from inspector.judge.scores import JudgeScores, official_scores
    from inspector.scoring.output_files import reserve_score_files, write_score_files
    from inspector.scoring.score_report import build_score_report, score_report_json

    _require_choice("missing", missing, ("skip", "zero"))
    thresholds, floors = Thresholds(tau_weak, tau_strong), _floors(fail_under)
    workspace = open_workspace([run], gold, ReadOptions(strict, format, encoding), config, pair_by, encoder)
    workspace.require_gold()
    judge_scores = JudgeScores(workspace, file := workspace.scored_runs()[0])
    warn([*workspace.warnings(), *judge_scores.warnings])
    outputs = (
        None if output_dir is None else reserve_score_files(Path(output_dir), force, workspace.input_paths())
    )
    report = build_score_report(workspace, file, thresholds, official_scores(judge_scores), missing == "zero")
    if output_dir is not None and outputs:
        write_score_files(report, outputs)
        warn(write_task_completion(judge_scores, Path(output_dir), force))
    found = score_report_json(report)
    if floors:
        from inspector.compare.single_run_floors import check_score

        found["gate"] = check_score(report, floors, missing == "zero").as_json()
    return found


def show(
    run: Attempts,
    task: str | int,
    *,
    trial: int | str | None = None,
    transcript: bool = False,
    side: Side | None = None,
    html: File | None = None,
    force: bool = False,
    media: Sequence[File] | File = (),
    gold: Attempts | None = None,
    config: File | None = None,
    encoder: File | None = None,
    tau_weak: float = Thresholds.weak,
    tau_strong: float = Thresholds.strong,
    strict: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> dict[str, Any]:
    """One task: its `diagnosis`, its `pairs` with their differences, and its `unmatched` calls.

    With `transcript`, the `entries` of the whole attempt instead.
    """
    from inspector.attempt.html.finding import reserve_finding, write_finding
    from inspector.attempt.task_report import explain_task, task_json, transcript_json
    from inspector.workspace.task_lookup import find_task

    _require_choice("side", side, (None, *SIDES) if transcript else (None,))
    thresholds, task = Thresholds(tau_weak, tau_strong), str(task)
    reading = ReadOptions(strict, format, encoding)
    workspace = open_workspace([run], gold, reading, config, pair_by, encoder, task, media)
    file = workspace.scored_runs()[0]
    warn(file.warnings if transcript else workspace.warnings())
    key = find_task(file, task, trial)
    output = None if html is None else reserve_finding(Path(html), force, workspace)
    is_explained = not transcript or (output and workspace.has_both(file, key))
    explanation = explain_task(workspace, file, key, thresholds) if is_explained else None
    attempts = workspace.diagnose_all(file, [key])
    if output:
        write_finding(output, workspace, next(iter(workspace.runs), None), key, explanation)
    if transcript or explanation is None:
        return transcript_json(workspace, key, side)
    return task_json(workspace, explanation, attempts[0])


def mismatches(
    run: Attempts,
    *,
    cosmetic: bool = False,
    top: int | None = None,
    gold: Attempts | None = None,
    config: File | None = None,
    encoder: File | None = None,
    tau_weak: float = Thresholds.weak,
    tau_strong: float = Thresholds.strong,
    strict: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> list[dict[str, Any]]:
    """A run's argument mistakes, grouped by tool, path and kind, costliest first."""
    from inspector.scoring.mismatches_report import find_mismatches, mismatches_json

    if top is not None and top < 1:
        raise InputError(f"`top` should be 1 or more, but is {top!r}.")
    thresholds = Thresholds(tau_weak, tau_strong)
    workspace = open_workspace([run], gold, ReadOptions(strict, format, encoding), config, pair_by, encoder)
    workspace.require_gold()
    warn(workspace.warnings())
    found = find_mismatches(workspace, workspace.scored_runs()[0], thresholds, cosmetic)
    return mismatches_json(workspace, found[:top])


def compare(
    *runs: Attempts,
    by: str | None = None,
    task: str | int | None = None,
    fail_on_regression: Literal["real", "any"] | None = None,
    fail_under: Floors = None,
    html: File | None = None,
    markdown: File | None = None,
    junit: File | None = None,
    csv: File | None = None,
    trials_csv: File | None = None,
    force: bool = False,
    media: Sequence[File] | File = (),
    gold: Attempts | None = None,
    config: File | None = None,
    encoder: File | None = None,
    tau_weak: float = Thresholds.weak,
    tau_strong: float = Thresholds.strong,
    strict: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> dict[str, Any]:
    """Runs ranked and set against the first. They are given one by one, or as one list."""
    from inspector.compare.gate import REGRESSION_RULES, GateRules
    from inspector.compare.load_runs import stored_scores
    from inspector.compare.output.files import reserve_reports, write_reports
    from inspector.compare.output.json_report import comparison_json
    from inspector.compare.report import compare_runs
    from inspector.compare.task_trials import find_compared_task

    _require_choice("fail_on_regression", fail_on_regression, (None, *REGRESSION_RULES))
    if len(runs) == 1 and isinstance(runs[0], list | tuple) and all(map(_is_whole_run, runs[0])):
        runs = tuple(runs[0])
    if not runs:
        raise InputError("there is no run to compare.")
    thresholds, rules = Thresholds(tau_weak, tau_strong), GateRules(fail_on_regression, _floors(fail_under))
    reading = ReadOptions(strict, format, encoding)
    workspace = open_workspace(runs, gold, reading, config, pair_by, encoder, media=media)
    warn(workspace.warnings())
    named = {"html": html, "markdown": markdown, "junit": junit, "csv": csv, "trials_csv": trials_csv}
    paths = {kind: Path(path) for kind, path in named.items() if path is not None}
    outputs = reserve_reports(paths, force, workspace.input_paths())
    task = None if task is None else find_compared_task(workspace, str(task))
    report = compare_runs(workspace, thresholds, stored_scores(workspace), by, rules=rules)
    write_reports(report, outputs, task)
    warn(report.gate.warnings if report.gate else ())
    return comparison_json(report, task)


def _is_whole_run(value: object) -> bool:
    """Whether an item of a list is a run, and not one of a run's records or messages."""
    return isinstance(value, str | PathLike | list)


def _floors(given: Floors) -> "list[Floor]":
    if not given:
        return []
    from inspector.compare.gate import floor_of, typed_floor

    if isinstance(given, Mapping):
        return [floor_of(name, least) for name, least in given.items()]
    return [*map(typed_floor, [given] if isinstance(given, str) else given)]


def _require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(f"`{name}` should be {' or '.join(map(repr, choices))} here, but is {value!r}.")
