"""Trials that a clone's own state managers set up. The clone is `stand_in/`, with two made-up services."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from inspector.core.settings import Settings
from inspector.execute.trials.consent import manager_questions
from inspector.execute.trials.folders import read_folders
from inspector.execute.trials.mcpmark.clone import clone_services
from tests.endpoints import Answer, free_port, in_turn, model_table, serving
from tests.mcp_servers import settings_with
from tests.states import processes_using, records_in
from tests.support import command, m3inspect, m3json, m3process

# No provider's format gives these away.
KEYS = NOTION_KEY, GITHUB_KEY, SPARE_KEY = "plain-notion-words", "first-github-words", "spare-github-words"
VARIABLES = f"""EVAL_NOTION_API_KEY="{NOTION_KEY}"
EVAL_PARENT_PAGE_TITLE="Our Hub"
export GITHUB_TOKENS={GITHUB_KEY},{SPARE_KEY}
GITHUB_EVAL_ORG=our-org
"""
VERIFY = {
    "notion": f"""
import os, sys
from tasks.utils import remote
print(os.environ["EVAL_NOTION_API_KEY"], os.environ["GITHUB_TOKENS"].split(",")[1])
assert (os.environ["SIGNER"], os.environ["EVAL_PARENT_PAGE_TITLE"]) == ("nobody", "Our Hub")
assert (remote / sys.argv[1]).read_text() == "as {NOTION_KEY}"
""",
    "github": f"""
