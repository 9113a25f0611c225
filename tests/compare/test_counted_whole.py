"""A gate passes only on input that it has counted whole, in `diagnose`, `score`, `compare` and a test."""

import gzip

import pytest
from junitparser import JUnitXml

import inspector
from tests.support import call, m3inspect, m3json, record, write

pytestmark = pytest.mark.filterwarnings("ignore::inspector.InspectorWarning")

LEXICAL = ("--encoder", "lexical")
TASKS = [f"t{n}" for n in range(10)]


def attempt(task, order="A1", **fields):
    return record(call("s/refund", "ok", order_id=order), id=task, question="Refund order A1.", **fields)


def lost(task, **fields):
    return record(id=task, harness_error="the endpoint was down", **fields)


def append(path, text):
    path.write_text(path.read_text() + text)
    return path


RIGHT = [attempt(task) for task in TASKS]


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "gold.jsonl", *RIGHT)


def gates(run, gold, task=None):
    """What each of the gates says against the run, or None where it passes."""
    base, options = write(gold.with_name("base.jsonl"), *RIGHT), {"task": task, "gold": gold}
    results = [inspector.diagnose(run, fail_under="right=0.9", **options)]
    options["encoder"] = "lexical"
    for floor in ("right=0.9", "recall=0.9"):
        results += [one(run, fail_under=floor, **options) for one in (inspector.score, inspector.compare)]
    results += [inspector.compare(base, run, fail_on_regression=rule, **options) for rule in ("real", "any")]
    said = [
        " ".join(check["message"] for check in one["gate"]["checks"] if not check["passed"]) or None
        for one in results
    ]
    try:
        return [*said, inspector.assert_right(run, gold, task=task)]
    except (AssertionError, inspector.InputError) as error:
        return [*said, str(error)]


def folder_with(folder, name, text):
    (folder := folder / "run").mkdir()
    for one in RIGHT:
        write(folder / f"{one['id']}.json", one)
    (folder / name).write_text(text)
    return folder


def cut_gzip(folder):
    (path := folder / "run.jsonl.gz").write_bytes(gzip.compress((folder / "gold.jsonl").read_bytes())[:-8])
    return path


def with_gold(folder, *records, text=""):
    append(write(folder / "gold.jsonl", *records), text)
    return run_of(folder, *RIGHT)


def run_of(folder, *records):
    return write(folder / "run.jsonl", *records)


def chat(task, *parts, **fields):
    use = {"type": "tool_use", "id": "1", "name": "s/refund", "input": {"order_id": "A1"}}
    return {"id": task, "messages": [{"role": "assistant", "content": [use, *parts]}], **fields}


