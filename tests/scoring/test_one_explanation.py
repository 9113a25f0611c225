"""The lanes, the Arguments tab, the page, `show --json` and `mismatches` give the diagnosis's answer."""

import pytest

import inspector
from inspector.align.alignment import Thresholds
from inspector.attempt.html.calls import lane_rows
from inspector.attempt.open_task import open_task
from inspector.attempt.rows import LaneRow
from inspector.core.trajectory import Key, label
from inspector.diagnosis.questions import Answer
from inspector.scoring.explanation.explanation import explain
from inspector.scoring.mismatches import examples_in, group_mismatches
from inspector.values.differences import difference_json
from inspector.workspace.annotations.answers import AnswerLog, StoredAnswer
from inspector.workspace.workspace import Workspace
from tests.diagnosed_once import diagnosed_once
from tests.support import call, pair, record

RUNS = [
    "m3bench/noisy.jsonl",
    "runs/tau-bench/gpt-4o-airline.json.gz",
    "runs/bfcl-multi-turn/native/run.jsonl.gz",
    "cases/everyday/run.jsonl",
    "cases/traps/run.jsonl",
]


def tasks_of(workspace):
    run = workspace.runs[0]
    for key, alignment in workspace.align(run, workspace.shared_keys(run)[:120], Thresholds().weak):
        yield open_task(workspace, run, key, explain(workspace, run, key, alignment, Thresholds()))


def checked(task):
    """Asserts the one answer, and gives the number of wrong values."""
    explanation, diagnosis = task.explanation, task.diagnosis
    groups = group_mismatches(examples_in(task.key, explanation, diagnosis))
    listed = {(one.gold, one.difference.path): one.cost for group in groups for one in group.examples}
    wrong = [one for one in diagnosis.mistakes if one.differences and one.follows is None]
    page = {row.gold.number: row for row in lane_rows(task) if row.gold}
    for mistake in wrong:
        row, paths = LaneRow(mistake.gold_index, mistake.model_index), {d.path for d in mistake.differences}
        cell = explanation.compare(*row)
        that_matter = {one.path for one in cell.differences if difference_json(one)["matters"]} & paths
        assert that_matter and all(listed.get((row.gold, path)) for path in that_matter), task.key
        assert cell.suspect == (cell.paired and cell.strength == "strong")
        assert task.verdict(row).kind == page[row.gold].state == "wrong"
    for gold, model, differences in diagnosis.pairs:
        verdicts = [one.verdict for one in differences]
        assert [one.verdict for one in explanation.compare(gold, model).differences] == verdicts
        assert [one.verdict for one in task.differences(LaneRow(gold, model))] == verdicts
        assert all((gold, one.path) not in listed for one in differences) or set(verdicts) != {"same"}
    return len(wrong)


@pytest.mark.parametrize("name", RUNS)
@diagnosed_once()
def test_a_wrong_value_matters_and_has_a_cost_whatever_the_answers(shared_data, name):
    workspace = Workspace.open([shared_data / name], encoder="lexical")
    tasks = list(tasks_of(workspace))
    at_first = sum(map(checked, tasks))
    asked = [name for task in tasks for name, one in task.diagnosis.asked.items() if "value" in one.kind]
    counts = {}
    for is_yes in (True, False):
        workspace = Workspace.open([shared_data / name], encoder="lexical")
        workspace.answer_log._answers = dict.fromkeys(asked, Answer(is_yes, "tester"))
        counts[is_yes] = sum(map(checked, tasks_of(workspace)))
    assert counts[True] <= at_first <= counts[False] > 0


def answer(run, question, word):
    AnswerLog([Workspace.open([run]).gold.path]).add([StoredAnswer(id=question, answer=word, by="tester")])


def test_an_answer_decides_whether_a_spelling_matters(tmp_path):
    run = pair(tmp_path, *(record(call("s/create_tag", name=name, note="x" * 40)) for name in ("Rc1", "rc1")))

    def told():
        [one] = inspector.show(run)["pairs"]
        return (
            one["suspect"],
            one["differences"][0]["matters"],
            [m["cost"] for m in inspector.mismatches(run)],
        )

    assert told() == (False, False, [])
    [question] = inspector.show(run)["questions"]
    answer(run, question["id"], "no")
    assert told() == (True, True, [1])
    answer(run, question["id"], "yes")
    assert told() == (False, False, [])


@pytest.mark.filterwarnings("ignore:.*spell tools differently")
def test_a_tool_that_the_model_spells_otherwise_has_a_cost_too(tmp_path):
    run = pair(tmp_path, record(call("bank/pay", amount=5)), record(call("mcp__bank__pay", amount=7)))
    assert [(one["path"], one["cost"]) for one in inspector.mismatches(run)] == [("/amount", 1)]


def test_equal_and_near_calls_share_a_row_although_one_of_them_failed(m3bench):
    workspace = Workspace.open([m3bench / "noisy.jsonl"])
    task = open_task(workspace, workspace.runs[0], Key("00080007"), None)
    rows = {tuple(label(task.sides[side], n) for side, n in row.calls().items()) for row in task.rows}
    onion, carrot, overview_carrot = ("1f", "2c"), ("1j", "1b"), ("1b", "2b")
    assert {onion, carrot, overview_carrot} <= rows
