import json

import pytest

from inspector.lessons.memory import Memory
from tests.endpoints import model_table
from tests.lessons.support import said
from tests.question_set import write_discs
from tests.support import m3inspect, m3json


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def tasks(tmp_path):
    return write_discs(tmp_path / "discs.tsv")


def options(folder, url, **values):
    """The settings name no server."""
    (config := folder / "m3inspect.toml").write_text(model_table("m", url, concurrency=1, **values))
    return "--model", "m", "--config", config


def test_a_question_is_sent_with_its_image_and_options_and_without_tools(tmp_path, tasks, scripted):
    server, out = (
        scripted(lambda request: 'Not {"name": "x", "arguments": {}} but \\boxed{C}'),
        tmp_path / "r.jsonl",
    )
    m3inspect("run", tasks, *options(tmp_path, server.url), "--out", out, "--task", "5", "--task", "6")
    first, _ = server.requests
    assert "tools" not in first.body and len(first.images) == 1 and "\\boxed{" in first.messages[0]["content"]
    assert first.text.endswith("Question: What colour are the discs?\nOptions:\nA. red\nB. green\nC. blue")
    assert not (tmp_path / "r.work").exists()
    found = m3json("diagnose", out, "--gold", tasks)["attempts"]
    assert [(one["id"], one["status"]) for one in found] == [("5", "right"), ("6", "wrong")]


def test_a_model_that_cannot_see_is_pointed_out(tmp_path, tasks, scripted):
    blind = options(tmp_path, scripted(lambda request: "2").url, vision=False)
    done = m3inspect("run", tasks, *blind, "--out", tmp_path / "r.jsonl", "--task", "0")
    assert "without their images" in done.stderr


@pytest.mark.encoder
def test_a_run_learns_from_wrong_answers_and_not_from_unread_ones(tmp_path, tasks, scripted):
    replies = iter(["I see 5.\n\\boxed{5}", "Three, less one.\n\\boxed{2}", "Let me\nthink", "\\boxed{1}"])
    server, ids = scripted(lambda request: next(replies)), [part for n in "0123" for part in ("--task", n)]
    out = tmp_path / "r.jsonl"
    m3inspect("run", tasks, *options(tmp_path, server.url), "--out", out, "--lessons", "--learn", *ids)
    lessons = Memory(tmp_path / "m3inspect.lessons").lessons()
    assert {one.stream: [s.task for s in one.sources] for one in lessons} == {
        "visual": ["0"],
        "logical": ["1"],
    }
    assert not any("tool" in one.guideline for one in lessons)
    assert ["count or read it" in one.text for one in server.requests] == [False, True, True, True]


@pytest.mark.encoder
def test_the_ablation_of_a_question_set_is_about_accuracy(tmp_path, tasks, scripted):
    def handler(request):
        if "=== agent " in request.text:
            return said(visual="Look at each disc in turn.")
        if "Look at each disc" not in request.text:
            return "\\boxed{B}" if "Options:" in request.text else "\\boxed{9}"
        return "\\boxed{C}" if "Options:" in request.text else "\\boxed{3}"

    arguments = (
        "ablate",
        tasks,
        *options(tmp_path, scripted(handler).url),
        "--teacher",
        "m",
        "--out",
        tmp_path / "a",
    )
    done = m3inspect(*arguments)
    assert done.stderr.count("gold tasks not in") == 1
    text = done.stdout
    assert "Ranking by right" in text and "recall" not in text and "alignment" not in text
    assert " calls" not in text
    compared = m3json(*arguments)
    # Of the held-out 1, 3, 5 and 7, the answers are 3, 1, C and A.
    right = {run["name"]: run["right"] for run in compared["runs"]}
    assert compared["by"] == "right" and right == {"without": 0, "visual": 0.5}


def test_a_real_vision_model_answers_a_question_set(tmp_path, tasks, local_models, vision_model):
    real = options(tmp_path, local_models, model=vision_model, max_tokens=30, temperature=0, timeout=900)
    # The two questions differ only in their images.
    m3inspect("run", tasks, *real, "--out", tmp_path / "r.jsonl", "--task", "0", "--task", "1")
    found = m3json("diagnose", tmp_path / "r.jsonl", "--gold", tasks)["attempts"]
    assert [one["status"] for one in found] == ["right", "right"], records(tmp_path / "r.jsonl")
