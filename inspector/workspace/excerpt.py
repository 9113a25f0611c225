"""A few tasks of a workspace, in a form that can be sent to another process."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from inspector.align.aligner import Aligner
from inspector.align.encoders.choice import choose_encoder
from inspector.core.schemas import Schemas
from inspector.core.settings import Settings
from inspector.core.trajectory import Key, Step, Trajectory
from inspector.diagnosis.questions import Answers
from inspector.formats.run import IndexEntry, Run
from inspector.images.roots import Roots
from inspector.workspace.paired_run import PairedRun, as_paired
from inspector.workspace.workspace import Workspace


class _RunExcerpt(Run):
    """The records that a run has for some keys, without an open file."""

    def __init__(self, run: Run, keys: Iterable[Key]) -> None:
        self.path, self.format = run.path, run.format
        self._own_keys = {key: run.key_for(key) for key in keys}
        self._by_key = {own: run.entries_of(own)[-1] for own in self._own_keys.values() if own}
        self.entries = [*self._by_key.values()]
        self.summaries = {key: entry.summary for key, entry in self._by_key.items()}
        self._digests = {key: run.digest(key) for key in self._by_key}

    def key_for(self, key: Key) -> Key | None:
        return self._own_keys[key]

    def digest(self, key: Key) -> bytes:
        return self._digests[key]


class _RecordsExcerpt(_RunExcerpt):
    """It holds the records' bytes."""

    def __init__(self, run: Run, keys: Iterable[Key]) -> None:
        super().__init__(run, keys)
        self._aliases = run.aliases if isinstance(run, PairedRun) else None
        self._texts = {entry.span: run.data(entry) for entry in self._by_key.values()}

    def data(self, entry: IndexEntry) -> bytes:
        return self._texts[entry.span]

    def trajectory(self, key: Key) -> Trajectory:
        own = super().trajectory(key)
        return own if self._aliases is None else as_paired(own, key, self._aliases)


class _CallsExcerpt(_RunExcerpt):
    """It holds the calls without their results, which is all that aligning needs."""

    def __init__(self, run: Run, keys: Iterable[Key]) -> None:
        super().__init__(run, keys)
        self._steps = {
            key: tuple(
                Step(calls=tuple(call.replace(result=None) for call in step.calls))
                for step in run.trajectory(key).steps
            )
            for key in self._by_key
        }

    def trajectory(self, key: Key) -> Trajectory:
        return Trajectory(id=key.id, trial=key.trial, steps=self._steps[key])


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
    def of(
        cls, workspace: Workspace, run: Run | None, keys: Collection[Key], calls_only: bool = False
    ) -> "WorkspaceExcerpt":
        """With `calls_only`, the tasks can be aligned and not diagnosed."""
        gold, excerpt = workspace.gold, _CallsExcerpt if calls_only else _RecordsExcerpt
        # A task without gold is compared with a passing trial, so all of its trials come along.
        without_gold = dict.fromkeys(key.id for key in keys if not workspace.has_both(run, key))
        trials = [trial for task in without_gold for trial in workspace.trials_of(run, task)] if run else []
        return cls(
            tuple(keys),
            gold and excerpt(gold, keys),
            run and excerpt(run, [*trials, *keys]),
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
