"""The demo's runs. The slips are those that `scripts/samples` makes when it is told to be sloppy."""

import json

import pytest

from tests.support import ROOT, m3inspect, m3json

# The first mistake of each task: its kind, its tool without the server, and its argument.
SLIPS = {
    "shelf-prices": ("wrong-value", "crop", "/x1"),
    "snack-energy": ("missing-call", "calculate", None),
    "fruit-crate": ("wrong-tool", "bar", None),
    "pill-tray": ("wrong-value", "count_color", "/color"),
    "parcel-route": ("wrong-value", "convert", "/from_unit"),
    "flight-carbon": ("wrong-value", "distance", "/destination/latitude"),
    "badge-privacy": ("wrong-value", "blur", "/areas/1"),
    "ski-pass": ("wrong-value", "draw", "/texts/0/text"),
    "rain-gap": ("wrong-value", "summarize", "/numbers/0"),
    "profit-line": ("wrong-value", "line", "/title"),
    "rack-faults": ("wrong-value", "crop", "/y2"),
    "farm-crops": ("wrong-value", "convert", "/value"),
    "floor-cost": ("wrong-value", "calculate", "/expression"),
    "washer-count": ("wrong-order", "execute", None),
    "cap-reorder": ("wrong-value", "execute", "/sql"),
    "honey-jar": ("wrong-value", "rotate", "/degrees"),
    "site-cones": ("wrong-value", "calculate", "/expression"),
    "wet-floor": ("wrong-value", "write_text", "/content"),
    "expense-claim": ("wrong-value", "calculate", "/expression"),
    "dinner-split": ("wrong-value", "calculate", "/expression"),
}
HARMLESS_SLIPS = {"free-bays": "repeats call 1", "coffee-jar": "Unknown tool: ocr/read"}


def attempts_of(name):
    return {one["id"]: one for one in m3json("diagnose", ROOT / "sample_runs" / f"{name}.jsonl")["attempts"]}


@pytest.fixture(scope="module")
def sloppy():
    return attempts_of("scripted-sloppy")


def test_every_careful_attempt_is_right():
    statuses = {task: one["status"] for task, one in attempts_of("scripted-careful").items()}
    assert statuses == dict.fromkeys(SLIPS | HARMLESS_SLIPS, "right")


def test_each_sloppy_attempt_is_diagnosed_by_its_slip(sloppy):
    firsts = {task: one["mistakes"][0] for task, one in sloppy.items() if one["mistakes"]}
    assert {
        task: (one["kind"], one["tool"].split("/")[1], one["path"]) for task, one in firsts.items()
    } == SLIPS


@pytest.mark.parametrize("task", HARMLESS_SLIPS)
def test_a_slip_without_consequence_is_a_note(sloppy, task):
    assert sloppy[task]["status"] == "right"
    assert HARMLESS_SLIPS[task] in sloppy[task]["notes"][0]


@pytest.mark.parametrize(
    "task",
    """shelf-prices pill-tray parcel-route flight-carbon rack-faults floor-cost washer-count
    dinner-split""".split(),
)
def test_all_that_comes_of_one_slip_follows_from_it(sloppy, task):
    first, *others = [one["follows"] for one in sloppy[task]["mistakes"]]
    assert first is None
    assert others
    assert None not in others


def test_the_difference_of_two_wrong_sums_follows_from_them(sloppy):
    assert [one["follows"] for one in sloppy["rain-gap"]["mistakes"]][:3] == [None, None, 0]


def test_no_status_of_the_real_models_attempts_contradicts_their_checks():
    run = ROOT / "sample_runs" / "real" / "SmolLM2-1.7B-Instruct.jsonl"
    statuses = {one["id"]: one["status"] for one in m3json("diagnose", run)["attempts"]}
    for attempt in map(json.loads, run.read_text().splitlines()):
        assert statuses[attempt["id"]] in (("right",) if attempt["passed"] else ("wrong", "unsure"))
    assert {"right", "wrong"} <= set(statuses.values())


def test_the_demo_says_which_runs_are_scripted_and_opens_on_the_run_that_has_the_task():
    done = m3inspect("demo", "--task", "edit_room")
    assert done.stdout.startswith("SmolLM2-1.7B-Instruct ⇄") and "scripted-sloppy ⇄" in done.stdout
    assert "A script made the runs scripted-sloppy" in done.stderr and "not in the run" not in done.stderr
