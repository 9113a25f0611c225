"""The app on the real set, in a pseudo-terminal, with an empty cache."""

from collections.abc import Iterator

from benchmarks.measure import DATA, Figure, median, until_shown

RUN = DATA / "noisy.jsonl"


def figures() -> Iterator[Figure]:
    # The lanes' caption, which is drawn together with the first task's calls.
    yield Figure("first paint", median(lambda: until_shown("aligning…", RUN).seconds), "s", 1)
    scored = until_shown(r"(?s)scoring.*\.641\S* +precision \S*\.727\S* +arguments \S*\.594", RUN)
    yield Figure("every task scored on screen", scored.seconds, "s")
    yield Figure("peak memory of the app", scored.megabytes, "MB", 450)
