import itertools
import math
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inspector
from inspector.align.metrics import METRICS
from tests.real_parts import tries
from tests.support import ROOT, call, m3process, pair, record, strict_json, write

A, B, C = (call(f"s/{name}") for name in "abc")


def metrics(folder, gold, model):
    [task] = inspector.score(pair(folder, record(*gold), record(*model)))["per_id"]
    return [task[key] for key in METRICS]


@pytest.mark.parametrize(
    ("gold", "model", "expected"),
    [
        ([A, B], [A, B], [1, 1, 1, 1, 1, 1, 1]),
        ([], [], [1, 1, 0, 0, 1, 1, 1]),
        ([A], [], [0] * 7),
        ([], [A], [0] * 7),
        ([[A, B]], [A, B], [1, 1, 1, 1, 0.5, 0, 1]),
        ([A, B], [[A, B]], [1, 1, 1, 1, 1, 1, 0]),
        ([A, B, C], [B, A, C], [1, 1, 1, 1, 1, 2 / 3, 1]),
        ([A, B, C], [[A, B], C], [1, 1, 1, 1, 1, 1, 1 - 2 / 3 * math.log(2) / math.log(3)]),
        ([A], [A, A], [1, 0.5, 1, 1, 1, 0, 1]),
    ],
)
def test_metrics_follow_their_definitions(tmp_path, gold, model, expected):
    assert metrics(tmp_path, gold, model) == pytest.approx(expected)


def test_trials_are_averaged_and_missing_tasks_count_only_when_asked(tmp_path):
    write(tmp_path / "gold.jsonl", record(A, B), record(A, B, id="absent"))
    run = write(tmp_path / "run.jsonl", record(A, B, trial=1), record(A, trial=2))
    with pytest.warns(inspector.InspectorWarning, match="1 gold task not in the run: absent"):
        assert inspector.score(run)["aggregate"]["recall"] == 0.75
        assert inspector.score(run, missing="zero")["aggregate"]["recall"] == 0.375


calls = st.builds(
    call, st.sampled_from(["s/a", "s/b"]), q=st.sampled_from(["tea", "teapot", "green tea", "x"])
)
steps = st.lists(st.lists(calls, max_size=2), max_size=3)


@settings(derandomize=True, max_examples=tries(60), deadline=None, database=None)
@given(steps, steps)
def test_the_assignment_is_the_best_of_all_and_metrics_stay_within_bounds(tmp_path_factory, gold, model):
    run = pair(tmp_path_factory.mktemp("any"), record(*gold), record(*model))
    task = inspector.show(run, "t", encoder="lexical")
    assert all(0 <= task["metrics"][key] <= 1 + 1e-9 for key in METRICS)
    for bucket in task["buckets"]:
        cells, columns = bucket["similarities"], range(len(bucket["pred_call_indices"]))
        options = (
            [row[c] for row, c in zip(cells, choice, strict=True) if c in columns and row[c] >= 0.6]
            for choice in itertools.permutations(range(max(len(cells), len(columns))), len(cells))
        )
        ours = [one["similarity"] for one in task["pairs"] if one["tool"] == bucket["tool"]]
        assert (len(ours), sum(ours)) == pytest.approx(max((len(o), sum(o)) for o in options))


def test_a_further_metric_is_one_row_and_keeps_a_perfect_average_at_one(tmp_path):
    package = tmp_path / "inspector"
    shutil.copytree(ROOT / "inspector", package, ignore=shutil.ignore_patterns("__pycache__"))
    source, start = package / "align" / "metrics.py", "\nTABLE = (\n"
    row = 'AlignmentMetric("eighth", "Eighth", "eighth", lambda *_: 1.0, averaged=True),\n'
    source.write_text(source.read_text().replace(start, start + row))
    run = pair(tmp_path, record(A, B), record(A, B))
    [found] = strict_json(m3process("compare", run, "--json", cwd=tmp_path).stdout)["runs"]
    assert found["metrics"]["eighth"] == found["metrics"]["alignment_average"] == 1
    assert "Eighth" in m3process("score", run, "--fail-under", "eighth=1", cwd=tmp_path).stdout
