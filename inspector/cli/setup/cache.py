"""`m3inspect cache`."""

import click

from inspector.cli.options.common import json_option
from inspector.cli.output import print_json
from inspector.core.errors import os_errors_as
from inspector.core.storage.cache import Cache
from inspector.core.text.safe_text import one_line


@click.command("cache")
@click.option("--clear", is_flag=True, help="Delete it. That costs time only: none of your work is in it.")
@json_option
def command(clear: bool, as_json: bool) -> None:
    """Show or clear the cache of embeddings and alignments."""
    cache = Cache()
    with os_errors_as(str(cache.path)):
        if clear:
            cache.clear()
        counts = cache.counts()
        size = cache.path.stat().st_size if cache.path.exists() else 0
    if as_json:
        print_json({"path": str(cache.path), "bytes": size, "limit": cache.limit, "entries": counts})
        return
    click.echo(one_line(str(cache.path)))
    click.echo(f"{size / 1e6:,.1f} MB of at most {cache.limit / 1e6:,.0f} MB (M3INSPECT_CACHE_MB sets that)")
    click.echo(f"{counts['embeddings']:,} embeddings, {counts['alignments']:,} alignments")
