"""Which differences between two calls' arguments are mistakes."""

import pytest

from inspector.core.settings import Settings
from inspector.core.trajectory import ToolSchema
from inspector.gold.edits.marks import accept_differences
from inspector.values.differences import differences
from inspector.values.reasons import Reason
from tests.diagnosis.attempts import demanding, diagnosed
from tests.support import call, record


def status(key, gold, model, tool="shop/update_record", question=None):
    """Unless the question says otherwise, the user gives the gold's value."""
    question = question or f"Make {key} {gold} please."
    sides = (record(call(tool, "ok", **{key: value}), question=question) for value in (gold, model))
    return diagnosed(*sides).status


@pytest.mark.parametrize(
    ("key", "gold", "model"),
    [
        ("date", "2024-05-20", "May 20, 2024"),
        ("date", "2024-05-20", "20 May 2024"),
        ("day", "2024-05-20", "05/20/2024"),
        ("start", "2024-05-20T15:00:00Z", "2024-05-20T17:00:00+02:00"),
        ("start", "2024-05-20T15:00:00", "2024-05-20 15:00"),
        ("time", "15:00", "3 PM"),
        ("time", "09:30", "9:30 am"),
        ("amount", 5, 5.0),
        ("amount", 0.3, 0.1 + 0.2),
        ("path", "./src/a.py", "src/a.py"),
        ("sql", "UPDATE t SET a = 1.5 WHERE b = 'x'", "update t set a=1.50 where b='x';"),
        ("duration", "PT1H15M", "75 min"),
        ("command", "git commit -m 'fix it'", 'git  commit -m "fix it"'),
        ("body", '{"on":true,"share":10}', '{ "share": 10, "on": true }'),
    ],
)
def test_one_value_in_two_spellings_is_right(key, gold, model):
    assert status(key, gold, model) == "right"


@pytest.mark.parametrize(
    ("key", "gold", "model"),
    [
        ("expression", "2 * (a + b)", "a * 2 + b * 2"),
        ("phone", "+351 912 555 010", "+351912555010"),
        ("phone", "(415) 555-0134", "4155550134"),
        ("iban", "DE89 3704 0044 0532", "DE89370400440532"),
        ("expression", "2 * (150 + 20)", "150*2 + 20*2"),
        ("expression", "152 + 103", "103+152"),
        ("amount", 1200, "1,200"),
        ("amount", 5, "5.0"),
        ("active", True, "true"),
        ("city", "São Paulo", "sao paulo"),
        ("tags", ["a", "b"], '["a", "b"]'),
        ("item_ids", ["A1", "B2"], ["B2", "A1"]),
        ("rows", [{"id": 1, "n": 2}, {"id": 3, "n": 4}], [{"id": 3, "n": 4}, {"id": 1, "n": 2}]),
        ("sql", "UPDATE t SET a = 1 -- b\nWHERE c", "UPDATE t SET a = 1 -- b WHERE c"),
        ("path", "./media/a.png", "/data/run/media/a.png"),
        ("version", "1.10", "1.1"),
        ("day", "2024-05-06", "05/06/2024"),
        ("city", "New York", "NYC"),
        ("zip", "02139", 2139),
        ("city", "Paris", "Paris, France"),
        ("stops", ["Lyon", "Turin"], ["Turin", "Lyon"]),
        ("command", "git push", "git push --force"),
        ("command", "rm '*.tmp'", "rm *.tmp"),
        ("command", "rm 'my notes'", "rm my notes"),
        ("command", "echo '$HOME'", 'echo "$HOME"'),
        ("content", "a:\n  b: 1", "a:\nb: 1"),
        ("content", '{\n  "a": 1\n}', '{"a":1}'),
        ("body", '{"steps":["a","b"]}', '{"steps":["b","a"]}'),
        ("body", '{"on":true}', '{"on":true,"all":true}'),
    ],
)
def test_what_only_looks_alike_is_a_question_although_both_calls_say_ok(key, gold, model):
    assert status(key, gold, model) == "unsure"


def test_a_look_up_of_equal_arithmetic_is_the_same():
    assert status("expression", "2 * (a + b)", "a * 2 + b * 2", "math/calculate") == "right"