MISNAMED = {"id": "t9", "steps": [*RIGHT[9]["steps"], {"tools": [{"name": "s/delete_all"}]}]}
BROKEN = {
    "absent tasks": (lambda at: run_of(at, RIGHT[0]), "t1, t2, t3, t4, t5, t6, t7, t8, t9"),
    "cut line": (lambda at: append(run_of(at, *RIGHT), '{"id": "t0", "steps": [{"ca'), "run.jsonl:11"),
    "cut gzip": (cut_gzip, "ends early"),
    "broken gold": (lambda at: with_gold(at, *RIGHT, text='{"id": "t10", "st'), "gold.jsonl:11"),
    "lost gold": (lambda at: with_gold(at, *RIGHT[:9], lost("t9")), "t9"),
    "unread demands": (lambda at: with_gold(at, *RIGHT[:9], attempt("t9", demands={"calls": 7})), "demands"),
    "broken file": (lambda at: folder_with(at, "more.json", '{"id": "t0", "st'), "more.json"),
    "empty file": (lambda at: folder_with(at, "more.json", ""), "more.json"),
    "file of an error": (lambda at: folder_with(at, "t10.json", '{"error": "timeout"}'), "t10.json"),
    "no gold": (lambda at: run_of(at, *RIGHT, attempt("new")), "new"),
    "no gold but a pass": (lambda at: run_of(at, *RIGHT, attempt("new", passed=True)), "new"),
    "lost task": (lambda at: run_of(at, *RIGHT[:9], lost("t9")), "t9"),
    "unread calls": (lambda at: run_of(at, *RIGHT[:9], MISNAMED), "`tools` is not read"),
    "unread part": (
        lambda at: run_of(at, *map(chat, TASKS[:9]), chat("t9", {"type": "new_kind", "name": "rm"})),
        "calls may be missing",
    ),
}
WHOLE = {
    "plain": lambda at: run_of(at, *RIGHT),
    "logs": lambda at: run_of(at, *map(chat, TASKS)),
    "retried": lambda at: run_of(at, lost("t0"), lost("t0"), *RIGHT),
    "settings in the folder": lambda at: folder_with(at, "config.json", '{"temperature": 0}'),
    "repeats in the gold": lambda at: with_gold(at, attempt("t0", "B2"), *RIGHT),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_every_gate_fails_on_what_it_could_not_count_and_names_it(tmp_path, gold, kind):
    make, words = BROKEN[kind]
    assert [words in (said or "") for said in gates(make(tmp_path), gold)] == [True] * 8


@pytest.mark.parametrize("kind", WHOLE)
def test_every_gate_passes_a_whole_run(tmp_path, gold, kind):
    assert gates(WHOLE[kind](tmp_path), gold) == [None] * 8


def test_a_part_is_chosen_on_purpose(tmp_path, gold):
    run = run_of(tmp_path, RIGHT[0], attempt("t1", "B2"), attempt("new"))
    assert gates(run, gold, "t0") == [None] * 8
    assert gates(run, gold, "t1")[0] == "right is 0.0000, under 0.9."
    scored = m3json("score", run, *LEXICAL, "--task", "t0", "--task", "t1", "--fail-under", "right=0.5")
    assert [task["id"] for task in scored["per_id"]] == ["t0", "t1"]
    inspector.assert_right(RIGHT[0], gold)
    with pytest.raises(AssertionError, match="9 gold tasks"):
        inspector.assert_right(RIGHT[:1], gold)


def test_missing_zero_counts_absent_tasks_only_where_a_zero_lowers_the_measure(tmp_path, gold):
    run = run_of(tmp_path, *RIGHT[:8])
    for floor, passes in {
        "right=0.8": True,
        "right=0.81": False,
        "recall=0.8": True,
        "precision=0": False,
    }.items():
        found = inspector.score(run, encoder="lexical", missing="zero", fail_under=floor)
        assert found["gate"]["passed"] == passes


@pytest.mark.parametrize("command", ["score", "compare"])
def test_a_measure_that_only_some_attempts_have_fails(tmp_path, gold, command):
    checked = [attempt(task, trial=1, passed=True, usage={"input_tokens": 9}) for task in TASKS]
    run = run_of(tmp_path, *checked, record(call("s/refund", order_id="A1"), id="t3", trial=2))
    for gate in ("--fail-under=pass@1=1", "--fail-over=input_tokens=10", "--fail-under=call_success=1"):
        assert "t3#2" in m3inspect(command, run, *LEXICAL, gate, code=1).stderr
    run = run_of(tmp_path, *checked, attempt("t3", trial=2, passed=True))
    assert "9 attempts" in m3inspect(command, run, *LEXICAL, "--fail-under", "pass^2=1", code=1).stderr


def test_the_baseline_is_counted_whole_too(tmp_path, gold):
    for base, words in [
        (write(tmp_path / "a.jsonl", *RIGHT[:9]), "(not in a; renew the baseline): t9"),
        (write(tmp_path / "b.jsonl", *RIGHT[:9], lost("t9")), "(lost to the harness): t9"),
        (append(write(tmp_path / "c.jsonl", *RIGHT), "{"), "c.jsonl:11"),
    ]:
        files = ("--junit", tmp_path / "junit.xml", "--fail-on-regression", "any")
        assert words in m3inspect("compare", base, run_of(tmp_path, *RIGHT), *LEXICAL, *files, code=1).stderr
        [suite] = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
        assert [words in case.result[0].message for case in suite if case.result] == [True]


def test_a_gold_that_was_not_named_is_no_run_to_pass(gold):
    assert "the gold itself" in m3inspect("diagnose", gold, "--fail-under", "right=1", code=1).stderr


@pytest.mark.parametrize(("status", "passes"), [("success", True), ("cancelled", False), ("error", False)])
def test_an_eval_that_broke_off_fails(tmp_path, status, passes):
    sample = {"id": 1, "epoch": 1, "input": "Hi", "messages": [], "scores": {"match": {"value": "C"}}}
    log = write(tmp_path / "log.json", {"eval": {"task": "hi"}, "status": status, "samples": [sample]})
    assert inspector.compare(log, fail_under="pass@1=1")["gate"]["passed"] == passes


@pytest.mark.parametrize("function", [inspector.diagnose, inspector.score, inspector.compare])
def test_a_gate_warns_that_embedded_gold_cannot_show_missing_tasks(tmp_path, function):
    with pytest.warns(inspector.InspectorWarning, match="shrinks with it"):
        function(run_of(tmp_path, RIGHT[0] | {"embedded_gold": RIGHT[0]}), fail_under="right=1")


def test_outcomes_need_no_calls(tmp_path):
    run = run_of(tmp_path, chat("t0", {"type": "new_kind", "name": "rm"}, passed=True))
    assert inspector.compare(run, fail_under="pass@1=1")["gate"]["passed"]


def test_a_harness_error_of_false_loses_no_attempt(tmp_path, gold):
    run = run_of(tmp_path, *RIGHT, *(attempt(task, "B2", trial=2, harness_error=False) for task in TASKS))
    assert gates(run, gold)[0] == "right is 0.5000, under 0.9."


def test_many_trials_of_an_easy_task_lift_no_share(tmp_path, gold):
    run = run_of(tmp_path, *[RIGHT[0]] * 90, *(attempt(task, "B2") for task in TASKS[1:]))
    assert gates(run, gold)[:3] == ["right is 0.1000, under 0.9."] * 3


def test_a_baseline_that_is_the_gold_stays_a_run(tmp_path):
    base = write(tmp_path / "base.jsonl", *RIGHT)
    new = run_of(tmp_path, *RIGHT[:9], attempt("t9", "B2"))
    found = m3json("compare", base, new, "--gold", base, *LEXICAL, "--fail-on-regression", "any", code=1)
    assert [(run["name"], run["right"]) for run in found["runs"]] == [("base", 1), ("run", 0.9)]
    listed = write(tmp_path / "gold.jsonl", *RIGHT)
    assert [run["name"] for run in m3json("compare", base, listed, new, *LEXICAL)["runs"]] == ["base", "run"]


def test_two_logs_of_one_attempt_each_stay_two_runs(tmp_path):
    extra = {"type": "tool_use", "id": "2", "name": "s/delete_order", "input": {"order_id": "B2"}}
    for task in ("t0", None):
        base, new = write(tmp_path / "base.json", chat(task)), write(tmp_path / "new.json", chat(task, extra))
        found = m3json("compare", base, new, "--gold", base, *LEXICAL, "--fail-under", "right=0.5", code=1)
        assert [(run["name"], run["right"]) for run in found["runs"]] == [("base", 1), ("new", 0)]


def test_a_broken_gold_is_not_replaced_unseen_by_one_further_up(tmp_path, gold):
    (folder := tmp_path / "new").mkdir()
    (folder / "gold.json").write_text('[{"id": "t0", "ste')
    done = m3inspect("diagnose", run_of(folder, *RIGHT), "--fail-under", "right=1", code=1)
    assert "failed: passed over as the gold" in done.stderr


@pytest.mark.parametrize(
    "case", ["gate-missing-tasks", "gate-cut-line", "gate-repeated-ids", "gate-half-break"]
)
def test_the_reported_cases_exit_1(shared_data, case):
    run = shared_data / "cases" / case / "run.jsonl"
    m3inspect("diagnose", run, "--fail-under", "right=0.9", code=1)
    for command in ("score", "compare"):
        m3inspect(command, run, *LEXICAL, "--fail-under", "right=0.9", code=1)
    if (base := run.with_name("base.jsonl")).exists():
        done = m3inspect("compare", base, run, *LEXICAL, "--fail-on-regression", "real", code=1)
        assert "run is worse than base" in done.stderr
