"""Checks a test's attempt against the gold beside the test, as snapshot tests do."""

import os
import re
import shlex
from pathlib import Path

from inspector.api.approve import approve_attempts
from inspector.api.assertions import assert_right
from inspector.api.inputs import AS_WARNINGS, Attempts, open_input
from inspector.core.errors import InputError
from inspector.core.jsontext import content_hash
from inspector.core.storage.disk import write_atomically
from inspector.core.text.credentials import without_own_keys
from inspector.formats.opening import ReadOptions, open_run
from inspector.gold.export import write_records
from inspector.workspace.workspace import Workspace

_FOLDER = "__gold__"
_NOT_OWN = ("trial", "embedded_gold")


def check_snapshot(
    attempt: Attempts, test_file: Path, task: str, approve: bool, replace: bool, allow_unsure: bool
) -> str:
    """What is wrong and what to do, or nothing. An attempt that is not right is kept for the app to open."""
    folder = test_file.parent / _FOLDER
    gold = folder / f"{test_file.stem}.jsonl"
    name = re.sub(r"\W+", "-", task, flags=re.ASCII)[:60].strip("-")
    kept = folder / "attempts" / f"{name}-{content_hash([test_file.name, task])[:8]}.jsonl"
    _keep(attempt, task, kept)
    arguments = shlex.join([os.path.relpath(kept), "--gold", os.path.relpath(gold)])
    if approve:
        workspace = Workspace.open([kept], gold=gold, to_approve=True)
        approve_attempts(workspace, gold, AS_WARNINGS, in_place_of_gold=replace)
    elif not gold.exists() or task not in open_run(gold, strict=True).ids:
        return (
            f"No attempt at {task} is approved yet.\n"
            f"To look at this one: m3inspect {shlex.quote(os.path.relpath(kept))}\n"
            f"If it is good: pytest --m3-approve, or m3inspect approve {arguments}"
        )
    try:
        assert_right(kept, gold, task=task, allow_unsure=allow_unsure)
    except AssertionError as error:
        return (
            f"{error}\n\nTo open it beside its gold: m3inspect {arguments}\n"
            "If it is good: pytest --m3-approve accepts it too, and --m3-replace in place of the gold."
        )
    kept.unlink()
    return ""


def _keep(attempt: Attempts, task: str, path: Path) -> None:
    opened = open_input(attempt, "attempt", ReadOptions(strict=True), task)
    run = open_run(opened, strict=True) if isinstance(opened, Path) else opened
    AS_WARNINGS.warnings(run.warnings)
    if len(run.summaries) != 1:
        raise InputError(f"check_agent takes one attempt, but {run.path} holds {len(run.summaries):,}.")
    [key] = run.summaries
    record = {name: value for name, value in run.record(key).items() if name not in _NOT_OWN}
    write_atomically(path.with_name(".gitignore"), [b"*\n"])
    write_records([(key, without_own_keys(record | {"id": task}))], path)
