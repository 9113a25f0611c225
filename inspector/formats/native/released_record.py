"""A log's record without the details that the first release did not read.

A verdict stores a hash of its record, and counts as stale once the hash differs. For another tool's log the
hash is taken of this form, so a verdict stays valid when a reader learns to keep more of the same log.
"""

from collections import defaultdict
from collections.abc import Iterator

from inspector.core import demands
from inspector.formats.fields import Record, count_at, first, list_at, text_at, without
from inspector.formats.native.m3bench import EMBEDDED_GOLD, LACKS_CONTENT
from inspector.formats.native.turns import OWN_TURNS

_AGENT = ("assistant", "reasoning")


def as_released(record: Record) -> Record:
    plain = without(record, demands.KEY, "verification", "turns", "usage", OWN_TURNS, LACKS_CONTENT)
    plain["steps"] = [
        without(step, "turn")
        | {"calls": [without(c, demands.KEY, "seconds") for c in list_at(step, "calls")]}
        for step in list_at(record, "steps")
    ]
    usage = record.get("usage")
    if usage := without(usage, "cost", "seconds") if isinstance(usage, dict) else usage:
        plain["usage"] = usage
    if turns := list(_released_turns(record)):
        plain["turns"] = turns
    elif OWN_TURNS in record:
        plain["turns"] = record[OWN_TURNS]
    if isinstance(gold := record.get(EMBEDDED_GOLD), dict):
        plain[EMBEDDED_GOLD] = as_released(gold)
    return plain


def _released_turns(record: Record) -> Iterator[Record]:
    """That release had no turn for a system prompt, the question, a subagent's task or a closing reply.

    What an agent said just before a step was only in that step's `reasoning`. A user's turn without a
    `message` number was worked out from other data, which that release did not do.
    """
    reply, steps = text_at(record, "final_reply").strip(), list_at(record, "steps")
    by_place = defaultdict(list)
    for turn in list_at(record, "turns"):
        by_place[count_at(turn, "after_step")].append(turn)
    held: list[tuple[str, str]] = []
    has_asked = False
    for place, step in enumerate([*steps, None]):
        for turn in by_place[place]:
            role = text_at(turn, "role")
            text = reply if first(turn, "same_as") == "final_reply" else text_at(turn, "text")
            if role in _AGENT:
                held.append((role, text))
            elif role == "user" and not has_asked:
                has_asked = first(turn, "same_as") == "question"
            elif role not in ("system", "developer") and (role != "user" or first(turn, "message")):
                yield from _written([*held, (role, text)], place)
                held = []
        own = first(step, "turn")
        held += [("reasoning", text_at(own, "reasoning")), ("assistant", text_at(own, "text"))]
        held = [] if first(step, "reasoning") else [said for said in held if said[1]]
    yield from _written([said for said in held if said != ("assistant", reply)], len(steps))


def _written(said: list[tuple[str, str]], after_step: int) -> list[Record]:
    return [{"after_step": after_step, "role": role, "text": text} for role, text in said if text]
