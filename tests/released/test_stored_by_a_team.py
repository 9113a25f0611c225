"""What a team stored with release 0.2.0 opens whole. The expected values are what `record.py` put in."""

import json

import pytest

from tests.released.record import ADDRESS
from tests.support import m3inspect, m3json


@pytest.fixture(autouse=True)
def team(enter):
    return enter("team")


def test_assignments_and_a_settlement_count():
    report = m3json("review", "gold.jsonl")
    assigned = {name: sorted(one["tasks"]) for name, one in report["assignment"]["annotators"].items()}
    assert assigned == {"ann": ["balance", "mail", "trip"], "bob": ["mail", "map"]}
    assert (report["assignment"]["overlap"], report["assignment"]["unassigned"]) == (0.4, ["sum"])
    assert [report[key] for key in ("verified", "rejected", "settled", "stale")] == [1, 0, 1, 0]
    assert report["annotators"]["bob"]["rejected"] == 1


def test_an_accepted_value_optional_parts_and_a_tool_that_only_reads_keep_an_attempt_right():
    [attempt] = m3json("diagnose", "run.jsonl", "--task", "trip")["attempts"]
    assert attempt["status"] == "right"


def test_a_result_that_a_rerun_confirmed_is_not_stale(team):
    def stale(code):
        return m3json("lint", "gold.jsonl", "--task", "sum", "--rule", "stale-value", code=code)

    assert stale(0) == []
    (team / "gold.jsonl.review" / "reruns.jsonl").unlink()
    assert stale(1)


def test_a_run_keeps_its_turns_and_its_verdict():
    transcript = m3inspect("show", "agent.jsonl", "--transcript").stdout
    for words in ("You solve a task with tools", "6 * 7", "It is 42.", "tokens 200 in, 20 out"):
        assert words in transcript
    report = m3json("review", "gold.jsonl", "--run", "agent.jsonl")
    assert (report["flagged"], report["stale"]) == (1, 0)


def test_a_judges_opinion_on_an_unsure_attempt_is_shown():
    done = m3inspect("judge", "run.jsonl", "--task", "mail", "--dry-run")
    assert "Both mails say the same." in done.stdout and "judges.jsonl" not in done.stderr


def test_a_history_with_masked_values_lists_every_save_and_undoes_to_the_true_value(team):
    saves = m3json("edit", "gold.jsonl", "--history")
    assert [save["changes"][0]["task"] for save in saves] == ["sum", *["trip"] * 4, "balance", "map"]
    assert ADDRESS not in (team / "gold.jsonl.review" / "history.jsonl").read_text()
    m3inspect("edit", "gold.jsonl", "--undo", "--task", "balance")
    records = map(json.loads, (team / "gold.jsonl").read_text(encoding="utf-8").splitlines())
    [steps] = (one["steps"] for one in records if one["id"] == "balance")
    assert [step["calls"][0]["arguments"] for step in steps] == [{"token": ADDRESS}, {"symbol": "USDC"}]
