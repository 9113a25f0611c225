"""What a question depends on, and how its answer decides."""

from inspector.diagnosis.questions import Answer
from tests.diagnosis.attempts import diagnosed, outline
from tests.support import call, record

CANCEL = call("shop/cancel_order", order_id="W100")
YES, NO = Answer(True, "a test"), Answer(False, "a test")


def answered(gold, model, answer):
    """The diagnosis once the question on its first finding has this answer."""
    return diagnosed(gold, model, answers={diagnosed(gold, model).first.question.id: answer})


def test_whether_a_tool_only_reads_is_one_question_for_every_task():
    first = diagnosed([CANCEL], [call("kb", query="refunds"), call("kb", query="fees"), CANCEL])
    other = diagnosed(record(id="u", question="Hello?"), [call("kb", query="hours")])
    assert [one.text for one in first.questions] == ["Does kb only read, and change nothing?"]
    assert first.questions == other.questions


def test_each_script_is_asked_about_on_its_own():
    scripts = [call("bash", command=f"python {name}.py") for name in ("report", "wipe")]
    assert len(diagnosed([], scripts).questions) == 2


def test_a_no_to_only_reads_makes_an_extra_change():
    model = [call("kb", query="refunds"), CANCEL]
    assert answered([CANCEL], model, YES).roles == ("look-up", "took-effect")
    assert answered([CANCEL], model, YES).status == "right"
    found = answered([CANCEL], model, NO)
    assert outline(found) == [("extra-change", 0, None)]
    assert found.first.message.endswith("a change that the gold does not make.")


def test_a_yes_can_raise_the_next_question():
    gold = [call("kb", query="hours"), CANCEL]
    assert [one.kind for one in diagnosed(gold, [CANCEL]).questions] == ["reads"]
    assert [one.kind for one in answered(gold, [CANCEL], YES).questions] == ["missing"]
    assert outline(answered(gold, [CANCEL], NO)) == [("missing-call", None, None)]


def test_one_question_covers_all_of_a_calls_values():
    def convert(source, target):
        return [call("s/set_units", source=source, target=target)]

    gold, swapped = convert("km", "mi"), convert("mi", "km")
    answers = {diagnosed(gold, swapped).first.question.id: YES}
    assert diagnosed(gold, swapped, answers=answers).status == "right"
    assert diagnosed(gold, convert("mi", "mi"), answers=answers).status == "wrong"


def sent(text, question="Tell Ana that we are late."):
    return record(call("mail/send", "queued as 17", text=text), question=question)


def test_a_question_on_values_holds_the_request_both_values_and_their_results():
    [asked] = diagnosed(sent("We are late."), sent("Sorry, we run behind.")).questions
    for part in ("Tell Ana that we are late.", "We are late.", "Sorry, we run behind.", "queued as 17"):
        assert part in asked.in_full
    assert diagnosed(sent("We are late.", "Be blunt."), sent("Sorry, we run behind.")).questions != (asked,)


def test_an_answer_turns_unknown_into_same_or_different():
    sides = sent("We are late."), sent("Sorry, we run behind.")
    for answer, status, verdict in ((YES, "right", "same"), (NO, "wrong", "different")):
        found = answered(*sides, answer)
        assert (found.status, [one.verdict for one in found.pairs[0].differences]) == (status, [verdict])


def test_a_status_rests_on_a_judge_only_if_it_would_be_another_without():
    by_judge = Answer(False, "a judge", is_judge=True)
    assert answered([CANCEL], [call("kb"), CANCEL], by_judge).rests_on_judge
    assert not answered([CANCEL], [CANCEL, CANCEL], by_judge).rests_on_judge


def test_a_difference_is_shown_where_it_is():
    start = f"aws s3 cp {'site/' * 30}"
    gold, model = ([call("s/run_command", "ok", command=start + end)] for end in ("a b", "a  b -r"))
    [asked] = diagnosed(gold, model).questions
    assert "a  b -r" in dict(asked.evidence)["Difference"]


def test_a_question_on_a_missing_or_repeated_call_shows_the_golds_calls():
    first, second = (call("s/set_light", "ok", id=name) for name in ("hall", "porch"))
    for model in ([first], [first, first, second]):
        asked = diagnosed([first, second], model).first.question
        assert all(name in dict(asked.evidence)["All of the gold's calls"] for name in ("hall", "porch"))


def test_a_failing_test_is_no_half_done_command():
    change = call("s/delete_file", "ok", path="a.txt")
    tests, more = (
        call("s/run_command", '{"exit_code": 1}', command=f"{first} && pytest -q")
        for first in ("cd a", "rm b")
    )
    assert diagnosed([change], [change, tests]).status == "right"
    assert [one.kind for one in diagnosed([change], [change, more]).questions] == ["half-done"]


def test_a_retry_after_a_503_is_no_further_change():
    sent, refused = (call("s/send_mail", result, to="ann") for result in ("ok", "Error 503: unavailable"))
    assert diagnosed([sent], [refused, sent]).status == "right"
    assert diagnosed([sent], [refused]).status == "wrong"


def test_a_sentence_has_one_full_stop():
    gold, model = (record(question="Who?", final_reply=one) for one in ("Ana.", "Somebody else did."))
    assert diagnosed(gold, model).first.message.endswith("is Ana.")
