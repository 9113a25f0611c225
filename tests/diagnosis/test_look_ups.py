"""The look-ups that are not shown to be harmless, though the changes and the answer are the gold's."""

import pytest

from inspector.core.settings import Settings
from inspector.diagnosis.questions import Answer
from tests.diagnosis.attempts import diagnosed
from tests.support import call, record

QUEUE = call("mq/get_messages", '[{"job": "J71"}]', queue="jobs")


def answering(*calls, question="Which job is next?"):
    return record(*calls, question=question, final_reply="J71.")


def with_arguments(**more):
    return QUEUE | {"arguments": QUEUE["arguments"] | more}


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ({"consume": True}, "unsure"),
        ({"ackMode": "auto"}, "unsure"),
        ({"consume": False}, "right"),
        ({"include_headers": True}, "right"),
        ({"limit": 5}, "right"),
    ],
)
def test_a_switch_that_the_gold_does_not_pass_may_make_a_look_up_act(more, status):
    assert diagnosed(answering(QUEUE), answering(with_arguments(**more))).status == status
    assert diagnosed(answering(QUEUE), answering(QUEUE, with_arguments(**more))).status == status


def test_a_switch_is_harmless_if_the_gold_passes_it_or_the_tool_is_declared_to_read():
    consuming = answering(with_arguments(consume=True))
    assert diagnosed(consuming, consuming).status == "right"
    settings = Settings.read({"tools": {"get_messages": {"effect": "reads"}}})
    assert diagnosed(answering(QUEUE), consuming, settings).status == "right"


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("Which job is next? Don't open any.", "unsure"),
        ("Which job is next? I don't remember.", "right"),
    ],
)
def test_a_further_look_up_is_a_question_where_the_user_forbids_something(question, status):
    gold, opening = answering(QUEUE, question=question), call("mq/get_job", '{"size": 4}', job="J71")
    assert diagnosed(gold, answering(QUEUE, opening, question=question)).status == status
    assert diagnosed(gold, gold).status == "right"


def test_an_answer_decides_a_look_up_in_doubt():
    sides = answering(QUEUE), answering(with_arguments(consume=True))
    [asked] = diagnosed(*sides).questions
    statuses = [diagnosed(*sides, answers={asked.id: Answer(yes, "me")}).status for yes in (True, False)]
    assert statuses == ["right", "wrong"]


@pytest.mark.parametrize(
    ("result", "status"),
    [('{"room": "B20", "was": "A10"}', "unsure"), ('{"room": "A10", "checked": "10:31"}', "right")],
)
def test_the_golds_answer_is_in_doubt_where_the_model_was_told_otherwise(result, status):
    sides = (
        record(call("cal/get_event", one, id="E1"), question="Which room?", final_reply="Room A10.")
        for one in ('{"room": "A10", "checked": "09:00"}', result)
    )
    assert diagnosed(*sides).status == status


@pytest.mark.parametrize(
    ("question", "status"), [("If O-1 is unpaid, cancel it.", "unsure"), ("Cancel O-1.", "right")]
)
def test_a_change_under_a_condition_is_in_doubt_where_the_look_up_finds_other_data(question, status):
    sides = (
        record(
            call("shop/get_order", f'{{"paid": {paid}}}', id="O-1"),
            call("shop/cancel_order", "ok", id="O-1"),
            question=question,
        )
        for paid in ("false", "true")
    )
    assert diagnosed(*sides).status == status


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ({"plate": "KX21", "limit": 20}, "right"),
        ({"plate": "KX12"}, "unsure"),
        ({"plate": "KX21", "before": "1990-01-01"}, "unsure"),
    ],
)
def test_finding_nothing_with_other_values_does_not_show_that_there_is_nothing(arguments, status):
    sides = (
        record(call("s/list_fines", "[]", **one), question="Has KX21 any fines?", final_reply="No.")
        for one in ({"plate": "KX21"}, arguments)
    )
    assert diagnosed(*sides).status == status
