"""Missing, extra, failed and misplaced calls, free names, and knock-ons."""

import base64
import json
import random

import pytest

import inspector
from inspector.core.errors import InputError
from inspector.core.settings import Settings
from tests.diagnosis.attempts import demanding, diagnosed, outline
from tests.support import call, record

LOOK = call("shop/get_order", order_id="W100")
CANCEL = call("shop/cancel_order", order_id="W100")
REFUSED = "Error: the order is locked"


def failing(made):
    return made | {"result": REFUSED}


def test_an_extra_look_up_is_harmless_and_an_extra_change_is_not():
    found = diagnosed([CANCEL], [LOOK, CANCEL, call("shop/cancel_order", order_id="W200")])
    assert found.roles == ("look-up", "took-effect", "extra")
    assert outline(found) == [("extra-change", 2, None)]
    assert (
        found.first.message
        == "Call 3 is cancel_order with order_id W200, a change that the gold does not make."
    )


def test_a_change_that_is_made_twice_is_a_mistake():
    assert outline(diagnosed([CANCEL], [CANCEL, CANCEL])) == [("extra-change", 1, None)]


def test_an_extra_call_of_unknown_effect_is_unsure_until_someone_says():
    model = [CANCEL, call("shop/frobnicate")]
    assert diagnosed([CANCEL], model).status == "unsure"
    assert (
        diagnosed([CANCEL], model, Settings.read({"tools": {"frobnicate": {"effect": "reads"}}})).status
        == "right"
    )
    assert (
        diagnosed(record(CANCEL, demands={"effects": {"shop/frobnicate": "changes"}}), model).status
        == "wrong"
    )


def test_no_further_calls_makes_a_look_up_a_mistake():
    gold = record(CANCEL, demands={"further_calls": "none"})
    assert outline(diagnosed(gold, [LOOK, CANCEL])) == [("extra-call", 0, None)]


def test_a_look_up_is_demanded_where_the_gold_has_nothing_else_or_says_so():
    missing = [("missing-call", None, None)]
    assert outline(diagnosed([LOOK], [])) == missing
    assert outline(diagnosed(record(LOOK, CANCEL, demands={"calls": "all"}), [CANCEL])) == missing
    assert diagnosed([demanding(LOOK, optional=True)], []).status == "right"
    assert diagnosed(record(LOOK, CANCEL, demands={"calls": "changes"}), [CANCEL]).status == "right"


def test_a_plain_list_of_calls_demands_its_look_ups():
    look, cancel = ("get_order", {"order_id": "W100"}), ("cancel_order", {"order_id": "W100"})
    assert inspector.diagnose([cancel], gold=[look, cancel])["counts"]["wrong"] == 1


def test_a_look_up_that_fed_no_change_may_be_what_the_user_asked_for():
    fed, weather = call("shop/list_orders", '["W100"]'), call("sky/get_weather", "Rain", city="Oslo")
    assert diagnosed([fed, CANCEL], [CANCEL]).status == "right"
    assert [one.kind for one in diagnosed([weather, CANCEL], [CANCEL]).questions] == ["missing"]


def stock(tool, item, count):
    found = call(tool, f'{{"item": "{item}", "left": {count}}}', item=item)
    return record(found, question="How many A100 are left?", final_reply=f"There are {count} left.")


def test_with_the_right_answer_another_route_is_a_note():
    found = diagnosed(stock("shop/get_stock", "A100", 37), stock("shop/search", "a100 stock", 37))
    assert found.status == "right"
    assert "the model never calls get_stock" in " ".join(found.notes)


@pytest.mark.parametrize("tool", ["shop/get_stock", "shop/stock"])
def test_with_a_wrong_answer_the_look_up_that_led_there_is_the_first_mistake(tool):
    found = diagnosed(stock(tool, "A100", 37), stock(tool, "A200", 52))
    assert not found.doubts
    assert outline(found) == [("wrong-value", 0, None), ("wrong-reply", None, 0)]


def test_a_right_that_rests_on_names_says_which_tools_it_took_to_read():
    assert "this takes get_order to only read" in diagnosed([CANCEL], [LOOK, CANCEL]).notes[-1]
    declared = Settings.read({"tools": {"get_order": {"effect": "reads"}}})
    assert "name" not in " ".join(diagnosed([CANCEL], [LOOK, CANCEL], declared).notes)


