"""Holds the edits that are not saved yet."""

from collections.abc import Sequence
from contextlib import suppress

from inspector.core.errors import InputError
from inspector.core.trajectory import Key
from inspector.formats.run import Run, listed
from inspector.gold import store
from inspector.gold.draft import Draft
from inspector.gold.edits.change import Edit, RecordChange, records_of
from inspector.gold.history import SaveNote
from inspector.gold.json_style import parsed, restyled
from inspector.gold.unsaved_edits import UnsavedEdits
from inspector.workspace.gold_discovery import copy_path


class OutdatedEditError(InputError):
    """The error for an edit of records that have changed since it was made."""


class Editor:
    """A gold file with unsaved edits. `gold` has the edits, and `saved` is the file without them.

    With a `journal`, each state is on disk before it is shown.
    """

    def __init__(self, saved: Run, journal: UnsavedEdits | None = None) -> None:
        self.saved = self.gold = saved
        self.changes: dict[Key, RecordChange] = {}
        self.edits: list[str] = []
        """What was done since the last save, for the history."""
        self.unprotected = ""
        """Why the journal could not be written, if so."""
        self._journal = journal
        self._applied: list[Edit] = []

    @property
    def conflicts(self) -> list[Key]:
        return store.conflicts(self.saved, list(self.changes.values()))

    def apply(self, edit: Edit) -> None:
        now = records_of(self.gold, [change.key for change in edit.changes])
        if moved := [change.key for change in edit.changes if now[change.key] != change.before]:
            raise OutdatedEditError(f"{listed(moved)} has changed since, so this would lose that change.")
        for change in edit.changes:
            first = self.changes.pop(change.key, change)
            if first.before != change.after:
                self.changes[change.key] = RecordChange(change.key, first.before, change.after)
        if self.edits and edit.summary == f"undo: {self.edits[-1]}":
            self.edits.pop()
        elif edit.changes:
            self.edits.append(edit.summary)
        self._applied.append(edit)
        self._settle()

    def recover(self, warnings: list[str]) -> Edit | None:
        """Takes over what closed windows left. Edits of a task that is already taken have to wait."""
        for path, edits, changes in self._journal.orphans(warnings) if self._journal else ():
            if any(change.key in self.changes for change in changes):
                warnings.append(
                    f"{path} holds more unsaved edits of the same tasks. Save, and open the gold again."
                )
                continue
            self.changes |= {change.key: change for change in changes}
            self.edits += edits
            self.rebase(self.saved)
            if not self.unprotected:
                with suppress(OSError):
                    path.unlink()
        return self.whole("recover unsaved edits") if self.changes else None

    def whole(self, summary: str) -> Edit:
        """All changes as one edit of the file as it is."""
        now = records_of(self.saved, self.changes)
        return Edit(
            summary, tuple(RecordChange(key, now[key], change.after) for key, change in self.changes.items())
        )

    def rebase(self, saved: Run) -> None:
        """Moves to the file as someone else left it."""
        now = records_of(saved, self.changes)
        self.saved = saved
        self.changes = {key: change for key, change in self.changes.items() if change.after != now[key]}
        self._settle()

    def move_to(self, copy: Run, journal: UnsavedEdits | None = None) -> None:
        """Goes on with a native copy of `saved`, which may lay its records out in another way."""
        now = records_of(copy, self.changes)
        if self._journal:
            with suppress(InputError):
                self._journal.write([], [])
            self._journal.close()
        self.saved, self._journal = copy, journal
        self.changes = {
            key: RecordChange(
                key, now[key], tuple(restyled(now[key][-1], parsed(text)) for text in change.after)
            )
            for key, change in self.changes.items()
        }
        self._settle()

    def overrule(self, keys: Sequence[Key]) -> None:
        """Settles conflicts in favour of these changes. The other version stays in the history."""
        for key, records in records_of(self.saved, keys).items():
            self.changes[key] = RecordChange(key, records, self.changes[key].after)
        self._settle()

    def discard(self, keys: Sequence[Key]) -> None:
        self.changes = {key: change for key, change in self.changes.items() if key not in keys}
        self._settle()

    def save(self, who: str, why: str = "") -> None:
        if self.changes:
            require_native(self.saved)
            undoes = next((e.undoes for e in reversed(self._applied) if self.edits == [e.summary]), None)
            note = SaveNote(who, why, self.edits, undoes)
            self.saved = store.save(self.saved.path, list(self.changes.values()), note)
            self._applied = []
            self.discard(list(self.changes))

    def close(self) -> None:
        if self._journal:
            self._journal.close()

    def _settle(self) -> None:
        self.gold = Draft(self.saved, self.changes, tuple(self._applied)) if self.changes else self.saved
        self.edits = self.edits if self.changes else []
        try:
            if self._journal:
                self._journal.write(self.edits, list(self.changes.values()))
            self.unprotected = ""
        except InputError as error:
            self.unprotected = str(error)


def require_native(gold: Run) -> None:
    if not gold.is_native:
        raise InputError(
            f"{gold.path}: only a Unicode file of native records is ever rewritten. "
            f"`edit --out {copy_path(gold)}` makes a native copy of its gold to edit. "
            "Name that with --gold later."
        )
