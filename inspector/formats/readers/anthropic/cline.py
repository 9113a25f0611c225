"""What Cline and its forks, such as Roo Code, write as text in Anthropic's messages."""

import re
from typing import Any

from inspector.formats.fields import amount_at, decoded, first, list_at, text_at
from inspector.formats.logs.messages import LoggedCall, LoggedMessage, LoggedResult, read_usage
from inspector.formats.logs.record_builder import RecordBuilder

DONE = "attempt_completion"
"""The tool whose `result` is the reply."""

_ENVIRONMENT = "<environment_details>"
_HEADING = re.compile(r"\[(\w+)(?: .*?)?] Result:\n?", re.DOTALL)
_ASKED = re.compile(r"<(task|user_message)>(.*)</\1>\s*", re.DOTALL)
# What the harness sends in the user's name.
_CONTEXTS = (_ENVIRONMENT, "[ERROR] You did not use a tool", "# TODO LIST", "# task_progress", "# Todo List")
_THOUGHT = re.compile(r"<thinking>(.*?)</thinking>", re.DOTALL)
_CALL = re.compile(r"^<([a-z]+(?:_[a-z]+)+)>(?=\s*<)", re.MULTILINE)
_OPENING = re.compile(r"<(\w+)>")


def has_environment(raw: Any) -> bool:
    return any(text_at(part, "text").startswith(_ENVIRONMENT) for part in list_at(raw, "content"))


def read_answer(message: LoggedMessage, raw: Any, has_text_calls: bool) -> None:
    """A model without native calls writes one as an element, with an element for each argument."""
    if metrics := first(raw, "metrics"):
        message.usage = read_usage(first(metrics, "tokens"), amount_at(metrics, "cost"))
    if has_text_calls and not message.calls:
        message.thoughts += _THOUGHT.findall(message.text)
        said, rest = "", _THOUGHT.sub("", message.text)
        while call := _CALL.search(rest):
            said += rest[: call.start()]
            body, _, rest = rest[call.end() :].partition(f"</{call[1]}>")
            message.calls.append(LoggedCall("", call[1], _arguments(body)))
        message.texts = [(said + rest).strip()]
    for done in (one for one in message.calls if one.name == DONE):
        message.thoughts.append(message.text)
        message.texts = [text_at(done.arguments, "result")]


def read_input(message: LoggedMessage, builder: RecordBuilder, is_cline: bool) -> list[str]:
    """Moves results out of a user's texts, and takes out and gives those that the harness wrote.

    A result is a heading with its tool's name, and then text in the same part or in the next ones.
    """
    names, contexts, said = {one.logged.name for one in builder.waiting}, [], []
    results: list[tuple[str, list[Any]]] = []
    for text in message.texts:
        if (heading := _HEADING.match(text)) and (is_cline or heading[1] in names):
            rest = text[heading.end() :]
            results.append((heading[1], [{"type": "text", "text": rest}] if rest else []))
        elif is_cline and text.lstrip().startswith(_CONTEXTS):
            contexts.append(text)
        elif results:
            results[-1][1].append({"type": "text", "text": text})
        else:
            said.append(asked[2].strip() if is_cline and (asked := _ASKED.fullmatch(text)) else text)
    if results:
        results[-1][1].extend({"type": "image", "image": image} for image in message.images)
        message.images = []
    message.texts = said
    message.results = list(map(_without_heading, message.results)) if is_cline else message.results
    message.results += [LoggedResult("", parts or "", name=name) for name, parts in results]
    return contexts


def _without_heading(result: LoggedResult) -> LoggedResult:
    heading = isinstance(result.content, str) and _HEADING.match(result.content)
    return result._replace(content=result.content[heading.end() :]) if heading else result


def _arguments(body: str) -> dict[str, Any]:
    found = {}
    while opening := _OPENING.search(body):
        value, _, body = body[opening.end() :].partition(f"</{opening[1]}>")
        found[opening[1]] = decoded(value) if opening[1] == "arguments" else value.strip()
    return found