@pytest.mark.parametrize(
    ("key", "gold", "model"),
    [
        ("title", "Sync", "Weekly meeting"),
        ("start", "2025-03-03T10:00", "2025-03-03T14:00"),
        ("idempotency_key", "7f3a-11", "b2c9-42"),
        ("minutes", 30, 45),
        ("notify", True, False),
    ],
)
def test_a_value_that_the_model_was_free_to_pick_is_a_question(key, gold, model):
    assert status(key, gold, model, question="Set up a meeting on 3 March.") == "unsure"


@pytest.mark.parametrize(
    ("question", "key", "gold", "model"),
    [
        ("Charge £20.", "currency", "GBP", "USD"),
        ("Use Buenos Aires time.", "timezone", "America/Buenos_Aires", "America/Lima"),
        ("Start a day later.", "start", "2025-03-04T10:00", "2025-03-02T10:00"),
        ("Bis zum 14. Juni 2025.", "due", "2025-06-14", "2025-07-14"),
        ("打开厨房灯", "device", "厨房灯", "书房灯"),
        ("Suspend it.", "command", "ctl suspend-user u7", "ctl delete-user u7"),
        ("Restart api in staging.", "command", "ctl restart api -n staging", "ctl restart api -n prod"),
        ("Move a.pdf to tax.", "command", "mv a.pdf tax/", "cp a.pdf tax/"),
        ("Delete the .tmp files.", "command", "rm cache/*.tmp", "rm cache/*"),
        ("Upload the site.", "command", "ctl sync site web", "ctl sync site web --delete"),
        ("Total B2 to B6.", "value", "=SUM(B2:B6)", "=SUM(B2:B5)"),
        ("It is 41 Oak Road. Sorry, 14.", "street", "14 Oak Road", "41 Oak Road"),
        ("Let Lee view it.", "role", "reader", "writer"),
        ("On 3 May, 9-10 Oslo time.", "start", "2027-05-03T09:00+02:00", "2027-05-03T09:00Z"),
        ("Vom 5. bis 8. März.", "end", "2027-03-08", "2027-03-09"),
        ("3月2日晚上8点", "time", "2027-03-02T20:00", "2027-03-02T08:00"),
        ("Set it to 25.", "body", '{"share":25}', '{"share":52}'),
        ("Wait 10 minutes.", "seconds", 600, 60),
        ("Mute it.", "muted", True, False),
        ("Dim the kitchen.", "entity", "light.kitchen", "light.hall"),
        ("Empty sessions.", "sql", "DELETE FROM sessions", "DELETE FROM users"),
        ("Add the README.", "files", ["README.md"], ["README.md", ".env"]),
    ],
)
def test_the_user_can_give_a_value_in_other_words(question, key, gold, model):
    assert status(key, gold, model, question=question) == "wrong"


@pytest.mark.parametrize(
    ("question", "key", "gold", "model"),
    [
        ("Push main.", "command", "git push origin main", "git push origin HEAD"),
        ("Use production.", "command", "ctl up -n production", "ctl up -n prod"),
        ("Stop the stack.", "command", "docker compose stop", "docker compose down"),
        ("Please install left.", "command", "npm install left", "npm add left"),
        ("Copy a and b to c.", "command", "cp a.txt b.txt c", "cp b.txt a.txt c"),
        ("Mirror the site.", "command", "ctl sync site web", "ctl sync site web --delete"),
        ("Let Lee view it.", "role", "reader", "viewer"),
        ("Wait 10 minutes.", "wait", 600, 10),
        ("Share it with Lee.", "role", "reader", "writer"),
        ("Any time 9-12 on 3 May.", "start", "2027-05-03T09:00", "2027-05-03T10:00"),
        ("Book 8 seats in March.", "day", "2027-03-08", "2027-03-09"),
    ],
)
def test_what_may_be_the_users_value_too_is_a_question(question, key, gold, model):
    assert status(key, gold, model, question=question) == "unsure"


@pytest.mark.parametrize(("tool", "expected"), [("terminate", "wrong"), ("suspend", "unsure")])
def test_a_tool_for_another_act_than_the_users_is_a_mistake(tool, expected):
    sides = (record(call(f"s/{verb}_vm", "ok", id="i-12"), question="Stop it.") for verb in ("stop", tool))
    assert diagnosed(*sides).status == expected


