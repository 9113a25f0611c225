"""A run's repeated ids become trials, while the official scores and the gold keep their last record."""

import json

import pytest

import inspector
from inspector.core.trajectory import Key
from inspector.judge.scores import JudgeScores
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.workspace import Workspace
from tests.support import call, m3inspect, m3json, record, write
from tests.tui.driver import LARGE, driven

pytestmark = pytest.mark.filterwarnings("ignore::inspector.InspectorWarning")

LEXICAL = ("--encoder", "lexical")


def attempt(letter, trial=None):
    """R is right, W wrong and L lost."""
    if letter == "L":
        return record(id="a", trial=trial, harness_error="the endpoint was down")
    calls = [call("s/cancel_order", "ok", order_id="A1")] * (letter == "R")
    return record(*calls, id="a", trial=trial, question="Cancel order A1.")


@pytest.fixture
def run(tmp_path):
    write(tmp_path / "gold.jsonl", attempt("W"), attempt("R"))
    return write(tmp_path / "run.jsonl", attempt("W"), attempt("R"))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ([("W", None), ("R", None)], [(1, "wrong"), (2, "right")]),
        ([("L", None), ("L", None), ("R", None)], [(None, "right")]),
        ([("R", None), ("L", None)], [(1, "right"), (2, "unsure")]),
        ([("W", None), ("L", None), ("R", None)], [(1, "wrong"), (2, "right")]),
        ([("L", 1), ("W", 2), ("R", 1)], [(2, "wrong"), (1, "right")]),
        ([("W", 1), ("W", 2), ("R", 1), ("R", 2)], [(3, "wrong"), (4, "wrong"), (1, "right"), (2, "right")]),
    ],
)
def test_each_attempt_is_a_trial_unless_it_was_lost_and_made_again(tmp_path, run, written, read):
    records = [attempt(*one) for one in written]
    (folder := tmp_path / "folder").mkdir()
    for n, one in enumerate(records):
        write(folder / f"{n}.json", one)
    (converted := tmp_path / "converted.jsonl").write_text(m3inspect("convert", write(run, *records)).stdout)
    for source in (run, folder, converted, records):
        attempts = inspector.diagnose(source, tmp_path / "gold.jsonl")["attempts"]
        assert [(one["trial"], one["status"]) for one in attempts] == read
    assert [json.loads(line)["trial"] for line in converted.read_text().splitlines()] == [n for n, _ in read]


def test_the_repeated_ids_of_a_log_are_trials_too(tmp_path):
    logs = (
        {"id": "a", "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": text}]}
        for text in "xy"
    )
    (folder := tmp_path / "logs").mkdir()
    for source in (write(folder / "log.jsonl", *logs), folder):
        assert [(*one.key, one.final_reply) for one in inspector.read(source)] == [
            ("a", 1, "x"),
            ("a", 2, "y"),
        ]


def test_compare_counts_both_and_the_official_scores_the_last(run):
    [compared] = m3json("compare", run, *LEXICAL)["runs"]
    assert (compared["right"], compared["trials"]["most"]) == (0.5, 2)
    [task] = m3json("score", run, *LEXICAL)["per_id"]
    assert task["recall"] == 1 and "trials" not in task
    assert "a#1" in m3inspect("score", run, *LEXICAL, "--fail-under", "recall=0.9", code=1).stderr
    assert [len(one.calls) for one in inspector.read(run.with_name("gold.jsonl"))] == [1]


def test_an_open_run_that_repeats_an_id_gains_a_trial(run):
    workspace = Workspace.open([write(run, attempt("W"))])
    for count in (2, 3):
        write(run, *[attempt("W")] * count)
        workspace = workspace.reopened()
        assert [*workspace.runs[0].summaries] == [Key("a", n + 1) for n in range(count)]


def test_a_verdict_stays_with_its_record_when_the_id_is_repeated(run):
    review = ("review", run.with_name("gold.jsonl"), "--run", run, "--task", "a", "--verdict")
    for letter, verdict in (("W", "reject"), ("R", "verify")):
        write(run, attempt(letter))
        m3inspect(*review, verdict)
    [file] = Workspace.open([write(run, attempt("W"), attempt("R"))]).runs
    store = AnnotationStore(file)
    assert [store.verdicts(file, key).outcome for key in store.judged(file)] == ["rejected", "verified"]


def test_a_judges_answer_stays_with_its_record_when_the_id_is_repeated(run):
    m3inspect("judge", write(run, attempt("R")))
    workspace = Workspace.open([write(run, attempt("W"), attempt("R"))])
    scores = JudgeScores(workspace, workspace.runs[0])
    assert [scores.judged(Key("a", n))["completion"].score for n in (1, 2)] == [None, 1]


async def test_the_app_counts_both_and_shows_the_official_scores_of_the_last(run):
    async with driven(run, size=LARGE) as app:
        await app.see("1 right  1 wrong")
        await app.see("recall 1.00")
        await app.until(lambda: len(app.state.scores.results) == 2)
        assert app.state.scores.totals.official.recall == 1
