"""The options that every command on a run shares."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from inspector.align.alignment import Thresholds
from inspector.cli.output import note, warn
from inspector.workspace import Workspace

# Whether a file can be read is left to the reader, whose messages say more.
FILE = click.Path(path_type=Path, readable=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
run_argument = click.argument("run", type=FILE)

_SHARED = (
    click.option(
        "--gold", type=FILE, help="The gold file. [default: from the settings, else found near the run]"
    ),
    click.option(
        "--config", type=FILE, help="The settings. [default: the nearest m3inspect.toml above the run]"
    ),
    click.option(
        "--encoder",
        metavar="NAME",
        help="A sentence-transformers model, a folder with one, or `lexical`. [default: all-MiniLM-L6-v2]",
    ),
    click.option(
        "--tau-weak", default=Thresholds.weak, show_default=True, help="The least similarity of a pair."
    ),
    click.option(
        "--tau-strong",
        default=Thresholds.strong,
        show_default=True,
        help="The least similarity of a strong pair.",
    ),
    click.option(
        "--strict", is_flag=True, help="Refuse a file with a broken record, instead of skipping it."
    ),
)


@dataclass(frozen=True)
class RunOptions:
    gold: Path | None
    config: Path | None
    encoder: str | None
    tau_weak: float
    tau_strong: float
    strict: bool

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.tau_weak, self.tau_strong)

    def open(self, files: Sequence[Path], media: Sequence[Path] = ()) -> Workspace:
        return Workspace.open(
            files, gold=self.gold, config=self.config, encoder=self.encoder, media=media, strict=self.strict
        )

    def open_to_score(self, files: Sequence[Path]) -> Workspace:
        """Insists on gold, and says which it is and what was noticed while reading."""
        workspace = self.open(files)
        gold = workspace.require_gold()
        if not workspace.runs:
            note(f"gold: {gold.path}, scored against itself")
        elif self.gold is None:
            note(f"gold: {gold.path} ({workspace.gold_origin})")
        for warning in workspace.warnings():
            warn(warning)
        return workspace


def run_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the shared options to a command, which receives them as `options`."""

    @functools.wraps(function)
    def gathered(**values: Any) -> Any:
        options = RunOptions(**{field.name: values.pop(field.name) for field in fields(RunOptions)})
        return function(options=options, **values)

    for option in reversed(_SHARED):
        option(gathered)
    return gathered
