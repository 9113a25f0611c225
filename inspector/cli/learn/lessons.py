"""`m3inspect lessons`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from inspector.align.encoders.choice import choose_encoder
from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import FILE, json_option, media_option, memory_option, settings_option
from inspector.cli.options.lessons import LessonOptions, similarity_option, stream_option, top_option
from inspector.cli.output import console, note, print_all, print_json, warn
from inspector.core.errors import InputError
from inspector.core.schemas import find_schemas
from inspector.core.settings import FILE_NAME, LessonSettings, load_settings
from inspector.core.storage.output_file import reserve_output
from inspector.core.text.palette import TERMINAL
from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import counted, one_line
from inspector.formats.opening import open_run
from inspector.images.roots import Roots
from inspector.lessons.lesson import Lesson
from inspector.lessons.memory import Memory
from inspector.lessons.report import lesson_json
from inspector.lessons.text import LESSON_HEADER, given_line, lesson_line, lesson_sheet
from inspector.workspace.task_lookup import find_task

_ACTIONS = ("--show", "--edit", "--merge", "--delete", "--restore", "--import", "--export", "--for")


@click.command("lessons")
@click.argument("search", nargs=-1, metavar="[WORD]...")
@memory_option
@stream_option
@click.option("--deleted", is_flag=True, help="List the deleted lessons instead.")
@click.option("--show", metavar="ID", help="One lesson, with its sources, history and uses.")
@click.option("--edit", metavar="ID", help="Give this lesson a new --guideline.")
@click.option("--merge", nargs=2, metavar="ID ID", help="Merge the second lesson into the first.")
@click.option("--guideline", metavar="TEXT", help="The new words, for --edit or --merge.")
@click.option("--delete", metavar="ID", multiple=True, help="Delete a lesson. Can be repeated.")
@click.option("--restore", metavar="ID", multiple=True, help="Bring a deleted lesson back.")
@click.option("--import", "import_", type=FILE, help="Add a ViLoMem file, or the two in a folder.")
@click.option("--export", type=FILE, metavar="DIR", help="Write ViLoMem's two files, and the images.")
@click.option("--force", is_flag=True, help="Let --export or --map replace files that it did not write.")
@click.option("--for", "for_", type=FILE, metavar="TASKS", help="What a --task of this file would be given.")
@click.option("--task", metavar="ID", help="The task, for --for.")
@click.option("--map", type=FILE, metavar="PNG", help="With --for, write the attention map here.")
@top_option
@similarity_option
@media_option
@settings_option
@json_option
def command(as_json: bool, **given: Any) -> None:
    """List the memory's lessons, or those with all the WORDs; change them; import and export."""
    action = _chosen_action(given["search"])
    settings = load_settings(Path(FILE_NAME), given["config"])
    memory = Memory.of(settings, given["memory"])
    if action in ("import", "export"):
        _exchange(memory, given, as_json)
    elif action == "for":
        options = LessonOptions(
            stream=given["stream"], top=given["top"], min_similarity=given["min_similarity"]
        )
        _advise(memory, options.over(settings), given, as_json)
    else:
        lessons = _act(memory, action, given)
        if as_json:
            print_json([lesson_json(lesson) for lesson in lessons])
        elif action in ("show", "edit", "merge"):
            print_all(lesson_sheet(lessons[0], TERMINAL))
        else:
            _list(memory, lessons, narrowed=any(given[name] for name in ("search", "stream", "deleted")))


def _chosen_action(search: Sequence[str]) -> str:
    """The one thing that the options ask for, such as "export"; "search" lists the lessons."""
    option_rules.at_most_one(*_ACTIONS)
    flag = next(iter(option_rules.given(*_ACTIONS)), None)
    if flag and search:
        raise click.UsageError(f"a search and {flag} cannot be combined.")
    option_rules.needs("--guideline", "--edit", "--merge")
    option_rules.needs("--edit", "--guideline")
    option_rules.needs("--force", "--export", "--map")
    option_rules.needs("--task", "--for")
    option_rules.needs("--map", "--for")
    option_rules.needs("--for", "--task")
    option_rules.excludes("--stream", "--import", "--export")
    option_rules.excludes("--deleted", "--import", "--export", "--for")
    if flag != "--for":
        option_rules.warn_unused("without --for", "--top", "--min-similarity")
    if flag not in ("--for", "--import"):
        option_rules.warn_unused("without --for or --import", "--media")
    if flag not in (None, "--for"):
        option_rules.warn_unused(f"with {flag}", "--stream")
    if flag not in (None, "--show"):
        option_rules.warn_unused(f"with {flag}", "--deleted")
    return flag.removeprefix("--") if flag else "search"


