"""The list, the heading, the lanes, `n`, the filter and `x` all tell the diagnosis."""

import re
import threading

import pytest

from inspector.core.text.palette import DARK
from inspector.core.trajectory import Key
from inspector.tui.state.navigation import problem_name
from tests.conftest import SHARED
from tests.diagnosis.test_causes import contested_runs
from tests.question_set import write_discs
from tests.support import SLOPPY, call, m3inspect, pair, record, write
from tests.tui.driver import LARGE, driven

TAU_BENCH = SHARED / "data/runs/tau-bench/gpt-4o-airline.json.gz"
LOOK_UP, BOOKING = call("s/get_user", id=1), call("s/book", flight="A1")


def colours_of(app, selector):
    widget = app.app.screen.query_one(selector)
    lines = widget.render_lines(widget.outer_size.region)
    return {one.style.color.name for line in lines for one in line if one.text.strip() and one.style.color}


def trials(folder):
    """Task a is right, wrong and unsure in turn, and b is right though its check failed."""
    note = call("s/send_message", text="Your flight is booked, and the receipt is on its way to you.")
    reworded = call("s/send_message", text="We booked your flight and have sent you the receipt for it.")
    write(folder / "gold.jsonl", record(BOOKING, note, id="a"), record(BOOKING, id="b"))
    return write(
        folder / "run.jsonl",
        record(BOOKING, note, id="a", trial=0),
        record(call("s/book", flight="B2"), note, id="a", trial=1),
        record(BOOKING, reworded, id="a", trial=2),
        record(BOOKING, id="b", trial=0, passed=False),
    )


@pytest.mark.skipif(not TAU_BENCH.exists(), reason="needs ../shared")
async def test_a_real_failure_opens_on_the_call_that_took_effect_and_never_looks_green():
    async with driven(TAU_BENCH, size=(120, 35), encoder="lexical") as app:
        assert "0 · trial 0 · ✗ wrong at call 8" in app.text.splitlines()[1]
        assert app.state.cursor == (0, 7)
        assert "4 look-ups" in app.text and "failed, no effect" in app.text
        assert DARK.strong not in colours_of(app, "LanesView")
        assert re.search(r"│ 12 ✓✓✓✓", app.text)
        await app.press("n")
        assert app.state.task.key == Key("0", 1)
        await app.press("x")
        await app.see("extra change cancel_reservation")


async def test_the_diagnosis_and_the_list_do_not_wait_for_the_similarities(tmp_path, monkeypatch):
    async with driven(trials(tmp_path), size=(120, 35), encoder="lexical") as app:
        encoder_is_ready = threading.Event()
        monkeypatch.setattr(
            "inspector.tui.state.live_scores.batch_to_score",
            lambda *_, **__: encoder_is_ready.wait(60) and None,
        )
        app.state.use(app.state.workspace.with_encoder("lexical"))
        await app.press("}")
        await app.see("wrong at call 1: flight is B2, where the gold has A1")
        assert app.state.task.explanation is None and "a ✓✗?" in app.text
        encoder_is_ready.set()


async def test_the_status_line_says_that_diagnoses_are_still_coming_after_the_scores(tmp_path, monkeypatch):
    async with driven(trials(tmp_path), size=(120, 35), encoder="lexical") as app:
        may_read = threading.Event()
        monkeypatch.setattr(
            "inspector.tui.state.live_scores.batch_to_read", lambda *_: may_read.wait(60) and None
        )
        app.state.use(app.state.workspace)
        await app.see("reading 1/4")  # The open task needs no worker.
        may_read.set()
        await app.until(lambda: "reading" not in app.text)


@pytest.mark.parametrize(
    ("query", "keys"),
    [("is:wrong", ["a#1"]), ("is:unsure", ["a#2"]), ("is:disagrees", ["b#0"]), ("is:right", ["a#0", "b#0"])],
)
async def test_the_filter_takes_the_diagnosis(tmp_path, query, keys):
    async with driven(trials(tmp_path), encoder="lexical") as app:
        await app.tap("/", *query)
        assert list(map(str, app.state.keys)) == keys


