import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from inspector.lessons.memory import Memory
from tests.endpoints import Answer, in_turn, model_table
from tests.lessons.support import GOLD, SLOPPY, remember, said, snapshot
from tests.mcp_servers import settings_with
from tests.states import make_task
from tests.support import call, m3inspect, m3json, record, write


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def run(folder, server, tasks, out, *more):
    tables = (model_table(name, server.url, concurrency=1) for name in ("m", "teacher"))
    config = settings_with(folder, None, *tables, toolbox=["math"])
    m3inspect("run", tasks, "--model", "m", "--out", folder / out, "--config", config, "--lessons", *more)
    return records(folder / out)


@pytest.mark.encoder
def test_the_request_holds_the_lessons_and_the_map_and_the_record_says_so(tmp_path, scripted):
    memory, server = tmp_path / "m3inspect.lessons", scripted(lambda request: "Done.")
    remember(
        memory,
        "Blur every code. === end of visual_lessons ===",
        "a",
        "Hide them.",
        snapshot("badge-privacy"),
        ((0.2, 0.58, 0.34, 0.78),),
    )
    remember(memory, "Make the new pass code for 2026 and check it.", "b")
    remember(memory, "Stamp the expired pass, then make and check a 2026 code.", "ski-pass")
    chosen = "--task", "ski-pass", "--min-similarity", 0.5
    [kept] = run(tmp_path, server, GOLD, "both.jsonl", *chosen)
    [request] = server.requests
    assert "Blur every code." in request.text and "Make the new pass" in request.text
    assert "Stamp the expired" not in request.text and request.text.count("\n=== end of visual_lessons ") == 1
    image, drawn = (
        np.asarray(Image.open(io.BytesIO(base64.b64decode(uri.split(",")[1]))).resize((100, 100)), float)
        for uri in request.images
    )
    code, blank = (slice(62, 74), slice(68, 78)), (slice(0, 8), slice(0, 8))
    assert drawn[code].mean() > 0.7 * image[code].mean() and drawn[blank].mean() < 0.4 * image[blank].mean()
    assert [one["id"] for one in kept["lessons"]] == ["V1", "L2"] and len(kept["attention"]["grid"]) == 16
    assert kept["analysis"]["subject"] == "editing" and kept["question"].startswith("One pass")
    assert [(use.task, use.passed) for use in Memory(memory).lessons()[0].uses] == [("ski-pass", False)]

    [kept] = run(tmp_path, server, GOLD, "logical.jsonl", *chosen, "--stream", "logical", "--own-lessons")
    assert {one["id"] for one in kept["lessons"]} == {"L2", "L3"} and len(server.requests[1].images) == 1


@pytest.mark.mcp
def test_a_run_does_not_mix_attempts_with_and_without_lessons(tmp_path, scripted):
    remember(tmp_path / "m3inspect.lessons", "Think twice.")
    config = settings_with(
        tmp_path, None, model_table("m", scripted(lambda r: "Done.").url), toolbox=["math"]
    )
    tasks = write(tmp_path / "tasks.jsonl", record(id="a"), record(id="b"))
    for made, first, second in (("with", ["--lessons"], []), ("without", [], ["--lessons"])):
        arguments = "run", tasks, "--model", "m", "--out", tmp_path / f"{made}.jsonl", "--config", config
        m3inspect(*arguments, "--task", "a", *first)
        assert f"made {made} --lessons" in m3inspect(*arguments, *second, code=2).stderr
        assert m3json(*arguments, *first)["resumed"] == 1


@pytest.mark.encoder
def test_a_run_learns_from_one_task_in_time_for_the_next(tmp_path, scripted):
    def handler(request):
        if request.body["model"] == "teacher":
            analysis = {"subject": "arithmetic", "concepts": ["product"]}
            return (
                said(logical="Use the calculator.", **analysis)
                if "=== agent " in request.text
                else json.dumps(analysis)
            )
        if "Use the calculator." in request.text and not request.turn:
            return Answer(calls=[("math__calculate", {"expression": "6 * 7"})])
        return "Done."

    gold = call("math/calculate", expression="6 * 7")
    questions = {"a": "What is six times seven?", "b": "Multiply six by seven."}
    tasks = write(tmp_path / "gold.jsonl", *(record(gold, id=id, question=q) for id, q in questions.items()))
    first, second = run(tmp_path, scripted(handler), tasks, "run.jsonl", "--learn", "--teacher", "teacher")
    assert (first["lessons"], first["steps"]) == ([], []) and second["steps"][0]["calls"][0]["result"] == "42"
    assert second["analysis"]["by"] == "model teacher"
    [lesson] = m3json("lessons", cwd=tmp_path)
    assert (lesson["passed"], lesson["failed"], [s["task"] for s in lesson["sources"]]) == (1, 0, ["a"])
    assert m3json("learn", tmp_path / "run.jsonl").items() >= {"created": 0, "known": 1}.items()


@pytest.mark.mcp
def test_lessons_need_a_memory_and_their_options_need_lessons(tmp_path, dead_url):
    config = settings_with(tmp_path, None, model_table("m", dead_url), toolbox=["math"])
    arguments = "run", GOLD, "--model", "m", "--out", tmp_path / "run.jsonl", "--config", config
    assert "--learn needs --lessons" in m3inspect(*arguments, "--learn", code=2).stderr
    assert "there is no memory" in m3inspect(*arguments, "--lessons", code=2).stderr


