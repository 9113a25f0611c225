"""The app: joins the app's state, its scorer and the screens."""

import asyncio
import gc
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, cast

from rich.text import Text
from textual import events
from textual.actions import parse as parse_action
from textual.app import App
from textual.binding import BindingsMap, BindingType
from textual.screen import Screen

from inspector.align.alignment import Thresholds
from inspector.api.review_session import ReviewSession
from inspector.core.errors import InspectorError, lack_of_space
from inspector.core.storage.crash_log import report_crash
from inspector.core.text.safe_text import counted, one_line, sentence, visible
from inspector.core.trajectory import Key
from inspector.formats.files.source import STDIN
from inspector.formats.registry import NATIVE
from inspector.formats.run import Run
from inspector.tui.background import (
    do_not_delay_exit,
    end_jobs,
    in_thread,
    key_pressed,
    seconds_since_key,
    start_job,
    stop_threads,
)
from inspector.tui.dialogs.dialog import NoticeScreen
from inspector.tui.graphics import Graphics
from inspector.tui.help import APP_KEYS, glossary_view, help_view
from inspector.tui.input_queue import InputQueue
from inspector.tui.keymap import keymap_of
from inspector.tui.main.screen import MainScreen
from inspector.tui.notices import BugCaught, errors_shown
from inspector.tui.state.app_state import AppState, Changed
from inspector.tui.themes import DARK_THEME, LIGHT_THEME, palette_of
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import StateScreen
from inspector.tui.worker import give_back_freed_memory
from inspector.workspace.workspace import Workspace

_LIST_SECONDS = 0.25
# The list does not paint frames of its own until the keys have paused for this long.
_PAUSE_SECONDS = 0.5
_WATCH_SECONDS = 1.0
# How long a thread may keep the interpreter from the screen.
_SWITCH_SECONDS = 0.001
# Many collections of a few milliseconds each, because a rare and long one would hold up a key.
_COLLECTOR_THRESHOLDS = (2_000, 1, 2_000)


