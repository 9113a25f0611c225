"""Drives the app by keys and reads its screen."""

import asyncio
from contextlib import asynccontextmanager, nullcontext
from unittest import mock

from textual._compositor import Compositor
from textual._wait import wait_for_idle
from textual.events import Key

from inspector.core import trajectory
from inspector.tui.app import InspectorApp
from inspector.tui.keymap import key_name
from inspector.workspace.workspace import Workspace
from tests.diagnosed_once import diagnosed_once

SMALL, LARGE = (80, 24), (200, 50)
_compose_frame = Compositor.render_update


def _skip_frame(compositor, full=False, **options):
    """A screenshot asks for a full one."""
    return _compose_frame(compositor, full, **options) if full else None


def _is_busy(node):
    """Whether it has a message, or has not yet come back to wait for the next."""
    return node.is_running and (node.message_queue_size or not node._message_queue.ready_event._waiters)


def make_app(*files, task=None, blind=False, use_processes=False, **options):
    return InspectorApp(
        Workspace.open(files, **options),
        first=trajectory.Key(task) if task else None,
        blind=blind,
        use_processes=use_processes,
    )


class Driver:
    def __init__(self, pilot, paints_every_frame=True):
        self.pilot, self.app, self.state = pilot, pilot.app, pilot.app.state
        self.paints_every_frame = paints_every_frame

    @property
    def text(self):
        """From the widgets' pieces of each line. Joining them as Textual does takes longer than drawing."""
        compositor = self.app.screen._compositor
        lines = compositor._render_chops(compositor.size.region, lambda _: True)
        return "\n".join(
            "".join(piece.text for piece in line.values() if piece is not None) for line in lines
        )

    async def until(self, condition, seconds=120):
        try:
            async with asyncio.timeout(seconds):
                while not condition():
                    self.raise_bugs()
                    await asyncio.sleep(0.02)
                    await self._messages_handled()
                    self.app.screen._on_timer_update()
        except TimeoutError:
            raise AssertionError(f"it never happened; the screen shows:\n{self.text}") from None

    def raise_bugs(self):
        for bug in filter(None, [self.app.failure, *self.app.bugs]):
            raise bug

    async def see(self, text, seconds=20):
        """If it had to wait, it also lets the rest of the screen catch up."""
        if text not in self.text:
            await self.until(lambda: text in self.text, seconds)
            await self.pause()

    async def settled(self):
        await self.until(
            lambda: (
                self.app.input_queue.is_idle
                and not self.state.scores.remaining
                and self.state.is_linted
                and not any(w.is_running for w in self.app.workers)
            )
        )
        await self.pause()

    async def pause(self):
        """Like Pilot.pause, which sends a message to each widget to learn that it has no others."""
        await self._messages_handled()
        await wait_for_idle(0)
        self.app.screen._on_timer_update()
        if not self.paints_every_frame:
            _compose_frame(self.app.screen._compositor, screen_stack=self.app._background_screens)

    async def _messages_handled(self):
        async with asyncio.timeout(60):
            while self.app.is_running and any(map(_is_busy, (self.app, *self.app._registry))):
                await asyncio.sleep(0.001)

    async def press(self, *keys):
        for key in keys:
            await self.tap(key)
        await self.pause()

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
async def driven(*files, size=SMALL, every_frame=False, **options):
    """Without `every_frame`, the screen is painted once it has come to rest, and whenever it is read."""
    skipped = nullcontext() if every_frame else mock.patch.object(Compositor, "render_update", _skip_frame)
    with diagnosed_once(), skipped:
        async with make_app(*files, **options).run_test(size=size, notifications=True) as pilot:
            driver = Driver(pilot, every_frame)
            await driver.settled()
            yield driver
            # A real exit does this before it removes the screens, and `run_test` does not.
            driver.app.workers.cancel_all()
    driver.raise_bugs()
