import json
import signal

import pytest

from inspector.core.schemas import save_schemas
from inspector.core.trajectory import Key, ToolSchema
from inspector.formats.opening import open_run
from tests.support import (
    CONTROLS,
    MARKUP,
    call,
    command,
    m3inspect,
    m3json,
    pair,
    record,
    replacing_editor,
    write,
)
from tests.terminal import Terminal
from tests.tui.driver import LARGE, driven

A, B, C = call("s/a", city="Oslo", days=3), call("s/b"), call("s/c")


def edited(app, task="t"):
    return app.state.workspace.gold.record(Key(task))


async def test_two_real_tasks_are_repaired_by_keys_and_nothing_else_changes(m3bench, tmp_path):
    path, original = tmp_path / "gold.json", (m3bench / "gold.json").read_bytes()
    path.write_bytes(original)
    async with driven(path, task="00070002") as app:
        await app.press("n")
        await app.see("dangling-resource")
        await app.press(
            "e", "enter", *["backspace"] * len("annotated.png"), *"circled.png", "enter", "escape"
        )
        await app.press("/", *"00170000", "enter", "enter")
        await app.until(lambda: app.state.task.key.id == "00170000")
        await app.press("n")
        await app.see("missing-arguments")
        await app.press("e", "=", *"id=pres_00170000", "enter", "ctrl+s")
        await app.see("Save 2 tasks")
        await app.press(*"typos", "enter")
        await app.see("Saved 2 tasks")
    expected = json.loads(original)
    by_id = {one["id"]: one for one in expected}
    by_id["00070002"]["steps"][3]["calls"][1]["arguments"]["image_source"] = (
        "./media/hazard_fallling_circled.png"
    )
    by_id["00170000"]["steps"][1]["calls"][1]["arguments"] = {"id": "pres_00170000"}
    before, after = open_run(m3bench / "gold.json"), open_run(path)
    assert json.loads(path.read_bytes()) == expected
    changed = [
        a.summary.key.id
        for a, b in zip(before.entries, after.entries, strict=True)
        if before.data(a) != after.data(b)
    ]
    assert changed == ["00070002", "00170000"]
    errors = {(one["id"], one["rule"]) for one in m3json("lint", path, code=1)}
    assert not errors & {("00070002", "dangling-resource"), ("00170000", "missing-arguments")}
    m3inspect("edit", path, "--undo")
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("keys", "steps"),
    [
        ("enter ctrl+u 7 enter", [[call("s/a", city="7", days=3), B], C]),
        ("enter ctrl+u 7 ctrl+t enter", [[call("s/a", city=7, days=3), B], C]),
        ("down enter ctrl+u 7 enter", [[call("s/a", city="Oslo", days=7), B], C]),
        ("d", [[call("s/a", days=3), B], C]),
        ("up enter x enter", [[A | {"name": "s/ax"}, B], C]),
        ("A s / b enter", [[A, B], B, C]),
        ("right g d", [A, C]),
        ("J", [B, [A, C]]),
        ("J J K", [B, [C, A]]),
        ("right :edit.split", [A, B, C]),
        ("L", [[A, A, B], C]),
        ("S", [C, [A, B]]),
        ("M", [[A, B, C]]),
    ],
)
async def test_each_edit_is_made_undone_and_redone(tmp_path, keys, steps):
    gold = record([A, B], C)
    async with driven(write(tmp_path / "gold.jsonl", gold)) as app:
        await app.press("e")
        for key in keys.split():
            await app.press(key)
        assert edited(app) == record(*steps)
        await app.press("u", "u", "u")
        assert (edited(app), "unsaved" in app.text) == (gold, False)
        await app.press("U", "U", "U")
        assert edited(app) == record(*steps)


async def test_an_invalid_value_is_refused_and_the_typed_text_stays(tmp_path):
    async with driven(write(tmp_path / "gold.jsonl", record(A))) as app:
        await app.press("e", "down", "enter", *"0 apples", "enter")
        assert "Not valid JSON: extra data at column 4" in app.text
        assert "30 apples" in app.text
        assert edited(app) == record(A)


async def test_markup_and_controls_survive_the_editor_as_text(tmp_path):
    gold = record(call(q=MARKUP + CONTROLS), type=MARKUP, final_reply="two\nlines")
    async with driven(write(tmp_path / "gold.jsonl", gold), size=LARGE) as app:
        for keys in (
            ["e"],
            ["enter"],
            ["left", "!", "enter"],
            ["G", "enter"],
            ["!", "ctrl+s"],
            [":siblings"],
            ["escape", "ctrl+s"],
        ):
            await app.press(*keys)
            assert "[bold]" in app.text and not set(CONTROLS.replace("[31m", "")) & set(app.text)
        assert edited(app) == record(call(q=f"{MARKUP}{CONTROLS}!"), type=MARKUP, final_reply="!two\nlines")


async def test_schemas_complete_a_new_call_and_lint_checks_it_live(tmp_path):
    schema = {"properties": {"days": {"type": "integer", "minimum": 1}}, "required": ["days"]}
    save_schemas(tmp_path, [ToolSchema(name="w/forecast", input_schema=schema)])
    async with driven(write(tmp_path / "gold.jsonl", record(A))) as app:
        await app.press("e", "A", "w")
        await app.see("w/forecast")
        await app.press("right", "enter")
        assert edited(app) == record(A, call("w/forecast", days=0))
        await app.see("/days: 0 is less than")


