"""The rules on a record's form and its calls."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate

from inspector.core.jsontext import Path, as_number, compact, pointer
from inspector.core.schemas import (
    FILE_NAME,
    applicable_schemas,
    nearest_tool,
    schema_of,
    schema_violation,
    server_of,
)
from inspector.core.text.credentials import REDACTED, redacted, substituted
from inspector.core.text.secret_rules import Secret, secrets_in
from inspector.core.trajectory import label
from inspector.facts.failures import has_failed
from inspector.formats.native import m3bench
from inspector.gold.edits.change import Record
from inspector.gold.edits.edit_operations import counters, delete_call, renumber, set_argument, set_tool
from inspector.gold.edits.marks import let_call_fail
from inspector.gold.lint.finding import Fix, LintFinding
from inspector.gold.lint.linted_record import LintedRecord

_RENUMBER = Fix("renumber the steps and counters", renumber, "safe")


def missing_arguments(task: LintedRecord) -> Iterator[LintFinding]:
    for n, call in enumerate(task.trajectory.calls):
        if call.arguments is None:
            fix = Fix("give it empty arguments", partial(set_argument, n, (), {}))
            yield task.finding(f"{call.name} has no `arguments`; write {{}} for none.", n, fix)


def failed_call(task: LintedRecord) -> Iterator[LintFinding]:
    for n, call in enumerate(task.trajectory.calls):
        if has_failed(call) and not call.demands.may_fail:
            words = " ".join(redacted((call.result or "")[:2000]).split())[:120]
            found, keep = task.finding(f"{call.name} failed: {words}", n), partial(let_call_fail, n)
            yield replace(found, fixes=(_deletion(n), Fix("keep it: it fails on purpose", keep)))


def repeated_call(task: LintedRecord) -> Iterator[LintFinding]:
    seen: dict[tuple[str, str], int] = {}
    for n, call in enumerate(task.trajectory.calls):
        if (first := seen.setdefault((call.name, compact(call.arguments)), n)) != n:
            message = f"{call.name} repeats call {label(task.trajectory, first)} exactly."
            yield task.finding(message, n, _deletion(n))


def step_numbering(task: LintedRecord) -> Iterator[LintFinding]:
    written = [step.get("step", n) for n, step in enumerate(task.record.get("steps") or (), 1)]
    if any(as_number(number) != n for n, number in enumerate(written, 1)):
        message = f"the steps are numbered {compact(written)[1:-1][:80].replace(',', ', ')}."
        yield task.finding(message, fix=_RENUMBER)


def stale_counter(task: LintedRecord) -> Iterator[LintFinding]:
    wrong = [
        f"`{name}` says {compact(task.record[name])[:20]}, but is {value}"
        for name, value in counters(task.record).items()
        if task.record.get(name) is not None and as_number(task.record[name]) != value
    ]
    if wrong:
        yield task.finding("; ".join(wrong) + ".", fix=_RENUMBER)


def empty_step(task: LintedRecord) -> Iterator[LintFinding]:
    for n, step in enumerate(task.record.get("steps") or (), 1):
        if not step.get("calls"):
            fix = Fix("delete the empty steps", _without_empty_steps, "safe") if _is_bare(step) else None
            yield task.finding(f"step {n} has no calls.", fix=fix)


def secret(task: LintedRecord) -> Iterator[LintFinding]:
    """A guess is only a warning, and none at all where the task itself gives the value to the model."""
    starts = [0, *accumulate(len(step.calls) for step in task.trajectory.steps)]
    places: dict[Path, list[Secret]] = {}
    for path, found in secrets_in(task.record):
        places.setdefault(path, []).append(found)
    keys = _sure_keys(task.record) if places else set()
    is_supplied = _supplied_values(task.record)
    for path, secrets in places.items():
        call = None
        if len(path) > 3 and (path[0], path[2]) == ("steps", "calls"):
            call = starts[int(path[1])] + int(path[3])
        likely = [one for one in secrets if one.evidence != "guess" or not is_supplied(one.text)]
        repair = Fix("redact it", partial(_redact, [one.text for one in likely]))
        if any(one.text in keys for one in secrets):
            yield task.finding(f"{pointer(path)} holds a key or token. Revoke it too.", call, _REDACT_KEYS)
        elif likely:
            message = f"{pointer(path)} may hold a password or token. If it is a real one, revoke it."
            finding = task.finding(message, call, repair)
            yield replace(finding, mild=all(one.evidence == "guess" for one in likely))


def _sure_keys(record: Record) -> set[str]:
    """Those in a provider's format, and those under a key's name that the task does not supply."""
    is_supplied = _supplied_values(record)
    return {
        one.text
        for _, one in secrets_in(record)
        if one.evidence == "shape" or (one.evidence == "name" and not is_supplied(one.text))
    }


def _supplied_values(record: Record) -> Callable[[str], bool]:
    """Whether a user gives a value, or a result gives it to a later call, as a login does with its token."""

    @cache
    def texts() -> tuple[str, list[tuple[str, str]]]:
        task = m3bench.to_trajectory(record, "any")
        said = [task.question, *(turn.text for turn in task.turns if turn.role in ("user", "system"))]
        calls = [(compact(call.arguments), call.result or "") for call in task.calls]
        return "\n".join([*said, str(record.get("prompt") or "")]), calls

    def is_supplied(value: str) -> bool:
        said, calls = texts()
        uses = (number for number, (arguments, _) in enumerate(calls) if value in arguments)
        return value in said or any(value in result for _, result in calls[: next(uses, 0)])

    return is_supplied


def _redact(secrets: Iterable[str], record: Record) -> Record:
    return substituted(record, dict.fromkeys(secrets, REDACTED))


def _without_keys(record: Record) -> Record:
    return _redact(_sure_keys(record), record)


_REDACT_KEYS = Fix("redact the keys", _without_keys, "safe")


def schema(task: LintedRecord) -> Iterator[LintFinding]:
    """Checks the calls of the servers whose schemas were saved. A record names all its servers, or none."""
    schemas = applicable_schemas(task.schemas, {call.name for call in task.trajectory.calls})
    servers = {server_of(name) for name in schemas}
    names_servers = any(server_of(call.name) for call in task.trajectory.calls)
    for n, call in enumerate(task.trajectory.calls):
        if tool := schemas.get(call.name) if names_servers else schema_of(call.name, schemas):
            if call.arguments is not None and (fault := schema_violation(tool, call.arguments)):
                yield task.finding(f"{call.name} refuses its arguments: {redacted(fault)}", n)
        elif server_of(call.name) in servers or (schemas and not server_of(call.name)):
            near = nearest_tool(call.name, schemas)
            fix = Fix(f"call {near}", partial(set_tool, n, near)) if near else None
            yield task.finding(f"{FILE_NAME} has no tool {call.name}.", n, fix)


def _deletion(call: int) -> Fix:
    return Fix("delete the call", partial(delete_call, call))


def _is_bare(step: Record) -> bool:
    return not any(value for name, value in step.items() if name != "step")


def _without_empty_steps(record: Record) -> Record:
    steps = record.get("steps") or []
    steps[:] = [step for step in steps if not _is_bare(step)]
    return renumber(record)
