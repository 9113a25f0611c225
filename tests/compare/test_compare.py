import csv

import pytest

from inspector.align.alignment import Thresholds
from inspector.compare.output.json_report import comparison_json
from inspector.compare.report import compare_runs
from inspector.core.trajectory import Key
from inspector.workspace.workspace import Workspace
from tests.compare.runs import trials_run
from tests.support import CAREFUL, SLOPPY, call, m3inspect, m3json, record, write


def test_the_real_files_of_mcpmark_and_tau_bench_give_their_rates(real_logs):
    [mcpmark] = m3json("compare", real_logs / "mcpmark/results")["runs"]
    assert mcpmark["pass_at"] == mcpmark["pass_all"] == {"1": 1, "2": 1}
    assert (mcpmark["metrics"], mcpmark["calls"], mcpmark["turns"]) == ({}, 14 / 2, 6 / 2)
    found = m3json("compare", real_logs / "tau-bench/gpt-4o-airline.json")
    [tau] = found["runs"]
    assert (tau["pass_at"], tau["pass_all"]) == ({"1": 0.5, "2": 1}, {"1": 0.5, "2": 0})
    assert [one["id"] for one in found["flaky"]] == ["1", "11"] and "recall" in tau["metrics"]


def test_lost_trials_stay_apart_and_unequal_counts_and_unshared_tasks_are_stated(tmp_path):
    old = trials_run(tmp_path / "old.jsonl", a="PPP", b="PFL", c="FFF", d="PPP", e="P")
    new = trials_run(tmp_path / "new.jsonl", a="PF", b="PP", c="FF", d="LL")
    found = m3json("compare", old, new)
    first, second = found["runs"]
    assert first["pass_at"] == pytest.approx({"1": 1.5 / 3, "2": 2 / 3, "3": 1 / 2})
    assert first["intervals"]["pass@3"]["tasks"] == 2
    assert second["pass_all"] == pytest.approx({"1": 1.5 / 3, "2": 1 / 3})
    assert (first["left_out"], len(first["harness_errors"]), len(second["harness_errors"])) == (
        ["d", "e"],
        1,
        2,
    )
    assert [(one["id"], one["run"], one["note"]) for one in found["regressions"]] == [
        ("a", "new", "passes 3/3 → 1/2")
    ]
    assert [(one["run"], one["id"]) for one in found["flaky"]] == [("old", "b"), ("new", "a")]
    assert [one["id"] for one in found["all_fail"]] == ["c"]
    printed = m3inspect("compare", old, new, "--heat-map").stdout
    for words in ("the 3 tasks that the 2 runs share", "old 2–3, new 2", "2 trials lost", "1/2*"):
        assert words in printed


def test_a_real_gap_is_told_from_luck(tmp_path):
    passes = {"good": 30, "near": 28, "poor": 10}
    runs = [
        trials_run(tmp_path / f"{name}.jsonl", **{f"t{n}": "PF"[n >= most] for n in range(40)})
        for name, most in passes.items()
    ]
    gaps = m3json("compare", *runs[::-1])["gaps"]
    assert [(gap["first"], gap["second"], gap["real"]) for gap in gaps] == [
        ("good", "near", False),
        ("good", "poor", True),
        ("near", "poor", True),
    ]


def test_the_metrics_equal_those_of_score_also_by_type_and_at_other_thresholds():
    found = m3json("compare", CAREFUL, SLOPPY, "--by", "arguments")
    sloppy, scored = found["runs"][1], m3json("score", SLOPPY)
    groups = [
        (sloppy, scored["aggregate"]),
        *((sloppy["per_type"][name], one) for name, one in scored["per_type"].items()),
    ]
    for ours, theirs in groups:
        assert ours["metrics"].keys() - theirs.keys() == {"alignment_average"}
        assert all(
            theirs[key] == pytest.approx(ours["metrics"][key]) for key in ours["metrics"].keys() & theirs
        )
    weak, strong = ({point["tau"]: point["values"][1] for point in one["points"]} for one in found["sweeps"])
    for low, high in ((0.4, 0.7), (0.9, 0.95)):
        there = m3json("score", SLOPPY, "--tau-weak", low, "--tau-strong", high)["aggregate"]
        assert weak[low] == pytest.approx(there["avg_sim_all_cov"]) and weak[low] != weak[0.6]
        assert strong[high] == pytest.approx(there["avg_sim_strong_cov"])
    assert sum(sloppy["hygiene"].values()) == scored["aggregate"]["total_pred_calls"]


@pytest.mark.encoder
def test_a_ranking_that_turns_with_the_threshold_is_reported(tmp_path):
    write(
        tmp_path / "gold.jsonl",
        record(call("s/a", q="weather in Paris today"), call("s/b", q="trains to Lyon today")),
    )
    exact = write(tmp_path / "exact.jsonl", record(call("s/a", q="weather in Paris today")))
    loose = write(
        tmp_path / "loose.jsonl",
        record(call("s/a", q="Paris rain forecast"), call("s/b", q="Lyon rail timetable")),
    )
    weak, _ = m3json("compare", exact, loose, "--by", "recall")["sweeps"]
    assert (weak["holds"], weak["points"][0]["ranks"], weak["points"][-1]["ranks"]) == (False, [2, 1], [1, 2])


