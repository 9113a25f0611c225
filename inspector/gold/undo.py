"""Which saves the gold still holds, and the edit that takes one back."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from inspector.core.errors import InputError
from inspector.core.jsontext import compact
from inspector.core.trajectory import Key
from inspector.formats.run import Run, listed
from inspector.gold.edits.change import Edit, Records, records_of
from inspector.gold.history import History, Save, StoredChange, held_secrets
from inspector.gold.history_secrets import unmarked
from inspector.gold.json_style import parsed

SaveState = Literal["current", "undone", "reverted", "changed since"]
"""What became of a save's change to one task. `reverted`: git or an editor put an earlier version back."""


class TaskSave(NamedTuple):
    """One save's change to one task."""

    save: Save
    change: StoredChange
    state: SaveState

    @property
    def can_undo(self) -> bool:
        return self.state == "current"


class Undo(NamedTuple):
    """The edit that takes a save back."""

    save: Save
    edit: Edit


def task_saves(gold: Run, history: History, keys: Collection[Key] | None = None) -> list[TaskSave]:
    """The saved changes to these tasks, or to all, oldest first."""
    undone = {(save.undoes, change.key) for save in history.saves for change in save.changes}
    current: dict[Key, str] = {}
    earlier: dict[Key, set[str]] = defaultdict(set)
    found = []
    own = [(save, c) for save in history.saves for c in save.changes if keys is None or c.key in keys]
    held = held_secrets(gold, [change for _, change in own])
    for save, change in own:
        key = change.key
        if key not in current:
            current[key] = _values(records_of(gold, [key])[key])
        before, after = (_values(unmarked(texts, held[key])) for texts in (change.before, change.after))
        earlier[key].add(before)
        state: SaveState = "changed since"
        if (save.save, key) in undone:
            state = "undone"
        elif current[key] == after or change.is_in(gold):
            state = "current"
        elif current[key] in earlier[key]:
            state = "reverted"
        earlier[key].add(after)
        found.append(TaskSave(save, change, state))
    return found


def _values(records: Records) -> str:
    """A text that is equal for records with equal values, whatever their layout."""
    return compact([*map(parsed, records)])


def undo_save(gold: Run, history: History, save_id: str | None, keys: Collection[Key] | None = None) -> Undo:
    """Takes back what one save did to these tasks, or to all. `save_id` may be the start of an id.

    Without an id it is the last save that is neither an undo itself nor undone or reverted.
    """
    changes = task_saves(gold, history, keys)
    standing = [one for one in changes if one.state in ("current", "changed since")]
    scope = "" if keys is None else f" for {listed(keys)}"
    if save_id is None:
        save = next((one.save for one in reversed(standing) if not one.save.undoes), None)
        if save is None:
            raise InputError(f"{gold.path}: there is nothing to undo{scope} in {history.path}.")
    else:
        named = {one.save.save: one.save for one in changes if one.save.save.startswith(save_id)}
        if len(named) != 1:
            count = "several saves" if named else "no save"
            raise InputError(f"{history.path} has {count} {save_id}{scope}. `edit --history` lists the ids.")
        [save] = named.values()
    if not (own := [one for one in standing if one.save is save]):
        raise InputError(f"{gold.path}: the save {save_id} has been taken back already{scope}.")
    if moved := [one.change.key for one in own if not one.can_undo]:
        raise InputError(
            f"{gold.path}: {listed(moved)} changed after {'that' if save_id else 'the last'} save, so "
            f"undoing it would lose that. The earlier text is in {history.path}. Other saves can be undone "
            "with --task or --save; `edit --history` lists them."
        )
    now = records_of(gold, [one.change.key for one in own])
    undone = tuple(one.change.undone(now[one.change.key]) for one in own)
    return Undo(save, Edit(f"undo: {listed(save.edits)}", undone, save.save))
