import json
import os
import signal
import subprocess
import time

import pytest
from PIL import Image, ImageDraw

from tests.endpoints import CHAT_MODEL, Answer, in_turn, model_table
from tests.mcp_servers import TROUBLE, is_running, settings_with
from tests.support import command, m3inspect, m3json, write
from tests.terminal import Terminal


def arguments(folder, *tasks):
    tasks = write(folder / "tasks.jsonl", *(tasks or [{"id": "t", "question": "Why?"}]))
    return "run", tasks, "--model", "m", "--out", folder / "run.jsonl"


def records(folder):
    return [json.loads(line) for line in (folder / "run.jsonl").read_text().splitlines()]


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.05)


def test_a_killed_run_resumes_with_no_task_lost_or_doubled(tmp_path, scripted):
    def handler(request):
        if not request.turn:
            return Answer(calls=[("files__list_folder", {}), ("math__calculate", {"expression": "1"})])
        return Answer("Done.", delay=600 if stalling and int(request.messages[1]["content"]) >= 5 else 0)

    stalling, server, out = True, scripted(handler), tmp_path / "run.jsonl"
    settings_with(tmp_path, None, model_table("m", server.url))
    run = *arguments(tmp_path, *({"id": f"t{n}", "question": str(n)} for n in range(12))), "--yes"
    with subprocess.Popen(command(*run)) as process:
        wait_until(
            lambda: out.exists() and out.read_text().count("\n") == 5 and len(server.requests) == 18, process
        )
        process.kill()
    before, stalling = out.read_text(), False
    out.write_text(before + before[:90])
    (tmp_path / "run.work/t5/stale.txt").write_text("from the killed attempt")
    assert m3json(*run).items() >= {"total": 12, "resumed": 5, "finished": 7}.items()
    assert out.read_text().startswith(before) and "stale" not in out.read_text()
    assert sorted(record["id"] for record in records(tmp_path)) == sorted(f"t{n}" for n in range(12))
    assert len(server.requests) == 18 + 2 * 7


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_server_behind(tmp_path, scripted, number):
    pid = tmp_path / "pid"
    server = scripted(in_turn(Answer(calls=[("t__sleep", {"seconds": 600, "path": str(pid)})])))
    settings_with(
        tmp_path, {"t": TROUBLE | {"env": {"STUBBORN": 1}}}, model_table("m", server.url), toolbox=False
    )
    with subprocess.Popen(
        command(*arguments(tmp_path), "--yes"),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: pid.exists() and pid.read_text(), process)
        os.kill(process.pid, number)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130 and not is_running(int(pid.read_text()))


@pytest.mark.mcp
def test_a_dead_endpoint_exits_3_and_says_which(tmp_path, dead_url):
    config = settings_with(tmp_path, None, model_table("m", dead_url, retries=0))
    assert dead_url in m3inspect(*arguments(tmp_path), "--config", config, code=3).stderr
    assert not (tmp_path / "run.jsonl").exists()


def test_found_settings_are_confirmed_once_and_again_when_they_change(tmp_path, scripted):
    server, env = scripted(lambda request: "Done."), {"M3INSPECT_STATE_DIR": str(tmp_path / "state")}
    settings_with(tmp_path, None, model_table("m", server.url))
    assert server.url in m3inspect(*arguments(tmp_path), env=env, code=2).stderr
    assert not server.requests
    with Terminal(command(*arguments(tmp_path)), env=env, answers={b"[y/N]": "y\n"}) as terminal:
        assert terminal.wait() == 0 and b"running" in terminal.written
    m3inspect(*arguments(tmp_path), "--trials", 2, env=env)
    assert len(server.requests) == 2
    settings_with(tmp_path, None, model_table("m", server.url, api_key_env="OTHER_KEY"))
    assert "the key in $OTHER_KEY" in m3inspect(*arguments(tmp_path), env=env, code=2).stderr


def test_guided_refuses_tasks_without_a_prompt(tmp_path):
    assert "no `prompt`" in m3inspect(*arguments(tmp_path), "--guided", code=2).stderr


@pytest.mark.mcp
def test_tools_lists_and_saves_the_servers_that_start_and_names_the_others(tmp_path):
    settings_with(tmp_path, {"broken": {"command": "no-such-program"}}, toolbox=["math"])
    done = m3inspect("tools", "--yes", cwd=tmp_path, code=3)
    assert "math/calculate" in done.stdout and "server broken did not start" in done.stderr
    assert "math/calculate" in (tmp_path / "m3inspect.tools.json").read_text()