def test_a_look_up_that_the_gold_repeats_need_not_be_repeated():
    assert diagnosed([LOOK, LOOK], [LOOK]).status == "right"


def test_a_change_beyond_an_optional_one_is_an_extra_change():
    found = diagnosed([demanding(CANCEL, optional=True)], [call("shop/cancel_order", order_id="W200")])
    assert found.status == "wrong"


def test_a_retry_that_works_is_no_mistake():
    found = diagnosed([CANCEL], [failing(CANCEL), CANCEL])
    assert (found.status, found.roles) == ("right", ("failed", "took-effect"))


@pytest.mark.parametrize(
    ("result", "status"),
    [
        ('{"error": "the order is locked"}', "right"),
        ('{"success": false, "order": "W100"}', "right"),
        ("ValueError: the order is locked", "right"),
        ("Failed to cancel W100.", "right"),
        ('{"order": "W100", "status": "cancelled", "error": "the refund is late"}', "unsure"),
        ('{"error": null}', "wrong"),
    ],
)
def test_an_error_in_an_ordinary_result_is_a_failure_too(result, status):
    assert diagnosed([CANCEL], [CANCEL | {"result": result}, CANCEL]).status == status


def test_the_gold_is_compared_with_the_call_that_took_effect():
    right, other = (call("inn/book", room="R2", nights=nights) for nights in (2, 3))
    assert outline(diagnosed([right], [failing(right), other])) == [("wrong-value", 1, None)]


def test_a_failed_change_that_is_never_made_is_the_mistake():
    found = diagnosed([CANCEL], [LOOK, failing(CANCEL)])
    assert outline(found) == [("failed-call", 1, None)]
    assert REFUSED in found.first.message


def test_a_failed_extra_change_changed_nothing():
    assert diagnosed([LOOK], [LOOK, failing(CANCEL)]).status == "right"


def test_a_failed_try_at_one_change_does_not_stand_for_another():
    seats, bags = call("air/set_seats", trip_id="T900", row=4), call("air/set_bags", trip_id="T900", bags=2)
    assert outline(diagnosed([seats, bags], [failing(seats), seats])) == [("missing-call", None, None)]


@pytest.mark.parametrize(
    "model",
    [
        [
            call("shop/update_order", order_id="W100", state="void"),
            call("shop/cancel_order", order_id="W200"),
        ],
        [call("shop/cancel_orders", order_ids=["W100", "W200"])],
        [call("shop/cancel_order", order_id=["W100", "W200"])],
        [call("bash", command="shopctl void W100 W200")],
    ],
)
def test_another_tool_or_a_batch_that_may_do_the_job_is_one_question(model):
    found = diagnosed([CANCEL, call("shop/cancel_order", order_id="W200")], model)
    assert [one.kind for one in found.questions] == ["other-calls"]


def test_a_call_that_is_split_in_two_is_one_question():
    def pay(*amounts):
        return [call("bank/send_money", account_id="A17", amount=amount) for amount in amounts]

    def label(*lists):
        return [call("desk/add_labels", ticket_id="T17", labels=labels) for labels in lists]

    assert [one.kind for one in diagnosed(label(["a", "b"]), label(["a"], ["b"])).questions] == [
        "other-calls"
    ]
    assert diagnosed(pay(100), pay(60, 40)).status == "unsure"
    assert diagnosed(pay(100), pay(60, 60)).status == "wrong"


def test_another_change_to_the_same_record_is_one_mistake():
    other = call("shop/move_order", order_id="W100", street="High St", city="Oslo", zip="0150")
    assert outline(diagnosed([CANCEL], [other])) == [("wrong-tool", 0, None)]


