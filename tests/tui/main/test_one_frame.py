import json

import pytest
from textual._compositor import Compositor

from inspector.tui.main.layout import RunShape, layout_of
from inspector.tui.scoring.matrix import MatrixView
from tests.support import SLOPPY, write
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
    async with driven(write(tmp_path / "run.jsonl", *attempts), size=size) as app:
        await app.pilot.pause(0.3)
        for key in "]jk]]j[]]]":
            before = app.text
            work.clear()
            await app.press(key)
            await app.settled()
            assert work == ["frame"] * (app.text != before), key
        assert app.state.position() == 5


async def test_the_matrix_is_in_view_from_120_by_35_on_a_task_with_images():
    async with driven(SLOPPY, size=MEDIUM) as app:
        assert app.state.task.first.images
        assert app.app.screen.query(MatrixView).first().size.height >= 7


@pytest.mark.parametrize(
    ("run", "absent"),
    [
        (RunShape(20, 9, True, True, True), set()),
        (RunShape(20, 9, True, True, False), {"side"}),
        (RunShape(1, 9, True, True, True), {"task_list"}),
        (RunShape(20, 9, True, False, True), {"matrix"}),
        (RunShape(20, 9, False, False, True), {"lanes", "matrix"}),
    ],
)
def test_no_pane_appears_for_what_the_files_lack(run, absent):
    assert {pane for pane, size in layout_of(run, *LARGE)._asdict().items() if not size} == absent
