"""What the official numbers hide is shown, with the real model."""

import pytest

import inspector
from tests.support import ROOT, call, pair, record

pytestmark = pytest.mark.encoder

SLOPPY = ROOT / "sample_runs" / "scripted-sloppy.jsonl"
PROSE = "Check the build, read the logs and note what is open. " * 40
BOX = {"input_path": "./media/a.png", "x1": 40, "y1": 60, "x2": 300, "y2": 280}

MISLEADING = {
    "swapped ends": (
        {"origin": "Boston", "destination": "Denver"},
        {"origin": "Denver", "destination": "Boston"},
    ),
    "swapped in a query": ({"q": "flights from Rome to Oslo"}, {"q": "flights from Oslo to Rome"}),
    "another box": (BOX, BOX | {"x1": 400, "y1": 300, "x2": 620, "y2": 480}),
    "another place": ({"lat": 40.7128, "lng": -74.006}, {"lat": -33.8688, "lng": 151.2093}),
    "another drug": ({"drug_name": "ibuprofen", "type": "label"}, {"drug_name": "warfarin", "type": "label"}),
    "another coin": ({"instrument": "BTC-USDT"}, {"instrument": "ETH-USDT"}),
    "unknown words": ({"keywords": "烏龍茶"}, {"keywords": "烤龍蝦"}),
    "past token 256": ({"text": PROSE + "Ship it."}, {"text": PROSE + "Cancel everything."}),
    "another ticker": ({"symbol": "AAPL"}, {"symbol": "MSFT"}),
}
HARMLESS = {
    "letter case": ({"city": "New York"}, {"city": "new york"}),
    "word order": ({"query": "raw red apple"}, {"query": "red apple raw"}),
    "number as text": ({"days": 3, "city": "Oslo"}, {"days": "3", "city": "Oslo"}),
    "number as float": ({"days": 3, "city": "Oslo"}, {"days": 3.0, "city": "Oslo"}),
    "folder prefix": ({"path": "./media/shelf.png"}, {"path": "/data/media/shelf.png"}),
}
TOLERATED = {
    "near box": (BOX, BOX | {"x1": 44, "y2": 284}),
    "near place": ({"lat": 40.7128, "lng": -74.006}, {"lat": 40.714, "lng": -74.005}),
    "paging": ({"query": "tea", "max_results": 3}, {"query": "tea", "max_results": 10}),
}


def shown(folder, gold, model, **options):
    return inspector.show(pair(folder, gold, model), "t", **options)


def compared(folder, arguments, **options):
    return shown(folder, *(record(call(**side)) for side in arguments), **options)


@pytest.mark.parametrize("kind", MISLEADING)
def test_a_misleading_pair_is_suspect_or_an_explained_miss(tmp_path, kind):
    task = compared(tmp_path, MISLEADING[kind])
    if kind == "another ticker":
        miss = task["unmatched"][0]
        assert (miss["cause"], round(miss["nearest"]["similarity"], 3)) == ("below-threshold", 0.592)
        assert [(d["gold"], d["model"]) for d in miss["nearest"]["differences"]] == [("AAPL", "MSFT")]
    elif kind == "past token 256":
        [one] = task["pairs"][0]["differences"]
        assert one["verdict"] == "unknown" and one["note"].endswith("past the encoder's token limit")
        assert task["diagnosis"]["status"] == "unsure" and not task["pairs"][0]["suspect"]
    else:
        assert [one["suspect"] for one in task["pairs"]] == [True]


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_cosmetic_difference_is_not_suspect(tmp_path, kind):
    [one] = compared(tmp_path, HARMLESS[kind])["pairs"]
    assert (one["strong"], one["suspect"]) == (True, False)
    assert {difference["kind"] for difference in one["differences"]} == {"cosmetic"}


@pytest.mark.parametrize("kind", TOLERATED)
def test_a_tolerated_difference_is_shown_and_the_tolerance_is_settable(tmp_path, kind):
    [one] = compared(tmp_path, TOLERATED[kind])["pairs"]
    assert not one["suspect"]
    assert {difference["kind"] for difference in one["differences"]} == {"number"}
    (tmp_path / "m3inspect.toml").write_text("[suspect]\nbox_overlap = 1\nplace_km = 0\nminor_numbers = []")
    assert compared(tmp_path, TOLERATED[kind])["pairs"][0]["suspect"]


