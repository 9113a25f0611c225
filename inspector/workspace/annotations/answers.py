"""Stores the answers to the diagnosis's questions, beside the gold."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from inspector.core.demands import CallDemands
from inspector.core.errors import InputError
from inspector.core.frozen_model import Check, FieldError, FrozenModel
from inspector.core.jsontext import compact
from inspector.core.storage.disk import now
from inspector.core.storage.record_log import RecordLog
from inspector.core.text.safe_text import one_line
from inspector.diagnosis.questions import ID, Answer, Answers

_VERSION = 1
_FILE_NAME = "answers.jsonl"
_SPELLINGS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}
_EXAMPLE = '{"id": "reads-0123456789ab", "answer": "yes", "by": "NAME"}'


def _as_rules(written: dict[str, Any]) -> dict[str, Any]:
    return written and CallDemands.read({"arguments": written}).spelled()["arguments"]


class StoredAnswer(FrozenModel, frozen=True):
    """One line of the log. An `answer` of None takes back the people's answer, or the judges'."""

    id: str
    answer: Literal["yes", "no"] | None
    by: str
    judge: bool = False
    reason: str = ""
    question: str = ""
    """The question's sentence, for whoever reads the log."""
    turn: int | None = None
    arguments: Annotated[dict[str, Any], Check(_as_rules)] = {}
    """Rules for a gold call's arguments, as its `demands` spell them."""
    came_with: str = ""
    """For such rules, the id of the question whose answer gave them. They go when that answer goes."""
    at: str = ""


class AnswerLog:
    """The answers beside some files. New ones are stored beside the first."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._logs = [RecordLog.beside(file, _FILE_NAME, _VERSION) for file in dict.fromkeys(files)]
        self.warnings: list[str] = []
        self._latest: dict[tuple[str, bool], StoredAnswer] = {}
        self._last_time = ""
        lines = (line for log in self._logs for line in log.read(StoredAnswer.read, self.warnings))
        self._take(sorted(lines, key=lambda line: line.at))

    @property
    def answers(self) -> Answers:
        """The latest answer to each question. A person's outranks a judge's."""
        return self._answers

    def is_outdated(self) -> bool:
        return any(log.is_outdated() for log in self._logs)

    def add(self, lines: Iterable[StoredAnswer]) -> int:
        """Stores, in one write, the lines that change something. Returns their number."""
        new, given = [], {(line.id, line.judge): line for line in lines}
        for place, old in self._latest.items():
            if (source := given.get((old.came_with, old.judge))) and source.answer is None:
                given.setdefault(place, old.replace(answer=None))
        for line in given.values():
            old = self.replaced_by(line)
            if (old.answer, old.by, old.arguments) != (line.answer, line.by, line.arguments):
                self._last_time = now(after=self._last_time)
                new.append(line.replace(at=self._last_time))
        if new:
            self._logs[0].append(*(line.as_json() for line in new))
            self._take(new)
        return len(new)

    def replaced_by(self, line: StoredAnswer) -> StoredAnswer:
        """The line that stands where this one would. Storing it again undoes this one."""
        return self._latest.get((line.id, line.judge)) or line.replace(answer=None)

    def copy_to(self, file: Path) -> None:
        """Gives a copy of the gold the same answers."""
        AnswerLog([file]).add(line for line in self._latest.values() if line.answer)

    def _take(self, lines: Iterable[StoredAnswer]) -> None:
        for line in lines:
            self._latest[line.id, line.judge], self._last_time = line, line.at
        # A new mapping each time, so that a thread can keep the one that it has.
        self._answers = {
            line.id: Answer(
                line.answer == "yes",
                line.by,
                line.judge,
                line.reason,
                line.turn,
                compact(line.arguments) if line.arguments and line.answer == "yes" else "",
            )
            for line in sorted(self._latest.values(), key=lambda line: not line.judge)
            if line.answer
        }


def parse_answers(text: str, source: Path | str, annotator: str) -> list[StoredAnswer]:
    """Reads JSON Lines or a JSON list of `{id, answer, by}`. Raises InputError at the first bad one."""
    decoder, found, at = json.JSONDecoder(), [], 0
    while (at := len(text) - len(text[at:].lstrip("\ufeff, \t\r\n"))) < len(text):
        place = f"{source}:{text.count(chr(10), 0, at) + 1}"
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            raise InputError(f"{place}: this is not JSON. A line should look like {_EXAMPLE}.") from None
        found += [_answer(one, place, annotator) for one in (value if isinstance(value, list) else [value])]
    return found


def _answer(value: Any, place: str, annotator: str) -> StoredAnswer:
    if not isinstance(value, dict) or not {"id", "answer"} <= value.keys():
        raise InputError(f"{place}: an answer needs `id` and `answer`, as in {_EXAMPLE}.")
    if not ID.fullmatch(name := str(value["id"]).strip().lower()):
        raise InputError(f"{place}: {one_line(name, 60)} is no question's id. `diagnose` lists the ids.")
    said = None if value["answer"] is None else str(value["answer"]).strip().lower()
    if said is not None and said not in _SPELLINGS:
        raise InputError(
            f"{place}: the answer should be yes, no, or null to take one back, not {one_line(said, 60)!r}."
        )
    fields = {"id": name, "answer": said and _SPELLINGS[said], "judge": value.get("judge") is True}
    fields |= {"by": str(value.get("by") or annotator), "reason": str(value.get("reason") or "")}
    try:
        return StoredAnswer.read(fields | {"arguments": (said and value.get("arguments")) or {}})
    except FieldError as error:
        where = one_line(".".join(map(str, error.path[1:] or error.path)), 80)
        raise InputError(
            f"{place}: `{where}` is no rule: {error.message.removeprefix('Value error, ')}."
        ) from None
