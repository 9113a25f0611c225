"""Who is reviewing, and the verdicts, waivers and pins stored beside each file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.review.team_review import TeamReview, urgency
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.annotations.entries import Decision
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.annotations.verdicts import TaskVerdicts
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.gold.lint.finding import LintFinding


@dataclass(frozen=True)
class ReviewStatus:
    """Where a task stands in the review, as this annotator may see it."""

    findings: tuple[LintFinding, ...] = ()
    verdicts: TaskVerdicts = field(default_factory=TaskVerdicts)
    is_left: bool = False
    """Whether it waits for this annotator's verdict."""
    edited: bool = False
    spread: Callable[[], float | None] = lambda: None
    """How far its judges are apart."""

    @property
    def urgency(self) -> tuple[int, ...]:
        return urgency(self.findings, self.verdicts)

    @property
    def tags(self) -> set[str]:
        verdicts = self.verdicts
        counting = [verdicts.settlement] if verdicts.settlement else verdicts.current.values()
        found = {
            "unreviewed": self.is_left,
            "disputed": verdicts.is_disputed,
            "settled": verdicts.settlement,
            "stale": verdicts.stale,
            "second-look": verdicts.second_look,
            "edited": self.edited,
            "lint": self.findings,
            "error": any(finding.severity == "error" for finding in self.findings),
        }
        return {str(one.verdict) for one in counting} | {tag for tag, present in found.items() if present}


class ReviewSession:
    """One annotator's access to the stored annotations. `near` is a file whose repository may name them."""

    def __init__(self, annotator: str | None, blind: bool, near: Path) -> None:
        self.blind = blind
        self.on_run = False
        """Whether verdicts are on the run's trajectories, where there is gold too."""
        self._given_name, self._near = annotator, near
        self._stores: dict[Path, AnnotationStore] = {}

    @cached_property
    def annotator(self) -> str:
        return annotator_name(self._given_name, self._near)

    @property
    def warnings(self) -> list[str]:
        return [warning for store in self._stores.values() for warning in store.warnings]

    def store(self, file: Run) -> AnnotationStore:
        if file.path not in self._stores:
            self._stores[file.path] = AnnotationStore(file)
        return self._stores[file.path]

    def review(self, file: Run, twin: Run | None) -> TeamReview:
        store = self.store(file)
        return TeamReview(file, store, self.annotator, self.blind, twin)

    def has_review(self, file: Run) -> bool:
        """Without one, the annotator's name is not needed, and finding it may start git."""
        return not self.store(file).is_empty

    def verdicts(self, workspace: Workspace, file: Run, key: Key) -> TaskVerdicts:
        """Those on a listed task's record in the file, as far as this annotator may see them."""
        if (own := file.key_for(key)) and self.has_review(file):
            return self.review(file, workspace.twin_of(file)).visible(own)
        return TaskVerdicts()

    def is_left(self, workspace: Workspace, file: Run, key: Key) -> bool:
        """Whether a listed task's record in the file waits for this annotator's verdict."""
        if (own := file.key_for(key)) and self.has_review(file):
            return self.review(file, workspace.twin_of(file)).is_left(own)
        return own is not None

    def progress(self, file: Run) -> Counter[Decision | None]:
        """Counts this annotator's verdicts."""
        store = self.store(file)
        judged = store.judged(file)
        mine = (store.verdicts(file, key).current.get(self.annotator) for key in judged)
        return Counter(one.verdict for one in mine if one)

    def share(self, file: Run) -> int:
        """How many tasks this annotator has to review: those assigned to them, else all."""
        store = self.store(file)
        if not store.team or self.annotator not in store.team:
            return len(file.summaries)
        return sum(self.annotator in names for key, names in store.assigned.items() if key in file.summaries)

    def reload(self) -> bool:
        """Takes in what other annotators have added, and says whether there was any."""
        outdated = [store for store in self._stores.values() if store.is_outdated()]
        for store in outdated:
            store.reload()
        return bool(outdated)
