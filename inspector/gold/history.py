"""The append-only history beside the gold: who changed what, when and why."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from inspector.core.errors import InputError
from inspector.core.frozen_model import FrozenModel
from inspector.core.storage.disk import now
from inspector.core.storage.record_log import Line, RecordLog
from inspector.core.text.credentials import REDACTED, own_keys, substituted
from inspector.core.text.secret_rules import shaped
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.gold import history_secrets
from inspector.gold.document import DeletedPlace
from inspector.gold.edits.change import RecordChange, Records, fingerprint, records_of
from inspector.gold.history_secrets import Spellings, marked, marks_in, true_secrets, unmarked
from inspector.gold.json_style import parsed, restyled

_VERSION = 1


class SaveNote(NamedTuple):
    """What the history says of a save, besides its changes. `undoes` is the id of an earlier save."""

    who: str
    why: str
    edits: Sequence[str]
    undoes: str | None = None


class StoredChange(FrozenModel, frozen=True, kw_only=True):
    """One task's records before and after a save, exactly, but for a mark in place of a true secret."""

    task: str
    trial: int | str | None = None
    before: list[str]
    after: list[str]
    after_fingerprint: str
    cuts: list[DeletedPlace] = []

    @property
    def key(self) -> Key:
        return Key(self.task, self.trial)

    def is_in(self, gold: Run) -> bool:
        return fingerprint(records_of(gold, [self.key])[self.key]) == self.after_fingerprint

    def restored(self, known: Spellings) -> RecordChange:
        """The change with the known secrets, and with `REDACTED` for any other. It is never to be saved."""
        before, after = (unmarked(texts, known, REDACTED) for texts in (self.before, self.after))
        return RecordChange(self.key, before, after)

    def undone(self, current: Records) -> RecordChange:
        """The opposite change. Raises InputError if it needs a secret that this person does not have."""
        known = history_secrets.held_by(current, [*self.after, *self.before])
        known |= history_secrets.kept_privately(marks_in(self.before) - known.keys())
        if marks_in(self.before) - known.keys():
            raise InputError(
                f"this save removed a secret from task {self.key}, and the shared history does not hold it, "
                f"so nothing was undone. It is not in {history_secrets.private_folder()} either: only the "
                "person who saved has it there, and releases up to 0.2.0 did not keep it. Undo on that "
                "person's machine, or put the value back with `edit --set`. Other saves can be undone with "
                "--task or --save."
            )
        before = unmarked(self.before, known)
        if fingerprint(current) != self.after_fingerprint and len(before) == len(current):
            # The file was formatted anew since, and keeps its new layout.
            before = tuple(map(restyled, current, map(parsed, before)))
        return RecordChange(self.key, current, before)


class Save(FrozenModel, frozen=True, kw_only=True):
    """One save. It is written before the gold is, and an outcome line follows it."""

    save: str
    at: str
    who: str
    why: str
    edits: list[str]
    undoes: str | None = None
    changes: list[StoredChange]


class History:
    """The history of one gold file. `saves` are those that reached the gold, oldest first."""

    def __init__(self, gold: Run) -> None:
        self._log = RecordLog.beside(gold.path, "history.jsonl", _VERSION)
        self.path = self._log.path
        self.warnings: list[str] = []
        entries = list(self._log.read(_parse, self.warnings))
        begun = [entry for entry in entries if isinstance(entry, Save)]
        outcomes = dict(entry for entry in entries if not isinstance(entry, Save))
        # Where a process died between the two lines, the gold itself tells.
        self._open = {s.save: all(c.is_in(gold) for c in s.changes) for s in begun if s.save not in outcomes}
        self.saves = sorted((s for s in begun if (outcomes | self._open)[s.save]), key=lambda save: save.at)

    def deleted_places(self) -> list[tuple[Key, DeletedPlace]]:
        """Where each deleted record stood, in the order in which the deletions would be undone."""
        own = (
            [(change.key, cut) for change in save.changes for cut in change.cuts] for save in self.saves[::-1]
        )
        return [both for cuts in own for both in sorted(cuts, key=lambda both: both[1].position)]

    def begin(
        self, changes: Sequence[RecordChange], cuts: dict[Key, list[DeletedPlace]], note: SaveNote
    ) -> Save:
        """Records a save that is about to be made."""
        stored, hidden = [], own_keys()
        for change in changes:
            hidden += (found := true_secrets(change.before, change.after))
            (before, had), (after, _) = marked(change.before, found), marked(change.after, found)
            left = history_secrets.held_by(change.after, after)
            history_secrets.keep_privately({mark: had[mark] for mark in had.keys() - left.keys()})
            stored.append(
                StoredChange(
                    task=change.key.id,
                    trial=change.key.trial,
                    before=before,
                    after=after,
                    after_fingerprint=fingerprint(change.after),
                    cuts=cuts.get(change.key, []),
                )
            )
        hidden += [secret.text for text in (note.why, *note.edits) for secret in shaped(text)]
        why, *edits = substituted([note.why, *note.edits], dict.fromkeys(hidden, REDACTED))
        save = Save(
            save=secrets.token_hex(8),
            at=now(after=self.saves[-1].at if self.saves else ""),
            who=note.who,
            why=why,
            edits=edits,
            undoes=note.undoes,
            changes=stored,
        )
        settled = [_outcome(name, saved) for name, saved in self._open.items()]
        self._log.append(*settled, save.as_json())
        return save

    def end(self, save: Save, saved: bool) -> None:
        self._log.append(_outcome(save.save, saved))


def held_secrets(gold: Run, changes: Sequence[StoredChange]) -> dict[Key, Spellings]:
    """For each changed task, those secrets of its history that it holds now."""
    versions: dict[Key, list[str]] = {}
    for change in changes:
        versions.setdefault(change.key, []).extend([*change.after, *change.before])
    return {
        key: history_secrets.held_by(records_of(gold, [key])[key], texts) if marks_in(texts) else {}
        for key, texts in versions.items()
    }


def _parse(line: Line) -> Save | tuple[str, bool]:
    """A save, or the id of one and whether it reached the gold."""
    return (str(line.get("save")), line["outcome"] == "saved") if "outcome" in line else Save.read(line)


def _outcome(save: str, saved: bool) -> dict[str, object]:
    return {"save": save, "outcome": "saved" if saved else "failed"}
