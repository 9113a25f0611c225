import json
import subprocess

import pytest

from tests.support import call, m3inspect, m3json, program, record, replacing_editor, write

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
        ("--delete-step 1", [C]),
        ("--set 2 n 1", [[A, B], call("s/c", n=1)]),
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


def test_the_effect_ranks_by_right_attempts_too_and_says_when_the_runs_tasks_differ(tmp_path):
    def order(number, id="t"):
        return record(call("s/cancel_order", order_id=number), id=id)

    gold = write(tmp_path / "gold.jsonl", order("A1001"), order("B7", "u"))
    runs = (
        write(tmp_path / "old.jsonl", order("A1001"), order("B7", "u")),
        write(tmp_path / "new.jsonl", order("A1002")),
    )
    change = "--task", "t", "--set", "1", "order_id", "A1002", "--dry-run", "--encoder", "lexical"
    arguments = "edit", gold, *change, "--run", *runs
    assert [
        (one["run"], *((one[when]["right"], one[when]["right_rank"]) for when in ("before", "after")))
        for one in m3json(*arguments)["effect"]
    ] == [("new", (0, 2), (1, 1)), ("old", (1, 1), (0.5, 2))]
    printed = " ".join(m3inspect(*arguments).stdout.split())
    assert "new 1.00 +1 2→1" in printed and "The runs have different tasks." in printed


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


def test_undo_with_a_task_takes_back_that_task_alone(tmp_path):
    gold = write(tmp_path / "gold.jsonl", *(record(call(city="Oslo"), id=name) for name in "abc"))
    original = gold.read_bytes()
    m3inspect("edit", gold, "--replace", "Oslo", "Bergen")
    assert m3json("edit", gold, "--undo", "--task", "b")["changed"] == ["b"]
    assert ["Oslo" in line for line in gold.read_text().splitlines()] == [False, True, False]
    history = m3inspect("edit", gold, "--history", "--task", "b").stdout
    assert 'call 1: city "Oslo" → "Bergen"' in history and "undone" in history
    assert m3json("edit", gold, "--undo")["changed"] == ["a", "c"]
    assert gold.read_bytes() == original


def test_earlier_saves_can_be_undone_after_the_last_was_reverted_with_git(gold, tmp_path):
    def git(*arguments):
        identity = "-c", "user.name=t", "-c", "user.email=t@example.org"
        subprocess.run([program("git"), *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    original = gold.read_bytes()
    m3inspect("edit", gold, "--task", "t", "--delete", "2")
    git("init")
    git("add", gold.name)
    git("commit", "-m", "first save")
    m3inspect("edit", gold, "--task", "t", "--split", "1b")
    git("checkout", gold.name)
    m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == original


def test_a_chosen_save_is_undone_while_later_ones_stay(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(A, B, id="a"), record(A, B, id="b"))
    for task in "ab":
        m3inspect("edit", gold, "--task", task, "--delete", "2")
    first = m3json("edit", gold, "--history")[0]["save"]
    m3inspect("edit", gold, "--undo", "--save", first[:8])
    assert [len(json.loads(line)["steps"]) for line in gold.read_text().splitlines()] == [2, 1]


def test_moved_values_keep_their_text(tmp_path):
    moved = r'{"name":"v","arguments":{"f":1e400,"g":1.10,"h":3.14159265358979323846,"i":"\u00e9\/"}}'
    gold = tmp_path / "gold.jsonl"
    gold.write_text(
        '{"id":"a","steps":[{"calls":[{"name":"t"}]},{"calls":[{"name":"u"},MOVED]}]}\n'.replace(
            "MOVED", moved
        )
    )
    m3inspect("edit", gold, "--task", "a", "--move", "2b", "1")
    assert '{"name":"t"},' + moved in gold.read_text()


def test_replace_finds_text_that_is_escaped_within_a_string_of_json(tmp_path):
    escaped = {"name": "s/t", "arguments": json.dumps({"city": "café"})}
    gold = write(tmp_path / "gold.jsonl", record(escaped, id="a"), record(call(city="café"), id="b"))
    assert m3json("edit", gold, "--replace", "café", 'the "bar"')["changed"] == ["a", "b"]
    written = json.loads(gold.read_text().splitlines()[0])["steps"][0]["calls"][0]["arguments"]
    assert json.loads(written) == {"city": 'the "bar"'}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--task t --delete 2 --type x", "--type needs --replace"),
        ("--task t --delete 2 --save 1", "--save needs --undo"),
        ("--replace a b --type x", "no task has the type x"),
        ("--carry", "--carry needs --task"),
        ("--task t --optional 2/limit", "call 2 has no argument limit"),
        ("--reads s/none", "neither the gold nor a --run calls s/none"),
        ("--task t --delete-step 3", "there is no step 3"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(gold, arguments, cause):
    assert cause in m3inspect("edit", gold, *arguments.split(), code=2).stderr


def test_each_mark_takes_a_mistake_away_and_leaves_the_official_scores(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(call("s/book", city="Oslo", seat="1A"), call("s/send_note")))
    run = write(tmp_path / "run.jsonl", record(call("s/book", city="Bergen"), call("s/update_view", id=1)))
    original, scores = gold.read_bytes(), m3json("score", run, "--encoder", "lexical")
    for mark, left in [
        ("--optional 1/seat", 3),
        ("--accept 1", 2),
        ("--optional 2", 1),
        ("--reads s/update_view", 0),
    ]:
        done = m3json("edit", gold, "--task", "t", *mark.split(), "--encoder", "lexical", "--run", run)
        assert len(m3json("diagnose", run)["attempts"][0]["mistakes"]) == left
    assert done["attempts"] == [{"run": "run", "id": "t", "trial": None, "before": "wrong", "after": "right"}]
    assert m3json("score", run, "--encoder", "lexical") == scores
    for _ in range(4):
        m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == original


def test_gold_that_a_foreign_run_holds_is_edited_in_a_copy(m3bench, tmp_path):
    run = m3bench.parent / "runs" / "tau2" / "opus-4.6-distyl_airline.json.gz"
    accept = "edit", run, "--task", "33", "--accept", "5", "--encoder", "lexical"
    assert "opus-4.6-distyl_airline-gold.jsonl`" in m3inspect(*accept, code=2).stderr
    m3inspect(*accept, "--out", copy := tmp_path / "gold.json")
    assert m3json("diagnose", run, "--gold", copy, "--task", "33")["counts"]["right"] == 1
    assert f"`m3inspect edit {copy}`" in m3inspect(*accept, "--out", copy, code=2).stderr
    m3inspect("edit", copy, "--undo")
    assert m3json("diagnose", run, "--gold", copy) == m3json("diagnose", run)
