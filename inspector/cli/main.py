"""Chooses the command, and turns every error into a message and an exit code."""

import atexit
import difflib
import gc
import io
import os
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from inspector.cli.sections import write_options
from inspector.core.errors import InspectorError, lack_of_space, show_warnings_with
from inspector.core.text.safe_text import visible
from inspector.core.version import __version__

_DEFAULT = "open"
_CRASH_EXIT_CODE = 70  # EX_SOFTWARE of sysexits.h
GROUPS = {
    "look": ("Look at a run", (_DEFAULT, "demo", "diagnose", "score", "show", "mismatches", "convert")),
    "guard": ("Guard against regressions", ("approve", "compare", "record", "playback")),
    "gold": ("Fix the gold", ("lint", "edit", "review", "curate")),
    "run": ("Run and judge", ("run", "replay", "judge", "tools", "toolbox")),
    "learn": ("Learn from failures", ("attribute", "learn", "lessons", "ablate")),
    "setup": ("Set up", ("doctor", "cache", "completion")),
}
"""Each folder of commands, with its heading in `--help`."""
_COMMANDS = {one: f"inspector.cli.{folder}.{one}" for folder, (_, names) in GROUPS.items() for one in names}


class _Commands(click.Group):
    """The group of all commands. It imports only the one that is called, and `open` is the default."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(_COMMANDS[cmd_name]).command
        # Click would cut the first sentence short to keep it on one line.
        command.short_help = command.get_short_help_str(limit=200)
        command.format_options = partial(write_options, command)  # type: ignore[method-assign]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, names in GROUPS.values():
            found = {name.ljust(width): self.get_command(ctx, name) for name in names}
            with formatter.section(heading):
                formatter.write_dl([(name, one.short_help or "") for name, one in found.items() if one])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*_COMMANDS, "--version", *ctx.help_option_names):
            near = difflib.get_close_matches(args[0], _COMMANDS, n=1)
            if near and args[0].isalpha() and not Path(args[0]).exists() and not ctx.resilient_parsing:
                ctx.fail(f"{args[0]} is neither a file nor a command. Did you mean `{near[0]}`?")
            args = [_DEFAULT, *args]
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _warn_of_repeats(ctx, command, rest)
        return name, command, rest

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """Completes commands and files. A shell cannot mix our words with its files, so we list both."""

        if not (found := super().shell_complete(ctx, incomplete)):
            return [CompletionItem(incomplete, type="file")]
        files = sorted(Path().glob(f"{incomplete}*")) if incomplete.isalpha() else []
        return [*found, *(CompletionItem(f"{file}{'/' * file.is_dir()}") for file in files)]


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="FILE... | COMMAND [ARGS]...",
)
@click.version_option(__version__, message="m3inspect %(version)s")
def commands() -> None:
    """See where an agent left the gold path, and why.

    \b
      m3inspect runs/gpt5.jsonl    opens a run beside its gold
      m3inspect demo               opens the samples

    Exit codes: 0 fine, 1 a check failed, 2 bad usage or input, 3 an outside service failed, 70 a bug.
    """


def _warn(message: str) -> None:
    click.echo(visible(f"warning: {message}"), err=True)


def _warn_of_repeats(parent: click.Context, command: click.Command, args: list[str]) -> None:
    """Click silently keeps only the last value of an option that is given twice."""
    # A usage error is left to the parse that follows.
    with suppress(click.UsageError):
        _, _, used = command.make_parser(click.Context(command, parent)).parse_args(list(args))
        for option in dict.fromkeys(used):
            if used.count(option) > 1 and not option.multiple and not getattr(option, "is_flag", False):
                _warn(f"{option.opts[0]} is given {used.count(option)} times, and only the last counts.")


def main() -> None:
    # Importing and indexing make many objects and little garbage, and exiting need not look at them again.
    gc.set_threshold(400_000, 10, 100)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    show_warnings_with(_warn)
    try:
        code = commands.main(prog_name="m3inspect", standalone_mode=False)
        if sys.stdout:
            with suppress(BrokenPipeError):
                sys.stdout.flush()
    except click.Abort:
        code = 130
    except Exception as error:
        message, code = _explained(error)
        with suppress(OSError):
            click.echo(visible(message), err=True)
        _drop_unwritten_output()
    sys.exit(code)


def _explained(error: Exception) -> tuple[str, int]:
    """The message and the exit code."""
    if isinstance(error, click.ClickException):
        error.show(message := io.StringIO())
        return message.getvalue().rstrip("\n"), error.exit_code
    if expected := error if isinstance(error, InspectorError) else lack_of_space(error):
        return f"error: {expected}", expected.exit_code
    from inspector.core.storage.crash_log import report_crash

    return f"error: {report_crash(error)}", _CRASH_EXIT_CODE


def _drop_unwritten_output() -> None:
    """Python would try once more as it exits, and then print a traceback and change the exit code."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
