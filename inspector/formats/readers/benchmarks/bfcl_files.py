"""Finds the files that belong to a BFCL result or possible answer: its scores, gold and questions."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from inspector.formats.fields import Record, count_at, first, list_at, text_at
from inspector.formats.logs.items import SourceFile, is_file_within

_ANSWERS = "possible_answer"
_ANSWER_FOLDERS = (_ANSWERS, f"data/{_ANSWERS}", f"bfcl_eval/data/{_ANSWERS}")
_FUNCTIONS = "multi_turn_func_doc"
_SCORE_FOLDERS = {"result": "score", "result-BFCL": "score-BFCL"}
# A result lies at most this deep in its folder: result/MODEL/agentic/memory/kv/FILE.
_DEEPEST = 5


def _result_folder(path: Path) -> Path | None:
    return next((folder for folder in path.parents[:_DEEPEST] if folder.name in _SCORE_FOLDERS), None)


class RelatedFiles:
    """The scores, possible answers and questions for one file, found by BFCL's own layout."""

    def __init__(self, origin: SourceFile) -> None:
        self._origin, self._path = origin, Path(os.path.normpath(origin.path.absolute()))
        self._results = _result_folder(self._path)

    @cached_property
    def answers(self) -> dict[str, Any]:
        return {text_at(one, "id"): first(one, "ground_truth") for one in self._lines(self._answer_file)}

    def question(self, task: str) -> Any:
        return self._questions.get(task) or first(first(self._failures.get(task), "prompt"), "question")

    def parameter_names(self, function: str) -> list[str]:
        """Those of a function of the multi-turn tasks, in order. Empty if its description is not at hand."""
        return self._parameters.get(function, [])

    def outcome(self, task: str) -> tuple[bool | None, Record | None]:
        """Whether the result passed, and if not, its line of the score file."""
        failure = self._failures.get(task)
        return (failure is None if self._scores else None), failure

    def scored_count(self) -> int | None:
        return count_at(self._scores[0], "total_count") if self._scores else None

    @cached_property
    def _answer_file(self) -> Path | None:
        if self._path.parent.name == _ANSWERS:
            return self._path
        name = re.sub(r"_result(?=\.json)", "", self._path.name)
        # One file serves all variants of the memory and web search tasks.
        names = (name, re.sub(r"(_memory|_web_search)_\w+", r"\1", name))
        root = self._results.parent if self._results else self._path.parent
        found = (
            path for folder in _ANSWER_FOLDERS for one in names for path in _variants(root / folder / one)
        )
        return next((path for path in found if is_file_within(path, root)), None)

    @cached_property
    def _questions(self) -> dict[str, Any]:
        if not (answers := self._answer_file):
            return {}
        path = answers.parent.parent / answers.name
        lines = self._origin.values_of(path, path.parent)
        return {text_at(one, "id"): first(one, "question") for one in lines}

    @cached_property
    def _parameters(self) -> dict[str, list[str]]:
        if not (answers := self._answer_file):
            return {}
        data = answers.parent.parent
        paths = sorted((data / _FUNCTIONS).glob("*.json"))
        found: dict[str, list[str]] = {}
        for function in (one for path in paths for one in self._origin.values_of(path, data)):
            properties = first(first(function, "parameters"), "properties")
            name, names = text_at(function, "name"), [*properties] if isinstance(properties, dict) else []
            # Two classes may each have a function of one name.
            found[name] = names if found.get(name, names) == names else []
        return found

    @cached_property
    def _scores(self) -> list[Any]:
        """A summary, then a line for each failure. Empty unless the file is whole."""
        if not self._results:
            return []
        mirrored = self._results.with_name(_SCORE_FOLDERS[self._results.name]) / self._path.relative_to(
            self._results
        )
        named = mirrored.with_name(re.sub(r"_result(?=\.json)", "_score", mirrored.name))
        shortened = named.with_name(named.name.removeprefix("gorilla_openfunctions_v1_test_"))
        found = (
            path
            for one in (named, shortened)
            for path in _variants(one)
            if is_file_within(path, self._results.parent)
        )
        lines = self._lines(path := next(found, None))
        total, correct = (count_at(lines[0] if lines else None, f"{n}_count") for n in ("total", "correct"))
        if path and (total is None or correct is None or total - correct != len(lines) - 1):
            self._origin.problems.append(
                f"{path}: the failures do not add up to the summary in the first line."
            )
            return []
        return lines

    @cached_property
    def _failures(self) -> dict[str, Record]:
        """Older releases number the failures from 1, and have the task's id only in `prompt`, if at all."""
        return {_failed_task(line, self._path): line for line in self._scores[1:] if isinstance(line, dict)}

    def _lines(self, path: Path | None) -> list[Any]:
        return [item.value for item in self._origin.companion(path)[1]] if path else []


def numbered_id(path: Path, number: int) -> str:
    """The oldest releases have no ids. Later ones named the tasks by category and line, from 0."""
    category = re.sub(
        r"^(gorilla_openfunctions_v1_test|BFCL_v\d+)_|(_result)?\.jsonl?(\.gz)?$", "", path.name
    )
    return f"{category}_{number}"


def _failed_task(line: Record, path: Path) -> str:
    if type(line.get("id")) is not int:
        return text_at(line, "id")
    return text_at(line.get("prompt"), "id") or numbered_id(path, line["id"] - 1)


def _variants(path: Path) -> Iterator[Path]:
    plain = path.with_name(path.name.removesuffix(".gz"))
    yield from (plain, plain.with_name(f"{plain.name}.gz"))


def why_failed(failure: Record) -> str:
    """The checker's own words."""
    return "\n".join(dict.fromkeys(_messages(failure.get("error"))))


def _messages(error: Any) -> Iterator[str]:
    if isinstance(error, str):
        yield error
    elif isinstance(error, list):
        yield from (message for one in error for message in _messages(one))
    elif isinstance(error, dict):
        own = first(error, "error_message", "sub_error")
        yield from _messages(own or [one for one in error.values() if list_at(one, "sub_error")])
