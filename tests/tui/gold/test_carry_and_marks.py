import json
import shutil

import pytest

from inspector.core.trajectory import Key
from tests.support import ROOT, call, m3json, pair, record, write
from tests.tui.driver import driven


def stale_calls(app):
    findings = app.state.review_status(app.state.task.key).findings
    return [one.label for one in findings if one.rule == "stale-value"]


@pytest.mark.mcp
async def test_a_new_rate_is_carried_through_and_saved_and_then_replays_without_drift(tmp_path):
    gold = shutil.copytree(ROOT / "tasks", tmp_path / "tasks") / "gold.jsonl"
    shutil.copy(ROOT / "m3inspect.toml", tmp_path)
    async with driven(gold, task="expense-claim") as app:
        await app.press(*"....", ":rerun", "e", *["backspace"] * len('17, 2)"}'), *'2, 2)"}', "enter")
        await app.see("another result", 60)
        await app.press("c")
        await app.until(lambda: stale_calls(app) == ["4a", "4b", ""])
        await app.press(":carry")
        await app.see("217.80", 60)
        await app.press("escape")
        assert len(stale_calls(app)) == 3
        await app.press(":carry")
        await app.see("217.80", 60)
        await app.press("enter")
        await app.until(lambda: not stale_calls(app))
        await app.press("u")
        await app.until(lambda: len(stale_calls(app)) == 3)
        await app.press("U", "ctrl+s")
        await app.see("call 4b: numbers/0 44.46 → 45.6")
        await app.press("tab")
        await app.see('+   "result": "45.6"')
        await app.press("enter")
        await app.see("Saved 1 task")
    # 38 × 1.2 + 172.2
    assert "comes to 217.80 euros" in gold.read_text()
    assert m3json("replay", gold, "--task", "expense-claim")["drifted"] == 0
    assert m3json("lint", gold) == []


async def test_without_servers_the_known_values_are_put_in_and_the_rest_is_named(tmp_path):
    steps = call("s/get", "44.46"), call("s/double", "88.92", n=44.46)
    async with driven(write(tmp_path / "gold.jsonl", record(*steps, final_reply="88.92"))) as app:
        await app.press("e", "down", "enter", "backspace", "enter", "ctrl+s")
        await app.see("Old values or results are left in t")
        await app.press("escape", "F", "enter")
        await app.see("n 44.46 → 44.4")
        assert "name no server" in app.text and "Still stale: the reply" in app.text


async def test_the_editor_marks_single_values_and_takes_the_marks_back(tmp_path):
    run = pair(
        tmp_path, record(call("s/book", city="Oslo", seat="1A")), record(call("s/book", city="Bergen"))
    )
    async with driven(run) as app:
        await app.press("e", "a", "down", "O")
        demands = app.state.workspace.gold.record(Key("t"))["steps"][0]["calls"][0]["demands"]
        assert demands == {"accepted": {"/city": ["Bergen"]}, "optional_arguments": ["/seat"]}
        assert app.state.task.diagnosis.status == "right"
        await app.press("O", "down", "d")
        assert app.state.editor.changes == {}


async def test_the_editor_changes_the_type_and_the_image_and_deletes_a_step(tmp_path):
    task = record([call("s/a"), call("s/b")], call("s/c"), type="cat", image="a.png")
    async with driven(write(tmp_path / "gold.jsonl", task)) as app:
        await app.press(
            "e",
            ":edit.delete_step",
            "end",
            "up",
            "up",
            "enter",
            "home",
            "b",
            "enter",
            "up",
            "enter",
            "s",
            "enter",
        )
        assert app.state.workspace.gold.record(Key("t")) == record(call("s/c"), type="cats", image="ba.png")


async def test_a_fix_applies_right_after_an_edit(tmp_path):
    task = record(call(x=1, y=2)) | {"steps": [{"step": 2, "calls": [call(x=1, y=2)]}]}
    async with driven(write(tmp_path / "gold.jsonl", task)) as app:
        await app.press("e", "=", *"z=3", "enter", "escape", "F")
        assert app.state.workspace.gold.record(Key("t")) == record(call(x=1, y=2, z=3))


async def test_repairs_are_listed_apart_from_what_models_suggest(tmp_path):
    write(tmp_path / "gold.jsonl", record(call("s/book", city="Oslo"), {"name": "s/get_map"}))
    attempt = record(call("s/book", city="Bergen"), call("s/get_map"))
    async with driven(*(write(tmp_path / f"{name}.jsonl", attempt) for name in "ab")) as app:
        await app.press("F")
        words = "[x] 2 give it empty arguments", "[ ] 1 accept their value too", "the models suggest it"
        assert sorted(words, key=app.text.index) == list(words)
        await app.press("j", "space", "enter")
        assert app.state.task.diagnosis.status == "right"


async def test_gold_that_a_run_holds_is_edited_at_once_and_saved_as_a_copy(tmp_path):
    attempt = record(call("s/book", city="Bergen"), embedded_gold=record(call("s/book", city="Oslo")))
    run = write(tmp_path / "run.jsonl", attempt)
    original = run.read_bytes()
    async with driven(run) as app:
        await app.press("e", "a", "escape")
        await app.see("✓ right")
    async with driven(run) as app:
        assert app.state.task.diagnosis.status == "right"
        await app.press("ctrl+s", "enter")
        await app.see("never rewritten")
        await app.press("enter")
        await app.see("Saved 1 task in run-gold.jsonl")
        await app.press("u")
        await app.see("✗ wrong")
    copy = tmp_path / "run-gold.jsonl"
    assert json.loads(copy.read_text())["steps"][0]["calls"][0]["demands"] == {
        "accepted": {"/city": ["Bergen"]}
    }
    async with driven(run) as app:
        assert (run.read_bytes(), app.state.editor.changes) == (original, {})
        assert any("run-gold.jsonl" in warning for warning in app.state.warnings)
