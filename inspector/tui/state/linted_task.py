"""The open task as the app has it."""

from dataclasses import dataclass

from inspector.attempt.open_task import OpenTask
from inspector.gold.lint.finding import LintFinding


@dataclass(frozen=True, eq=False)
class LintedTask(OpenTask):
    """An open task with the lint findings of its gold."""

    findings: tuple[LintFinding, ...] = ()

    def findings_at(self, gold: int | None) -> list[LintFinding]:
        return [finding for finding in self.findings if gold is not None and finding.call == gold]
