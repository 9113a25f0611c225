"""`approve`, its key in the app, and the pytest plugin."""

import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from tests.support import ROOT, call, m3inspect, m3json, record, write
from tests.tui.driver import LARGE, driven

KEYS = [
    "4436c472-4a35-4709-8a4a-809ea9cce726",
    "f977ca80-da90-4cec-92c8-0fd1f476d762",
    "2025e5ee-b1bc-4e7e-8f61-96f49524bf01",
]


def statuses(run, gold):
    return {one["id"]: one["status"] for one in m3json("diagnose", run, "--gold", gold)["attempts"]}


def refund(key, amount=50, **fields):
    return record(
        call("s/send_refund", result="{}", amount=amount, request=key), question="Refund me 50.", **fields
    )


def test_an_attempt_that_its_screenshots_show_to_be_right_adds_nothing_to_the_gold(tmp_path):
    def clicking(x):
        look = call("computer", "white.png", action="screenshot")
        click = call("computer", "green.png", action="left_click", coordinate=[x, 100])
        return record(look, click, question="Order the lamp.")

    for colour in ("white", "green"):
        Image.new("RGB", (400, 200), colour).save(tmp_path / f"{colour}.png")
    gold, run = write(tmp_path / "gold.jsonl", clicking(100)), write(tmp_path / "run.jsonl", clicking(108))
    assert statuses(run, gold) == {"t": "right"}
    assert m3json("approve", run, "--gold", gold)["attempts"][0]["effect"] == "unchanged"


def test_an_agents_own_runs_become_its_gate(shared_data, tmp_path):
    agent = shutil.copytree(
        shared_data / "cases" / "own-agent", tmp_path / "agent", copy_function=shutil.copyfile
    )
    agent.chmod(0o755)
    gold = agent / "gold.jsonl"
    said = m3inspect("approve", agent / "base", "--gold", gold).stdout
    assert (
        "Demands cancel_order with order_id O-1002." in said
        and "customer_by_email with" not in said.split("\n")[1]
    )
    effects = {
        one["id"]: one["effect"] for one in m3json("approve", agent / "rerun", "--gold", gold)["attempts"]
    }
    assert effects == dict.fromkeys(effects, "unchanged") | {"refund-ok": "freed"}
    assert [one for one in m3json("lint", gold) if one["severity"] == "error"] == []
    further = (
        m3inspect("convert", agent / "rerun")
        .stdout.replace(KEYS[1], KEYS[2])
        .replace("R-722e7251", "R-5c1d09ab")
    )
    (agent / "further.jsonl").write_text(further.replace("T-1b1b2dff", "T-77aa01fe"))
    assert [*statuses(agent / "further.jsonl", gold).values()] == ["right"] * 8
    assert "wrong" not in statuses(agent / "reworded", gold).values()
    broken = {"cancel-shipped", "not-mine", "refund-big", "refund-late"}
    assert {task for task, status in statuses(agent / "broken", gold).items() if status == "wrong"} == broken
    failed = m3inspect("diagnose", agent / "broken", "--gold", gold, "--fail-under", "right=1", code=1)
    assert all(task in failed.stdout for task in broken)


def test_one_passing_trial_of_each_real_task_tells_the_other_passes_from_the_failures(shared_data, tmp_path):
    source = shared_data / "runs" / "tau-bench" / "gpt-4o-airline.json.gz"
    records = [json.loads(line) for line in m3inspect("convert", source).stdout.splitlines()]
    first = {one["id"]: one for one in reversed(records) if one["passed"]}
    others = [one for one in records if one["id"] in first and one is not first[one["id"]]]
    m3inspect("approve", write(tmp_path / "good.jsonl", *first.values()), "--gold", tmp_path / "g.jsonl")
    found = m3json("diagnose", write(tmp_path / "others.jsonl", *others), "--gold", tmp_path / "g.jsonl")[
        "attempts"
    ]
    passes, failures = (
        [one["status"] for one in found if one["passed"] is outcome] for outcome in (True, False)
    )
    assert (len(passes), len(failures)) == (48, 60)
    assert passes.count("right") >= 46 and failures.count("right") <= 3


def test_only_a_value_that_is_fresh_in_each_attempt_becomes_free(tmp_path):
    gold = tmp_path / "new" / "gold.jsonl"
    m3inspect("approve", write(tmp_path / "a.jsonl", refund(KEYS[0])), "--gold", gold)
    later = write(tmp_path / "c.jsonl", refund(KEYS[2]))
    assert statuses(later, gold) != {"t": "right"}
    said = m3inspect(
        "approve", write(tmp_path / "b.jsonl", refund(KEYS[1], amount=60)), "--gold", gold
    ).stdout
    assert "accepted as an alternative" in said and "request of send_refund may be anything" in said
    for amount, is_right in ((50, True), (60, True), (70, False)):
        assert (statuses(write(later, refund(KEYS[2], amount)), gold) == {"t": "right"}) is is_right


