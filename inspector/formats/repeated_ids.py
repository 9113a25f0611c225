"""Reads a run's repeated ids as trials, so that no attempt is dropped. A gold's last record counts."""

from collections import defaultdict
from itertools import count
from pathlib import Path

from inspector.core.trajectory import Key
from inspector.formats.run import IndexEntry, Run


class RunView(Run):
    """Another run's records under other keys. They stay as they are written, and cannot be rewritten."""

    def __init__(self, run: Run, entries: list[IndexEntry]) -> None:
        super().__init__(run.source, entries, run.problems)
        self._run = run
        self.format, self.unnamed, self.is_partial = run.format, run.unnamed, run.is_partial
        self.former_keys = run.former_keys

    @property
    def name(self) -> str:
        return self._run.name

    @property
    def is_native(self) -> bool:
        return False

    @property
    def anchors(self) -> tuple[Path, ...]:
        return self._run.anchors

    @property
    def remarks(self) -> list[str]:
        return self._run.remarks

    @property
    def omissions(self) -> list[str]:
        return self._run.omissions

    def data(self, entry: IndexEntry) -> bytes:
        return self._run.data(entry)

    def is_outdated(self) -> bool:
        return self._run.is_outdated()

    def reopened(self) -> Run:
        return as_trials(self._run.reopened())


class _RunOfTrials(RunView):
    """A run in which each record of a repeated key has a trial of its own."""

    def __init__(self, run: Run) -> None:
        # A lost attempt that was made again says nothing more.
        kept = [e for e in run.entries if not e.summary.is_lost or e is run.entries_of(e.summary.key)[-1]]
        places, taken = defaultdict(list), defaultdict(set)
        for n, entry in enumerate(kept):
            places[entry.summary.key].append(n)
            taken[entry.summary.key.id].add(entry.summary.key.trial)
        renumbered, superseded = {}, set()
        for written, own in places.items():
            used = taken[written.id]
            free = (trial for trial in count(1) if trial not in used)
            # The last record keeps a trial that the file gives, since stored verdicts name it by that.
            for n in own if own[1:] and written.trial is None else own[:-1]:
                key = Key(written.id, next(free))
                used.add(key.trial)
                kept[n], renumbered[key] = kept[n].under(key), written
                if n != own[-1]:
                    superseded.add(key)
        super().__init__(run, kept)
        self.renumbered, self.superseded = renumbered, frozenset(superseded)

    @property
    def remarks(self) -> list[str]:
        if not self.renumbered:
            return super().remarks
        remark = (
            f"{self.path}: repeated ids are read as trials: "
            f"{self._run.with_lines(dict.fromkeys(self.renumbered.values()))}. "
            "The official scores take only the last record of each."
        )
        return [*super().remarks, remark]


def as_trials(run: Run) -> Run:
    """The run with a key for each attempt, except that a retry replaces a lost attempt."""
    return _RunOfTrials(run) if len(run.summaries) < len(run.entries) else run
