"""Edits, fixes, undos, exports and runs keep values that only look like secrets, and lose no true one."""

import json
import shutil
from functools import partial

import pytest
from PIL import Image

from inspector.core.trajectory import Call, Key
from inspector.formats.opening import open_run
from inspector.gold.candidates import add_candidates
from inspector.gold.carrying.carry import take_rerun
from inspector.gold.edits.edit_operations import merge_steps
from inspector.images.roots import Roots
from tests.endpoints import Answer, in_turn, model_table
from tests.made_up_secrets import NO_SECRETS, SECRETS, made_up
from tests.support import ROOT, call, m3inspect, m3json, record, write

ADDRESS = NO_SECRETS[0]["token"]
KEY = SECRETS["google"][1]
TASKS = [
    record(call(password="FakePass123"), id="signup", question="Add ann with the password FakePass123."),
    record(call(**NO_SECRETS[0]), id="coin", question=f"Send the token {ADDRESS}."),
    record(call(**NO_SECRETS[1]), id="object"),
    record(call(**NO_SECRETS[2]), id="name"),
    record(call(content=NO_SECRETS[6]), id="code"),
    record(call(url="postgresql://app:postgres16@db/shop"), call(container="postgres16"), id="database"),
    record(
        call("s/login", f'{{"access_token": "{(TOKEN := made_up())}"}}'), call(access_token=TOKEN), id="login"
    ),
]


@pytest.fixture
def gold(tmp_path, monkeypatch):
    monkeypatch.setenv("M3INSPECT_STATE_DIR", str(tmp_path / "state"))
    return write(tmp_path / "set" / "gold.jsonl", *TASKS)


def elsewhere(gold):
    """The environment of a colleague who has the gold and its history, and nothing else."""
    return {"M3INSPECT_STATE_DIR": str(gold.parent.parent / "other state")}


def shared_text(gold):
    return "".join(path.read_text() for path in gold.parent.rglob("*") if path.is_file())


@pytest.mark.parametrize("task", [task["id"] for task in TASKS])
def test_anyone_can_undo_the_deletion_of_a_step(gold, task):
    original = gold.read_bytes()
    m3inspect("edit", gold, "--task", task, "--delete-step", 1)
    assert gold.read_bytes() != original
    m3inspect("edit", gold, "--undo", env=elsewhere(gold))
    assert gold.read_bytes() == original


def test_a_safe_fix_touches_only_keys_and_only_who_made_it_can_undo_it(gold):
    other = made_up(32, "0123456789abcdef")
    write(gold, *TASKS, record(call(url=f"https://example.org/?key={KEY}&n=1", api_key=other), id="map"))
    original = gold.read_bytes()
    m3inspect("lint", gold, "--fix", code=1)
    fixed = original.replace(KEY.encode(), b"REDACTED").replace(other.encode(), b"REDACTED")
    assert gold.read_bytes() == fixed
    assert KEY not in shared_text(gold) and other not in shared_text(gold)
    kept = [*(gold.parent.parent / "state" / "secrets").iterdir()]
    assert [path.stat().st_mode & 0o077 for path in kept] == [0, 0]

    refusal = m3inspect("edit", gold, "--undo", env=elsewhere(gold), code=2).stderr
    assert "removed a secret from task map" in refusal and gold.read_bytes() == fixed
    m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == original


def test_lint_only_warns_of_a_guess_and_is_silent_on_what_the_task_supplies(gold):
    found = [(one["id"], one["severity"], one["fix"]["safe"]) for one in m3json("lint", gold, code=1)]
    assert found == [("database", "warning", False), *[("login", "error", False)] * 2]


def test_a_fix_is_not_made_where_its_secret_cannot_be_kept(gold, tmp_path):
    original = write(gold, record(call(key=KEY))).read_bytes()
    (tmp_path / "file").touch()
    m3inspect("lint", gold, "--fix", env={"M3INSPECT_STATE_DIR": str(tmp_path / "file")}, code=2)
    assert gold.read_bytes() == original


def test_a_secret_that_the_release_removed_is_not_undone_to_a_mask(tmp_path):
    gold = shutil.copytree(ROOT / "tests/released/team", tmp_path / "team") / "gold.jsonl"
    before = gold.read_bytes()
    assert "did not keep it" in m3inspect("edit", gold, "--undo", code=2).stderr
    assert gold.read_bytes() == before


def test_a_changed_password_is_shown_and_makes_its_result_stale_but_a_redacted_key_does_not(gold):
    write(gold, record(call("s/login", "Welcome", password="first-pass1", key=KEY)))
    m3inspect("lint", gold, "--fix")
    assert m3json("lint", gold, "--rule", "stale-value") == []
    said = m3inspect("edit", gold, "--task", "t", "--set", "1", "password", "other-pass2").stdout
    assert "first-pass1" in said and "other-pass2" in said
    assert len(m3json("lint", gold, "--rule", "stale-value")) == 1


