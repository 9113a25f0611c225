"""Finds the gold for a run without a flag."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from inspector.errors import InputError
from inspector.formats.run import Run, listed, open_run

_WELL_KNOWN = ("gold.json", "gold.jsonl", "tasks/gold.json", "tasks/gold.jsonl", "json/test_mcp_GT.json")


class FoundGold(NamedTuple):
    """The gold, how it was chosen, and why other candidates were passed over."""

    gold: Run | None
    origin: str
    passed_over: tuple[str, ...] = ()


def find_gold(files: Sequence[Run], given: Path | None, in_settings: Path | None, strict: bool) -> FoundGold:
    """`given`; else the settings' gold; else the well-known file that shares most ids with the first run."""
    if named := given or in_settings:
        origin = "given" if given else "from the settings"
        if not given and not named.exists():
            raise InputError(f"{named}: the settings name this file as the gold, but it does not exist.")
        return FoundGold(_open(named, files, strict), origin)
    for file in files:
        if file.path.name in {Path(name).name for name in _WELL_KNOWN}:
            return FoundGold(file, "by its name")
    run, best, most, passed_over = files[0], None, 0, []
    for path in _candidates(run.path):
        try:
            candidate = _open(path, files, strict=False)
        except InputError as error:
            passed_over.append(f"passed over as the gold: {error}")
            continue
        shared = len(candidate.ids.keys() & run.ids.keys())
        if shared > most:
            best, most = candidate, shared
        elif not shared:
            passed_over.append(f"passed over as the gold: {no_shared_id(candidate, run)}")
        if most == len(run.ids):
            break
    if best and strict and best.problems:
        raise InputError(best.problems[0])
    return FoundGold(best, "found near the run", tuple(passed_over))


def no_gold(run: Run, passed_over: Sequence[str]) -> InputError:
    """The error for work that cannot be done without gold."""
    advice = (
        f"{run.path}: no gold was found for this run. Name it with --gold, or as `gold` in m3inspect.toml. "
        f"Looked for {', '.join(_WELL_KNOWN)} beside the run and in its parents."
    )
    return InputError("\n".join([advice, *passed_over]))


def no_shared_id(gold: Run, run: Run) -> str:
    """Shows ids from both files, which usually reveals why they differ."""
    return (
        f"{run.path} and {gold.path} share no id. The run has {listed(map(repr, run.ids), 3)}; "
        f"the gold has {listed(map(repr, gold.ids), 3)}."
    )


def _open(path: Path, files: Sequence[Run], strict: bool) -> Run:
    same = (file for file in files if file.source.stamp and path.exists() and file.path.samefile(path))
    return next(same, None) or open_run(path, strict)


def _candidates(run: Path) -> Iterator[Path]:
    for folder in Path(os.path.normpath(run.absolute())).parents:
        for name in _WELL_KNOWN:
            for path in (folder / name, folder / f"{name}.gz"):
                if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder we may not read
                    yield path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
