"""The listed tasks: which, in what order, and with a task's trials on one row."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from inspector.align.metrics import METRICS
from inspector.api.filtering import KnownTasks
from inspector.core.trajectory import Key
from inspector.formats.native.m3bench import RecordSummary
from inspector.workspace.task_filter import TaskFilter

SORTS = {
    "file": "File order",
    "id": "Id",
    "type": "Type",
    "calls": "Most calls",
    "worst": "Worst first",
    "spread": "Most disagreement among judges",
    "problems": "Most mistakes",
    "suspects": "Most suspect pairs",
} | {key: f"Lowest {name.lower()}" for key, name in METRICS.items()}


@dataclass(frozen=True)
class SortedFilter(TaskFilter):
    """Which tasks are listed, and in what order."""

    sort: str = "file"
    reverse: bool = False

    @property
    def needs_results(self) -> bool:
        return bool(self.query) or self.sorts_by_results

    @property
    def sorts_by_results(self) -> bool:
        return self.sort not in ("file", "id", "type", "calls")

    def keys(
        self,
        summaries: Mapping[Key, RecordSummary],
        facts: KnownTasks,
        places: Mapping[Key, int] | None = None,
    ) -> list[Key]:
        """`places` is an order to keep. Else tasks without the value to sort by are last, either way."""
        keys = self.matching(summaries, facts)
        if places is not None:
            return sorted(keys, key=lambda key: places.get(key, len(places)))
        if self.sort == "file":
            return keys[::-1] if self.reverse else keys
        values = {key: self._value(summaries[key], facts) for key in keys}
        known = sorted(
            (key for key in keys if values[key] is not None), key=values.__getitem__, reverse=self.reverse
        )
        return known + [key for key in keys if values[key] is None]

    def _value(self, summary: RecordSummary, facts: KnownTasks) -> Any:
        overview, result = facts.overview(summary.key), facts.result(summary.key)
        match self.sort:
            case "id":
                return re.sub(r"\d+", lambda digits: digits.group().zfill(20), str(summary.key))
            case "type":
                return summary.type.casefold()
            case "calls":
                return -summary.calls
            case "spread":
                return None if (spread := facts.status(summary.key).spread()) is None else -spread
            case "worst":
                tags = overview.tags if overview else frozenset()
                ranks = (-count for count in facts.status(summary.key).urgency)
                score = result.score.avg_sim_all_cov if result else 1.0
                return (
                    *ranks,
                    "wrong" not in tags,
                    "unsure" not in tags,
                    -(overview.trouble if overview else 0),
                    score,
                )
            case "problems":
                return overview and -overview.problems
            case "suspects":
                return result and -result.suspects
        return facts.metric(summary.key, self.sort)


QUEUE = SortedFilter("is:unreviewed", "worst")
DISPUTES = SortedFilter("is:disputed")


class TaskListing:
    """Rows of trials. A task's row stands where its first trial does in the given order."""

    def __init__(self, keys: Iterable[Key]) -> None:
        trials: dict[str, list[Key]] = {}
        for key in keys:
            trials.setdefault(key.id, []).append(key)
        self.rows = [row if len(row) == 1 else sorted(row, key=_trial_order) for row in trials.values()]
        self.keys = [key for row in self.rows for key in row]
        self.most_trials = max(map(len, self.rows), default=0)
        self._row_numbers = {task: n for n, task in enumerate(trials)}

    def row_of(self, key: Key) -> int | None:
        """None for a trial that is not listed."""
        n = self._row_numbers.get(key.id)
        return n if n is not None and key in self.rows[n] else None

    def after(self, key: Key, by: int = 1) -> list[Key]:
        """All listed trials, from the one after this round to itself. `by` is -1 for backwards."""
        keys = self.keys[::by]
        at = 0 if self.row_of(key) is None else keys.index(key) + 1
        return keys[at:] + keys[:at]


def _trial_order(key: Key) -> tuple[int, str]:
    return (key.trial, "") if isinstance(key.trial, int) else (-1, key.trial or "")
