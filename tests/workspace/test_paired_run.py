import json

import pytest

import inspector
from inspector.workspace.workspace import Workspace
from tests.formats import logs
from tests.support import call, m3inspect, pair, record, write
from tests.tui.driver import driven


def scored(run, *options):
    done = m3inspect("score", run, "--json", "--encoder", "lexical", *options)
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize("spelling", ["mcp__fs__read_file", "read_file", "fs.readFile", "fs_read-file"])
def test_another_spelling_of_a_tool_is_noticed_and_changes_no_score(tmp_path, spelling):
    run = pair(tmp_path, record(call("fs/read_file")), record(call(spelling)))
    with pytest.warns(inspector.InspectorWarning, match=rf'\[aliases\].*"{spelling}" = "fs/read_file"'):
        scores = inspector.score(run)
    assert (scores["aggregate"]["recall"], scores["aliases"], scores["paired_by"]) == (0, {}, "id")


@pytest.mark.parametrize("calls", [[call("web/read")], [call("fs/read"), call("read")]])
def test_a_wrong_tool_is_not_taken_for_a_spelling(tmp_path, calls):
    assert Workspace.open([pair(tmp_path, record(call("fs/read")), record(calls))]).warnings() == []


def test_one_stray_name_among_many_right_ones_is_the_model_s_mistake(tmp_path):
    right = [call(f"fs/{name}") for name in "abc"]
    run = pair(tmp_path, record(right, call("fs/read")), record(right, call("read")))
    assert Workspace.open([run]).warnings() == []


def test_a_renamed_server_is_noticed_among_many_equal_names(tmp_path):
    def tasks(server):
        return [
            record([call(f"fs/{n}") for n in "abcde"], call(f"{server}/detect"), id=task) for task in "xy"
        ]

    write(tmp_path / "gold.jsonl", *tasks("dino"))
    run = write(tmp_path / "run.jsonl", *tasks("yolo"))
    [warning] = Workspace.open([run]).warnings()
    (tmp_path / "m3inspect.toml").write_text("[aliases]\n" + warning.rpartition("m3inspect.toml: ")[2])
    scores, said = scored(run)
    assert (scores["aggregate"]["recall"], scores["aliases"]) == (1, {"yolo/detect": "dino/detect"})
    assert "spell" not in said


def test_a_server_that_the_run_uses_too_was_not_renamed(tmp_path):
    write(tmp_path / "gold.jsonl", *(record(call("wiki/search"), call("wiki/page"), id=t) for t in "xy"))
    run = write(tmp_path / "run.jsonl", *(record(call("web/search"), call("wiki/page"), id=t) for t in "xy"))
    assert Workspace.open([run]).warnings() == []


@pytest.mark.parametrize("alias", ['read = "fs/read"', '"fs/read" = "read"', 'read = "r"\n"fs/read" = "r"'])
def test_an_alias_matches_the_calls_says_so_and_is_not_cached_beyond_itself(tmp_path, alias):
    run, settings = pair(tmp_path, record(call("fs/read")), record(call("read"))), tmp_path / "aliases.toml"
    settings.write_text(f'[aliases]\nunused = "x"\n{alias}')
    assert scored(run)[0]["aggregate"]["recall"] == 0
    scores, said = scored(run, "--config", settings)
    assert (scores["aggregate"]["recall"], scores["aliases"]) == (1, {"read": "fs/read"})
    assert "not the official" in said


def test_unshared_ids_are_an_error_until_questions_pair_them(tmp_path):
    asked = {"a": "Where is  it?", "b": "Same", "c": "Same", "d": "Other"}
    write(tmp_path / "gold.jsonl", *(record(call(id), id=id, question=text) for id, text in asked.items()))
    asked = {"1": "where is it?\n", "2": "Where is it?", "3": "Same", "4": "New"}
    run = write(
        tmp_path / "run.jsonl", *(record(call("a"), id=id, question=text) for id, text in asked.items())
    )
    assert "--pair-by question" in m3inspect("score", run, "--gold", tmp_path / "gold.jsonl", code=2).stderr
    scores, said = scored(run, "--pair-by", "question")
    [task] = scores["per_id"]
    assert (task["id"], task["recall"], len(task["trials"]), scores["paired_by"]) == ("a", 1, 2, "question")
    assert "2 trajectories paired with the gold by question" in said
    assert "several gold tasks ask the same: 3." in said


def test_an_id_that_is_shared_by_chance_does_not_pair_other_questions(tmp_path):
    write(tmp_path / "gold.jsonl", record(id=1, question="a"), record(id=2, question="b"))
    run = write(tmp_path / "run.jsonl", record(id=1, question="b"), record(id=2, question="c"))
    (tmp_path / "m3inspect.toml").write_text('pair_by = "question"')
    assert scored(run)[0]["left_out"] == {"gold": ["1"], "run": ["2 (unpaired)"]}


async def test_two_logs_of_one_task_align_with_each_other_and_the_app_says_how(tmp_path):
    run, gold = logs.save(tmp_path / "a.json", logs.chat()), logs.save(tmp_path / "b.json", logs.genai())
    async with driven(run, gold=gold, encoder="lexical") as app:
        await app.see("recall 1.00")
        await app.press(":warnings")
        await app.see("by order")
