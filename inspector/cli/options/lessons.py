"""The options of the commands that use the memory of lessons, including those of `run --lessons`."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inspector.align.encoders.choice import choose_encoder
from inspector.cli.options import serving
from inspector.cli.options.common import grouped_options, memory_option
from inspector.cli.output import note, warn
from inspector.core.errors import InputError
from inspector.core.settings import LessonSettings, Settings
from inspector.formats.opening import open_run
from inspector.formats.run import name_of
from inspector.images.roots import Roots

if TYPE_CHECKING:
    from inspector.execute.batch import BatchPlan, Record
    from inspector.execute.host import Host
    from inspector.lessons.attribution.attributor import Teacher


class _NumberRange(click.FloatRange):
    """A range of numbers that also refuses `nan`, which click lets through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        share = super().convert(value, param, ctx)
        return share if share == share else self.fail("nan is not a number.", param, ctx)


SHARE = _NumberRange(0, 1)
stream_option = click.option("--stream", type=click.Choice(["visual", "logical"]), help="Only this stream.")
top_option = click.option("--top", type=click.IntRange(1), metavar="N", help="Lessons a stream. [default: 3]")
similarity_option = click.option(
    "--min-similarity", type=SHARE, metavar="X", help="The least similarity of a lesson. [default: 0.7]"
)
teacher_option = click.option(
    "--teacher", metavar="NAME", help="The model that analyses and attributes. [default: rules]"
)
_FOR_RUN = (
    click.option("--lessons", is_flag=True, help="Give each task its lessons from the memory."),
    click.option("--learn", is_flag=True, help="With --lessons, learn from each failure as it comes."),
    memory_option,
    stream_option,
    top_option,
    similarity_option,
    click.option("--own-lessons", is_flag=True, help="Allow lessons that were learnt from the task itself."),
    click.option("--no-map", is_flag=True, help="Leave out the attention map."),
    teacher_option,
)


@dataclass(frozen=True)
class LessonOptions:
    """The values of the options that choose a memory and its lessons."""

    lessons: bool = False
    learn: bool = False
    memory: Path | None = None
    stream: str | None = None
    top: int | None = None
    min_similarity: float | None = None
    own_lessons: bool = False
    no_map: bool = False
    teacher: str | None = None

    def over(self, settings: Settings) -> LessonSettings:
        given = {
            "streams": (self.stream,) if self.stream else None,
            "top": self.top,
            "min_similarity": self.min_similarity,
            "own": self.own_lessons or None,
            "attention": False if self.no_map else None,
            "model": self.teacher,
        }
        return settings.lessons.replace(**{k: v for k, v in given.items() if v is not None})


def for_run(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options to `run`, which receives them as `lessons`."""
    return grouped_options(function, "lessons", LessonOptions, _FOR_RUN)


def with_teacher_consent(settings: Settings, name: str | None, yes: bool) -> Settings:
    """The settings, once the person allows the teacher model. Call it before the work starts."""
    return serving.with_consent(settings, yes, [name], servers=False) if name else settings


@asynccontextmanager
async def open_teacher(settings: Settings, name: str | None) -> AsyncIterator["Teacher | None"]:
    if name is None:
        yield None
        return
    from inspector.chat.endpoint import Endpoint
    from inspector.lessons.attribution.attributor import Teacher

    async with Endpoint.from_settings(settings, name, warn) as model:
        yield Teacher(model)


@asynccontextmanager
async def with_lessons(
    plan: "BatchPlan",
    options: LessonOptions,
    tasks: Path,
    out: Path,
    settings: Settings,
    roots: Roots,
    host: "Host",
) -> AsyncIterator[tuple["BatchPlan", Callable[["Record"], Awaitable[None]] | None]]:
    """The plan with lessons, and what to call with each finished record. Without --lessons, it stays."""
    if not options.lessons:
        yield plan, None
        return
    from inspector.lessons.attribution.attributor import Attributor
    from inspector.lessons.attribution.log import AttributionLog
    from inspector.lessons.guided_run import GuidedRun
    from inspector.lessons.memory import Memory
    from inspector.lessons.retrieval.embedder import Embedder
    from inspector.lessons.retrieval.retriever import LessonRetriever
    from inspector.lessons.text import growth_line

    chosen, learns = options.over(settings), options.learn
    memory = Memory.of(settings, options.memory)
    retriever = LessonRetriever(memory, Embedder(choose_encoder(chosen.encoder), warn), chosen)
    if not any(map(retriever.has, chosen.streams)) and not learns:
        if not memory.path.exists():
            raise InputError(
                f"{memory.folder}: there is no memory. `m3inspect learn RUN` or --learn makes one."
            )
        warn(f"{memory.folder} holds no {' or '.join(chosen.streams)} lessons.")
    gold = open_run(tasks) if tasks.is_file() else None
    async with open_teacher(settings, chosen.model) as teacher:
        attributor = Attributor(AttributionLog(out), roots, teacher, warn)
        guided_run = GuidedRun(retriever, attributor, settings, gold, name_of(out), learns, warn)
        yield guided_run.around(plan, await host.tools()), guided_run.finished
    if guided_run.learner:
        note(f"{memory.folder}: {growth_line(guided_run.learner.counts)}")
