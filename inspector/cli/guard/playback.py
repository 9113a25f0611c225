"""`m3inspect playback`."""

import json
import sys
from pathlib import Path

import click

from inspector.cli.guard.record import task_option
from inspector.cli.options.common import run_argument
from inspector.cli.output import warn
from inspector.core.schemas import find_schemas
from inspector.execute.recording.playback import Playback, serve
from inspector.formats.opening import open_run
from inspector.workspace.task_lookup import choose_task, require_task


@click.command("playback")
@run_argument
@task_option
@click.option("--trial", metavar="N", help="The trial to play. [default: the task's first]")
@click.option("--name", help="The server to play, where the attempt has several.")
def command(run: Path, task: str | None, trial: str | None, name: str | None) -> int:
    """Stand in for an MCP server: answer each call with its recorded result."""
    file = open_run(run)
    for warning in file.warnings:
        warn(warning)
    if task is not None:
        # A part of an id could play another task's results to a task that was never recorded.
        require_task(file, task)
    playback = Playback(file, choose_task(file, task, trial, None), find_schemas(run))
    for response in serve(playback, playback.choose_server(name), sys.stdin.buffer):
        click.echo(json.dumps(response))
    return 0
