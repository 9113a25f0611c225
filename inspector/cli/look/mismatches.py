"""`m3inspect mismatches`."""

from pathlib import Path

import click

from inspector.api.mismatches import find_mismatches, mismatches_json
from inspector.cli.options.common import RunOptions, json_option, run_argument, run_options
from inspector.cli.output import ON_STDERR, console, print_all, print_json
from inspector.core.text.palette import TERMINAL
from inspector.scoring.text.mismatches import mismatches_sheet

_PRINTED = 20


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
        print_all(
            mismatches_sheet(mismatches, top or _PRINTED, workspace.encoder_name, console().width, TERMINAL)
        )
