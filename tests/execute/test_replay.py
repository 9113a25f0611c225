import json
import shutil
import subprocess
import sys

import pytest

import inspector
from inspector.core.errors import InputError
from inspector.core.settings import load_settings
from inspector.core.trajectory import Call, Step, Trajectory
from inspector.execute.replay import rerun_call
from inspector.images.roots import Roots
from tests.mcp_servers import TROUBLE, settings_with
from tests.support import ROOT, call, command, m3inspect, m3json, record, write
from tests.terminal import Terminal

GOLD = ROOT / "tasks" / "gold.jsonl"


@pytest.fixture
def recorded(tmp_path):
    shutil.copytree(ROOT / "tasks", tmp_path / "tasks")
    settings_with(tmp_path)
    return tmp_path / "tasks" / "gold.jsonl"


async def never(calls):
    raise AssertionError(f"asked about {calls}")


@pytest.mark.mcp
def test_every_sample_gold_replays_without_drift(recorded):
    report = m3json("replay", recorded)
    assert len(report["tasks"]) >= 20
    assert {call["status"] for task in report["tasks"] for call in task["calls"]} == {"same"}
    assert (recorded.parents[1] / "m3inspect.tools.json").read_text() == (
        ROOT / "m3inspect.tools.json"
    ).read_text()


def test_the_samples_are_small_portable_multi_hop_and_parallel():
    files = [
        path for folder in ("tasks", "sample_runs") for path in (ROOT / folder).rglob("*") if path.is_file()
    ]
    assert sum(path.stat().st_size for path in files) < 3_000_000
    assert not any(b'"/' in path.read_bytes() for path in files if path.suffix == ".jsonl")
    for task in inspector.read(GOLD):
        assert len(task.steps) > 1 and max(len(step.calls) for step in task.steps) > 1


def test_one_command_records_the_samples_the_same_again(tmp_path):
    def record_again():
        subprocess.run([sys.executable, "-m", "scripts.samples"], cwd=tmp_path, check=True)
        return {path: path.read_bytes() for path in tmp_path.rglob("*.jsonl")}

    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    first = record_again()
    assert len(first) == 3 and record_again() == first
    replies = [
        [task.final_reply for task in inspector.read(gold)] for gold in (GOLD, tmp_path / "tasks/gold.jsonl")
    ]
    assert replies[0] == replies[1]


@pytest.mark.mcp
def test_drift_in_pixels_text_and_success_is_reported(recorded):
    task = json.loads(recorded.read_text().splitlines()[0])
    task["steps"][0]["calls"][0]["arguments"] |= {"x1": 426, "x2": 636}
    task["steps"][2]["calls"][1]["arguments"]["barcode"] = "0"
    del task["steps"][3]["calls"][0]["result"]
    [report] = m3json("replay", write(recorded, task), code=1)["tasks"]
    statuses = [call["status"] for call in report["calls"]]
    assert statuses == ["changed", "same", "changed", "same", "same", "now-fails", "unrecorded"]
    assert (
        "shelf-prices  1a images/crop  changed: image 1 has other pixels"
        in m3inspect("replay", recorded, code=1).stdout
    )


@pytest.mark.mcp
async def test_an_edited_call_runs_on_the_files_of_the_earlier_steps():
    shelf = next(iter(inspector.read(GOLD)))
    edited = Call(name="barcodes/read", arguments={"path": "tea.png"})
    rerun = await rerun_call(load_settings(GOLD), Roots([GOLD]), shelf, 2, edited, never)
    assert (rerun.outcome.result, rerun.comparison.status) == (shelf.calls[3].result, "changed")
    assert [one.status for one in rerun.earlier.calls] == ["same", "same"]


async def test_a_rerun_needs_consent_and_asks_about_writers_in_earlier_steps_too(tmp_path):
    config, mark = settings_with(tmp_path, {"t": TROUBLE}), tmp_path / "mark"
    touch, look = Call(name="t/touch", arguments={"path": str(mark)}), Call(name="t/pid")
    task, asked = Trajectory(id="t", steps=(Step(calls=(touch,)), Step(calls=(look,)))), []

    async def second_time(calls):
        asked.append(list(calls))
        return len(asked) == 2

    with pytest.raises(InputError, match="found, not named"):
        await rerun_call(load_settings(config), Roots([]), task, 1, look, never)
    arguments = load_settings(config, config), Roots([]), task, 1, look, second_time
    assert await rerun_call(*arguments) is None and not mark.exists()
    assert await rerun_call(*arguments) and mark.exists()
    assert asked == [[touch], [touch]]


def test_replay_asks_before_a_tool_that_may_write_outside(tmp_path):
    config, mark = settings_with(tmp_path, {"t": TROUBLE}), tmp_path / "mark"
    arguments = (
        "replay",
        write(tmp_path / "gold.jsonl", record(call("t/touch", path=str(mark)))),
        "--config",
        config,
    )
    assert "t/touch is not marked read-only" in m3inspect(*arguments, code=2).stderr
    for answer in "ny":
        assert not mark.exists()
        with Terminal(command(*arguments), answers={b"[y/N]": f"{answer}\n"}) as terminal:
            assert terminal.wait() == 0
    assert mark.exists()


@pytest.mark.mcp
def test_a_log_that_names_no_server_is_replayed_on_the_server_that_has_each_tool(recorded):
    task = json.loads(recorded.read_text().splitlines()[0])
    for one in (one for step in task["steps"] for one in step["calls"]):
        one["name"] = one["name"].partition("/")[2]
    [replayed] = m3json("replay", write(recorded.with_name("bare.jsonl"), task))["tasks"]
    assert {one["status"] for one in replayed["calls"]} == {"same"}
