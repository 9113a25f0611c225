import shutil

import pytest

from inspector.lessons.memory import Memory
from tests.lessons.support import IMAGES, failures, remember, snapshot
from tests.support import CONTROLS, MARKUP, call, m3json, pair, record
from tests.tui.driver import driven


@pytest.fixture
def memory(tmp_path):
    (tmp_path / "m3inspect.toml").touch()
    return Memory(tmp_path / "m3inspect.lessons")


async def test_the_pane_gives_the_error_and_the_shares_and_a_person_corrects_them(tmp_path, memory):
    run = failures(tmp_path, 2)
    async with driven(run) as app:
        assert "Lessons" not in app.text
        await app.press(":map")
        await app.see("2 of 2 failed  visual 0%  logical 100%  by rules")
        assert "wrong tool  by rules" in app.text and "The memory is empty" in app.text
        await app.press(":blame")
        await app.see("The error in t0")
        await app.press("k", "enter")
        await app.see("The visual guideline")
        await app.press("ctrl+u", *"Look.", "enter")
        await app.see("visual 50%  logical 50%")
    assert m3json("attribute", run)[0]["attributions"][0]["findings"][0]["guideline"] == "Look."
    assert not memory.folder.exists()


@pytest.mark.encoder
async def test_the_pane_draws_the_map_that_the_memory_would_give(tmp_path, memory):
    remember(memory.folder, "Read every code.", "old", "What?", snapshot("badge-privacy"))
    async with driven(failures(tmp_path, 1, image=shutil.copy(IMAGES / "ski-pass.png", tmp_path))) as app:
        await app.press(":map")
        await app.see("V1 visual  Read every code.", 120)
        await app.see("▀▀▀▀")


async def test_what_a_record_says_it_was_given_is_shown_literally(tmp_path, memory):
    given = [7, {"id": None, "guideline": MARKUP + CONTROLS, "similarity": "high"}]
    async with driven(pair(tmp_path, record(call()), record(call(), lessons=given, attention=3))) as app:
        await app.press(":map")
        await app.see(MARKUP)
        assert "Lessons given:" in app.text and "\x1b" not in app.text


async def test_the_memory_is_filled_searched_edited_merged_and_pruned_by_keys(tmp_path, memory):
    async with driven(failures(tmp_path, 3)) as app:
        await app.press(":lessons")
        await app.see("No lessons yet")
        await app.do("memory.learn")
        await app.see("3 lessons · ", 120)
        await app.press("/", *"tool1", "enter")
        await app.see("1 lesson · ")
        await app.press("e", "ctrl+u", *"Mine.", "enter")
        await app.until(lambda: memory.lessons()[1].guideline == "Mine.")
        await app.press("escape", "g", "M", "j", "M", "enter")
        await app.see("2 lessons · ")
        await app.press("G", "d")
        await app.see("1 lesson · ")
        assert [(one.guideline, len(one.sources)) for one in memory.lessons()] == [("Mine.", 2)]
        await app.press("u")
        await app.see("2 lessons · ")


async def test_a_damaged_memory_is_named_and_the_app_goes_on(tmp_path, memory):
    memory.folder.mkdir()
    memory.path.write_text("no database")
    async with driven(failures(tmp_path, 1), size=(200, 50)) as app:
        await app.press(":map")
        await app.see("cannot read the memory")
        await app.press(":lessons")
        await app.see("The memory cannot be read.")