import json, os
from tasks.utils import remote
assert (os.environ["MCP_GITHUB_TOKEN"], os.environ["GITHUB_EVAL_ORG"]) == ("{GITHUB_KEY}", "own-account")
[repository] = remote.iterdir()
assert repository.read_text() == "Bearer {GITHUB_KEY}"
print(json.load(open(os.environ["MCP_MESSAGES"]))[-1]["content"][0]["text"], repository.name)
""",
}


@pytest.fixture
def clone(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("stand_in"), tmp_path / "clone")
    (root / "remote").mkdir()
    (root / ".venv").symlink_to(Path(sys.executable).parent.parent)
    (root / ".mcp_env").write_text(VARIABLES)
    for service, script in VERIFY.items():
        meta = {"mcp": [service], "meta_data": {"stateUrl": "https://example.test/source/Shop"}}
        (task := root / "tasks" / service / "easy" / service / "sign").mkdir(parents=True)
        (task / "meta.json").write_text(json.dumps(meta))
        (task / "description.md").write_text("Sign it.")
        (task / "verify.py").write_text(script)
    (root / "tasks/__init__.py").touch()
    (root / "tasks/utils.py").write_text("from pathlib import Path\nremote = Path('remote')")
    return root


def running(clone, url, service="notion", table="", servers=None, folder=None):
    config = settings_with(folder := folder or clone.parent, servers, model_table("m", url, retries=0), table)
    return "run", clone / "tasks" / service, "--model", "m", "--out", folder / "run.jsonl", "--config", config


def signing(service="notion"):
    return in_turn(Answer(calls=[(f"{service}__sign", {})]), "Signed.")


def remote(clone):
    return [path.name for path in (clone / "remote").iterdir()]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def state_process(run):
    [found] = [one for one in psutil.Process(run.pid).children() if "state_program" in one.cmdline()[-1]]
    return found


def assert_no_key(*texts):
    assert not [key for key in KEYS for text in texts if key in text]


def test_notions_script_gets_the_page_and_no_key_is_shown(clone, scripted):
    (clone / ".mcp_env").write_text(VARIABLES, "utf-8-sig", newline="\r\n")
    model = scripted(signing())
    done = m3process(*running(clone, model.url), "--yes")
    [record] = records_in(clone.parent)
    assert record["passed"] and record["verification"]["output"] == "‹key› ‹key›\n" and not remote(clone)
    assert model.requests[0].messages[1]["content"] == "Sign it.\n\nAsk nothing."
    assert record["question"] == "Sign it." and record["turns"][1]["text"] == "Ask nothing."
    result = record["steps"][0]["calls"][0]["result"]
    assert "as ‹key›" in result and "SIGN_IN" in result and "GITHUB_TOKENS" not in result
    assert_no_key(done.stdout, done.stderr, json.dumps(record), model.requests[-1].text)
    assert "ARCHIVE every page in the Notion page “Our Hub”" in done.stderr


def test_githubs_prompt_names_the_repository_and_its_server_is_on_http(clone, scripted):
    port, model = free_port(), scripted(signing("github"))
    with serving([sys.executable, clone / "server.py", str(port)], port, clone.parent / "log"):
        env = {"GITHUB_SERVER": f"http://127.0.0.1:{port}/mcp"}
        m3inspect(*running(clone, model.url, "github"), "--yes", env=env)
    [record] = records_in(clone.parent)
    reply, repository = record["verification"]["output"].split()
    assert (record["passed"], record["environment"], reply, remote(clone)) == (
        True,
        ["github"],
        "Signed.",
        [],
    )
    assert model.requests[0].messages[1]["content"] == f"Work in {repository}.\n\nSign it.\n\nAsk nothing."
    assert_no_key(json.dumps(record))


def test_a_server_in_the_settings_replaces_the_clones_and_gets_its_configuration(clone, scripted):
    (clone / "src/agents.py").write_text("import absent")
    env = {"SIGN_IN": "as ${MCPMARK_KEY}", "STATE": "${MCPMARK_STATE}"}
    servers = {"notion": {"command": sys.executable, "args": [str(clone / "server.py")], "env": env}}
    assert m3json(*running(clone, scripted(signing()).url, servers=servers), "--yes")["passed"] == 1
    assert_no_key((clone.parent / "run.jsonl").read_text())


def test_naming_the_settings_is_no_consent_to_what_the_setup_destroys(clone, dead_url):
    (clone / "remote/precious").touch()
    (clone / "src/factory.py").write_text("open('ran', 'w')")
    said = m3inspect(*running(clone, dead_url, ""), code=2).stderr
    assert (
        "DELETE the GitHub repository our-org/Shop if it exists, or Shop in the token's own account" in said
    )
    assert "ARCHIVE every page in the Notion page “Our Hub”" in said and "--yes" in said
    assert remote(clone) == ["precious"] and not (clone / "ran").exists()
    assert_no_key(said)


def test_consent_ends_when_the_target_or_the_clones_code_changes(clone, monkeypatch):
    def digest():
        tasks = read_folders(clone / "tasks/github")
        [found] = manager_questions(tasks, clone_services(tasks, Settings()))
        return found

    digests = [digest(), digest()]
    monkeypatch.setenv("GITHUB_EVAL_ORG", "another")
    digests.append(digest())
    (clone / "src/more.py").touch()
    assert digests[0] == digests[1] and len({*digests, digest()}) == 3


def test_only_the_chosen_services_without_a_setup_of_their_own_are_the_clones(clone):
    def chosen(name, **table):
        found = clone_services(read_folders(clone / "tasks" / name), Settings.read({"mcpmark": table}))
        return [service.name for service in found.values()]

    (clone / "tasks/notion").rename(clone / "tasks/postgres")
    (clone / "tasks/supabase").symlink_to("postgres")
    assert chosen("postgres") == [] and chosen("postgres", services=["postgres"]) == ["postgres"]
    assert chosen("supabase") == ["supabase"] and chosen("github") == ["github"]
    (clone / "tasks/github/easy/github/sign/meta.json").write_text('{"mcp": "github", "setup": "true"}')
    assert chosen("github") == []


def test_what_the_clone_lacks_is_named_before_anything_is_destroyed(clone, dead_url):
    (clone / "remote/precious").touch()
    (clone / ".mcp_env").write_text(f"GITHUB_TOKENS={GITHUB_KEY}")
    (clone / "tasks/github/easy/github/sign/verify.py").write_text("import absent")
    said = m3inspect(*running(clone, dead_url, ""), "--yes", code=2).stderr
    assert "needs EVAL_NOTION_API_KEY in" in said and "a script imports absent" in said
    said = m3inspect(*running(clone, dead_url, table="[mcpmark]\npython = 'other'"), "--yes", code=2).stderr
    assert f"{clone.parent}/other: no such file" in said and remote(clone) == ["precious"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("setup-fails", "the key ‹key› was refused"), ("setup-waits", "did not end within 3 s")],
)
def test_a_trial_lost_to_the_setup_is_no_failure(clone, scripted, fault, cause):
    (clone / fault).touch()
    model, table = scripted(signing()), "[mcpmark]\ntimeout = 3" * (fault == "setup-waits")
    said = m3inspect(*running(clone, model.url, table=table), "--yes", code=3).stderr
    [record] = records_in(clone.parent)
    assert cause in record["harness_error"] and "passed" not in record and not model.requests
    assert not remote(clone)
    assert_no_key(said)


def test_a_script_that_hangs_fails_and_a_failed_cleanup_is_reported(clone, scripted):
    (clone / "tasks/notion/easy/notion/sign/verify.py").write_text("import time; time.sleep(600)")
    (clone / "verify-is-brief").touch()
    (clone / "cleanup-fails").touch()
    said = m3inspect(*running(clone, scripted(signing()).url), "--yes").stderr
    [record] = records_in(clone.parent)
    assert record["passed"] is False and "did not end" in record["verification"]["output"]
    assert "something may be left in notion: ‹key› may not delete" in said


def test_trials_take_turns_even_in_two_runs(clone, scripted):
    (other := clone.parent / "other").mkdir()
    model, options = scripted(signing()), ("--yes", "--trials", 2, "--jobs", 4, "--json")
    with subprocess.Popen(command(*running(clone, model.url, folder=other), *options), stdout=-1) as process:
        wait_until(lambda: remote(clone))
        assert json.loads(m3inspect(*running(clone, model.url), *options).stdout)["passed"] == 2
        assert json.load(process.stdout)["passed"] == 2


@pytest.mark.parametrize(
    ("moment", "number", "victims"),
    [
        ("attempt", signal.SIGINT, "run"),
        ("attempt", signal.SIGKILL, "both"),
        ("setup", signal.SIGTERM, "both"),
        ("setup", signal.SIGKILL, "run"),
        ("verify", signal.SIGTERM, "run"),
        ("verify", signal.SIGKILL, "run"),
    ],
)
def test_a_killed_run_leaves_no_state_or_process(clone, scripted, own_tmp, moment, number, victims):
    model = scripted(lambda request: Answer("Done.", delay=600 * (moment == "attempt")))
    script = "import time; open('verifying', 'w'); time.sleep(600)"
    (clone / "tasks/notion/easy/notion/sign/verify.py").write_text(script)
    if moment == "setup":
        (clone / "setup-waits").touch()
    reached = {
        "setup": lambda: remote(clone),
        "attempt": lambda: model.requests,
        "verify": (clone / "verifying").exists,
    }
    env = os.environ | {"TMPDIR": str(own_tmp)}
    # A shell's background job ignores Ctrl-C, and so would the run.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command(*running(clone, model.url), "--yes"), env=env, preexec_fn=heed_ctrl_c
    ) as run:
        wait_until(reached[moment])
        assert remote(clone)
        for process in [state_process(run), run] if victims == "both" else [run]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        (clone / "setup-waits").unlink(missing_ok=True)
    assert number == signal.SIGKILL or not remote(clone)
    wait_until(lambda: not processes_using(own_tmp))
    assert not remote(clone) and not list(own_tmp.iterdir())


@pytest.mark.parametrize("moment", ["setup", "attempt"])
def test_a_killed_state_process_loses_the_trial(clone, scripted, moment):
    killed = clone / "killed"
    model = scripted(lambda request: wait_until(killed.exists) or "Done.")
    if moment == "setup":
        (clone / "setup-waits").touch()
    with subprocess.Popen(command(*running(clone, model.url), "--yes"), stderr=-1, text=True) as run:
        wait_until(lambda: remote(clone) if moment == "setup" else model.requests)
        state_process(run).kill()
        killed.touch()
        said = run.stderr.read()
    [record] = records_in(clone.parent)
    assert "its state manager was ended" in record["harness_error"] and "passed" not in record
    assert bool(remote(clone)) == ("something may be left in notion" in said) == (moment == "setup")