def test_an_extra_change_that_is_written_over_or_only_prepares_is_a_question():
    first, second = (call("shop/update_order", order_id="W100", size=size) for size in (2, 3))
    assert diagnosed([second], [first, second]).status == "unsure"
    assert diagnosed([second], [second, first]).status == "wrong"
    move = call("files/move_file", source="a.pdf", destination="2024/a.pdf")
    assert diagnosed([move], [call("files/create_directory", path="2024"), move]).status == "unsure"
    assert diagnosed([move], [call("files/create_directory", path="junk"), move]).status == "wrong"


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ('{"removed": 1}', '{"removed": 0}', "unsure"),
        ('{"status": "cancelled"}', '{"status": "needs_review"}', "unsure"),
        ("ok", "権限がありません", "unsure"),
        ("ok", "W100 is cancelled.", "right"),
        ('{"refund": {"to": "card"}}', '{"refund": {"to": "voucher"}}', "unsure"),
        ('{"order": "W100"}', '{"order": "W101"}', "unsure"),
        ('{"items": ["pen", "ink"], "kept": []}', '{"items": ["pen"], "kept": ["ink"]}', "unsure"),
        ("Cancelled W100.", "Cancelling W100 costs $5. Confirm to go ahead.", "unsure"),
        ("Cancelled W100.", "Cancelled W100. Fraud review then restored that order.", "unsure"),
        ('{"done": 9, "skipped": 0}', '{"done": 2, "skipped": 7}', "unsure"),
        ('{"id": "C1", "owner": "me"}', '{"id": "C1", "hold": "h7", "next": "confirm in 5 min"}', "unsure"),
        ('{"id": "C1", "owner": "me"}', "W100 belongs to someone else.", "unsure"),
        ('{"items": ["pen", "ink"]}', '{"items": ["ink", "pen"]}', "right"),
        (
            '{"id": "abc", "ms": 31, "at": "2025-01-02"}',
            '{"id": "xyz", "ms": 45, "at": "2025-03-04"}',
            "right",
        ),
        ("Cancelled W100 in 31 ms, job r7x.", "Cancelled W100 in 45 ms, job k2p.", "right"),
        (
            '{"status": "cancelled", "updated": "10:01"}',
            '{"status": "cancelled", "updated": "11:30"}',
            "right",
        ),
    ],
)
def test_a_change_that_reports_otherwise_than_the_golds_is_a_question(ours, theirs, expected):
    assert diagnosed([CANCEL | {"result": ours}], [CANCEL | {"result": theirs}]).status == expected


def test_another_screenshot_or_a_few_other_words_on_a_page_are_no_other_outcome():
    rng = random.Random(1)
    shots = [base64.b64encode(b"\x89PNG\r\n\x1a\n" + rng.randbytes(30_000)).decode() for _ in "12"]
    page = "Thank you. Your order with three items has left our warehouse, and arrives within five days."
    for results in (shots, [f"{page} Offer: {one}" for one in ("socks", "teapots")]):
        assert diagnosed(*([CANCEL | {"result": one}] for one in results)).status == "right"


def test_an_extra_change_that_is_undone_and_a_needless_preparation_are_questions():
    milk, slip = (
        call("todo/add_item", '{"id": "I52"}', text="milk"),
        call("todo/add_item", '{"id": "I51"}', text="mlik"),
    )
    assert diagnosed([milk], [slip, call("todo/delete_item", id="I51"), milk]).status == "unsure"
    assert diagnosed([milk], [slip, milk]).status == "wrong"
    pen, ink = (call("shop/add_to_cart", sku=sku, quantity=1) for sku in ("PEN-1", "INK-2"))
    assert diagnosed([pen], [ink, call("shop/remove_from_cart", sku="INK-2"), pen]).status == "unsure"
    assert diagnosed([pen], [ink, call("shop/remove_from_cart", sku="MUG-3"), pen]).status == "wrong"
    write = call("files/write_file", "ok", path="notes/a.txt")
    assert diagnosed([call("files/create_directory", path="notes"), write], [write]).status == "unsure"


def test_a_gesture_that_is_left_out_is_a_mistake_unless_another_may_do_its_job():
    agree, pay, enter = (
        call("browser_click", ref="e4"),
        call("browser_click", ref="e9"),
        call("browser_press_key"),
    )
    assert outline(diagnosed([agree, pay], [pay])) == [("missing-call", None, None)]
    assert diagnosed([agree, pay], [agree, enter]).status == "unsure"
    assert diagnosed([pay], [agree, pay]).status == "unsure"