def test_another_id_than_the_users_is_a_mistake_whatever_the_tool_does():
    def paid(iban):
        return record(
            call("s/zahlung", "ok", iban=iban), question="Zahle an DE8937.", final_reply="Es ist raus."
        )

    assert diagnosed(paid("DE8937"), paid("DE8973")).status == "wrong"


@pytest.mark.parametrize(("rows", "expected"), [(1, "unsure"), (40, "wrong")])
def test_other_sql_that_changes_another_number_of_rows_is_a_mistake(rows, expected):
    gold = [call("db/execute", '{"rowcount": 1}', sql="DELETE FROM t WHERE id = 7")]
    model = [call("db/execute", f'{{"rowcount": {rows}}}', sql="DELETE FROM t WHERE name IN ('a')")]
    assert diagnosed(gold, model).status == expected


@pytest.mark.parametrize(("seats", "expected"), [(4, "right"), (2, "unsure")])
def test_an_update_may_restate_what_the_record_has(seats, expected):
    found = call("s/list_tables", '[{"id": "T11", "seats": 4}, {"id": "T12", "seats": 2}]')
    gold = [found, call("s/update_table", "ok", table_id="T11", zone="A")]
    model = [found, call("s/update_table", "ok", table_id="T11", zone="A", seats=seats)]
    assert diagnosed(gold, model).status == expected


def test_writing_over_what_was_to_be_kept_is_a_mistake():
    def written(content):
        return [call("s/read_page", "milk\neggs", id=1), call("s/write_page", "ok", id=1, content=content)]

    assert diagnosed(written("milk\neggs\nbread"), written("bread")).status == "wrong"
    assert diagnosed(written("milk\neggs\nbread"), written("milk\nbread")).status == "wrong"


def test_another_figure_in_another_unit_is_a_question():
    gold, model = ([call("s/set_weight", value=value, unit=unit)] for value, unit in ((2, "kg"), (2000, "g")))
    assert diagnosed(record(*gold, question="Set 2 kg."), model).status == "unsure"


def test_a_value_that_a_result_gave_is_not_free():
    def booking(room):
        return [call("inn/list_rooms", '[{"room": "R204"}]'), call("inn/book", "ok", room=room)]

    assert diagnosed(booking("R204"), booking("R310")).status == "wrong"


def test_each_difference_has_a_verdict_and_a_typed_reason():
    gold, model = {"at": "15:00", "city": "Oslo", "nights": 2}, {"at": "3 PM", "city": "oslo", "nights": 3}
    assert [(one.verdict, one.reason) for one in differences(gold, model, Settings())] == [
        ("same", Reason.INSTANT),
        ("unknown", Reason.SPELLING),
        ("different", Reason.OTHER_VALUE),
    ]


@pytest.mark.parametrize("key", ["barcode", "order_number", "reading"])
def test_an_identifier_is_never_off_by_some_amount(key):
    [one] = differences({key: "2000000000015"}, {key: "2000000000039"}, Settings())
    assert one.note == "another identifier"


@pytest.mark.parametrize("tool", ["shop/update_record", "shop/get_record"])
@pytest.mark.parametrize(
    ("key", "gold", "model"),
    [
        ("offset", 15, -15),
        ("offset", 15, 16),
        ("offset", "+02:00", "-02:00"),
        ("limit", 15, -15),
        ("limit", 15, 50),
        ("page", 2, 3),
        ("expression", "a - b", "b - a"),
        ("expression", "2 * (3 + 4)", "2 * 3 + 4"),
        ("date", "2024-05-06", "2024-06-05"),
        ("date", "05/06/2024", "06/05/2024"),
        ("start", "2024-05-20 15:00Z", "2024-05-20T15:00:00+02:00"),
        ("time", "3 AM", "3 PM"),
        ("phone", "555-0100", "556-0101"),
        ("account", 12345678901234567890, 12345678901234567891),
        ("amount", 100.0, 100.01),
        ("order_id", "#W123", "#W124"),
        ("note", "ABC123", "ABC132"),
        ("pair", "BTC/USDT", "ETH/USDT"),
        ("email", "ana@example.com", "ana@example.org"),
        ("url", "https://example.com/a/1", "https://example.com/b/1"),
        ("cabin", "economy", "business"),
        ("active", True, False),
        ("active", True, 1.5),
        ("path", "/home/a/notes.txt", "/home/b/notes.txt"),
        ("sql", "SELECT a FROM t WHERE b > 5", "SELECT a FROM t WHERE b < 5"),
    ],
)
def test_another_sign_digit_or_identifier_is_a_mistake(tool, key, gold, model):
    assert status(key, gold, model, tool) == "wrong"


