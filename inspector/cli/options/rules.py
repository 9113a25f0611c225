"""Keeps options from being silently ignored. Call these first in a command, with flags as they are typed.

An option is refused where going on would not do what was asked, and warned of where it is merely idle.
"""

import click
from click.core import ParameterSource

from inspector.cli.output import warn


def given(*flags: str) -> list[str]:
    """Those of the flags that are on the command line."""
    context = click.get_current_context()
    names = {flag: option.name or "" for option in context.command.params for flag in option.opts}
    return [f for f in flags if context.get_parameter_source(names.get(f, "")) is ParameterSource.COMMANDLINE]


def needs(flag: str, *alternatives: str) -> None:
    """Refuses `flag` unless one of the alternatives is given too."""
    if given(flag) and not given(*alternatives):
        raise click.UsageError(f"{flag} needs {_listed(alternatives, 'or')}.")


def at_most_one(*flags: str) -> None:
    """Refuses any two of the flags together."""
    if len(found := given(*flags)) > 1:
        raise click.UsageError(f"{found[0]} and {found[1]} cannot be combined.")


def excludes(flag: str, *others: str) -> None:
    """Refuses `flag` together with any of the others."""
    for other in others:
        at_most_one(flag, other)


def warn_unused(when: str, *flags: str) -> None:
    """Warns that those of the flags that are given do nothing. `when` is such as "without --run"."""
    if found := given(*flags):
        warn(f"{_listed(tuple(found), 'and')} {'has' if len(found) == 1 else 'have'} no effect {when}.")


def _listed(flags: tuple[str, ...], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, (", ".join(flags[:-1]), flags[-1])))
