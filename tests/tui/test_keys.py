import ast
import re
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key
from textual.widgets import OptionList

import inspector.tui
from inspector.tui.app import InspectorApp
from inspector.tui.help import APP_KEYS, MAIN_KEYS
from inspector.tui.key_index import key_index
from inspector.tui.keymap import keymap_of
from inspector.tui.widgets.key_binding import NO_KEY
from inspector.tui.widgets.key_group import KeyGroup
from tests.support import ROOT, SLOPPY, call, pair, record
from tests.tui.driver import driven

# What a key means, and the ids of the bindings that may use it. A binding without an id goes by its action.
MEANINGS = {
    "j": ("down", "list.down pane.down matrix.down image.down in_box scroll scroll_down switch"),
    "k": ("up", "list.up pane.up matrix.up image.up in_box scroll scroll_up switch"),
    "l": ("right", "tab.next edit.next heat.right matrix.right image.next reader.next_page adjust"),
    "h": (
        "left",
        "tab.previous edit.previous heat.left matrix.left image.previous reader.previous_page adjust",
    ),
    "g": ("first", "list.first matrix.first scroll_home"),
    "G": ("last", "list.last matrix.last scroll_end"),
    "n": ("the next thing sought", "problem.next transcript.next_match reader.find_next"),
    "N": ("the previous thing sought", "problem.previous transcript.previous_match"),
    "}": ("next trial", "trial.next trials.next"),
    "{": ("previous trial", "trial.previous trials.previous"),
    ".": ("next call", "transcript.next_call image.next_call"),
    ",": ("previous call", "transcript.previous_call image.previous_call"),
    "/": ("search", "filter transcript.find reader.search memory.search"),
    "space": ("on or off", "lanes.fold transcript.fold image.outlines curation.switch tick"),
    "i": ("image", "image transcript.image"),
    "w": ("watch the film", "film film.next"),
    "o": ("open in full", "read transcript.read zoomed.read image.view"),
    "s": ("the other side", "transcript.side image.crops film.gold compare.part side"),
    "b": ("list by something else", "matrix.order compare.by mistakes.cosmetic"),
    "a": ("accept as right too", "mark.accept edit.accept"),
    "e": ("edit", "edit memory.edit"),
    "c": ("copy into the gold", "edit.take keep"),
    "d": ("delete", "edit.delete memory.delete"),
    "M": ("merge", "edit.merge memory.merge"),
    "u": ("undo", "undo memory.restore"),
    "0": ("as at the start", "image.whole reset"),
    "^s": ("save", "save submit reader.save review.export"),
    "q": (
        "leave",
        "quit dismiss edit.close memory.close mistakes.close compare.close reader.close zoomed.close "
        "questions.close",
    ),
}
ASKS_YES_OR_NO = ("ConfirmScreen", "QuestionsScreen")


def declared():
    """Each class of ours that binds keys, with its bindings."""
    modules = [import_module(found.name) for found in walk_packages(inspector.tui.__path__, "inspector.tui.")]
    kinds = {one for module in modules for one in vars(module).values() if isinstance(one, type)}
    ours = {
        kind.__name__: vars(kind).get("BINDINGS", ())
        for kind in kinds
        if issubclass(kind, DOMNode | KeyGroup) and kind.__module__.startswith("inspector.")
    }
    return ours | {InspectorApp.__name__: APP_KEYS}


def users_of_keys():
    users = {}
    for owner, bindings in declared().items():
        for one in Binding.make_bindings(bindings):
            key = "^s" if one.key == "ctrl+s" else format_key(one.key)
            is_answer = owner in ASKS_YES_OR_NO and key in ("y", "n")
            if not is_answer and (key in MEANINGS or re.fullmatch(r"[!-0:-~]", key)):
                users.setdefault(key, set()).add(one.id or one.action.partition("(")[0])
    return users


def test_every_key_with_an_id_is_listed_once():
    ids = [one.id for one in {one for bindings in declared().values() for one in bindings} if one.id]
    listed = [binding.id for group in key_index().values() for binding in group]
    assert sorted(listed) == sorted(set(ids)) == sorted(ids)


