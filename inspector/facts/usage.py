"""What an attempt took: its calls, turns, tokens, cost and time."""

from typing import TYPE_CHECKING

from inspector.core.trajectory import Trajectory
from inspector.core.turns import turns_of

if TYPE_CHECKING:
    from inspector.core.rules import Prices

AMOUNTS = ("calls", "turns", "messages", "tokens", "input_tokens", "output_tokens", "cost", "seconds")


def amount_of(name: str, attempt: Trajectory, prices: "Prices | None" = None) -> float | None:
    """One of `AMOUNTS`, or None if the log lacks it. A turn is a round of calls, as in M³-Bench."""
    if name == "calls":
        return len(attempt.calls)
    if name == "turns":
        return len(attempt.steps) + attempt.malformed_rounds
    if name == "messages":
        return sum(turn.role == "agent" for turn in turns_of(attempt))
    if name == "tokens" or (name == "cost" and attempt.cost is None and prices):
        read, written = amount_of("input_tokens", attempt), amount_of("output_tokens", attempt)
        if read is None or written is None:
            return None
        return (
            (read * prices.input + written * prices.output) / 1e6
            if name == "cost" and prices
            else read + written
        )
    amount: float | None = getattr(attempt, name)
    return amount if amount is not None and 0 <= amount < 2**53 else None


def what_is_lacking(name: str) -> str:
    return "a log with the cost, or with tokens and [prices]" if name == "cost" else "a log that records it"
