import base64
import io
import json
import re

import pytest
from PIL import Image
from textual import events

from inspector.core.trajectory import Key
from inspector.tui.transcript.pane import TranscriptPane
from tests.conftest import SHARED
from tests.support import CONTROLS, MARKUP, call, pair, record, write
from tests.tui.driver import LARGE, SMALL, driven

TAU_BENCH = SHARED / "data" / "runs" / "tau-bench" / "gpt-4o-airline.json.gz"


async def enter_transcript(app):
    app.app.screen.show_tab("Transcript")
    if not isinstance(app.app.focused, TranscriptPane):
        await app.press("enter")
    await app.settled()
    return app.app.focused


async def find(app, phrase):
    await app.press("/", *phrase, "enter")
    await app.settled()


def page_text(app):
    """The transcript on screen as running text, without the selection's mark and the scrollbar."""
    region = app.app.query_one(TranscriptPane).content_region
    lines = app.text.split("\n")[region.y : region.bottom]
    return " ".join(" ".join(line[region.x + 1 : region.right - 1] for line in lines).split())


def selected(pane):
    return pane.page.entries[pane.page.selected]


@pytest.mark.skipif(not TAU_BENCH.exists(), reason="the real tau-bench run is not in ../shared")
async def test_keys_find_the_words_that_led_to_a_wrong_cancellation_and_the_rule_against_it():
    async with driven(TAU_BENCH, size=SMALL, encoder="lexical") as app:
        app.state.open(Key("41", 0))
        pane = await enter_transcript(app)
        assert "2 cancel_reservation reservation_id: 3RK2T9 ✗ Call 2" in page_text(app)

        await app.press("j", "enter")
        assert selected(pane).content.startswith("Yes, please go ahead and cancel")
        await app.press("k", "k")
        assert "I just made the reservation about 10 hours ago" in page_text(app)

        await app.press("g")
        await find(app, "within 24 hours")
        assert selected(pane).kind == "system"
        assert "All reservations can be cancelled within 24 hours of booking" in page_text(app)
        await find(app, "created_at")
        assert "created_at: 2024-05-02T06:02:56" in page_text(app)


async def test_the_transcript_and_the_lanes_share_one_cursor(tmp_path):
    calls = [call(f"s/get_{n}", result=f"result {n}", n=n) for n in range(60)]
    run = pair(tmp_path, record(*calls, call("s/pay", sum=5)), record(*calls))
    async with driven(run, size=LARGE, encoder="lexical") as app:
        pane = await enter_transcript(app)
        assert selected(pane).kind == "mistake" and app.state.cursor == (60, None)
        await app.press(",", ",")
        assert app.state.cursor == (58, 58)
        await app.press("escape", "g", "j")
        assert selected(pane).call == 1 and "result 1" in page_text(app)
        await app.press("enter", "s")
        await app.see("The gold's transcript")
        await app.press("G")
        assert "s/pay sum: 5" in page_text(app) and app.state.cursor == (60, None)


async def test_a_long_result_is_folded_and_can_be_read_and_copied_in_full(tmp_path):
    result = "\n".join(f"line {n} {MARKUP}" for n in range(300)) + CONTROLS
    log = write(tmp_path / "log.jsonl", record(call(result=result), final_reply="Done."))
    async with driven(log, size=LARGE) as app:
        await enter_transcript(app)
        assert re.search(r"line 1 .* … 300 lines reply Done\.", page_text(app))
        await app.press("j", "j", "enter", ":transcript.copy")
        assert app.app.clipboard == result
        seen = page_text(app)
        while "Done." not in seen:
            await app.press("pagedown")
            seen += page_text(app)
        assert all(f"line {n} {MARKUP}" in seen for n in range(300)) and "␛[31m" in seen
        await app.press("g", "j", "j", "enter")
        assert "… 300 lines" in page_text(app)


async def test_a_search_looks_inside_a_huge_result_and_goes_on_through_the_run(tmp_path):
    huge = "hay " * 1_500_000 + "the Needle\nis here " + "hay " * 1_000
    run = write(
        tmp_path / "log.jsonl",
        record(call(result=huge), id="a", final_reply="No needle is left."),
        record(call(result="a needle, which is absent"), id="b"),
        record(call(result=json.dumps({"found": "needle is sharp"})), id="c"),
    )
    async with driven(run, size=LARGE) as app:
        await enter_transcript(app)
        assert "6.0 MB" in page_text(app)
        await find(app, "needle is")
        assert "1 of 2" in app.text and "the Needle is here" in page_text(app)
        for key, task, status in (("n", "a", "2 of 2"), ("n", "c", "1 of 1"), ("N", "a", "2 of 2")):
            await app.press(key)
            await app.settled()
            await app.see(f"“needle is” {status}")
            assert app.state.task.key.id == task
        await app.press("escape")
        assert "“needle is”" not in app.text
        await app.press("g", "/", *"left")
        await app.see("1 of 1")
        await app.press("escape")
        assert app.app.focused.page.selected == 0


