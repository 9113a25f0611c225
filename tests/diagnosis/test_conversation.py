"""What a diagnosis takes from a dialogue: where a value came from, what was said, and how it ended."""

import pytest

from inspector.core.turns import turns_of
from inspector.formats.native.m3bench import to_trajectory
from tests.diagnosis.attempts import diagnosed, outline
from tests.support import call, record

ORDERS = call("list_orders", '["W1001", "W2002"]')
GOLD = record(call("cancel_order", order_id="W1001"), demands={"calls": "changes"})


def dialogue(*parts):
    """Each part is a call, or a `(role, text)`."""
    steps, turns = [], []
    for part in [("user", "Hello."), ("agent", "How can I help?"), *parts]:
        if isinstance(part, dict):
            steps.append(part)
        else:
            turns.append({"role": part[0], "text": part[1], "after_step": len(steps)})
    return record(*steps, turns=turns, question="Hello.")


def cancel(order):
    return call("cancel_order", f'{{"order_id": "{order}"}}', order_id=order)


def test_a_value_that_the_user_brought_up_is_quoted_from_their_turn():
    model = dialogue(("user", "Thanks. Cancel W2002, the blue one."), cancel("W2002"), ("agent", "Done."))
    first = diagnosed(GOLD, model).first
    assert first.message.endswith(
        "The model got W2002 from the user's turn 2: “Cancel W2002, the blue one.” "
        "The model had not seen W1001."
    )
    assert "blue one" in turns_of(to_trajectory(model))[first.origin.index].text


def test_a_result_that_only_repeats_an_argument_is_no_source():
    details = call("get_order", '{"order_id": "W2002"}', order_id="W2002")
    model = dialogue(("user", "Cancel the old one."), ORDERS, details, cancel("W2002"), ("agent", "Done."))
    assert diagnosed(GOLD, model).first.message.endswith(
        "The model got W2002 from the result of call 1 (list_orders). The gold's W1001 is in the same result."
    )


def test_a_value_of_the_system_prompt_is_not_called_made_up():
    model = dialogue(
        ("system", "An order id looks like W2002."), ("user", "Go."), cancel("W2002"), ("agent", "Ok.")
    )
    assert diagnosed(GOLD, model).first.origin is None


def test_an_extra_change_quotes_the_users_last_turn():
    model = dialogue(("user", "Cancel both."), cancel("W1001"), cancel("W2002"), ("agent", "Done."))
    assert diagnosed(GOLD, model).first.message.endswith(
        "It comes after the user's turn 2: “Cancel both.” No earlier call looks W2002 up."
    )


@pytest.mark.parametrize(
    ("rest", "remark"),
    [
        ([], "The result of call 1 (list_orders) has W1001, but the model makes no call on it."),
        ([call("get_order", "{}", order_id="W1001")], "Its last call on W1001 is call 2 (get_order)."),
        ([("agent", "W1001 is open."), ("agent", "W2002 cannot be cancelled.")], "makes no call on it."),
        (
            [("agent", "Shall I?"), ("user", "Yes. ###STOP###")],
            "before the model can act: “Yes. ###STOP###”.",
        ),
    ],
)
def test_a_missing_change_says_how_far_the_model_got(rest, remark):
    ending = [] if "STOP" in remark else [("agent", "Goodbye.")]
    assert diagnosed(GOLD, dialogue(("user", "Cancel it."), ORDERS, *rest, *ending)).first.message.endswith(
        remark
    )


def test_a_missing_change_quotes_the_refusal_that_concerns_it():
    said = "I see it. That order cannot be cancelled. I cannot change your name either."
    message = diagnosed(GOLD, dialogue(("user", "Cancel it."), ORDERS, ("agent", said))).first.message
    assert message.endswith("After the user's turn 2, the model says “That order cannot be cancelled.”")


def test_a_missing_change_says_when_the_model_never_saw_its_target():
    message = diagnosed(GOLD, dialogue(("user", "I forget the id."), ("agent", "Goodbye."))).first.message
    assert message.endswith("The user never gives W1001, and the model makes no call at all.")


def test_an_unsaid_figure_points_at_the_nearest_one_that_was_said():
    model = dialogue(("user", "How many?"), ("agent", "1. We have 11 shirts in 3 sizes."), ("user", "Bye."))
    message = diagnosed(record(demands={"reply_holds": ["10"]}), model).first.message
    assert message.endswith("It does say 11, after the user's turn 2: “We have 11 shirts in 3 sizes.”")


def test_the_last_words_of_a_dialogue_are_not_its_answer():
    def told(figure, goodbye):
        return dialogue(("agent", f"You have {figure} points."), ("user", "Thanks."), ("agent", goodbye)) | {
            "final_reply": goodbye
        }

    gold = record(final_reply="The balance is 420 points.")
    assert diagnosed(gold, told(420, "Call 555 for help.")).status == "right"
    assert diagnosed(gold, told(240, "Goodbye.")).status != "right"
    assert diagnosed(told(420, "Goodbye, Ana."), told(420, "Have a nice Monday.")).status == "right"


