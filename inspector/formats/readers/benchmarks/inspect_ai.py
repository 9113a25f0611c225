"""The logs of Inspect AI."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.core.jsontext import as_number
from inspector.formats.fields import (
    Record,
    ShapeError,
    amount_at,
    as_list,
    filled,
    first,
    require,
    text_at,
    time_at,
)
from inspector.formats.logs.items import JsonItem, Launch, SourceFile
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.benchmarks.inspect_conversation import Attachments, SampleConversation
from inspector.formats.readers.benchmarks.inspect_events import inspect_usage

_GRADES = {"c": True, "yes": True, "true": True} | dict.fromkeys(("i", "p", "n", "no", "false"), False)
_UNFINISHED = ("started", "cancelled", "error")
_KEPT = ("target", "scores", "metadata")


def recognises(value: Any, origin: SourceFile) -> bool:
    is_log = isinstance(first(value, "eval"), dict) and bool(value.keys() & {"samples", "plan", "status"})
    return is_log or (isinstance(value, dict) and value.keys() >= {"id", "epoch", "input", "messages"})


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    for value, line in items:
        samples = []
        if (status := text_at(value, "status")) in _UNFINISHED:
            origin.shortfalls.append(f"the eval's status is `{status}`, so samples may be missing.")
        # A retry keeps the `task_id`, and copies the samples that were finished.
        if job := text_at(header := first(value, "eval"), "task_id"):
            origin.launch = Launch(job, time_at(header, "created") or 0, status not in _UNFINISHED)
        with origin.at(line):
            samples = (
                as_list(value.get("samples"), "`samples`") if first(value, "eval") is not None else [value]
            )
        for sample in samples:
            with origin.at(line):
                yield JsonItem(_record(sample, text_at(first(value, "eval"), "task"), origin), line)


def _record(sample: Any, task: str, origin: SourceFile) -> Record:
    require(sample, dict, "a sample")
    if sample.get("id") is None:
        raise ShapeError("a sample has no `id`.")
    builder, attachments = RecordBuilder(origin), Attachments(sample.get("attachments"))
    asked = sample.get("input")
    messages = as_list(sample.get("messages"), "`messages`") or (
        asked if isinstance(asked, list) else [{"role": "user", "content": asked}]
    )
    SampleConversation(builder, sample, attachments).add(messages)
    builder.reply = attachments.resolve(text_at(sample.get("output"), "completion")) or builder.reply
    usage = sample.get("model_usage")
    for tokens in usage.values() if isinstance(usage, dict) else ():
        builder.add_usage(inspect_usage(tokens))
    builder.add_usage(filled(seconds=amount_at(sample, "total_time")))
    scores = sample["scores"] if isinstance(sample.get("scores"), dict) else {}
    passed, error = _passed(scores), text_at(sample.get("error"), "message")
    return builder.record(
        {name: sample[name] for name in _KEPT if sample.get(name)},
        id=sample["id"],
        trial=sample.get("epoch"),
        type=task,
        passed=passed,
        # Inspect counts a sample that was scored in spite of its error, and so do we.
        harness_error="" if scores else error,
        verification={"output": "\n".join(_check_lines(sample))}
        if scores and (error or not passed)
        else None,
    )


def _check_lines(sample: Record) -> Iterator[str]:
    for scorer, score in sample["scores"].items():
        yield f"{scorer}: {text_at(score, 'value')}. {text_at(score, 'explanation')}".rstrip()
    if target := text_at(sample, "target"):
        yield f"Target: {target}"
    if limit := text_at(sample.get("limit"), "type"):
        yield f"The sample stopped at its {limit} limit."
    if error := text_at(sample.get("error"), "message"):
        yield f"The sample ended in an error: {error}"


def _passed(scores: Record) -> bool | None:
    """By the first scorer, as in Inspect's own headline. A number outside 0 to 1 is on an unknown scale."""
    value = first(next(iter(scores.values()), None), "value")
    if (number := as_number(value)) is not None:
        return number == 1 if 0 <= number <= 1 else None
    return _GRADES.get(str(value).lower())
