"""Answers to the diagnosis's questions: from a file, and from the judges."""

import json

import pytest

import inspector
from tests.endpoints import CHAT_MODEL, model_table
from tests.support import call, m3inspect, m3json, record, write

SENT = call("s/send_message", body="Thank you for your patience while we looked into the matter for you.")
REWORDED = call("s/send_message", body="We are grateful that you waited during our review of this issue.")
KB = call("s/kb", result="Be polite.", topic="tone")


@pytest.fixture
def run(tmp_path):
    attempts = {"same": [SENT], "reworded": [REWORDED], "kb-1": [KB, SENT], "kb-2": [KB, SENT]}
    write(tmp_path / "gold.jsonl", *(record(SENT, id=name) for name in attempts))
    return write(tmp_path / "run.jsonl", *(record(*calls, id=name) for name, calls in attempts.items()))


def statuses(run, *options):
    return {one["id"]: one["status"] for one in m3json("diagnose", run, *options)["attempts"]}


def question_ids(run):
    """That on the tool, which two attempts wait for, and that on the wording."""
    return [one["id"] for one in m3json("diagnose", run)["questions"]]


def answers_file(run, *lines):
    return write(run.with_name("answers.txt"), *lines)


def set_judges(run, url, names="j", **values):
    tables = "".join(model_table(name, url, **values) for name in names)
    run.with_name("m3inspect.toml").write_text(f"[judge]\nmodels = {list(names)}\n{tables}")


def test_equal_questions_are_listed_once_and_the_most_deciding_first(run):
    report = m3json("diagnose", run)
    tool, wording = report["questions"]
    assert (tool["attempts"], wording["attempts"]) == (2, 1)
    assert "kb" in tool["text"]
    assert all(part in wording["text"] for part in ("What now?", "your patience", "We are grateful"))
    assert [one["questions"] for one in report["attempts"]] == [[], [wording["id"]], *[[tool["id"]]] * 2]
    printed = m3inspect("diagnose", run).stdout
    assert printed.index(tool["id"]) < printed.index(wording["id"])


def test_answers_decide_now_and_in_later_runs_and_can_be_taken_back(run):
    tool, wording = question_ids(run)
    gold = run.with_name("gold.jsonl").read_bytes()
    file = answers_file(run, {"id": tool, "answer": "yes", "by": "ana"}, {"id": wording, "answer": "no"})
    decided = {"same": "right", "reworded": "wrong", "kb-1": "right", "kb-2": "right"}
    assert statuses(run, "--answers", file) == decided
    later = write(run.with_name("later.jsonl"), record(call("s/kb", topic="other"), SENT, id="same"))
    [attempt] = inspector.diagnose(later, task="same")["attempts"]
    assert attempt["answers"] == [{"id": tool, "answer": "yes", "by": "ana", "judge": False}]
    assert attempt["status"] == "right"
    assert "Yes, says ana." in m3inspect("diagnose", run, "--task", "kb-1").stdout
    assert "0 new answers" in m3inspect("diagnose", run, "--answers", file).stderr
    withdrawn = answers_file(run, {"id": tool, "answer": None})
    assert statuses(run, "--answers", withdrawn) == decided | {"kb-1": "unsure", "kb-2": "unsure"}
    assert run.with_name("gold.jsonl").read_bytes() == gold


@pytest.mark.parametrize(
    ("spelled", "encoding"),
    [
        ('{"id": "ID", "answer": "Yes"}\r\n\r\n', "utf-8-sig"),
        ('[\n {"id": "ID",\n  "answer": true}\n]', "utf-16"),
        ('{"id": " ID ", "answer": "y", "by": ""},', "utf-8"),
    ],
)
def test_a_file_of_answers_may_be_saved_in_any_usual_way(run, spelled, encoding):
    file = run.with_name("answers.txt")
    file.write_bytes(spelled.replace("ID", question_ids(run)[0]).encode(encoding))
    assert statuses(run, "--answers", file)["kb-1"] == "right"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "ID", "answer": "maybe"}', "should be yes, no"),
        ('{"id": "7", "answer": "yes"}', "no question's id"),
        ('{"id": "ID"}', "needs `id` and `answer`"),
        ('{"id": "ID", "answ', "not JSON"),
    ],
)
def test_one_bad_line_is_named_and_nothing_is_stored(run, line, cause):
    tool, wording = question_ids(run)
    file = answers_file(run, {"id": tool, "answer": "yes"})
    file.write_text(file.read_text() + line.replace("ID", wording))
    error = m3inspect("diagnose", run, "--answers", file, code=2).stderr
    assert "answers.txt:2:" in error and cause in error
    assert question_ids(run) == [tool, wording]


def test_an_export_of_the_gold_keeps_its_answers(run):
    statuses(run, "--answers", answers_file(run, {"id": question_ids(run)[0], "answer": "yes"}))
    gold, export = run.with_name("gold.jsonl"), run.with_name("verified.jsonl")
    m3inspect("review", gold, "--task", "kb-1", "--verdict", "verify")
    m3inspect("review", gold, "--export", export)
    without_gold = dict.fromkeys(["kb-2", "reworded", "same"])
    assert statuses(run, "--gold", export) == {"kb-1": "right"} | without_gold


