"""Seeded keys, singly and in bursts, through every screen."""

import os
import random
from importlib import import_module
from pkgutil import walk_packages

import pytest
from textual.events import Key
from textual.screen import Screen

import inspector.tui
from inspector.core.errors import InputError
from inspector.tui.dialogs.dialog import Dialog
from inspector.tui.dialogs.preview import PreviewScreen
from inspector.tui.widgets.full_screen import FullScreen
from inspector.tui.widgets.state_screen import StateScreen
from tests.support import CAREFUL, SLOPPY, call, record, write
from tests.tui.driver import driven

COMMON = (
    "enter enter escape tab shift+tab up down left right pagedown home end backspace space a 1 = j k".split()
)
SMALL, WIDE, TINY = (80, 24), (170, 44), (60, 15)
# The screen on which a walk starts, the files that are open, the window, and the keys that lead there.
WALKS = [
    ("ActionPalette", "runs", SMALL, "ctrl+p"),
    ("CarryScreen", "runs", SMALL, "e c escape :carry"),
    ("CausesScreen", "runs", SMALL, "x"),
    ("ChoiceScreen", "runs", SMALL, ":sort"),
    ("CompareScreen", "runs", SMALL, ":compare"),
    ("CompareScreen", "log", TINY, ":compare"),
    ("ConfirmScreen", "runs", SMALL, ":rerun enter"),
    ("DuplicatesScreen", "gold", SMALL, "F enter"),
    ("EditScreen", "runs", SMALL, "e"),
    ("EditScreen", "gold", WIDE, "e"),
    *(("FullScreenPane", "runs", SMALL, key) for key in ("i", ":resources", ":map", ":judge", ":metrics")),
    *(("MainScreen", "runs", SMALL, keys) for keys in ("t", "slash", "enter", "2 enter", "3")),
    ("MainScreen", "runs", WIDE, "tab"),
    ("MainScreen", "gold", SMALL, "Q"),
    ("MainScreen", "log", TINY, "enter"),
    ("MatrixScreen", "runs", SMALL, "m"),
    ("MemoryScreen", "runs", SMALL, ":lessons"),
    ("NoticeScreen", "runs", SMALL, "?"),
    ("ProgressScreen", "runs", SMALL, ":review.progress"),
    ("PromptScreen", "runs", SMALL, ":note"),
    ("QuestionsScreen", "runs", SMALL, "D"),
    ("ReasonScreen", "runs", SMALL, "f"),
    ("FixScreen", "faulty", SMALL, "F"),
    ("ReaderScreen", "runs", SMALL, "2 o"),
    ("ReplaceScreen", "runs", SMALL, ":replace"),
    ("RerunScreen", "runs", SMALL, ":rerun"),
    ("SaveScreen", "runs", SMALL, "e c ctrl+s"),
    ("SiblingsScreen", "runs", SMALL, ":siblings"),
    ("ThresholdsScreen", "runs", SMALL, ":thresholds"),
    ("TrialsScreen", "runs", SMALL, ":compare 2 s"),
    ("ValueScreen", "runs", SMALL, "e enter"),
]
KEYS_A_WALK = 80


def all_screens():
    modules = [import_module(found.name) for found in walk_packages(inspector.tui.__path__, "inspector.tui.")]
    kinds = {one for module in modules for one in vars(module).values() if isinstance(one, type)}
    ours = {kind for kind in kinds if issubclass(kind, Screen) and kind.__module__.startswith("inspector.")}
    return {kind.__name__ for kind in ours - {StateScreen, FullScreen, PreviewScreen, Dialog}}


@pytest.fixture
def files(samples, monkeypatch):
    monkeypatch.chdir(samples)
    monkeypatch.setattr("inspector.tui.resources.picture.view_image", lambda image: "Opened.")
    monkeypatch.setattr("inspector.tui.dialogs.confirm.remember_consent", refuse)
    (samples / "m3inspect.toml").write_text('servers = "servers.json"')
    (samples / "servers.json").write_text('{"mcpServers": {"images": {"command": "false"}}}')
    (alone := samples / "alone").mkdir()
    (faulty := samples / "faulty").mkdir()
    (logs := samples / "logs").mkdir()
    trials = (record(call(), id="x", trial=n, passed=n == 1) for n in range(3))
    return {
        "runs": [samples / "sample_runs" / run.name for run in (SLOPPY, CAREFUL)],
        "gold": [write(alone / "gold.jsonl", record(call(a=1)), record(call(a=2)), record(id="empty"))],
        "faulty": [write(faulty / "gold.jsonl", record({"name": "s/a"}, call(a=1), call(a=1)))],
        "log": [write(logs / "log.jsonl", *trials)],
    }


def refuse(*_):
    raise InputError("no server is started in this test.")


async def send(app, *keys):
    for key in keys:
        # Without its character, a slash cannot turn a typed file name into a path outside the folder.
        app.app.post_message(Key(key, None)) if key == "slash" else app.post(key)
    await app.tap()
    app.raise_bugs()


def test_the_walks_start_on_every_screen_and_send_thousands_of_keys():
    assert {screen for screen, *_ in WALKS} == all_screens()
    assert len(WALKS) * KEYS_A_WALK > 2_000


@pytest.mark.parametrize(("screen", "opened", "size", "way_in"), WALKS)
@pytest.mark.search
async def test_random_keys_raise_no_exception(files, screen, opened, size, way_in):
    """M3INSPECT_TEST_SEED gives other walks."""
    chance, sent = random.Random(f"{os.environ.get('M3INSPECT_TEST_SEED', '')}{screen}{opened}{way_in}"), 0
    async with driven(*files[opened], size=size, every_frame=True, encoder="lexical") as app:
        # Quitting would end the walk early.
        app.app.exit = lambda *_, **__: None
        for key in way_in.split():
            await send(app, key)
            await app.pause()
            await app.until(lambda: app.app.screen.is_modal or not any(j.is_running for j in app.app.workers))
        await app.until(lambda: screen in [type(one).__name__ for one in app.app.screen_stack], 20)
        while sent < KEYS_A_WALK:
            own = sorted(app.app.screen.active_bindings.keys() - {"ctrl+q", "ctrl+c", "ctrl+p"})
            keys = chance.choices([*own, *COMMON], k=chance.choice([1, 1, 2, 6]))
            keys += keys[-1:] * chance.choice([0, 0, 1])
            await send(app, *keys)
            sent += len(keys)