def test_an_id_that_a_result_gave_is_never_freed(tmp_path):
    def deleting(key):
        listing = call("s/list_files", result=json.dumps(KEYS))
        return record(listing, call("s/delete_file", result="{}", id=key))

    m3inspect(
        "approve",
        write(tmp_path / "a.jsonl", deleting(KEYS[0]), deleting(KEYS[1])),
        "--gold",
        tmp_path / "g.jsonl",
    )
    assert statuses(write(tmp_path / "b.jsonl", deleting(KEYS[2])), tmp_path / "g.jsonl") == {"t": "wrong"}


@pytest.mark.parametrize("name", ["gold.jsonl", "gold.json"])
def test_each_approval_can_be_undone_down_to_no_gold(tmp_path, name):
    gold, run = tmp_path / name, write(tmp_path / "run.jsonl", refund("a", id="one"), refund("b", id="two"))
    m3inspect("approve", run, "--gold", gold, "--dry-run")
    assert not gold.exists()
    m3inspect("approve", run, "--gold", gold, "--task", "one")
    first = gold.read_bytes()
    m3inspect("approve", run, "--gold", gold, "--filter", "two")
    assert statuses(run, gold) == {"one": "right", "two": "right"}
    m3inspect(
        "approve", write(tmp_path / "new.jsonl", refund("a", 70, id="one")), "--gold", gold, "--replace"
    )
    assert statuses(run, gold)["one"] != "right"
    for _ in range(2):
        m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == first
    m3inspect("edit", gold, "--undo")
    assert not gold.exists()


def test_attempts_that_failed_or_broke_off_are_left_out(tmp_path):
    attempts = (
        refund("a", id="good"),
        refund("a", id="failed", passed=False),
        refund("a", id="lost", harness_error="down"),
    )
    run, gold = write(tmp_path / "run.jsonl", *attempts), tmp_path / "g.jsonl"
    assert "failed, lost" in m3inspect("approve", run, "--gold", gold).stderr
    assert "nothing to approve" in m3inspect("approve", run, "--gold", gold, "--task", "lost", code=2).stderr
    assert "one file" in m3inspect("approve", run, "--gold", run, code=2).stderr
    assert statuses(run, gold) == {"good": "right", "failed": None, "lost": None}


def test_curate_keeps_a_failure_that_the_reply_reports(tmp_path):
    refused = call("s/cancel_order", result="Error: it has shipped", id="A1") | {"is_error": True}
    run = write(
        tmp_path / "run.jsonl", record(refused, final_reply="It has shipped, and could not be cancelled.")
    )
    m3inspect("curate", run, "--out", gold := tmp_path / "g.jsonl")
    assert json.loads(gold.read_text())["steps"][0]["calls"][0]["demands"] == {"may_fail": True}
    assert m3json("lint", gold) == []


async def test_one_key_makes_a_gold_and_then_extends_it(tmp_path):
    run = write(tmp_path / "run.jsonl", refund("a", id="one"), refund("b", id="two"))
    async with driven(run, size=LARGE) as app:
        await app.press("p", "enter")
        await app.see("1 right")
        await app.press("]", "p")
        await app.see("2 right")
        await app.press("ctrl+s", "enter")
        await app.until(lambda: not app.state.editor.changes)
    assert statuses(run, tmp_path / "gold.jsonl") == {"one": "right", "two": "right"}


AGENT_TEST = """
import os, pytest

@pytest.mark.parametrize("order", ["A-101", "A-102", "A-103"])
def test_cancels(check_agent, order):
    function = {"name": "cancel_order", "arguments": '{"id": "%s"}' % os.environ.get("ORDER", order)}
    check_agent([
        {"role": "user", "content": f"Cancel {order}."},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]},
        {"role": "tool", "tool_call_id": "1", "content": "{}"},
        {"role": "assistant", "content": "Done."},
    ])
"""


@pytest.mark.process
def test_the_pytest_plugin_fails_until_approved_and_then_guards(tmp_path, monkeypatch):
    (tmp_path / "test_agent.py").write_text(AGENT_TEST)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=":")

    def run_tests(*options):
        line = [
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "inspector.pytest_plugin",
            "-p",
            "xdist.plugin",
            *options,
        ]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True).stdout

    first = run_tests()
    assert "3 failed" in first and "pytest --m3-approve" in first
    assert "3 passed" in run_tests("--m3-approve", "-n", "2")
    assert len((tmp_path / "__gold__" / "test_agent.jsonl").read_text().splitlines()) == 3
    monkeypatch.setenv("ORDER", "A-101")
    broken = run_tests()
    assert "2 failed, 1 passed" in broken and "id is A-101, where the gold has A-102" in broken
    opening = next(line for line in broken.splitlines() if "beside its gold" in line).partition("m3inspect ")[
        2
    ]
    arguments = [one.strip("'") for one in opening.split()]
    assert m3json("diagnose", *arguments, cwd=tmp_path)["counts"]["wrong"] == 1


@pytest.mark.process
def test_the_plugin_imports_nothing_but_itself():
    code = "import pytest, sys; old = {*sys.modules}; import inspector.pytest_plugin"
    code += "; print(*{*sys.modules} - old)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True
    ).stdout.split()
    assert 0 < len(loaded) <= 5 and all(name.startswith("inspector") for name in loaded)
