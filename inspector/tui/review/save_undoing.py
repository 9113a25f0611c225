"""Undoes a saved change to the open task, as an edit that is then saved like any other."""

from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key
from inspector.gold.history import History
from inspector.gold.undo import task_saves, undo_save
from inspector.tui.background import in_thread
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.gold.save_screen import SaveScreen
from inspector.tui.widgets.state_screen import StateScreen


async def choose_save_to_undo(screen: StateScreen) -> None:
    state = screen.state
    editor, key = state.editor, state.gold_key
    assert editor
    if key in editor.changes:
        raise InputError("this task has unsaved edits. Save them, or undo them with u.")
    history = await in_thread(History, editor.saved)
    saves = [one.save for one in task_saves(editor.saved, history, [key]) if one.can_undo]
    if not saves:
        raise InputError("this task has no saved change that can be undone.")
    titles: dict[str, str] = {}
    scopes: dict[str, tuple[str, list[Key] | None]] = {}
    for save in reversed(saves):
        what = f"{save.who}, {save.at[:10]}: {'; '.join(save.edits)}"
        titles[save.save], scopes[save.save] = what, (save.save, [key])
        if len(save.changes) > 1:
            whole = f"{save.save} whole"
            titles[save.save] = f"Only this task of {what}"
            titles[whole], scopes[whole] = (
                f"All {counted(len(save.changes), 'task')} of {what}",
                (save.save, None),
            )
    if chosen := await screen.app.push_screen_wait(ChoiceScreen("Undo a save", titles)):
        undo = undo_save(editor.gold, history, *scopes[chosen])
        state.apply(undo.edit)
        screen.app.push_screen(SaveScreen(editor))
