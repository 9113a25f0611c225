"""`m3inspect FILE…`: the inspector."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import FILE, RunOptions, media_option, memory_option, run_options
from inspector.cli.options.gold import annotator_option, blind_option
from inspector.cli.output import ON_STDERR
from inspector.core.errors import InputError
from inspector.formats.files.source import STDIN
from inspector.workspace.task_lookup import find_task, find_task_in_any, require_task
from inspector.workspace.workspace import Workspace

task_option = click.option("--task", metavar="ID", help="The task to open first.")


@click.command("open")
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
@task_option
@media_option
@memory_option
@annotator_option
@blind_option
@run_options
def command(
    files: tuple[Path, ...],
    task: str | None,
    media: tuple[Path, ...],
    memory: Path | None,
    annotator: str | None,
    blind: bool,
    options: RunOptions,
) -> int:
    """Open runs beside their gold, or a gold file alone (the default).

    A run is a file of any known format, a folder, or - for standard input.
    Without a terminal, print each run's scores instead.
    """
    return inspect(files, task, media, options, annotator, blind, memory)


def inspect(
    files: Sequence[Path],
    task: str | None,
    media: Sequence[Path],
    options: RunOptions,
    annotator: str | None = None,
    blind: bool = False,
    memory: Path | None = None,
) -> int:
    thresholds = options.thresholds
    piped = sys.stdin is not None and not sys.stdin.isatty() and STDIN in (*files, options.gold)
    keyboard = _terminal() if piped and sys.stdout.isatty() else None
    interactive = keyboard is not None or (
        sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    )
    workspace = _first_look(files, task, media, options) if interactive else options.open(files)
    if not interactive:
        ON_STDERR.opened_to_score(workspace)
    first = find_task_in_any(workspace.runs or workspace.files, task, workspace.gold) if task else None
    if not interactive:
        from inspector.api.score import open_judge_scores, score_report
        from inspector.cli.look.score import print_scores

        option_rules.warn_unused(
            "without a terminal", "--task", "--media", "--memory", "--annotator", "--blind"
        )
        for n, run in enumerate(workspace.scored_runs()):
            scores = score_report(open_judge_scores(workspace, run, ON_STDERR), ON_STDERR, thresholds)
            click.echo(nl=n > 0)
            print_scores(scores)
        return 0

    if keyboard is not None:
        os.dup2(keyboard, sys.stdin.fileno())
        os.close(keyboard)

    # Textual paints on a timer, which by default adds up to 17 ms to every key.
    os.environ.setdefault("TEXTUAL_FPS", "250")
    from inspector.tui.app import InspectorApp
    from inspector.tui.graphics import probe_graphics

    app = InspectorApp(
        workspace.with_memory(memory) if memory else workspace,
        thresholds,
        first,
        lexical_fallback=options.encoder is None,
        graphics=probe_graphics(),
        annotator=annotator,
        blind=blind,
    )
    app.open_whole = partial(options.open, files, media)
    app.run()
    if app.failure:
        raise app.failure
    return app.return_code or 0


def _first_look(
    files: Sequence[Path], task: str | None, media: Sequence[Path], options: RunOptions
) -> Workspace:
    """From the files' first records alone, where those hold both sides of the task that opens."""
    # A pipe can be read only once.
    if all(path.is_file() for path in (*files, *filter(None, [options.gold]))):
        with suppress(InputError):
            workspace = options.open(files, media, head=True)
            file = (*workspace.runs, *workspace.files)[0]
            if task:
                # Only the whole file can tell which id a part belongs to.
                require_task(file, task)
            key = find_task(file, task) if task else next(iter(file.summaries))
            is_alone = len(workspace.files) == 1 and not workspace.passed_over
            if (
                is_alone
                or workspace.has_both(file, key)
                or not (workspace.is_partial or workspace.passed_over)
            ):
                return workspace
    return options.open(files, media)


def _terminal() -> int | None:
    """The terminal's input, for when standard input brings the run. macOS cannot poll /dev/tty itself."""
    if sys.platform == "win32":
        return None
    for name in (os.ttyname(sys.stdout.fileno()), "/dev/tty"):
        with suppress(OSError):
            return os.open(name, os.O_RDWR | os.O_NOCTTY)
    return None
