"""`m3inspect mismatches`."""

from collections.abc import Iterator
from pathlib import Path

import click
from rich.text import Text

from inspector.api.mismatches import find_mismatches, mismatches_json
from inspector.cli.options.common import RunOptions, json_option, run_argument, run_options
from inspector.cli.output import ON_STDERR, console, print_all, print_json
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import one_line
from inspector.scoring.mismatches import Mismatch
from inspector.scoring.text.mismatches import LEGEND, example_line, mismatch_line, mismatches_header

_PRINTED = 20
_EXAMPLES = 2
_INDENT = " " * 8
_OTHER_MISTAKES = "`m3inspect diagnose RUN` also finds missing and extra calls, and lost attempts."


@click.command("mismatches")
@run_argument
@click.option("--cosmetic", is_flag=True, help="Include cosmetic differences.")
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help=f"How many. [default: {_PRINTED}; all with --json]"
)
@run_options
@json_option
def command(run: Path, cosmetic: bool, top: int | None, options: RunOptions, as_json: bool) -> None:
    """Print a run's argument mistakes, costliest first."""
    thresholds, workspace = options.thresholds, options.open([run])
    mismatches = find_mismatches(workspace, ON_STDERR, thresholds, cosmetic)
    if as_json:
        print_json(mismatches_json(workspace, mismatches[:top]))
    else:
        print_all(_lines(mismatches, top or _PRINTED, workspace.encoder_name, console().width))


def _lines(mismatches: list[Mismatch], top: int, encoder: str, width: int) -> Iterator[Text]:
    if not mismatches:
        yield Text(f"No argument mistakes (encoder {one_line(encoder)}).")
        yield Text(_OTHER_MISTAKES, TERMINAL.muted)
        return
    yield mismatches_header(width, TERMINAL)
    for mismatch in mismatches[:top]:
        yield mismatch_line(mismatch, width, TERMINAL)
        # Trials of one task mostly repeat each other, so each example is of another task.
        by_task = {example.key.id: example for example in reversed(mismatch.examples)}
        for example in [one for one in mismatch.examples if by_task[one.key.id] is one][:_EXAMPLES]:
            yield Text.assemble(_INDENT, example_line(example, width - len(_INDENT), TERMINAL))
    if len(mismatches) > top:
        yield Text(f"… and {len(mismatches) - top:,} more; --top N shows them.")
    yield Text(
        f"\n{LEGEND}\nencoder {one_line(encoder)}; `m3inspect show RUN --task ID` shows a task.\n"
        + _OTHER_MISTAKES,
        TERMINAL.muted,
    )
