import re
import shutil

import psutil
import pytest
from PIL import Image

from inspector.core.trajectory import Key
from tests.mcp_servers import TROUBLE, is_running, settings_with
from tests.support import ROOT, call, m3json, pair, record, write
from tests.tui.driver import LARGE, driven
from tests.tui.resources.screen_pixels import pixels_on_screen


@pytest.fixture
def recorded(tmp_path):
    for folder in ("tasks", "sample_runs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "m3inspect.toml", tmp_path)
    return tmp_path / "sample_runs" / "scripted-sloppy.jsonl"


def test_the_graph_names_producers_and_consumers(recorded):
    found = m3json("show", recorded, "--task", "shelf-prices")["resources"]["model"]
    flow = {one["name"]: (one["kind"], one["producer"], one["consumers"]) for one in found}
    assert flow["shelf-prices.png"] == ("image", None, [0, 1])
    assert (flow["oats.png"], flow["tea.png"]) == (("image", 0, [2]), ("image", 1, [3]))
    assert flow["2000000000039"] == ("value", 2, [4])
    assert flow["3.15"] == ("value", 5, [6])


async def test_each_resource_has_a_preview_and_says_how_it_was_found(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "images").mkdir()
    (tmp_path / "work/note.txt").write_text("[bold]a note\x1b")
    Image.new("RGB", (40, 40), "red").save(tmp_path / "images/in.png")
    task = record(
        call("f/write", path="note.txt"),
        call("p/crop", input_path="in.png", output_path="gone.png"),
        image="old/in.png",
    )
    async with driven(pair(tmp_path, task, task | {"work_dir": "work"}), size=LARGE) as app:
        await app.press(":resources", "G")
        await app.see("tried ")
        assert re.search(r"⚠ gone.png +2 ", app.text) and re.search(r"in.png +─+▸2", app.text)
        await app.press("k")
        await app.see("found in the work folder")
        assert "[bold]a note␛" in app.text
        await app.press("k")
        await app.see("found by its name alone, in images/")
        assert pixels_on_screen(app).getpixel((5, 5)) == (255, 0, 0)
        assert app.state.cursor == (1, 1)


@pytest.mark.mcp
async def test_an_edited_call_runs_for_real_beside_its_old_result_and_goes_into_the_gold(recorded):
    async with driven(recorded, task="shelf-prices", size=LARGE) as app:
        await app.press("g", "j", "j", ":rerun")
        await app.press("enter")
        await app.see("the same result", 60)
        await app.press("e")
        app.app.focused.value = '{"path": "tea.png"}'
        await app.press("enter")
        await app.see("another result", 60)
        assert re.search(r"2000000000015.*2000000000022", app.text)
        await app.press("c")
        changed = app.state.workspace.gold.trajectory(Key("shelf-prices")).calls[2]
        assert (changed.arguments, "2000000000022" in changed.result) == ({"path": "tea.png"}, True)


async def test_a_found_server_and_a_tool_that_writes_are_each_asked_about(tmp_path):
    settings_with(tmp_path, {"t": TROUBLE}, toolbox=False)
    gold = write(tmp_path / "gold.jsonl", record(call("t/touch", path=str(tmp_path / "made"))))
    async with driven(gold) as app:
        await app.press(":rerun")
        await app.press("enter")
        await app.see("start server t")
        await app.press("y")
        for answer, outcome in (("n", "Not run."), ("y", "no result was recorded")):
            await app.see("not marked read-only", 60)
            await app.press(answer)
            await app.see(outcome, 60)
            assert (tmp_path / "made").exists() == (answer == "y")
            await app.press("enter")


async def test_editing_a_foreign_gold_offers_a_native_copy(tmp_path, monkeypatch):
    asked = {"id": "1", "function": {"name": "look", "arguments": '{"q": "tea"}'}}
    log = write(
        tmp_path / "log.json",
        [{"role": "user", "content": "Why?"}, {"role": "assistant", "tool_calls": [asked]}],
    )
    original = log.read_bytes()
    monkeypatch.chdir(tmp_path)
    async with driven(log, gold=log) as app:
        await app.press("e", "enter", "s", "enter", "ctrl+s", "enter")
        await app.see("never rewritten")
        await app.press("enter")
        await app.see("Saved 1 task")
    assert (log.read_bytes(), '"teas"' in (tmp_path / "log-gold.jsonl").read_text()) == (original, True)


async def test_quitting_during_a_rerun_leaves_no_server_behind(tmp_path):
    def servers():
        children = psutil.Process().children()
        return [one for one in children if TROUBLE["args"][0] in one.as_dict(["cmdline"], ())["cmdline"]]

    settings_with(tmp_path, {"t": TROUBLE | {"env": {"STUBBORN": 1}}}, toolbox=False)
    async with driven(write(tmp_path / "gold.jsonl", record(call("t/touch", path="made")))) as app:
        await app.press(":rerun")
        await app.press("enter")
        await app.see("start server t")
        await app.press("y")
        await app.see("not marked read-only", 60)
        [server] = servers()
    assert not is_running(server.pid)
