import json

import pytest

from inspector.tui.widgets.tabs import TabbedPanes
from inspector.workspace.workspace import Workspace
from tests.support import CAREFUL, CONTROLS, MARKUP, SLOPPY, call, command, pair, record, write
from tests.terminal import Terminal
from tests.tui.driver import LARGE, SMALL, driven


async def test_every_real_task_opens_and_every_tab_shows_some(m3bench):
    async with driven(m3bench / "noisy.jsonl", size=(140, 30)) as app:
        tabs, seen = app.app.screen.query_one(TabbedPanes), set()
        for _ in range(208):
            await app.tap("l")
            assert app.state.task.key.id in app.text
            seen.add((app.state.task.key.id, tabs.active))
            await app.tap("]")
        assert len(seen) == 208 and {tab for _, tab in seen} == set(tabs.panes)
        assert "recall .641  precision .727  arguments .594" in app.text


async def test_n_visits_problems_and_skips_a_perfect_task(tmp_path):
    good, bad = call(city="Oslo"), call("s/other")
    write(tmp_path / "gold.jsonl", *(record(good, bad, id=name) for name in "abc"))
    run = write(tmp_path / "run.jsonl", record(good, id="a"), record(good, bad, id="b"), record(bad, id="c"))
    async with driven(run) as app:
        await app.see("missing call")
        await app.press("n")
        assert (app.state.task.key.id, app.state.cursor) == ("c", (0, None))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("warfarin", ["pill-label"]),
        ("type:travel", ["route-sign", "postcard-air"]),
        ("is:reordered", ["release-notes"]),
        ("recall<0.1", ["plate-blur"]),
        ("tool:crop -parcel", ["shelf-prices"]),
    ],
)
async def test_the_filter_narrows_the_list(query, expected):
    async with driven(SLOPPY) as app:
        await app.type("/" + query)
        assert [key.id for key in app.state.keys] == expected
        assert all(name in app.text for name in expected)


@pytest.mark.encoder
async def test_sorting_and_switching_runs():
    async with driven(SLOPPY, CAREFUL) as app:
        await app.press(":sort", "end", "enter")
        assert app.state.task.key.id == "plate-blur"
        await app.press(":run.next")
        await app.see("scripted-careful ⇄ gold.jsonl · 12 tasks · 12 right · recall 1.00")


async def test_a_cause_leads_to_its_example(tmp_path):
    write(
        tmp_path / "gold.jsonl",
        record(call(), id="a"),
        record(call("s/x"), call(days=3, city="Oslo"), id="b"),
    )
    run = write(
        tmp_path / "run.jsonl", record(call(), id="a"), record(call("s/x"), call(days=4, city="Oslo"), id="b")
    )
    async with driven(run) as app:
        await app.press("x")
        await app.see("days is 4, where the gold has 3")
        await app.press("enter", "enter")
        assert (app.state.task.key.id, app.state.cursor) == ("b", (1, 1))


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_markup_and_controls_stay_text_on_every_screen(tmp_path, size):
    text = MARKUP + CONTROLS + "\ud83d"
    fields = {"id": text, "question": text, "type": text, "image": text, "final_reply": text}
    gold, model = (record(call(text, text, **{text: text + end}), call(text + end), **fields) for end in "12")
    write(tmp_path / "gold.jsonl", gold | {"demands": {"calls": "all", "further_calls": "none"}})
    async with driven(write(tmp_path / "[red].jsonl", model, record(id=text + "x")), size=size) as app:
        tabs = [["l"] for _ in app.app.query_one(TabbedPanes).panes]
        for keys in [
            *tabs,
            ["m"],
            ["i"],
            ["x"],
            [":warnings"],
            ["t"],
            ["2", "o"],
            ["2", "o", "/", *"[/x", "enter"],
        ]:
            await app.press(*keys)
            await app.settled()
            assert "[/tmp/" in app.text, keys
            assert not set("\x1b\x00\x07\u202e\x9b\ud83d") & set(app.text), keys
            await app.press("escape")
        await app.press("2")
        assert MARKUP in app.text.replace("\n", "")
        assert "␛[31m" in app.text


