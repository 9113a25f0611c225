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
from inspector.cli.output import note, warn
from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.execute.tasks import read_tasks
from inspector.formats.opening import open_run
from inspector.formats.run import listed
from inspector.lessons.holdout import split

_ARMS: dict[str, dict[str, Any]] = {
    "without": {},
    "visual": {"stream": "visual"},
    "logical": {"stream": "logical"},
    "both": {"stream": None},
}


@click.command("ablate")
@click.argument("tasks", type=FILE)
@serving.model_option
@click.option("--out", required=True, type=FILE, metavar="DIR", help="For the runs and their memory.")
@click.option("--from", "source", type=FILE, metavar="RUN", help="Learn from this run, and not a new one.")
@teacher_option
@top_option
@similarity_option
@click.option("--trials", type=click.IntRange(1), metavar="N", help="Run each task N times.")
@click.option(
    "--max-steps", type=click.IntRange(1), metavar="N", default=6, show_default=True, help="Steps a task."
)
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
    """Learn from half of a gold file's tasks; run the others without lessons, with each stream and with both.

    Prints the paired comparison. Running again resumes.
    """

    def step(words: str, name: str, /, **values: Any) -> None:
        note(f"{words}:")
        with redirect_stdout(sys.stderr):
            code = context.invoke(import_module(f"inspector.cli.{name}.{name}").command, **values)
        if code:
            context.exit(code)

    gold = open_run(tasks)
    taught, held = split(read_tasks(gold, ids))
    if not held or not any(gold.trajectory(gold.ids[task]).calls for task in held):
        raise InputError(f"{tasks}: an ablation needs at least two tasks, with their gold `steps`.")
    settings = serving.load_settings_with_consent(
        tasks, for_run["config"], for_run["yes"], [for_run["model"]]
    )
    memory = out / "memory"
    _refuse_a_leak(memory, held)
    note(f"Learning from {counted(len(taught), 'task')}; holding out {listed(held)}.")
    if source is None:
        source = out / "training.jsonl"
        step("the training run", "run", tasks=tasks, out=source, ids=taught, **for_run)
    teacher = teacher or settings.lessons.model
    with_teacher_consent(settings, teacher, for_run["yes"])
    # Naming the settings is consent, which has been given to all that these steps use.
    reading = {"gold": tasks, "config": settings.path}
    step(
        "learning",
        "learn",
        run=source,
        memory=memory,
        model=teacher,
        ids=taught,
        media=for_run["media"],
        **reading,
    )
    lessons = {
        "lessons": True,
        "memory": memory,
        "teacher": teacher,
        "top": top,
        "min_similarity": min_similarity,
    }
    runs = tuple(out / f"{name}.jsonl" for name in _ARMS)
    for run, (name, arm) in zip(runs, _ARMS.items(), strict=True):
        step(name, "run", tasks=tasks, out=run, ids=held, **for_run, **(arm and lessons | arm))
    for run in runs[1:]:
        file = open_run(run)
        given = sum(bool(file.record(key).get("lessons")) for key in file.summaries)
        words = f"{file.name}: {given:,} of {counted(len(file.summaries), 'attempt')} got a lesson."
        (note if given else warn)(words if given else f"{words} A lower --min-similarity gives more.")
    return context.invoke(
        import_module("inspector.cli.guard.compare").command, runs=runs, as_json=as_json, **reading
    )


def _refuse_a_leak(folder: Path, held: list[str]) -> None:
    from inspector.lessons.memory import Memory

    known = {source.task for lesson in Memory(folder).lessons() for source in lesson.sources}
    if seen := [task for task in held if task in known]:
        raise InputError(f"{folder} has learnt from {listed(seen)}, now held out. Choose another --out.")
