"""Finds the gold for a run without a flag."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.formats.files.source import STDIN
from inspector.formats.opening import ReadOptions
from inspector.formats.run import GOLD_NAMES, Run, listed
from inspector.workspace.paired_run import paired_with_gold

EMBEDDED = "embedded in the run"
"""The origin of a gold that the run's own records carry."""

_WELL_KNOWN = (
    "gold.json",
    "gold.jsonl",
    "tasks/gold.json",
    "tasks/gold.jsonl",
    "json/test_mcp_GT.json",
    "gold.csv",
    "gold.yaml",
    "gold.yml",
)


class FoundGold(NamedTuple):
    """The gold, how it was chosen, and why candidates were passed over: with a gold, the broken ones."""

    gold: Run | None
    origin: str
    passed_over: tuple[str, ...] = ()


def find_gold(
    files: Sequence[Run], given: Path | Run | None, settings: Settings, reading: ReadOptions
) -> FoundGold:
    """The first of: `given`, the settings' gold, gold inside a run, the usual file with most shared ids."""
    if isinstance(given, Run):
        return FoundGold(given, "given")
    if not given and (candidates := next(filter(holds_candidates, files), None)):
        return FoundGold(candidates, "made by curate")
    if named := given or settings.gold:
        origin = "given" if given else "from the settings"
        if not given and not named.exists():
            raise InputError(f"{named}: the settings name this file as the gold, but it does not exist.")
        return FoundGold(_open(named, files, reading), origin)
    for file in files:
        if file.is_gold:
            return FoundGold(file, "by its name" if file.path.name in GOLD_NAMES else "by its format")
    if holders := [file for file in files if any(summary.has_gold for summary in file.summaries.values())]:
        from inspector.formats.converted import embedded_gold

        if gold := embedded_gold(*holders):
            return FoundGold(gold, EMBEDDED)
    run, best, most, broken, unrelated = files[0], None, 0, [], []
    for path in _candidates(run.anchors[0]):
        try:
            candidate = _open(path, files, reading._replace(strict=False))
        except InputError as error:
            broken.append(f"passed over as the gold: {error}")
            continue
        # Position would pair a run with any file at all.
        paired = paired_with_gold(run, candidate, settings) if settings.pair_by == "question" else run
        shared = len(candidate.ids.keys() & paired.ids.keys())
        if shared > most:
            best, most = candidate, shared
        elif not shared:
            unrelated.append(f"passed over as the gold: {no_shared_id_message(candidate, run)}")
        if most == len(run.ids):
            break
    if best and reading.strict and best.problems:
        raise InputError(best.problems[0])
    return FoundGold(best, "found near the run", tuple(broken if best else broken + unrelated))


def holds_candidates(file: Run) -> bool:
    """Whether `curate` wrote the file, or added to its end."""
    last = file.entries[-1]
    return b'"raw_steps"' in file.data(last) and "curation" in file.parse(last)


def no_gold_error(run: Run, passed_over: Sequence[str]) -> InputError:
    """The error for work that cannot be done without gold."""
    advice = (
        f"{run.path}: no gold was found for this run. Name it with --gold, or as `gold` in m3inspect.toml. "
        f"Looked for {', '.join(_WELL_KNOWN)} beside the run and in its parents."
    )
    return InputError("\n".join([advice, *passed_over]))


def no_shared_id_message(gold: Run, run: Run) -> str:
    """Says that the files share no id, with examples from both, which usually reveal why."""
    return (
        f"{run.path} and {gold.path} share no id. The run has {listed(map(repr, run.ids), 3)}; "
        f"the gold has {listed(map(repr, gold.ids), 3)}."
    )


def _open(path: Path, files: Sequence[Run], reading: ReadOptions) -> Run:
    same = (file for file in files if len(file.anchors) == 1 and _is_same(file.path, path))
    return next(same, None) or reading.open(path)


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one == other if STDIN in (one, other) else one.samefile(other)
    except (OSError, ValueError):
        return False


def _candidates(run: Path) -> Iterator[Path]:
    for folder in Path(os.path.normpath(run.absolute())).parents:
        for name in _WELL_KNOWN:
            for path in (folder / name, folder / f"{name}.gz"):
                if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder we may not read
                    yield path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def copy_path(gold: Run) -> Path:
    """Where the app offers to save the edited copy of a gold that it cannot rewrite."""
    beside = gold.path.parent / f"{gold.name}-gold.jsonl"
    return beside if os.access(beside.parent, os.W_OK) else Path(beside.name)


def copy_warnings(gold: Run) -> list[str]:
    """Reminds of such a copy when it is not in use, so that the edits in it do not seem lost."""
    if gold.is_native or not os.path.lexists(copy := copy_path(gold)):
        return []
    return [f"{copy} may be an edited copy of the gold in {gold.path.name}. Name it with --gold to use it."]
