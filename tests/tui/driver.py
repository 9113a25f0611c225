"""Drives the app by keys and reads its screen."""

import asyncio
from contextlib import asynccontextmanager

from textual.events import Key

from inspector.core import trajectory
from inspector.tui.app import InspectorApp
from inspector.tui.keymap import key_name
from inspector.workspace.workspace import Workspace

SMALL, LARGE = (80, 24), (200, 50)


def make_app(*files, task=None, blind=False, use_processes=False, **options):
    return InspectorApp(
        Workspace.open(files, **options),
        first=trajectory.Key(task) if task else None,
        blind=blind,
        use_processes=use_processes,
    )


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.state = pilot, pilot.app, pilot.app.state

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition, seconds=120):
        try:
            async with asyncio.timeout(seconds):
                while not condition():
                    self.raise_bugs()
                    await self.pilot.pause(0.02)
        except TimeoutError:
            raise AssertionError(f"it never happened; the screen shows:\n{self.text}") from None

    def raise_bugs(self):
        for bug in filter(None, [self.app.failure, *self.app.bugs]):
            raise bug

    async def see(self, text, seconds=20):
        await self.until(lambda: text in self.text, seconds)

    async def settled(self):
        await self.until(
            lambda: (
                self.app.input_queue.is_idle
                and not self.state.scores.remaining
                and self.state.is_linted
                and not any(w.is_running for w in self.app.workers)
            )
        )
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.tap(key)
        await self.pilot.pause()

    async def do(self, id):
        await self.press(f":{id}")

    def post(self, key):
        """`:sort` stands for the keys that choose the action `sort` in the palette."""
        if key.startswith(":") and key != ":":
            for one in ("ctrl+p", *key[1:], "enter"):
                self.post(one)
            return
        name = "space" if key == " " else key_name(key)
        self.app.post_message(Key(name, " " if name == "space" else key if len(key) == 1 else None))

    async def tap(self, *keys):
        """Sends the keys in one write. It is quicker than Pilot.press, which waits for an idle processor."""
        for key in keys:
            self.post(key)
        received = []
        self.app.call_later(lambda: received.append(True))
        while not (received and self.app.input_queue.is_idle) and self.app.is_running:
            await asyncio.sleep(0.001)

    async def type(self, text):
        await self.press(*text)


@asynccontextmanager
async def driven(*files, size=SMALL, **options):
    async with make_app(*files, **options).run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot)
        await driver.settled()
        yield driver
        # A real exit does this before it removes the screens, and `run_test` does not.
        driver.app.workers.cancel_all()
    driver.raise_bugs()
