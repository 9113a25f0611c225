"""The table of checks."""

from collections.abc import Callable, Iterable, Iterator

from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.calls import call_findings
from inspector.diagnosis.checks.claims import claim_findings
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.checks.reply import reply_findings

Check = Callable[[AttemptAndGold], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    call_findings,
    claim_findings,
    reply_findings,
)


def findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    return (finding for check in CHECKS for finding in check(attempt))
