"""`m3inspect convert`."""

import math
from pathlib import Path

import click

from inspector.cli.options.common import FILE, reading_options
from inspector.cli.output import ON_STDERR, print_json, warn
from inspector.core.jsontext import leaves
from inspector.formats.converted import whole_record
from inspector.formats.folders import join_runs
from inspector.formats.opening import ReadOptions
from inspector.formats.repeated_ids import as_trials
from inspector.formats.run import listed


@click.command("convert")
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON list instead of a line a record.")
def command(
    files: tuple[Path, ...], format: str | None, encoding: str | None, strict: bool, as_json: bool
) -> None:
    """Print files of any format as native JSON Lines.

    The files and folders are one run; - is standard input.
    """
    reading = ReadOptions(strict, format, encoding)
    run = join_runs([reading.open(path) for path in dict.fromkeys(files)])
    run = run if run.is_gold else as_trials(run)
    ON_STDERR.warnings(run.warnings)
    held, not_finite = [], []
    for key in run.summaries:
        record = whole_record(run, key)
        if any(isinstance(value, float) and not math.isfinite(value) for _, value in leaves(record)):
            not_finite.append(key)
        if as_json:
            held.append(record)
        else:
            print_json(record)
    if as_json:
        print_json(held)
    if not_finite:
        warn(f"JSON has no NaN or Infinity, so they became strings in {listed(not_finite)}.")
