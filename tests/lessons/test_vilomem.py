import gzip
import json
import shutil

import pytest

from inspector.core.errors import InputError
from inspector.lessons.lesson import LessonUse, ProblemAnalysis
from inspector.lessons.memory import Memory
from inspector.lessons.vilomem import export_memories, import_memories
from tests.lessons.support import IMAGES, SLOPPY, library, refuse, remember, snapshot
from tests.support import m3inspect, m3json

ENTRY = {
    "memory_id": "one",
    "guideline": "Read each label twice. Größe \ud83d",
    "error_type": "Logical",
    "subject": "shopping",
    "key_concepts": ["labels", "prices"],
    "created_at": "2025-11-01T10:00:00",
    "usage_count": 4,
    "last_used_at": None,
    "source_question": "What does the tea cost?",
    "source_example_id": 17,
    "source_image_path": "/gone/shelf-prices.png",
    "unknown": {"kept": True},
}


def saved(folder, name, *entries):
    (folder / name).write_text(json.dumps(entries))
    return folder / name


@pytest.mark.encoder
def test_both_files_are_imported_once_and_go_out_as_they_came(tmp_path):
    memory, out = ("--memory", tmp_path / "m"), tmp_path / "out"
    for name in ("logic_memories.json", "visual_memories.json"):
        saved(tmp_path, name, ENTRY)
    assert m3json("lessons", *memory, "--import", tmp_path, "--media", IMAGES) == {"added": 2, "known": 0}
    m3inspect("lessons", *memory, "--export", out)
    assert json.loads((out / "logic_memories.json").read_text()) == [ENTRY]
    [visual] = json.loads((out / "visual_memories.json").read_text())
    assert visual | {"source_image_path": ENTRY["source_image_path"]} == ENTRY
    assert (out / visual["source_image_path"]).is_file()
    assert m3json("lessons", *memory, "--import", out) == {"added": 0, "known": 2}
    assert "--force" in m3inspect("lessons", *memory, "--export", tmp_path, code=2).stderr
    advice = library(tmp_path / "m").advise("new", "Why?", snapshot("snack-energy"), None)
    assert advice.grid and [match.lesson.id for match in advice.matches] == ["V2"]


def test_an_export_has_vilomems_fields_and_keeps_every_task_from_its_own_lesson(tmp_path):
    for task in ("a", "b"):
        remember(tmp_path, "Think.", task)
    memory, other = Memory(tmp_path), tmp_path / "other"
    memory.merge("L1", ["L2"])
    memory.note_use(["L1"], LessonUse("run", "c", None, True, "2027"))
    export_memories(memory, tmp_path / "out")
    [entry] = json.loads((tmp_path / "out/logic_memories.json").read_text())
    assert entry.keys() >= ENTRY.keys() - {"unknown"}
    assert (entry["usage_count"], entry["last_used_at"]) == (1, "2027")
    assert import_memories(memory, tmp_path / "out", (), refuse) == (0, 1)
    import_memories(Memory(other), tmp_path / "out", (), refuse)
    given = [bool(library(other).advise(task, "Think.", None, ProblemAnalysis()).matches) for task in "abc"]
    assert given == [False, False, True]


@pytest.mark.encoder
def test_a_visual_lesson_without_its_image_is_found_by_text(tmp_path):
    warnings = []
    shutil.copy(IMAGES / "shelf-prices.png", tmp_path / "outside.png")
    (tmp_path / "in").mkdir()
    file = saved(tmp_path / "in", "visual_memories.json", ENTRY | {"source_image_path": "../outside.png"})
    import_memories(Memory(tmp_path), file, (), warnings.append)
    advice = library(tmp_path).advise("new", "How much is the tea?", snapshot("rain-gap"), None)
    assert "text alone" in warnings[0] and advice.matches[0].image_similarity is None and not advice.grid


