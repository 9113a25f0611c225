"""Reads and writes ViLoMem's `logic_memories.json` and `visual_memories.json`."""

import json
import os
import re
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from inspector.core.errors import InputError
from inspector.core.jsontext import as_number, content_hash
from inspector.core.storage.disk import json_bytes, now, write_atomically
from inspector.core.storage.output_file import reserve_output
from inspector.core.text.credentials import masked
from inspector.core.text.safe_text import counted
from inspector.formats.files.source import Source as File
from inspector.formats.limits import MAX_RECORD_BYTES
from inspector.images.roots import Roots
from inspector.lessons.lesson import Lesson, LessonSource, ProblemAnalysis, Stream, checked
from inspector.lessons.memory import Memory
from inspector.lessons.stored_image import StoredImage, first_image

FILES: dict[Stream, str] = {"logical": "logic_memories.json", "visual": "visual_memories.json"}

# ViLoMem keeps one source a memory. Without the others, a task could be given its own lesson.
_OTHER_TASKS = "other_example_ids"
_DATASET_ROOT = "DATASET_ROOT_DIR"
_IN_BENCHMARK = re.compile(r"(?!images/|\.\.?/)([^/\\]+)/([^/\\]+)")
_BETWEEN = re.compile(r"\s*")


class ImportCounts(NamedTuple):
    """What an import of ViLoMem's files did."""

    added: int
    known: int


def import_memories(
    memory: Memory, path: Path, media: Sequence[Path], warn: Callable[[str], None]
) -> ImportCounts:
    """From one file, or from a folder with either. All of it is added, or none; nothing is merged."""
    files = [path / name for name in FILES.values() if (path / name).exists()] if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: this folder holds neither {' nor '.join(FILES.values())}.")
    entries, pictures, unseen = [], {}, []
    for file in files:
        roots = Roots([file], [*media, *map(Path, filter(None, [os.environ.get(_DATASET_ROOT)]))])
        for number, entry in enumerate(_read(file), 1):
            try:
                stream = _stream(file, entry)
                reference = next(iter(_image_paths(entry)), "")
                if reference not in pictures and stream == "visual":
                    image = first_image(_places(reference, roots, file), roots).image
                    stored_image = image and StoredImage.of(image)
                    pictures[reference] = (
                        (stored_image.digest, stored_image.png) if stored_image else ("", b"")
                    )
                digest = pictures[reference][0] if stream == "visual" else ""
                entries.append(_lesson(entry, stream, digest, file))
            except InputError as error:
                raise InputError(f"{file}: memory {number}: {error} Nothing was imported.") from None
            unseen += [reference] if stream == "visual" and not digest else []
    if unseen:
        warn(
            f"no image was found for {counted(len(unseen), 'visual lesson')}, such as “{unseen[0][:200]}”. "
            "These are found by text alone, and give no map; import again with ViLoMem's root as --media."
        )
    return _add(memory, entries, dict(pictures.values()))


def export_memories(memory: Memory, folder: Path, force: bool = False) -> int:
    """Writes both files and the images that they name, and says how many lessons that was."""
    outputs = {
        stream: reserve_output(folder / name, "export of lessons", force) for stream, name in FILES.items()
    }
    with memory.reading() as contents:
        lessons, entries = contents.lessons(), []
        for lesson in lessons:
            entries.append(entry := _entry(lesson))
            digest = lesson.sources[0].picture if lesson.sources else ""
            if png := contents.picture(digest):
                name = f"{content_hash(digest)}.png"
                # ViLoMem prefers this list. To it, the exported folder is one more benchmark.
                paths = _image_paths(entry) if lesson.imported else [f"{folder.resolve().name}/{name}"]
                if any(map(_IN_BENCHMARK.fullmatch, paths)):
                    entry.setdefault("source_image_paths", paths)
                entry["source_image_path"] = f"images/{name}"
                write_atomically(folder / entry["source_image_path"], [png])
    for stream, output in outputs.items():
        own = [entry for entry, lesson in zip(entries, lessons, strict=True) if lesson.stream == stream]
        output.write([json_bytes(masked(own), indent=2), b"\n"])
    return len(lessons)


def _image_paths(entry: dict[str, Any]) -> list[str]:
    """Older memories join several images with semicolons, and name the benchmark only in the first."""
    first, *others = (part.strip() for part in _text(entry, "source_image_path").split(";"))
    benchmark = first[: first.find("/") + 1]
    paths = [first, *(name if "/" in name else benchmark + name for name in others if name)]
    return paths if first else list(_list(entry, "source_image_paths"))


def _places(reference: str, roots: Roots, file: Path) -> tuple[str, ...]:
    """`BENCH/15.jpg` means `BENCH/images/15.jpg`. Another benchmark's `15.jpg` is never taken for it."""
    if not (parts := _IN_BENCHMARK.fullmatch(reference)):
        return (reference,) if reference else ()
    for written in (f"{parts[1]}/images/{parts[2]}", reference):
        if found := roots.find(written):
            owner = found.parent.parent
            if found.parent.name != "images" or owner.name == parts[1] or owner == file.parent.resolve():
                return (str(found),)
    return ()