def _act(memory: Memory, action: str, given: dict[str, Any]) -> list[Lesson]:
    if action == "show":
        with memory.reading() as contents:
            return [contents.get(given["show"], given["deleted"])]
    if action == "edit":
        return [memory.edit(given["edit"], given["guideline"])]
    if action == "merge":
        return [memory.merge(given["merge"][0], given["merge"][1:], given["guideline"])]
    if action in ("delete", "restore"):
        lessons = memory.delete(given[action], restore=action == "restore")
        note("Deleted; --restore ID undoes that." if action == "delete" else "Restored.")
        return lessons
    found = (
        lesson for lesson in memory.lessons(given["deleted"]) if given["stream"] in (None, lesson.stream)
    )
    return [lesson for lesson in found if lesson.mentions(" ".join(given["search"]))]


def _list(memory: Memory, lessons: Sequence[Lesson], narrowed: bool) -> None:
    if not lessons:
        advice = "match" if narrowed else "yet; `m3inspect learn RUN` adds some"
        click.echo(one_line(f"{memory.folder}: no lessons {advice}.", 2000))
        return
    lines, terminal = [lesson_line(lesson, TERMINAL) for lesson in lessons], console()
    click.echo(LESSON_HEADER)
    print_all((fitted(line, terminal.width) if terminal.is_terminal else line for line in lines), wrap=False)


def _exchange(memory: Memory, given: dict[str, Any], as_json: bool) -> None:
    from inspector.lessons.vilomem import export_memories, import_memories

    if given["export"]:
        result = {"exported": export_memories(memory, given["export"], given["force"])}
        words = f"{given['export']}: {counted(result['exported'], 'lesson')} exported."
    else:
        result = import_memories(memory, given["import_"], given["media"], warn)._asdict()
        words = (
            f"{memory.folder}: {counted(result['added'], 'lesson')} added, {result['known']:,} already there."
        )
    if as_json:
        print_json(result)
    else:
        click.echo(one_line(words, 2000))


def _advise(memory: Memory, settings: LessonSettings, given: dict[str, Any], as_json: bool) -> None:
    from inspector.lessons.retrieval.attention import painted
    from inspector.lessons.retrieval.embedder import Embedder
    from inspector.lessons.retrieval.retriever import LessonRetriever
    from inspector.lessons.stored_image import StoredImage, first_image

    if given["map"] and given["map"].suffix.lower() != ".png":
        raise InputError(f"{given['map']}: the map is a PNG image. Name a .png file.")
    map_file = given["map"] and reserve_output(given["map"], "attention map", given["force"])
    file = open_run(given["for_"])
    task = file.trajectory(find_task(file, given["task"]))
    loaded = first_image(task.images, Roots(file.anchors, given["media"]))
    if task.images and not loaded.image:
        warn(f"visual lessons are left out. {loaded.problem}.")
    retriever = LessonRetriever(memory, Embedder(choose_encoder(settings.encoder), warn), settings)
    advice = retriever.preview(task, loaded.image, list(find_schemas(file.path).values()))
    if given["map"] and loaded.image and advice.grid:
        map_file.write([StoredImage(painted(loaded.image, advice.grid)).png])
        note(f"The map is in {given['map']}.")
    elif given["map"]:
        warn("there is no map, because no visual lesson with an image applies.")
    if as_json:
        print_json(advice.fields())
    elif advice.matches:
        print_all(given_line(one, TERMINAL) for one in advice.fields()["lessons"])
    else:
        click.echo(f"No lesson of another task reaches a similarity of {settings.min_similarity:g}.")
