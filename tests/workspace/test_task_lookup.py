"""`--task` takes any unique part of an id."""

import pytest

import inspector
from inspector.formats.opening import open_run
from inspector.workspace.task_lookup import chosen_keys, find_trials
from tests.support import CAREFUL, SLOPPY, call, m3inspect, m3json, record, write


@pytest.fixture
def run(tmp_path):
    keys = [("refund", 1), ("refund", 2), ("refund-late", 1), ("Exchange-7", 1), ("Exchange-7", 2)]
    line = '{"id": "%s", "trial": %d, "steps": [{"calls": [{"name": "a", "arguments": {}}]}]}\n'
    (path := tmp_path / "run.jsonl").write_text("".join(line % key for key in keys))
    return open_run(path)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("refund", ["refund#1", "refund#2"]),
        ("refund#2", ["refund#2"]),
        ("late", ["refund-late#1"]),
        ("exch", ["Exchange-7#1", "Exchange-7#2"]),
        ("7#2", ["Exchange-7#2"]),
    ],
)
def test_an_exact_id_wins_and_a_unique_part_is_enough(run, typed, meant):
    assert [*map(str, find_trials(run, typed))] == meant
    assert [*map(str, chosen_keys(run, run.summaries, [typed]))] == meant


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("ref", "part of 2 ids. Choose one of refund, refund-late"),
        ("", "no task"),
        ("late#2", "no task late#2"),
    ],
)
def test_a_part_that_names_no_single_task_is_refused(run, typed, message):
    with pytest.raises(inspector.InputError, match=message):
        find_trials(run, typed)


@pytest.mark.parametrize("command", [("show", SLOPPY), ("diagnose", SLOPPY), ("compare", SLOPPY, CAREFUL)])
def test_a_command_gives_the_same_for_a_part_as_for_the_id(command):
    arguments = (*command, "--task")
    assert m3json(*arguments, "a-tin") == m3json(*arguments, "tea-tin")


def test_an_assertion_never_passes_on_another_task_whose_id_holds_the_given_one():
    inspector.assert_right(CAREFUL, task="tea-tin")
    with pytest.raises(inspector.InputError, match="no task a-tin"):
        inspector.assert_right(CAREFUL, task="a-tin")


def test_show_needs_no_task_for_a_run_of_one():
    calls = [("refund", {"order": 1})]
    assert inspector.show(calls, gold=calls, encoder="lexical")["diagnosis"]["status"] == "right"


@pytest.mark.parametrize("command", ["diagnose", "score", "show", "compare", "judge"])
def test_a_gold_task_that_the_run_lacks_is_not_taken_for_a_part_of_another(tmp_path, command):
    gold = write(tmp_path / "gold.jsonl", record(call(), id="1"), record(call(), id="10"))
    run = write(tmp_path / "run.jsonl", record(call(), id="10"))
    assert "there is no task 1." in m3inspect(command, run, "--gold", gold, "--task", "1", code=2).stderr


def test_a_task_that_only_a_later_run_has_is_found_there(tmp_path):
    write(tmp_path / "gold.jsonl", *(record(call(), id=id) for id in ("2", "27", "28")))
    runs = [write(tmp_path / f"run{id}.jsonl", record(call(), id=id)) for id in ("2", "27")]
    m3inspect(*runs, "--task", "27", "--encoder", "lexical")
    assert "no task 28. Only the gold has it." in m3inspect(*runs, "--task", "28", code=2).stderr
