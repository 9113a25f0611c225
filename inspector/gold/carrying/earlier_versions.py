"""What `stale-value` knows of a record's past: its earlier versions, and the calls that were run again."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from inspector.core.storage.record_log import RecordLog
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.gold.draft import Draft
from inspector.gold.edits.change import RecordChange
from inspector.gold.history import History, held_secrets

_VERSION = 1
_MOST_VERSIONS = 30


class RecordPast(NamedTuple):
    """A record's earlier texts, oldest first, and the stamps of the results that a rerun has confirmed."""

    versions: tuple[bytes, ...] = ()
    reruns: frozenset[str] = frozenset()


def record_pasts(gold: Run) -> dict[Key, RecordPast]:
    """The past of each task that was edited, saved or not. A long one keeps its first and latest versions."""
    changes = [*_saved_changes(gold.saved if isinstance(gold, Draft) else gold)]
    if isinstance(gold, Draft):
        changes += [*gold.changes.values(), *(change for edit in gold.edits for change in edit.changes)]
    versions: dict[Key, dict[bytes, None]] = defaultdict(dict)
    for change in changes:
        if change.before:
            versions[change.key][change.before[-1]] = None
    reruns = _reruns(gold) if versions else {}
    return {
        key: RecordPast((first, *later[-_MOST_VERSIONS:]), frozenset(reruns.get(key.id, ())))
        for key, (first, *later) in versions.items()
    }


def note_reruns(gold: Run, key: Key, stamps: frozenset[str]) -> None:
    """Remembers that calls gave these results. Else one that a rerun leaves as it is would seem stale."""
    if new := stamps - _reruns(gold)[key.id]:
        _log(gold).append({"task": key.id, "stamps": sorted(new)})


@lru_cache(maxsize=1)
def _saved_changes(gold: Run) -> list[RecordChange]:
    """Kept, because the app lints after every edit. A save opens the gold anew."""
    saves = History(gold).saves if gold.is_native else []
    changes = [change for save in saves for change in save.changes]
    held = held_secrets(gold, changes)
    return [change.restored(held[change.key]) for change in changes]


def _log(gold: Run) -> RecordLog:
    return RecordLog.beside(gold.path, "reruns.jsonl", _VERSION)


def _reruns(gold: Run) -> dict[str, set[str]]:
    stamps: dict[str, set[str]] = defaultdict(set)
    for line in _log(gold).read(dict, []):
        if isinstance(line.get("stamps"), list):
            stamps[str(line.get("task"))].update(map(str, line["stamps"]))
    return stamps
