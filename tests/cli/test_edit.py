import json

import pytest

from tests.support import call, m3inspect, m3json, record, replacing_editor, write

A, B, C = (call(f"s/{name}") for name in "abc")


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "gold.jsonl", record([A, B], C, num_step=2))


@pytest.mark.parametrize(
    ("arguments", "steps"),
    [
        ("--delete 2", [[A, B]]),
        ("--move 1a 2", [B, [A, C]]),
        ("--move 1b 3", [A, C, B]),
        ("--split 1b", [A, B, C]),
        ("--merge 1", [[A, B, C]]),
        ("--replace s/b s/c", [[A, C], C]),
    ],
)
def test_calls_and_steps_change_and_are_renumbered(gold, offline, arguments, steps):
    m3inspect("edit", gold, "--task", "t", *arguments.split(), env=offline)
    assert json.loads(gold.read_text()) == record(*steps, num_step=len(steps))


def test_a_dry_run_shows_the_diff_and_how_scores_and_ranks_would_move(gold, tmp_path):
    original = gold.read_bytes()
    runs = write(tmp_path / "full.jsonl", record([A, B], C)), write(tmp_path / "short.jsonl", record([A, B]))
    arguments = "edit", gold, "--task", "t", "--delete", "2", "--dry-run", "--run", *runs
    effect = {one["run"]: one for one in m3json(*arguments)["effect"]}
    assert [
        (effect["short"][when]["recall"], effect["short"][when]["rank"]) for when in ("before", "after")
    ] == [(2 / 3, 2), (1, 1)]
    printed = m3inspect(*arguments).stdout
    assert '"name": "s/c"' in printed and "2→1" in printed
    assert (gold.read_bytes(), (tmp_path / "gold.jsonl.review").exists()) == (original, False)


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("[{", "not valid JSON"),
        ('{"op": "remove"}', "a patch should be a list"),
        (
            '[{"op": "remove", "path": "/question"}, {"op": "remove", "path": "/no"}]',
            "operation 2 (remove /no)",
        ),
        ('[{"op": "test", "path": "/num_step", "value": 9}]', "operation 1 (test /num_step)"),
        ('[{"op": "replace", "path": "/steps", "value": 5}]', "`steps` should be a list"),
        ('[{"op": "remove", "path": "/steps"}]', "no `steps`"),
        ('[{"op": "replace", "path": "", "value": []}]', "should be an object"),
        ('[{"op": "replace", "path": "/id", "value": "u"}]', "`id` and `trial` cannot change"),
        ('[{"op": "replace", "path": "/steps/0/calls/0/name", "value": " "}]', "the name of a tool"),
        ('[{"op": "replace", "path": "/steps/0/calls/0/arguments", "value": [1]}]', "should be an object"),
    ],
)
def test_an_invalid_patch_is_refused_with_its_cause(gold, patch, cause):
    original = gold.read_bytes()
    assert cause in m3inspect("edit", gold, "--task", "t", "--patch", "-", input=patch, code=2).stderr
    assert gold.read_bytes() == original


def test_a_patch_is_applied_however_it_was_saved_and_undo_refuses_to_lose_later_work(gold, tmp_path):
    (tmp_path / "p.json").write_text(
        '[{"op": "add", "path": "/final_reply", "value": "茶"}]', encoding="utf-16"
    )
    m3inspect("edit", gold, "--task", "t", "--patch", tmp_path / "p.json")
    assert json.loads(gold.read_bytes())["final_reply"] == "茶"
    gold.write_bytes(later := gold.read_bytes().replace(b"What", b"Who"))
    assert "changed after the last save" in m3inspect("edit", gold, "--undo", code=2).stderr
    assert gold.read_bytes() == later


def test_text_that_the_editor_left_invalid_is_kept(gold, tmp_path):
    def edit(word, code):
        env = replacing_editor(tmp_path, "What", word)
        return m3inspect("edit", gold, "--task", "t", "--editor", env=env, code=code)

    edit("Who", 0)
    assert json.loads(gold.read_text())["question"] == "Who now?"
    gold.write_text(gold.read_text().replace("Who", "What"))
    message = edit('a "quote', 2).stderr
    [kept] = tmp_path.glob("m3inspect-*.json")
    assert ("at line 3" in message, str(kept) in message, 'a "quote' in kept.read_text()) == (
        True,
        True,
        True,
    )
