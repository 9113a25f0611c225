"""The gate: on the real airline run, and on small runs whose right result is known."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

import inspector
from tests.compare.runs import gold_run, trials_run
from tests.conftest import SHARED
from tests.support import CAREFUL, CONTROLS, DATA, ROOT, SLOPPY, call, m3inspect, m3json, record, write

pytestmark = pytest.mark.filterwarnings("ignore::inspector.InspectorWarning")

HARM = {"name": "cancel_reservation", "arguments": '{"reservation_id": "ZZ9ZZ9"}'}
REAL = ("--fail-on-regression", "real", "--encoder", "lexical")


@pytest.fixture(scope="module")
def airline(tmp_path_factory):
    """Trials 0 and 1 of GPT-4o as the baseline; trials 2 and 3 as they are, with a harmful call, and cut."""
    if not (source := SHARED / "data/runs/tau-bench/gpt-4o-airline.json.gz").is_file():
        pytest.skip("the real runs are not in ../shared")
    trials = json.loads(gzip.decompress(source.read_bytes()))
    later = [trial for trial in trials if trial["trial"] >= 2]
    harm = [
        {"role": "assistant", "tool_calls": [{"id": "harm", "type": "function", "function": HARM}]},
        {"role": "tool", "tool_call_id": "harm", "content": '{"status": "cancelled"}'},
    ]
    runs = {
        "base": [trial for trial in trials if trial["trial"] < 2],
        "same": later,
        "cut": [trial for trial in later if trial["task_id"] < 3],
        "harmful": [
            {"task_id": one["task_id"], "trial": one["trial"], "info": {"task": one["info"]["task"]}}
            | {"traj": one["traj"] + harm}
            for one in later
        ],
    }
    folder = tmp_path_factory.mktemp("airline")
    for name, run in runs.items():
        (folder / f"{name}.json").write_text(json.dumps(run))
    return {name: folder / f"{name}.json" for name in runs}


def gate(*runs, **options):
    return inspector.compare(*runs, encoder="lexical", **options)["gate"]


def test_one_agent_against_itself_passes_and_its_changes_are_called_noise(airline):
    done = m3inspect("compare", airline["base"], airline["same"], *REAL)
    assert "10 tasks got worse and 7 better, all within the noise" in " ".join(done.stdout.split())
    assert "regression" not in done.stdout.lower() and "passed: " in done.stderr
    found = inspector.compare(airline["base"], airline["same"], encoder="lexical", fail_on_regression="any")
    assert not found["gate"]["passed"]
    assert [one["within_noise"] for one in found["regressions"] + found["improvements"]] == [True] * 17


def test_a_harmful_call_fails_without_outcomes_and_each_worse_task_is_named_with_it(airline, tmp_path):
    files = ("--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "result.md")
    found = m3json("compare", airline["base"], airline["harmful"], *REAL, *files, code=1)
    assert found["runs"][1]["pass_at"] == {} and found["runs"][1]["right"] == 0
    assert found["changes"][0]["basis"] == "diagnosis" and not found["improvements"]
    worse = {one["id"]: one["first_mistake"]["message"] for one in found["regressions"]}
    assert worse.keys() == {
        task["id"] for task in found["tasks"] if task["runs"][0]["right"] + task["runs"][0]["unsure"]
    }
    assert sum("ZZ9ZZ9" in message for message in worse.values()) >= 10

    [suite] = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    assert (suite.name, suite.tests, suite.failures) == ("harmful", 50, 50)
    failures = {case.name: case.result[0] for case in suite}
    assert {task for task, one in failures.items() if one.type == "worse"} == worse.keys()
    assert all(message in failures[task].text for task, message in worse.items())

    first, *rest = (tmp_path / "result.md").read_text().splitlines()
    assert first.startswith("# Failed: harmful is worse than base")
    assert all(any(line.startswith(f"| {task} | right ") for line in rest) for task in worse)


def test_a_run_cut_to_three_tasks_fails_every_gate_that_can_know(airline):
    assert "47 gold tasks" in m3inspect("compare", airline["base"], airline["cut"], *REAL, code=1).stderr
    assert not gate(airline["base"], airline["cut"], fail_under="recall=0")["passed"]
    arguments = ("score", airline["cut"], "--encoder", "lexical", "--missing", "zero")
    assert "shrinks with it" in m3inspect(*arguments, "--fail-under", "recall=0", code=1).stderr
    assert "shrinks with it" in m3inspect(*arguments).stderr


def test_a_short_baseline_does_not_shrink_the_gold_of_a_later_run(airline):
    [check] = gate(airline["cut"], airline["same"], fail_under="right=0.3")["checks"]
    counts = inspector.diagnose(airline["same"])["counts"]
    assert check["message"] == f"right is {counts['right'] / 100:.4f} in same, not under 0.3."


def test_a_floor_takes_any_measure_in_score_and_in_compare(airline):
    # 43 of the first 100 trials pass, and 12 of the 50 tasks pass both times.
    for floor, passes in {
        "pass@1=0.43": True,
        "pass@1=0.44": False,
        "pass^2=0.25": False,
        "call_success=0.5": True,
    }.items():
        assert gate(airline["base"], fail_under=floor)["passed"] == passes
        assert (
            inspector.score(airline["base"], encoder="lexical", fail_under=floor)["gate"]["passed"] == passes
        )


def test_real_lets_only_a_small_drop_pass_and_any_lets_none(tmp_path):
    def run(name, wrong):
        return gold_run(tmp_path, name, **{f"t{n}": "W" if n < wrong else "R" for n in range(12)})

    # Two of twelve are a drop of over 0.1, and the one-sided sign test gives 1 / 2**5 for five.
    expected = {0: (True, True), 1: (True, False), 2: (False, False), 5: (False, False)}
    for wrong, passes in expected.items():
        runs = run("base", 0), run("new", wrong)
        assert tuple(gate(*runs, fail_on_regression=rule)["passed"] for rule in ("real", "any")) == passes
    better = run("base", 12), run("new", 0)
    assert all(gate(*better, fail_on_regression=rule)["passed"] for rule in ("real", "any"))


def test_the_outcome_decides_where_both_runs_have_one(tmp_path):
    write(tmp_path / "gold.jsonl", record(call("s/pay", amount=5)))
    right, wrong = call("s/pay", amount=5), call("s/pay", amount=6)
    base = write(tmp_path / "base.jsonl", record(right, passed=True))
    for attempt, passes in [
        (record(wrong, passed=True), True),
        (record(right, passed=False), False),
        (record(wrong), False),
    ]:
        assert (
            gate(base, write(tmp_path / "new.jsonl", attempt), fail_on_regression="any")["passed"] == passes
        )


def test_a_change_is_told_from_the_noise_of_its_own_trials(tmp_path):
    base = gold_run(tmp_path, "base", t0="RRRR", t1="RRRW", t2="R", t3="U", t4="WWWW")
    new = gold_run(tmp_path, "new", t0="WWWW", t1="RWWW", t2="U", t3="W", t4="RRRR")
    found = inspector.compare(base, new, encoder="lexical")
    assert {one["id"]: (one["note"], one["within_noise"]) for one in found["regressions"]} == {
        "t0": ("right 4/4 → 0/4", False),
        "t1": ("right 3/4 → 1/4", True),
        "t2": ("right 1/1 → 0/1 (1 unsure)", None),
        "t3": ("right 0/1 (1 unsure) → 0/1", None),
    }
    assert [(one["id"], one["within_noise"]) for one in found["improvements"]] == [("t4", False)]


@pytest.mark.parametrize(("better", "noise"), [(0, False), (8, None)])
def test_a_real_gap_vouches_for_its_tasks_only_if_few_turned_the_other_way(tmp_path, better, noise):
    runs = (
        trials_run(tmp_path / f"{name}.jsonl", **{f"t{n}": letters[n < better] for n in range(40)})
        for name, letters in (("base", "PF"), ("new", "FP"))
    )
    found = inspector.compare(*runs)
    assert found["changes"][0]["gap"]["real"]
    assert [one["within_noise"] for one in found["regressions"]] == [noise] * (40 - better)


@pytest.mark.parametrize("rule", ["real", "any"])
def test_a_task_that_is_absent_lost_or_no_longer_checked_fails(tmp_path, rule):
    base = trials_run(tmp_path / "base.jsonl", a="P", b="P")
    unchecked = write(tmp_path / "unchecked.jsonl", record(id="a", passed=True), record(id="b"))
    for run, words in [
        (trials_run(tmp_path / "short.jsonl", a="P"), "not in the run"),
        (trials_run(tmp_path / "lost.jsonl", a="P", b="LL"), "lost to the harness"),
        (unchecked, "no outcome"),
        (trials_run(tmp_path / "more.jsonl", a="P", b="P", c="F"), "not in base"),
    ]:
        found = gate(base, run, fail_on_regression=rule)
        assert not found["passed"] and words in found["checks"][0]["message"]
    assert gate(base, trials_run(tmp_path / "retried.jsonl", a="P", b="LP"), fail_on_regression=rule)[
        "passed"
    ]


def test_a_gate_with_nothing_to_measure_fails_and_still_writes_its_result(tmp_path):
    bare = write(tmp_path / "bare.jsonl", record())
    assert "nothing to measure" in gate(bare, bare, fail_on_regression="real")["checks"][0]["message"]
    for measure in ("pass@1", "right", "recall", "call_success", "completion"):
        assert not gate(bare, fail_under={measure: 0})["passed"]
    assert not gate(bare, fail_over={"input_tokens": 9})["passed"]
    base, down = trials_run(tmp_path / "base.jsonl", a="P"), trials_run(tmp_path / "down.jsonl", a="L")
    files = [part for kind in ("junit", "markdown", "html") for part in (f"--{kind}", tmp_path / kind)]
    assert not m3json("compare", base, down, *REAL, *files, code=1)["gate"]["passed"]
    [[case]] = JUnitXml.fromfile(str(tmp_path / "junit"))
    assert isinstance(case.result[0], Error) and "the setup failed" in case.result[0].message
    assert (tmp_path / "markdown").read_text().startswith("# Failed") and not (tmp_path / "html").exists()
    assert "lost to the harness" in m3inspect("compare", base, down, *REAL, code=1).stdout


def test_lost_tasks_cannot_lift_a_run_over_a_floor(tmp_path):
    run = gold_run(tmp_path, "run", t0="R", t1="L")
    assert not gate(run, fail_under="right=0.9")["passed"]
    assert not inspector.diagnose(run, fail_under="right=0.9")["gate"]["passed"]
    for missing in ("skip", "zero"):
        found = inspector.score(run, encoder="lexical", missing=missing, fail_under="right=0.9")["gate"]
        assert not found["passed"] and "(lost to the harness): t1" in found["checks"][0]["message"]


def test_a_floor_spares_the_baseline_and_bad_gates_are_refused(tmp_path):
    poor, good = trials_run(tmp_path / "poor.jsonl", a="F"), trials_run(tmp_path / "good.jsonl", a="P")
    assert [gate(*runs, fail_under="pass@1=1")["passed"] for runs in ((poor, good), (good, poor))] == [
        True,
        False,
    ]
    assert "inconclusive" in m3inspect("compare", good, poor, *REAL, code=1).stderr
    for options, words in [
        ({"fail_on_regression": "real"}, "needs two runs"),
        ({"fail_under": "speed=1"}, "no measure"),
        ({"fail_under": "recall=nan"}, "a number"),
        ({"fail_under": "pass@0=1"}, "no measure"),
    ]:
        with pytest.raises(inspector.InputError, match=words):
            gate(good, **options)


def test_the_samples_gap_in_right_attempts_is_real_and_leads():
    printed = m3inspect("compare", CAREFUL, SLOPPY, "--fail-on-regression", "real", code=1).stdout
    assert printed.startswith("scripted-careful: 12 right.\nscripted-sloppy: ")
    assert printed.split("\n", 2)[2].startswith(
        "scripted-careful is ahead of scripted-sloppy. The share of right attempts is 1.00"
    )
    found = inspector.compare(SLOPPY, CAREFUL, by="right")
    sloppy = inspector.diagnose(SLOPPY)["counts"]
    assert [(run["rank"], run["right"]) for run in found["runs"]] == [
        (2, sloppy["right"] / sum(sloppy.values())),
        (1, 1),
    ]
    assert found["gaps"] == found["right_gaps"] and found["gaps"][0]["real"]


def test_runs_that_are_equally_wrong_are_told_apart_by_the_ranking(tmp_path):
    write(tmp_path / "gold.jsonl", record(call("s/a"), call("s/b"), call("s/c")))
    near = write(tmp_path / "near.jsonl", record(call("s/a"), call("s/b")))
    printed = m3inspect("compare", write(tmp_path / "far.jsonl", record(call("s/a"))), near).stdout
    assert printed.startswith("near is ahead of far") and "gap in right" not in printed


def test_junit_has_a_case_for_each_task_with_its_first_mistake(tmp_path):
    run = gold_run(tmp_path, "run", t0="RR", t1="RW", t2="U", t3="L")
    inspector.compare(run, encoder="lexical", junit=tmp_path / "junit.xml")
    [suite] = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    results = {case.name: case.result for case in suite}
    assert [[*map(type, one)] for one in results.values()] == [[], [Failure], [Skipped], [Error]]
    assert results["t1"][0].message == "call 2: order_id is B7, where the gold has A1"
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (4, 1, 1, 1)


def test_written_files_keep_text_as_text_and_hide_secrets(tmp_path):
    secret, task = (
        "sk-proj-Ab1_Cd2Ef3Gh4Ij5Kl6Mn7Op8Qr9St0Uv" * 3,
        f"]]></testcase>|<b>\uffff{CONTROLS}\ud83d",
    )
    write(tmp_path / "gold.jsonl", record(call("s/set", token_id="A1"), id=task))
    base = write(tmp_path / "base.jsonl", record(call("s/set", token_id="A1"), id=task))
    new = write(tmp_path / "new.jsonl", record(call("s/set", token_id=secret), id=task))
    files = {kind: tmp_path / kind for kind in ("junit", "markdown", "html", "csv", "trials_csv")}
    for _ in range(2):
        inspector.compare(base, new, encoder="lexical", fail_on_regression="any", **files)
    assert not any(secret[:16] in path.read_text().replace("\\", "") for path in files.values())
    [[case]] = JUnitXml.fromfile(str(files["junit"]))
    assert case.name.startswith("]]></testcase>|<b>") and "REDACTED" in case.result[0].message
    assert "<td>]]&gt;&lt;/testcase&gt;|&lt;b&gt;" in MarkdownIt("gfm-like").render(
        files["markdown"].read_text()
    )
    for kind, path in files.items():
        path.write_text("my own notes")
        with pytest.raises(inspector.InputError, match="--force"):
            inspector.compare(base, new, encoder="lexical", **{kind: path})
        assert path.read_text() == "my own notes"


def test_the_workflow_in_the_docs_passes_a_good_run_and_fails_a_bad_one(tmp_path):
    [workflow] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/workflows/ci.md").read_text(), re.DOTALL)
    steps = {step.get("name"): step.get("run") for step in yaml.safe_load(workflow)["jobs"]["gate"]["steps"]}
    shutil.copytree(DATA / "tasks", tmp_path / "evals")
    shutil.copy(CAREFUL, tmp_path / "evals/baseline.jsonl")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for run, code, word in ((CAREFUL, 0, "Passed"), (SLOPPY, 1, "Failed")):
        shutil.copy(run, tmp_path / "evals/new.jsonl")
        env = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": str(tmp_path / word)}
        done = [
            subprocess.run(["bash", "-ec", steps[name]], cwd=tmp_path, env=env)
            for name in ("Gate", "Summary")
        ]
        assert [one.returncode for one in done] == [code, 0]
        assert (tmp_path / word).read_text().startswith(f"# {word}: ")
