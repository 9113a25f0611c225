import re

import pytest

from inspector.attempt.text.argument_summary import argument_summary
from inspector.core.settings import Settings
from inspector.core.text.palette import DARK
from inspector.values.differences import differences
from tests.support import call, m3json, pair, record, write
from tests.tui.driver import driven


@pytest.mark.parametrize(
    ("gold", "model", "marked"),
    [
        ("2000000000015", "2000000000039", "39"),
        (2000000000015, 2000000000039, "39"),
        ("/srv/backups/of/the/staging/orders.db", "/srv/backups/of/the/live/orders.db", "live"),
        ("We thank you and do approve of it all.", "We thank you and do appeal of it all.", "appeal"),
    ],
)
def test_a_narrow_lane_keeps_and_marks_the_part_that_differs(gold, model, marked):
    [found] = differences({"a": 1, "value": gold}, {"a": 1, "value": model}, Settings())
    text = argument_summary({"a": 1, "value": model}, {found.path: found}, False, DARK, room=18)[:18]
    assert [text.plain[one.start : one.end] for one in text.spans if "bold" in str(one.style)] == [marked]


async def test_the_lanes_name_a_region_and_keep_the_end_of_a_barcode(tmp_path):
    def side(x, barcode):
        return record(call("s/crop", x1=x, y1=0, x2=x + 90, y2=90), call("s/find_product", barcode=barcode))

    async with driven(pair(tmp_path, side(0, "2000000000015"), side(400, "2000000000039"))) as app:
        assert re.search(r"0,0,90,90 .*✗ +1 +cropped another region", app.text)
        assert re.search(r'barcode="\S*015" .* barcode="\S*039"', app.text)


@pytest.mark.parametrize("values", [("2000000000015", "2000000000039"), (20000015, 20000039)])
def test_a_barcode_is_not_off_by_a_number(tmp_path, values):
    run = pair(tmp_path, *(record(call("s/find", barcode=one, ean=one)) for one in values))
    assert {one["note"] for one in m3json("show", run)["pairs"][0]["differences"]} == {"another identifier"}


async def test_a_gold_alone_shows_its_question_and_each_call_once(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(call("s/forecast", city="Oslo"), question="Will it snow?"))
    async with driven(gold, size=(120, 35)) as app:
        assert (app.text.count("Will it snow?"), app.text.count("Oslo")) == (1, 1)


def statuses(app):
    return [one.verdict for one in app.state.task.diagnosis.pairs[0].differences]


async def test_any_of_three_differing_values_is_accepted_alone(tmp_path):
    sides = ({"amount": n, "price": n + 2, "total": n + 4, "note": "the rent of May"} for n in (5, 15))
    async with driven(pair(tmp_path, *(record(call("s/pay", **one)) for one in sides))) as app:
        await app.press("2", "enter", "j", "j")
        assert "▌total" in app.text
        await app.press("k", "a")
        assert statuses(app) == ["different", "same", "different"]
        assert app.state.task.diagnosis.status == "wrong"
        assert app.state.scores.results[app.state.task.key].suspects == 1
        await app.press("a", "k", "a")
        await app.settled()
        assert app.state.task.diagnosis.status == "right"
        assert app.state.scores.results[app.state.task.key].suspects == 0
        await app.press("u")
        assert statuses(app) == ["different", "same", "same"]


@pytest.mark.parametrize("units", [("mi", "km"), ("mi", "ft")])
async def test_a_yes_for_one_argument_holds_only_with_the_calls_other_values(tmp_path, units):
    def attempt(source, target, **more):
        return record(call("s/set_units", source=source, target=target), question="Go from km to mi.", **more)

    write(tmp_path / "gold.jsonl", attempt("km", "mi"))
    run = write(tmp_path / "run.jsonl", attempt(*units, trial=0), attempt("mi", "mi", trial=1))
    async with driven(run) as app:
        await app.press("2", "enter", "a", "a")
        assert app.state.task.key.trial == 0
    assert [one["status"] for one in m3json("diagnose", run)["attempts"]] == ["right", "wrong"]


def test_two_values_that_differ_do_not_run_together_in_a_narrow_lane():
    gold, model = {"amount": 5, "nonfree_baggages": 0}, {"amount": 55, "nonfree_baggages": 1}
    changed = {one.path: one for one in differences(gold, model, Settings())}
    assert argument_summary(gold, changed, False, DARK, "gold", 17).plain == "amount=5 nonfree_baggages=0"
