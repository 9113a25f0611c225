"""`m3inspect toolbox`."""

from pathlib import Path

import click

from inspector.core.settings import TOOLBOX


@click.command("toolbox")
@click.argument("name", type=click.Choice(TOOLBOX))
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="The folder that it is confined to. [default: the current one]",
)
def command(name: str, root: Path) -> int:
    """Start one bundled MCP server on standard input and output."""
    from inspector.toolbox.server import build

    build(name, root).run()
    return 0
