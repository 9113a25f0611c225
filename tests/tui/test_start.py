import subprocess
import sys

from textual.events import Key

from inspector.tui.app import InspectorApp
from tests.support import SLOPPY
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


def test_a_run_is_painted_before_the_features_are_imported():
    done = subprocess.run(
        [sys.executable, "-c", FIRST_PAINT, SLOPPY], capture_output=True, text=True, timeout=120
    )
    modules = done.stdout.split()
    assert "inspector.tui.transcript.pane" in modules, done.stderr
    later = (
        "inspector.gold",
        "inspector.judge",
        "inspector.lessons",
        "inspector.compare.",
        "inspector.execute",
    )
    assert [name for name in modules if name.startswith((*later, "inspector.tui.features"))] == []


async def test_a_key_typed_before_the_first_paint_waits_for_its_feature(monkeypatch):
    typed = Key("right_square_bracket", "]")
    monkeypatch.setattr(InspectorApp, "on_load", lambda app: app.post_message(typed), raising=False)
    app = make_app(SLOPPY)
    async with app.run_test() as pilot:
        await Driver(pilot).until(lambda: app.state.position() == 1, 20)
        app.workers.cancel_all()
