"""Keys that arrive together, and bugs in a pane, an action or a thread: none may cost the user's work."""

import json
import sys
import threading
from pathlib import Path

import pytest

from inspector.api.task_overview import read_tasks
from inspector.core.trajectory import Key
from inspector.tui.notices import errors_shown
from inspector.tui.scoring.lanes import LanesView
from inspector.tui.scoring.panes import ArgumentsPane
from tests.support import call, pair, record, write
from tests.terminal import Terminal
from tests.tui.driver import driven, make_app


def broken(*_, **__):
    raise ZeroDivisionError("a planted bug")


@pytest.fixture
def run(tmp_path):
    return pair(tmp_path, record(call(city="Oslo")), record(call(city="Bern")))


@pytest.mark.parametrize(
    ("keys", "calls"),
    [
        ([":sort"], 1),
        ([":note", *"fine"], 1),
        (["e", "A", *"s/new"], 2),
        ([":thresholds"], 1),
        ([":warnings"], 1),
        ([":judge.override"], 1),
    ],
)
async def test_two_enters_in_one_write_answer_a_dialog_once(run, keys, calls):
    async with driven(run, encoder="lexical") as app:
        await app.press(*keys)
        await app.tap("enter", "enter")
        await app.pause()
        assert len(app.state.task.sides["gold"].calls) == calls
        assert app.app.is_running


async def test_text_that_arrives_with_its_key_is_typed_and_not_obeyed(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(call(), id="fix-me"), record(call(), id="other"))
    async with driven(gold) as app:
        await app.tap("/", *"fix", "enter", ":note", *"very fine", "enter", "v")
        assert app.state.filter.query == "fix"
        [verdict] = app.state.review_status(app.state.task.key).verdicts.current.values()
        assert (verdict.verdict, verdict.note) == ("verified", "very fine")


async def test_a_screen_can_be_left_before_it_has_loaded(run):
    async with driven(run, encoder="lexical") as app:
        openings = ":lessons :compare x :resources :map :review.progress".split()
        await app.tap(*(key for opening in openings for key in (opening, "escape")))
        await app.settled()
        assert len(app.app.screen_stack) == 1


async def test_quitting_during_the_preview_of_a_save_keeps_the_edit(run, monkeypatch):
    started, finished = threading.Event(), threading.Event()

    def slow_effects(*_, **__):
        started.set()
        finished.wait(60)
        return []

    monkeypatch.setattr("inspector.tui.gold.save_screen.run_effects", slow_effects)
    async with driven(run, encoder="lexical") as app:
        await app.press("e", "c", "ctrl+s")
        await app.until(started.is_set)
        await app.press("ctrl+q", "j")
        await app.tap("enter")
        finished.set()
    async with driven(run, encoder="lexical") as app:
        assert app.state.task.sides["gold"].calls[0].arguments == {"city": "Bern"}


@pytest.mark.parametrize(("kind", "method"), [(ArgumentsPane, "view"), (LanesView, "line_strip")])
async def test_a_failing_pane_says_so_and_the_rest_goes_on(run, monkeypatch, kind, method):
    async with driven(run, encoder="lexical", size=(120, 35)) as app:
        with monkeypatch.context() as patch:
            patch.setattr(kind, method, broken)
            await app.press("2", ":theme")
            await app.pilot.pause()
            assert "This pane hit a bug" in app.text and "wrong at call 1" in app.text
        [warning] = app.state.warnings
        assert "a planted bug" in Path(warning.rpartition(" ")[2]).read_text()
        app.app.bugs.clear()
        await app.press("e", "c", "escape")
        await app.see("✓ right")
        assert "This pane hit a bug" not in app.text


async def test_a_failing_scorer_leaves_the_diagnoses(run, monkeypatch):
    async with driven(run, encoder="lexical") as app:
        monkeypatch.setattr("inspector.tui.state.live_scores.align_tasks", broken)
        await app.press("e", "c", "escape")
        while not app.app.bugs or app.state.scores.remaining:
            await app.pilot.pause(0.02)
        assert "a planted bug" in Path(app.state.warnings[0].rpartition(" ")[2]).read_text()
        app.app.bugs.clear()
        await app.see("1 right")
        assert not app.state.scores.can_align and len(app.state.editor.changes) == 1


