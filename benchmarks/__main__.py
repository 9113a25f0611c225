"""Prints each figure beside its target. Arguments choose parts; exit 1 means that a target was missed."""

import compileall
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.measure import DATA

PARTS = ("scoring", "screen", "sizes", "lint", "executor", "judges", "compare", "lessons", "limits")


def main(parts: list[str]) -> int:
    if unknown := set(parts) - set(PARTS):
        raise SystemExit(f"There is no part {min(unknown)}. Choose from {', '.join(PARTS)}.")
    if not DATA.is_dir():
        raise SystemExit(f"The benchmarks need the M³-Bench data in {DATA}.")
    # As installing does; where Python may not write bytecode, each start would compile the package.
    compileall.compile_dir(Path(__file__).parents[1] / "inspector", quiet=1)
    missed = False
    for part in parts or PARTS:
        for name, value, unit, target in import_module(f"benchmarks.{part}").figures():
            met = target is None or value < target
            verdict = "" if target is None else f"{'under' if met else 'MISSES'} {target:.4g}"
            print(f"{name:<60}{value:>9.2f} {unit:<3} {verdict}", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