def test_handing_over_early_is_the_cause_of_the_missing_calls():
    model = dialogue(("user", "Cancel W1001."), call("transfer_to_human", "ok"))
    assert outline(diagnosed(GOLD, model)) == [("unfinished", 0, None), ("missing-call", None, 0)]


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ([("agent", "Done.")], "right"),
        ([call("transfer_to_human", "ok")], "right"),
        ([call("end_call", "ok")], "right"),
        ([ORDERS], "wrong"),
        ([call("transfer_to_human", "ok")] * 9, "wrong"),
    ],
)
def test_a_dialogue_that_breaks_off_or_loops_is_unfinished(ending, status):
    assert diagnosed(GOLD, dialogue(("user", "Cancel W1001."), cancel("W1001"), *ending)).status == status


@pytest.mark.parametrize(("tool", "status"), [("reboot_phone", "right"), ("toggle_roaming", "unsure")])
def test_the_users_own_steps_to_an_open_goal_count_only_if_they_may_undo_the_golds(tool, status):
    toggle = call("toggle_roaming") | {"by_user": True}
    model = [toggle, call(tool) | {"by_user": True}]
    assert diagnosed(record(toggle, demands={"calls": "example"}), model).status == status


def test_a_value_comes_from_the_result_that_offers_the_right_one_too():
    history = call("get_history", '["W2002"]')
    model = dialogue(("user", "Go."), history, ORDERS, history, cancel("W2002"), ("agent", "Done."))
    assert diagnosed(GOLD, model).first.origin.index == 1


def test_a_figure_that_the_user_only_repeats_is_the_models_own():
    gold = record(call("send_voucher", amount=50), demands={"calls": "changes"})
    offer = [
        ("agent", "I can offer $100."),
        ("user", "Yes, send the $100."),
        call("send_voucher", "ok", amount=100),
    ]
    first = diagnosed(gold, dialogue(*offer, ("agent", "Sent."))).first
    assert first.message.endswith("brings 100 up itself, after the user's turn 1: “I can offer $100.”")
    profile = call("get_profile", f'{{"points": 100, "notes": "{"none " * 20}"}}')
    assert diagnosed(gold, dialogue(profile, *offer, ("agent", "Sent."))).first.origin is None


@pytest.mark.parametrize(("guests", "follows"), [(["Ana", "Bob"], 0), (["Bob"], None)])
def test_a_price_from_an_error_follows_from_an_item_too_many(guests, follows):
    refused = call("book_room", '{"error": "the price is 580"}', guests=guests, paid=290)
    model = [refused, call("book_room", "ok", guests=guests, paid=580)]
    assert diagnosed([call("book_room", guests=["Ana"], paid=290)], model).mistakes[1].follows == follows


def test_a_refusal_under_another_record_is_not_quoted():
    look_ups = [call("get_order", "{}", order_id=order) for order in ("W1001", "W2002")]
    said = "W1001:\nIt has shipped, so I cannot cancel it.\nW2002:\nI cannot cancel a paid order."
    model = dialogue(("user", "Cancel W1001 and W2002."), *look_ups, ("agent", said))
    assert diagnosed(GOLD, model).first.message.endswith("“It has shipped, so I cannot cancel it.”")


def test_a_handover_quotes_the_refusal_of_the_call_that_is_left():
    said = '{"message": "I cannot cancel it.\\nI cannot help you further."}'
    model = dialogue(("user", "Cancel W1001."), ("agent", said), call("transfer_to_human", "ok"))
    assert diagnosed(GOLD, model).first.message.endswith("the model says “I cannot cancel it.”")


def test_the_users_trouble_is_no_refusal():
    said = "Since you still can't log in, I will pass you on."
    model = dialogue(("user", "Cancel W1001."), ("agent", said), call("transfer_to_human", "ok"))
    assert diagnosed(GOLD, model).first.turn is None


def test_a_last_go_ahead_for_the_call_overrules_an_earlier_refusal():
    model = dialogue(("agent", "I cannot refund the order. Shall I cancel?"), ("user", "Yes, cancel W1001."))
    assert diagnosed(GOLD, model).first.message.endswith("before the model can act: “Yes, cancel W1001.”")


@pytest.mark.parametrize(
    ("demanded", "said"),
    [(["327", "1286"], "You pay $400."), (["111122223333"], "They are 444455556666 and 777788889999.")],
)
def test_no_figure_is_offered_where_it_is_open_which_stands_for_which(demanded, said):
    model = dialogue(("user", "Tell me."), ("agent", said), ("user", "Bye."))
    assert {one.turn for one in diagnosed(record(demands={"reply_holds": demanded}), model).mistakes} == {
        None
    }
