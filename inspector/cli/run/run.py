"""`m3inspect run`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inspector.cli.options import lessons as lesson_options
from inspector.cli.options import serving
from inspector.cli.options import trials as trial_options
from inspector.cli.options.common import FILE, json_option, media_option
from inspector.cli.options.rules import needs
from inspector.cli.output import note, print_json, progress_bar, warn
from inspector.core.errors import InputError, ServiceError
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key
from inspector.execute.tasks import Task
from inspector.formats.opening import open_run
from inspector.images.roots import Roots

if TYPE_CHECKING:
    from inspector.execute.batch import BatchProgress

_VERIFIABLE_STEPS = 100
_COUNT = click.IntRange(min=1)


@click.command("run")
@click.argument("tasks", type=FILE)
@serving.model_option
@click.option("--out", required=True, type=FILE, help="The run to write, or to resume.")
@click.option("--guided", is_flag=True, help="Send each task's `prompt`, which names the tools.")
@click.option("--trials", type=_COUNT, metavar="N", help="Run each task N times.")
@serving.max_steps_option
@click.option(
    "--max-calls", type=_COUNT, metavar="N", default=10, show_default=True, help="Calls at once in a step."
)
@click.option("--jobs", type=_COUNT, metavar="N", help="Tasks at once. [default: the model's `concurrency`]")
@click.option(
    "--playback", type=FILE, metavar="RUN", help="Answer the calls from this run, and start no server."
)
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
    max_steps: int | None,
    max_calls: int,
    jobs: int | None,
    playback: Path | None,
    lessons: lesson_options.LessonOptions,
    ids: tuple[str, ...],
    media: tuple[Path, ...],
    config: Path | None,
    yes: bool,
    as_json: bool,
) -> int:
    """Let a model solve tasks with the MCP servers' tools. Running again resumes.

    TASKS is a file of questions, or a folder of verifiable tasks.
    """
    for option in fields(lessons):
        needs(f"--{option.name.replace('_', '-')}", "--lessons")
    chosen, folders = trial_options.load_tasks(tasks, ids, guided)
    if playback and folders:
        raise click.UsageError("--playback changes no real state, so a task's script could not check it.")
    settings = serving.load_settings_with_consent(
        tasks / "_" if tasks.is_dir() else tasks, config, yes, [model]
    )
    trial_options.ask_to_run_scripts(folders, settings, yes)
    if _was_made_with_lessons(out) is (not lessons.lessons):
        made = "without" if lessons.lessons else "with"
        raise InputError(f"{out}: this run was made {made} --lessons. Choose another --out.")
    if lessons.lessons:
        settings = lesson_options.with_teacher_consent(settings, lessons.over(settings).model, yes)
    has_tools = any(task.has_tools for task in chosen)
    sees = model not in settings.models or settings.models[model].vision
    if not sees and any(task.images and not task.has_tools for task in chosen):
        warn(f"[models.{model}] has `vision = false`, so it answers the questions without their images.")

    async def run() -> "BatchProgress":
        from inspector.chat.endpoint import Endpoint
        from inspector.execute.agent import MAX_STEPS
        from inspector.execute.batch import BatchPlan, Record, run_tasks

        steps = max_steps or (_VERIFIABLE_STEPS if folders else MAX_STEPS)
        recorded, roots = open_run(playback) if playback else None, Roots([tasks], media)
        plan = BatchPlan(guided, trials, steps, max_calls, jobs, playback=recorded)
        async with (
            Endpoint.from_settings(settings, model, warn) as endpoint,
            trial_options.open_host(folders, settings, plan, has_tools) as (host, plan),
            lesson_options.with_lessons(plan, lessons, tasks, out, settings, roots, host) as (plan, learn),
        ):
            with progress_bar() as progress:

                def show(counts: "BatchProgress") -> None:
                    progress("running", counts.resumed + counts.finished, counts.total)

                async def finished(record: Record, counts: "BatchProgress") -> None:
                    if problem := record.get("harness_error") or record.get("error"):
                        warn(f"{Key(record['id'], record.get('trial'))}: {problem}")
                    show(counts)
                    if learn:
                        await learn(record)

                return await run_tasks(chosen, endpoint, host, roots, out, plan, show, finished)

    counts = serving.run_interruptibly(run())
    if counts.lost:
        warn(f"{counted(counts.lost, 'attempt')} lost to the harness. Run the command again to retry.")
    if counts.cut_off:
        warn(
            f"{counted(counts.cut_off, 'attempt')} cut off. Raise `max_tokens` in [models.{model}] above "
            f"{settings.models[model].reply_tokens:,}, with a context to match, and run the command again."
        )
    if counts.overflowed:
        warn(
            f"{counted(counts.overflowed, 'attempt')} overflowed the model's context. Serve the model with a "
            f"larger one, or set `context_tokens` in [models.{model}], which shortens the tools' results. "
            "Running again retries only those that overflowed before the first reply."
        )
    if as_json:
        print_json({"out": str(out), **asdict(counts)})
    else:
        tokens = f"{counts.input_tokens:,} tokens in, {counts.output_tokens:,} out"
        ran = f"{counted(counts.finished, 'attempt')} made, {counts.resumed:,} already there"
        ran += f"; {counts.passed:,} passed, {counts.failed:,} failed" if folders else ""
        click.echo(one_line(f"{out}: {ran}; {tokens}.", 2000))
    if counts.total and not _has_usable_attempt(out, chosen):
        note("error: every attempt was lost or is empty. `m3inspect doctor` tries the model and the servers.")
        return ServiceError.exit_code
    return 0


def _was_made_with_lessons(out: Path) -> bool | None:
    """None for a new run. The run's writer says what is wrong with a file that is no run."""
    with suppress(InputError):
        for record in _kept_records(out) if out.is_file() else ():
            return "lessons" in record
    return None


def _kept_records(out: Path) -> Iterator[dict[str, Any]]:
    run = open_run(out)
    return (record for record in map(run.record, run.summaries) if not record.get("harness_error"))


def _has_usable_attempt(out: Path, tasks: Sequence[Task]) -> bool:
    """Whether the model, now or in an earlier command, tried a call or gave a whole reply in any of them."""
    ids = {task.id for task in tasks}
    return any(
        one.get("dialogue") or one.get("passed") or (one.get("final_reply") and not one.get("error"))
        for one in _kept_records(out)
        if one["id"] in ids
    )
