"""`pytest tests/tui/test_snapshots.py --snapshot-update` renews these. Look at them before you commit."""

import pytest

from tests.support import SLOPPY
from tests.tui.driver import LARGE, SMALL, Driver, make_app

SCREENS = {
    "main-small": (SMALL, []),
    "main-large": (LARGE, []),
    "light": (SMALL, [":theme", "2"]),
    "tasks": (SMALL, ["t"]),
    "matrix": (SMALL, ["m"]),
    "matrix-by-step": (SMALL, ["m", "b"]),
    "mistakes": (SMALL, ["x"]),
    "editor": (SMALL, ["e"]),
    "save": (SMALL, ["e", "c", "ctrl+s"]),
    "siblings": (SMALL, [":siblings"]),
    "resources": (SMALL, [":resources"]),
    "heat-map": (SMALL, [":compare", "2"]),
    "help": (SMALL, ["?"]),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(snap_compare, name, samples):
    size, keys = SCREENS[name]

    async def prepare(pilot):
        app = Driver(pilot)
        await app.settled()
        for key in keys:
            await app.press(key)
            await app.settled()
        await app.until(lambda: "Scoring the runs" not in app.text)

    assert snap_compare(
        make_app(samples / "sample_runs" / SLOPPY.name), terminal_size=size, run_before=prepare
    )