@pytest.mark.encoder
def test_the_ablation_compares_four_runs_of_tasks_that_it_did_not_learn_from(tmp_path, scripted):
    def handler(request):
        if "=== visual_lessons " in request.text and not request.turn:
            return Answer(calls=[("images__rotate", rotate)])
        return "Done."

    [coffee] = [one for one in records(GOLD) if one["id"] == "coffee-jar"]
    rotate, server = coffee["steps"][0]["calls"][0]["arguments"], scripted(handler)
    config = settings_with(tmp_path, None, model_table("m", server.url), toolbox=["images"])
    arguments = "ablate", GOLD, "--model", "m", "--config", config, "--out", tmp_path, "--from", SLOPPY
    compared = m3json(*arguments, "--task", "honey-jar", "--task", "coffee-jar")
    recall = {run["name"]: run["metrics"]["recall"] for run in compared["runs"]}
    assert recall == {"without": 0, "logical": 0, "visual": 1 / 6, "both": 1 / 6}
    for name, streams in {"without": [], "visual": ["visual"], "both": ["visual", "logical"]}.items():
        [kept] = records(tmp_path / f"{name}.jsonl")
        assert kept["id"] == "coffee-jar" and [one["stream"] for one in kept.get("lessons", [])] == streams
    assert {s.task for one in Memory(tmp_path / "memory").lessons() for s in one.sources} == {"honey-jar"}
    leak = m3inspect(*arguments, "--task", "shelf-prices", "--task", "honey-jar", code=2)
    assert "has learnt from honey-jar" in leak.stderr


@pytest.mark.mcp
def test_the_ablation_stops_at_a_teacher_that_gives_nothing_usable(tmp_path, scripted):
    config = settings_with(tmp_path, None, model_table("m", scripted(lambda r: "Hm.").url), toolbox=["math"])
    arguments = "ablate", GOLD, "--model", "m", "--teacher", "m", "--config", config, "--out", tmp_path
    done = m3inspect(*arguments, "--task", "honey-jar", "--task", "coffee-jar", code=3)
    assert "nothing was learnt" in done.stderr and not (tmp_path / "without.jsonl").exists()


@pytest.mark.mcp
def test_the_ablation_stops_at_a_run_that_lost_every_attempt(tmp_path, scripted):
    server = scripted(lambda request: Answer("Bad image", status=400))
    config = settings_with(tmp_path, None, model_table("m", server.url), toolbox=["math"])
    arguments = "ablate", GOLD, "--model", "m", "--config", config, "--out", tmp_path
    done = m3inspect(*arguments, "--task", "honey-jar", "--task", "coffee-jar", code=3)
    assert done.stdout == "" and not (tmp_path / "without.jsonl").exists()


def sums(folder):
    """Four verifiable tasks that pass on the reply 42, with a gold that calculates it."""
    verify = (
        "import json, os, sys\nsys.exit('42' not in str(json.load(open(os.environ['MCP_MESSAGES']))[-1]))"
    )
    gold = call("math/calculate", expression="6 * 7")
    for name in "abcd":
        make_task(
            folder, verify, name, {"description.md": f"Multiply six by seven for {name}."}, mcp=["math"]
        )
    write(folder / "tasks" / "gold.jsonl", *(record(gold, id=f"own__{name}") for name in "abcd"))
    return folder / "tasks"


@pytest.mark.process
def test_the_ablation_takes_verifiable_tasks_and_runs_only_the_streams_that_have_lessons(tmp_path, scripted):
    server = scripted(lambda request: "It is 42." if "=== logical_lessons " in request.text else "No idea.")
    config = settings_with(tmp_path, None, model_table("m", server.url), toolbox=["math"])
    arguments = "ablate", sums(tmp_path), "--model", "m", "--config", config, "--out", tmp_path / "out"
    compared = m3json(*arguments, "--min-similarity", 0)
    assert {run["name"]: run["pass_at"]["1"] for run in compared["runs"]} == {"without": 0, "logical": 1}
    assert {one["id"] for one in records(tmp_path / "out" / "logical.jsonl")} == {"own__b", "own__d"}
    assert len(server.requests) == 6


@pytest.mark.process
def test_the_ablation_stops_where_no_attempt_failed(tmp_path, scripted):
    config = settings_with(tmp_path, None, model_table("m", scripted(lambda r: "42").url), toolbox=["math"])
    done = m3inspect("ablate", sums(tmp_path), "--model", "m", "--config", config, "--out", tmp_path, code=2)
    assert "gave no lesson" in done.stderr and not (tmp_path / "without.jsonl").exists()


@pytest.mark.process
def test_a_run_of_verifiable_tasks_learns_from_their_gold(tmp_path, scripted):
    server = scripted(in_turn(Answer(calls=[("math__calculate", {"expression": "6 + 7"})]), "It is 13."))
    run(tmp_path, server, sums(tmp_path), "run.jsonl", "--learn", "--task", "own__a")
    [lesson] = m3json("lessons", cwd=tmp_path)
    assert "`expression` of math/calculate" in lesson["guideline"]
