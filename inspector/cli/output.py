"""Results go to standard output; progress and warnings go to standard error."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from inspector.align.encoders.encoder import DOWNLOADING, Progress
from inspector.api.reporter import Reporter
from inspector.core.jsontext import portable_json
from inspector.core.text.safe_text import one_line

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.progress import Progress as Bars

_PIPE_WIDTH = 100
_LONGEST_MESSAGE = 2000


def note(message: str) -> None:
    click.echo(one_line(message, _LONGEST_MESSAGE), err=True)


def warn(message: str) -> None:
    note(f"warning: {message}")


def print_json(value: Any) -> None:
    click.echo(portable_json(value))


def console() -> "Console":
    from rich.console import Console

    width = None if sys.stdout.isatty() or os.environ.get("COLUMNS", "").isdecimal() else _PIPE_WIDTH
    return Console(markup=False, emoji=False, highlight=False, width=width)


def print_all(renderables: "Iterable[RenderableType]", wrap: bool = True) -> None:
    terminal = console()
    for renderable in renderables:
        terminal.print(renderable, soft_wrap=not wrap)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears only when there is something to wait for. Off a terminal, a download gets a line."""
    with ExitStack() as stack:
        bars: Bars | None = None
        announced = False

        def report(stage: str, done: float, total: float) -> None:
            nonlocal bars, announced
            if stage == DOWNLOADING and not announced:
                announced = True
                note("Downloading the encoder (90 MB, once).")
            if sys.stderr.isatty():
                bars = bars or stack.enter_context(_bars())
                bars.update(bars.task_ids[0], description=stage, completed=done, total=total or None)

        yield report


ON_STDERR = Reporter(note, warn, progress_bar)


def _bars() -> "Bars":
    from rich.console import Console
    from rich.progress import Progress as Bars

    bars = Bars(console=Console(stderr=True), transient=True, refresh_per_second=5, redirect_stdout=False)
    bars.add_task("", total=None)
    return bars
