import json
import random

import pytest
from rich.cells import cell_len

from inspector.attempt.transcript.transcript import transcript_of
from inspector.core.text.palette import DARK
from inspector.core.text.wrapping import wrapped
from inspector.core.trajectory import Call, Step, Trajectory, Turn
from tests.support import CONTROLS, MARKUP, SLOPPY, call, m3inspect, m3json, pair, record, write


def lines_of(trajectory, width=100):
    return [line.plain for line in transcript_of({"model": trajectory}).lines(width, DARK)]


def test_show_prints_the_attempt_in_order_with_the_mistake_and_where_its_value_came_from(tmp_path):
    search = call("s/search_flights", result='{"flights": ["HAT132", "HAT172"]}', day=3)
    run = pair(
        tmp_path,
        record(search, call("s/book_flight", flight="HAT172")),
        record(search, call("s/book_flight", result="ok", flight="HAT132"), final_reply="Booked."),
    )
    entries = m3json("show", run, "--transcript")["entries"]
    kinds = ["user", "call", "result", "note", "call", "mistake", "result", "reply"]
    assert [entry["kind"] for entry in entries] == kinds
    assert [entry["bad"] for entry in entries].count(True) == 2
    assert entries[4]["arguments"] == {"flight": "HAT132"}
    assert (entries[3]["leads_to"], entries[5]["leads_to"]) == (5, 2)
    printed = m3inspect("show", run, "--transcript").stdout
    assert printed.startswith("t · run · ✗ wrong at call 2")
    assert "      2 s/book_flight  flight: HAT132\n      ✗ " in printed
    assert "flight: HAT172" in m3inspect("show", run, "--transcript", "--side", "gold").stdout


def test_a_transcript_needs_neither_gold_nor_the_encoder_and_keeps_text_as_text(tmp_path, offline):
    run = write(tmp_path / "log.jsonl", record(call(result=MARKUP + CONTROLS), final_reply="Done."))
    assert MARKUP + "␛[31m␀␇<U+202E>" in m3inspect("show", run, "--transcript", env=offline).stdout
    assert "gold" in m3inspect("show", run, "--transcript", "--side", "gold", code=2).stderr


def test_a_file_of_several_tasks_needs_one_to_be_chosen():
    assert "Choose a task with --task" in m3inspect("show", SLOPPY, "--transcript", code=2).stderr


def test_a_subagent_is_nested_between_its_call_and_that_call_s_result():
    steps = (
        Step(calls=(Call(name="delegate", result="Found it."),)),
        Step(calls=(Call(name="grep", result="a.py"),), turn=Turn("agent", "Searching.", parent=0)),
    )
    assert lines_of(Trajectory(id="t", question="Where?", steps=steps)) == [
        "   user Where?",
        "      1 delegate",
        "   │  agent Searching.",
        "   │      2 grep",
        "   │      → a.py",
        "      → Found it.",
    ]


def test_times_tokens_and_cost_stand_beside_their_turn():
    turns = (
        Turn("user", "Hi", time=0),
        Turn("agent", "Hello", time=75, seconds=2.14, input_tokens=1204, output_tokens=85, cost=0.0031),
    )
    total, _, answer = lines_of(Trajectory(id="t", turns=turns, cost=1.5))
    assert total == "  total 0 calls · $1.50 · started 1970-01-01 00:00:00 UTC"
    assert answer.endswith("  2.1 s · tokens 1,204 in, 85 out · $0.0031 · at 1:15")


def test_a_string_keeps_its_quotes_where_it_could_be_taken_for_another_value():
    arguments = {"a": "7", "b": 7, "c": "true", "d": "x, y", "e": "", "f": "plain words"}
    result = json.dumps({"text_parts": ["one\ntwo"], "json_parts": [], "images": []})
    steps = (Step(calls=(Call(name="t", arguments=arguments, result=result),)),)
    assert lines_of(Trajectory(id="t", steps=steps)) == [
        '      1 t  a: "7", b: 7, c: "true", d: "x, y", e: "", f: plain words',
        "      → one",
        "        two",
    ]


@pytest.mark.parametrize("width", [2, 9, 40])
def test_wrapping_loses_no_character_and_fits_the_width(width):
    chance = random.Random(width)
    for _ in range(100):
        text = "".join(chance.choices(["word", " ", "\n", "- ", "漢字", "é", "x" * 30], k=40))
        lines = list(wrapped(text, width))
        assert "".join(text[start:end] for start, end, _ in lines) == text.replace("\n", "")
        assert all(cell_len(text[start:end]) + indent <= max(width, 3) for start, end, indent in lines)


def test_find_lists_each_entry_of_the_run_that_has_the_phrase(tmp_path):
    nested = json.dumps({"note": "Große\nPause für alle"})
    run = write(
        tmp_path / "run.jsonl",
        record(call(result=nested), id="a"),
        record(call(result="große Hitze", pause=1), id="b"),
        record(call(text="x" * 100 + " große pause, GROßE PAUSE"), id="c", final_reply="Eine große Pause."),
    )
    found = m3json("show", run, "--find", "große pause")
    assert [(one["id"], one["place"], one["matches"]) for one in found] == [
        ("a", "result 1", 1),
        ("c", "call 1", 2),
        ("c", "reply", 1),
    ]
    assert m3inspect("show", run, "--find", "HITZE", "--task", "b").stdout == "b  result 1  große Hitze\n"
    assert "in none of 3 transcripts" in m3inspect("show", run, "--find", "arguments").stderr


@pytest.mark.parametrize(
    ("result", "shown"),
    [
        (
            '{"price": 19.20, "id": 12345678901234567.5, "far": 1e999}',
            "price: 19.20, id: 12345678901234567.5, far: 1e999",
        ),
        ('{"a": 1, "a": 2}', '{"a": 1, "a": 2}'),
        ('{"images": []}', "images: []"),
        ('{"text_parts": [], "json_parts": [], "images": []}', "(empty)"),
    ],
)
def test_unpacking_a_result_changes_no_number_and_hides_no_value(result, shown):
    steps = (Step(calls=(Call(name="t", result=result),)),)
    assert lines_of(Trajectory(id="t", steps=steps))[1] == f"      → {shown}"


def test_the_turn_in_which_the_model_refuses_is_marked_for_the_call_that_it_never_makes(tmp_path):
    said = [
        ("user", "Cancel order W1234, please."),
        ("assistant", "I am sorry, I cannot cancel order W1234."),
        ("user", "Then that is all."),
        ("assistant", "Goodbye."),
    ]
    turns = [{"role": role, "text": text, "after_step": 0} for role, text in said]
    gold = record(call("s/cancel_order", order="W1234"), question=said[0][1])
    run = pair(tmp_path, gold, record(turns=turns, question=said[0][1], final_reply="Goodbye."))
    entries = m3json("show", run, "--transcript")["entries"]
    assert [entry["label"] for entry in entries] == ["user 1", "agent", "↓", "user 2", "reply", "✗"]
    assert (entries[2]["leads_to"], entries[5]["leads_to"], entries[5]["gold_call"]) == (5, 1, 0)