def test_a_rerun_stores_its_result_as_it_came(gold):
    result = json.dumps([NO_SECRETS[0], SECRETS["json text"][0]])
    file = open_run(write(gold, record(call(result="old"))))
    [change] = take_rerun(file, Key("t"), 0, Call(name="s/tool", result=result)).edit.changes
    assert json.loads(change.after[0])["steps"][0]["calls"][0]["result"] == result


def test_right_attempts_are_right_against_the_export_and_doubtful_records_are_named_first(gold, tmp_path):
    tasks = [*TASKS, record(call(key=KEY, n=1.5), id="map"), record(call(result="Error: no"), id="broken")]
    gold.write_text(write(gold, *tasks).read_text().replace("1.5", "1.50"))
    for task in tasks:
        m3inspect("review", gold, "--task", task["id"], "--verdict", "verify")
    said = m3inspect("review", gold, "--export", tmp_path / "export.jsonl").stderr
    assert said.index("key or token, in login, map") < said.index("errors in broken") < said.index("Wrote 9")
    assert (tmp_path / "export.jsonl").read_bytes() == gold.read_bytes()
    run = write(tmp_path / "run.jsonl", *TASKS)
    found = m3json("diagnose", run, "--gold", tmp_path / "export.jsonl")["attempts"]
    assert [one["status"] for one in found] == ["right"] * len(TASKS)


@pytest.mark.mcp
def test_a_run_is_stored_as_made_and_replays(tmp_path, scripted):
    arguments = {"output_path": "a.txt", "content": "SHOP-1234 https://example.org/?key=reports/2024/q3.pdf"}
    answers = Answer(calls=[("files__write_text", arguments)]), Answer("Filed under SHOP-1234.")
    model = model_table("m", scripted(in_turn(*answers)).url)
    (tmp_path / "m3inspect.toml").write_text(f'toolbox = ["files"]\n{model}')
    task = record(call("files/write_text", **arguments), question="File SHOP-1234.")
    write(tmp_path / "gold.jsonl", task)
    here = partial(m3inspect, cwd=tmp_path, env={"JIRA_ISSUE_KEY": "SHOP-1234"})
    here("run", "gold.jsonl", "--model", "m", "--out", "run.jsonl", "--yes")
    stored = open_run(tmp_path / "run.jsonl").trajectory(Key("t"))
    assert (stored.question, stored.calls[0].arguments) == (task["question"], arguments)
    assert not stored.calls[0].is_error
    here("diagnose", "run.jsonl", "--fail-under", "right=1")
    here("replay", "run.jsonl", "--yes")


def test_a_candidate_keeps_its_own_image_where_another_has_the_same_name(tmp_path):
    for folder, colour in (("a", "red"), ("b", "blue")):
        (tmp_path / "run" / folder).mkdir(parents=True)
        Image.new("RGB", (4, 4), colour).save(tmp_path / "run" / folder / "shot.png")
    out = tmp_path / "out" / "gold.jsonl"
    records = [record(call(), id=folder, image=f"{folder}/shot.png") for folder in "ab"]
    add_candidates(records, out, Roots([tmp_path / "run" / "run.jsonl"]), "tester")
    for folder in "ab":
        [image] = open_run(out).trajectory(Key(folder)).images
        assert (
            Roots([out]).resolve(image).path.read_bytes()
            == (tmp_path / "run" / folder / "shot.png").read_bytes()
        )


def test_merged_steps_keep_the_lists_and_texts_of_both():
    task = record(call("s/a"), call("s/b"))
    task["steps"][0] |= {"images": ["a.png"], "thought": "One.", "note": None}
    task["steps"][1] |= {"images": ["b.png"], "thought": "Two.", "note": "Kept."}
    [step] = merge_steps(0, task)["steps"]
    assert (step["images"], step["thought"], step["note"]) == (["a.png", "b.png"], "One.\n\nTwo.", "Kept.")


def test_a_password_with_escapes_comes_back_in_each_of_its_spellings(gold):
    arguments = SECRETS["password with a quotation mark"][0]
    original = write(gold, record(call(**arguments), call(result=json.dumps(arguments)))).read_bytes()
    patch = [{"op": "replace", "path": "/steps/0/calls/0/arguments/password", "value": "REDACTED"}]
    (file := gold.with_name("patch.json")).write_text(json.dumps(patch))
    m3inspect("edit", gold, "--task", "t", "--patch", file)
    m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == original
