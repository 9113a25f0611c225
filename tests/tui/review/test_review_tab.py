import json

import pytest

from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from tests.support import MARKUP, call, m3inspect, m3json, pair, record, write
from tests.tui.driver import LARGE, driven


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "gold.jsonl", *(record(call(n=n), id=name) for n, name in enumerate("abcd")))


def give(gold, who, task, verdict, note=""):
    m3inspect("review", gold, "--task", task, "--verdict", verdict, "--annotator", who, "--note", note)


def show_review(app):
    app.app.screen.show_tab("Review")


async def test_a_note_without_a_verdict_outlives_the_app_and_joins_the_verdict(gold):
    async with driven(gold) as app:
        await app.press(":note", *"check this", "enter", "q")
    assert "note by tester: check this" in m3inspect("review", gold, "--task", "a").stdout
    async with driven(gold) as app:
        await app.press("f", "enter")
    assert "flagged by tester: check this" in m3inspect("review", gold, "--task", "a").stdout


async def test_a_member_opens_on_their_queue_and_sees_others_only_after_their_own_verdict(gold):
    shares = m3json("review", gold, "--assign", "tester,other", "--overlap", "0.25")["assignment"][
        "annotators"
    ]
    [shared] = set(shares["tester"]["tasks"]) & set(shares["other"]["tasks"])
    give(gold, "other", shared, "flag", "wrong city")
    async with driven(gold, size=LARGE) as app:
        assert sorted(key.id for key in app.state.keys) == sorted(shares["tester"]["tasks"])
        assert app.state.task.key in app.state.keys and "is:unreviewed" in app.text
        app.state.open(Key(shared))
        show_review(app)
        await app.see("1 verdict by others hidden")
        assert "wrong city" not in app.text
        await app.press("v")
        app.state.open(Key(shared))
        await app.see("flagged by other: wrong city")


async def test_an_undone_verdict_is_no_first_verdict(gold):
    give(gold, "other", "a", "verify")
    async with driven(gold) as app:
        await app.press("X", "enter", "u", "v")
    assert m3json("review", gold)["agreement"]["pairs"][0]["agreed"] == 1


async def test_disputes_are_listed_settled_and_exported_by_keys(gold, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for task in "bd":
        give(gold, "one", task, "verify")
        give(gold, "two", task, "flag", f"doubt {MARKUP}")
    async with driven(gold, size=LARGE) as app:
        await app.press(":review.progress")
        await app.see("2 disputes")
        assert "one and two agree on 0% of 2 tasks" in app.text
        await app.press("enter")
        await app.see(f"flagged by two: doubt {MARKUP}")
        assert [key.id for key in app.state.keys] == ["b", "d"]
        assert "is:disputed" in app.text
        for task, moves in (("b", []), ("d", ["j", "j"])):
            assert app.state.task.key.id == task
            await app.press(":settle")
            await app.see("Settle as verified")
            await app.press(*moves, "enter")
            await app.see("Why settle it")
            await app.press(*"why", "enter")
        await app.see("Every dispute is settled")
        await app.press(":review.progress", "ctrl+s", "enter")
        await app.see("Wrote 1 verified record")
    assert list(open_run(tmp_path / "gold-verified.jsonl").ids) == ["b"]
    report = m3json("review", gold)
    assert (report["verified"], report["rejected"], report["disagreements"]) == (1, 1, [])
    assert report["agreement"]["pairs"][0]["agreed"] == 0


async def test_an_export_never_replaces_another_file(gold, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold-verified.jsonl").write_text("mine")
    async with driven(gold, size=LARGE) as app:
        await app.press("v", ":review.progress", "ctrl+s", "enter")
        await app.see("Choose another name.")
    assert (tmp_path / "gold-verified.jsonl").read_text() == "mine"


async def test_the_history_is_shown_and_a_save_is_undone_from_it(gold, tmp_path):
    before, patch = gold.read_bytes(), tmp_path / "patch.json"
    patch.write_text(json.dumps([{"op": "replace", "path": "/question", "value": "Other?"}]))
    m3inspect("edit", gold, "--task", "a", "--patch", patch, "--annotator", "fixer")
    async with driven(gold, size=LARGE) as app:
        show_review(app)
        await app.see("undoes one")
        assert "fixer" in app.text
        await app.press(":undo.save")
        await app.see("Undo a save")
        await app.press("enter")
        await app.see("Save 1 task")
        await app.press("enter")
        await app.see("undone")
    assert gold.read_bytes() == before


async def test_with_a_run_each_verdict_and_note_says_which_side_it_is_on(tmp_path):
    run = pair(tmp_path, record(call(n=1)), record(call(n=2), trial=3))
    async with driven(run, size=LARGE) as app:
        await app.press("v")
        await app.see("You verified the gold of t.")
        await app.press(":subject", ":note")
        await app.see("Note on trial t#3 of run")
        await app.press(*"off by one", "enter", "f", "enter")
        show_review(app)
        await app.see("Verdicts on trial t#3 of run")
        on_gold, on_trial = app.text.partition("Verdicts on the gold of t")[2].split("Verdicts on trial")
        assert "verified by tester" in on_gold and "flagged" not in on_gold
        assert "flagged by tester: off by one" in on_trial


async def test_a_verdict_on_embedded_gold_is_not_a_stale_one_on_the_run(tmp_path):
    run = write(tmp_path / "run.jsonl", record(call(n=2), embedded_gold=record(call(n=1))))
    async with driven(run) as app:
        await app.press("v")
        state = app.state
        assert state.verdicts(state.workspace.gold, Key("t")).outcome == "verified"
        assert not state.verdicts(state.run, Key("t")).stale


async def test_a_task_with_a_key_is_named_before_it_is_exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = write(tmp_path / "gold.jsonl", record(call(key="gh" + "p_" + "a1B2" * 9), id="map"))
    async with driven(gold, size=LARGE) as app:
        await app.press("v", ":review.progress", "ctrl+s")
        await app.see("key or token, in map")
        assert not (tmp_path / "gold-verified.jsonl").exists()
        await app.press("y", "enter")
        await app.see("Wrote 1 verified record")
    assert (tmp_path / "gold-verified.jsonl").read_bytes() == gold.read_bytes()
