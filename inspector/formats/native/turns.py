"""Reads the `turns` of a native record, and the `turn` of each of its steps."""

from collections.abc import Mapping, Sequence
from typing import Any

from inspector.core.trajectory import Role, Turn
from inspector.formats.fields import Record, amount_at, count_at, list_at, text_at, time_at

OWN_TURNS = "logged_turns"
"""Where a converted record keeps a field that the log itself calls `turns`."""

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "agent",
    "agent": "agent",
    "reasoning": "agent",
    "tool": "tool",
}
# Most turns have no more than these, and looking for the rest takes most of the time.
_PLAIN = {"after_step", "role", "text", "reasoning", "same_as", "message"}


def read_turns(record: Record, texts: Mapping[str, str], images: Sequence[str]) -> tuple[Turn, ...]:
    """`texts` are the fields to which `same_as` can refer. Another tool's use of `turns` is passed over."""
    turns: list[Turn] = []
    for raw in list_at(record, "turns"):
        if (after_step := count_at(raw, "after_step")) is None or not (role := text_at(raw, "role")):
            continue
        text = ("same_as" in raw and texts.get(text_at(raw, "same_as"))) or text_at(raw, "text")
        said, thought = ("", text) if role == "reasoning" else (text, "")
        turn = _turn(raw, role, said, thought, max(after_step, 0), images)
        if turns and _continues(turns[-1], turn):
            turn = turn.replace(reasoning="\n\n".join(filter(None, [turns.pop().reasoning, thought])))
        turns.append(turn)
    return tuple(turns)


def read_step_turn(raw: Any, reasoning: str, by_user: bool, images: Sequence[str]) -> Turn | None:
    """A step's `reasoning` ends in what was said aloud, which is not shown twice."""
    if not isinstance(raw, dict):
        return None
    text = text_at(raw, "text")
    thought = text_at(raw, "reasoning") if "reasoning" in raw else reasoning.removesuffix(text).rstrip()
    return _turn(raw, "user" if by_user else "assistant", text, thought, 0, images)


def _continues(earlier: Turn, later: Turn) -> bool:
    """An agent's thoughts, and what it then says, are one turn."""
    is_same_place = (earlier.after_step, earlier.parent) == (later.after_step, later.parent)
    is_thought = not (earlier.text or earlier.images or earlier.output_tokens)
    return earlier.role == later.role == "agent" and is_thought and is_same_place


def _turn(raw: Record, role: str, text: str, thought: str, after_step: int, images: Sequence[str]) -> Turn:
    known = _ROLES.get(role, "other")
    if raw.keys() <= _PLAIN and role in _ROLES:
        return Turn(known, text, thought, after_step=after_step, message=count_at(raw, "message"))
    usage = raw.get("usage")
    shown = [images[i] if type(i) is int and 0 <= i < len(images) else i for i in list_at(raw, "images")]
    return Turn(
        known,
        text,
        thought,
        tuple(image for image in shown if isinstance(image, str)),
        after_step=after_step,
        name=text_at(raw, "name") if role in _ROLES else role,
        depth=int(raw.get("subagent") is True),
        parent=count_at(raw, "parent"),
        message=count_at(raw, "message"),
        time=time_at(raw, "time"),
        seconds=amount_at(usage, "seconds"),
        input_tokens=count_at(usage, "input_tokens"),
        output_tokens=count_at(usage, "output_tokens"),
        cost=amount_at(usage, "cost"),
    )
