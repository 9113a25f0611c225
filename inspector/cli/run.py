"""`m3inspect run`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.cli import lesson_options, serving
from inspector.cli.options import FILE, json_option, media_option
from inspector.cli.output import print_json, progress_bar, warn
from inspector.execute.tasks import Task, read_tasks
from inspector.formats.run import open_run
from inspector.resources.roots import Roots
from inspector.settings import Settings
from inspector.trajectory import Key
from inspector.visible import counted, one_line

if TYPE_CHECKING:
    from inspector.execute.batch import Plan, Tally

_COUNT = click.IntRange(min=1)


@click.command("run")
@click.argument("tasks", type=FILE)
@click.option("--model", required=True, metavar="NAME", help="A [models.NAME] of the settings.")
@click.option("--out", required=True, type=FILE, help="The run to write, or to resume.")
@click.option("--guided", is_flag=True, help="Send each task's `prompt`, which names the tools.")
@click.option("--trials", type=_COUNT, metavar="N", help="Run each task N times.")
@click.option("--max-steps", type=_COUNT, metavar="N", default=6, show_default=True, help="Steps a task.")
@click.option(
    "--max-calls", type=_COUNT, metavar="N", default=10, show_default=True, help="Calls at once in a step."
)
@click.option("--jobs", type=_COUNT, metavar="N", help="Tasks at once. [default: the model's `concurrency`]")
@lesson_options.for_run
@serving.tasks_option
@media_option
@serving.config_option
@serving.yes_option
@json_option
def command(
    tasks: Path,
    model: str,
    out: Path,
    guided: bool,
    trials: int | None,
    max_steps: int,
    max_calls: int,
    jobs: int | None,
    lessons: lesson_options.LessonOptions,
    ids: tuple[str, ...],
    media: tuple[Path, ...],
    config: Path | None,
    yes: bool,
    as_json: bool,
) -> int:
    """Let a model solve tasks with the MCP servers' tools. Running again resumes."""
    file = open_run(tasks)
    # Tasks need no steps, so the warning about that does not apply.
    for warning in file.warnings:
        if "no `steps`" not in warning:
            warn(warning)
    chosen = read_tasks(file, ids, guided)
    settings = serving.agreed_settings(tasks, config, yes, [model])
    coaching = lesson_options.Coaching(lessons, tasks, out)
    settings = coaching.agree(settings, yes)

    from inspector.execute.batch import Plan

    plan = Plan(guided, trials, max_steps, max_calls, jobs)
    tally = serving.run_to_the_end(_run(chosen, settings, model, Roots([tasks], media), out, plan, coaching))
    if tally.lost:
        warn(f"{counted(tally.lost, 'attempt')} lost to the harness. Run the command again to retry.")
    if as_json:
        print_json({"out": str(out), **asdict(tally)})
    else:
        tokens = f"{tally.input_tokens:,} tokens in, {tally.output_tokens:,} out"
        ran = f"{counted(tally.finished, 'attempt')} made, {tally.resumed:,} already there"
        click.echo(one_line(f"{out}: {ran}; {tokens}.", 2000))
    return 0


async def _run(
    tasks: Sequence[Task],
    settings: Settings,
    name: str,
    roots: Roots,
    out: Path,
    plan: "Plan",
    coaching: lesson_options.Coaching,
) -> "Tally":
    from inspector.chat.endpoint import Endpoint
    from inspector.execute.batch import Record, run_tasks
    from inspector.execute.host import Host

    async with (
        Endpoint.from_settings(settings, name) as model,
        Host.from_settings(settings) as host,
        coaching.around(plan, settings, roots, host) as (plan, learn),
    ):
        serving.keep_schemas(settings, await host.tools())
        with progress_bar() as progress:

            def show(tally: "Tally") -> None:
                progress("running", tally.resumed + tally.finished, tally.total)

            async def finished(record: Record, tally: "Tally") -> None:
                if problem := record.get("harness_error") or record.get("error"):
                    warn(f"{Key(record['id'], record.get('trial'))}: {problem}")
                show(tally)
                await learn(record)

            return await run_tasks(tasks, model, host, roots, out, plan, show, finished)
