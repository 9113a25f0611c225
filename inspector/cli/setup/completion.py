"""`m3inspect completion`."""

import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    bash, zsh:  eval "$(m3inspect completion bash)"
    fish:       m3inspect completion fish | source
    """
    kind = get_completion_class(shell)
    assert kind
    click.echo(kind(context.find_root().command, {}, "m3inspect", "_M3INSPECT_COMPLETE").source())
