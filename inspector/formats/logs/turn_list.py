"""Writes the turns of a log into a native record. `native_turns` reads them back."""

from collections.abc import Iterator, Sequence

import msgspec

from inspector.formats.fields import Record, filled
from inspector.formats.logs.messages import LoggedMessage


class Subagent(msgspec.Struct, eq=False):
    """An agent that another one started. `parent` is the call that started it, where the log tells."""

    parent: Record | None = None
    name: str = ""


class DraftTurn(msgspec.Struct):
    """A turn to which later messages of the log may still add."""

    role: str
    after_step: int
    subagent: Subagent | None
    texts: list[str] = []
    thoughts: list[str] = []
    images: list[str] = []
    usage: Record = {}
    name: str = ""
    message: int | None = None
    time: float | None = None
    step: Record | None = None
    """The step that holds its calls."""

    def take(self, message: LoggedMessage) -> None:
        if text := message.text:
            self.texts.append(text.strip() if self.role == "assistant" else text)
        if message.thoughts:
            self.thoughts += filter(None, map(str.strip, message.thoughts))
        self.images += message.images
        self.usage = message.usage or self.usage
        self.name = message.name or self.name
        self.time = message.time or self.time


def written_turns(
    turns: Sequence[DraftTurn], steps: list[Record], question: str, reply: str, images: list[str]
) -> list[Record]:
    """The record's `turns`. A turn with calls is written into its step, as `turn`."""
    calls = {id(call): n for n, call in enumerate(call for step in steps for call in step["calls"])}
    image_numbers = {image: n for n, image in enumerate(images)}
    written: list[Record] = []
    for turn in _with_thoughts_joined(turns):
        text, thought = "\n\n".join(turn.texts), "\n\n".join(turn.thoughts)
        details = speaker = _speaker(turn, calls)
        if turn.images or turn.usage:
            shown = [image_numbers.get(image, image) for image in turn.images]
            details = speaker | filled(images=shown, usage=turn.usage)
        if turn.step is not None:
            # The step's own `reasoning` is all that led to it, which is mostly this turn's thought and text.
            is_implied = turn.step.get("reasoning", "") == "\n\n".join(filter(None, [thought, text]))
            turn.step["turn"] = filled(text=text) | ({} if is_implied else {"reasoning": thought}) | details
            continue
        place = {"after_step": turn.after_step}
        for one in turn.thoughts:
            written.append(place | {"role": "reasoning", "text": one} | speaker)
        if text or turn.images or turn.role == "tool" or (turn.thoughts and turn.usage):
            written.append({**place, "role": turn.role, "text": text, **details})
    _refer(written, "user", "question", question)
    _refer(written[::-1], "assistant", "final_reply", reply.strip())
    return written


def _speaker(turn: DraftTurn, calls: dict[int, int]) -> Record:
    """Who speaks, and when. `calls` has each call's index by its identity."""
    if not (subagent := turn.subagent) and not turn.name and turn.time is None:
        return {} if turn.message is None else {"message": turn.message}
    return filled(
        name=turn.name or (subagent and turn.role == "assistant" and subagent.name) or None,
        subagent=True if subagent else None,
        parent=calls.get(id(subagent.parent)) if subagent else None,
        message=turn.message,
        time=turn.time,
    )


def _with_thoughts_joined(turns: Sequence[DraftTurn]) -> Iterator[DraftTurn]:
    """A thought that stands alone before the same agent's calls becomes part of their turn."""
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        is_thought = turn.role == "assistant" and not (turn.texts or turn.images or turn.usage or turn.step)
        if is_thought and following and following.step and following.subagent is turn.subagent:
            following.thoughts = [*turn.thoughts, *following.thoughts]
        else:
            yield turn


def _refer(turns: list[Record], role: str, name: str, text: str) -> None:
    """The first turn that repeats the record's field names it, so that an edit of the field shows in both."""
    own = (turn for turn in turns if turn["role"] == role and "subagent" not in turn)
    if text and (turn := next((turn for turn in own if turn["text"] == text), None)):
        del turn["text"]
        turn["same_as"] = name
