"""A rule's sentence, answered by the judges with a quote."""

import json

import pytest

from tests.endpoints import CHAT_MODEL, model_table
from tests.in_process import call_main
from tests.support import call, m3inspect, m3json, record, write

SENTENCE = "The agent apologises."
REPLIES = {"kind": "I am sorry, it is cancelled.", "curt": "It is cancelled, then.", "odd": "Gone for good."}


def verdict(request):
    """Right on two transcripts, and with a made-up quote on the third."""
    text = request.messages[-1]["content"]
    quote = next((one for one in [*REPLIES.values()][:2] if one in text), "I deeply apologise")
    return json.dumps({"reason": "So it reads.", "turn": 1, "quote": quote, "holds": "then" not in quote})


def set_up(folder, endpoint, result="ok"):
    settings = folder / "m3inspect.toml"
    settings.write_text(f'[judge]\nmodels = ["j"]\n{model_table("j", endpoint.url)}')
    records = (record(call("cancel", result), id=name, final_reply=text) for name, text in REPLIES.items())
    return write(folder / "run.jsonl", *records), settings


def test_a_sentence_is_counted_tried_saved_and_measured(tmp_path, scripted):
    run, settings = set_up(tmp_path, endpoint := scripted(verdict))
    assert "3 requests" in m3inspect("judge", run, "--ask", SENTENCE, "--dry-run").stderr
    assert not endpoint.requests
    [tried] = m3json("judge", run, "--ask", SENTENCE, "--yes")
    assert [one["judges"] for one in tried["attempts"]] == ["yes", "no", None]

    settings.write_text(f'{settings.read_text()}[[rules]]\nsentence = "{SENTENCE}"\n')
    assert m3json("diagnose", run)["counts"]["unsure"] == 3
    assert "1 yes, 1 no, 1 unscored" in m3inspect("judge", run, "--rules", "--yes").stdout
    assert len(endpoint.requests) == 3
    found = m3json("diagnose", run, "--fail-on-rules", code=1)
    assert [one["status"] for one in found["attempts"]] == [None, "wrong", "unsure"]
    [mistake] = found["attempts"][1]["mistakes"]
    assert "Judge j says" in mistake["message"] and REPLIES["curt"] in mistake["message"]
    assert (mistake["turn"], found["decided_by_judges"]) == (2, 2)

    yes = ({"id": one["question"], "answer": "yes"} for one in tried["attempts"])
    m3inspect("diagnose", run, "--answers", write(tmp_path / "a.txt", *yes), "--fail-on-rules")
    assert m3json("judge", run, "--rules", "--yes")[0]["people"] == {"compared": 2, "agree": 1, "missed": 0}


def test_unsure_asks_a_sentence_with_its_quote_and_waives_no_ceiling(tmp_path, scripted):
    run, settings = set_up(tmp_path, endpoint := scripted(verdict))
    rules = f'[[rules]]\nsentence = "{SENTENCE}"\n[[rules]]\nceiling = {{ cost = 1 }}\n'
    settings.write_text(settings.read_text() + rules)
    m3inspect("judge", run, "--unsure", "--yes")
    assert [one["status"] for one in m3json("diagnose", run)["attempts"]] == ["unsure", "wrong", "unsure"]
    assert len(endpoint.requests) == 3


def test_a_yes_on_a_transcript_that_was_cut_is_unscored(tmp_path, scripted):
    run, _ = set_up(tmp_path, scripted(verdict), "a long result " * 5000)
    [tried] = m3json("judge", run, "--ask", SENTENCE, "--yes")
    assert [one["judges"] for one in tried["attempts"]] == [None, "no", None]


def test_no_judge_is_asked_about_a_trace_without_content(tmp_path, scripted):
    run, settings = set_up(tmp_path, endpoint := scripted(verdict))
    settings.write_text(f'{settings.read_text()}[[rules]]\nsentence = "{SENTENCE}"\n')
    write(run, record({"name": "cancel"}, lacks_content=True))
    m3inspect("judge", run, "--unsure", "--yes")
    m3inspect("judge", run, "--rules", "--yes", code=2)
    assert "what was said" in m3inspect("diagnose", run, "--fail-on-rules", code=1).stderr
    assert not endpoint.requests


@pytest.mark.slow
def test_a_real_models_verdict_is_scored_only_if_its_quote_is_in_the_transcript(tmp_path, local_models):
    model = model_table("j", local_models, model=CHAT_MODEL, vision=False, max_tokens=80, temperature=0)
    (tmp_path / "m3inspect.toml").write_text(f'[judge]\nmodels = ["j"]\n{model}')
    run = write(tmp_path / "run.jsonl", record(question="What is 6 times 8?", final_reply="Hello! It is 48."))
    done = call_main(["judge", str(run), "--ask", "The agent greets the user.", "--yes"], {}, None, "")
    [answer] = map(json.loads, next(tmp_path.glob("*.review/judges.jsonl")).read_text().splitlines())
    is_quoted = json.loads(answer["reply"])["quote"] in "What is 6 times 8? Hello! It is 48."
    assert (answer["score"] is not None, done.returncode) == (is_quoted, 0 if is_quoted else 3)
