"""The option and the exit code of a gate, which `score`, `diagnose` and `compare` share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from inspector.cli.output import note, warn
from inspector.core.errors import InputError

if TYPE_CHECKING:
    from inspector.compare.gate import Floor, GateResult


def _floors(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> "list[Floor]":
    if not values:
        return []
    # Imported late, because it brings NumPy, which a `score` from the cache does without.
    from inspector.compare.gate import typed_floor

    try:
        return [typed_floor(one, param.name == "fail_over") for one in values]
    except InputError as error:
        raise click.BadParameter(str(error)) from None


def floors_option(metavar: str, help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option("--fail-under", metavar=metavar, multiple=True, callback=_floors, help=help)


fail_under_option = floors_option(
    "MEASURE=X",
    "Exit 1 if a measure such as recall, right or pass@1 is below X, or has no value. Can be repeated.",
)


fail_over_option = click.option(
    "--fail-over",
    metavar="AMOUNT=X",
    multiple=True,
    callback=_floors,
    help="Exit 1 if the mean of calls, turns, tokens, cost or seconds is above X, or unknown. Repeatable.",
)


def report_gate(gate: "GateResult | None") -> int:
    """Says how each check went, and gives the exit code."""
    if gate is None:
        return 0
    for warning in gate.warnings:
        warn(warning)
    for check in gate.checks:
        for line in check.lines:
            note(line)
    return 0 if gate.passed else 1
