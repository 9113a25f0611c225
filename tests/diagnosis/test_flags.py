"""Flags point at trouble in attempts that have no gold, and never decide a status."""

import pytest

from tests.diagnosis import flag_figures
from tests.support import call, m3inspect, m3json, pair, record, write
from tests.tui.driver import LARGE, driven

LOOK = call("get_order", '{"state": "open"}', order_id="W1")
FAILED_LOOK = call("find_user", "Error: no such user", name="Al")
CANCEL = call("cancel_order", "ok", order_id="W1")
FAILED_CANCEL = call("cancel_order", "Error: locked", order_id="W1")
SPOKE = [{"after_step": 0, "role": "agent", "text": "Let me look."}]


def attempts(folder, *records):
    return m3json("diagnose", write(folder / "log.jsonl", *records))["attempts"]


def kinds(attempt):
    return [(flag["kind"], flag["model_index"]) for flag in attempt["flags"]]


@pytest.mark.parametrize(
    ("calls", "fields", "expected"),
    [
        ([LOOK], {"turns": SPOKE}, [("cut-off", 0)]),
        ([LOOK], {}, []),
        ([LOOK, call("transfer_to_human", "ok")], {"turns": SPOKE}, []),
        ([LOOK, FAILED_CANCEL], {}, [("last-call-failed", 1)]),
        ([FAILED_CANCEL, LOOK], {}, [("unrecovered-error", 0)]),
        ([FAILED_CANCEL, CANCEL], {}, []),
        ([FAILED_LOOK, CANCEL], {}, []),
        ([FAILED_CANCEL], {"harness_error": "the server died"}, []),
        ([LOOK] * 4, {}, [("loop", 1)]),
        ([LOOK] * 3, {}, []),
        ([LOOK, CANCEL] * 5, {}, [("loop", 4), ("loop", 3)]),
        ([one for n in range(5) for one in (LOOK, call("add_item", "ok", item=n))], {}, []),
        ([call("get_job", f'{{"percent": {n}}}') for n in range(5)], {}, []),
        ([call("computer", "ok", action="scroll")] * 5, {}, []),
        ([LOOK], {"final_reply": "I have cancelled the order."}, [("empty-claim", None)]),
        ([LOOK], {"final_reply": "Your order has been cancelled."}, [("empty-claim", None)]),
        ([call("get_order", '{"state": "cancelled"}')], {"final_reply": "It has been cancelled."}, []),
        ([LOOK], {"final_reply": "I've confirmed that it is open."}, []),
        ([CANCEL], {"final_reply": "I have cancelled the order."}, []),
    ],
)
def test_each_flag_and_what_only_looks_like_it(tmp_path, calls, fields, expected):
    (found,) = attempts(tmp_path, record(*calls, **fields))
    assert (sorted(kinds(found)), found["status"]) == (sorted(expected), None)


def cancelling(*orders, **fields):
    made = (
        call("cancel_order", "ok", order_id=one, note=f"As asked in trial {n}")
        for n, one in enumerate(orders)
    )
    return [record(LOOK, one, trial=n, **fields) for n, one in enumerate(made)]


def test_trials_outvote_one_and_show_where_it_parts(tmp_path):
    *agreeing, odd = attempts(tmp_path, *cancelling("W1", "W1", "W2"))
    assert ([kinds(one) for one in agreeing], kinds(odd)) == ([[], []], [("outvoted", 1)])
    assert (
        "from trial 0 at call 2 (cancel_order): order_id is W2, where that trial has W1"
        in odd["flags"][0]["message"]
    )
    assert [kinds(one) for one in attempts(tmp_path, *cancelling("W1", "W2", "W3"))] == [
        [("unshared", 1)]
    ] * 3


def test_two_trials_that_differ_get_a_note_and_no_flag(tmp_path):
    first, _ = attempts(tmp_path, *cancelling("W1", "W2"))
    assert (first["flags"], "parts from trial 1 at call 2" in first["notes"][0]) == ([], True)


def test_an_id_that_the_server_issued_is_no_difference(tmp_path):
    def trial(n):
        made = call("create_ticket", f'{{"id": "T-90{n}"}}', title="Printer")
        return record(made, call("close_ticket", "ok", ticket_id=f"T-90{n}"), trial=n)

    assert [one["flags"] for one in attempts(tmp_path, *map(trial, range(3)))] == [[]] * 3


@pytest.mark.parametrize("passed", [True, False])
def test_no_flag_goes_by_the_outcome(tmp_path, passed):
    found = attempts(tmp_path, *cancelling("W1", "W1", "W2", passed=passed))
    assert [kinds(one) for one in found] == [[], [], [("outvoted", 1)]]


def troubled(folder):
    some = {"fine": [LOOK], "error": [FAILED_CANCEL, LOOK], "both": [LOOK] * 4 + [FAILED_CANCEL]}
    return write(folder / "log.jsonl", *(record(*calls, id=name) for name, calls in some.items()))


def test_diagnose_groups_the_flags_and_ranks_the_attempts(tmp_path):
    found = m3json("diagnose", log := troubled(tmp_path))
    assert [one["id"] for one in found["look_first"]] == ["both", "error"]
    assert ("loop", "get_order", 1) in [(one["kind"], one["tool"], one["attempts"]) for one in found["flags"]]
    page = m3inspect("diagnose", log).stdout
    assert ("2 worth a look" in page, "wrong" in page) == (True, False)
    assert len(m3json("diagnose", log, "--filter", "is:trouble")["attempts"]) == 2
    assert "never worked after" in m3inspect("show", log, "--task", "error", "--transcript").stdout


async def test_the_app_lists_the_flags_and_n_goes_to_them(tmp_path):
    async with driven(troubled(tmp_path), size=LARGE) as app:
        assert "2 worth a look" in app.text
        assert "unrecovered error" in app.text
        await app.press("n")
        assert "! unrecovered error: Call 1 (cancel_order) failed" in app.text


async def test_a_task_is_listed_by_its_flagged_trial(tmp_path):
    log = write(tmp_path / "log.jsonl", record(LOOK, id="first"), *cancelling("W1", "W1", "W2"))
    async with driven(log, size=LARGE) as app:
        assert "––! outvoted" in app.text


def test_with_gold_only_waste_is_flagged(tmp_path):
    pair(tmp_path, record(LOOK), record(*[LOOK] * 4, FAILED_LOOK))
    (found,) = m3json("diagnose", tmp_path / "run.jsonl")["attempts"]
    assert (kinds(found), found["status"]) == ([("loop", 1)], "right")
    assert "no harm" not in " ".join(found["notes"])


def test_forty_equal_look_ups_are_a_loop(shared_data):
    found = m3json("diagnose", shared_data / "cases/loop/run.jsonl")["attempts"][0]
    assert "40 times with the same result" in found["flags"][0]["message"]


@pytest.mark.slow
def test_flags_predict_failure_on_real_runs(shared_data):
    pooled = [one for name in flag_figures.SETS for one in flag_figures.measure(name, shared_data)]
    failed, found = flag_figures.shares(pooled)
    assert (len(pooled), failed >= 0.85, found >= 0.55) == (916, True, True)