def read_all_but_c(tasks, report):
    return broken() if Key("c") in tasks.keys else read_tasks(tasks, report)


async def test_a_bug_in_one_diagnosis_leaves_the_other_tasks(tmp_path, monkeypatch):
    monkeypatch.setattr("inspector.tui.state.live_scores.read_tasks", read_all_but_c)
    tasks = [record(call(), id=name) for name in "abcdefgh"]
    write(tmp_path / "gold.jsonl", *tasks)
    async with make_app(write(tmp_path / "run.jsonl", *tasks), encoder="lexical").run_test() as pilot:
        scores = pilot.app.state.scores
        while scores.remaining or not pilot.app.bugs:
            await pilot.pause(0.02)
        assert "".join(sorted(key.id for key in scores.overviews)) == "abdefgh"
        assert len(pilot.app.bugs) == 1


async def test_a_failing_key_leaves_the_app_running(run, monkeypatch):
    monkeypatch.setattr("inspector.tui.scoring.keys.ScoringKeys.action_matrix", broken)
    async with driven(run, encoder="lexical") as app:
        await app.press("m", "x")
        assert [type(bug) for bug in app.app.bugs] == [ZeroDivisionError]
        app.app.bugs.clear()
        await app.see("went wrong")


def test_a_bug_that_ends_the_app_gives_a_short_message_and_keeps_the_unsaved_edit(run):
    script = (
        "from inspector.tui.app import InspectorApp as App; import runpy;"
        "App.action_help = lambda app: app.call_next(lambda: 1 / 0);"
        "runpy.run_module('inspector', run_name='__main__')"
    )
    program = [sys.executable, "-c", script, run, "--encoder", "lexical"]
    with Terminal(program) as terminal:
        terminal.wait_for("wrong at call 1")
        terminal.send("ec")
        # The whole editor must be painted, or the old tab bar would let ? follow esc at once, as alt+?.
        terminal.until(lambda: "1 unsaved" in terminal.text and "Transcript" not in terminal.text)
        terminal.send("\x1b")
        terminal.wait_for("Transcript")
        terminal.send("?")
        assert terminal.wait() != 0
        assert b"hit a bug" in terminal.written and b"Traceback" not in terminal.written
    assert json.loads((run.parent / "gold.jsonl").read_text())["steps"][0]["calls"][0]["arguments"] == {
        "city": "Oslo"
    }
    with Terminal(program) as terminal:
        terminal.wait_for("Recovered unsaved edits of 1 task")


async def test_a_missing_widget_is_a_bug_only_while_its_screen_is_open(run):
    async with driven(run, encoder="lexical") as app:
        await app.press(":resources")
        screen = app.app.screen
        with errors_shown(screen):
            screen.query_one("#absent")
        await app.press("escape")
        with errors_shown(screen):
            screen.query_one("#absent")
        await app.pilot.pause()
        assert len(app.app.bugs) == 1
        app.app.bugs.clear()


async def test_a_run_that_is_deleted_or_replaced_gives_a_notice_and_one_that_grows_does_not(run):
    def notices():
        return [one.message.removeprefix(f"{run} ") for one in app.app._notifications]

    first = record(call(city="Bern"))
    async with driven(run, encoder="lexical") as app:
        write(run, first, record(call(), id="second"))
        await app.see("2 tasks")
        assert notices() == []
        run.unlink()
        await app.until(notices)
        assert notices() == ["was deleted or moved. Showing it as it was."]
        assert "was deleted" in app.state.warnings[0] and len(app.state.keys) == 2
        write(run, record(call(city="Oslo")))
        await app.see("1 right")
        assert notices()[-1] == "was replaced. Showing the new run." and not app.state.warnings
