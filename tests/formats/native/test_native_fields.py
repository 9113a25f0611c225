"""The optional fields of a native record."""

import pytest

import inspector
from inspector.core.turns import turns_of
from inspector.formats.native.m3bench import to_trajectory
from inspector.formats.opening import open_run
from inspector.images.roots import Roots
from tests.support import write

CALL = {"name": "s/t", "arguments": {"x": 1}}


def told(record):
    turns = turns_of(to_trajectory(record, "a"))
    return [(turn.role, turn.text, turn.reasoning, turn.calls, turn.depth) for turn in turns]


def test_a_record_without_turns_tells_question_steps_and_reply():
    steps = [{"calls": [CALL, CALL], "reasoning": "Both."}, {"calls": []}, {"calls": [CALL]}]
    record = {"question": "Q", "image": "a.png", "steps": steps, "final_reply": "R"}
    assert told(record) == [
        ("user", "Q", "", (), 0),
        ("agent", "", "Both.", (0, 1), 0),
        ("agent", "", "", (2,), 0),
        ("agent", "R", "", (), 0),
    ]
    turns = turns_of(to_trajectory(record, "a"))
    assert ([turn.calls_before for turn in turns], turns[0].images) == ([0, 0, 2, 3], ("a.png",))


def test_turns_take_their_places_and_follow_an_edit_of_the_question():
    turns = [
        {"after_step": 0, "role": "system", "text": "Be brief."},
        {"after_step": 0, "role": "user", "same_as": "question"},
        {"after_step": 1, "role": "reasoning", "text": "Done."},
        {"after_step": 1, "role": "assistant", "same_as": "final_reply"},
        {"after_step": 9, "role": "user", "text": "Thanks."},
    ]
    steps = [{"calls": [CALL], "reasoning": "Hm.\n\nLooking.", "turn": {"text": "Looking."}}]
    assert told({"question": "Edited", "steps": steps, "final_reply": "R", "turns": turns}) == [
        ("system", "Be brief.", "", (), 0),
        ("user", "Edited", "", (), 0),
        ("agent", "Looking.", "Hm.", (0,), 0),
        ("agent", "R", "Done.", (), 0),
        ("user", "Thanks.", "", (), 0),
    ]


def test_subagents_follow_the_turn_of_their_call_and_a_wrong_parent_loses_no_call():
    steps = [{"calls": [CALL, CALL]}]
    steps += [{"calls": [CALL], "turn": {"subagent": True, "parent": parent}} for parent in (1, 0, 2, 5)]
    assert [turn[3:] for turn in told({"steps": steps})] == [
        ((0, 1), 0),
        ((3,), 1),
        ((2,), 1),
        ((4,), 2),
        ((5,), 1),
    ]


@pytest.mark.parametrize("turns", [5, ["a"], [{"role": "user"}], {"a": 1}])
def test_another_tool_s_use_of_turns_is_passed_over(turns):
    assert told({"question": "Q", "turns": turns}) == [("user", "Q", "", (), 0)]


def test_an_outcome_may_be_a_number_or_a_word_and_a_lost_attempt_has_none(tmp_path):
    written = [1, 1.0, "true", "True", 0, "false", None]
    records = [{"id": f"t{n}", "steps": [], "passed": value} for n, value in enumerate(written)]
    records.append({"id": "lost", "steps": [], "passed": False, "harness_error": "down"})
    read = inspector.read(write(tmp_path / "a.jsonl", *records))
    assert [one.outcome for one in read] == [True, True, True, True, False, False, None, None]


@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({"steps": [{"calls": [{"name": "t", "args": {"x": 1}}]}]}, "`args` is not read.*`arguments`"),
        ({"steps": [{"calls": [{"name": "t", "input": "{}"}]}]}, "`input` is not read.*`arguments`"),
        ({"steps": [{"calls": [{"name": "t", "with": {"x": 1}}]}]}, "`with` is not read.*`arguments`"),
        ({"steps": [{"tools": [CALL]}]}, "`tools` is not read.*`calls`"),
        ({"steps": [{"calls": [CALL | {"output": "1"}]}]}, "`output` is not read.*`result`"),
        ({"final_answer": "1"}, "`final_answer` is not read.*`final_reply`"),
        ({"success": False}, "`success` is not read.*`passed`"),
        ({"passed": 0.5}, "`passed` is neither true nor false"),
        ({"demands": {"any_ordre": True}}, "`demands` is not read, because of `demands.any_ordre`"),
    ],
)
def test_a_field_that_was_meant_to_be_read_is_named(tmp_path, fields, warning):
    path = write(tmp_path / "a.jsonl", {"id": "a", "steps": [{"calls": [CALL]}]} | fields)
    with pytest.warns(inspector.InspectorWarning, match=rf"a.jsonl: {warning}.* \(in a\)"):
        inspector.read(path)


def test_an_extra_field_beside_the_native_one_gives_no_warning(tmp_path):
    steps = [{"calls": [CALL | {"args": {}, "result": "1", "output": "1"}], "tools": [{}]}]
    assert open_run(write(tmp_path / "a.jsonl", {"id": "a", "steps": steps})).warnings == []


def test_demands_are_read_on_the_record_and_on_a_call():
    steps = [{"calls": [CALL | {"demands": {"optional": True}}, CALL]}]
    read = to_trajectory({"id": "a", "steps": steps, "demands": {"reply_holds": [16]}})
    assert ([call.demands.optional for call in read.calls], read.demands.reply_holds) == (
        [True, False],
        ("16",),
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"verification": {"output": "No file.\n", "exit_code": 1}},
        {"execution_result": {"verification_output": "No file.", "error_message": "failed"}},
        {"execution_result": {"error_message": "No file."}},
    ],
)
def test_a_check_s_output_is_found_in_our_records_and_mcpmark_s(fields):
    assert to_trajectory({"id": "a", "steps": []} | fields).check_output == "No file."


def test_the_authors_empty_round_is_illegal_calling():
    dialogue = [{"work": {"tool_calls": []}}, {"work": {"tool_calls": [CALL]}}, {"work": None, "end": "yes"}]
    assert (
        to_trajectory({"id": "a", "steps": [{"calls": [CALL]}], "dialogue": dialogue}).malformed_rounds == 1
    )


def test_an_image_is_found_where_the_authors_keep_them(tmp_path):
    (image := tmp_path / "datasets/images/0007.png").parent.mkdir(parents=True)
    image.touch()
    assert Roots([tmp_path / "results/gpt_test_mcp_fuzzy.json"]).resolve("images/0007.png").path == image
