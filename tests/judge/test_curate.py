import json

import pytest

import inspector
from inspector.formats.native.m3bench import to_trajectory
from inspector.gold.curation import CurationChange, curated_layout, take_sound_changes
from tests.endpoints import Answer, in_turn, model_table
from tests.mcp_servers import settings_with
from tests.support import call, m3inspect, m3json, record, write
from tests.tui.driver import driven

RAW = record(
    call("p/crop", "Saved.", input_path="in.png", output_path="a.png"),
    call("p/read", "code 4471", path="a.png"),
    call("w/weather", "mild", city="Oslo"),
    call("c/find", "Tea", code="4471"),
    call("p/blur", "Saved.", input_path="in.png", output_path="a.png"),
)


@pytest.mark.parametrize(
    ("proposed", "objections", "steps"),
    [
        (["3"], [""], [[0], [1], [3], [4]]),
        (["9z"], ["there is no call 9z"], None),
        (["1"], ["call 2 needs a.png from call 1"], None),
        (["2"], ["call 4 needs 4471 from call 2"], None),
        (["2", "4"], ["", ""], [[0], [2], [4]]),
        ([[2, 3]], [""], [[0], [1, 2], [3], [4]]),
        ([[1, 2]], ["call 2 needs a.png from call 1"], None),
        ([[2, 3], [3, 4]], ["", "call 4 needs 4471 from call 2"], [[0], [1, 2], [3], [4]]),
        ([[1, 3]], ["another step lies between them"], None),
        ([[5, 6]], ["these are not several of its steps"], None),
        (["3", "4", [2, 5]], ["", "", "call 5 writes a.png, which call 2 uses"], [[0], [1], [4]]),
    ],
)
def test_a_proposal_is_checked_against_the_resource_graph(proposed, objections, steps):
    raw = to_trajectory(RAW)
    cuts = [
        CurationChange(kind="drop", call=one, reason="")
        if isinstance(one, str)
        else CurationChange(kind="merge", steps=one, reason="")
        for one in proposed
    ]
    changes = take_sound_changes(raw, cuts)
    assert [change.objection for change in changes] == objections
    assert curated_layout(raw, changes) == (steps or [[n] for n in range(5)])


def test_without_a_model_rules_curate_and_never_touch_what_is_there(tmp_path):
    good, bad = call(result="7"), call("s/b", "Error: no")
    run = write(
        tmp_path / "run.jsonl", record(bad, good, good, final_reply="7"), record(bad, id="u", final_reply="?")
    )
    out = write(tmp_path / "out.jsonl", record(id="mine"))
    before = out.read_bytes()
    report = m3json("curate", run, "--out", out)
    assert ([one["label"] for one in report["candidates"]], list(report["left_out"])) == (
        ["rules-labelled"],
        ["u"],
    )
    assert out.read_bytes().startswith(before)
    assert json.loads(out.read_text().splitlines()[1])["steps"] == record(good)["steps"]
    m3inspect("edit", out, "--task", "t", "--refuse", "2")
    assert m3json("curate", run, "--out", out)["candidates"] == []
    assert json.loads(out.read_text().splitlines()[1])["steps"] == record(good, good)["steps"]


@pytest.mark.mcp
async def test_from_run_through_curate_and_verifying_to_score(tmp_path, scripted):
    def calculate(expression):
        return Answer(calls=[("math__calculate", {"expression": expression})])

    agent = scripted(in_turn(*map(calculate, ["6 *", "6 * 7", "5 * 5", "1 + 1", "42 + 25"]), "It is 67."))
    proposal = {
        "solved": True,
        "reason": "Right.",
        "drop": [{"call": 4, "reason": "Unused."}, {"call": "7", "reason": "Invented."}],
        "merge": [{"steps": [2, 3], "reason": "Independent."}, {"steps": [3, 5], "reason": "Wrong."}],
        "add": [{"name": "math/invented"}],
    }
    curator = scripted(lambda _: f"Here:\n```json\n{json.dumps(proposal)}\n```")
    tables = '[judge]\nmodels = ["c"]', model_table("a", agent.url), model_table("c", curator.url)
    settings_with(tmp_path, None, *tables, toolbox=["math"])
    tasks = write(tmp_path / "tasks.jsonl", {"id": "t", "question": "Six sevens plus five fives?"})
    run, gold = tmp_path / "run.jsonl", tmp_path / "candidates.jsonl"
    m3inspect("run", tasks, "--model", "a", "--out", run, "--yes")
    [found] = m3json("curate", run, "--out", gold, "--yes")["candidates"]
    assert (found["label"], [change["taken"] for change in found["changes"]]) == (
        "model-labelled",
        [True, True, False, True, False],
    )
    assert m3json("review", gold)["unreviewed"] == 1

    async with driven(gold, size=(100, 36)) as app:
        assert all(
            part in app.text for part in ("model-labelled by c", "✗ dropped", "call 5 needs 42 from call 2")
        )
        await app.press("down", "space")
        await app.see("[refused] drop 4")
        await app.press("down", "space")
        await app.see("there is no call 7")
        await app.press("v", "ctrl+s")
        await app.press("enter")
        await app.see("Saved 1 task")
    [task] = inspector.read(gold)
    assert [[c.arguments["expression"] for c in step.calls] for step in task.steps] == [
        ["6 * 7", "5 * 5"],
        ["1 + 1"],
        ["42 + 25"],
    ]
    assert m3json("review", gold)["verified"] == 1
    total = m3json("score", run, "--gold", gold)["aggregate"]
    assert (total["recall"], total["precision"]) == (1, 0.8)


def test_an_attempt_that_failed_its_check_is_unsolved_whatever_the_judge_says(tmp_path, scripted):
    server = scripted(lambda request: json.dumps({"solved": True, "reason": "It looks fine."}))
    config = settings_with(tmp_path, None, model_table("m", server.url))
    short = record(call(result="7"), trial=1, passed=False, final_reply="8")
    long = record(call(result="7"), call("s/b", "9"), trial=2, passed=True, final_reply="7")
    run = write(tmp_path / "run.jsonl", short, long, short | {"id": "u"})
    arguments = "curate", run, "--model", "m", "--config", config, "--out"
    report = m3json(*arguments, tmp_path / "a.jsonl")
    assert len(report["candidates"]) == len(server.requests) == 1
    assert list(report["left_out"].values()) == ["its check failed"] * 2
    kept = m3json(*arguments, tmp_path / "b.jsonl", "--unsolved")["candidates"]
    assert [one["solved"] for one in kept] == [True, False] and "check failed" in kept[1]["reason"]
    for name in "ab":
        assert next(iter(inspector.read(tmp_path / f"{name}.jsonl"))).final_reply == "7"
