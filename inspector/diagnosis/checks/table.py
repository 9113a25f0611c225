"""The table of checks."""

from collections.abc import Callable, Iterable, Iterator

from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.claims import claim_findings
from inspector.diagnosis.checks.extra import extra_calls, half_done_commands, other_calls
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.checks.missing import failed_calls, missing_calls
from inspector.diagnosis.checks.order import wrong_orders, wrong_turns
from inspector.diagnosis.checks.reply import reply_findings
from inspector.diagnosis.checks.values import wrong_values

Check = Callable[[AttemptAndGold], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    wrong_orders,
    failed_calls,
    other_calls,
    wrong_values,
    wrong_turns,
    extra_calls,
    half_done_commands,
    missing_calls,
    claim_findings,
    reply_findings,
)
"""Findings at one call come in this order."""


def findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    return (finding for check in CHECKS for finding in check(attempt))