async def test_trials_share_a_row_and_the_next_run_keeps_the_trial(tmp_path):
    run = trials(tmp_path)
    single = write(tmp_path / "single.jsonl", record(BOOKING, id="a"))
    async with driven(run, single, size=(120, 35), encoder="lexical") as app:
        await app.press("]")
        assert "but its check failed" in app.text
        await app.press("[")
        assert app.state.task.key == Key("a", 1)
        await app.press("}", ":run.next", ":run.next")
        assert app.state.task.key == Key("a", 2)


async def test_the_causes_hold_missing_and_extra_calls_and_obey_the_filter(tmp_path):
    write(tmp_path / "gold.jsonl", *(record(BOOKING, id=id) for id in ("a1", "a2", "b")))
    extra = record(BOOKING, call("s/cancel_order", id=7), id="b")
    run = write(tmp_path / "run.jsonl", record(LOOK_UP, id="a1"), record(LOOK_UP, id="a2"), extra)
    async with driven(run, encoder="lexical") as app:
        await app.press("x")
        assert re.search(r"2 \S+ missing call book.*\n.*1 \S+ extra change cancel_order", app.text)
        await app.press("escape", "/", *"tool:cancel", "enter", "x")
        await app.see("Why 1 attempt went wrong")
        assert "missing call" not in app.text


async def test_a_cause_that_the_other_open_runs_share_puts_the_gold_in_doubt(tmp_path):
    async with driven(*contested_runs(tmp_path), encoder="lexical") as app:
        await app.press("x")
        await app.see("gold in doubt")
        assert app.text.count("gold in doubt") == 1
        await app.press("down")
        await app.see("The gold may be wrong")


async def test_n_passes_over_look_ups_and_knock_ons():
    async with driven(SLOPPY, size=(160, 35), encoder="lexical") as app:
        for _ in range(12):
            task = app.state.task
            found = [*task.mistakes_at(app.state.cursor), *task.doubts_at(app.state.cursor)]
            assert any(one.follows is None for one in found) or task.findings
            await app.press("n")


async def test_a_knock_on_points_back_and_look_ups_unfold(tmp_path):
    def attempt(name, code, *more):
        find = call("s/find_product", result=f'{{"code": "{code}"}}', name=name)
        return record(*more, find, call("s/order", code=code))

    run = pair(tmp_path, attempt("tea", "X-1001"), attempt("oats", "X-2002", LOOK_UP, call("s/list_shops")))
    async with driven(run, size=(150, 35), encoder="lexical") as app:
        assert "follows call 3" in app.text and "2 look-ups: get_user, list_shops" in app.text
        await app.press("space")
        assert "2 look-ups" not in app.text and app.app.screen.query_one("LanesView").count() == 4


async def test_a_wrong_reply_has_a_row_of_its_own(tmp_path):
    gold, model = (record(BOOKING, final_reply=f"The total is {total} euros.") for total in (120, 210))
    async with driven(pair(tmp_path, gold, model), size=(120, 35), encoder="lexical") as app:
        assert re.search(r"▌ +reply The total is 120 euros.*✗ +reply The total is 210", app.text)
        await app.press("2")
        assert "gold replies" in app.text


async def test_a_task_that_demands_no_call_has_nothing_to_match(tmp_path):
    async with driven(pair(tmp_path, record(), record()), size=LARGE, encoder="lexical") as app:
        assert "✓ right · nothing to match" in app.text
        assert ".000" not in app.text and DARK.bad not in colours_of(app, "TaskList")


async def test_the_room_goes_to_what_there_is(tmp_path):
    tool = call("s/update_reservation_passengers", id=1)
    async with driven(pair(tmp_path, record(tool), record(tool, tool)), size=LARGE, encoder="lexical") as app:
        assert "Image" not in app.text and "i image" not in app.text and "Lessons" not in app.text
        assert app.text.count("1  update_reservation_passengers") == 2
        assert re.search(r"2 Arguments +3 Review", app.text) and "─ Matrix ─" in app.text


