import gc
import json
import weakref

import pytest
from textual._compositor import Compositor

from inspector.attempt.text.lanes import Lanes
from inspector.attempt.text.matrix import Matrix
from inspector.tui.main.layout import RunShape, layout_of
from inspector.tui.main.task_list import TaskList
from inspector.tui.scoring.matrix import MatrixView
from inspector.tui.transcript.source import TranscriptSource
from inspector.workspace.workspace import Workspace
from tests.support import SLOPPY, call, record, write
from tests.tui.driver import LARGE, SMALL, driven

MEDIUM = (120, 35)


@pytest.fixture
def work(monkeypatch):
    """The frames and layouts that Textual makes, in order."""
    done = []

    def count(name, word):
        original = getattr(Compositor, name)

        def counted(*args, **kwargs):
            result = original(*args, **kwargs)
            done.extend([word] * (result is not None))
            return result

        monkeypatch.setattr(Compositor, name, counted)

    count("render_update", "frame")
    count("_arrange_root", "layout")
    return done


@pytest.mark.parametrize("size", [SMALL, MEDIUM, LARGE])
async def test_the_next_task_or_call_takes_one_frame_and_no_layout(m3bench, tmp_path, work, size):
    gold = json.loads((m3bench / "gold.json").read_bytes())
    attempts = [json.loads(line) for line in (m3bench / "noisy.jsonl").read_bytes().splitlines()[:7]]
    write(tmp_path / "gold.jsonl", *(one for one in gold if one["id"] in {own["id"] for own in attempts}))
    async with driven(write(tmp_path / "run.jsonl", *attempts), size=size, every_frame=True) as app:
        await app.pilot.pause(0.3)
        for key in "]jk]]j[]]]":
            before = app.text
            work.clear()
            await app.press(key)
            await app.settled()
            assert work == ["frame"] * (app.text != before), key
        assert app.state.position() == 5


async def test_a_covered_screen_adds_no_frame_to_a_key(tmp_path, work):
    gold = write(tmp_path / "gold.jsonl", record(call(city="Oslo")))
    async with driven(gold, size=LARGE, every_frame=True) as app:
        await app.tap("e")
        app.app.screen_stack[0].refresh()
        await app.pilot.pause(0.3)
        work.clear()
        await app.press("f9", "f9")
        await app.pilot.pause(0.1)
        assert work == []


async def test_the_matrix_is_in_view_from_120_by_35_on_a_task_with_images():
    async with driven(SLOPPY, size=MEDIUM) as app:
        assert app.state.task.first.images
        assert app.app.screen.query(MatrixView).first().size.height >= 7


@pytest.mark.parametrize(
    ("run", "absent"),
    [
        (RunShape(20, 9, True, True), set()),
        (RunShape(20, 9, True, False), {"side"}),
        (RunShape(1, 9, True, True), {"task_list"}),
        (RunShape(20, 9, False, True), {"lanes", "matrix"}),
    ],
)
def test_no_pane_appears_for_what_the_files_lack(run, absent):
    assert {pane for pane, size in layout_of(run, *LARGE)._asdict().items() if not size} == absent


async def test_the_next_task_is_diagnosed_and_drawn_before_its_key(tmp_path, monkeypatch):
    for name, city in (("gold", "Oslo"), ("run", "Bern")):
        run = write(tmp_path / f"{name}.jsonl", *(record(call(city=city + n), id=n) for n in "ab"))
    async with driven(run, size=LARGE, every_frame=True) as app:
        monkeypatch.setattr(app.state.loader, "load_ahead", lambda _: None)
        for owner, name in (
            (Workspace, "diagnose"),
            (TranscriptSource, "transcript"),
            (Lanes, "line"),
            (Matrix, "line"),
        ):
            monkeypatch.setattr(owner, name, None)
        await app.press("]")
        assert "Bernb" in app.text and "hit a bug" not in app.text


async def test_a_long_list_has_a_bar_that_can_be_dragged(tmp_path):
    log = write(tmp_path / "log.jsonl", *(record(id=f"task{n}") for n in range(100)))
    async with driven(log, size=MEDIUM) as app:
        tasks = app.app.screen.query_one(TaskList)
        assert "┃" in app.text.splitlines()[2] and "task99" not in app.text
        await app.pilot.mouse_down(tasks, offset=(tasks.outer_size.width - 1, tasks.outer_size.height - 2))
        await app.see("task99", 5)
        assert app.state.position() == 0


async def test_a_task_that_was_left_is_freed_without_a_garbage_collection():
    async with driven(SLOPPY, size=LARGE) as app:
        first = weakref.ref(app.state.task)
        gc.disable()
        try:
            await app.press(*"]" * 9)
            await app.settled()
            assert first() is None
        finally:
            gc.enable()
