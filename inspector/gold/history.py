"""The append-only history beside the gold: who changed what, when and why."""

import hashlib
import json
import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from inspector.core.jsontext import compact
from inspector.core.storage.disk import now
from inspector.core.storage.record_log import Line, RecordLog
from inspector.core.text.credentials import REDACTED, secrets_in, substituted
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.gold.document import DeletedPlace
from inspector.gold.edits.change import RecordChange, Records, fingerprint, records_of
from inspector.gold.json_style import parsed, restyled

_VERSION = 1
_MARK = re.compile(r"\[secret [0-9a-f]{12}\]")


class SaveNote(NamedTuple):
    """What the history says of a save, besides its changes. `undoes` is the id of an earlier save."""

    who: str
    why: str
    edits: Sequence[str]
    undoes: str | None = None


class _HistoryModel(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class StoredChange(_HistoryModel):
    """One task's records before and after a save, exactly, except that a mark stands for each secret."""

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

    def masked(self) -> RecordChange:
        """The change with `REDACTED` for each secret."""
        before, after = (
            tuple(_MARK.sub(REDACTED, text).encode("utf-8", "surrogatepass") for text in texts)
            for texts in (self.before, self.after)
        )
        return RecordChange(self.key, before, after)

    def values(self) -> tuple[str, str]:
        """The records before and after, in the form of `stored_values`."""
        before, after = (compact(list(map(json.loads, texts))) for texts in (self.before, self.after))
        return before, after

    def undone(self, current: Records) -> tuple[RecordChange, bool]:
        """The opposite change, and whether it loses a secret. One that the task still holds is put back."""
        known = {mark: secret for secret, mark in _marks(current).items()}
        lost = {mark for text in self.before for mark in _MARK.findall(text)} - known.keys()
        known |= dict.fromkeys(lost, REDACTED)
        before = tuple(_swap(text.encode("utf-8", "surrogatepass"), known) for text in self.before)
        if fingerprint(current) != self.after_fingerprint and len(before) == len(current):
            # The file was formatted anew since, and keeps its new layout.
            before = tuple(map(restyled, current, map(parsed, before)))
        return RecordChange(self.key, current, before), bool(lost)


class Save(_HistoryModel):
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
        marks = _marks([text for change in changes for text in (*change.before, *change.after)])
        marks |= {secret: _mark(secret) for _, secret in secrets_in([note.why, *note.edits])}

        def masked(records: Records) -> list[str]:
            return [_swap(text, marks).decode("utf-8", "surrogatepass") for text in records]

        save = Save(
            save=secrets.token_hex(8),
            at=now(after=self.saves[-1].at if self.saves else ""),
            who=note.who,
            why=substituted(note.why, marks),
            edits=substituted(list(note.edits), marks),
            undoes=note.undoes,
            changes=[
                StoredChange(
                    task=change.key.id,
                    trial=change.key.trial,
                    before=masked(change.before),
                    after=masked(change.after),
                    after_fingerprint=fingerprint(change.after),
                    cuts=cuts.get(change.key, []),
                )
                for change in changes
            ],
        )
        settled = [_outcome(name, saved) for name, saved in self._open.items()]
        self._log.append(*settled, save.model_dump())
        return save

    def end(self, save: Save, saved: bool) -> None:
        self._log.append(_outcome(save.save, saved))


def stored_values(records: Records) -> str:
    """A text that is equal for records with equal values, whatever their layout. Secrets are marks."""
    return compact(substituted(list(map(parsed, records)), _marks(records)))


def _parse(line: Line) -> Save | tuple[str, bool]:
    """A save, or the id of one and whether it reached the gold."""
    return (
        (str(line.get("save")), line["outcome"] == "saved")
        if "outcome" in line
        else Save.model_validate(line)
    )


def _outcome(save: str, saved: bool) -> dict[str, object]:
    return {"save": save, "outcome": "saved" if saved else "failed"}


def _mark(secret: str) -> str:
    # Stretched, so that a weak password cannot be found by trying many against its mark.
    digest = hashlib.pbkdf2_hmac("sha256", secret.encode("utf-8", "surrogatepass"), b"m3inspect", 20_000)
    return f"[secret {digest.hex()[:12]}]"


def _marks(records: Sequence[bytes]) -> dict[str, str]:
    return {secret: _mark(secret) for secret in {s for text in records for _, s in secrets_in(parsed(text))}}


def _swap(text: bytes, replacements: dict[str, str]) -> bytes:
    return restyled(text, substituted(parsed(text), replacements)) if replacements else text
