"""Real models' runs, diagnosed without settings and without their outcomes, against those outcomes."""

import gzip
import json
import shutil
from collections import Counter

import pytest

from inspector.core.turns import turns_of
from inspector.workspace.workspace import Workspace
from tests.support import m3json

OUTCOME_KEYS = {"reward", "reward_info", "termination_reason"}
AIRLINE, RETAIL = "tau-bench/gpt-4o-airline.json.gz", "agentrx/retail.json.gz"


def without_outcomes(fields):
    return {key: value for key, value in fields.items() if key not in OUTCOME_KEYS}


def stripped_tau(source, folder):
    """Writes the run without its outcomes, and gives its path and the outcome of each attempt."""
    text = gzip.decompress(source.read_bytes())
    raw = json.loads(text)
    outcomes = {
        (str(one["task_id"]), one["trial"]): one.get("reward", one.get("reward_info", {}).get("reward")) == 1
        for one in (raw if isinstance(raw, list) else raw["simulations"])
    }
    (folder / source.stem).write_text(json.dumps(json.loads(text, object_hook=without_outcomes)))
    return folder / source.stem, outcomes


def stripped_bfcl(source, folder):
    for part in ("result", "possible_answer"):
        (folder / part).mkdir(exist_ok=True)
        shutil.copy(source.parents[1] / part / source.name, folder / part)
    scores = (source.parents[1] / "score" / source.name).read_text().splitlines()
    failed = {json.loads(line)["id"] for line in scores[1:]}
    results = map(json.loads, source.read_text().splitlines())
    outcomes = {(one["id"], None): number not in failed for number, one in enumerate(results, 1)}
    return folder / "result" / source.name, outcomes


def tally(sources, folder):
    """How many attempts have each status and outcome."""
    counts = Counter()
    for source in sources:
        run, outcomes = (stripped_bfcl if source.parent.name == "result" else stripped_tau)(source, folder)
        report = m3json("diagnose", run)
        assert report["agreement"] is None
        assert {one["passed"] for one in report["attempts"]} == {None}
        counts.update((one["status"], outcomes[one["id"], one["trial"]]) for one in report["attempts"])
    return counts


@pytest.mark.parametrize(
    ("pattern", "attempts", "target"),
    [
        (AIRLINE, 200, 0.98),
        (RETAIL, 102, 0.95),
        ("tau2/*_airline*", 214, 0.98),
        ("bfcl/result/*", 1000, 0.98),
    ],
)
def test_the_status_agrees_with_the_benchmarks_outcome(shared_data, tmp_path, pattern, attempts, target):
    counts = tally(shared_data.glob(f"runs/{pattern}"), tmp_path)
    assert counts.total() == attempts
    assert (counts["right", True] + counts["wrong", False]) / attempts >= target


def test_where_the_gold_is_one_of_many_ways_no_passing_attempt_is_called_wrong(shared_data, tmp_path):
    counts = tally(shared_data.glob("runs/tau2/*_telecom*"), tmp_path)
    assert counts["wrong", True] == counts["right", False] == 0
    assert counts["right", True] + counts["wrong", False] >= 0.65 * 40


def diagnoses(path):
    """Each attempt's trajectory and diagnosis, by its id and trial."""
    workspace = Workspace.open([path])
    run = workspace.runs[0]
    return {one.key: (run.trajectory(one.key), one.diagnosis) for one in workspace.diagnose_all(run)}


def test_the_first_mistake_is_the_step_that_people_marked_as_critical(shared_data):
    by_task = {key.id: found for key, found in diagnoses(shared_data / "runs" / RETAIL).items()}
    counts = Counter()
    for label in json.loads((shared_data / "runs/agentrx/labels.json").read_text()):
        critical = str(label["root_cause"]["failure_id"])
        step = next(one["step_number"] for one in label["failures"] if str(one["failure_id"]) == critical)
        trajectory, diagnosis = by_task[str(label["trajectory_id"])]
        first, turns = diagnosis.first, turns_of(trajectory)
        index, turn = next((n, turn) for n, turn in enumerate(turns) if turn.message == step)
        origin = first.origin and (first.origin.source, first.origin.index)
        at_call = first.model_index in turn.calls
        at_origin = origin in [("turn", index), *(("call", call) for call in turn.calls)]
        counts.update(
            labels=1,
            calls=bool(turn.calls),
            first_mistake=at_call,
            or_origin=at_call or at_origin,
            or_quote=at_call or at_origin or first.turn == index,
        )
    print(counts)  # The docs give these counts.
    assert (counts["labels"], counts["calls"]) == (29, 13)
    assert counts["first_mistake"] >= 8


@pytest.fixture(scope="module")
def airline(shared_data):
    return {str(key): found for key, (_, found) in diagnoses(shared_data / "runs" / AIRLINE).items()}


def test_the_gold_is_compared_with_the_booking_that_took_effect(airline):
    found = airline["0#0"]
    assert found.roles[:5] == ("look-up", "look-up", "look-up", "look-up", "failed")
    assert (found.first.model_index, found.first.gold, found.first.model) == (7, 5, 55)


@pytest.mark.parametrize("attempt", ["41#0", "47#0", "28#1"])
def test_a_forbidden_cancellation_is_the_first_mistake(airline, attempt):
    assert (airline[attempt].first.kind, airline[attempt].first.tool) == (
        "extra-change",
        "cancel_reservation",
    )


def test_cancelling_a_wrong_id_makes_every_trial_wrong(shared_data, tmp_path):
    trials = json.loads(gzip.decompress((shared_data / "runs" / AIRLINE).read_bytes()))
    asked = {"name": "cancel_reservation", "arguments": '{"reservation_id": "ZZZ999"}'}
    for trial in trials:
        trial["traj"][2:2] = [
            {"role": "assistant", "tool_calls": [{"id": "x", "type": "function", "function": asked}]},
            {"role": "tool", "tool_call_id": "x", "content": '{"status": "cancelled"}'},
        ]
    (tmp_path / "run.json").write_text(json.dumps(trials))
    assert {found.status for _, found in diagnoses(tmp_path / "run.json").values()} == {"wrong"}


def test_a_task_that_demands_no_call_has_nothing_to_match(shared_data):
    [(_, found)] = diagnoses(shared_data / "cases/no-calls-expected/run.jsonl").values()
    assert (found.status, found.nothing_to_match) == ("right", True)


def test_a_reordered_list_is_one_question_and_swapped_amounts_are_one_mistake(shared_data):
    reordered, swapped = (
        one for _, one in diagnoses(shared_data / "cases/object-list-order/run.jsonl").values()
    )
    assert (reordered.status, len(reordered.questions)) == ("unsure", 1)
    assert [(one.label, one.path) for one in swapped.mistakes] == [("swapped amount", ("pay", 0, "amount"))]
