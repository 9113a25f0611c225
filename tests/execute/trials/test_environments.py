"""Trials on the real servers: server-filesystem, PostgreSQL with DBHub, and Playwright with Chromium."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from tests.endpoints import Answer, in_turn
from tests.mcp_servers import npm_program
from tests.states import (
    PASSWORD,
    VERIFIABLE,
    databases,
    make_task,
    playing_gold,
    processes_using,
    query,
    records_in,
    run_arguments,
)
from tests.support import ROOT, command, m3inspect, m3json, program


@pytest.fixture
def env(postgres, own_tmp):
    for name in ("mcp-server-filesystem", "dbhub", "playwright-mcp"):
        npm_program(name)
    program("chromium")
    return postgres | {"TMPDIR": str(own_tmp)}


def test_each_sample_fails_on_its_initial_state_and_passes_after_its_gold(env):
    checked = m3json("replay", VERIFIABLE, "--yes", env=env)["tasks"]
    assert len(checked) >= 8
    assert {name for task in checked for name in task["after"]["environment"]} == {
        "filesystem",
        "postgres",
        "playwright",
    }
    for task in checked:
        assert (task["before"]["passed"], task["after"]["passed"]) == (False, True), task
        assert not task["before"]["changes"] and task["after"]["changes"]


def test_each_text_task_fails_untouched_and_passes_after_its_gold():
    npm_program("mcp-server-filesystem")
    checked = m3json("replay", ROOT / "tasks" / "text", "--yes")["tasks"]
    assert [task["status"] for task in checked] == ["sound"] * 24


def test_trials_start_fresh_show_their_changes_and_leave_nothing_behind(tmp_path, scripted, env, own_tmp):
    starts = itertools.count()

    def model(request):
        nonlocal lazy
        if request.turn == 0:
            lazy = next(starts) >= 3
        return playing_gold(request, lambda steps: steps[:-1] if lazy else steps)

    lazy, before = False, databases(env)
    chosen = [
        f"--task={name}" for name in ("office__archive_paid", "rooms__book_cheapest", "shop__raise_prices")
    ]
    arguments = run_arguments(tmp_path, scripted(model).url, VERIFIABLE)
    tally = m3json(*arguments, *chosen, "--trials", 2, "--jobs", 1, env=env)
    assert (tally["passed"], tally["failed"], tally["lost"]) == (3, 3, 0)
    files, _, site, site_again, rows, rows_again = records = records_in(tmp_path)
    assert [record["passed"] for record in records] == [True, False] * 3
    assert {"path": "archive/1041.txt", "kind": "moved", "from": "inbox/scan-a.txt", "diff": ""} in files[
        "changes"
    ]
    assert '"room": "Cedar"' in site["changes"][0]["diff"]
    [prices] = rows["changes"]
    assert [line[0] + str(json.loads(line[1:])["price"]) for line in prices["diff"].split("\n")] == [
        "-4.0",
        "+4.4",
        "-3.5",
        "+3.85",
    ]
    assert site_again["changes"] == rows_again["changes"] == []
    assert "should give" in rows_again["verification"]["output"]

    assert databases(env) == before and not processes_using(own_tmp) and not processes_using(tmp_path)
    assert not list(own_tmp.iterdir()) and not (tmp_path / "run.work").exists()
    [run] = m3json("compare", tmp_path / "run.jsonl", "--encoder", "lexical")["runs"]
    assert (run["pass_at"], run["pass_all"]) == ({"1": 0.5, "2": 1}, {"1": 0.5, "2": 0})
    assert run["metrics"]["precision"] == 1 > run["metrics"]["recall"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_no_database_folder_or_process(tmp_path, scripted, env, own_tmp, number):
    start = [
        ("playwright__browser_navigate", {"url": "http://task.test/"}),
        ("postgres__execute_sql", {"sql": "SELECT 1"}),
    ]
    server, before = scripted(in_turn(Answer(calls=start), Answer(delay=600))), databases(env)
    parts = {"state.sql": "CREATE TABLE t (n int)", "state/a.txt": "a", "site/index.html": "<h1>Here</h1>"}
    done = tmp_path / "torn-down"
    make_task(
        tmp_path, "", files=parts, mcp=["filesystem", "postgres", "playwright"], teardown=f"touch {done}"
    )
    with subprocess.Popen(command(*run_arguments(tmp_path, server.url)), env=os.environ | env) as process:
        while len(server.requests) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        assert len(databases(env)) == len(before) + 2
        assert any("chromium" in line[0] for line in processes_using(own_tmp))
        process.send_signal(number)
    deadline = time.monotonic() + 90
    while left := processes_using(own_tmp):
        assert time.monotonic() < deadline, left
        time.sleep(0.1)
    assert databases(env) == before and done.exists()
    assert not list(own_tmp.iterdir()) and not list(tmp_path.glob("run.work/*"))


def test_a_restored_database_is_the_template_and_a_broken_seed_is_a_harness_error(tmp_path, scripted, env):
    query(env, "CREATE DATABASE own")
    query(env, 'CREATE TABLE "a ""b" (t int); INSERT INTO "a ""b" SELECT generate_series(1, 50001)', "own")
    before = databases(env)
    make_task(tmp_path, "import os; print(os.environ['POSTGRES_PASSWORD'])", "cloned", mcp=["postgres"])
    make_task(tmp_path, "", "seeded", {"state.sql": "CREATE TABEL t"}, mcp=["postgres"])
    delete = Answer(calls=[("postgres__execute_sql", {"sql": 'DELETE FROM "a ""b" WHERE t > 1'})])
    m3inspect(*run_arguments(tmp_path, scripted(in_turn(delete, Answer("Done."))).url), env=env)
    cloned, seeded = records_in(tmp_path)
    assert cloned["changes"] == [{"path": 'a "b (rows)', "kind": "changed", "diff": "50,001 rows → 1 rows"}]
    assert "TABEL" in seeded["harness_error"] and "passed" not in seeded
    assert PASSWORD not in (tmp_path / "run.jsonl").read_text()
    assert query(env, 'SELECT count(*) FROM "a ""b"', "own") == [(50_001,)] and databases(env) == before


def test_postgres_tasks_say_what_they_need(tmp_path, dead_url):
    arguments = run_arguments(tmp_path, dead_url, VERIFIABLE / "postgres")
    assert "Set POSTGRES_HOST" in m3inspect(*arguments, env={"POSTGRES_HOST": ""}, code=2).stderr
    port = dead_url.split(":")[2].partition("/")[0]
    dead = {"POSTGRES_HOST": "127.0.0.1", "POSTGRES_PORT": port}
    assert f"PostgreSQL at 127.0.0.1:{port}" in m3inspect(*arguments, env=dead, code=3).stderr


def test_a_task_of_mcpmark_runs_once_it_has_its_parts(tmp_path, scripted, real_logs):
    npm_program("mcp-server-filesystem")
    shutil.copytree(real_logs / "mcpmark/tasks", tmp_path / "tasks")
    [task] = (path.parent for path in tmp_path.rglob("meta.json"))
    arguments = run_arguments(tmp_path, scripted(lambda request: "Sorted.").url)
    assert "no description.md and no verify.py" in m3inspect(*arguments, code=2).stderr
    (task / "description.md").write_text("Sort them.")
    (task / "verify.py").write_text("import os; print(os.listdir(os.environ['FILESYSTEM_TEST_DIR']))")
    advice = m3inspect(*arguments, code=2).stderr
    assert (
        "filesystem/file_property.zip" in advice and f"{tmp_path}/test_environments/file_property/" in advice
    )
    (tmp_path / "test_environments/file_property").mkdir(parents=True)
    (tmp_path / "test_environments/file_property/bear.jpg").touch()
    m3inspect(*arguments)
    [record] = records_in(tmp_path)
    assert (record["id"], record["type"]) == ("file_property__size_classification", "file_property")
    assert record["verification"]["output"] == "['bear.jpg']\n"
