"""`m3inspect learn`."""

from dataclasses import asdict
from pathlib import Path

import click

from inspector.align.encoders.choice import choose_encoder
from inspector.cli.learn.attribute import model_option, open_to_attribute
from inspector.cli.options import serving
from inspector.cli.options.common import (
    RunOptions,
    encoder_option,
    json_option,
    media_option,
    memory_option,
    run_argument,
    unaligned_run_options,
)
from inspector.cli.options.lessons import (
    SHARE,
    LessonOptions,
    open_teacher,
    stream_option,
    with_teacher_consent,
)
from inspector.cli.output import note, print_json, progress_bar, warn
from inspector.core.errors import ServiceError
from inspector.core.text.safe_text import one_line
from inspector.lessons.attribution.attributor import Attributor
from inspector.lessons.learner import Learner
from inspector.lessons.lesson import LearningCounts
from inspector.lessons.memory import Memory
from inspector.lessons.report import cases_of
from inspector.lessons.retrieval.embedder import Embedder
from inspector.lessons.retrieval.retriever import LessonRetriever
from inspector.lessons.text import growth_line
from inspector.workspace.task_lookup import chosen_keys


@click.command("learn")
@run_argument
@memory_option
@model_option
@stream_option
@click.option("--merge-similarity", type=SHARE, metavar="X", help="Closer lessons merge. [default: 0.7]")
@serving.tasks_option
@media_option
@serving.yes_option
@unaligned_run_options
@encoder_option
@json_option
def command(
    run: Path,
    memory: Path | None,
    model: str | None,
    stream: str | None,
    merge_similarity: float | None,
    ids: tuple[str, ...],
    media: tuple[Path, ...],
    yes: bool,
    options: RunOptions,
    as_json: bool,
) -> int:
    """Grow the memory from a run's failures. Running again resumes, and adds nothing twice."""

    workspace, [log] = open_to_attribute([run], media, options, ids)
    file = workspace.runs[0]
    keys = chosen_keys(file, file.summaries, ids, workspace.gold)
    chosen = LessonOptions(stream=stream, teacher=model).over(workspace.settings)
    if merge_similarity is not None:
        chosen = chosen.replace(merge_similarity=merge_similarity)
    settings, kept = (
        with_teacher_consent(workspace.settings, chosen.model, yes),
        Memory.of(workspace.settings, memory),
    )
    encoder = choose_encoder(chosen.encoder) if chosen.encoder else workspace.aligner.encoder
    with kept.changing():
        pass  # A memory that cannot be written is refused before any model is paid for.

    async def learn() -> LearningCounts:
        async with open_teacher(settings, chosen.model) as teacher:
            with progress_bar() as progress:
                retriever = LessonRetriever(kept, Embedder(encoder, warn, progress), chosen)
                learner = Learner(retriever, Attributor(log, workspace.roots, teacher, warn), warn)
                async for case, attribution in learner.attributor.each(cases_of(workspace, file, keys)):
                    await learner.learn(case, attribution)
                    progress("learning", learner.counts.tasks, len(keys))
        return learner.counts

    counts = serving.run_interruptibly(learn())
    if as_json:
        print_json({"memory": str(kept.folder), "model": chosen.model, **asdict(counts)})
    else:
        by = f"model {chosen.model}" if chosen.model else "rules, where no model or person has"
        click.echo(one_line(f"{kept.folder}: {growth_line(counts)} Attributed by {by}.", 2000))
    if counts.skipped and not (counts.created or counts.merged or counts.known):
        note("error: every lesson was skipped, so nothing was learnt. The warnings say why.")
        return ServiceError.exit_code
    return 0
