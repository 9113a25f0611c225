"""A few tasks of a workspace, in a form that can be sent to another process."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from inspector.align.aligner import Aligner
from inspector.align.encoders.choice import choose_encoder
from inspector.core.schemas import Schemas
from inspector.core.settings import Settings
from inspector.core.trajectory import Key, Trajectory
from inspector.diagnosis.questions import Answers
from inspector.formats.run import IndexEntry, Run
from inspector.images.roots import Roots
from inspector.workspace.paired_run import PairedRun, as_paired
from inspector.workspace.workspace import Workspace


class _RunExcerpt(Run):
    """The records that a run has for some keys. It holds their bytes, and no open file."""

    def __init__(self, run: Run, keys: Iterable[Key]) -> None:
        self.path, self.format = run.path, run.format
        self._aliases = run.aliases if isinstance(run, PairedRun) else None
        self._own_keys = {key: run.key_for(key) for key in keys}
        self._by_key = {own: run.entries_of(own)[-1] for own in self._own_keys.values() if own}
        self.summaries = {key: entry.summary for key, entry in self._by_key.items()}
        self._digests = {key: run.digest(key) for key in self._by_key}
        self._texts = {entry.span: run.data(entry) for entry in self._by_key.values()}

    def key_for(self, key: Key) -> Key | None:
        return self._own_keys[key]

    def digest(self, key: Key) -> bytes:
        return self._digests[key]

    def data(self, entry: IndexEntry) -> bytes:
        return self._texts[entry.span]

    def trajectory(self, key: Key) -> Trajectory:
        own = super().trajectory(key)
        return own if self._aliases is None else as_paired(own, key, self._aliases)


@dataclass(frozen=True)
class WorkspaceExcerpt:
    """All that is needed to diagnose and score some tasks of one run, or of the gold alone."""

    keys: tuple[Key, ...]
    gold: Run | None
    run: Run | None
    settings: Settings
    roots: Roots
    schemas: Schemas
    answers: Answers
    encoder: str

    @classmethod
    def of(cls, workspace: Workspace, run: Run | None, keys: Collection[Key]) -> "WorkspaceExcerpt":
        gold = workspace.gold
        # A task without gold is compared with a passing trial, so all of its trials come along.
        without_gold = dict.fromkeys(key.id for key in keys if not workspace.has_both(run, key))
        trials = [trial for task in without_gold for trial in workspace.trials_of(run, task)] if run else []
        return cls(
            tuple(keys),
            gold and _RunExcerpt(gold, keys),
            run and _RunExcerpt(run, [*trials, *keys]),
            workspace.settings,
            workspace.roots,
            workspace.tool_schemas if run else {},
            workspace.answers,
            workspace.aligner.encoder.source,
        )

    def workspace(self) -> Workspace:
        runs = (self.run,) if self.run else ()
        aligner = _aligner(self.encoder)
        return Workspace(
            self.gold,
            "",
            runs,
            self.settings,
            self.roots,
            aligner,
            given_schemas=self.schemas,
            given_answers=self.answers,
        )


@cache
def _aligner(encoder: str) -> Aligner:
    """One for all excerpts, so that the model is loaded once."""
    return Aligner(choose_encoder(encoder))
