"""The table of checks."""

from collections.abc import Callable, Iterable, Iterator

from inspector.core.trajectory import Trajectory
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.claims import claim_findings
from inspector.diagnosis.checks.extra import extra_calls, half_done_commands, other_calls
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.checks.missing import failed_calls, missing_calls
from inspector.diagnosis.checks.order import wrong_orders, wrong_turns
from inspector.diagnosis.checks.reply import reply_findings
from inspector.diagnosis.checks.screens import idle_clicks, other_coordinates
from inspector.diagnosis.checks.unrecorded import within_record
from inspector.diagnosis.checks.values import wrong_values
from inspector.diagnosis.results import Flag
from inspector.images.roots import Roots

Check = Callable[[AttemptAndGold], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    wrong_orders,
    failed_calls,
    other_calls,
    wrong_values,
    other_coordinates,
    wrong_turns,
    extra_calls,
    half_done_commands,
    missing_calls,
    claim_findings,
    reply_findings,
)
"""Findings at one call come in this order."""

FLAGS: tuple[Callable[[Trajectory, Roots], Iterable[Flag]], ...] = (idle_clicks,)
"""These read the attempt alone."""


def flags_of(model: Trajectory, roots: Roots) -> tuple[Flag, ...]:
    return tuple(flag for check in FLAGS for flag in check(model, roots))


def findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    found = (finding for check in CHECKS for finding in check(attempt))
    return within_record(attempt, found) if attempt.model.lacks_content else found