def test_a_real_model_makes_a_call_that_is_executed(tmp_path, local_models):
    table = model_table(
        "m", local_models, model=CHAT_MODEL, tools="prompted", vision=False, max_tokens=50, temperature=0
    )
    settings_with(tmp_path, None, table, toolbox=["math"])
    task = {"id": "t", "question": 'Call math/calculate with expression "17 * 23".'}
    m3inspect(*arguments(tmp_path, task), "--max-steps", 1, "--yes")
    [record] = records(tmp_path)
    assert record["steps"][0]["calls"][0]["result"] == "391", record
    assert record["usage"]["input_tokens"] > 0


def test_a_real_vision_model_answers_about_the_tasks_image(tmp_path, local_models, vision_model):
    image = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(image).ellipse((40, 40, 216, 216), "red")
    image.save(tmp_path / "c.png")
    table = model_table("m", local_models, model=vision_model, max_tokens=20, temperature=0, timeout=900)
    settings_with(tmp_path, None, table, toolbox=["math"])
    m3inspect(
        *arguments(tmp_path, {"id": "t", "question": "What colour is the circle?", "image": "c.png"}), "--yes"
    )
    [record] = records(tmp_path)
    assert "red" in record["final_reply"].lower().replace(".", " ").split(), record


@pytest.mark.mcp
def test_a_run_exits_3_for_a_bad_key_at_once_and_when_it_lost_every_task(tmp_path, scripted):
    def run(handler, code):
        config = settings_with(
            tmp_path, None, model_table("m", (server := scripted(handler)).url, concurrency=1)
        )
        tasks = ({"id": name, "question": name} for name in "abc")
        return m3inspect(*arguments(tmp_path, *tasks), "--config", config, code=code).stderr, len(
            server.requests
        )

    said, requests = run(lambda request: Answer("API key not valid.", status=400), 3)
    assert "refused the key" in said and requests == 1
    assert "every attempt was lost" in run(lambda request: Answer("Bad image", status=400), 3)[0]
    answers = {
        "a": Answer("Your input was flagged", status=403),
        "b": Answer(finish_reason="length"),
        "c": "Hi",
    }
    said, _ = run(lambda request: answers[request.messages[1]["content"]], 0)
    assert "1 attempt lost" in said and "1 attempt cut off. Raise `max_tokens`" in said


TOO_LONG = Answer("This model's maximum context length is 4096 tokens.", status=400)
ONE_CALL = Answer(calls=[("math__calculate", {"expression": "1"})])


@pytest.mark.parametrize(
    ("answers", "advice", "retried", "code"),
    [
        ([TOO_LONG], "2 attempts overflowed", 2, 3),
        ([ONE_CALL, TOO_LONG], "2 attempts overflowed", 0, 0),
        ([Answer("The answer is", finish_reason="length")], "2 attempts cut off", 0, 3),
        ([""], "every attempt was lost or is empty", 0, 3),
        ([ONE_CALL, Answer("The ans", finish_reason="content_filter")], "2 attempts lost", 2, 3),
    ],
)
@pytest.mark.mcp
def test_attempts_that_end_early_get_advice_and_exit_3_if_none_is_usable(
    tmp_path, scripted, answers, advice, retried, code
):
    config = settings_with(tmp_path, None, model_table("m", scripted(in_turn(*answers)).url, retries=0))
    run = *arguments(tmp_path, *({"id": name, "question": name} for name in "ab")), "--config", config
    assert advice in m3inspect(*run, code=code).stderr
    assert (m3json(*run, code=code)["finished"], len(records(tmp_path))) == (retried, 2)


@pytest.mark.mcp
def test_an_overflow_shows_in_the_transcript_and_is_retried_only_before_the_first_reply(tmp_path, scripted):
    def handler(request):
        is_long = {"first": True, "later": request.turn, "never": False}[request.messages[1]["content"]]
        return TOO_LONG if is_small and is_long else in_turn(ONE_CALL, "Done.")(request)

    is_small, config = True, settings_with(tmp_path, None, model_table("m", scripted(handler).url))
    tasks = ({"id": name, "question": name} for name in ("first", "later", "never"))
    run = *arguments(tmp_path, *tasks), "--config", config
    assert m3json(*run)["overflowed"] == 2
    shown = m3inspect("show", tmp_path / "run.jsonl", "--task", "later", "--transcript").stdout
    assert "The attempt ended early: context overflow" in shown
    is_small = False
    assert m3json(*run).items() >= {"finished": 1, "overflowed": 0}.items()
    assert [record["id"] for record in records(tmp_path) if "error" in record] == ["later"]
