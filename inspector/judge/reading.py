"""Reads a judge's reply: a score, a quoted verdict or a proposal. What is not clearly one score is none."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import isclose
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inspector.chat.replies import last_json_object, without_thinking
from inspector.judge.rubrics import SCALES, Matter

_BOX = re.compile(r"\\?boxed\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_NUMBER = r"([-+]?(?:\d{1,6}(?:\.\d*)?|\.\d+))"
_SCORE = re.compile(rf"{_NUMBER}(?:/{_NUMBER})?", re.ASCII)
# "Total: 9", "the final score is 3 + 3 + 3 = 9", but not "a total of 3 calls".
_TOTAL = re.compile(
    r"\b(?:total|overall|final score)(?:[\s:=*$]|\b(?:score|points|is|of)\b)+(?:[\d.\s+]{1,30}=[\s*$]*)?"
    r"(\d{1,2}(?:\.\d+)?)(?!\.?\d| *[-+]| +(?!points|out\b)[a-z])",
    re.IGNORECASE,
)
# The end of "Planning earns " or "**Result (0-4):** ".
_PART = re.compile(
    r"(?<!final )(?<!overall )\b(?:planning|process|result)"
    r"(?:[ :=*$(),\\–-]|\(0 ?(?:-|–|to) ?[34]\)|\b(?:earns|gets|scores?|points|deserves|receives)\b)*\Z",
    re.IGNORECASE,
)
_LARGEST_PART = 4
_SHORTEST_QUOTE = 8


class UnreadableError(ValueError):
    """A judge's reply does not hold what was asked for."""


class _ProposalPart(BaseModel):
    """The base of what is read from a judge's reply."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    reason: str = ""


class Drop(_ProposalPart):
    """A call that the judge would remove, by its label such as `2b`."""

    call: str


class Merge(_ProposalPart):
    """Neighbouring steps that the judge would make one."""

    steps: list[int]


class CurationProposal(_ProposalPart):
    """A judge's advice on a trajectory. Anything else that it writes, such as new calls, is ignored."""

    solved: bool
    drop: list[Drop] = Field(default_factory=list)
    merge: list[Merge] = Field(default_factory=list)


class QuotedVerdict(_ProposalPart):
    """Whether a rule's sentence holds, with the turn that shows it, counted from 1."""

    holds: bool
    turn: int
    quote: str


def read_verdict(reply: str, turns: Sequence[str]) -> QuotedVerdict:
    """Only layout and letter case may differ in the quote. A miscounted turn is put right."""
    try:
        verdict = QuotedVerdict.model_validate(last_json_object(reply, "holds"))
    except ValidationError:
        raise UnreadableError("it holds no JSON object with `holds`, `turn` and `quote`") from None
    quote, *texts = (" ".join(one.replace("**", "").casefold().split()) for one in (verdict.quote, *turns))
    holding = [
        n
        for n, text in enumerate(texts, 1)
        if quote and quote in text and len(quote) >= min(len(text), _SHORTEST_QUOTE)
    ]
    if not holding:
        raise UnreadableError("its quote is not in the transcript, or is too short to show anything")
    return verdict.model_copy(update={"turn": min(holding, key=lambda n: abs(n - verdict.turn))})


def read_reply(matter: Matter, reply: str, turns: Sequence[str] = ()) -> dict[str, Any]:
    """The `score` and the `problem` of an answer with this reply. A sentence's must quote one of `turns`."""
    try:
        if matter == "sentence":
            return {"score": float(read_verdict(reply, turns).holds), "problem": ""}
        if matter == "curation":
            return {"score": float(read_proposal(reply).solved), "problem": ""}
        return {"score": read_score(reply, SCALES[matter]), "problem": ""}
    except UnreadableError as error:
        return {"score": None, "problem": f"the reply is unreadable: {error}"}


def read_proposal(reply: str) -> CurationProposal:
    if found := last_json_object(reply, "solved"):
        with suppress(ValidationError):
            return CurationProposal.model_validate(
                {name: part for name, part in found.items() if part is not None}
            )
    raise UnreadableError("it holds no JSON object with `solved`, `drop` and `merge`")


def read_score(reply: str, scale: int) -> float:
    """From 0 to 1. The reply holds it in `\\boxed{}`, or is a bare number."""
    text = without_thinking(reply)
    boxes = [box for box in _BOX.finditer(text) if box[1].strip()]
    scores = [_value(box[1], scale, boxed=True) for box in boxes] or [_value(text, scale, boxed=False)]
    if boxes and scale == SCALES["completion"]:
        scores = _totals(scores, text, boxes[-1])
    if len(set(scores)) > 1:
        raise UnreadableError("it gives several scores")
    if not 0 <= (score := scores[0]) <= scale:
        raise UnreadableError(f"{score:g} is not within 0 to {scale}")
    return score / scale


def _totals(boxed: list[float], text: str, last: re.Match[str]) -> list[float]:
    """What the reply gives as its total. A judge may box its three part scores, with or without the total."""
    stated = {found.end(): float(found[1]) for found in _TOTAL.finditer(text)}
    if len(boxed) == 4 and isclose(2 * max(boxed), sum(boxed)):
        return [max(boxed)]
    if len(boxed) == 3 and any(isclose(total, sum(boxed)) for total in stated.values()):
        return [round(sum(boxed), 6)]
    if later := [total for end, total in stated.items() if end > last.end()]:
        return [*boxed, *later]
    is_named_part = _PART.search(text[: last.start()][-100:])
    if boxed[-1] <= _LARGEST_PART and (is_named_part or (len(boxed) == 3 and any(boxed))):
        raise UnreadableError("it gives part scores and no total")
    return boxed


def _value(text: str, scale: int, boxed: bool) -> float:
    plain = re.sub(r"\\d?frac\{([^{}]*)\}", r"\1/", text)
    match = _SCORE.fullmatch(
        re.sub(r"\\(text|math)\w*|[{}$*]", "", plain).strip().replace(" / ", "/").replace(" out of ", "/")
    )
    if match is None:
        raise UnreadableError("its box holds no number" if boxed else "it has no score in \\boxed{}")
    if match[2] is None or float(match[2]) == scale:
        return float(match[1])
    if scale != 1 or not float(match[2]):
        raise UnreadableError(f"it is not out of {scale}")
    return float(match[1]) / float(match[2])
