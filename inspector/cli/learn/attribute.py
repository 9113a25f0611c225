"""`m3inspect attribute`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click
from rich.text import Text

from inspector.cli.options import rules as option_rules
from inspector.cli.options import serving
from inspector.cli.options.common import FILE, RunOptions, json_option, media_option, unaligned_run_options
from inspector.cli.options.gold import annotator_option
from inspector.cli.options.lessons import open_teacher, with_teacher_consent
from inspector.cli.output import ON_STDERR, note, print_all, print_json, progress_bar, warn
from inspector.core.errors import InputError, ServiceError
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Key
from inspector.lessons.attribution.attributor import Attributor
from inspector.lessons.attribution.case import KINDS, Attribution, ErrorShares, Kind
from inspector.lessons.attribution.log import AttributionLog
from inspector.lessons.lesson import Stream
from inspector.lessons.report import attribution_json, cases_of, shares_json
from inspector.lessons.text import attribution_lines, shares_line
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.task_lookup import chosen_keys
from inspector.workspace.workspace import Workspace


@dataclass
class _AttributedRun:
    """A run's attributions and shares. `skipped` counts the failures on which the model gave no answer."""

    name: str
    attributions: dict[Key, Attribution] = field(default_factory=dict)
    shares: ErrorShares = field(default_factory=ErrorShares)
    skipped: int = 0


model_option = click.option(
    "--model", metavar="NAME", help="The [models.NAME] that attributes failures. [default: rules]"
)


@click.command("attribute")
@click.argument("runs", nargs=-1, required=True, type=FILE, metavar="RUN...")
@model_option
@serving.tasks_option
@click.option("--as", "kind", type=click.Choice(list(KINDS)), help="Correct the error of one --task.")
@click.option("--visual", metavar="TEXT", help="With --as, your own visual guideline.")
@click.option("--logical", metavar="TEXT", help="With --as, your own logical guideline.")
@annotator_option
@media_option
@serving.yes_option
@unaligned_run_options
@json_option
def command(
    runs: tuple[Path, ...],
    model: str | None,
    ids: tuple[str, ...],
    kind: Kind | None,
    visual: str | None,
    logical: str | None,
    annotator: str | None,
    media: tuple[Path, ...],
    yes: bool,
    options: RunOptions,
    as_json: bool,
) -> int:
    """Say which failures are visual and which logical, with each run's shares; or correct one."""
    given: dict[Stream, str | None] = {"visual": visual, "logical": logical}
    guidelines = {stream: text for stream, text in given.items() if text is not None}
    if (kind or guidelines) and not (kind and len(runs) == len(ids) == 1):
        raise click.UsageError("a correction takes one run, one --task and --as.")
    option_rules.excludes("--as", "--model")
    if not kind:
        option_rules.warn_unused("without --as", "--annotator")
    workspace, logs = open_to_attribute(runs, media, options, ids)
    if kind:
        run = workspace.runs[0]
        keys = chosen_keys(run, run.summaries, ids, workspace.gold)
        if len(keys) > 1:
            raise InputError(
                f"{run.path}: task {ids[0]} has {len(keys)} trials. Name one, such as {keys[0]}."
            )
        [case] = cases_of(workspace, run, keys)
        logs[0].correct(case, kind, annotator_name(annotator, run.path), guidelines)
        note("Corrected. `m3inspect learn` brings the memory into line.")
    name = None if kind else model or workspace.settings.lessons.model
    found = serving.run_interruptibly(_attribute(workspace, logs, ids, name, yes))
    if as_json:
        print_json(list(map(_json, found)))
    else:
        print_all(_lines(found, bool(ids)))
    every = (one for run in found for one in run.attributions.values())
    if any(run.skipped for run in found) and not any(one.label == f"model {name}" for one in every):
        note(f"error: model {name} gave no usable answer, so none of these attributions is its own.")
        return ServiceError.exit_code
    return 0


def open_to_attribute(
    runs: Sequence[Path], media: Sequence[Path], options: RunOptions, ids: Sequence[str] = ()
) -> tuple[Workspace, list[AttributionLog]]:
    """Gold is not required, because a run may carry its own verdicts. `ids` limits the warnings."""

    workspace = options.open(runs, media)
    if not workspace.runs:
        raise InputError(f"{runs[0]}: this is the gold, which has no failures. Name a run.")
    if workspace.gold is None:
        warn("no gold was found, so only a recorded outcome shows a failure; --gold names one.")
    ON_STDERR.name_gold(workspace)
    logs = [AttributionLog(run.path) for run in workspace.runs]
    chosen = workspace.choosing(ids) if ids else workspace
    ON_STDERR.warnings((*chosen.warnings(), *(one for log in logs for one in log.warnings)))
    return workspace, logs


async def _attribute(
    workspace: Workspace,
    logs: Sequence[AttributionLog],
    ids: Sequence[str],
    name: str | None,
    yes: bool,
) -> list[_AttributedRun]:

    found: list[_AttributedRun] = []
    async with open_teacher(with_teacher_consent(workspace.settings, name, yes), name) as teacher:
        with progress_bar() as progress:
            for run, log in zip(workspace.runs, logs, strict=True):
                keys = chosen_keys(run, run.summaries, ids, workspace.gold)
                cases = cases_of(workspace, run, keys)
                found.append(own := _AttributedRun(run.name))
                async for case, attribution in Attributor(log, workspace.roots, teacher, warn).each(cases):
                    if attribution is None and (attribution := log.attribution(case)):
                        own.skipped += 1
                    if attribution:
                        own.attributions[case.model.key] = attribution
                    own.shares.add(case, attribution)
                    progress("attributing", own.shares.tasks, len(keys))
    return found


def _json(run: _AttributedRun) -> dict[str, object]:
    each = [attribution_json(key, one) for key, one in run.attributions.items()]
    return {"name": run.name, **shares_json(run.shares), "attributions": each}


def _lines(found: Sequence[_AttributedRun], in_full: bool) -> Iterator[Text]:

    for run in found:
        listed = {one_line(str(key), 40): one for key, one in run.attributions.items()}
        for key, one in listed.items() if in_full or len(found) == 1 else ():
            if in_full:
                yield from (Text(key, "bold"), *attribution_lines(one, TERMINAL))
            else:
                causes = ", ".join(one_line(finding.cause).replace("-", " ") for finding in one.findings)
                line = f"{key:<{max(map(len, listed))}}  {one.kind:<8} {causes:<32} "
                yield Text.assemble(line, (one_line(one.label), TERMINAL.muted))
        title = f"{one_line(run.name):<{max(len(other.name) for other in found)}}  "
        yield Text.assemble((title, "bold"), shares_line(run.shares, TERMINAL))
