"""Real models' runs, diagnosed without settings and without their outcomes, against those outcomes."""

import gzip
import json
from collections import Counter

import pytest

from inspector.core.turns import turns_of
from inspector.workspace.workspace import Workspace
from tests.diagnosis import bar

AIRLINE, RETAIL = "tau-bench/gpt-4o-airline.json.gz", "agentrx/retail.json.gz"


@pytest.mark.parametrize("row", bar.ROWS, ids=lambda row: row.name)
def test_the_diagnosis_is_true_and_decides_as_often_as_its_floors_demand(shared_data, row):
    measured = bar.measure(row, shared_data)
    false = [bar.described(one) for one in measured if one.is_false]
    assert bar.shortfalls(row, measured) == [], "\n".join([bar.figures(row, measured), *false])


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
    assert counts["first_mistake"] >= 10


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


def test_a_log_that_names_no_server_finds_its_saved_schemas(shared_data):
    folder = shared_data / "cases/own-agent"
    workspace = Workspace.open([folder / "rerun"], gold=folder / "base")
    found = [one.diagnosis for one in workspace.diagnose_all(workspace.runs[0])]
    assert [doubt.path for one in found for doubt in one.mistakes + one.doubts] == [("idempotency_key",)]
    assert {effect.source for one in found for effect in one.effects["model"]} == {"annotation"}


@pytest.mark.parametrize(
    ("case", "statuses"),
    [("issued-ids", ["right"] * 3), ("opposite-message", ["unsure"]), ("letter-case", ["wrong"])],
)
def test_an_issued_id_is_free_and_an_acknowledgement_excuses_nothing(shared_data, case, statuses):
    found = diagnoses(shared_data / "cases" / case / "run.jsonl").values()
    assert [one.status for _, one in found] == statuses
