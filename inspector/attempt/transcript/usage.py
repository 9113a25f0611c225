"""What a turn, a call or a whole attempt took: time, tokens and money."""

from typing import NamedTuple


class Usage(NamedTuple):
    """Time, tokens and cost. Each is None where the log does not tell."""

    elapsed: float | None = None
    """Seconds since the attempt's first turn."""
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    """US dollars."""

    def __str__(self) -> str:
        """`2.1 s · tokens 1,204 in, 85 out · $0.0031 · at 0:12`."""
        counts = (self.input_tokens, "in"), (self.output_tokens, "out")
        tokens = ", ".join(f"{count:,} {word}" for count, word in counts if count)
        parts = (
            _duration(self.seconds) if self.seconds and self.seconds >= 0.05 else "",
            tokens and f"tokens {tokens}",
            (f"${self.cost:,.2f}" if self.cost >= 0.995 else f"${self.cost:.4f}") if self.cost else "",
            f"at {_clock(self.elapsed or 0)}" if abs(self.elapsed or 0) >= 1 else "",
        )
        return " · ".join(filter(None, parts))


NO_USAGE = Usage()


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:,.1f} min"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(abs(seconds) // 1, 60)
    hours, minutes = divmod(minutes, 60)
    clock = f"{hours:.0f}:{minutes:02.0f}:{rest:02.0f}" if hours else f"{minutes:.0f}:{rest:02.0f}"
    return f"-{clock}" if seconds < 0 else clock
