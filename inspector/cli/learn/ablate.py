"""`m3inspect ablate`."""

import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from inspector.cli.options import serving
from inspector.cli.options.common import FILE, json_option, media_option
from inspector.cli.options.lessons import similarity_option, teacher_option, top_option, with_teacher_consent
from inspector.cli.options.trials import load_tasks
from inspector.cli.output import note, warn
from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.formats.opening import open_run
from inspector.formats.run import listed
from inspector.lessons.ablation import arms, attempts_with_lessons, hold_out


@click.command("ablate")
@click.argument("tasks", type=FILE)
@serving.model_option
@click.option("--out", required=True, type=FILE, metavar="DIR", help="For the runs and their memory.")
@click.option("--from", "source", type=FILE, metavar="RUN", help="Learn from this run, and not a new one.")
@teacher_option
@top_option
@similarity_option
@click.option("--trials", type=click.IntRange(1), metavar="N", help="Run each task N times.")
@serving.max_steps_option
@serving.tasks_option
@media_option
@serving.config_option
@serving.yes_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    /,
    tasks: Path,
    out: Path,
    source: Path | None,
    teacher: str | None,
    top: int | None,
    min_similarity: float | None,
    ids: tuple[str, ...],
    as_json: bool,
    **for_run: Any,
) -> Any:
    """Learn from half of the tasks; run the others without lessons, with each stream and with both.

    TASKS is a gold file, or a folder of verifiable tasks. Prints the paired comparison.
    Running again resumes.
    """

    def step(words: str, name: str, /, **values: Any) -> None:
        note(f"{words}:")
        with redirect_stdout(sys.stderr):
            code = context.invoke(import_module(f"inspector.cli.{name}.{name}").command, **values)
        if code:
            context.exit(code)

    memory = out / "memory"
    chosen, folders = load_tasks(tasks, ids, guided=False)
    taught, held = hold_out(tasks, chosen, None if folders else open_run(tasks), memory)
    settings = serving.load_settings_with_consent(
        tasks / "_" if tasks.is_dir() else tasks, for_run["config"], for_run["yes"], [for_run["model"]]
    )
    note(f"Learning from {counted(len(taught), 'task')}; holding out {listed(held)}.")
    if source is None:
        source = out / "training.jsonl"
        step("the training run", "run", tasks=tasks, out=source, ids=taught, **for_run)
    teacher = teacher or settings.lessons.model
    with_teacher_consent(settings, teacher, for_run["yes"])
    # Naming the settings is consent, which has been given to all that these steps use.
    reading = {"gold": None if folders else tasks, "config": settings.path}
    media = for_run["media"]
    step("learning", "learn", run=source, memory=memory, model=teacher, ids=taught, media=media, **reading)
    lessons = {"lessons": True, "memory": memory, "teacher": teacher}
    lessons |= {"top": top, "min_similarity": min_similarity}
    if not (streams := arms(memory)):
        raise InputError(
            f"{source} gave no lesson, so there is nothing to test. Use tasks that the model fails."
        )
    options: dict[str, dict[str, Any]] = {"without": {}}
    options |= {name: lessons | {"stream": stream} for name, stream in streams.items()}
    runs = tuple(out / f"{name}.jsonl" for name in options)
    for run, (name, own) in zip(runs, options.items(), strict=True):
        step(name, "run", tasks=tasks, out=run, ids=held, **for_run, **own)
    for run in runs[1:]:
        file = open_run(run)
        given = attempts_with_lessons(file)
        words = f"{file.name}: {given:,} of {counted(len(file.summaries), 'attempt')} got a lesson."
        (note if given else warn)(words if given else f"{words} A lower --min-similarity gives more.")
    return context.invoke(
        import_module("inspector.cli.guard.compare").command, runs=runs, as_json=as_json, **reading
    )
