"""Runs one call with other arguments, and shows the old and the new result side by side."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from inspector.attempt.text.long_texts import LongText, passages_view
from inspector.core.errors import InputError, InspectorError
from inspector.core.text.embedded_images import embedded_images
from inspector.core.text.pieces import value_text
from inspector.core.text.safe_text import one_line, sentence
from inspector.core.trajectory import Call, Side, label
from inspector.facts.failures import has_failed
from inspector.gold.carrying.carry import take_rerun
from inspector.images.loading import load_picture
from inspector.images.pictures import Picture
from inspector.images.roots import Roots
from inspector.tui.background import cancel_job, start_job
from inspector.tui.dialogs.confirm import allows_calls, consents
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.dialogs.value import as_json, from_json
from inspector.tui.gold.carry_screen import take_carried
from inspector.tui.resources.block_image import BlockImage
from inspector.tui.widgets.full_screen import FullScreen

if TYPE_CHECKING:
    from inspector.execute.replay import Rerun


class _ResultView(VerticalScroll):
    """A call's arguments and result, with the result's first image."""

    def compose(self) -> ComposeResult:
        yield Static()
        yield BlockImage()


class RerunScreen(FullScreen):
    """A call's recorded result beside a new one. The steps before it run first, so that its inputs exist."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "run", "run"),
        Binding("e", "edit", "edit arguments"),
        Binding("s", "side", "gold or model"),
        Binding("c", "keep", "put in the gold"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._task_shown, self._calls = self.state.task, self.state.cursor.calls()
        self._gold = self.state.workspace.gold
        self._side: Side = next(iter(self._calls))
        self._new = self._old.replace(result=None, is_error=None)

    @property
    def _old(self) -> Call:
        return self._task_shown.call(self._side, self._calls[self._side])

    def body(self) -> ComposeResult:
        yield Static(id="outcome")
        yield Horizontal(_ResultView(), _ResultView())

    def on_mount(self) -> None:
        self.call_after_refresh(self._show, "enter runs it; e edits its arguments first.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        applies = {
            "side": len(self._calls) > 1,
            "keep": "gold" in self._calls and self._new.result is not None,
        }
        return applies.get(action, True)

    def action_side(self) -> None:
        cancel_job(self, "rerun")
        self._side = "model" if self._side == "gold" else "gold"
        self._new = Call(name=self._old.name, arguments=self._old.arguments)
        self.on_mount()

    def action_edit(self) -> None:
        def accept(text: str) -> None:
            if not isinstance(arguments := from_json(text), dict):
                raise InputError("the arguments should be an object.")
            self._new = Call(name=self._old.name, arguments=arguments)

        prompt = PromptScreen(f"Arguments of {self._old.name}", accept, as_json(self._new.arguments or {}))
        self.app.push_screen(prompt, lambda accepted: self.action_run() if accepted else None)

    def action_run(self) -> None:
        start_job(self, "rerun", self._run)

    def action_keep(self) -> None:
        if self._gold and (key := self._gold.key_for(self._task_shown.key)):
            take_carried(self.state, take_rerun(self._gold, key, self._calls["gold"], self._new))
            self.say(
                "The call is in the gold. Where later values came from it, F carries the change through."
            )
            self.dismiss()

    async def _run(self) -> None:
        workspace, task = self.state.workspace, self._task_shown
        self._new = Call(name=self._new.name, arguments=self._new.arguments)
        self._show("Running…")
        own = task.sides[self._side]
        trajectory = own.replace(images=own.images or task.first.images)
        try:
            done = None
            if await consents(self.app, workspace.settings):
                from inspector.execute import replay

                arguments = (
                    workspace.settings,
                    workspace.roots,
                    trajectory,
                    self._calls[self._side],
                    self._new,
                )
                done = await replay.rerun_call(*arguments, partial(allows_calls, self.app))
        except InspectorError as error:
            self._show(sentence(str(error)))
            return
        if done:
            self._new = self._new.replace(result=done.outcome.result, is_error=done.outcome.is_error)
        self._show(_outcome(done) if done else "Not run.")

    def _show(self, words: str) -> None:
        palette, name = self.palette, label(self._task_shown.sides[self._side], self._calls[self._side])
        heading = (
            (f"{self._side} {name} ", f"bold {palette.side(self._side)}"),
            (one_line(self._old.name), "bold"),
        )
        self.query_one("#outcome", Static).update(Text.assemble(*heading, "  ", words))
        for pane, title, call in zip(
            self.query(_ResultView), ("recorded", "now"), (self._old, self._new), strict=True
        ):
            result = call.result or ""
            passages = [
                LongText("arguments", None, partial(value_text, call.arguments)),
                LongText(
                    "result", None, partial(str, result), "none", is_result=True, failed=has_failed(call)
                ),
            ]
            pane.border_title = title
            pane.query_one(Static).update(passages_view(passages, 0, palette))
            first, canvas = next(embedded_images(result), None), pane.query_one(BlockImage)
            image = first and load_picture(Picture("", base64=first.base64(result)), Roots([])).image
            room = pane.content_size
            canvas.show_thumbnail(image or None, (max(4, room.width - 1), max(4, room.height - 8)))
        self.refresh_bindings()


def _outcome(done: "Rerun") -> str:
    words = {"same": "the same result", "unrecorded": "no result was recorded", "changed": "another result"}
    status = done.comparison.status
    said = f"{done.outcome.seconds:.2f} s: {words.get(status, status.replace('-', ' '))}."
    if drifted := sum(call.drifted for call in done.earlier.calls):
        said += f" Of the calls before it, {drifted} gave another result too."
    return " ".join([said, *map(sentence, done.earlier.problems)])
