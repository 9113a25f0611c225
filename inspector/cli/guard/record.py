"""`m3inspect record`."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.core.storage.output_file import require_json_name
from inspector.core.text.safe_text import visible
from inspector.execute.recording.relay import HttpRelay, relay_program

if TYPE_CHECKING:
    from inspector.execute.recording.recorder import Recorder

task_option = click.option(
    "--task", metavar="ID", envvar="M3INSPECT_TASK", show_envvar=True, help="The task's id."
)


@click.command("record", context_settings={"allow_interspersed_args": False})
@click.argument("server", nargs=-1, required=True)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The run to add to."
)
@task_option
@click.option(
    "--trial", metavar="N", envvar="M3INSPECT_TRIAL", show_envvar=True, help="The attempt at the task."
)
@click.option(
    "--question", default="", envvar="M3INSPECT_QUESTION", show_envvar=True, help="What the user asked."
)
@click.option("--name", help="The server's name in the record. [default: the one that it gives itself]")
@click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="For a URL. $VARIABLES are filled in.")
def command(
    server: tuple[str, ...],
    out: Path,
    task: str | None,
    trial: str | None,
    question: str,
    name: str | None,
    header: tuple[str, ...],
) -> int:
    """Stand in for an MCP server: pass every message on, and record the calls.

    SERVER is the server's command after `--`, or its URL.
    """
    is_url = len(server) == 1 and server[0].startswith(("http://", "https://"))
    if header and not (is_url and all(":" in one for one in header)):
        raise click.UsageError("--header is written 'NAME: VALUE', and needs a URL as the server.")
    if name and "/" in name:
        raise click.UsageError("--name cannot hold a `/`.")
    if not out.exists():
        require_json_name(out)
    pairs = (os.path.expandvars(one).partition(":") for one in header)
    headers = {key.strip(): value.strip() for key, _, value in pairs}

    def make_recorder() -> "Recorder":
        from inspector.execute.recording.attempt_file import AttemptFile
        from inspector.execute.recording.recorder import Recorder
        from inspector.execute.servers.entry import Server

        keys = Server("", args=server, env=os.environ, headers=headers).own_keys()
        own = task or f"session-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        file = AttemptFile(out, own, int(trial) if trial and trial.isdecimal() else trial, question)
        return Recorder(
            file, name, keys, bool(task), lambda words: click.echo(visible(f"warning: {words}"), err=True)
        )

    if not is_url:
        return relay_program(server, make_recorder)
    HttpRelay(server[0], headers, make_recorder()).run()
    return 0
