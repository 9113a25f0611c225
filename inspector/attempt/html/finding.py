"""One attempt on one small page, to show to a colleague."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from inspector.attempt.html import PAGE_START
from inspector.attempt.html.attempt import IN_FULL, AttemptWriter
from inspector.attempt.html.rendering import render
from inspector.core.errors import InputError
from inspector.core.storage.output_file import OutputFile, reserve_output, starts_with
from inspector.core.text.credentials import Masker
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.scoring.explanation.explanation import Explanation
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.annotations.verdicts import TaskVerdicts
from inspector.workspace.workspace import Workspace


def reserve_finding(path: Path, force: bool, workspace: Workspace) -> OutputFile:
    """Raises InputError if writing there would lose something."""
    if path.suffix in (".json", ".jsonl"):
        raise InputError(f"{path}: this is a name for data, and not for a page. Choose another name.")
    return reserve_output(path, "HTML report", force, workspace.input_paths(), starts_with(PAGE_START))


def write_finding(
    output: OutputFile,
    workspace: Workspace,
    run: Run | None,
    key: Key,
    explanation: Explanation | None,
    verdicts: Iterable[TaskVerdicts] | None = None,
) -> None:
    """`verdicts` holds people's notes on the task. By default, they are all that are stored."""
    diagnosis = workspace.diagnose(run, key) if run else None
    quoted = [key, diagnosis.reference] if diagnosis and diagnosis.reference else [key]
    said = [*(_stored_verdicts(workspace, run, key) if verdicts is None else verdicts)]
    lines = [
        one for task in said for one in (*task.current.values(), task.settlement, *task.notes.values()) if one
    ]
    records = [record for one in quoted for record in workspace.records(run, one).values()]
    mask = Masker([*records, [line.note for line in lines]])
    page = render(
        None,
        "finding.html",
        mask,
        attempt=AttemptWriter(workspace, mask, IN_FULL).attempt(run, key, explanation),
        verdicts=lines,
        secrets_note=mask.note,
        encoder=workspace.encoder_name if explanation else "",
    )
    output.write([page.encode("utf-8", "replace")])


def _stored_verdicts(workspace: Workspace, run: Run | None, key: Key) -> Sequence[TaskVerdicts]:
    files = {file.path: file for file in (run, workspace.gold) if file}.values()
    return [AnnotationStore(file).verdicts(file, own) for file in files if (own := file.key_for(key))]
