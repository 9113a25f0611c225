"""`m3inspect diagnose`."""

import subprocess
import sys

import pytest

from tests.support import CONTROLS, MARKUP, SLOPPY, call, m3inspect, m3json, m3process, pair, record, write


def booking(task, trial, nights, passed):
    return record(call("inn/get_room"), call("inn/book", nights=nights), id=task, trial=trial, passed=passed)


@pytest.fixture
def run(tmp_path):
    write(tmp_path / "gold.jsonl", *(record(call("inn/book", nights=2), id=task) for task in "ab"))
    return write(
        tmp_path / "run.jsonl",
        booking("a", 0, 2, True),
        booking("a", 1, 3, False),
        booking("b", 0, 4, True),
        record(id="b", trial=1, passed=False),
    )


def test_json_has_the_attempts_their_causes_and_the_agreement(run):
    report = m3json("diagnose", run)
    assert [(one["id"], one["trial"], one["status"], one["passed"]) for one in report["attempts"]] == [
        ("a", 0, "right", True),
        ("a", 1, "wrong", False),
        ("b", 0, "wrong", True),
        ("b", 1, "wrong", False),
    ]
    assert (
        report["attempts"][1]["mistakes"][0].items()
        >= {
            "kind": "wrong-value",
            "tool": "inn/book",
            "gold_index": 0,
            "model_index": 1,
            "path": "/nights",
            "message": "In call 2 (book), nights is 3, where the gold has 2.",
            "follows": None,
        }.items()
    )
    assert [
        [one[key] for key in ("kind", "path", "attempts", "failed", "passed")] for one in report["causes"]
    ] == [
        ["wrong-value", "/nights", 2, 1, 1],
        ["missing-call", None, 1, 1, 0],
    ]
    assert (report["counts"], report["agreement"]) == ({"right": 1, "wrong": 3, "unsure": 0}, 0.75)


def test_the_page_leads_with_the_counts_and_lists_disagreements(run):
    page = m3inspect("diagnose", run).stdout
    assert page.startswith("4 attempts  1 right  3 wrong")
    assert page.split("Disagree with their check")[1].split("\n")[1].strip().startswith("b#0")


def test_one_task_or_trial_can_be_chosen(run):
    assert len(m3json("diagnose", run, "--task", "a")["attempts"]) == 2
    assert "nights is 3" in m3inspect("diagnose", run, "--task", "a", "--trial", "1").stdout
    assert "there is no task c." in m3inspect("diagnose", run, "--task", "c", code=2).stderr


@pytest.mark.parametrize(
    ("floor", "code"), [("right=0.25", 0), ("right=0.26", 1), ("right=25", 2), ("recall=0.1", 2)]
)
def test_fail_under_gates_on_the_share_of_right_attempts(run, floor, code):
    m3inspect("diagnose", run, "--fail-under", floor, code=code)


def test_without_gold_a_passing_trial_is_the_reference(tmp_path):
    run = write(
        tmp_path / "run.jsonl", booking("a", 0, 3, False), booking("a", 1, 2, True), booking("b", 0, 2, False)
    )
    failed, passed, alone = m3json("diagnose", run)["attempts"]
    assert (failed["status"], passed["status"]) == ("wrong", "right")
    assert failed["reference"] == {"id": "a", "trial": 1}
    assert "a#1, a trial that passed, stands in" in failed["notes"][0]
    assert alone["status"] is None


def test_a_log_without_gold_has_no_status_and_fails_a_gate(tmp_path):
    run = write(tmp_path / "run.jsonl", record(call("s/set", a=1)))
    found = m3json("diagnose", run)
    assert ([one["status"] for one in found["attempts"]], found["agreement"]) == ([None], None)
    assert "1 without gold" in m3inspect("diagnose", run).stdout
    m3inspect("diagnose", run, "--fail-under", "right=0", code=1)


def test_text_from_the_files_stays_text(tmp_path):
    run = pair(tmp_path, record(call("s/set", a="x")), record(call("s/set", a=MARKUP + CONTROLS)))
    page = m3inspect("diagnose", run, "--task", "t", env={"COLUMNS": "200"}).stdout
    assert MARKUP in page
    assert "\x1b" not in page


def test_no_encoder_is_loaded():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "inspector", "diagnose", SLOPPY, "--json"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "inspector.diagnosis.engine" in imported
    assert not imported & {"numpy", "scipy", "torch", "tokenizers", "onnxruntime", "textual"}


def test_a_run_with_a_gold_of_its_own_is_warned_of_as_the_gold_and_the_advice_works(tmp_path):
    def stay(nights, **fields):
        return record(call("inn/book", nights=nights), **fields)

    old = write(tmp_path / "old.jsonl", stay(3, embedded_gold=stay(2)))
    new, copy = write(tmp_path / "new.jsonl", stay(2)), tmp_path / "copy.jsonl"
    assert "its model's calls serve as the gold" in m3inspect("diagnose", new, "--gold", old).stderr
    assert "warning" not in m3inspect("diagnose", old).stderr
    m3inspect("edit", old, "--out", copy)
    assert m3inspect("diagnose", new, "--gold", copy, "--fail-under", "right=1").stderr.count("warning") == 0


def test_a_run_that_lost_every_attempt_is_not_sent_on_to_compare_or_cleared_of_mistakes(tmp_path):
    run = pair(tmp_path, record(call()), record(harness_error="the endpoint was down"))
    assert "pass@k" not in m3inspect("score", run, "--encoder", "lexical").stderr
    assert "lost attempts" in m3inspect("mismatches", run, "--encoder", "lexical").stdout


def test_plain_input_is_diagnosed_without_the_libraries_that_are_slow_to_import(tmp_path):
    (tmp_path / "m3inspect.toml").write_text(
        'gold = "mine.jsonl"\ntoolbox = true\n[tools.refund]\nunchecked = ["note"]\n'
        '[models.local]\nmodel = "m"\nbase_url = "http://127.0.0.1/unused"\nmax_tokens = 9\n'
    )
    write(tmp_path / "mine.jsonl", record(call("refund", order="A1", note="a"), demands={"calls": "all"}))
    run = write(tmp_path / "run.jsonl", record(call("refund", order="B2", note="b")))
    done = m3process("diagnose", run, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "order is B2, where the gold has A1" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"pydantic", "pydantic_core", "jsonschema", "sqlite3", "numpy", "textual"}
