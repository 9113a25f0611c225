"""The eval sets and test files of Google's Agent Development Kit, which are gold."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from inspector.formats.fields import Record, as_list, as_text, first, list_at, require, text_at, without
from inspector.formats.logs.gemini_content import field
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.google.adk_events import add_invocation


def recognises(value: Any, origin: SourceFile) -> bool:
    turns = value if isinstance(value, list) else [value, *list_at(value, "data")]
    return first(value, "eval_cases", "evalCases") is not None or any(map(_is_old_turn, turns[:2]))


def is_companion(path: Path, folder: Path) -> bool:
    """Whether the file holds the criteria for the test files beside it."""
    return path.name == "test_config.json" and any(
        any(path.parent.glob(name)) for name in ("*.test.json", "*.evalset.json")
    )


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    """A record for each case. An old test file is one case, whose turns are the items of the file."""
    loose, start = RecordBuilder(origin, numbered=False), 0
    for value, line in items:
        cases = []
        with origin.at(line):
            if first(value, "query") is not None:
                add_invocation(loose, _from_old_turn(value))
                start = start or line
            elif isinstance(value, dict) and "data" not in value:
                cases = as_list(field(value, "eval_cases"), "`eval_cases`")
            else:
                cases = [_from_old_case(value)]
        for case in cases:
            with origin.at(line):
                yield JsonItem(_record(case, origin), line)
    if start:
        yield JsonItem(loose.record(), start)


def _record(case: Any, origin: SourceFile) -> Record:
    require(case, dict, "an eval case")
    builder = RecordBuilder(origin, numbered=False)
    for invocation in as_list(case.get("conversation"), "`conversation`"):
        add_invocation(builder, invocation)
    # A simulated user holds this conversation, so it has no expected calls.
    opening = field(field(case, "conversation_scenario"), "starting_prompt")
    builder.question = builder.question or as_text(opening)
    rest = without(case, "conversation", "eval_id", "evalId")
    return builder.record(rest, id=as_text(field(case, "eval_id")))


def _is_old_turn(value: Any) -> bool:
    return first(value, "query") is not None and isinstance(value.get("expected_tool_use"), list)


def _from_old_case(case: Any) -> Record:
    turns = as_list(case.get("data") if isinstance(case, dict) else case, "`data`")
    return {"eval_id": text_at(case, "name"), "conversation": list(map(_from_old_turn, turns))}


def _from_old_turn(turn: Any) -> Record:
    require(turn, dict, "a turn")
    uses = as_list(turn.get("expected_tool_use"), "`expected_tool_use`")
    said = list_at(turn, "expected_intermediate_agent_responses")
    return {
        "user_content": {"parts": text_at(turn, "query")},
        "final_response": {"parts": text_at(turn, "reference")},
        "intermediate_data": {
            "tool_uses": [
                {"name": first(use, "tool_name"), "args": first(use, "tool_input")} for use in uses
            ],
            "tool_responses": [
                {"name": use["tool_name"], "response": {"result": use["mock_tool_output"]}}
                if first(use, "tool_name") and "mock_tool_output" in use
                else None
                for use in uses
            ],
            "intermediate_responses": [[first(one, "author"), text_at(one, "text")] for one in said],
        },
    }