@pytest.mark.parametrize(
    ("gold", "model", "expected"),
    [
        ("The meeting is moved to the big room.", "We will meet in the big room instead.", "unsure"),
        ("Refund of 40 euros approved for Ana.", "Ana's refund of 40 euros was approved.", "unsure"),
        ("Refund of 40 euros approved for Ana.", "Ana's refund of 45 euros was approved.", "wrong"),
        ("Refund of 40 euros approved for Ana.", "Refund of 40 euros approved for Bea.", "wrong"),
        ("The customer is eligible for a refund.", "The customer is not eligible for a refund.", "wrong"),
        ("The customer is eligible for a refund.", "This customer isn't eligible for any refund.", "unsure"),
        ("Please call me on Monday about it.", "Ring me about it on Tuesday, please.", "unsure"),
        ("Please call me on Monday about it.", "Please call me on Tuesday about it.", "wrong"),
        ("Note the customer is eligible for a refund.", "The customer is eligible for a refund.", "unsure"),
        ("Do not ship the parcel before payment.", "Hold the parcel until it is paid for.", "unsure"),
    ],
)
def test_reworded_prose_is_unsure_unless_a_fact_changes(gold, model, expected):
    assert status("body", gold, model, "mail/send_message") == expected


@pytest.mark.parametrize(
    ("gold", "model", "expected"),
    [
        ("cheap hotels in Rome", "Rome budget hotels", "unsure"),
        ("laptop", "notebook computer", "unsure"),
        ("warfarin", "aspirin", "wrong"),
        ("hotels in Rome", "hotels in Milan", "wrong"),
        ("iPhone 15 price", "iPhone 14 price", "wrong"),
        ("flights from Oslo to Rome", "flights from Rome to Oslo", "wrong"),
    ],
)
def test_a_reworded_query_is_unsure_unless_a_fact_changes(gold, model, expected):
    assert status("query", gold, model, "web/search") == expected


@pytest.mark.parametrize(("result", "expected"), [('["Hotel Sole"]', "right"), ('["Casa Luna"]', "unsure")])
def test_a_reworded_query_is_right_when_the_results_agree(result, expected):
    gold = [call("web/search", '["Hotel Sole"]', query="cheap hotels in Rome")]
    assert diagnosed(gold, [call("web/search", result, query="Rome budget hotels")]).status == expected


def test_a_text_that_the_question_dictates_is_not_free():
    gold, model = "Wet floor, take care here", "Take care, the floor is wet"
    assert status("text", gold, model) == "unsure"
    assert status("text", gold, model, question=f'Write "{gold}" on the sign.') == "wrong"


def test_other_styling_is_a_doubt_and_the_settings_can_excuse_any_number():
    assert status("font_size", 20, 24, question="Label it.") == "unsure"
    gold, model = ([call("web/search", limit=limit)] for limit in (5, 10))
    assert diagnosed(gold, model, Settings.read({"suspect": {"minor_numbers": ["limit"]}})).status == "right"


def test_a_default_of_the_schema_may_be_left_out_or_spelt_out():
    properties = {"units": {"default": "metric"}}
    schemas = {"s/get": ToolSchema(name="s/get", input_schema={"properties": properties})}
    spelt, bare, other = (
        [call("s/get", city="Oslo", **units)] for units in ({"units": "metric"}, {}, {"units": "imperial"})
    )
    assert diagnosed(spelt, bare, schemas=schemas).status == "right"
    assert diagnosed(bare, spelt, schemas=schemas).status == "right"
    assert diagnosed(record(*other, question="In imperial units?"), bare, schemas=schemas).status == "wrong"
    assert diagnosed(spelt, bare).status == "unsure"


