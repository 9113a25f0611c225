"""One task's trials: each one's outcome and changes, and where it parts from one that passed."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.compare.output.text import trial_view
from inspector.compare.report import ComparisonReport
from inspector.compare.task_trials import contrast, trials_of
from inspector.compare.trials import Trial
from inspector.tui.dialogs.preview import PreviewScreen
from inspector.tui.widgets.key_binding import key_binding

Opener = Callable[[int, Trial, int | None], None]
"""Opens a run's trial on the main screen, at a call."""


class TrialsScreen(PreviewScreen):
    """A dialog that steps through one task's trials."""

    # The status line is about the run that is open, which need not be this trial's.
    DEFAULT_CSS = "TrialsScreen StatusLine { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("enter", "open", "trials.open", "Open this trial where it parts", "open"),
        Binding("right_curly_bracket", "step(1)", "next trial", id="trials.next"),
        Binding("left_curly_bracket", "step(-1)", "previous trial", id="trials.previous"),
    ]

    def __init__(self, report: ComparisonReport, run: int, trial: Trial, opener: Opener) -> None:
        super().__init__()
        self._report, self._opener = report, opener
        self._trials = trials_of(report, trial.key.id)
        self._at = self._trials.index((run, trial))

    def on_resize(self) -> None:
        self.action_step(0)

    def action_step(self, by: int) -> None:
        self._at = (self._at + by) % len(self._trials)
        run, trial = self._trials[self._at]
        view = trial_view(self._report, run, trial, self.size.width - 5, self.palette)
        self.show(f"{trial.key.id} · {self._at + 1} of {len(self._trials)}", [view])

    def action_open(self) -> None:
        run, trial = self._trials[self._at]
        found = contrast(self._report, run, trial)
        rows = (
            found.divergence.rows[found.divergence.at :] if found and found.divergence.at is not None else ()
        )
        self.dismiss()
        self._opener(run, trial, next((row.failing for row in rows if row.failing is not None), None))