async def test_a_long_result_is_folded_and_can_be_searched_saved_and_copied(tmp_path):
    result = "a line of output\n" * 20_000 + "the needle"
    async with driven(
        pair(tmp_path, record(call()), record(call(result=result), final_reply="Done."))
    ) as app:
        await app.press("enter", "j", "j", "o", "/", *"needle", "enter")
        await app.see("the needle")
        await app.press("ctrl+s", "ctrl+u")
        app.app.focused.value = str(tmp_path / "saved.txt")
        await app.press("enter", "y")
        assert (tmp_path / "saved.txt").read_text() == result == app.app.clipboard


async def test_a_record_appears_once_it_is_complete(tmp_path):
    write(tmp_path / "gold.jsonl", record(call(), id="a"), record(call(), id="b"))
    run, line = write(tmp_path / "run.jsonl", record(call(), id="a")), json.dumps(record(call(), id="b"))
    run.write_text(run.read_text() + line[:30])
    async with driven(run) as app:
        assert "ends in mid-record" in app.state.warnings[0]
        with run.open("a") as file:
            file.write(line[30:])
        await app.until(lambda: len(app.state.keys) == 2)
        assert app.state.warnings == []


async def test_a_run_without_gold_opens_alone_and_says_so(tmp_path):
    async with driven(write(tmp_path / "run.jsonl", record(call(city="Oslo")))) as app:
        assert "no gold found" in app.text
        await app.see("Oslo")
        assert "Matrix" not in app.text


async def test_the_palette_runs_a_command():
    async with driven(SLOPPY) as app:
        await app.press("ctrl+p", *"costliest")
        await app.see("List what spoils")
        await app.press("enter")
        await app.see("attempts went wrong")


def test_with_no_model_and_no_network_the_screen_opens_on_labelled_lexical_scores(offline):
    with Terminal(command(SLOPPY), env=offline) as terminal:
        terminal.wait_for("recall .")
        assert " lexical " in terminal.screen.display[0]
        terminal.send("q")
        assert terminal.wait() == 0


@pytest.mark.parametrize(
    ("answers", "drawing"),
    [
        ({b"\x1b[c": "\x1b[?62;4c"}, b"\x1bP"),
        ({b"\x1b[c": "\x1b[?62c", b"a=q": "\x1b_Gi=1;OK\x1b\\"}, "\U0010eeee".encode()),
    ],
    ids=["sixel", "kitty"],
)
def test_a_terminal_with_a_graphics_protocol_gets_real_images(answers, drawing):
    env = {"M3INSPECT_IMAGES": "", "TMUX": None, "STY": None}
    with Terminal(command(SLOPPY), env=env, answers=answers | {b"\x1b[16t": "\x1b[6;16;8t"}) as terminal:
        terminal.wait_for("wrong at call")
        terminal.send("i")
        terminal.until(lambda: drawing in terminal.written and b"zoom in" in terminal.written, 20)
        # The bytes are checked, because this terminal keeps the old text that a sixel image covers.
        assert "▀".encode() not in terminal.written[terminal.written.index(b"zoom in") :]
        terminal.until(lambda: b"640 " in terminal.written, 20)


@pytest.mark.parametrize("task", [None, "t2", "t599"])
def test_a_long_run_opens_from_its_first_records_and_then_shows_all(tmp_path, task):
    def records(shift):
        return [record(call(n=n + shift), id=f"t{n}", question=f"Task {n}?") for n in range(600)]

    write(tmp_path / "gold.jsonl", *records(0))
    run = write(tmp_path / "run.jsonl", *records(1))
    assert Workspace.open([run], head=True).is_partial
    with Terminal(command(run, "--encoder", "lexical", *(["--task", task] if task else []))) as terminal:
        terminal.wait_for(f"{int((task or 't0')[1:]) + 1} of 600")
        terminal.wait_for("recall")
        terminal.send("q")
        assert terminal.wait() == 0
