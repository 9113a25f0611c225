import csv
import json
import shutil

import pytest

from inspector.align.vision_metrics import VISION_METRICS
from tests.support import call, m3inspect, m3json, record, write

LOOK, FIND, OTHER = call("eye/crop", box=1), call("shop/find", name="oat milk"), call("math/add", a=1)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "m3inspect.toml").write_text('[vision]\nperception = ["eye/*"]\ngrounding = ["shop/find"]')
    gold = {"all": [LOOK, FIND, OTHER], "blind": [LOOK, LOOK, OTHER], "alone": [FIND], "plain": [OTHER]}
    made = gold | {"blind": [LOOK, OTHER], "alone": []}
    for name, tasks in (("gold", gold), ("run", made)):
        write(tmp_path / f"{name}.jsonl", *(record(calls, id=task) for task, calls in tasks.items()))
    return tmp_path


def vision(values):
    return [values.get(key) for key in VISION_METRICS]


def test_each_metric_is_a_plain_mean_over_the_tasks_that_have_its_calls(folder):
    assert vision(m3json("score", folder / "run.jsonl")["aggregate"]) == [0.75, 0.5, 0.5]
    lines = [" ".join(line.split()) for line in m3inspect("score", folder / "run.jsonl").stdout.splitlines()]
    assert any(line.startswith("Perception recall .750") and line.endswith("on 2 tasks") for line in lines)


def test_other_tool_lists_give_other_values_and_a_gold_without_such_tools_gives_none(folder):
    m3json("score", folder / "run.jsonl")
    (folder / "m3inspect.toml").write_text('[vision]\ngrounding = ["math/*"]')
    assert vision(m3json("score", folder / "run.jsonl")["aggregate"]) == [None, 1, 1]
    (folder / "m3inspect.toml").unlink()
    assert (
        vision(m3json("score", folder / "run.jsonl", "--output-dir", folder / "out")["aggregate"])
        == [None] * 3
    )
    assert not [*folder.glob("out/*_cv_*")]
    refusal = m3inspect("score", folder / "run.jsonl", "--fail-under", "perception=0", code=1)
    assert "[vision]" in refusal.stderr


def test_a_task_gets_the_mean_of_its_trials(folder):
    write(folder / "run.jsonl", record([LOOK, FIND, OTHER], id="all", trial=1), record([], id="all", trial=2))
    assert vision(m3json("score", folder / "run.jsonl")["aggregate"]) == [0.5] * 3


def test_the_authors_files_are_written_and_may_be_written_again(folder):
    for _ in range(2):
        m3inspect("score", folder / "run.jsonl", "--output-dir", folder / "out")
    written = json.loads((folder / "out/results_cv_eval.json").read_text())
    assert vision(written["aggregate"]) == [0.75, 0.5, 0.5]
    assert [written["aggregate"][f"num_{kind}_tasks"] for kind in ("perception", "grounding", "vision")] == [
        2
    ] * 3
    assert written["per_id"][1]["details"]["unmatched_gt"] == [0]
    assert [
        ",".join(row) for row in csv.reader((folder / "out/results_cv_eval.csv").read_text().splitlines())
    ][1:] == [
        "all,1.0,1.0,1.0,True,True,True",
        "alone,1.0,0.0,,True,False,True",
        "blind,0.5,1.0,0.0,True,True,False",
        "plain,1.0,1.0,1.0,False,False,False",
    ]


def test_compare_and_the_gates_have_the_same_values(folder):
    runs = shutil.copy(folder / "gold.jsonl", folder / "perfect.jsonl"), folder / "run.jsonl"
    assert [vision(run["metrics"]) for run in m3json("compare", *runs)["runs"]] == [[1] * 3, [0.75, 0.5, 0.5]]
    assert "Its vision metrics" in m3inspect("compare", *runs, "--by", "perception").stdout
    for command in ("score", "compare"):
        m3inspect(command, runs[1], "--fail-under", "perception=0.75")
        m3inspect(command, runs[1], "--fail-under", "perception=0.76", code=1)
