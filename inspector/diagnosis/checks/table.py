"""The table of checks."""

from collections.abc import Callable, Iterable, Iterator

from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.claims import claim_findings
from inspector.diagnosis.checks.extra import extra_calls, half_done_changes, other_calls
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.checks.flags import (
    LoneAttempt,
    cut_off,
    empty_claims,
    lasting_errors,
    loops,
    other_trials,
)
from inspector.diagnosis.checks.look_ups import (
    empty_look_ups,
    further_look_ups,
    outdated_answers,
    unmet_conditions,
)
from inspector.diagnosis.checks.missing import failed_calls, missing_calls
from inspector.diagnosis.checks.order import wrong_orders, wrong_turns
from inspector.diagnosis.checks.reply import reply_findings
from inspector.diagnosis.checks.screens import idle_clicks, other_coordinates
from inspector.diagnosis.checks.unrecorded import within_record
from inspector.diagnosis.checks.values import wrong_values
from inspector.diagnosis.results import Flag

Check = Callable[[AttemptAndGold], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    wrong_orders,
    failed_calls,
    other_calls,
    wrong_values,
    other_coordinates,
    wrong_turns,
    extra_calls,
    further_look_ups,
    half_done_changes,
    missing_calls,
    unmet_conditions,
    outdated_answers,
    empty_look_ups,
    claim_findings,
    reply_findings,
)
"""Findings at one call come in this order."""

FLAGS_WITH_GOLD = (loops, idle_clicks)
"""Waste, which the checks do not look for."""
FLAGS = (cut_off, lasting_errors, other_trials, empty_claims, *FLAGS_WITH_GOLD)


def flags_of(attempt: LoneAttempt, has_gold: bool) -> tuple[Flag, ...]:
    """The weightiest first. A lost attempt has none."""
    checks = () if attempt.model.harness_error else FLAGS_WITH_GOLD if has_gold else FLAGS
    return tuple(sorted((flag for check in checks for flag in check(attempt)), key=lambda flag: -flag.weight))


def findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    found = (finding for check in CHECKS for finding in check(attempt))
    return within_record(attempt, found) if attempt.model.lacks_content else found
