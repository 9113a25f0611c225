"""What the open task's transcript is made from."""

from collections.abc import Mapping
from dataclasses import dataclass

from inspector.attempt.transcript.mistake_marks import GoldDefect
from inspector.attempt.transcript.transcript import Transcript, transcript_of
from inspector.core.text import signs
from inspector.core.trajectory import Key, Side, Trajectory
from inspector.diagnosis.results import Diagnosis
from inspector.formats.check_result import CheckResult, verdict_of
from inspector.tui.state.app_state import AppState
from inspector.tui.state.task_loader import LintedTask

_SIGNS = {"error": signs.LINT_ERROR, "warning": signs.WARNING}


@dataclass(frozen=True)
class TranscriptSource:
    """The values behind a transcript. While they stay equal, the page on screen is kept as it is."""

    key: Key
    run_name: str
    side: Side
    sides: Mapping[Side, Trajectory]
    diagnosis: Diagnosis | None
    check: CheckResult | None
    defects: tuple[GoldDefect, ...]

    def is_same_attempt(self, other: "TranscriptSource") -> bool:
        return (self.key, self.run_name, self.side) == (other.key, other.run_name, other.side)

    def transcript(self) -> Transcript:
        return transcript_of(self.sides, self.side, self.diagnosis, self.check, self.defects)


def source_of(state: AppState, task: LintedTask, side: Side) -> TranscriptSource:
    """Of that side, if it has a record of the task."""
    run = state.run
    side = side if side in task.sides else next(iter(task.sides))
    if side == "gold" or run is None:
        defects = tuple(
            GoldDefect(one.call, _SIGNS[one.severity], f"{one.rule}: {one.message}", one.severity == "error")
            for one in task.findings
        )
        return TranscriptSource(task.key, "", side, task.sides, None, None, defects)
    own = task.sides[side]
    # Reading the record once more is slow for a huge one, and only an attempt with a check needs it.
    check = verdict_of(run, task.key) if own.passed is not None or own.harness_error else None
    return TranscriptSource(task.key, task.run_name, side, task.sides, task.diagnosis, check, ())