async def test_the_filter_finds_words_deep_in_results_and_opens_a_task_on_them(tmp_path):
    def task(id, word):
        return record(call(result="filler\n" * 500 + word), id=id)

    run = write(tmp_path / "log.jsonl", task("1", "Straße"), task("2", "Café"), task("3", "café crème"))
    async with driven(run, size=LARGE) as app:
        await enter_transcript(app)
        await app.press("t", "/", *"CAFÉ")
        await app.settled()
        assert [key.id for key in app.state.keys] == ["2", "3"]
        await app.until(lambda: "filler Café" in page_text(app), 20)
        await app.type(" -crème")
        await app.settled()
        assert [key.id for key in app.state.keys] == ["2"]


async def test_images_show_in_place_and_a_key_fills_the_screen_with_one(tmp_path):
    def encoded(colour, size):
        Image.new("RGB", size, colour).save(held := io.BytesIO(), "PNG")
        return base64.b64encode(held.getvalue()).decode()

    shots = call(result=encoded("#c81e28", (90, 60))), call(result=encoded("#1e28c8", (70, 40)))
    log = write(tmp_path / "log.jsonl", record(*shots, image="gone.png"))
    async with driven(log, size=LARGE) as app:
        pane = await enter_transcript(app)
        await app.settled()
        strips = [pane.render_line(y) for y in range(pane.size.height)]
        colours = [segment.style.bgcolor.triplet.hex for strip in strips for segment in strip]
        assert colours.index("#c81e28") < colours.index("#1e28c8")
        assert "‹gone.png: not found›" in page_text(app)
        await app.press("G", "i")
        await app.see("70 × 40")


async def test_the_mouse_scrolls_selects_and_unfolds(tmp_path):
    calls = [call(result=f"first of {n}\nsecond\nthird of {n}\nfourth", n=n) for n in range(200)]
    async with driven(write(tmp_path / "log.jsonl", record(*calls)), size=LARGE) as app:
        pane = await enter_transcript(app)
        await app.pilot._post_mouse_events([events.MouseScrollDown], pane, (10, 3))
        assert page_text(app).startswith("second … 4 lines 2 s/tool")
        for _ in range(2):
            await app.pilot.click(pane, offset=(20, 2))
        assert app.state.cursor.model == 1 and "third of 1" in page_text(app)
        await app.pilot.click(pane, offset=(pane.size.width - 1, pane.size.height - 1))
        assert "first of 199" in page_text(app)


async def test_a_growing_attempt_keeps_its_place_or_follows_its_end(tmp_path):
    def grow(count):
        write(tmp_path / "log.jsonl", record(*(call(result=f"result {n}.", n=n) for n in range(count))))

    def uncovered_page():
        app.app.clear_notifications()
        return page_text(app)

    grow(100)
    async with driven(tmp_path / "log.jsonl", size=LARGE) as app:
        await enter_transcript(app)
        await app.press("pagedown")
        before = page_text(app)
        grow(120)
        await app.until(lambda: len(app.state.task.first.calls) == 120)
        await app.settled()
        await app.until(lambda: uncovered_page() == before, 20)
        await app.press("G")
        grow(140)
        await app.until(lambda: "result 139." in uncovered_page(), 20)


async def test_a_gold_record_opens_on_its_whole_question_and_shows_its_defects(tmp_path):
    question = " ".join(f"word{n}" for n in range(80))
    task = record(call(result="Error: no such city", city="Olso"), question=question, final_reply="Rain.")
    async with driven(write(tmp_path / "gold.jsonl", task), size=LARGE) as app:
        await enter_transcript(app)
        assert re.match(
            rf"user {question} 1 s/tool city: Olso → .* failed-call: .* reply Rain", page_text(app)
        )


async def test_a_wrong_reply_opens_on_the_reply_and_shares_its_row_with_the_lanes(tmp_path):
    steps = [call("s/add_item", result="ok", n=n) for n in range(30)]
    gold = record(*steps, final_reply="The sum is 41.50 euros.")
    run = pair(tmp_path, gold, record(*steps, final_reply="The sum is 97.25 euros."))
    async with driven(run, encoder="lexical") as app:
        pane = await enter_transcript(app)
        assert selected(pane).kind == "reply" and app.state.cursor == (None, None)
        await app.press("k")
        assert app.state.cursor == (29, 29)
        await app.press("escape", "g", "G")
        assert selected(pane).kind == "reply" and "97.25" in page_text(app)
