"""What people stored with release 0.1.0 opens whole, is not stale, and is not paid for again.

The expected values are what the command lines of README.md put in.
"""

import hashlib
import json
import os

import pytest

import inspector
from tests.released.scripted import HERE
from tests.support import ROOT, command, m3inspect, m3json
from tests.terminal import Terminal


def records(path):
    return {one["id"]: one for one in map(json.loads, path.read_text(encoding="utf-8").splitlines())}


def test_the_history_lists_every_save_and_undoes_back_to_the_first_gold(stored):
    saves = m3json("edit", "gold.jsonl", "--history")
    assert [save["who"] for save in saves] == ["ann", "ann", "ann", "bob"]
    assert {"wording", "no file is asked for", "add a defect"} <= {save["why"] for save in saves}
    for _ in range(2):
        m3inspect("edit", "gold.jsonl", "--undo")
    gold = records(stored / "gold.jsonl")
    assert len(gold["pill-tray"]["steps"]) == 3 and "flooring" not in gold["floor-cost"]["question"]


def test_verdicts_and_notes_count_and_none_is_stale(stored):
    report = m3json("review", "gold.jsonl")
    assert [report[key] for key in ("verified", "flagged", "unreviewed", "stale")] == [1, 1, 1, 0]
    assert [one["notes"] for one in report["disagreements"]] == [{"bob": "the café is missing"}]
    on_run = m3json("review", "gold.jsonl", "--run", "sloppy.jsonl")
    assert (on_run["rejected"], on_run["stale"]) == (1, 0)


def test_a_waiver_still_waives(stored):
    findings = m3json("lint", "gold.jsonl", "--waived", "--task", "pill-tray")
    assert [(one["rule"], one["waived"]) for one in findings if one["waived"]] == [
        ("missing-arguments", "takes none")
    ]


@pytest.mark.encoder
def test_a_pinned_and_a_forbidden_pair_still_move_the_reviewed_score(stored):
    then = json.loads((stored / "exports/scores/results_eval.json").read_text())
    now = inspector.score("sloppy.jsonl")
    assert then["reviewed"]["aggregate"] != then["aggregate"]
    for old, new in ((then, now), (then["reviewed"], now["reviewed"])):
        assert {key: new["aggregate"][key] for key in old["aggregate"]} == pytest.approx(
            old["aggregate"], abs=1e-4
        )


def test_judge_answers_and_an_override_count_and_only_unseen_crops_are_asked_about(stored, endpoint):
    tasks = m3json("judge", "sloppy.jsonl", "--yes")["pre_id"]
    (asked,) = endpoint.requests
    assert "The attached images are: 1. the task's image 1; 2. the result of call" in asked.text
    assert {name: (task["final"], task["info_grounding"]) for name, task in tasks.items()} == {
        "shelf-prices": (0.8, 0.6),
        "pill-tray": (0.25, 0.6),
        "floor-cost": (0.8, 0.6),
    }
    assert not any(vote["stale"] for task in tasks.values() for vote in task["judges"])
    assert inspector.score("sloppy.jsonl")["judged"]["task_completion"]["tasks"] == 3


def test_a_curators_answers_are_not_asked_again(stored, endpoint):
    report = m3json("curate", "sloppy.jsonl", "--out", "new.jsonl", "--model", "curator", "--yes")
    assert (len(report["candidates"]), endpoint.requests) == (3, [])


def test_attributions_and_a_correction_count_and_nothing_is_asked_again(stored, endpoint):
    [run] = m3json("attribute", "sloppy.jsonl", "--yes")
    assert (run["by"], endpoint.requests) == ({"model teacher": 2, "person ann": 1}, [])
    assert "Keep dependent steps apart." in json.dumps(run["attributions"])


def test_the_memory_keeps_its_lessons_and_learns_none_twice(stored, endpoint):
    lessons = m3json("lessons")
    assert {one["guideline"]: [source["task"] for source in one["sources"]] for one in lessons} == {
        "Check that a crop covers the whole object.": ["shelf-prices", "pill-tray"],
        "Use every result.": ["shelf-prices", "pill-tray"],
        "Keep dependent steps apart.": ["floor-cost"],
    }
    again = m3json("learn", "sloppy.jsonl", "--yes")
    assert (again["created"], again["merged"], endpoint.requests) == (0, 0, [])


@pytest.mark.mcp
def test_a_run_opens_and_resumes_with_only_its_missing_task(stored):
    run = stored / "runs" / "agent.jsonl"
    before = run.read_bytes()
    report = m3json("run", "questions.jsonl", "--model", "agent", "--out", run, "--yes")
    assert (report["resumed"], report["finished"], run.read_bytes().startswith(before)) == (1, 1, True)
    assert [(task.id, task.calls[0].result) for task in inspector.read(run)] == [("q1", "42"), ("q2", "42")]


def test_unsaved_edits_return_and_can_be_saved(stored, tmp_path):
    gold = os.path.realpath(stored / "gold.jsonl")
    folder = tmp_path / "state" / "unsaved" / hashlib.sha256(os.fsencode(gold)).hexdigest()[:20]
    folder.mkdir(parents=True)
    text = (stored / "unsaved.json").read_text().replace("FOLDER", os.path.dirname(gold))  # noqa: PTH120
    (folder / "0123456789ab.json").write_text(text)
    [[edited]] = (change["after"] for change in json.loads(text)["changes"])
    with Terminal(command("gold.jsonl")) as terminal:
        for seen, keys in [("unsaved", "\x13"), ("Save 1 task", "\r"), ("Saved 1 task", "")]:
            terminal.wait_for(seen)
            terminal.send(keys)
    assert records(stored / "gold.jsonl")["floor-cost"] == json.loads(edited)


@pytest.mark.parametrize(
    "line",
    [
        "review gold.jsonl --export exports/verified.jsonl",
        "score sloppy.jsonl --output-dir exports/scores",
        "compare sloppy.jsonl careful.jsonl --html exports/report.html --markdown exports/report.md"
        " --csv exports/runs.csv --trials-csv exports/trials.csv",
        "curate sloppy.jsonl --out exports/candidates.jsonl --model curator --yes",
    ],
)
def test_an_export_can_be_made_again_over_the_released_one(stored, line):
    m3inspect(*line.split())


@pytest.mark.mcp
def test_a_service_that_fails_still_exits_3(stored, endpoint, dead_url):
    settings = stored / "m3inspect.toml"
    settings.write_text(settings.read_text().replace(endpoint.url, dead_url))
    m3inspect("run", "questions.jsonl", "--model", "agent", "--out", "new.jsonl", "--yes", code=3)


def test_the_stored_files_hold_no_path_of_the_machine_that_made_them():
    files = [path for name in ("stored", "team") for path in (HERE / name).rglob("*") if path.is_file()]
    assert files and not [path for path in files if b"/tmp/" in path.read_bytes()]
    assert not [path for path in files if os.fsencode(ROOT) in path.read_bytes()]