async def test_the_models_value_and_call_are_copied_and_the_effect_is_shown_before_saving(tmp_path):
    model = record(call("s/a", city="Oslo", days=4), B)
    async with driven(pair(tmp_path, record(A), model)) as app:
        await app.press("e", "c")
        await app.settled()
        await app.press("right", "C")
        await app.settled()
        assert edited(app) == model
        await app.press("ctrl+s")
        await app.see("1.00 +.5000")


async def test_fixes_duplicates_waivers_and_replacing(tmp_path):
    first, second = record(A, A, num_step=9, type="x"), record(B, B, type="x")
    async with driven(write(tmp_path / "gold.jsonl", first, second, record(A, A, id="u", type="x"))) as app:
        await app.press("F")
        await app.press("enter")
        await app.see("Record 2, at line 2, which is scored")
        await app.press("1")
        assert edited(app) == first | {"num_step": 2}
        await app.press(":waive", "down", "enter")
        await app.press("enter")
        await app.see("A waiver needs a reason")
        await app.press(*"meant", "enter")
        assert app.state.lint.findings == {}
        await app.press(":replace")
        await app.press(*"Oslo", "enter")
        await app.press(*"Lima", "enter")
        await app.see("2 tasks would change")
        assert "Lima" not in json.dumps(edited(app, "u"))
        await app.press("enter")
        assert "Oslo" not in json.dumps([edited(app), edited(app, "u")])


async def test_a_change_on_disk_is_merged_by_task_or_shown_as_a_conflict(tmp_path):
    path = write(tmp_path / "gold.jsonl", record(A), record(A, id="u"))
    async with driven(path) as app:
        await app.press("e", "enter", "!", "enter")
        m3inspect("edit", path, "--replace", "Oslo", "Lima")
        await app.until(lambda: app.state.warnings)
        await app.press("ctrl+s")
        await app.see("Conflict in t")
        assert "Lima" in app.text and "Oslo!" in app.text
        await app.press("enter", "ctrl+o", "enter")
    assert [
        json.loads(line)["steps"][0]["calls"][0]["arguments"]["city"]
        for line in path.read_text().splitlines()
    ] == ["Oslo!", "Lima"]


async def test_verdicts_go_on_through_the_queue_and_resume(tmp_path):
    path = write(
        tmp_path / "gold.jsonl", record(A, id="a"), record(A, A, id="b"), record({"name": "x"}, id="c")
    )
    m3inspect("review", path, "--task", "a", "--verdict", "verify", "--annotator", "other")
    async with driven(path) as app:
        await app.press("Q")
        assert [key.id for key in app.state.keys] == ["c", "b", "a"]
        await app.press(":note")
        await app.press(*"bare", "enter", "X", "enter")
        await app.press("f", "enter")
        await app.press("u")
        assert (app.state.task.key.id, "★ 0 ⊘ 1 of 3" in app.text) == ("b", True)
        await app.press("]", "v")
    async with driven(path) as app:
        assert app.state.task.key.id == "b"
        await app.press("[")
        assert "rejected by tester: bare" in app.text
        await app.press("F", "enter")
        assert "(stale)" in app.text
    async with driven(path, task="a", blind=True) as app:
        assert "verified by tester" in app.text and "by other " not in app.text


async def test_a_pin_shows_a_reviewed_score_beside_the_official_one(tmp_path):
    async with driven(pair(tmp_path, record(call(symbol="AAPL")), record(call(symbol="MSFT")))) as app:
        await app.press(":pin", "2")
        await app.see("recall .000 ◆1.00")
        await app.see("pinned")
        await app.press("u")
        await app.until(lambda: "◆" not in app.text)


def test_edits_survive_a_dropped_connection_and_quitting_asks_first(tmp_path, offline):
    path = write(tmp_path / "gold.jsonl", record(A))
    with Terminal(command(path), env=offline | replacing_editor(tmp_path, "Oslo", "Lima")) as terminal:
        terminal.wait_for("Oslo")
        terminal.send("\x10edit.external\r")
        terminal.wait_for("1 unsaved")
        terminal.process.kill(signal.SIGHUP)
        terminal.wait()
    assert "Lima" not in path.read_text()
    with Terminal(command(path), env=offline) as terminal:
        for seen, keys in [("Recovered unsaved edits", "q"), ("save and quit", "\r"), ("Save 1 task", "\r")]:
            terminal.wait_for(seen)
            terminal.send(keys)
        assert terminal.wait() == 0
    assert "Lima" in path.read_text()


async def test_a_text_wider_than_its_box_stays_in_sight(samples):
    async with driven(samples / "tasks" / "gold.jsonl") as app:
        await app.press(":note")
        await app.type("x" * 90 + "the end")
        await app.see("xthe end")
        await app.press("enter", ":note")
        await app.see("xthe end")


async def test_the_filter_goes_on_at_its_end_and_an_empty_list_opens_nothing(samples):
    async with driven(samples / "tasks" / "gold.jsonl") as app:
        await app.press("Q", "/")
        await app.type(" zzz")
        await app.press("enter", "enter")
        await app.see("No task matches")
        assert "is:unreviewed zzz" in app.text
