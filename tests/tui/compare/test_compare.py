import pytest

from inspector.core.trajectory import Key
from tests.compare.runs import trials_run
from tests.support import CAREFUL, CONTROLS, MARKUP, SLOPPY, call, record, write
from tests.tui.driver import LARGE, SMALL, driven


@pytest.fixture
def runs(tmp_path):
    return trials_run(tmp_path / "old.jsonl", a="PP", b="PPL"), trials_run(
        tmp_path / "new.jsonl", a="PP", b="PF"
    )


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_the_heat_map_leads_to_the_failing_trial_and_its_changes(runs, size):
    async with driven(*runs, size=size) as app:
        await app.press(":compare")
        await app.see("Ranking by pass@1")
        await app.press("2", "j", "l")
        await app.see("▸1/2")
        await app.press("enter")
        assert (app.state.run.name, app.state.task.key) == ("new", Key("b", 2))
        for words in ("failed · 1 change", "checked F", "changed notes.txt", "+new line"):
            await app.see(words)
        await app.press(":compare")
        await app.see("▸1/2")


async def test_a_finding_shows_where_the_trials_part_and_opens_that_call(runs):
    async with driven(*runs) as app:
        await app.press(":compare", "3")
        await app.see("passes 2/2 → 1/2")
        await app.press("s")
        await app.see('/text "right" → "wrong"')
        await app.press("enter")
        await app.until(lambda: len(app.app.screen_stack) == 1)
        assert (app.state.task.key, app.state.cursor.model) == (Key("b", 2), 1)


async def test_runs_without_outcomes_have_no_trial_tab_and_rank_by_any_measure():
    async with driven(SLOPPY, CAREFUL, size=LARGE) as app:
        assert "Trial" not in app.text
        await app.press(":compare")
        await app.see("scripted-careful is ahead of scripted-sloppy")
        await app.press("4")
        await app.see("alignment as tau-weak moves")
        await app.press("b", "home", "enter")
        await app.see("Task types, by right")
        assert "tau-weak" not in app.text


async def test_outside_text_stays_text_and_runs_that_share_nothing_say_so(tmp_path):
    rough = trials_run(tmp_path / "[bold]x.jsonl", **{MARKUP + CONTROLS: "PF"})
    async with driven(rough, size=LARGE) as app:
        await app.press(":compare")
        await app.see("1 [bold]x")
        for key in "23s":
            await app.press(key)
            await app.see(MARKUP)
            assert "\x1b" not in app.text
    async with driven(rough, trials_run(tmp_path / "other.jsonl", z="P")) as app:
        await app.press(":compare")
        await app.see("No task is in all the runs")
        await app.press(*"23sb", "enter", "escape")
        assert len(app.app.screen_stack) == 1


async def test_a_failed_trial_shows_as_failed_although_its_calls_match(tmp_path):
    write(tmp_path / "gold.jsonl", record(call(), id="a"), record(call(), id="b"))
    verdicts = [("a", 1, False), ("a", 2, True), ("b", 1, True)]
    run = write(
        tmp_path / "run.jsonl", *(record(call(), id=id, trial=n, passed=ok) for id, n, ok in verdicts)
    )
    async with driven(run, size=LARGE) as app:
        await app.see("pass@1 .750")
        await app.see("its check failed")
        await app.press("/")
        await app.type("is:failed")
        await app.see("Tasks 1 of 2")
        assert "a · trial 1" in app.text


async def test_a_key_writes_the_open_attempt_as_a_page_but_replaces_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / "scripted-sloppy-shelf-prices.html").write_text("mine")
    async with driven(SLOPPY) as app:
        await app.until(lambda: app.state.task.explanation)
        await app.press(":page", "enter")
        await app.see("this file exists")
        await app.type("2")
        await app.press("enter")
        await app.see("Wrote")
    page = mine.with_suffix(".html2").read_text()
    assert mine.read_text() == "mine" and "at call 1a" in page and "Similarity matrix" in page
