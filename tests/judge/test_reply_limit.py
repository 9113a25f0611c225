"""Judge answers when `max_tokens` changes, and when every request fails."""

import json

import pytest

from inspector.core.jsontext import content_hash
from inspector.core.settings import ModelSettings
from inspector.judge.answers import JudgeAnswer, JudgeAnswerLog
from inspector.judge.judges import Judge
from inspector.judge.rubrics import RUBRICS
from tests.endpoints import Answer, model_table
from tests.support import call, m3inspect, m3json, pair, record


def judged(folder, server, code=0, **values):
    run = pair(folder, record(call()), record(call(), final_reply="Done."))
    (folder / "m3inspect.toml").write_text(
        f'[judge]\nmodels = ["j"]\n{model_table("j", server.url, **values)}'
    )
    return m3inspect("judge", run, "--yes", code=code).stderr


def test_only_a_cut_off_answer_is_asked_for_again_and_only_with_a_higher_limit(tmp_path, scripted):
    def handler(request):
        is_long = "information grounding" in request.messages[0]["content"]
        return Answer("Hm", finish_reason="length") if is_long and request.body["max_tokens"] < 500 else "1"

    server = scripted(handler)
    assert "1 answer cut off" in judged(tmp_path, server, max_tokens=100, context_tokens=20_000)
    assert "all is answered" in judged(tmp_path, server, max_tokens=100, context_tokens=20_000)
    assert "cut off" not in judged(tmp_path, server, max_tokens=1000, context_tokens=20_000)
    assert len(server.requests) == 3


def test_a_judge_that_never_answers_exits_3(tmp_path, scripted):
    assert "HTTP 403: No" in judged(tmp_path, scripted(lambda request: Answer("No", status=403)), code=3)


@pytest.mark.parametrize(
    "answer",
    [
        Answer("So far \\boxed{1}. Next", finish_reason="length"),
        Answer("\\boxed{1}", finish_reason="content_filter"),
        Answer("I liked it."),
    ],
)
@pytest.mark.parametrize("command", [("judge",), ("curate", "--out", "new.jsonl")])
def test_with_no_usable_answer_the_exit_code_is_3_each_time(tmp_path, scripted, answer, command):
    run, table = pair(tmp_path, record(call()), record(call())), model_table("j", "URL", retries=0)
    url = scripted(lambda request: answer).url
    (tmp_path / "m3inspect.toml").write_text(f'[judge]\nmodels = ["j"]\n{table.replace("URL", url)}')
    for _ in range(2):
        assert "no answer is usable" in m3inspect(*command, run, "--yes", cwd=tmp_path, code=3).stderr
    assert m3json("judge", run, "--dry-run")["aggregate"]["num_scored"] == 0


@pytest.mark.parametrize(
    ("reply", "score"),
    [("Planning earns \\boxed{3}. Next", None), ("\\boxed{3}, \\boxed{3}, \\boxed{3}. Total: 9", 0.9)],
)
def test_a_part_score_that_was_stored_as_the_total_is_read_again(tmp_path, scripted, reply, score):
    judged(tmp_path, scripted(lambda request: "1"))
    log = tmp_path / "run.jsonl.review" / "judges.jsonl"
    lines = map(json.loads, log.read_text().splitlines())
    [answer] = (one for one in lines if one["matter"] == "completion")
    log.write_text(json.dumps(answer | {"reply": reply, "score": 0.3}) + "\n")
    assert m3json("judge", tmp_path / "run.jsonl", "--dry-run")["pre_id"]["t"]["final"] == score


@pytest.mark.parametrize(
    ("values", "room", "is_current"),
    [
        ({}, 60_000, True),
        ({"context_tokens": 100_000}, (100_000 - 4096 - 2000) * 3, True),
        ({"context_tokens": 100_000, "max_tokens": 50}, (100_000 - 50 - 2000) * 3, True),
        ({"reasoning_effort": "high"}, 60_000, False),
    ],
)
def test_answers_stored_by_the_first_release_stay_current(tmp_path, values, room, is_current):
    setup = content_hash([1, "j", ["m", True, None, room], RUBRICS["completion"]])
    log = JudgeAnswerLog(pair(tmp_path, record(), record()))
    log.add(
        JudgeAnswer(task="t", matter="completion", judge="j", model="m", setup=setup, content="c", reply="1")
    )
    judge = Judge("j", ModelSettings(model="m", base_url="http://127.0.0.1/unused", **values), RUBRICS)
    assert (judge.answer("completion", ["c"], log) is not None) == is_current
