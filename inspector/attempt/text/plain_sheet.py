"""An attempt's diagnosis and calls as plain text, for the message of a failed assertion."""

from collections.abc import Iterator, Mapping

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.attempt.transcript.value_text import inline
from inspector.core.text.credentials import Masker
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import one_line, visible
from inspector.core.trajectory import Side, Trajectory, label
from inspector.diagnosis.results import Diagnosis
from inspector.diagnosis.text import details, effect_lines, headline
from inspector.facts.failures import has_failed

_MOST_LINES = 40
_LONGEST_ARGUMENTS = 160


def plain_sheet(sides: Mapping[Side, Trajectory], diagnosis: Diagnosis) -> str:
    """Secrets are masked, since it ends up in the logs of CI."""
    task = OpenTask(sides["model"].key, dict(sides), "", diagnosis=diagnosis)
    lines = [*details(diagnosis, TERMINAL), *effect_lines(diagnosis, TERMINAL)]
    blocks = [
        [headline(diagnosis, TERMINAL).plain],
        [line.plain for line in lines[:_MOST_LINES]],
        *([*_calls(task, side, trajectory)] for side, trajectory in sides.items()),
    ]
    quoted = [[call.arguments, call.result] for one in sides.values() for call in one.calls]
    quoted += [
        [one.question, one.final_reply, *(turn.text for turn in one.turns if turn.role != "system")]
        for one in sides.values()
    ]
    mask = Masker([quoted])
    return visible(mask("\n\n".join("\n".join(block) for block in blocks if block)))


def _calls(task: OpenTask, side: Side, trajectory: Trajectory) -> Iterator[str]:
    """Of a long trajectory, the first calls and those with a mistake."""
    yield f"{side}: no calls" if not trajectory.calls else f"{side}:"
    shown = 0
    for index, call in enumerate(trajectory.calls):
        half = LaneRow(index) if side == "gold" else LaneRow(None, index)
        sign = task.verdict(task.rows[task.row_of(half)]).sign or " "
        if shown < _MOST_LINES or (sign != " " and shown < 2 * _MOST_LINES):
            shown += 1
            arguments = one_line(inline(call.arguments, _LONGEST_ARGUMENTS), _LONGEST_ARGUMENTS)
            words = [one_line(call.name), arguments if call.arguments else "", "(failed)" * has_failed(call)]
            yield f"{sign} {label(trajectory, index):<3} {'  '.join(filter(None, words))}"
    if shown < len(trajectory.calls):
        yield f"  and {len(trajectory.calls) - shown:,} more"
