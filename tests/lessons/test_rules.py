import pytest

from inspector.lessons.attribution.rules import by_rules
from inspector.lessons.report import cases_of
from inspector.lessons.words import without_answer
from inspector.workspace.workspace import Workspace
from tests.lessons.support import SLOPPY
from tests.support import call, pair, record, write


def causes(run):
    workspace = Workspace.open([run])
    cases = cases_of(workspace, workspace.runs[0], list(workspace.runs[0].summaries))
    return {c.model.id: [f.cause for f in found.findings] if (found := by_rules(c)) else None for c in cases}


def test_the_slips_that_the_samples_were_scripted_with_are_blamed_and_not_their_consequences():
    expected = {
        "shelf-prices": ["wrong-region"],
        "rack-faults": ["wrong-region"],
        "pill-tray": ["wrong-object"],
        "fruit-crate": ["wrong-tool"],
        "parcel-route": ["wrong-argument"],
        "dinner-split": ["wrong-argument"],
        "washer-count": ["wrong-order"],
        "honey-jar": ["wrong-object", "wrong-argument"],
        "free-bays": None,
    }
    assert causes(SLOPPY).items() >= expected.items()
    assert not any(causes(SLOPPY.with_name("scripted-careful.jsonl")).values())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"image": "box.png"}, "misread-text"),
        ({"image": "box.png", "question": "Is ibuprofen safe?"}, "wrong-argument"),
        ({}, "wrong-argument"),
    ],
)
def test_a_value_that_only_the_image_can_have_given_was_misread(tmp_path, fields, cause):
    gold, model = (record(call("drugs/find", name=name), **fields) for name in ("ibuprofen", "warfarin"))
    assert causes(pair(tmp_path, gold, model)) == {"t": [cause]}


def test_the_right_calls_with_a_wrong_figure_are_a_wrong_conclusion(tmp_path):
    def attempt(reply):
        return record(call(), final_reply=reply)

    assert causes(pair(tmp_path, attempt("1,200.50"), attempt("It is 13."))) == {"t": ["wrong-conclusion"]}
    assert causes(pair(tmp_path, attempt("1,200.50"), attempt("It is 1200.5."))) == {"t": None}


def test_a_verdict_outranks_the_gold_and_a_lost_attempt_is_no_failure(tmp_path):
    gold = record(call("s/a"), call("s/b"))
    assert causes(pair(tmp_path, gold, record(call("s/c"), passed=True))) == {"t": None}
    assert causes(pair(tmp_path, gold, record(call("s/c"), harness_error="down"))) == {"t": None}
    assert causes(pair(tmp_path, gold, gold | {"passed": False})) == {"t": ["wrong-conclusion"]}


def test_without_gold_only_an_error_that_was_never_mended_is_a_failure(tmp_path):
    broken = call(result="Error: no")
    run = write(tmp_path / "run.jsonl", record(broken, id="a"), record(broken, call(result="ok"), id="b"))
    assert causes(run) == {"a": ["wrong-argument"], "b": None}


@pytest.mark.parametrize(
    ("guideline", "answer", "expected"),
    [
        ("Expect 1200.5, from 90 g.", "It is 1,200.50 at 90 g.", "Expect […], from 90 g."),
        ("Count all sixteen.", "The crate holds 16 pieces of ripe fruit.", "Count all […]."),
        ("Mind SKI-2026-207.", "The new code on the stamped pass reads SKI-2026-207.", "Mind […]."),
        (
            "Check the code for turin.",
            "The parcel, by its code, goes onward to Turin.",
            "Check the code for […].",
        ),
        ("A heron is no stork.", "A heron.", "A […] is no stork."),
        ("Prefer option B here.", "B", "Prefer option […] here."),
        ("答案是北京吗", "北京", "答案是[…]吗"),
    ],
)
def test_the_answer_is_taken_out_of_a_guideline(guideline, answer, expected):
    assert without_answer(guideline, answer, "How much at 90 g?") == expected