def test_an_answer_to_no_question_of_the_run_is_named(run):
    file = answers_file(run, {"id": "reads-0123456789ab", "answer": "yes"})
    assert "no question of this run" in m3inspect("diagnose", run, "--answers", file).stderr


def test_answers_that_came_with_a_run_do_not_count_against_another_gold(run):
    folder = run.with_name("run.jsonl.review")
    write(folder / "answers.jsonl", {"version": 1, "id": question_ids(run)[0], "answer": "yes", "by": "x"})
    assert statuses(run)["kb-1"] == "unsure"


def test_answers_work_for_a_gold_inside_a_foreign_log(tmp_path):
    def asked(name, **arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        return [
            {"role": "assistant", "content": None, "tool_calls": [{"id": name, "function": function}]},
            {"role": "tool", "tool_call_id": name, "content": '{"ok": 1}'},
        ]

    task = {"actions": [{"name": "cancel_order", "kwargs": {"order": "A1"}}], "outputs": []}
    said = [{"role": "user", "content": "Cancel A1."}, *asked("kb"), *asked("cancel_order", order="A1")]
    said.append({"role": "assistant", "content": "It is cancelled."})
    log = tmp_path / "tau.json"
    log.write_text(
        json.dumps([{"task_id": 1, "trial": 0, "reward": 1, "info": {"task": task}, "traj": said}])
    )
    [tool] = question_ids(log)
    assert statuses(log, "--answers", answers_file(log, {"id": tool, "answer": "yes"})) == {"1": "right"}
    assert statuses(log) == {"1": "right"}


def test_judges_are_asked_each_question_once_and_their_answers_count_as_theirs(run, scripted):
    endpoint = scripted(lambda request: "It does no harm. \\boxed{1}")
    set_judges(run, endpoint.url)
    said = {"status": "right", "judges": ["j"], "reasons": "It does no harm."}
    for _ in range(2):
        judged = m3json("judge", run, "--unsure", "--yes")
        assert judged == [
            {"id": name, "trial": None, "judged": said} for name in ("reworded", "kb-1", "kb-2")
        ]
    asked = [request.messages[-1]["content"] for request in endpoint.requests]
    assert len(asked) == 2 and any("your patience" in one and "We are grateful" in one for one in asked)
    report = m3json("diagnose", run)
    assert (report["counts"], report["decided_by_judges"]) == ({"right": 4, "wrong": 0, "unsure": 0}, 3)
    assert "4 right  (3 decided by a judge)" in m3inspect("diagnose", run).stdout
    shown = m3inspect("show", run, "--task", "reworded", "--encoder", "lexical").stdout
    assert "Yes, says judge j. It does no harm." in " ".join(shown.split())
    write(run, record(call("s/send_message", body="Many thanks for bearing with us so long."), id="reworded"))
    assert statuses(run) == {"reworded": "unsure"}


def test_a_person_outranks_a_judge_who_answers_later(run, scripted):
    tool, _ = question_ids(run)
    statuses(run, "--answers", answers_file(run, {"id": tool, "answer": "no"}))
    by_judge = answers_file(run, {"id": tool, "answer": "yes", "by": "j", "judge": True})
    assert statuses(run, "--answers", by_judge)["kb-1"] != "right"
    assert statuses(run, "--answers", answers_file(run, {"id": tool, "answer": None}))["kb-1"] == "right"


@pytest.mark.parametrize(
    ("votes", "status"),
    [("1 0 0", "wrong"), ("1 1 0", "right"), ("1 0", "unsure"), ("0 x", "wrong"), ("1 .5 .5", "unsure")],
)
def test_the_majority_of_readable_answers_decides(run, scripted, votes, status):
    votes = dict(zip("abc", votes.split(), strict=False))
    endpoint = scripted(lambda request: f"\\boxed{{{votes[request.body['model']]}}}")
    set_judges(run, endpoint.url, "".join(votes))
    for _ in range(2):
        m3inspect("judge", run, "--unsure", "--yes", "--task", "reworded")
    assert statuses(run)["reworded"] == status
    assert len(endpoint.requests) == len(votes)


def test_a_dry_run_counts_the_requests_and_the_rules_do_not_stand_in(run, scripted):
    assert "only a model can decide" in m3inspect("judge", run, "--unsure", code=2).stderr
    endpoint = scripted(lambda request: "\\boxed{1}")
    set_judges(run, endpoint.url)
    assert "2 requests" in m3inspect("judge", run, "--unsure", "--dry-run").stderr
    assert not endpoint.requests


def test_a_real_model_answers_a_question(run, local_models):
    set_judges(run, local_models, model=CHAT_MODEL, max_tokens=60, temperature=0, vision=False, timeout=900)
    [attempt] = m3json("judge", run, "--unsure", "--yes", "--task", "reworded")
    assert attempt["judged"]["judges"] == ["j"]
