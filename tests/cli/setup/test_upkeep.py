"""`doctor`, `cache` and `completion`."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from inspector.core.storage.cache import Cache
from tests.chat.providers import FIRST_MESSAGES, ollama, openai_reasoning_model, wanting_back
from tests.core.storage.test_crash_log import with_broken_encoder
from tests.endpoints import Answer, model_table
from tests.mcp_servers import TROUBLE, settings_with
from tests.support import SLOPPY, call, command, m3inspect, m3json, program, record, write
from tests.terminal import Terminal

PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def checks(*arguments, **options):
    return {one["name"]: (one["status"], one["message"]) for one in m3json("doctor", *arguments, **options)}


def test_doctor_tries_each_server_and_model_but_only_with_consent(tmp_path, scripted, dead_url):
    server = scripted(lambda request: "OK")
    servers = {"good": TROUBLE, "absent": {"command": "no-such-program"}}
    settings_with(tmp_path, servers, model_table("up", server.url), model_table("down", dead_url))
    names = ["server good", "server absent", "model up", "model down"]
    found = checks(cwd=tmp_path)
    assert [found[name][0] for name in names] == ["note"] * 4 and not server.requests
    found = checks("--yes", cwd=tmp_path, code=1)
    assert [found[name][0] for name in names] == ["ok", "failed", "ok", "failed"]
    assert "no-such-program" in found["server absent"][1] and found["server math"] == ("ok", "4 tools")


@pytest.mark.mcp
def test_doctor_finds_what_fails_only_in_step_2_or_with_an_image(tmp_path, scripted):
    def faulty(request):
        if request.images or request.turn:
            return Answer("Bad image" if request.images else "Bad history", status=400)
        return Answer(calls=[("math__calculate", {"expression": "1"})])

    handlers = {
        "gemini": wanting_back(FIRST_MESSAGES["gemini"]),
        "gpt": openai_reasoning_model,
        "faulty": faulty,
        "blind": lambda request: Answer("Bad image", status=400) if request.images else "OK",
    }
    tables = [model_table(name, scripted(handler).url) for name, handler in handlers.items()]
    settings_with(tmp_path, None, *tables, model_table("m", scripted(ollama(4096)).url), toolbox=False)
    found = checks("--yes", "--encoder", "lexical", cwd=tmp_path, code=1)
    assert {
        name: (found[f"model {name} tools"][0], found[f"model {name} vision"][0]) for name in handlers
    } == {
        "gemini": ("ok", "ok"),
        "gpt": ("ok", "ok"),
        "faulty": ("failed", "failed"),
        "blind": ("note", "failed"),
    }
    assert "in step 2" in found["model faulty tools"][1] and "Responses API" in found["model gpt tools"][1]
    assert "vision = false" in found["model blind vision"][1] and "4,096" in found["model m warning"][1]


def test_doctor_goes_on_after_a_check_that_crashes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = with_broken_encoder("doctor", "--json")
    found = {one["name"]: one["status"] for one in json.loads(done.stdout)}
    assert (done.returncode, found["encoder"], found["cache"]) == (1, "failed", "ok")


@pytest.mark.encoder
def test_doctor_names_the_gold_or_its_absence(tmp_path):
    found = checks(SLOPPY)
    assert "gold.jsonl" in found["gold"][1] and "384 dimensions" in found["encoder"][1]
    assert checks(write(tmp_path / "run.jsonl", record(call())), code=1)["gold"][0] == "failed"


def test_doctor_reports_a_missing_encoder_and_broken_settings(tmp_path, offline):
    (tmp_path / "m3inspect.toml").write_text("gould = 1")
    found = checks(cwd=tmp_path, env=offline, code=1)
    assert found["encoder"][0] == "failed" and "Did you mean `gold`" in found["settings"][1]


def test_doctor_asks_the_terminal_for_graphics(tmp_path):
    env = {"M3INSPECT_IMAGES": None, "TMUX": None, "STY": None}
    answers = {b"\x1b[c": "\x1b[?62;4c", b"\x1b[16t": "\x1b[6;20;10t"}
    with Terminal(command("doctor"), env, tmp_path, answers=answers) as terminal:
        terminal.wait_for("sixel graphics")


def test_the_cache_is_shown_and_cleared(tmp_path):
    env = {"M3INSPECT_CACHE_DIR": str(tmp_path)}
    m3inspect("score", SLOPPY, env=env)
    held = m3json("cache", env=env)
    assert held["entries"]["alignments"] == len(SLOPPY.read_text().splitlines())
    assert held["bytes"] == Path(held["path"]).stat().st_size
    assert m3json("cache", "--clear", env=env)["bytes"] == 0 and not list(tmp_path.iterdir())


def test_past_its_cap_the_cache_drops_the_oldest(tmp_path, monkeypatch):
    monkeypatch.setenv("M3INSPECT_CACHE_MB", "1")
    cache = Cache(tmp_path)
    for n in range(100):
        cache.put("embeddings", {bytes([n]): bytes(50_000)})
    assert cache.path.stat().st_size < 1_200_000
    assert list(cache.get("embeddings", [bytes([0]), bytes([99])])) == [bytes([99])]


def test_damaged_values_in_the_cache_change_no_score(tmp_path):
    env = {"M3INSPECT_CACHE_DIR": str(tmp_path)}
    before = m3json("score", SLOPPY, env=env)
    with closing(sqlite3.connect(Cache(tmp_path).path)) as database, database:
        for table in ("embeddings", "alignments", "chunks"):
            database.execute(f"UPDATE {table} SET value = substr(value, 1, 8)")
    assert m3json("score", SLOPPY, env=env) == before


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("mism\t", "m3inspect mismatches"),
        ("tri\t", "m3inspect trials.jsonl"),
        ("ru\t\t\t", "runs/"),
        ("trials.jsonl --go\t", "trials.jsonl --gold"),
        ("score tri\t--missing z\t", "score trials.jsonl --missing zero"),
    ],
)
def test_bash_completes_commands_files_and_options(tmp_path, typed, completed):
    (tmp_path / "runs").mkdir()
    (tmp_path / "trials.jsonl").write_text(json.dumps(record(call())))
    (tmp_path / ".rc").write_text('eval "$(m3inspect completion bash)"; PS1="ready> "')
    with Terminal([program("bash"), "--rcfile", ".rc"], PATH, tmp_path) as terminal:
        terminal.wait_for("ready>")
        terminal.send(f"m3inspect {typed}")
        terminal.wait_for(completed)


def test_completing_after_a_misspelt_command_is_no_error(tmp_path):
    env = {"_M3INSPECT_COMPLETE": "bash_complete", "COMP_WORDS": "m3inspect scoer --go", "COMP_CWORD": "2"}
    done = subprocess.run(command(), env=os.environ | env, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("plain,--gold", "")
