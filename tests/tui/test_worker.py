"""The process that diagnoses and scores for the app."""

import asyncio
import os
import pickle
import sys
import time

import psutil
import pytest

from inspector.api.task_overview import read_tasks
from inspector.core.errors import InputError
from inspector.tui.worker import Worker, WorkerKilledError
from tests.support import call, record, write
from tests.terminal import Terminal
from tests.tui.driver import driven, make_app

pytestmark = pytest.mark.process


@pytest.fixture
def worker():
    worker = Worker("tests", use_process=True)
    yield worker
    worker.close()


def obey(order, report):
    print("noise from a library", flush=True)
    report(order)
    if order == "die":
        os._exit(7)
    if order == "refuse":
        raise InputError("no.")
    return 1 / 0 if order == "fail" else os.getpid()


def test_one_other_process_answers_call_after_call_and_reports_on_the_way(worker):
    news = []
    first, second = (worker.call(obey, order, news.append) for order in "ab")
    assert first == second != os.getpid() and news == ["a", "b"]


@pytest.mark.parametrize(
    ("order", "kind", "words"),
    [
        ("refuse", InputError, "no."),
        ("fail", ZeroDivisionError, "by zero"),
        ("die", WorkerKilledError, "the process for tests was killed twice"),
    ],
)
def test_a_failure_reaches_the_caller_and_the_next_call_works(worker, order, kind, words):
    news = []
    with pytest.raises(kind, match=words):
        worker.call(obey, order, news.append)
    assert worker.call(obey, "again", news.append) and news[-2:] == [order, "again"]


def test_no_module_comes_from_the_current_folder(worker, tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    assert worker.call(obey, "a", [].append) != os.getpid()


def test_where_no_process_can_be_started_the_work_is_done_here(worker, monkeypatch):
    def refuse(*_, **__):
        raise OSError(38, "Function not implemented")

    monkeypatch.setattr("subprocess.Popen", refuse)
    assert worker.call(obey, "a", [].append) == os.getpid()


def own_workers():
    return [one for one in psutil.Process().children() if "inspector.tui.worker" in " ".join(one.cmdline())]


def wrong_run(folder, count):
    write(folder / "gold.jsonl", *(record(call(city="Oslo"), id=str(n)) for n in range(count)))
    return write(folder / "run.jsonl", *(record(call(city="Bern"), id=str(n)) for n in range(count)))


async def test_both_killed_workers_are_started_again_and_every_task_is_counted(tmp_path):
    async with make_app(wrong_run(tmp_path, 600), encoder="lexical", use_processes=True).run_test() as pilot:
        scores = pilot.app.state.scores
        while len(scores.overviews) < 2 or len(workers := own_workers()) < 2:
            await asyncio.sleep(0.005)
        assert scores.reading.remaining and scores.scoring.remaining
        for process in workers:
            process.kill()
        while scores.remaining:
            await pilot.pause(0.05)
        assert (scores.totals.statuses["wrong"], len(scores.results), scores.uncounted) == (600, 600, 0)


def die_at_task_3(tasks, report):
    return os._exit(9) if any(key.id == "3" for key in tasks.keys) else read_tasks(tasks, report)


async def test_counts_are_marked_as_partial_when_a_worker_keeps_dying(tmp_path, monkeypatch):
    monkeypatch.setattr("inspector.tui.state.live_scores.read_tasks", die_at_task_3)
    async with driven(wrong_run(tmp_path, 9), encoder="lexical", use_processes=True) as app:
        counted = app.state.scores.totals.statuses["wrong"]
        await app.see(f"partial: {9 - counted} not counted")
        assert 0 < counted < 9 and "killed twice" in app.state.warnings[0]


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_processes_end_with_the_app(tmp_path, is_killed):
    run = wrong_run(tmp_path, 2)
    with Terminal([sys.executable, "-m", "inspector", run, "--encoder", "lexical"]) as terminal:
        terminal.wait_for("2 wrong")
        app = psutil.Process(terminal.process.pid)
        workers = app.children()
        assert len(workers) == 2
        app.kill() if is_killed else terminal.send("q")
        terminal.wait()
        deadline = time.monotonic() + 60
        while any(map(is_alive, workers)):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_the_open_task_is_counted_and_scored_without_its_results_leaving_the_app(tmp_path, monkeypatch):
    sent, call_worker = [], Worker.call
    monkeypatch.setattr(
        Worker, "call", lambda own, *order: sent.append(pickle.dumps(order[1])) or call_worker(own, *order)
    )
    for name, amount in (("gold", 22), ("run", 23)):
        paid = call("bank/pay", "a screenshot", to="Karl Johans gate, Oslo", amount=amount)
        run = write(tmp_path / f"{name}.jsonl", record(paid))
    async with driven(run, encoder="lexical", use_processes=True) as app:
        scores = app.state.scores
        assert (scores.totals.statuses["wrong"], [one.suspects for one in scores.results.values()]) == (
            1,
            [1],
        )
    assert [(b"Johans" in one, b"a screenshot" in one) for one in sent] == [(True, False)]