@pytest.mark.parametrize(
    ("demands", "model", "without"),
    [
        ({"accepted": {"/city": ["Roma"]}}, {"city": "Roma", "tags": ["a", "b"]}, "wrong"),
        ({"optional_arguments": ["/city"]}, {"tags": ["a", "b"]}, "unsure"),
        ({"unchecked": ["/city"]}, {"city": "Oslo", "tags": ["a", "b"]}, "wrong"),
        ({"unordered": ["/tags"]}, {"city": "Rome", "tags": ["b", "a"]}, "unsure"),
    ],
)
def test_a_mark_in_the_gold_or_the_settings_excuses_a_difference(demands, model, without):
    gold, made = call("s/book", city="Rome", tags=["a", "b"]), [call("s/book", **model)]
    assert diagnosed([gold], made).status == without
    assert diagnosed([demanding(gold, **demands)], made).status == "right"
    assert diagnosed([gold], made, Settings.read({"tools": {"book": demands}})).status == "right"


def test_an_optional_argument_must_be_right_when_it_is_passed():
    gold = demanding(call("s/book", city="Rome", nights=2), optional_arguments=["/nights"])
    assert diagnosed([gold], [call("s/book", city="Rome", nights=3)]).first.path == ("nights",)


def test_calls_pair_so_that_accepted_values_suit_all_of_them():
    gold = [[demanding(call("s/get", city="A"), accepted={"/city": ["B"]}), call("s/get", city="A")]]
    assert diagnosed(gold, [[call("s/get", city="A"), call("s/get", city="B")]]).status == "right"


def test_a_benchmark_that_checks_every_argument_allows_no_other():
    gold = [demanding(call("s/get", city="Rome", live=True), no_other_arguments=True)]
    assert diagnosed(gold, [call("s/get", city="Rome", live=True, limit=5)]).first.path == ("limit",)
    message = diagnosed(gold, [call("s/get", city="Rome", live="true")]).first.message
    assert message == "In call 1 (get), live is the text “true”, where the gold has true."


def test_values_that_are_accepted_together_are_right_only_together():
    def convert(source, target):
        return call("s/get_distance", source=source, target=target)

    gold = [demanding(convert("km", "mi"), accepted_arguments=[{"source": "mi", "target": "km"}])]
    assert diagnosed(gold, [convert("mi", "km")]).status == "right"
    assert diagnosed(gold, [convert("mi", "mi")]).status == "wrong"


def test_accepting_swapped_values_in_the_gold_stores_them_together():
    gold, swapped = (record(call("s/set", source=a, target=b)) for a, b in (("km", "mi"), ("mi", "km")))
    found = diagnosed(gold, swapped).first.differences
    accept_differences(0, found, swapped["steps"][0]["calls"][0]["arguments"], gold)
    assert diagnosed(gold, swapped).status == "right"
    assert diagnosed(gold, [call("s/set", source="mi", target="mi")]).status == "wrong"


def test_a_box_is_one_mistake_and_a_near_box_is_a_question():
    def crop(x):
        return [call("images/crop", input_path="a.png", x1=x, y1=0, x2=x + 100, y2=100)]

    assert diagnosed(crop(0), crop(4)).status == "unsure"
    assert diagnosed(crop(0), crop(4), Settings.read({"suspect": {"box_overlap": 0.8}})).status == "right"
    assert [one.message for one in diagnosed(crop(0), crop(200)).mistakes] == [
        "In call 1 (crop) on a.png, the model cropped another region (no overlap). "
        "No result gives its coordinates, so the model took them from the image."
    ]


def test_a_list_names_all_that_it_lacks_in_one_mistake():
    found = diagnosed([call("s/remove", seats=["a", "b", "c", "d"])], [call("s/remove", seats=["b"])])
    assert [one.summary for one in found.mistakes] == ["seats lacks a, c and d"]


@pytest.mark.parametrize(
    ("key", "gold", "model", "expected"),
    [
        ("start", "2025-06-18T22:00:00", "2025-06-19T02:00:00Z", "unsure"),
        ("start", "2025-06-18T22:00:00", "2025-06-19T22:00:00Z", "wrong"),
        ("start", "2025-06-18T22:00:00", "2025-06-18T22:10:00Z", "wrong"),
        ("content", "Shut today.", "<p>Shut today.</p>", "unsure"),
        ("content", "Shut today.", "<p>Open today.</p>", "wrong"),
    ],
)
def test_a_time_zone_or_a_paragraph_tag_on_one_side_may_explain_the_difference(key, gold, model, expected):
    assert status(key, gold, model, question=f'Make it "{gold}".') == expected
