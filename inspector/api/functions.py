"""The public functions that mirror commands. Each returns what its command prints with `--json`.

A function imports its use case when it is called, so that a test that only diagnoses starts quickly.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from inspector.align.alignment import Thresholds
from inspector.api.inputs import (
    AS_WARNINGS,
    Attempts,
    File,
    as_path,
    chosen_task,
    open_input,
    open_workspace,
)
from inspector.core.errors import InputError
from inspector.core.trajectory import SIDES, Side, Trajectory
from inspector.formats.opening import ReadOptions
from inspector.formats.repeated_ids import as_trials

if TYPE_CHECKING:
    from inspector.compare.gate import Floor

Floors = Mapping[str, float] | Sequence[str] | str | None
"""`{"recall": 0.7}`, or as on the command line: `"recall=0.7"`."""


def read(
    file: Attempts, *, strict: bool = False, format: str | None = None, encoding: str | None = None
) -> list[Trajectory]:
    """The trajectories of a gold set or a run, in order. A run's repeated ids become trials."""
    reading = ReadOptions(strict, format, encoding)
    run = reading.open(opened) if isinstance(opened := open_input(file, "run", reading), Path) else opened
    run = run if run.is_gold else as_trials(run)
    AS_WARNINGS.warnings(run.warnings)
    return [run.trajectory(key) for key in run.summaries]


def diagnose(
    run: Attempts,
    gold: Attempts | None = None,
    *,
    task: str | int | None = None,
    trial: int | str | None = None,
    answers: File | None = None,
    fail_under: Floors = None,
    fail_over: Floors = None,
    fail_on_rules: bool = False,
    filter: str | None = None,
    config: File | None = None,
    strict: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> dict[str, Any]:
    """Whether each of the `attempts` was right, with its mistakes; the run's `causes`, and the `counts`."""
    from inspector.api.diagnose import diagnose_run

    task, floors = chosen_task(task, trial), _floors(fail_under) + _floors(fail_over, True)
    workspace = open_workspace([run], gold, ReadOptions(strict, format, encoding), config, pair_by, task=task)
    found = diagnose_run(workspace, AS_WARNINGS, task, trial, as_path(answers), floors, filter, fail_on_rules)
    AS_WARNINGS.warnings(found.gate.warnings if found.gate else ())
    return found.as_json()


def score(
    run: Attempts,
    *,
    task: str | int | Sequence[str | int] | None = None,
    gold: Attempts | None = None,
    filter: str | None = None,
    config: File | None = None,
    encoder: File | None = None,
    tau_weak: float = Thresholds.weak,
    tau_strong: float = Thresholds.strong,
    missing: Literal["skip", "zero"] = "skip",
    fail_under: Floors = None,
    fail_over: Floors = None,
    output_dir: File | None = None,
    force: bool = False,
    strict: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> dict[str, Any]:
    """The seven metrics of a run: `aggregate`, `per_id` and `per_type`."""
    from inspector.api.score import choose_tasks, score_and_check

    _require_choice("missing", missing, ("skip", "zero"))
    thresholds, floors = Thresholds(tau_weak, tau_strong), _floors(fail_under) + _floors(fail_over, True)
    workspace = open_workspace([run], gold, ReadOptions(strict, format, encoding), config, pair_by, encoder)
    tasks = [task] if isinstance(task, str | int) else task or []
    workspace = choose_tasks(workspace, [*map(str, tasks)])
    found = score_and_check(
        workspace, AS_WARNINGS, thresholds, missing == "zero", floors, as_path(output_dir), force, filter
    )
    AS_WARNINGS.warnings(found.gate.warnings if found.gate else ())
    return found.as_json()


def show(
    run: Attempts,
    task: str | int | None = None,
    *,
    trial: int | str | None = None,
    transcript: bool = False,
    side: Side | None = None,
    html: File | None = None,
    force: bool = False,
    media: Sequence[File] | File = (),
    gold: Attempts | None = None,
    filter: str | None = None,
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

    With `transcript`, the `entries` of the whole attempt instead. A run of one task needs no `task`.
    """
    from inspector.api.show import show_task

    _require_choice("side", side, (None, *SIDES) if transcript else (None,))
    thresholds, task = Thresholds(tau_weak, tau_strong), chosen_task(task, None)
    reading = ReadOptions(strict, format, encoding)
    workspace = open_workspace([run], gold, reading, config, pair_by, encoder, task, media)
    shown = show_task(
        workspace, AS_WARNINGS, thresholds, task, trial, not transcript, as_path(html), force, filter
    )
    return shown.as_json(transcript, side)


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
    from inspector.api.mismatches import find_mismatches, mismatches_json

    if top is not None and top < 1:
        raise InputError(f"`top` should be 1 or more, but is {top!r}.")
    thresholds = Thresholds(tau_weak, tau_strong)
    workspace = open_workspace([run], gold, ReadOptions(strict, format, encoding), config, pair_by, encoder)
    return mismatches_json(workspace, find_mismatches(workspace, AS_WARNINGS, thresholds, cosmetic)[:top])


def compare(
    *runs: Attempts,
    by: str | None = None,
    task: str | int | None = None,
    fail_on_regression: Literal["real", "any"] | None = None,
    fail_under: Floors = None,
    fail_over: Floors = None,
    html: File | None = None,
    markdown: File | None = None,
    junit: File | None = None,
    csv: File | None = None,
    trials_csv: File | None = None,
    force: bool = False,
    media: Sequence[File] | File = (),
    gold: Attempts | None = None,
    filter: str | None = None,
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
    from inspector.api.compare import compare_and_write
    from inspector.compare.gate import REGRESSION_RULES, GateRules

    _require_choice("fail_on_regression", fail_on_regression, (None, *REGRESSION_RULES))
    if len(runs) == 1 and isinstance(runs[0], list | tuple) and all(map(_is_whole_run, runs[0])):
        runs = tuple(runs[0])
    if not runs:
        raise InputError("there is no run to compare.")
    thresholds, rules = (
        Thresholds(tau_weak, tau_strong),
        GateRules(fail_on_regression, _floors(fail_under) + _floors(fail_over, True)),
    )
    reading = ReadOptions(strict, format, encoding)
    workspace = open_workspace(runs, gold, reading, config, pair_by, encoder, media=media, to_compare=True)
    named = {"html": html, "markdown": markdown, "junit": junit, "csv": csv, "trials_csv": trials_csv}
    files = {kind: as_path(path) for kind, path in named.items()}
    found = compare_and_write(
        workspace, AS_WARNINGS, thresholds, by, chosen_task(task, None), rules, files, force, filter
    )
    AS_WARNINGS.warnings(found.report.gate.warnings if found.report.gate else ())
    return found.as_json()


def _is_whole_run(value: object) -> bool:
    """Whether an item of a list is a run, and not one of a run's records or messages."""
    return isinstance(value, str | PathLike | list)


def _floors(given: Floors, is_ceiling: bool = False) -> "list[Floor]":
    if not given:
        return []
    from inspector.compare.gate import floor_of, typed_floor

    if isinstance(given, Mapping):
        return [floor_of(name, least, is_ceiling) for name, least in given.items()]
    return [typed_floor(one, is_ceiling) for one in ([given] if isinstance(given, str) else given)]


def _require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(f"`{name}` should be {' or '.join(map(repr, choices))} here, but is {value!r}.")
