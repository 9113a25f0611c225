import json
import subprocess
import sys

from textual.events import Key

from inspector.tui.app import InspectorApp
from inspector.workspace.workspace import Workspace
from tests.support import SLOPPY, call, pair, record, write
from tests.tui.driver import Driver, make_app

FIRST_PAINT = """
import os, sys
import inspector.cli.look.open
from inspector.tui.app import InspectorApp
from tests.tui.driver import make_app

def report(app):
    if "1 of " in "".join(strip.text for strip in app.screen._compositor.render_strips()):
        os.write(1, " ".join(sys.modules).encode())
        os._exit(0)

InspectorApp.post_display_hook = report
make_app(__import__("pathlib").Path(sys.argv[1])).run(headless=True, size=(200, 50))
"""


def imported_at_first_paint(run):
    done = subprocess.run(
        [sys.executable, "-c", FIRST_PAINT, run], capture_output=True, text=True, timeout=120
    )
    modules = done.stdout.split()
    assert "inspector.tui.transcript.pane" in modules, done.stderr
    return modules


def test_a_run_whose_images_are_missing_is_painted_without_pillow(tmp_path):
    run = write(tmp_path / "run.jsonl", *(record(call(), id=name, image="gone.png") for name in "ab"))
    assert "PIL" not in imported_at_first_paint(run)


def test_a_run_is_painted_before_the_features_are_imported():
    modules = imported_at_first_paint(SLOPPY)
    later = (
        "inspector.gold",
        "inspector.judge",
        "inspector.lessons",
        "inspector.compare.",
        "inspector.execute",
        "inspector.tui.dialogs.reader",
    )
    assert [name for name in modules if name.startswith((*later, "inspector.tui.features"))] == []


async def test_a_key_typed_before_the_first_paint_waits_for_its_feature(monkeypatch):
    typed = Key("right_square_bracket", "]")
    monkeypatch.setattr(InspectorApp, "on_load", lambda app: app.post_message(typed), raising=False)
    app = make_app(SLOPPY)
    async with app.run_test() as pilot:
        await Driver(pilot).until(lambda: app.state.position() == 1, 20)
        app.workers.cancel_all()


async def test_a_huge_attempt_is_painted_before_its_diagnosis_and_an_early_key_waits_for_it(
    tmp_path, monkeypatch
):
    looks = [call("s/get_page", "x" * 3_000_000, page=n) for n in range(3)]
    run = pair(tmp_path, record(call("bank/pay", amount=22)), record(*looks, call("bank/pay", amount=23)))
    frames = []

    def note_frame(app):
        frames.append("".join(strip.text for strip in app.screen._compositor.render_strips()))

    monkeypatch.setattr(InspectorApp, "post_display_hook", note_frame)
    monkeypatch.setattr(InspectorApp, "on_load", lambda app: app.post_message(Key("a", "a")), raising=False)
    app = make_app(run)
    async with app.run_test() as pilot:
        await Driver(pilot).see("✓ right")
        app.workers.cancel_all()
    first = next(frame for frame in frames if "pay" in frame)
    assert "diagnosing…" in first and "get_page" in first and "✗" not in first and "✓" not in first


async def test_a_long_log_is_painted_from_its_start_and_then_counted_whole(tmp_path):
    messages = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]
    attempts = [
        {"task_id": n % 60, "trial": n // 60, "reward": n // 60, "traj": messages} for n in range(120)
    ]
    (log := tmp_path / "log.json").write_text(json.dumps(attempts))
    app = make_app(log, head=True)
    assert app.state.workspace.is_partial and 1 < len(app.state.keys) < 60
    app.open_whole = lambda: Workspace.open([log])
    async with app.run_test(size=(200, 50)) as pilot:
        await Driver(pilot).see("60 tasks × 2 trials")
        await Driver(pilot).see("pass@1 .500")
        app.workers.cancel_all()


def test_a_first_look_at_long_records_reads_only_a_few(tmp_path):
    messages = [{"role": "user", "content": "Hello " * 20_000}, {"role": "assistant", "content": "Hi"}]
    (log := tmp_path / "log.json").write_text(
        json.dumps([{"task_id": n, "traj": messages} for n in range(9)])
    )
    workspace = Workspace.open([log], head=True)
    assert workspace.is_partial and 2 <= len(workspace.runs[0].entries) < 5
