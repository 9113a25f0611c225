"""The argument and options that the commands on a gold file share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from inspector.cli.options.common import (
    FILE,
    RunOptions,
    grouped_options,
    media_option,
    reading_options,
    settings_option,
)
from inspector.cli.output import ON_STDERR, note
from inspector.formats.converted import embedded_gold
from inspector.formats.run import Run
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.workspace import Workspace

annotator_option = click.option(
    "--annotator",
    metavar="NAME",
    help="Who is at work. [default: git's user name, else the login]",
)
blind_option = click.option("--blind", is_flag=True, help="Hide others' verdicts and judge scores.")

_SHARED = (
    click.argument("gold", type=FILE),
    click.argument("more_runs", type=FILE, nargs=-1, metavar=""),
    click.option(
        "--run", "runs", type=FILE, multiple=True, metavar="RUN...", help="Runs to take into account."
    ),
    settings_option,
    reading_options,
    media_option,
    annotator_option,
)


@dataclass(frozen=True)
class GoldOptions:
    """The values of the options that the commands on a gold file share.

    `more_runs` lets one --run take several files, as a shell's wildcard gives them.
    """

    gold: Path
    more_runs: tuple[Path, ...]
    runs: tuple[Path, ...]
    config: Path | None
    strict: bool
    format: str | None
    encoding: str | None
    media: tuple[Path, ...]
    annotator: str | None

    @property
    def who(self) -> str:
        return annotator_name(self.annotator, self.gold)

    def open(self, encoder: str | None = None, unwrap: Callable[[Run], bool] | None = None) -> Workspace:
        """Where the file is a run that holds its gold, `unwrap` says whether to open it as both."""
        if self.more_runs and not self.runs:
            raise click.UsageError(
                f"Name one gold file. If {self.more_runs[0]} is a run, put --run before it."
            )
        files = [self.gold, *dict.fromkeys([*self.runs, *self.more_runs])]
        reading = RunOptions(
            self.gold, self.config, self.strict, encoder, format=self.format, encoding=self.encoding
        )
        workspace = reading.open(files, self.media)
        file = workspace.require_gold()
        if unwrap and any(summary.has_gold for summary in file.summaries.values()) and unwrap(file):
            note(f"gold: embedded in {file.path}")
            others = [run for run in workspace.runs if run.path.resolve() != file.path.resolve()]
            workspace = replace(workspace, gold=embedded_gold(file), runs=(file, *others))
        ON_STDERR.warnings(workspace.warnings())
        return workspace

    def reviews(self, file: Run | Path) -> AnnotationStore:
        reviews = AnnotationStore(file)
        ON_STDERR.warnings(reviews.warnings)
        return reviews


def gold_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the argument and the shared options to a command, which receives them as `options`."""
    return grouped_options(function, "options", GoldOptions, _SHARED)
