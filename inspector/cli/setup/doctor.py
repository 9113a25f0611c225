"""`m3inspect doctor`."""

import sys
from pathlib import Path

import click
from rich.text import Text

from inspector.api.doctor import Checkup
from inspector.cli.options import rules as option_rules
from inspector.cli.options import serving
from inspector.cli.options.common import FILE, RunOptions, encoder_option, json_option, unaligned_run_options
from inspector.cli.output import print_all, print_json, progress_bar
from inspector.core.text import signs
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import one_line

_SIGNS = {
    "ok": (signs.RIGHT, TERMINAL.strong),
    "note": (signs.NOT_COUNTED, TERMINAL.muted),
    "failed": (signs.WRONG, TERMINAL.bad),
}


@click.command("doctor")
@click.argument("run", type=FILE, required=False)
@serving.yes_option
@unaligned_run_options
@encoder_option
@json_option
def command(run: Path | None, yes: bool, options: RunOptions, as_json: bool) -> int:
    """Check a run's gold, the encoder, images, servers and models. Exit 1 if any fails.

    Each model gets up to five short requests: a plain one, a tool call with its result, and an image.
    """
    if run is None:
        option_rules.warn_unused("without a run", "--gold", "--pair-by", "--format", "--encoding", "--strict")
    checks = Checkup()
    with checks.trying("gold"):
        if run is None:
            checks.note("gold", "name a run to see which gold it gets")
        else:
            checks.files(options.open([run]))
    with checks.trying("encoder"), progress_bar() as progress:
        checks.encoder(options.encoder, progress)
    with checks.trying("cache"):
        checks.cache()
    with checks.trying("images"):
        _check_terminal(checks)
    serving.run_interruptibly(checks.settings(run, options.config, yes))
    if as_json:
        print_json([check._asdict() for check in checks])
    else:
        width = max(len(one_line(check.name, 30)) for check in checks)
        lines = (
            Text.assemble(
                _SIGNS[status], (f" {one_line(name, 30):<{width}}  ", "bold"), one_line(message, 1000)
            )
            for name, status, message in checks
        )
        print_all(lines, wrap=False)
    return int(any(check.status == "failed" for check in checks))


def _check_terminal(checks: Checkup) -> None:
    if not sys.stdout.isatty():
        checks.note("images", "not checked, because this is no terminal")
        return
    from inspector.tui.graphics import probe_graphics

    if graphics := probe_graphics():
        checks.ok("images", f"{graphics.protocol} graphics")
    else:
        checks.note("images", "half blocks; sharp images need sixel or kitty graphics, outside tmux")
