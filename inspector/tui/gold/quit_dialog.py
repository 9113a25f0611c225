"""Asks before quitting with unsaved edits."""

from typing import Any

from textual.app import App

from inspector.core.text.safe_text import counted
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.gold.save_screen import SaveScreen
from inspector.tui.state.app_state import AppState


def confirm_leaving(app: App[Any], state: AppState) -> None:
    editor = state.editor
    if editor is None or not editor.changes:
        app.exit()
        return

    def chosen(choice: str | None) -> None:
        if choice == "save":
            app.push_screen(SaveScreen(editor, then_quit=True))
        elif choice:
            editor.discard(list(editor.changes) if choice == "drop" else [])
            app.exit()

    choices = {
        "save": "Look at them, save and quit",
        "keep": "Quit, and keep them for next time",
        "drop": "Quit, and drop them",
    }
    if editor.unprotected:
        del choices["keep"]
    app.push_screen(ChoiceScreen(f"Unsaved edits of {counted(len(editor.changes), 'task')}", choices), chosen)