def test_a_result_that_may_be_an_error_and_a_half_done_command_are_questions():
    declined = CANCEL | {"result": '{"order": "W100", "status": "failed"}'}
    assert [one.kind for one in diagnosed([CANCEL], [declined]).questions] == ["worked"]
    broken = failing(call("bash", command="rm -r build && make"))
    assert [one.kind for one in diagnosed([CANCEL], [broken, CANCEL]).questions] == ["half-done"]
    assert diagnosed([CANCEL], [failing(call("bash", command="rm build")), CANCEL]).status == "right"


def test_a_change_that_timed_out_may_have_been_made_twice():
    pay, rename = call("bank/pay", payee="Ana", amount=20), call("bank/update_account", name="Rent")
    timeout = {"result": "Error: timed out after 30 s"}
    assert [one.kind for one in diagnosed([pay], [pay | timeout, pay]).questions] == ["half-done"]
    assert diagnosed([rename], [rename | timeout, rename]).status == "right"


def test_a_range_that_is_written_cell_by_cell_is_a_question():
    whole, *cells = (
        call("sheets/update_values", sheet="Stock", range=cells, values=values)
        for cells, values in (("A1:A2", [[70], [80]]), ("A1", [[70]]), ("A2", [[80]]))
    )
    assert [one.kind for one in diagnosed([whole], cells).questions] == ["other-calls"]


def test_equal_and_near_calls_pair_first_and_failed_ones_too_where_nothing_replaced_them():
    gold = [call("food/get_facts", food=food) for food in ("onion", "carrot")]
    model = [
        call("food/get_facts", food="blueberry"),
        failing(gold[0]),
        call("food/get_facts", name="overview carrot"),
    ]
    assert [pair[:2] for pair in diagnosed(gold, model[1:]).pairs] == [(0, 0), (1, 1)]
    assert diagnosed(gold, [model[0], model[2], gold[0]]).pair_of("gold", 1).model == 1


def test_a_tool_may_be_spelt_with_or_without_its_server():
    assert diagnosed([CANCEL], [call("mcp__shop__cancel_order", order_id="W100")]).status == "right"
    assert diagnosed([CANCEL], [call("bank/cancel_order", order_id="W100")]).status == "unsure"


def test_the_order_counts_only_where_it_matters():
    other, edit = call("shop/cancel_order", order_id="W200"), call("shop/edit_order", order_id="W100", size=2)
    assert diagnosed([CANCEL, other], [other, CANCEL]).status == "right"
    note, again = (
        edit | {"arguments": {"order_id": "W100", "note": "gift"}},
        call("shop/edit_order", order_id="W100", size=3),
    )
    assert diagnosed([edit, note], [note, edit]).status == "unsure"
    assert diagnosed(record(edit, note, demands={"any_order": True}), [note, edit]).status == "right"
    assert diagnosed([edit, again], [again, edit]).status == "unsure"
    found = diagnosed([edit, CANCEL], [CANCEL, failing(edit)])
    assert outline(found) == [("wrong-order", 0, None), ("failed-call", 1, 0)]


@pytest.mark.parametrize(
    "gold",
    [
        [call("git/commit", message="Fix"), call("git/push", remote="origin")],
        [call("page/type", ref="e3", text="5"), call("page/click", ref="e9")],
        [call("docs/edit_text", doc="price-list", text="5"), call("mail/send_file", file="Price list")],
        [call("files/move_file", source="a.txt", to="b.txt"), call("files/delete_file", path="a.txt")],
    ],
)
def test_changes_in_another_order_that_may_depend_on_each_other_are_a_question(gold):
    assert [one.kind for one in diagnosed(gold, gold[::-1]).questions] == ["order"]


def test_a_change_belongs_to_its_users_turn_and_a_look_up_may_come_earlier():
    def talk(*steps, second_turn):
        turns = [("What now?", 0), ("Show it and cancel it.", second_turn)]
        said = [{"role": "user", "text": text, "after_step": step} for text, step in turns]
        return record(*steps, turns=said)

    gold = talk(LOOK, CANCEL, second_turn=0)
    assert diagnosed(gold, talk(LOOK, CANCEL, second_turn=1)).status == "right"
    assert [one.label for one in diagnosed(gold, talk(LOOK, CANCEL, second_turn=2)).mistakes] == [
        "wrong turn"
    ]


