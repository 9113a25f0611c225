"""The changes that `m3inspect edit` can make, as a table of options."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from inspector.cli.options.common import FILE
from inspector.cli.output import ON_STDERR, note
from inspector.core.errors import InputError, reason
from inspector.core.storage.disk import decode_text
from inspector.gold.curation import set_taken
from inspector.gold.edits import edit_operations
from inspector.gold.edits.change import Edit, Record, Revision, keep_one, revise
from inspector.gold.edits.external_editor import ExternalEdit
from inspector.gold.edits.typed_edits import EditRequest
from inspector.gold.history import History
from inspector.gold.json_style import typed_value
from inspector.gold.undo import undo_save


def requested_edit(request: EditRequest, value: Any) -> Edit:
    """The edit that the request's option makes with this value."""
    parts = value if isinstance(value, tuple) else (value,)
    made = ACTIONS[request.flag].make(request, *parts)
    if isinstance(made, Edit):
        return made
    words = (str(getattr(part, "name", part)) for part in parts)
    return revise(request.gold, [request.key], " ".join([request.flag[2:], *words]), made)


def _patch(request: EditRequest, file: Path) -> Revision:
    try:
        data = sys.stdin.buffer.read() if file == Path("-") else file.read_bytes()
        return partial(edit_operations.patch, typed_value(decode_text(data, file)))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {reason(error)}") from None


def _editor(request: EditRequest, _: bool) -> Edit:
    external = ExternalEdit(request.gold, request.key)
    edit, request.external = external.run(), external
    return edit


def _undo(request: EditRequest, _: bool) -> Edit:
    history = History(request.gold)
    ON_STDERR.warnings(history.warnings)
    undo = undo_save(request.gold, history, request.save_id, request.chosen_key and [request.chosen_key])
    note(f"Undoing the save by {undo.save.who} at {undo.save.at[:19]}: {'; '.join(undo.save.edits)}")
    return undo.edit


class EditAction(NamedTuple):
    """An option of `edit`. `make` takes the request and the values, and gives an edit or a revision."""

    metavar: str
    help: str
    make: Callable[..., Edit | Revision]


def _on_call(change: Callable[..., Record]) -> Callable[[EditRequest, str], Revision]:
    return lambda request, call: partial(change, request.call(call))


def _on_step(change: Callable[..., Record]) -> Callable[[EditRequest, int], Revision]:
    return lambda request, step: partial(change, step - 1)


ACTIONS = {
    "--patch": EditAction("PATH", "Apply an RFC 6902 patch to its record; - is standard input.", _patch),
    "--editor": EditAction("", "Open its record in $EDITOR.", _editor),
    "--set": EditAction("CALL ARGUMENT VALUE", "Set one value, such as 2b box/x1 40.", EditRequest.set_value),
    "--delete": EditAction("CALL", "Delete a call, such as 2b.", _on_call(edit_operations.delete_call)),
    "--delete-step": EditAction(
        "STEP", "Delete a step with its calls.", _on_step(edit_operations.delete_step)
    ),
    "--move": EditAction(
        "CALL STEP",
        "Move a call to another step.",
        lambda r, call, step: partial(edit_operations.move_call, r.call(call), step - 1),
    ),
    "--split": EditAction("CALL", "Start a new step at a call.", _on_call(edit_operations.split_step)),
    "--merge": EditAction("STEP", "Merge a step with the next.", _on_step(edit_operations.merge_steps)),
    "--swap": EditAction("STEP", "Swap a step with the next.", _on_step(edit_operations.swap_steps)),
    "--duplicate": EditAction(
        "CALL", "Add a call like it to its step.", _on_call(edit_operations.duplicate_call)
    ),
    "--copy": EditAction("CALL", "Add a call of the first --run as a new step.", EditRequest.copy),
    "--accept": EditAction(
        "CALL", "Accept the first --run's values for a gold call as right too.", EditRequest.accept
    ),
    "--accept-value": EditAction(
        "CALL ARGUMENT VALUE", "Accept this value as right too.", EditRequest.accept_value
    ),
    "--optional": EditAction(
        "CALL[/ARGUMENT]",
        "Let a model leave out a call, such as 2b, or a value, such as 2b/limit.",
        lambda r, target: r.set_optional(target, True),
    ),
    "--required": EditAction("CALL[/ARGUMENT]", "Demand it again.", lambda r, to: r.set_optional(to, False)),
    "--inside": EditAction(
        "CALL BOX",
        "Accept any point in the box X1,Y1,X2,Y2, and none outside; none takes it back.",
        EditRequest.demand_inside,
    ),
    "--reads": EditAction(
        "TOOL",
        "Say that a tool only reads, in each task that calls it.",
        lambda r, t: r.set_effect(t, "reads"),
    ),
    "--changes": EditAction(
        "TOOL", "Say that it changes something.", lambda r, t: r.set_effect(t, "changes")
    ),
    "--take": EditAction(
        "N", "Take the Nth change that `curate` proposed.", lambda r, n: partial(set_taken, n, True)
    ),
    "--refuse": EditAction("N", "Refuse it.", lambda r, n: partial(set_taken, n, False)),
    "--keep": EditAction(
        "N", "Keep only the Nth record of a duplicated id.", lambda r, n: keep_one(r.gold, r.key, n)
    ),
    "--replace": EditAction(
        "OLD NEW", "Replace text in every task, or in --task or --type.", EditRequest.replace
    ),
    "--undo": EditAction("", "Take back the last save, or its change to --task. Can be repeated.", _undo),
}
MARKS = ("--accept", "--accept-value", "--optional", "--required", "--inside", "--reads", "--changes")
"""The actions that change what the gold demands, and mean nothing for a model's calls."""
_TYPES: dict[str, Any] = {"PATH": FILE, "STEP": int, "N": int}


def action_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds an option for each action. The command receives None for those that are not given."""
    for flag, (metavar, words, _) in reversed(ACTIONS.items()):
        types = tuple(_TYPES.get(word, str) for word in metavar.split())
        kind = {"type": types if len(types) > 1 else types[0]} if types else {"is_flag": True}
        click.option(flag, default=None, metavar=metavar or None, help=words, **kind)(function)
    return function