@pytest.mark.parametrize(
    "data",
    [
        json.dumps([ENTRY]).encode("utf-16"),
        json.dumps([ENTRY], indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
        gzip.compress(json.dumps([ENTRY]).encode(), mtime=0),
        json.dumps(ENTRY | {"usage_count": "4", "key_concepts": "labels, prices"}).encode() + b"\n\n",
    ],
    ids=["utf-16", "windows", "gzip", "lines"],
)
def test_a_file_saved_another_way_gives_the_same_lesson(tmp_path, data):
    (tmp_path / "renamed.json").write_bytes(data)
    import_memories(Memory(tmp_path), tmp_path / "renamed.json", (), refuse)
    [lesson] = Memory(tmp_path).lessons()
    assert (lesson.stream, lesson.guideline, lesson.use_count) == ("logical", ENTRY["guideline"], 4)
    assert lesson.sources[0].analysis.concepts == ("labels", "prices")


@pytest.mark.parametrize(
    "bad", [7, {}, {"guideline": None}, {"guideline": ["a"]}, ENTRY | {"usage_count": "x"}]
)
def test_one_bad_memory_is_named_and_nothing_is_imported(tmp_path, bad):
    with pytest.raises(InputError, match="memory 2: "):
        import_memories(Memory(tmp_path), saved(tmp_path, "logic_memories.json", ENTRY, bad), (), refuse)
    assert Memory(tmp_path).lessons() == []


@pytest.mark.parametrize(
    ("paths", "media", "is_found"),
    [
        ({"source_image_path": "Shop/15.png"}, ".", True),
        ({"source_image_path": "Shop/15.png;16.png"}, "Shop", True),
        ({"source_image_path": None, "source_image_paths": ["Shop/15.png"]}, "Shop/images", True),
        ({"source_image_path": "Shop/15.png"}, "Rain", False),
    ],
)
def test_an_image_is_found_in_its_own_benchmark_under_the_dataset_root(tmp_path, paths, media, is_found):
    for benchmark, image in (("Shop", "shelf-prices"), ("Rain", "rain-gap")):
        (tmp_path / "root" / benchmark / "images").mkdir(parents=True)
        shutil.copy(IMAGES / f"{image}.png", tmp_path / "root" / benchmark / "images/15.png")
    (tmp_path / "in").mkdir()
    file, warnings = saved(tmp_path / "in", "visual_memories.json", ENTRY | paths), []
    import_memories(memory := Memory(tmp_path / "m"), file, [tmp_path / "root" / media], warnings.append)
    with memory.reading() as contents:
        [lesson] = contents.lessons()
    expected = (snapshot("shelf-prices").digest, 0) if is_found else ("", 1)
    assert (lesson.sources[0].picture, len(warnings)) == expected
    if is_found:
        export_memories(memory, tmp_path / "out")
        [entry] = json.loads((tmp_path / "out/visual_memories.json").read_text())
        assert entry["source_image_paths"][0] == "Shop/15.png"


def test_the_images_of_our_own_lessons_are_where_vilomem_looks(tmp_path):
    m3inspect("learn", SLOPPY, "--memory", tmp_path / "m", "--encoder", "lexical")
    export_memories(Memory(tmp_path / "m"), tmp_path / "ours")
    entries = json.loads((tmp_path / "ours/visual_memories.json").read_text())
    places = [entry["source_image_paths"][0].split("/") for entry in entries]
    assert places and all((tmp_path / benchmark / "images" / name).is_file() for benchmark, name in places)


def test_importing_again_with_the_dataset_root_adds_the_images_that_were_missing(tmp_path):
    file, images = tmp_path / "in" / "visual_memories.json", tmp_path / "root" / "BENCH" / "images"
    file.parent.mkdir()
    file.write_text(
        json.dumps([{"memory_id": "1", "guideline": "Look.", "source_image_path": "BENCH/1.png"}])
    )
    images.mkdir(parents=True)
    (images / "1.png").write_bytes(snapshot("rain-gap").png)
    arguments = "lessons", "--import", file, "--memory", tmp_path / "memory"
    assert "no image was found" in m3inspect(*arguments).stderr
    m3inspect(*arguments, "--media", tmp_path / "root")
    [lesson] = Memory(tmp_path / "memory").lessons()
    assert lesson.sources[0].picture == snapshot("rain-gap").digest
