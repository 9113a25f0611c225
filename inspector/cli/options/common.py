"""The options that every command on a run shares."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from inspector.align.alignment import Thresholds
from inspector.core.settings import PAIR_BY
from inspector.formats.registry import NAMES
from inspector.workspace.workspace import Workspace

# Whether a file can be read is left to the reader, whose messages say more.
FILE = click.Path(path_type=Path, readable=False)

ALIGNMENT_FLAGS = ("--encoder", "--tau-weak", "--tau-strong")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
filter_option = click.option(
    "--filter",
    "query",
    metavar="TERMS",
    help="Only the tasks that match, as in the app: 'is:wrong type:travel tool:crop recall<0.5 -word'.",
)
media_option = click.option(
    "--media",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A further folder that holds images. Can be repeated.",
)
memory_option = click.option(
    "--memory",
    type=FILE,
    metavar="DIR",
    help="The memory. [default: m3inspect.lessons beside the settings]",
)
settings_option = click.option(
    "--config", type=FILE, help="The settings. [default: the nearest m3inspect.toml]"
)
replace_option = click.option(
    "--force", is_flag=True, help="Replace a file even if it is not this command's own earlier output."
)
run_argument = click.argument("run", type=FILE)

_READING = (
    click.option(
        "--format",
        type=click.Choice(NAMES),
        metavar="NAME",
        help=f"The run's format: {', '.join(NAMES)}. [default: told by its content]",
    ),
    click.option(
        "--encoding", metavar="NAME", help="The encoding of a file that is not Unicode, such as cp1252."
    ),
    click.option(
        "--strict", is_flag=True, help="Refuse a file with a broken record, instead of skipping it."
    ),
)
encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    help="A sentence-transformers model, a folder with one, or `lexical`. [default: all-MiniLM-L6-v2]",
)
_THRESHOLDS = (
    click.option(
        "--tau-weak", default=Thresholds.weak, show_default=True, help="The least similarity of a pair."
    ),
    click.option(
        "--tau-strong",
        default=Thresholds.strong,
        show_default=True,
        help="The least similarity of a strong pair.",
    ),
)
_SHARED = (
    click.option(
        "--gold", type=FILE, help="The gold file. [default: from the settings, in the run, or near it]"
    ),
    click.option(
        "--config", type=FILE, help="The settings. [default: the nearest m3inspect.toml above the run]"
    ),
    click.option(
        "--pair-by", type=click.Choice(PAIR_BY), help="What pairs a trajectory with its gold. [default: id]"
    ),
    *_READING,
)


@dataclass(frozen=True)
class RunOptions:
    """The values of the options that say how runs are read, paired with gold and scored."""

    gold: Path | None
    config: Path | None
    strict: bool
    encoder: str | None = None
    tau_weak: float = Thresholds.weak
    tau_strong: float = Thresholds.strong
    format: str | None = None
    encoding: str | None = None
    pair_by: str | None = None
    introduction: str = ""

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.tau_weak, self.tau_strong)

    def open(self, files: Sequence[Path], media: Sequence[Path] = (), **purpose: Any) -> Workspace:
        opening = {name: value for name, value in vars(self).items() if not name.startswith("tau_")}
        return Workspace.open(files, media=media, **opening, **purpose)


def reading_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `format`, `encoding` and `strict` to a command that needs no gold."""
    for option in reversed(_READING):
        option(function)
    return function


def grouped_options(
    function: Callable[..., Any], name: str, kind: type[Any], options: Sequence[Callable[..., Any]]
) -> Callable[..., Any]:
    """Adds the options to a command, which receives them under `name` as one dataclass of this kind."""

    @functools.wraps(function)
    def gathered(**values: Any) -> Any:
        group = kind(**{field.name: values.pop(field.name) for field in fields(kind) if field.name in values})
        return function(**{name: group}, **values)

    for option in reversed(options):
        option(gathered)
    return gathered


def run_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the shared options to a command, which receives them as `options`."""
    return grouped_options(function, "options", RunOptions, (*_SHARED, encoder_option, *_THRESHOLDS))


def unaligned_run_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """`run_options` for a command that aligns no calls, and so takes no encoder or thresholds."""
    return grouped_options(function, "options", RunOptions, _SHARED)