def test_a_log_without_replies_has_not_stopped_early():
    gold = record(CANCEL, final_reply="Done.")
    assert diagnosed(gold, [CANCEL]).status == "right"
    assert outline(diagnosed(gold, [LOOK])) == [("missing-call", None, None)]


def test_one_accepted_attempt_that_matches_is_enough():
    refund, voucher = call("shop/refund_card", card="C7", cents=900), call("shop/send_voucher", code="V20")
    gold = record(CANCEL, refund, demands={"accepted_attempts": [{"steps": [{"calls": [voucher]}]}]})
    assert diagnosed(gold, [CANCEL, refund]).status == "right"
    found = diagnosed(gold, [voucher])
    assert (found.status, found.roles) == ("right", ("took-effect",))
    assert "accepted attempt 1" in found.notes[0]
    assert diagnosed(gold, [CANCEL, voucher]).status == "wrong"


def test_an_accepted_attempt_that_cannot_be_read_is_named():
    with pytest.raises(InputError, match="accepted attempt 1"):
        diagnosed(record(CANCEL, demands={"accepted_attempts": [{"steps": 5}]}), [])


def test_an_attempt_that_merely_passed_is_an_example():
    passed = record(CANCEL, passed=True)
    assert diagnosed(passed, [CANCEL, call("mail/send", to="ana")]).status == "unsure"
    assert diagnosed(passed, [call("shop/cancel_order", order_id="W200")]).status == "wrong"


def test_a_gold_that_is_one_of_several_ways_only_raises_doubts_unless_the_model_gives_up():
    gold = record(CANCEL, demands={"calls": "example"})
    assert diagnosed(gold, [call("shop/delete_basket", basket="b")]).status == "unsure"
    assert outline(diagnosed(gold, [call("shop/transfer_to_human")])) == [("unfinished", 0, None)]


def test_a_lost_attempt_is_unsure_and_blames_nobody():
    found = diagnosed([CANCEL], record(harness_error="HTTP 503"))
    assert (found.status, found.is_lost, found.mistakes) == ("unsure", True, ())


def crop_and_read(name, read=None, question="Read the label."):
    crop = call("images/crop", input_path="shelf.png", x1=0, y1=0, x2=9, y2=9, output_path=name)
    return record(crop, call("ocr/read", path=read or name), question=question)


def test_an_output_file_may_have_any_name():
    assert diagnosed(crop_and_read("left.png"), crop_and_read("out/crop_1.jpg")).status == "right"


@pytest.mark.parametrize("read", ["shelf.png", "left.png"])
def test_reading_another_file_than_the_own_output_is_a_mistake(read):
    found = diagnosed(crop_and_read("left.png"), crop_and_read("crop_1.png", read))
    assert outline(found) == [("wrong-value", 1, None)]
    assert "crop_1.png" in found.first.message


def test_a_name_that_the_question_dictates_is_one_mistake():
    question = "Save the label as left.png and read it."
    found = diagnosed(crop_and_read("left.png", question=question), crop_and_read("crop_1.png"))
    assert outline(found) == [("wrong-value", 0, None)]


def test_writing_over_the_input_is_a_mistake():
    assert diagnosed(crop_and_read("left.png"), crop_and_read("shelf.png")).status == "wrong"


@pytest.mark.parametrize(("used", "expected"), [("T-77", "right"), ("T-78", "wrong"), ("T-12", "wrong")])
def test_an_id_that_a_server_hands_out_is_followed(used, expected):
    def ticket(made, closed):
        opened = call("desk/create_ticket", f'{{"id": "{made}"}}', title="Leak")
        return [opened, call("desk/close_ticket", ticket_id=closed)]

    assert diagnosed(ticket("T-12", "T-12"), ticket("T-77", used)).status == expected


@pytest.mark.parametrize(
    ("path", "then", "reply", "expected"),
    [
        ("notes.txt", [], "", "unsure"),
        ("/etc/notes.txt", [], "", "wrong"),
        ("notes.txt", [], "See notes.txt.", "wrong"),
        ("notes.txt", [call("mail/send", attachment="notes.txt")], "", "wrong"),
    ],
)
def test_an_extra_file_is_a_question_unless_it_is_delivered(path, then, reply, expected):
    model = record(LOOK, call("files/write_file", path=path, content="x"), *then, final_reply=reply)
    assert diagnosed([LOOK], model).status == expected


