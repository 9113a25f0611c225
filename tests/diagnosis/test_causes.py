"""What the attempts of a cause share, and when other runs put its gold in doubt."""

from tests.support import call, m3inspect, m3json, record, write

BOOK, PAY = call("s/book_flight", flight="A1"), call("s/pay_invoice", invoice="I7")


def test_the_hand_overs_of_telecom_each_lack_a_roaming_call(shared_data):
    run = shared_data / "runs/tau2/gpt-4.1_telecom.json.gz"
    cause = m3json("diagnose", run)["causes"][0]
    assert (cause["attempts"], cause["shared"]["tools"]) == (16, ["enable_roaming", "toggle_roaming"])
    assert "Each lacks a roaming call" in m3inspect("diagnose", run).stdout


def shared_when_spoilt(folder, spoilt):
    """Of 40 tasks, the first 5 are of the type `rail`."""
    kinds = ["rail"] * 5 + ["air"] * 35
    write(folder / "gold.jsonl", *(record(BOOK, id=str(n), type=kind) for n, kind in enumerate(kinds)))
    wrong = call("s/book_flight", flight="B2")
    run = write(folder / "run.jsonl", *(record(wrong if n in spoilt else BOOK, id=str(n)) for n in range(40)))
    return m3json("diagnose", run)["causes"][0]["shared"]


def test_a_trait_counts_only_if_all_spoilt_tasks_have_it_and_few_others(tmp_path):
    shared = shared_when_spoilt(tmp_path, range(4))
    assert shared == {"kind": "type", "value": "rail", "tools": [], "others_with_it": 1, "others": 36}
    assert [shared_when_spoilt(tmp_path, some) for some in (range(6), range(10, 20), range(2))] == [None] * 3


def contested_runs(folder):
    """All three runs book another flight for `a`, and only the first pays for `b`."""
    write(folder / "gold.jsonl", record(BOOK, id="a"), record(BOOK, id="b"))
    other = record(call("s/book_flight", flight="B2"), id="a")
    return [write(folder / f"run{n}.jsonl", other, record(BOOK, *[PAY] * (n == 0), id="b")) for n in range(3)]


def test_a_cause_that_most_runs_share_says_that_the_gold_may_be_wrong(tmp_path):
    runs = contested_runs(tmp_path)
    causes = m3json("compare", *runs, "--encoder", "lexical")["runs"][0]["causes"]
    assert {one["kind"]: one["contested"] for one in causes} == {"wrong-value": ["a"], "extra-change": []}
    assert "The gold may be wrong" in " ".join(
        m3inspect("compare", *runs, "--encoder", "lexical").stdout.split()
    )
    assert not any(one["contested"] for one in m3json("diagnose", runs[0])["causes"])


def test_runs_of_one_model_do_not_put_the_gold_in_doubt(tmp_path):
    def contested(*models):
        write(tmp_path / "gold.jsonl", record(BOOK))
        runs = [
            write(tmp_path / f"run{n}.jsonl", record(call("s/book_flight", flight="B2"), model=model))
            for n, model in enumerate(models)
        ]
        return m3json("compare", *runs, "--encoder", "lexical")["runs"][0]["causes"][0]["contested"]

    assert contested("m1", "m1") == []
    assert contested("m1", "m2") == ["t"]


def test_the_other_airline_runs_contest_tasks_whose_gold_was_later_corrected(shared_data):
    runs = sorted((shared_data / "runs/tau2").glob("*_airline*"), key=lambda path: "sonnet" not in path.name)
    causes = m3json("compare", *runs, "--encoder", "lexical")["runs"][0]["causes"]
    contested = {int(task) for cause in causes for task in cause["contested"]}
    corrected = {2, 7, 9, 21, 23, 27, 29, 33, 35, 37, 38, 44}
    assert len(contested & corrected) >= 4
    assert len(contested - corrected) < len(contested & corrected)
