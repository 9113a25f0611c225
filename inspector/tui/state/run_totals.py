"""A run's totals, kept up to date one trajectory at a time."""

from collections import Counter

from inspector.align.metrics import NO_SUMS, Score, mean_of_trials, unweighted, weighted
from inspector.api.task_overview import TaskOverview
from inspector.api.task_result import TaskResult
from inspector.core.trajectory import Key
from inspector.diagnosis.results import Status


class RunTotals:
    """Running sums of the tasks' scores and diagnoses, so that a new result costs the same in any run."""

    def __init__(self) -> None:
        self.statuses: Counter[Status] = Counter()
        self.by_judges = 0
        """How many of the statuses rest on a judge's answer."""
        self.troubled = 0
        """How many attempts have a flag."""
        self.hygiene: Counter[str] = Counter()
        self._results: dict[str, dict[Key, TaskResult]] = {}
        self._official, self._reviewed = (list(NO_SUMS) for _ in range(2))
        self._with_review = 0
        self._superseded = frozenset[Key]()
        self._outcomes: dict[str, Counter[bool]] = {}
        self._pass_rates = 0.0

    @property
    def official(self) -> Score | None:
        return unweighted(self._official) if self._results else None

    @property
    def reviewed(self) -> Score | None:
        """With the pins applied, if there are any."""
        return unweighted(self._reviewed) if self._with_review else None

    @property
    def pass_rate(self) -> float | None:
        """pass@1, where trials have outcomes."""
        return self._pass_rates / len(self._outcomes) if self._outcomes else None

    def replace_overview(self, key: Key, old: TaskOverview | None, new: TaskOverview | None) -> None:
        outcomes = self._outcomes.pop(key.id, Counter())
        self._pass_rates -= outcomes[True] / max(1, outcomes.total())
        for overview, sign in ((old, -1), (new, 1)):
            if overview and overview.status:
                self.statuses[overview.status] += sign
                self.by_judges += sign * overview.rests_on_judge
            self.troubled += sign * bool(overview and overview.trouble)
            if overview and overview.passed is not None:
                outcomes[overview.passed] += sign
        if outcomes.total():
            self._outcomes[key.id] = outcomes
            self._pass_rates = round(self._pass_rates + outcomes[True] / outcomes.total(), 9)

    def replace_result(self, key: Key, old: TaskResult | None, new: TaskResult | None) -> None:
        trials = self._results.pop(key.id, {})
        self._add(trials, -1)
        trials.pop(key, None)
        if trials := trials | ({key: new} if new else {}):
            self._results[key.id] = trials
            self._add(trials, 1)

    def skip_in_scores(self, superseded: frozenset[Key]) -> None:
        """The official scores take only the last record of a repeated id."""
        if superseded != self._superseded:
            for sign in (-1, 1):
                for trials in self._results.values():
                    self._add(trials, sign)
                self._superseded = superseded

    def _add(self, trials: dict[Key, TaskResult], sign: int) -> None:
        trials = {key: result for key, result in trials.items() if key not in self._superseded}
        scores = [(result.score, result.reviewed or result.score) for result in trials.values()]
        for sums, own in zip((self._official, self._reviewed), zip(*scores, strict=True), strict=False):
            # Rounded, so that taking a task away again leaves no dust below zero.
            sums[:] = [
                round(a + sign * b, 9) for a, b in zip(sums, weighted(mean_of_trials(own)), strict=True)
            ]
        for result in trials.values():
            self._with_review += sign * bool(result.reviewed)
            for name, count in result.hygiene:
                self.hygiene[name] += sign * count
