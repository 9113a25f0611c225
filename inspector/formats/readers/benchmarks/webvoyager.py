"""WebVoyager's results: a folder for each task, with its chat and the screenshot before each answer."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import first, text_at
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    read_content,
    read_message,
)
from inspector.formats.logs.record_builder import RecordBuilder

_TASK = re.compile(r"Now given a task: (.*?)Please interact with \S+ and get the answer\.", re.DOTALL)
# As leniently as the harness reads them.
_ACTIONS = {
    "Click": r"Click \[?(?P<label>\d{1,9})",
    "Type": r"Type \[?(?P<label>\d{1,9})]?[; ]+\[?(?P<text>[^]]+)",
    "Scroll": r"Scroll \[?(?P<label>\d{1,9}|WINDOW)]?[; ]+\[?(?P<direction>up|down)",
    "Wait": "^Wait",
    "GoBack": "^GoBack",
    "Google": "^Google",
}
_ANSWER = re.compile(r"ANSWER[; ]+(?:\[(.*)]\Z|(.*))", re.DOTALL)


def recognises(value: Any, origin: SourceFile) -> bool:
    return text_at(value, "role") == "user" and bool(_TASK.match(read_content(first(value, "content")).text))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    builder, answers = RecordBuilder(origin, numbered=False), 0
    for value, line in items:
        with origin.at(line):
            message = read_message(value)
            if message.role == "assistant":
                answers += 1
                builder.add(_answer(message.text))
            elif message.role == "user":
                _add_observation(builder, message.text, origin.beside(f"screenshot{answers + 1}.png"))
            else:
                builder.add(message)
    folder = origin.path.absolute().parent.name
    task = folder.removeprefix("task") if folder.startswith("task") and "--" in folder else ""
    yield JsonItem(builder.record(id=task, type=task.partition("--")[0]))


def _add_observation(builder: RecordBuilder, text: str, screenshot: str) -> None:
    """The log has only a placeholder for each image. The harness's complaints are no observations."""
    if not builder.question and (task := _TASK.match(text)):
        builder.add(LoggedMessage("user", [task[1].strip()], images=[screenshot] if screenshot else []))
        builder.add_context(text[task.end(1) :])
        return
    failed = not text.startswith("Observation:")
    if not builder.add_result(LoggedResult("", text.removeprefix("Observation:").strip(), failed)):
        builder.add_context(text)
        builder.reply = ""
    if screenshot:
        builder.add_screen(screenshot)


def _answer(text: str) -> LoggedMessage:
    thought, _, rest = text.partition("Action:")
    action = re.split(r"Thought:|Action:|Observation:", rest)[0].strip()
    if said := _ANSWER.match(action):
        return LoggedMessage("assistant", [said[1] or said[2]], [thought])
    for name, pattern in _ACTIONS.items():
        if found := re.search(pattern, action):
            given = {k: int(v) if k == "label" and v.isdecimal() else v for k, v in found.groupdict().items()}
            return LoggedMessage("assistant", thoughts=[thought], calls=[LoggedCall("", name, given)])
    return LoggedMessage("assistant", [text])
