import json
import random
import subprocess

import krippendorff
import numpy as np
import pytest

import inspector
from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.review.report import cohens_kappa, krippendorffs_alpha
from inspector.review.team_review import TeamReview
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.annotations.store import AnnotationStore
from tests.support import call, m3inspect, m3json, pair, program, record, write

TASKS = [record(call(), id="a"), record(call(), id="b"), record({"name": "s/bare"}, id="c"), record(id="d")]


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "gold.jsonl", *TASKS)


def give(path, annotator, **verdicts):
    review = TeamReview(open_run(path), AnnotationStore(path), annotator)
    for task, decision in verdicts.items():
        review.store.add(review.verdict(Key(task), decision), annotator)


def test_kappa_and_alpha_equal_their_references():
    table = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert cohens_kappa(table) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert (cohens_kappa([("y", "y")]), krippendorffs_alpha([["y", "y"]]), krippendorffs_alpha([])) == (
        None,
    ) * 3
    ratings = np.array(random.Random(1).choices([0, 0, 1, 2, np.nan], k=120)).reshape(4, 30)
    ours = krippendorffs_alpha([value for value in subject if value == value] for subject in ratings.T)
    assert ours == pytest.approx(krippendorff.alpha(ratings, level_of_measurement="nominal"))


def test_progress_agreement_queue_and_export(gold, tmp_path):
    give(gold, "../first", a="verified", b="verified")
    give(gold, "second", a="verified")
    m3inspect(
        "review", gold, "--task", "b", "--verdict", "flag", "--note", "[bold]odd", "--annotator", "second"
    )
    report = m3json("review", gold, "--export", tmp_path / "good.json")
    assert [report[key] for key in ("tasks", "verified", "flagged", "unreviewed")] == [4, 1, 1, 2]
    assert report["agreement"]["pairs"] == [
        {"annotators": ["../first", "second"], "tasks": 2, "agreed": 0.5, "kappa": 0}
    ]
    assert [(one["id"], one["notes"]) for one in report["disagreements"]] == [("b", {"second": "[bold]odd"})]
    assert report["queue"] == ["c", "b", "a", "d"]
    assert json.loads((tmp_path / "good.json").read_text()) == TASKS[:1]
    assert "second flagged ([bold]odd)" in m3inspect("review", gold).stdout
    assert list(m3json("review", gold, "--blind", "--annotator", "second")["annotators"]) == ["second"]
    assert len(list((tmp_path / "gold.jsonl.review/annotators").iterdir())) == 2


def test_a_verdict_goes_stale_when_its_subject_changes_and_only_then(gold, tmp_path):
    run = write(tmp_path / "run.jsonl", *TASKS)
    give(gold, "x", a="verified", b="verified")
    m3inspect("review", gold, "--run", run, "--task", "a", "--verdict", "reject")
    gold.write_text(json.dumps([TASKS[0] | {"question": "Other?"}, *TASKS[1:]], indent=2, sort_keys=True))
    report = m3json("review", gold)
    assert (report["verified"], report["stale"], report["rejected"]) == (1, 1, 0)
    assert m3json("review", gold, "--run", run)["rejected"] == 1


def test_git_names_the_annotator_and_merges_a_teams_files(gold, tmp_path, monkeypatch):
    def git(*arguments):
        subprocess.run([program("git"), *arguments], cwd=tmp_path, check=True, capture_output=True)

    def commit():
        git("add", ".")
        git("commit", "-m", "work")

    git("init", "-b", "main")
    git("config", "user.name", "From Git")
    git("config", "user.email", "t@example.org")
    monkeypatch.delenv("M3INSPECT_ANNOTATOR")
    assert (annotator_name(None, gold), annotator_name("given", gold)) == ("From Git", "given")
    give(gold, "x", a="verified")
    commit()
    git("checkout", "-b", "laptop")
    give(gold, "x", b="verified")
    give(gold, "y", a="verified")
    commit()
    git("checkout", "main")
    give(gold, "x", c="flagged")
    commit()
    git("merge", "laptop", "-m", "merge")
    assert {name: sum(own.values()) for name, own in m3json("review", gold)["annotators"].items()} == {
        "x": 3,
        "y": 1,
    }


def test_a_line_cut_off_by_a_crash_costs_no_other_verdict(gold):
    give(gold, "x", a="verified")
    with (gold.parent / "gold.jsonl.review/annotators/x.jsonl").open("a") as file:
        file.write('{"version": 1, "ta')
    give(gold, "x", b="verified")
    done = m3inspect("review", gold, "--json")
    assert (json.loads(done.stdout)["verified"], "x.jsonl:2: the line is cut off" in done.stderr) == (2, True)


@pytest.mark.encoder
def test_pins_and_ignored_arguments_move_the_reviewed_score_and_never_the_official(tmp_path):
    gold = record(call("s/right", city="Oslo"), call("s/b", q="tea", at="2031-01-01"), call("s/c"))
    run = pair(
        tmp_path, gold, record(call("s/alias", city="Oslo"), call("s/b", q="tea", at="noon"), call("s/c"))
    )
    official = inspector.score(run)
    assert (official["aggregate"]["matched"], official["reviewed"]) == (2, None)

    def reviewed(*arguments):
        if arguments:
            m3inspect("review", tmp_path / "gold.jsonl", "--run", run, "--task", "t", *arguments)
        scores = inspector.score(run)
        assert scores["aggregate"] == official["aggregate"]
        return scores["reviewed"]["aggregate"]

    assert reviewed("--pin", "1", "1")["recall"] == 1
    assert reviewed()["avg_sim_all_cov"] < 0.99
    (tmp_path / "m3inspect.toml").write_text('ignore_arguments = ["at"]')
    assert reviewed()["avg_sim_all_cov"] == 1
    assert reviewed("--forbid", "3", "3")["matched"] == 2
    assert reviewed("--release", "1", "1")["matched"] == 1
    assert "reviewed .333" in m3inspect("score", run).stdout
