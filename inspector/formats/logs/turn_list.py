"""Writes the turns of a log into a native record. `native_turns` reads them back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from inspector.formats.fields import Record, filled
from inspector.formats.logs.messages import LoggedMessage


@dataclass(eq=False)
class Subagent:
    """An agent that another one started. `parent` is the call that started it, where the log tells."""

    parent: Record | None = None
    name: str = ""


@dataclass
class DraftTurn:
    """A turn to which later messages of the log may still add."""

    role: str
    after_step: int
    subagent: Subagent | None
    texts: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    usage: Record = field(default_factory=dict)
    name: str = ""
    message: int | None = None
    time: float | None = None
    step: Record | None = None
    """The step that holds its calls."""

    def take(self, message: LoggedMessage) -> None:
        if text := message.text:
            self.texts.append(text.strip() if self.role == "assistant" else text)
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
        text, thought, subagent = "\n\n".join(turn.texts), "\n\n".join(turn.thoughts), turn.subagent
        speaker = filled(
            name=turn.name or (subagent and turn.role == "assistant" and subagent.name) or None,
            subagent=True if subagent else None,
            parent=calls.get(id(subagent.parent)) if subagent else None,
            message=turn.message,
            time=turn.time,
        )
        shown = [image_numbers.get(image, image) for image in turn.images]
        details = speaker | filled(images=shown, usage=turn.usage)
        if turn.step is not None:
            # The step's own `reasoning` is all that led to it, which is mostly this turn's thought and text.
            is_implied = turn.step.get("reasoning", "") == "\n\n".join(filter(None, [thought, text]))
            turn.step["turn"] = filled(text=text) | ({} if is_implied else {"reasoning": thought}) | details
            continue
        place = {"after_step": turn.after_step}
        written += [place | {"role": "reasoning", "text": one} | speaker for one in turn.thoughts]
        if text or shown or turn.role == "tool" or (turn.thoughts and turn.usage):
            written.append(place | {"role": turn.role, "text": text} | details)
    _refer(written, "user", "question", question)
    _refer(written[::-1], "assistant", "final_reply", reply.strip())
    return written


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
