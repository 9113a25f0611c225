"""Reads the calls, results and replies that a ReAct agent writes as text, after `Thought:` and `Action:`."""

import re
from typing import Any

from inspector.core.text.patterns import lazy_pattern
from inspector.formats.fields import as_text, first, text_at
from inspector.formats.limits import check_calls
from inspector.formats.logs.call_tags import literal
from inspector.formats.logs.messages import LoggedCall, LoggedMessage, LoggedResult
from inspector.formats.logs.record_builder import RecordBuilder


def _heading(words: str) -> re.Pattern[str]:
    """Such as `Action:`, `# ACTION 1:` and `**Action:**` at the start of a line."""
    return lazy_pattern(
        rf"^[#* ]{{0,6}}(?:{words}) ?\d{{0,4}}(?:\*\*)?:(?:\*\*)?", re.IGNORECASE | re.MULTILINE
    )


_THOUGHT, _ACTION, _INPUT = _heading("thought"), _heading("action"), _heading("action input")
_OBSERVATION, _ANSWER = _heading("observation|tool response"), _heading("final answer|answer")
_NEXT_ROUND = _heading("thought|final answer")
_CODE = lazy_pattern(
    r"^(?:```(?:python|py)\n(.*?)(?:\n```|\Z)|<code>(.*?)(?:</code>|\Z))", re.DOTALL | re.MULTILINE
)
_FENCE = lazy_pattern(r"```(?:\w*\n|json)?(.*?)(?:```|\Z)", re.DOTALL)
_BRACKETS = lazy_pattern(r"([\w.-]+)\[(.*)]")
# How AutoGen and Visual Sketchpad begin the output of code.
_OUTPUT = lazy_pattern(r"exitcode: -?\d")
_CODE_FAILED = lazy_pattern(r"exitcode: -?[1-9]|\s*Execution error")
# Where a prompt's tools and examples end and the task begins, and what it says after the task.
_TASK = lazy_pattern(
    r".*(?:Action Input:.*\nBegin![^\n]*\s*(?:The related files are at [^\n]*)?"
    r"|USER REQUEST #:)\s*(?:Question:)?",
    re.DOTALL,
)
_AFTER_TASK = lazy_pattern(r"Now please generate only THOUGHT|\nThought:\s*\Z")


def add_react_message(builder: RecordBuilder, message: LoggedMessage) -> bool:
    """Adds a message of a plain chat if it is written in this style, and tells whether it was."""
    if message.calls or message.results:
        return False
    if message.role == "assistant" and (rounds := _rounds(message.text)):
        rounds[0].thoughts[:0], rounds[-1].usage, rounds[-1].time = (
            message.thoughts,
            message.usage,
            message.time,
        )
        builder.add_as_one(rounds)
        return True
    if message.role != "user":
        return False
    return _add_observation(builder, message) if builder.question else _add_task(builder, message)


def _add_task(builder: RecordBuilder, message: LoggedMessage) -> bool:
    text = message.text
    if not ("\nBegin!" in text or "USER REQUEST #:" in text) or not (prompt := _TASK.match(text)):
        return False
    builder.add_context(prompt[0].strip())
    builder.add(
        LoggedMessage("user", [_AFTER_TASK.split(text[prompt.end() :])[0].strip()], images=message.images)
    )
    return True


def _add_observation(builder: RecordBuilder, message: LoggedMessage) -> bool:
    """Code in an answer is a call only if its output follows."""
    heading = _OBSERVATION.match(text := message.text)
    if not heading and not _OUTPUT.match(text):
        return False
    if not builder.waiting and (code := _code_in(builder.reply)):
        builder.add_call(code, object())
        builder.reply = ""
    if not builder.waiting and not _ACTION.search(builder.reply):
        return False
    # Calls in tags have always had the heading in their results.
    if text.startswith("OBSERVATION:") and builder.waiting and builder.waiting[-1].logged.name != "python":
        return False
    text = text[heading.end() if heading else 0 :].removeprefix(" ")
    content = [{"type": "text", "text": text}, *({"type": "image", "image": one} for one in message.images)]
    builder.add(
        LoggedMessage("tool", results=[LoggedResult("", content, bool(_CODE_FAILED.match(text)) or None)])
    )
    return True


def _rounds(text: str) -> list[LoggedMessage]:
    """Mostly one. An observation in the answer itself counts only if the answer goes on from it."""
    rounds: list[LoggedMessage] = []
    has_thought = bool(_THOUGHT.search(text))
    while action := _ACTION.search(text):
        seen = _OBSERVATION.search(text, action.end())
        call = _call(text[action.end() : seen.start() if seen else None].strip(), has_thought)
        if call is None:
            break
        thought = text[: action.start()]
        if call.name.lower() in ("finish", "final answer"):
            return [
                *rounds,
                LoggedMessage(
                    "assistant", [as_text(first(call.arguments, "input") or call.arguments)], [thought]
                ),
            ]
        rounds.append(LoggedMessage("assistant", thoughts=[thought], calls=[call]))
        check_calls(len(rounds))
        if not (seen and (following := _NEXT_ROUND.search(text, seen.end()))):
            return rounds
        rounds[-1].results = [LoggedResult("", text[seen.end() : following.start()].strip())]
        text = text[following.start() :]
    if (rounds or has_thought) and (answer := _ANSWER.search(text)):
        said = text[answer.end() :].strip().removesuffix("TERMINATE").rstrip()
        return [*rounds, LoggedMessage("assistant", [said], [text[: answer.start()]])]
    return [*rounds, LoggedMessage("assistant", [text])] if rounds else []


def _call(text: str, has_thought: bool) -> LoggedCall | None:
    """What follows `Action:`. Without an input, only a thought before it shows that it is meant as a call."""
    if (
        (given := _INPUT.search(text))
        and (name := text[: given.start()].strip("`*[] \r\n"))
        and "\n" not in name
    ):
        return LoggedCall("", name, _arguments(_value(text[given.end() :].strip())))
    if not has_thought:
        return None
    if code := _code_in(text):
        return code
    if name := text_at(blob := _value(text), "action", "name"):
        return LoggedCall("", name, _arguments(first(blob, "action_input", "arguments") or {}))
    found = _BRACKETS.fullmatch(text.partition("\n")[0].strip())
    return LoggedCall("", found[1], {"input": found[2]}) if found else None


def _code_in(text: str) -> LoggedCall | None:
    code = "\n\n".join("".join(block).strip() for block in _CODE.findall(text))
    return LoggedCall("", "python", {"code": code}) if code else None


def _value(text: str) -> Any:
    text = fenced[1].strip() if (fenced := _FENCE.match(text)) else text
    return text if (value := literal(text)) is None else value


def _arguments(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    is_broken = isinstance(value, str) and value.startswith("{")
    return {"raw" if is_broken else "input": value}
