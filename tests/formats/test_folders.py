"""Folders, several files, standard input and `convert`."""

import base64
import json
import os
import shlex

import pytest

import inspector
from inspector.formats.opening import open_run
from inspector.images.loading import load_picture
from inspector.images.pictures import TaskPictures
from inspector.workspace.workspace import Workspace
from tests.formats import logs
from tests.formats.logs import save
from tests.support import SLOPPY, call, command, m3inspect, m3json, record, strict_json, write
from tests.terminal import Terminal


def test_a_folder_is_one_run_that_loses_no_trajectory_to_a_shared_id(tmp_path):
    for task in "ab":
        save(tmp_path / task / "agent/trajectory.json", logs.atif())
    save(tmp_path / "c/messages.json", logs.chat())
    save(tmp_path / ".hidden/d.json", logs.chat())
    save(tmp_path / "config.json", {"model": "m"})
    save(tmp_path / "broken.json", b'[{"role": ')
    run = open_run(tmp_path)
    assert (list(run.ids), run.is_native) == (["a", "b", "c"], False)
    for said in ("broken.json:1: the file ends", "several files use placeholder", "in 1 file: config.json"):
        assert said in " ".join(run.warnings)
    with pytest.raises(inspector.InputError, match=r"broken\.json:1"):
        open_run(tmp_path, strict=True)


def test_two_models_in_one_folder_keep_their_trials_together(tmp_path):
    for model, trial in [("x", 1), ("x", 2), ("y", 1)]:
        logs.mcpmark(tmp_path / model, trial)
    assert list(map(str, open_run(tmp_path).summaries)) == [
        "x/maps__cafe#1",
        "x/maps__cafe#2",
        "y/maps__cafe#1",
    ]


def test_a_link_out_of_the_folder_is_not_followed(tmp_path):
    save(tmp_path / "run/a.json", logs.chat())
    (tmp_path / "run/b.json").symlink_to(save(tmp_path / "private.json", logs.chat()))
    with pytest.warns(inspector.InspectorWarning, match="leads out of the folder"):
        assert [one.id for one in inspector.read(tmp_path / "run")] == ["a"]


def test_a_folder_finds_its_own_gold_and_images(tmp_path):
    save(tmp_path / "run/a/trajectory.json", logs.atif())
    save(tmp_path / "run/a/images/a.png", base64.b64decode(logs.PNG))
    gold = write(tmp_path / "run/gold.jsonl", record(id="placeholder"))
    workspace = Workspace.open([tmp_path / "run"])
    [run] = workspace.runs
    [picture] = TaskPictures(workspace.sides(run, run.ids["placeholder"]), workspace.roots).all
    assert (workspace.gold.path, load_picture(picture, workspace.roots).size) == (gold, (8, 6))
    assert workspace.roots.folders == (tmp_path / "run",)


def test_a_folder_notices_a_new_file(tmp_path):
    save(tmp_path / "a.json", logs.chat())
    run = open_run(tmp_path)
    assert not run.is_outdated()
    save(tmp_path / "b.json", logs.chat())
    later = tmp_path.stat().st_mtime_ns + 10**9
    os.utime(tmp_path, ns=(later, later))
    assert (run.is_outdated(), list(run.reopened().ids)) == (True, ["a", "b"])


def test_only_foreign_files_of_one_trajectory_are_joined(tmp_path):
    files = [
        save(tmp_path / "a.json", logs.chat()),
        write(tmp_path / "native.jsonl", record()),
        write(tmp_path / "many.jsonl", logs.chat(), logs.chat()),
        save(tmp_path / "b.json", logs.responses()),
    ]
    assert [list(run.ids) for run in Workspace.open(files).runs] == [["a", "b"], ["t"], ["many-1", "many-2"]]
    converted = m3inspect("convert", *files).stdout
    assert [strict_json(line)["id"] for line in converted.splitlines()] == ["a", "t", "many-1", "many-2", "b"]


def test_converting_twice_changes_nothing_and_never_touches_the_file(tmp_path):
    path = save(tmp_path / "a.json", [logs.tau()])
    before, once = path.read_bytes(), m3inspect("convert", path).stdout
    assert m3inspect("convert", "-", input=once).stdout == once
    assert (m3json("convert", path), path.read_bytes()) == ([json.loads(once)], before)
    assert json.loads(once)["version"] == 1


def test_embedded_gold_comes_after_the_settings_and_before_well_known_names(tmp_path):
    run = save(tmp_path / "tau.json", [logs.tau(0), logs.tau(3, 0.0)])
    write(tmp_path / "gold.jsonl", record(call("other"), id=7))
    (tmp_path / "native.jsonl").write_text(m3inspect("convert", run).stdout)
    for file in (run, tmp_path / "native.jsonl"):
        done = m3inspect("score", file, "--json")
        assert (json.loads(done.stdout)["aggregate"]["recall"], "embedded in the run" in done.stderr) == (
            0.5,
            True,
        )
    (tmp_path / "m3inspect.toml").write_text('gold = "gold.jsonl"')
    with pytest.warns(inspector.InspectorWarning, match="share no tool"):
        assert inspector.score(run)["aggregate"]["recall"] == 0


def test_standard_input_is_a_run(samples):
    piped = m3json("score", "-", "--encoder", "lexical", input=SLOPPY.read_text(), cwd=samples)
    assert piped["aggregate"] == inspector.score(SLOPPY, encoder="lexical")["aggregate"]


def test_the_app_reads_a_pipe_and_still_takes_keys(tmp_path):
    save(tmp_path / "a.json", logs.chat())
    with Terminal(["sh", "-c", f"cat a.json | {shlex.join(command('-'))}"], cwd=tmp_path) as terminal:
        terminal.wait_for(logs.QUESTION)
        terminal.send("q")
        assert terminal.wait() == 0