def _add(memory: Memory, lessons: Sequence[Lesson], pictures: dict[str, bytes]) -> ImportCounts:
    def origin(lesson: Lesson) -> str:
        return content_hash([lesson.stream, _memory_id(lesson)])

    added = 0
    with memory.changing() as contents:
        held = {origin(lesson): lesson for lesson in (*contents.lessons(deleted=True), *contents.lessons())}
        for lesson in lessons:
            old = held.get(origin(lesson))
            if digest := lesson.sources[0].picture:
                contents.add_picture(digest, pictures[digest])
            if old and lesson.guideline in (old.guideline, *(event.before for event in old.history)):
                # An earlier import may not have found the image.
                if digest and old.imported and not old.sources[0].picture and contents.find(old.id):
                    first = structs.replace(old.sources[0], picture=digest)
                    contents.put(structs.replace(old, sources=(first, *old.sources[1:])))
                continue
            if contents.signature(mark := f"{origin(lesson)}/{content_hash(lesson.guideline)}"):
                continue
            contents.sign(mark, "imported")
            contents.add(lesson)
            added += 1
    return ImportCounts(added, len(lessons) - added)


def _read(path: Path) -> list[Any]:
    """The list; or the values, where the file was saved as JSON Lines."""
    file = File(path)
    data = file.read(file.start, MAX_RECORD_BYTES + 4)
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of 256 MB.")
    values: list[Any] = []
    at = 0
    try:
        text = data.decode("utf-8", "surrogatepass").rstrip()
        while not values or at < len(text):
            gap = _BETWEEN.match(text, at)
            value, at = json.JSONDecoder().raw_decode(text, gap.end() if gap else at)
            values.append(value)
    except UnicodeError:
        raise InputError(f"{path}: this is not Unicode text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{error.lineno}: not valid JSON ({error.msg}). Nothing was imported."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: the JSON is nested too deeply, or holds too long a number.") from None
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def _stream(file: Path, entry: Any) -> Stream:
    """By the file's name, as in ViLoMem; for a file of another name, by `error_type`."""
    if not isinstance(entry, dict):
        raise InputError("this should be an object with a `guideline`.")
    for said in (file.name.lower(), _text(entry, "error_type").lower()):
        if ("visual" in said) != ("logic" in said) and "non-" not in said:
            return "visual" if "visual" in said else "logical"
    raise InputError(f"its stream cannot be told. Name the file {' or '.join(FILES.values())}.")


def _text(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    if isinstance(value, dict | list | bool):
        raise InputError(f"`{key}` should be text.")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _list(entry: dict[str, Any], key: str) -> tuple[str, ...]:
    value = entry.get(key)
    items = value if isinstance(value, list) else _text(entry, key).split(",")
    return tuple(filter(None, (_text({key: item}, key) for item in items)))


def _lesson(entry: dict[str, Any], stream: Stream, picture: str, file: Path) -> Lesson:
    if "guideline" not in entry:
        raise InputError("there is no `guideline`.")
    guideline = checked(_text(entry, "guideline"))
    uses = as_number(_text(entry, "usage_count") or 0)
    if uses is None or uses < 0 or not uses.is_integer():
        raise InputError("`usage_count` should be a whole number.")
    analysis = ProblemAnalysis(_text(entry, "subject"), _list(entry, "key_concepts"), by="import")
    task, question = _text(entry, "source_example_id"), _text(entry, "source_question")
    first = LessonSource(task, question, file.name, None, "", "import", guideline, analysis, picture)
    others = (LessonSource(task, run=file.name, by="import") for task in _list(entry, _OTHER_TASKS))
    created = _text(entry, "created_at") or now()
    return Lesson(
        "", stream, guideline, created, sources=(first, *others), earlier_uses=int(uses), imported=entry
    )


def _memory_id(lesson: Lesson) -> Any:
    if lesson.imported:
        return lesson.imported.get("memory_id")
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{lesson.id} {lesson.created_at}"))


def _entry(lesson: Lesson) -> dict[str, Any]:
    """What was imported goes out as it came, but for what has changed since."""
    first, *rest = lesson.sources or (LessonSource(""),)
    entry = {
        "memory_id": _memory_id(lesson),
        "guideline": lesson.guideline,
        "error_type": lesson.stream.title(),
        "subject": first.analysis.subject,
        "key_concepts": list(first.analysis.concepts),
        "created_at": lesson.created_at,
        "usage_count": 0,
        "last_used_at": None,
        "source_question": first.question,
        "source_example_id": first.task,
        "source_image_path": None,
    } | lesson.imported
    entry |= {"usage_count": lesson.use_count}
    entry |= {"guideline": lesson.guideline} if lesson.history else {}
    entry |= {"last_used_at": max(use.at for use in lesson.uses)} if lesson.uses else {}
    others = [task for task in dict.fromkeys(source.task for source in rest) if task != first.task]
    return entry | ({_OTHER_TASKS: others} if others else {})
