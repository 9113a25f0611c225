"""Reads the calls, results and thoughts that open models write into their text, in Hermes and Qwen tags."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from inspector.core.text.patterns import lazy_pattern
from inspector.formats.fields import decoded, first, text_at
from inspector.formats.limits import check_calls, check_nesting
from inspector.formats.logs.messages import LoggedCall, LoggedMessage, LoggedResult, read_call, reports_error

# A JSON object, whose strings may hold tags.
_OBJECT = r'\s*\{(?:"(?:[^"\\]++|\\.)*+"|[^"<]++)*+'
# A tag after a single backtick is only being talked about. A reply that was cut off lacks its closing tag.
_CALL = lazy_pattern(
    rf"(?<!(?<!`)`)(?:<tool_call>(?P<body>{_OBJECT}|.*?)(?:</tool_call>|(?=<tool_call>\s*[{{<])|\Z)"
    r"|(?P<function><function=.*?(?:</function>|\Z)))",
    re.DOTALL,
)
_RESULT = lazy_pattern(rf"<tool_response>({_OBJECT}|.*?)(?:</tool_response>|\Z)", re.DOTALL)
_FUNCTION = lazy_pattern(r"<function=([^<>\s]+)>")
_PARAMETER = lazy_pattern(r"<parameter=([^<>\s]+)>\n?(.*?)(?:\n?</parameter>|\Z)", re.DOTALL)
_NAME = lazy_pattern(r"""["']name["']\s*:\s*["']([^"'\s]+)["']""")
# How SWE-smith and OpenHands begin the user's message that holds a result.
_OBSERVATIONS = ("OBSERVATION:", "EXECUTION RESULT of ")
_LONGEST_LITERAL = 200_000


def with_tags_read(message: LoggedMessage) -> LoggedMessage:
    """Moves what the message's text holds in tags to its calls, results and thoughts."""
    text = message.text
    if message.role == "assistant":
        _read_answer(message, text)
    elif message.role == "user" and text.lstrip().startswith("<tool_response>"):
        message.results += map(_result, _RESULT.findall(text))
        message.texts = [_RESULT.sub("", text).strip()]
    elif message.role == "tool":
        message.results = [one for result in message.results for one in _tagged_results(result)]
    return message


def is_observation(message: LoggedMessage) -> bool:
    """Whether a user's message says that it is a call's result."""
    return message.role == "user" and message.text.startswith(_OBSERVATIONS)


def named_result(content: Any) -> LoggedResult:
    """Hermes puts a result in an object with its tool's name. Qwen writes it bare."""
    value = decoded(content)
    if isinstance(value, dict) and {"name", "content"} <= value.keys() <= {"name", "content", "tool_call_id"}:
        failed = reports_error(decoded(value["content"])) or None
        return LoggedResult("", value["content"], failed, text_at(value, "name"))
    return LoggedResult("", content)


def _calls_in(text: str) -> list[LoggedCall]:
    """The calls that a text spells: a JSON or Python object, a list of them, or `<function=…>` elements.

    A call with a name but broken arguments is kept, with its text as the arguments.
    """
    text = text.strip().removeprefix("\\n").removesuffix("\\n")
    if found := _FUNCTION.match(text):
        return [LoggedCall("", found[1], {name: decoded(value) for name, value in _PARAMETER.findall(text)})]
    value = literal(text)
    listed = value if isinstance(value, list) else [value]
    if listed and all(
        isinstance(first(one, "name") or first(first(one, "function"), "name"), str) for one in listed
    ):
        named = [one for one in listed if text_at(first(one, "function") or one, "name").strip()]
        return [
            read_call({"arguments": first(one, "args", "input", "parameters") or {}} | one) for one in named
        ]
    return [LoggedCall("", found[1], text)] if (found := _NAME.search(text)) else []


def _read_answer(message: LoggedMessage, text: str) -> None:
    def take(tag: re.Match[str]) -> str:
        calls = _calls_in(tag["function"] or tag["body"])
        message.calls += calls
        check_calls(len(message.calls))
        if not calls:
            message.others.append({"type": "tool_call", "text": tag[0]})
        return "" if calls else tag[0]

    thought, closing, rest = text.partition("</think>")
    if is_thinking := closing and thought.lstrip().startswith("<think>"):
        message.thoughts.append(thought.replace("<think>", "", 1))
    said = rest if is_thinking else text
    # A server that parsed the tags into calls may have left them in the text too.
    said = said if message.calls or "<" not in said else _CALL.sub(take, said)
    if said != text:
        message.texts = [said.strip()]


def _tagged_results(result: LoggedResult) -> Iterator[LoggedResult]:
    text = result.content
    if not isinstance(text, str) or not text.lstrip().startswith("<tool_response>"):
        yield result
        return
    for body in _RESULT.findall(text):
        inner = _result(body)
        failed = inner.is_error or result.is_error
        yield result._replace(content=inner.content, is_error=failed, name=inner.name or result.name)


def _result(body: str) -> LoggedResult:
    return named_result(body.strip().removeprefix("\\n").removesuffix("\\n"))


def literal(text: str) -> Any:
    """Hermes models write Python's quotes as often as JSON's, and their own parser takes both."""
    if (value := decoded(text)) is not text or len(text) > _LONGEST_LITERAL:
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            value = json.loads(json.dumps(ast.literal_eval(text)))
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
    check_nesting(value)
    return value
