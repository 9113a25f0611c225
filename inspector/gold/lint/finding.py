"""A defect of the gold, and what would mend it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from inspector.core.jsontext import Path
from inspector.core.trajectory import Key
from inspector.gold.edits.change import Revision

Severity = Literal["error", "warning"]


class Fix(NamedTuple):
    """A change that mends a defect. One without a revision keeps the first of identical records.

    A `safe` fix needs no judgement. A `repair` is the likely cure for a real defect. A `suggestion` only
    does what the models did, and they may all be wrong.
    """

    summary: str
    revision: Revision | None
    kind: Literal["safe", "repair", "suggestion"] = "repair"

    @property
    def safe(self) -> bool:
        return self.kind == "safe"


@dataclass(frozen=True)
class LintFinding:
    """One defect. Without a key it concerns the whole set. The linter fills in `rule` and `severity`."""

    key: Key | None
    message: str
    call: int | None = None
    label: str = ""
    """The call's label, such as `2b`."""
    path: Path = ()
    """A place in the call's arguments."""
    fixes: tuple[Fix, ...] = ()
    """The likeliest first."""
    mild: bool = False
    """Whether it is only a warning, although its rule gives errors."""
    evidence: float | None = None
    """For what runs say against the gold: how strongly, from 0 to 1."""
    rule: str = ""
    severity: Severity = "error"

    @property
    def fix(self) -> Fix | None:
        return self.fixes[0] if self.fixes else None


def by_task(findings: Iterable[LintFinding]) -> dict[Key | None, list[LintFinding]]:
    grouped: dict[Key | None, list[LintFinding]] = {}
    for finding in findings:
        grouped.setdefault(finding.key, []).append(finding)
    return grouped