class InspectorApp(App[None]):
    """The app. `lexical_fallback` allows the lexical encoder where the default one cannot be had.

    Without `use_processes` it diagnoses and scores in threads, which start sooner but can hold up keys.
    """

    TITLE = "m3inspect"
    CSS_PATH = "inspector.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [*APP_KEYS]

    def __init__(
        self,
        workspace: Workspace,
        thresholds: Thresholds | None = None,
        first: Key | None = None,
        *,
        lexical_fallback: bool = True,
        use_processes: bool = True,
        graphics: Graphics | None = None,
        annotator: str | None = None,
        blind: bool = False,
    ) -> None:
        super().__init__()
        reviews = ReviewSession(annotator, blind, workspace.files[0].path)
        self.state = AppState(
            self,
            self._announce,
            workspace,
            thresholds or Thresholds(),
            first,
            reviews,
            graphics,
            lexical_fallback,
            use_processes,
        )
        self.input_queue = InputQueue(self)
        self._groups: dict[str, type[KeyGroup]] = {}
        self.bugs: list[Exception] = []
        """The unexpected exceptions that the app has outlived."""
        self.open_whole: Callable[[], Workspace] | None = None
        """Gives the workspace that replaces a partial one."""
        self.failure: Exception | None = None
        """What ended the app, if it was not the user."""
        self.keymap: dict[str, str] = {}
        self._chose_task = first is not None
        self._reopening = workspace.is_partial
        self._is_on_disk = {file.path: file.path.exists() for file in workspace.files if file.path != STDIN}
        self.animation_level = "none"
        for theme in (DARK_THEME, LIGHT_THEME):
            self.register_theme(theme)
        # Assigning the theme would parse the styles a second time.
        self.set_reactive(App.theme, DARK_THEME.name)
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[Any]:
        self._main = MainScreen()
        return self._main

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._announce(Changed.ALL))
        self.set_interval(_LIST_SECONDS, errors_shown(self)(self._update_list))
        self.set_interval(_WATCH_SECONDS, errors_shown(self)(self._watch_files))

    def _update_list(self) -> None:
        if seconds_since_key() > _PAUSE_SECONDS:
            self.state.update_list()
            if not self.is_headless:
                # Objects that replace freed ones start no collection, and pile up for the next key's.
                gc.collect(0)

    def _remap(self) -> None:
        from inspector.tui.key_index import key_index

        settings = self.state.workspace.settings
        ids = {binding.id or "" for group in key_index().values() for binding in group}
        self.keymap, warnings = keymap_of(settings.keys, ids)
        self.set_keymap(self.keymap)
        for warning in warnings:
            self.state.warn(warning, f"{settings.path}: {warning}")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown | events.MouseScrollDown | events.MouseScrollUp):
            key_pressed()
        if not self.input_queue.holds_back(event):
            with errors_shown(self):
                await super().on_event(event)

    def on_ready(self) -> None:
        """The panes have their sizes now. All else waits until they are painted."""
        self._announce(Changed(0))
        self._main.start_painting()
        self.call_after_refresh(start_job, self, "begin", self._begin)

    async def _add_features(self) -> None:
        from inspector.tui.features import KEY_GROUPS, TABS

        self._groups = {group.__name__: group for group in KEY_GROUPS}
        keys = BindingsMap(
            replace(binding, action=f"group_key({name!r}, {binding.action!r})")
            for name, group in self._groups.items()
            for binding in group.BINDINGS
        )
        self._bindings = BindingsMap.merge([keys, self._bindings])
        if self.state.workspace.settings.keys:
            self._remap()
        self.state.start()
        await self._main.add_features(TABS)

    async def _begin(self) -> None:
        state = self.state
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            await self._add_features()
        finally:
            self.input_queue.open()
        if not self.is_headless:
            gc.freeze()
            gc.set_threshold(*_COLLECTOR_THRESHOLDS)
            give_back_freed_memory()
        if state.workspace.is_partial and self.open_whole:
            shown = state.task.key
            try:
                state.use_whole(await in_thread(_read, self.open_whole), None if self._chose_task else shown)
            except InspectorError as error:
                self.failure = error
                self.exit()
                return
            self._reopening = False
        if state.workspace.introduction:
            self.notify(state.workspace.introduction, markup=False, timeout=12)
        if state.editor and state.editor.changes:
            tasks = counted(len(state.editor.changes), "task")
            self.notify(f"Recovered unsaved edits of {tasks}. ctrl+s shows them; u drops them.", timeout=15)

    async def action_quit(self) -> None:
        from inspector.tui.gold.save_screen import confirm_leaving

        confirm_leaving(self, self.state)

    async def on_unmount(self) -> None:
        await end_jobs(self)
        stop_threads()
        self.state.close()

    def on_bug_caught(self, message: BugCaught) -> None:
        """Reports each kind of exception once, because a pane that fails may fail at every key."""
        if full := lack_of_space(message.error):
            self.notify(sentence(str(full)), severity="error", markup=False, timeout=8)
            return
        is_new = repr(message.error) not in map(repr, self.bugs)
        self.bugs = [*self.bugs[-99:], message.error]
        if is_new:
            report = report_crash(message.error)
            self.state.warn(report, report)
            self.notify(f"{report}\nYour work is kept.", severity="error", markup=False, timeout=15)

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        with errors_shown(self):
            return await super().run_action(*args, **kwargs)
        return True

    @property
    def _screen_under_dialogs(self) -> Screen[Any]:
        """The screen whose keys the palette lists, and the key bar behind a dialog."""
        return [screen for screen in self.screen_stack if not screen.is_modal][-1]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "group_key":
            return True
        group, screen = self._groups[str(parameters[0])], self._screen_under_dialogs
        if not isinstance(screen, StateScreen) or not group.WHERE & screen.KIND:
            return False
        return group(screen).applies(parse_action(str(parameters[1]))[1])

    def action_group_key(self, group: str, action: str) -> None:
        _, name, parameters = parse_action(action)
        getattr(self._groups[group](cast(StateScreen, self._screen_under_dialogs)), f"action_{name}")(
            *parameters
        )

    def action_command_palette(self) -> None:
        from inspector.tui.dialogs.action_palette import ActionPalette

        if not self.screen.is_modal:
            self.push_screen(ActionPalette(self.screen, self.keymap))

    def action_help(self) -> None:
        from inspector.tui.key_index import key_index

        bindings = [binding for group in key_index().values() for binding in group]
        self.push_screen(
            NoticeScreen("Help", help_view(bindings, self.keymap, palette_of(self.current_theme)))
        )

    def action_glossary(self) -> None:
        self.push_screen(NoticeScreen("Glossary", glossary_view(palette_of(self.current_theme))))

    def action_warnings(self) -> None:
        workspace, palette = self.state.workspace, palette_of(self.current_theme)
        gold = (
            f"{workspace.gold.path} ({workspace.gold_origin})"
            if workspace.gold
            else "none found; name it with --gold"
        )
        lines = [
            ("gold", gold),
            *(("run", str(run.path)) for run in workspace.runs),
            ("encoder", workspace.encoder_name),
            ("you", self.state.reviews.annotator),
        ]
        text = Text("\n").join(
            Text.assemble((f"{name:<8}", palette.muted), visible(value)) for name, value in lines
        )
        for warning in self.state.warnings:
            text.append("\n\n⚠ ", palette.weak).append(one_line(warning, 2000))
        self.push_screen(NoticeScreen("Files and warnings", text))

    def action_toggle_theme(self) -> None:
        self.theme = LIGHT_THEME.name if self.current_theme.dark else DARK_THEME.name

    def _announce(self, changed: Changed) -> None:
        for screen in self.screen_stack:
            if isinstance(screen, StateScreen):
                with errors_shown(self):
                    screen.follow(changed)
            for follower in screen.walk_children(StateFollower):
                follower.follow(changed)

    def _watch_files(self) -> None:
        if (
            self.state.reviews.reload()
            | self.state.judges.reload()
            | self.state.workspace.answer_log.is_outdated()
        ):
            self.state.refresh()
        for path, was_there in self._is_on_disk.items():
            if (is_there := os.path.exists(path)) != was_there:  # noqa: PTH110 - Path.exists can raise
                self._is_on_disk[path] = is_there
                words = f"{path} was deleted or moved. Showing it as it was."
                self.state.warn(f"missing {path}", None if is_there else words)
                if not is_there:
                    self._notify_of_file(words)
        if not self._reopening and any(file.is_outdated() for file in self.state.workspace.files):
            self._reopening = True
            start_job(self, "reopen", self._reopen)

    async def _reopen(self) -> None:
        before = self.state.workspace
        try:
            after = await in_thread(_read, before.reopened)
        except InspectorError as error:
            if (words := f"{error} Showing the file as it was.") not in self.state.warnings:
                self._notify_of_file(words)
            self.state.warn("reopening", words)
            await asyncio.sleep(2 * _WATCH_SECONDS)
        else:
            if self.state.workspace is before:
                self.state.warn("reopening", None)
                self.state.use(after)
                for old, new in zip(before.runs, after.runs, strict=True):
                    if not _continues(new, old):
                        self._notify_of_file(f"{new.path} was replaced. Showing the new run.")
        self._reopening = False

    def _notify_of_file(self, words: str) -> None:
        self.notify(one_line(words, 600), severity="warning", markup=False, timeout=10)

    def _handle_exception(self, error: Exception) -> None:
        """Ends the app on an exception that nothing stopped. The command reports it, and writes the log.

        Textual has no public hook for this, and its own report would fill the screen with the user's data.
        """
        self.failure = self.failure or error
        self.exit(return_code=1)


def _continues(new: Run, old: Run) -> bool:
    """Whether the run has only grown: each record is still there, or is longer in a log that goes on."""
    kept = {entry.checksum for entry in new.entries}
    sizes = {entry.summary.key: entry.span.end - entry.span.start for entry in new.entries}
    return all(
        entry.checksum in kept
        or (entry.summary.key in sizes and "recording" in new.record(entry.summary.key))
        or (new.format != NATIVE and sizes.get(entry.summary.key, 0) > entry.span.end - entry.span.start)
        for entry in old.entries
    )


def _read(open_workspace: Callable[[], Workspace]) -> Workspace:
    do_not_delay_exit()
    return open_workspace()
