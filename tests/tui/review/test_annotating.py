"""An annotator's loop, by keys."""

import json
import re
import shutil

from inspector.core.trajectory import Key
from tests.endpoints import model_table
from tests.support import MARKUP, call, m3inspect, m3json, pair, record, write
from tests.tui.driver import LARGE, driven

BARE = {"name": "s/bare"}
SEARCH = call("amazon/search_products", keywords="oats", n=1)


def edited(app, task="t"):
    return app.state.workspace.gold.record(Key(task))


async def test_the_queues_order_holds_through_fixes_until_it_is_asked_for_again(m3bench, tmp_path):
    async with driven(shutil.copy(m3bench / "gold.json", tmp_path / "gold.json")) as app:
        await app.press("Q")
        order = list(app.state.keys)
        before = len(app.state.task.findings)
        await app.press("F", "enter")
        assert len(app.state.task.findings) < before and app.state.keys == order
        await app.press("v")
        assert app.state.task.key == order[1] and app.state.keys == order[1:]
        await app.press("u", "Q")
        assert app.state.task.key != order[0] and app.state.keys.index(order[0]) > 1


async def test_an_annotator_opens_on_their_worst_task_and_gives_a_verdict_from_the_editor(tmp_path):
    tasks = record(call(), id="fine"), record(BARE, id="bad"), record([BARE, {"name": "s/x"}], id="worst")
    gold = write(tmp_path / "gold.jsonl", *tasks)
    async with driven(gold) as app:
        assert app.state.task.key.id == "worst"
        await app.press("e", "v")
        assert (app.state.task.key.id, len(app.app.screen_stack)) == ("bad", 1)
    async with driven(gold) as app:
        assert app.state.task.key.id == "bad"
        await app.press("e", "X", "enter")
        assert (app.state.task.key.id, len(app.app.screen_stack)) == ("fine", 1)
    report = m3json("review", gold)
    assert (report["verified"], report["rejected"], report["reasons"]) == (1, 1, {})


async def test_a_reason_has_a_category_and_a_call_and_is_counted_and_shown_in_a_dispute(tmp_path):
    (tmp_path / "m3inspect.toml").write_text(f"[review]\nreasons = ['typo', {json.dumps(MARKUP)}]")
    gold = write(tmp_path / "gold.jsonl", *(record(call(n=1), call(n=2), id=name) for name in "abc"))
    m3inspect("review", gold, "--task", "a", "--verdict", "verify", "--annotator", "other")
    async with driven(gold, size=LARGE, task="a") as app:
        await app.press("f", "escape", "e", "right", "f")
        assert "what is wrong with call 2?" in app.text and f"2 {MARKUP}" in app.text
        await app.press("1", *"n is 3", "enter")
        await app.press("X", "tab", "1", "enter")
        await app.press("[", "v", "u", ":review.progress")
        await app.see("Reasons: 2 typo")
        assert "tester flagged, typo at call 2 (n is 3)" in app.text
    assert "rejected by tester, typo\n" in m3inspect("review", gold, "--task", "b").stdout


def test_the_command_gives_and_counts_reasons_and_refuses_others(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(call(n=1), [call(n=2), call(n=3)]))
    flag = "review", gold, "--task", "t", "--verdict", "flag"
    m3inspect(*flag, "--reason", "wrong tool", "--call", "2B")
    noted = m3inspect("review", gold, "--task", "t", "--note", "see the image")
    assert "flagged by tester, wrong tool at call 2b: see the image" in noted.stdout
    assert "wrong argument, wrong tool" in m3inspect(*flag, "--reason", "ugly", code=2).stderr
    assert "no call 9" in m3inspect(*flag, "--call", "9", code=2).stderr
    assert "need --verdict flag" in m3inspect(*flag[:-1], "verify", "--reason", "other", code=2).stderr
    assert m3json("review", gold)["reasons"] == {"wrong tool": 1}
    assert "Reasons: 1 wrong tool" in m3inspect("review", gold).stdout


async def test_enter_takes_the_shown_tool_and_argument_and_an_unknown_tool_is_marked(tmp_path):
    others = record(SEARCH, call(SEARCH["name"], keywords="tea"), id="other")
    async with driven(write(tmp_path / "gold.jsonl", record(call()), others), task="t") as app:
        await app.press("e", "A", *"amazon/se", "enter")
        assert edited(app) == record(call(), call(SEARCH["name"], keywords=""))
        assert "unknown" not in app.text
        await app.press("=")
        assert re.search(r"│ n= ", app.text)
        await app.press("enter", "2", "enter")
        assert edited(app) == record(call(), call(SEARCH["name"], keywords="", n=2))
        await app.press("A", *"amazon/se", "ctrl+s")
        assert re.search(r"amazon/se\S* +⚠ unknown", app.text)


async def test_a_call_like_its_neighbour_and_a_swap_take_one_key_each_and_keep_the_cursor(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(SEARCH | {"result": "found"}, call("s/b")))
    async with driven(gold) as app:
        await app.press("e", "L", "S", "enter", "!", "enter")
        like = call(SEARCH["name"], keywords="oats!", n=1)
        assert edited(app) == record(call("s/b"), [SEARCH | {"result": "found"}, like])
    gold = write(tmp_path / "other.jsonl", record(SEARCH, call("s/b")))
    m3inspect("edit", gold, "--task", "t", "--duplicate", "1")
    m3inspect("edit", gold, "--task", "t", "--swap", "1")
    assert json.loads(gold.read_text()) == record(call("s/b"), [SEARCH, SEARCH])


async def test_three_repairs_show_before_and_after_and_are_one_action(tmp_path):
    task = record(SEARCH, SEARCH, BARE, call("s/b"), call("s/b"))
    async with driven(write(tmp_path / "gold.jsonl", task), size=LARGE) as app:
        await app.press("F")
        assert app.text.count("[x]") == 3 and "call 2 (search_products) is deleted" in app.text
        await app.press("enter")
        assert edited(app) == record(SEARCH, call("s/bare"), call("s/b"))
        await app.press("u")
        assert edited(app) == task
        await app.press("F", "space", "enter")
        assert len(app.state.task.findings) == 1


async def test_a_judge_that_is_added_to_the_settings_judges_without_a_restart(tmp_path, scripted):
    endpoint = scripted(lambda request: "\\boxed{1}")
    async with driven(pair(tmp_path, record(call()), record(call(), final_reply="Done."))) as app:
        (tmp_path / "m3inspect.toml").write_text("[judge]\nmodels = ['late']\n")
        await app.do("judge")
        await app.see("there is no model `late`")
        with (tmp_path / "m3inspect.toml").open("a") as settings:
            settings.write(model_table("late", endpoint.url))
        await app.do("judge")
        await app.see("send tasks to")
        await app.press("y")
        await app.until(lambda: endpoint.requests and app.state.judges.counts is None)
        await app.see("late")
        assert "rules judge" not in app.text
