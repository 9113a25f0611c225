"""ViLoMem's `results.json`: each question with the model's reply, the right answer and ViLoMem's check."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import Record, ShapeError, as_bool, filled, first, require, text_at, without
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.native.m3bench import EMBEDDED_GOLD
from inspector.formats.readers.cases.question_sets import gold_of, lettered

_READ = ("example_id", "prediction", "gold_answer", "verified", "image_path", "task", "model_call")
_OPTION = re.compile(r"^\(?([A-Z])[.):] (.+)", re.MULTILINE)


def recognises(value: Any, origin: SourceFile) -> bool:
    return isinstance(value, dict) and value.keys() >= {"example_id", "prediction", "gold_answer"}


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    for value, line in items:
        with origin.at(line):
            require(value, dict, "the result")
            if not recognises(value, origin):
                raise ShapeError("the result lacks `example_id`, `prediction` or `gold_answer`.")
            yield JsonItem(_record(value), line)


def _record(value: Record) -> Record:
    sent, answer = first(value, "model_input"), text_at(value, "gold_answer").strip()
    task = {"question": text_at(value, "question")}
    task |= filled(
        type=text_at(value, "task"), image=[*filter(None, text_at(value, "image_path").split(";"))]
    )
    choices = _choices(value, text_at(sent, "user_prompt") or task["question"])
    told = (
        text_at(sent, "system_prompt"),
        *(text_at(value, f"retrieved_{n}_memories") for n in ("visual", "logic")),
    )
    # Without an answer, ViLoMem checks nothing and leaves `verified` false.
    passed = as_bool(value.get("verified")) if answer else None
    why = text_at(value, "verification_error") if passed is False else ""
    return (
        without(value, *_READ)
        | task
        | {"id": text_at(value, "example_id"), "steps": [], "final_reply": text_at(value, "prediction")}
        | filled(
            passed=passed,
            verification=filled(output=why),
            turns=[{"after_step": 0, "role": "system", "text": text} for text in told if text],
        )
        | {EMBEDDED_GOLD: task | gold_of(answer, choices, text_at(value, "answer_option"))}
    )


def _choices(value: Record, prompt: str) -> dict[str, str]:
    """Only a baseline's results keep the options. The others have them in the prompt, one a line."""
    if isinstance(kept := value.get("choices"), dict):
        return {letter: str(text) for letter, text in kept.items()}
    if isinstance(kept, list):
        return lettered(kept)
    found = _OPTION.findall(prompt)
    last = found[max((n for n, (letter, _) in enumerate(found) if letter == "A"), default=0) :]
    choices = lettered(text.strip() for _, text in last)
    return choices if len(last) > 1 and [letter for letter, _ in last] == [*choices] else {}