async def test_the_metrics_stay_legible_after_a_pin(samples):
    async with driven(samples / "sample_runs" / SLOPPY.name, size=(160, 45), encoder="lexical") as app:
        await app.press(":forbid")
        await app.settled()
        assert re.search(r"Order consistency +[\d.]{4} .*[\d.]{4} +[\d.]{4}", app.text)


async def test_a_doubt_is_not_called_wrong_in_the_list_the_lanes_or_the_page(tmp_path):
    run = trials(tmp_path)
    write(
        run,
        record(BOOKING, call("s/send_message", text="We booked it and sent you the receipt."), id="a"),
        record(BOOKING, id="b"),
    )
    async with driven(run, size=(200, 35), encoder="lexical") as app:
        await app.see("? other text")
        assert app.text.count("other text") == 2 and "wrong text" not in app.text
    m3inspect("show", run, "--task", "a", "--html", tmp_path / "page.html", "--encoder", "lexical")
    page = (tmp_path / "page.html").read_text()
    assert "other text" in page and "wrong text" not in page


def flagged_attempts():
    failed = call("s/refund", result="Error: the amount is above the limit", order=7)
    looping = [call("s/get_order", result="pending", order=7)] * 4
    return [
        record(*looping, id="c", final_reply="It is pending."),
        *(record(failed, id=id, final_reply="Sorry.") for id in "ab"),
    ]


async def test_without_gold_the_flags_are_grouped_and_are_not_called_mistakes(tmp_path):
    async with driven(write(tmp_path / "run.jsonl", *flagged_attempts()), size=(120, 35)) as app:
        await app.see("n next flag")
        await app.press("x")
        await app.see("Why 3 attempts may be worth a look")
        assert re.search(r"2 \S+ last call failed refund.*\n.*1 \S+ loop +get_order", app.text)
        assert "wrong" not in app.text
        await app.press("enter", "down", "enter")
        assert app.state.task.key == Key("b")


async def test_with_gold_the_flags_follow_the_wrong_and_the_unsure_attempts(tmp_path):
    async with driven(
        pair(tmp_path, record(BOOKING, id="c"), flagged_attempts()[0]), encoder="lexical"
    ) as app:
        await app.see("n next mistake")
        await app.press("x", "b", "b")
        await app.see("Why 1 attempt may be worth a look")
        await app.press("b")
        await app.see("Why 1 attempt went wrong")


async def test_a_gold_alone_has_findings_and_names_its_missing_image_and_the_call_being_edited(tmp_path):
    image = "images/" + "a-deep-folder/" * 9 + "shelf.png"
    async with driven(write(tmp_path / "gold.jsonl", record(BOOKING, image=image)), size=(80, 24)) as app:
        await app.see("/shelf.png: not found›")
        await app.press("e")
        await app.see("gold · call 1")
        assert problem_name(app.state) == "finding"


async def test_a_question_set_is_offered_no_matrix_metrics_or_next_call(tmp_path):
    gold = write_discs(tmp_path / "discs.tsv")
    run = write(tmp_path / "run.jsonl", record(id="1", final_reply="\\boxed{9}"))
    async with driven(run, gold=gold, size=LARGE, encoder="lexical") as app:
        await app.see("i image")
        assert "─ Image" in app.text and "Metrics" not in app.text and "m matrix" not in app.text
        await app.press("i")
        await app.see("zoom in")
        assert "next call" not in app.text


async def test_the_first_approval_brings_the_lanes(tmp_path):
    async with driven(
        write(tmp_path / "run.jsonl", record(BOOKING)), size=(120, 35), encoder="lexical"
    ) as app:
        assert "╭─ gold" not in app.text
        await app.press("p", "enter")
        await app.see("╭─ gold")
        assert (tmp_path / "gold.jsonl").exists()


async def test_the_app_opens_on_the_first_run_that_has_the_named_task(tmp_path):
    write(tmp_path / "gold.jsonl", *(record(BOOKING, id=id) for id in "ab"))
    runs = [write(tmp_path / f"only-{id}.jsonl", record(BOOKING, id=id)) for id in "ab"]
    async with driven(*runs, task="b", encoder="lexical") as app:
        await app.see("2/2 only-b")
        await app.see("b · ✓ right")