def test_differences_are_per_leaf_with_json_pointers(tmp_path):
    gold = {"a/b": {"n": [1, 2]}, "gone": "x1", "old": "kept", "kind": 5, "word": "cat"}
    model = {"a/b": {"n": [1, 3]}, "new": "kept", "more": True, "kind": [5], "word": "dog"}
    [one] = compared(tmp_path, (gold, model), tau_weak=0.1)["pairs"]
    assert {d["path"]: d["kind"] for d in one["differences"]} == {
        "/a~1b/n/1": "number",
        "/gone": "missing",
        "/old": "renamed",
        "/kind": "type",
        "/word": "text",
        "/more": "extra",
    }


def test_ignored_arguments_leave_the_differences_but_not_the_official_score(tmp_path):
    sides = {"city": "Oslo", "request_id": "a17"}, {"city": "Oslo", "request_id": "z99"}
    before = compared(tmp_path, sides)
    (tmp_path / "m3inspect.toml").write_text('ignore_arguments = ["request_id"]')
    after = compared(tmp_path, sides)
    assert (len(before["pairs"][0]["differences"]), after["pairs"][0]["differences"]) == (1, [])
    assert after["metrics"] == before["metrics"]


def test_each_unmatched_call_has_a_cause(tmp_path):
    gold = record(call("a/twice", n=1), call("a/right", city="Oslo"), call("a/skipped", page="Moon"))
    model = record(call("a/twice", n=1), call("a/twice", n=1), call("b/wrong", city="Oslo"), call("c/x", z=9))
    task = shown(tmp_path, gold, model)
    assert {(m["side"], m["index"]): m["cause"] for m in task["unmatched"]} == {
        ("gold", 1): "wrong-tool",
        ("gold", 2): "never-called",
        ("model", 1): "outbid",
        ("model", 2): "wrong-tool",
        ("model", 3): "not-in-gold",
    }
    assert task["unmatched"][0]["nearest"]["index"] == 2


A, B, C = (call(f"s/{name}") for name in "abc")


@pytest.mark.parametrize(
    ("gold", "model", "kind"),
    [([[A, B]], [A, B], "split"), ([A, B], [[A, B]], "merged"), ([A, B, C], [C, A, B], "reordered")],
)
def test_changed_steps_are_named(tmp_path, gold, model, kind):
    assert [change["kind"] for change in shown(tmp_path, record(*gold), record(*model))["steps"]] == [kind]


def test_a_mistake_costs_its_share_of_each_call(tmp_path):
    gold = record(call(city="Oslo", days=3), call(city="Lima", days=5), call("s/other", word="Tea"))
    model = record(
        call(city="Oslo", days=4), call(city="Lima", days=6, unit="c"), call("s/other", word="tea")
    )
    run = pair(tmp_path, gold, model)
    found = [(m["path"], m["kind"], m["count"], m["cost"], m["tasks"]) for m in inspector.mismatches(run)]
    assert found == [("/days", "number", 2, 1.5, ["t"]), ("/unit", "extra", 1, 0.5, ["t"])]
    assert inspector.mismatches(run, cosmetic=True)[-1]["kind"] == "cosmetic"


def test_the_samples_show_every_kind_of_mismatch():
    tasks = [inspector.show(SLOPPY, task.id) for task in inspector.read(SLOPPY)]
    kinds = {mistake["kind"] for mistake in inspector.mismatches(SLOPPY, cosmetic=True)}
    assert kinds == {"missing", "extra", "renamed", "type", "number", "text", "swapped", "cosmetic"}
    causes = {miss["cause"] for task in tasks for miss in task["unmatched"]}
    assert causes == {"never-called", "not-in-gold", "below-threshold", "outbid", "wrong-tool"}
    assert {change["kind"] for task in tasks for change in task["steps"]} == {"split", "merged", "reordered"}
