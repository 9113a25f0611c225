"""Stores a file of answers to the diagnosis's questions."""

import sys
from pathlib import Path

from inspector.core.errors import unreadable
from inspector.core.storage.disk import decode_text
from inspector.core.text.safe_text import counted
from inspector.formats.files.source import STDIN
from inspector.formats.run import listed
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.annotations.answers import parse_answers
from inspector.workspace.workspace import Workspace


def store_answers(workspace: Workspace, file: Path) -> tuple[int, list[str]]:
    """Returns how many answers were new, and warnings. If one line is bad, none is stored."""
    try:
        data = sys.stdin.buffer.read() if file == STDIN else file.read_bytes()
    except OSError as error:
        raise unreadable(file, error) from None
    given = parse_answers(decode_text(data, file), file, annotator_name(None, workspace.files[0].path))
    before = _questions(workspace)
    stored = workspace.answer_log.add(
        one.model_copy(update={"question": before.get(one.id, "")}) for one in given
    )
    unknown = {one.id for one in given} - before.keys()
    # An answer can raise a further question, which the same file may answer.
    if unknown and (unknown := unknown - _questions(workspace).keys()):
        answers = counted(len(unknown), "answer")
        return stored, [
            f"{file}: {answers} to no question of this run, kept for others: {listed(sorted(unknown))}."
        ]
    return stored, []


def _questions(workspace: Workspace) -> dict[str, str]:
    attempts = workspace.diagnose_all(workspace.scored_runs()[0])
    return {name: question.text for one in attempts for name, question in one.diagnosis.asked.items()}
