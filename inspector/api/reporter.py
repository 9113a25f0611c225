"""How a use case tells its caller what it does on the way to its result."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from inspector.align.encoders.encoder import Progress, no_progress
from inspector.workspace.workspace import Workspace


class Reporter(NamedTuple):
    """Where notes, warnings and progress go: to standard error for a command, to `warnings` in Python."""

    note: Callable[[str], object]
    warn: Callable[[str], object]
    progress: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(no_progress)

    def notes(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.note(line)

    def warnings(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.warn(line)

    def name_gold(self, workspace: Workspace) -> None:
        """Says which gold is used, unless it was given, and warns if that is a run with its own gold."""
        if (gold := workspace.gold) is None:
            return
        if workspace.gold_origin != "given":
            self.note(f"gold: {gold.path} ({workspace.gold_origin})")
        if workspace.runs and any(summary.has_gold for summary in gold.summaries.values()):
            self.warn(
                f"{gold.path} is a run, so its model's calls serve as the gold. To use the gold that it "
                f"holds, copy that out with `m3inspect edit {gold.path} --out FILE`, and name the copy."
            )

    def opened(self, workspace: Workspace, verb: str = "") -> None:
        """Names the gold and gives the files' warnings. `verb` is what is done to a gold file alone."""
        if verb and not workspace.runs:
            self.note(f"gold: {workspace.require_gold().path}, {verb} against itself")
        else:
            self.name_gold(workspace)
        if workspace.introduction:
            self.note(workspace.introduction)
        self.warnings(workspace.warnings())

    def opened_to_score(self, workspace: Workspace) -> None:
        """As `opened`, but raises InputError without gold."""
        workspace.require_gold()
        self.opened(workspace, "scored")
