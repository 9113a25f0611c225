"""`m3inspect tools`."""

import asyncio
from pathlib import Path

import click

from inspector.cli.options import serving
from inspector.cli.options.common import json_option
from inspector.cli.output import note, print_json, warn
from inspector.core.errors import InspectorError
from inspector.core.schemas import save_schemas
from inspector.core.settings import FILE_NAME, Settings
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import ToolSchema


@click.command("tools")
@serving.config_option
@serving.yes_option
@json_option
def command(config: Path | None, yes: bool, as_json: bool) -> int:
    """List the servers' tools, and save their schemas beside the settings."""
    settings = serving.load_settings_with_consent(Path(FILE_NAME), config, yes)
    tools, failures = serving.run_interruptibly(_list(settings))
    if as_json:
        print_json([tool.as_json() for tool in tools])
    else:
        names = [one_line(tool.name) for tool in tools]
        for name, tool in zip(names, tools, strict=True):
            access = "reads " if tool.read_only else "writes"
            click.echo(f"{name:<{max(map(len, names))}}  {access}  {one_line(tool.description, 70)}")
    if tools and settings.path:
        note(f"{counted(len(tools), 'tool')} saved in {save_schemas(settings.path.parent, tools)}")
    for failure in failures:
        note(f"error: {failure}")
    return max((failure.exit_code for failure in failures), default=0)


async def _list(settings: Settings) -> tuple[list[ToolSchema], list[InspectorError]]:
    """One server that fails does not hide the others."""
    from inspector.execute.host import Host

    async with Host.from_settings(settings, warn) as host:

        async def listing(name: str) -> list[ToolSchema] | InspectorError:
            try:
                return await host.tools([name])
            except InspectorError as error:
                return error

        lists = await asyncio.gather(*map(listing, host.servers))
    tools = [tool for found in lists if isinstance(found, list) for tool in found]
    return tools, [found for found in lists if isinstance(found, InspectorError)]
