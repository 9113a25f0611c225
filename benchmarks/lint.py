"""`lint` on the real set."""

from collections.abc import Iterator

from benchmarks.measure import DATA, Figure, median, run


def figures() -> Iterator[Figure]:
    yield Figure("lint", median(lambda: run("lint", DATA / "gold.json", code=1).seconds), "s", 1)