def test_the_average_of_eight_appears_only_with_both_judged_metrics(tmp_path):
    write(tmp_path / "gold.jsonl", record(call("s/a"), call("s/b")))
    workspace = Workspace.open([write(tmp_path / f"{name}.jsonl", record(call("s/a"))) for name in "xy"])
    both = {Key("t"): {"task_completion": 0.7, "information_grounding": 0.3}}
    half = {Key("t"): {"task_completion": 0.0, "information_grounding": None}}
    found = comparison_json(compare_runs(workspace, Thresholds(), [both, half]))
    x, y = (run["metrics"] for run in found["runs"])
    # Recall, precision, arguments, coherence, order and purity of one call out of two.
    assert x["average"] == pytest.approx((0.5 + 1 + 0.5 + 0.5 + 0 + 0.5 + 0.7 + 0.3) / 8)
    assert y["task_completion"] == 0 and not y.keys() & {"average", "information_grounding"}
    assert found["by"] == "alignment_average"
    assert compare_runs(workspace, Thresholds(), [both, both]).comparison.by == "average"


@pytest.mark.parametrize("has_gold", [True, False])
def test_trials_part_at_the_decisive_call_and_not_at_a_reworded_thought(tmp_path, has_gold):
    def trial(number, thought, *calls):
        thinks = call("s/think", thought=thought)
        return record(thinks, *calls, trial=number, passed=number == 1)

    look, move, close = call("s/get_seats", row=4), call("s/move_seat", seat_id="4A"), call("s/close_ticket")
    if has_gold:
        write(tmp_path / "gold.jsonl", record(move, close))
    run = write(
        tmp_path / "run.jsonl",
        trial(1, "I should look at the seats first.", look, move, close),
        trial(
            2, "Which ones are free?", call("s/get_seats", row=9), call("s/move_seat", seat_id="9C"), close
        ),
        trial(3, "Nothing to move here.", look, close),
    )
    _, wrong, short = (trial["parting"] for trial in m3json("compare", run, "--task", "t")["task"]["trials"])
    assert [
        (row["passing"], row["failing"]) for one in (wrong, short) for row in [one["links"][one["at"]]]
    ] == [
        (2, 2),
        (2, None),
    ]
    assert "call 3: seat_id is 9C" in wrong["message"] and "leaves out the other's call 3" in short["message"]


def test_a_task_shows_its_trials_and_where_they_part(tmp_path):
    run = trials_run(tmp_path / "run.jsonl", a="PFL")
    printed = m3inspect("compare", run, "--task", "a").stdout
    for words in (
        "failing one's call 2",
        '"right" → "wrong"',
        "checked F",
        "+new line",
        "lost to the harness",
    ):
        assert words in printed
    trials = m3json("compare", run, "--task", "a")["task"]["trials"]
    assert [trial["parting"] and trial["parting"]["at"] for trial in trials] == [None, 1, None]


def test_csv_and_markdown_keep_outside_text_as_text(tmp_path):
    task = "=SUM(1)|<b>[x](http://example.org)\n# y"
    run = trials_run(tmp_path / "@run.jsonl", **{task: "PF"})
    files = {option: tmp_path / option[2:] for option in ("--csv", "--trials-csv", "--markdown")}
    m3inspect("compare", run, *(part for both in files.items() for part in both))
    runs, trials, text = (path.read_text() for path in files.values())
    [row] = csv.DictReader(runs.splitlines())
    assert (row["run"], row["pass@1"], row["pass^2"]) == ("'@run", "0.5", "0.0")
    assert [(one["id"][:3], one["passed"]) for one in csv.DictReader(trials.splitlines())] == [
        ("'=S", "1"),
        ("'=S", "0"),
    ]

    from markdown_it import MarkdownIt

    page = MarkdownIt("gfm-like").render(text)
    assert "<td>=SUM(1)|&lt;b&gt;[x](http://example.org)↵# y</td>" in page and "<a " not in page


def test_what_cannot_be_compared_or_written_is_refused(tmp_path):
    one, other = trials_run(tmp_path / "one.jsonl", a="P"), trials_run(tmp_path / "other.jsonl", b="P")
    before = one.read_text()
    for arguments, words in [
        ([one, other], "one has 'a'; other has 'b'"),
        ([trials_run(tmp_path / "lost.jsonl", a="LL")], "every trial was lost"),
        ([one, "--by", "recall"], "Choose from pass@1"),
        ([one, "--task", "z"], "no task z"),
        ([one, "--html", one], "a name for data"),
        ([one, "--csv", tmp_path], "no regular file"),
    ]:
        assert words in m3inspect("compare", *arguments, code=2).stderr
    assert one.read_text() == before


def test_runs_of_one_name_are_told_apart(tmp_path):
    runs = [trials_run(tmp_path / folder / "run.jsonl", a="P") for folder in "xy"]
    assert [run["name"] for run in m3json("compare", *runs)["runs"]] == ["x/run", "y/run"]


def test_a_note_says_when_the_gold_ranks_the_runs_otherwise_than_their_outcomes(tmp_path):
    def refund(order, **fields):
        return record(call("s/cancel_order", order_id=order), **fields)

    runs = [write(tmp_path / f"{n}.jsonl", refund(n, passed=n == "A1")) for n in ("A1", "B7")]
    for order, differs in (("A1", False), ("B7", True)):
        write(tmp_path / "gold.jsonl", refund(order))
        notes = m3json("compare", *runs, "--encoder", "lexical")["notes"]
        assert any("--by right" in note for note in notes) == differs
