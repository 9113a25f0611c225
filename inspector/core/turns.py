"""Puts a trajectory's question, steps, recorded turns and reply in the order in which they happened."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Trajectory, Turn

_CAPTION = lazy_pattern(
    r"(\W|\d|\b(here|this|is|the|a|of|your|current|new|next|latest|updated|after|action|step|result|image"
    r"|screen|screenshot|observation)\b)*",
    re.IGNORECASE,
)
_OF_A_SCREEN = lazy_pattern(r"\b(screenshot|observation|tool_response)\b", re.IGNORECASE)


def turns_of(trajectory: Trajectory) -> tuple[Turn, ...]:
    """The whole conversation, in which every call appears once.

    A subagent's turns follow the turn that holds their `parent` call. A record that has only a question,
    steps and a reply gives a user's turn, an agent's turn for each step, and one for the reply.
    """
    turns = list(_interleaved(trajectory))
    if not _holds_question(turns, trajectory) and (trajectory.question or trajectory.images):
        shown = {image for turn in turns for image in turn.images}
        images = tuple(image for image in trajectory.images if image not in shown)
        first = next((n for n, turn in enumerate(turns) if turn.role != "system"), len(turns))
        turns.insert(first, Turn("user", trajectory.question, images=images))
    if not _holds_reply(turns, trajectory):
        calls, steps = len(trajectory.calls), len(trajectory.steps)
        turns.append(Turn("agent", trajectory.final_reply, calls_before=calls, after_step=steps))
    return tuple(_nested(turns) if any(turn.parent is not None for turn in turns) else turns)


def user_turn_numbers(turns: Sequence[Turn]) -> list[int]:
    """For each turn, how often the user has spoken by its end. A subagent's prompt does not count."""
    shown = screenshot_turns(turns)
    speaks = (
        turn.role == "user" and not (turn.calls or turn.depth or n in shown) for n, turn in enumerate(turns)
    )
    return [*accumulate(map(int, speaks))]


def screenshot_turns(turns: Sequence[Turn]) -> set[int]:
    """The turns in the user's role in which a harness only shows the screen, and nobody speaks.

    Such a turn has a bare caption, or it follows a call and speaks of a screenshot or repeats its words.
    """
    if not any(turn.images for turn in turns):
        return set()
    first = next((n for n, turn in enumerate(turns) if turn.role == "user"), 0)
    later = {
        n: turn.text for n, turn in enumerate(turns) if turn.images and turn.role == "user" and n > first
    }
    uses = Counter(later.values())
    return {
        n
        for n, text in later.items()
        if (_CAPTION.fullmatch(text) if text else turns[n - 1].role != "agent")
        or (turns[n - 1].calls and (not text or uses[text] > 1 or _OF_A_SCREEN.search(text[:500])))
    }


def _interleaved(trajectory: Trajectory) -> Iterator[Turn]:
    steps, calls = trajectory.steps, 0
    before_step = defaultdict(list)
    for turn in trajectory.turns:
        before_step[min(turn.after_step, len(steps))].append(turn)
    for number in range(len(steps) + 1):
        for turn in before_step.get(number, ()):
            yield turn.replace(calls_before=calls, after_step=number)
        if number < len(steps):
            step = steps[number]
            by_user = any(call.by_user for call in step.calls)
            turn = step.turn or Turn("user" if by_user else "agent", reasoning=step.reasoning)
            own = tuple(range(calls, calls + len(step.calls)))
            if own or turn.text or turn.reasoning:
                yield turn.replace(calls=own, calls_before=calls, after_step=number)
            calls += len(own)


def _holds_question(turns: list[Turn], trajectory: Trajectory) -> bool:
    asked = (turn for turn in turns if turn.role == "user" and not turn.depth and not turn.calls)
    return any(turn.text == trajectory.question or not trajectory.question for turn in asked)


def _holds_reply(turns: list[Turn], trajectory: Trajectory) -> bool:
    """A log may spread the reply over several turns, so the last of them only has to end it."""
    reply = trajectory.final_reply.strip()
    said = (turn.text for turn in reversed(turns) if turn.role == "agent" and turn.text and not turn.depth)
    last = next(said, "").strip()
    return not reply or bool(last and reply.endswith(last))


def _nested(turns: list[Turn]) -> Iterator[Turn]:
    """A `parent` counts only when it is an earlier call, which an edit of the record may have undone."""
    started_by = defaultdict(list)
    for turn in turns:
        is_earlier = turn.parent is not None and 0 <= turn.parent < turn.calls_before
        started_by[turn.parent if is_earlier else None].append(turn)
    stack = [turn.replace(parent=None) for turn in reversed(started_by[None])]
    while stack:
        yield (turn := stack.pop())
        inner = [one for call in turn.calls for one in started_by.get(call, ())]
        stack += [one.replace(depth=turn.depth + 1) for one in reversed(inner)]
