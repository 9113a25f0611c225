"""No command replaces a file that is not its own earlier output without --force."""

import json

import pytest

from inspector.cli.main import commands
from tests.released.scripted import STORED_URL, copy_stored
from tests.support import m3inspect

MINE = '{"id": "shelf-prices", "question": "A week of work."}\n'
# For each option that writes, a command line and one of the files that it writes.
WRITERS = {
    "review --export": ("review gold.jsonl --export out/mine.jsonl", "mine.jsonl"),
    "compare --html": ("compare sloppy.jsonl --html out/mine", "mine"),
    "compare --markdown": ("compare sloppy.jsonl --markdown out/mine", "mine"),
    "compare --csv": ("compare sloppy.jsonl --csv out/mine", "mine"),
    "compare --trials-csv": ("compare sloppy.jsonl --trials-csv out/mine", "mine"),
    "compare --junit": ("compare sloppy.jsonl --fail-under recall=0 --junit out/mine", "mine"),
    "show --html": ("show sloppy.jsonl --task shelf-prices --html out/mine", "mine"),
    "score --output-dir": ("score sloppy.jsonl --output-dir out", "weak_matches.json"),
    "lessons --export": ("lessons --export out", "visual_memories.json"),
    "lessons --map": (
        "lessons --for gold.jsonl --task floor-cost --min-similarity 0 --map out/mine.png",
        "mine.png",
    ),
}


@pytest.fixture
def folder(tmp_path):
    project = copy_stored("stored", tmp_path / "project", STORED_URL)
    (project / "out").mkdir()
    return project


@pytest.mark.parametrize("option", WRITERS)
@pytest.mark.encoder
def test_a_foreign_file_needs_force_and_the_commands_own_output_does_not(folder, option):
    line, name = WRITERS[option]
    (path := folder / "out" / name).write_text(MINE)
    assert "pass --force" in m3inspect(*line.split(), cwd=folder, code=2).stderr
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], MINE)
    m3inspect(*line.split(), "--force", cwd=folder)
    assert path.read_bytes() != MINE.encode()
    m3inspect(*line.split(), cwd=folder)


def test_score_files_from_another_machine_are_replaced_but_not_the_authors_own(folder):
    m3inspect("score", "sloppy.jsonl", "--output-dir", "out", cwd=folder)
    copy = (folder / "out").rename(folder / "copy")
    results = json.loads((copy / "results_eval.json").read_text())
    m3inspect("score", "sloppy.jsonl", "--output-dir", copy, cwd=folder)
    (folder / "theirs").mkdir()
    (folder / "theirs/results_eval.json").write_text(
        json.dumps({"aggregate": results["aggregate"]}, indent=2)
    )
    m3inspect("score", "sloppy.jsonl", "--output-dir", "theirs", cwd=folder, code=2)


def test_an_export_never_takes_a_run_or_a_backup_of_the_gold_for_its_own(folder):
    (folder / "backup.jsonl").write_bytes((folder / "gold.jsonl").read_bytes())
    for name, force in [("sloppy.jsonl", []), ("backup.jsonl", []), ("gold.jsonl", ["--force"])]:
        before = (folder / name).read_bytes()
        m3inspect("review", "gold.jsonl", "--export", name, *force, cwd=folder, code=2)
        assert (folder / name).read_bytes() == before


def test_an_export_can_be_made_again_after_a_verdict_is_taken_back(folder):
    export = "review", "gold.jsonl", "--export", "out/verified.jsonl"
    m3inspect(*export, cwd=folder)
    m3inspect(*export, "--task", "shelf-prices", "--verdict", "reject", cwd=folder)
    assert (folder / "out/verified.jsonl").read_text() == ""


@pytest.mark.mcp
def test_the_commands_that_add_to_their_output_leave_a_foreign_file_whole(folder):
    (path := folder / "out" / "notes.jsonl").write_text("My notes.\n")
    for line in ("run questions.jsonl --model agent", "curate sloppy.jsonl --model curator"):
        m3inspect(*line.split(), "--out", path, "--yes", cwd=folder, env={"SCRIPTED_KEY": "none"}, code=2)
        assert path.read_text() == "My notes.\n"


def test_every_option_that_says_it_writes_a_file_is_tried_above():
    found = {
        f"{name} {option.opts[0]}"
        for name in commands.list_commands(None)
        for option in commands.get_command(None, name).params
        if option.type.name == "path" and "write" in (getattr(option, "help", "") or "").lower()
    }
    assert found - WRITERS.keys() == {"run --out", "curate --out"}
