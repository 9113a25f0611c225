"""`m3inspect show`."""

from itertools import chain, islice
from pathlib import Path

import click
from rich.text import Text

from inspector.api.show import ShownTask, show_task
from inspector.attempt.open_task import OpenTask
from inspector.attempt.text.check_result import check_view
from inspector.attempt.text.resources import resources_sheet
from inspector.attempt.text.task_sheet import task_sheet
from inspector.attempt.transcript.search import find_excerpts
from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import (
    ALIGNMENT_FLAGS,
    FILE,
    RunOptions,
    filter_option,
    json_option,
    media_option,
    replace_option,
    run_argument,
    run_options,
)
from inspector.cli.output import ON_STDERR, console, note, print_all, print_json
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import SIDES, Side
from inspector.diagnosis.text import headline
from inspector.formats.check_result import verdict_of
from inspector.workspace.task_lookup import find_trials


@click.command("show")
@run_argument
@click.option(
    "--task",
    metavar="ID",
    help="The task to show. [default: the only one, or the first that --filter matches]",
)
@click.option("--trial", metavar="N", help="Which of the task's trials. [default: the first]")
@filter_option
@click.option("--results", is_flag=True, help="Add results, reasoning, replies and resources.")
@click.option("--transcript", is_flag=True, help="Print the whole attempt in order. It needs no gold.")
@click.option("--side", type=click.Choice(SIDES), help="Whose transcript to print. [default: model]")
@click.option("--find", metavar="TEXT", help="List where the transcripts have this text, in any case.")
@click.option("--html", type=FILE, metavar="FILE", help="Write the attempt as one self-contained page.")
@replace_option
@media_option
@run_options
@json_option
def command(
    run: Path,
    task: str | None,
    query: str | None,
    trial: str | None,
    results: bool,
    transcript: bool,
    side: Side | None,
    find: str | None,
    html: Path | None,
    force: bool,
    media: tuple[Path, ...],
    options: RunOptions,
    as_json: bool,
) -> None:
    """Print one task: its diagnosis and gold beside model, or the whole attempt in order."""
    option_rules.needs("--side", "--transcript")
    option_rules.needs("--force", "--html")
    option_rules.excludes("--find", "--transcript", "--html")
    if find is not None:
        option_rules.warn_unused("with --find", "--results", "--media", *ALIGNMENT_FLAGS)
        _show_excerpts(run, task, trial, query, find, options, as_json)
        return
    if transcript or as_json:
        option_rules.warn_unused("with --transcript" if transcript else "with --json", "--results")
    if transcript and not html:
        option_rules.warn_unused("with --transcript", *ALIGNMENT_FLAGS, "--media")
    thresholds, workspace = options.thresholds, options.open([run], media)
    needs_gold = not transcript and (as_json or not html)
    shown = show_task(workspace, ON_STDERR, thresholds, task, trial, needs_gold, html, force, query)
    if as_json:
        print_json(shown.as_json(transcript, side))
    elif transcript:
        _print_transcript(shown, side)
    elif shown.explanation:
        _print_sheet(shown, results)


def _print_sheet(shown: ShownTask, results: bool) -> None:
    workspace, attempt = shown.workspace, shown.attempt
    file, width = workspace.scored_runs()[0], console().width
    sides = workspace.sides(file, shown.key)
    opened = OpenTask(
        shown.key, sides, file.name, shown.explanation, workspace.encoder_name, diagnosis=attempt.diagnosis
    )
    print_all(task_sheet(opened, attempt, width, TERMINAL, results))
    if (verdict := verdict_of(file, attempt.key)).passed is not None or verdict.harness_error:
        print_all(["", check_view(verdict, TERMINAL)])
    if results:
        print_all(resources_sheet(opened, workspace.roots, width, TERMINAL))


def _print_transcript(shown: ShownTask, side: Side | None) -> None:
    transcript = shown.transcript(side)
    whose = "gold" if transcript.side == "gold" else one_line(shown.workspace.scored_runs()[0].name)
    title = Text(f"{one_line(str(shown.key))} · {whose}", "bold")
    if transcript.diagnosis and transcript.diagnosis.status:
        title = Text.assemble(title, " · ", headline(transcript.diagnosis, TERMINAL))
    print_all([title, ""])
    lines = transcript.lines(console().width, TERMINAL)
    # Rich takes as long to set up one print as to write many lines.
    print_all(iter(lambda: Text("\n").join(islice(lines, 500)), Text()), wrap=False)


def _show_excerpts(
    run: Path,
    task: str | None,
    trial: str | None,
    query: str | None,
    phrase: str,
    options: RunOptions,
    as_json: bool,
) -> None:
    if not phrase.strip():
        raise click.UsageError("--find needs a text to look for.")
    option_rules.needs("--trial", "--task")
    workspace = options.open([run])
    file = workspace.scored_runs()[0]
    ON_STDERR.warnings(file.warnings)
    keys = list(file.summaries) if task is None else find_trials(file, task, trial, workspace.gold)
    if query:
        from inspector.api.filtering import matching_attempts

        keys = matching_attempts(workspace, ON_STDERR, query, options.thresholds, task, trial)
    excerpts = find_excerpts(file, keys, phrase)
    if as_json:
        print_json([excerpt.as_json() for excerpt in excerpts])
    elif first_found := next(excerpts, None):
        print_all((excerpt.line(TERMINAL) for excerpt in chain([first_found], excerpts)), wrap=False)
    else:
        note(f"“{phrase}” is in none of {counted(len(keys), 'transcript')}.")
