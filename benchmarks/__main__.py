"""Prints each figure beside its target. Arguments choose parts; exit 1 means that a target was missed."""

import compileall
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import DATA, report

PARTS = (
    "diagnosis",
    "scoring",
    "screen",
    "transcript",
    "sizes",
    "lint",
    "executor",
    "recording",
    "judges",
    "compare",
    "api",
    "lessons",
    "limits",
    "masking",
)


def main(parts: list[str]) -> int:
    if unknown := {part.split(":")[0] for part in parts} - set(PARTS):
        raise SystemExit(f"There is no part {min(unknown)}. Choose from {', '.join(PARTS)}.")
    if not DATA.is_dir():
        raise SystemExit(f"The benchmarks need the M³-Bench data in {DATA}.")
    # As installing does; where Python may not write bytecode, each start would compile the package.
    compileall.compile_dir(Path(__file__).parents[1] / "inspector", quiet=1)
    # Each in a process of its own, because a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return int(any(list(pool.map(report, parts or PARTS))))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
