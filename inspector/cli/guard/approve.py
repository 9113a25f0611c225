"""`m3inspect approve`."""

from pathlib import Path

import click

from inspector.api.approve import approve_attempts
from inspector.cli.options.common import (
    RunOptions,
    filter_option,
    json_option,
    media_option,
    run_argument,
    unaligned_run_options,
)
from inspector.cli.options.gold import annotator_option
from inspector.cli.options.rules import needs
from inspector.cli.output import ON_STDERR, print_json
from inspector.core.settings import load_settings
from inspector.core.text.safe_text import counted, one_line

_HEADINGS = {
    "new": "new",
    "alternative": "accepted as an alternative",
    "freed": "right",
    "unchanged": "unchanged",
}


@click.command("approve")
@run_argument
@click.option("--task", metavar="ID", help="Only this task's attempts.")
@click.option("--trial", metavar="N", help="Only this trial of the task.")
@filter_option
@click.option(
    "--replace", is_flag=True, help="Replace what the gold demands of these tasks, instead of adding."
)
@click.option("--dry-run", is_flag=True, help="Say what would be demanded, and save nothing.")
@annotator_option
@media_option
@unaligned_run_options
@json_option
def command(
    run: Path,
    task: str | None,
    trial: str | None,
    query: str | None,
    replace: bool,
    dry_run: bool,
    annotator: str | None,
    media: tuple[Path, ...],
    options: RunOptions,
    as_json: bool,
) -> int:
    """Make a gold from good attempts, or extend one. It demands their changes and answers, not routes."""
    needs("--trial", "--task")
    if (gold := options.gold or load_settings(run, options.config).gold) is None:
        raise click.UsageError("Name the gold to make or extend with --gold.")
    workspace = options.open([run], media, to_approve=True)
    done = approve_attempts(
        workspace,
        gold,
        ON_STDERR,
        task,
        trial,
        query,
        in_place_of_gold=replace,
        dry_run=dry_run,
        annotator=annotator,
    )
    if as_json:
        print_json(done.as_json())
        return 0
    for key, effect, sentences in done.approvals:
        click.echo("\n  ".join(one_line(line, 1000) for line in (f"{key}: {_HEADINGS[effect]}", *sentences)))
    undo = f" `m3inspect edit {gold} --undo` takes that back." if done.changed and not dry_run else ""
    click.echo(
        one_line(
            f"{'Would change' if dry_run else 'Changed'} {counted(done.changed, 'task')} of {gold}.{undo}",
            2000,
        )
    )
    return 0