def test_a_near_box_pairs_before_one_that_shares_a_coordinate():
    def crop(x, y):
        return call("images/crop", input_path="a.png", x1=x, y1=y, x2=x + 100, y2=y + 100)

    found = diagnosed([crop(0, 0), crop(200, 0)], [crop(400, 0), crop(2, 3)])
    assert [pair[:2] for pair in found.pairs] == [(0, 1), (1, 0)]


def test_an_extra_crop_that_is_only_looked_at_is_no_change():
    crop = call("images/crop", input_path="shelf.png", x1=0, y1=0, x2=9, y2=9, output_path="part.png")
    found = diagnosed([CANCEL], [crop, call("ocr/read", path="part.png"), CANCEL])
    assert (found.status, found.roles[0]) == ("right", "scratch")


@pytest.mark.parametrize("result", ['{{"ticket": {{"id": "{}"}}}}', "Opened ticket {}."])
@pytest.mark.parametrize(("told", "expected"), [("T-7731", "right"), ("T-1200", "wrong")])
def test_an_issued_id_is_followed_inside_prose(result, told, expected):
    def ticket(made, told):
        opened = call("desk/create_ticket", result.format(made), title="Leak")
        return [opened, call("mail/send", "ok", body=f"Ticket {told} is open.")]

    assert diagnosed(ticket("T-1200", "T-1200"), ticket("T-7731", told)).status == expected


def test_an_issued_id_is_followed_where_the_later_result_repeats_it():
    def filled(issued, used):
        return [
            call("music/createPlaylist", f"Created playlist Rain, ID: {issued}", name="Rain"),
            call("music/addTrack", f"Added 1 track to playlist {used}", playlistId=used, track="T88"),
        ]

    gold = filled("4pLq71", "4pLq71")
    assert diagnosed(gold, filled("9zWe02", "9zWe02")).status == "right"
    assert diagnosed(gold, filled("9zWe02", "4pLq71")).status == "wrong"


def test_another_record_in_the_same_place_of_a_list_is_no_issued_id():
    def delete_first(*people):
        found = json.dumps([{"id": number, "name": name} for number, name in people])
        return [call("crm/list_people", found), call("crm/delete_person", "ok", id=people[0][0])]

    assert diagnosed(delete_first((101, "Ana")), delete_first((102, "Bob"))).status == "wrong"
    assert diagnosed(delete_first((101, "Ana")), delete_first((907, "Ana"))).status == "right"


def priced(code, price, copies=2):
    return record(
        call("shop/find", f'{{"price": {price}}}', code=code),
        call("shop/pay", amount=price, copies=copies),
        question="Buy two copies.",
    )


def test_a_value_from_a_spoilt_result_follows_and_an_unrelated_one_does_not():
    found = diagnosed(priced("A100", 24.5), priced("A200", 31.5, copies=3))
    assert [(one.path, one.follows) for one in found.mistakes] == [
        (("code",), None),
        (("amount",), 0),
        (("copies",), None),
    ]
    assert (found.mistakes[1].origin.source, found.mistakes[1].origin.index) == ("call", 0)


def test_the_details_of_a_wrong_item_follow_from_it():
    def pay(card, amount):
        return [call("shop/pay", methods=[{"card_id": card, "amount": amount}])]

    assert [one.follows for one in diagnosed(pay("c1", 70), pay("c2", 25)).mistakes] == [None, 0]


def test_a_row_that_two_lists_lack_is_counted_once():
    gold = [call("shop/exchange", item_ids=["A1", "B1"], new_item_ids=["A2", "B2"])]
    found = diagnosed(gold, [call("shop/exchange", item_ids=["A1"], new_item_ids=["A2"])])
    assert [one.follows for one in found.mistakes] == [None, 0]


@pytest.mark.parametrize(
    ("fields", "source"),
    [({"question": "Not W300, please."}, "turn"), ({"image": "order.png"}, "image"), ({}, "nowhere")],
)
def test_a_wrong_value_has_an_origin(fields, source):
    model = record(call("shop/cancel_order", order_id="W300"), **fields)
    assert diagnosed([CANCEL], model).first.origin.source == source