def test_a_key_has_one_meaning_on_every_screen():
    shared = {key: users for key, users in users_of_keys().items() if len(users) > 1}
    assert shared == {key: set(users.split()) for key, (_, users) in MEANINGS.items()}


def test_every_released_id_can_be_bound():
    released = dict.fromkeys((ROOT / "tests/released/key_ids.txt").read_text().split(), "f2")
    ids = {binding.id for group in key_index().values() for binding in group}
    assert len(released) == 157 and keymap_of(released, ids) == (released, [])


def test_sentences_name_only_keys_and_actions_that_exist():
    keys = {*users_of_keys(), "y"}
    actions = [f"{one.tooltip.lower()} {one.id}" for group in key_index().values() for one in group]
    sentences = [
        node.value
        for path in Path(inspector.tui.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    text = "\n".join(sentences)
    named = set(re.findall(r"(?:^|[.;,·] |^ | and )([b-zB-Z!>=*]) (?:again|[a-z]{2,}s)\b", text, re.M))
    sought = set(re.findall(r"ctrl\+p “(.+?)”", text))
    assert "u" in named and named <= keys
    assert "warnings" in sought
    assert all(any(all(word in one for word in words.split()) for one in actions) for words in sought)


async def test_the_help_is_one_page_with_every_key_of_the_main_screen():
    async with driven(SLOPPY) as app:
        owners = app.app, app.app.screen, app.app.focused
        bound = {one.id for owner in owners for _, one in owner._bindings if not one.key.startswith(NO_KEY)}
        ids = {id for id in bound if id and not id.startswith(("list.", "tab.", "zoomed.", "region"))}
        assert ids == {id for row in MAIN_KEYS for id in row.split()} and len(ids) <= 30
        await app.press("?")
        assert app.app.screen.query_one(".dialog").max_scroll_y == 0
        assert all(words in app.text for words in [*MAIN_KEYS.values(), "right, wrong, unsure", "unsaved"])


@pytest.mark.parametrize(
    ("city", "first"),
    [("Bern", r"Say that the model was right here +a"), ("Oslo", r"Edit the selected .* e")],
)
async def test_the_palette_is_in_the_footer_and_leads_with_what_fits(tmp_path, city, first):
    run = pair(tmp_path, record(call("s/book", city="Oslo")), record(call("s/book", city=city)))
    async with driven(run) as app:
        assert "^p all actions" in app.text.splitlines()[-1]
        await app.press("ctrl+p")
        assert re.search(rf"type a few words.*\n.*│ {first} ", app.text)
        listed = app.app.screen.query_one(OptionList)
        assert listed.virtual_size.height == listed.option_count > 20
        await app.press(*"as json", "enter")
        await app.see('"city": "Oslo"')


async def test_the_settings_change_keys_and_name_their_mistakes(samples):
    keys = 'task.next = "f2 ~"\nmatrix = "ctrl+g"\nverfy = "a"\nflag = "hyperspace"\nwarnings = "w"'
    (samples / "m3inspect.toml").write_text(f"[keys]\n{keys}")
    async with driven(samples / "sample_runs" / SLOPPY.name, size=(110, 30)) as app:
        await app.press("f2", "~", "]")
        await app.see("3 of 12")
        assert "^g matrix" in app.text
        await app.press("m")
        assert len(app.app.screen_stack) == 1
        await app.press("ctrl+g")
        await app.see("esc back")
        await app.press("escape", "w")
        await app.see("`verify`?")
        assert "hyperspace" in app.text


async def test_page_keys_in_a_list_that_is_not_laid_out_yet_raise_nothing(samples):
    async with driven(samples / "sample_runs" / SLOPPY.name, encoder="lexical") as app:
        await app.tap(":sort", "pagedown", "pageup", "escape", "ctrl+p", "pagedown")
        assert app.app.screen.query_one(OptionList).highlighted == 10
        await app.press(*"no such thing", "pagedown", "enter")
        app.raise_bugs()


async def test_j_and_k_move_in_a_dialog_in_which_nothing_has_the_focus(samples):
    async with driven(samples / "sample_runs" / SLOPPY.name) as app:
        await app.do("sort")
        app.app.screen.set_focus(None)
        await app.press("j", "j", "k")
        assert app.app.screen.query_one(OptionList).highlighted == 1
