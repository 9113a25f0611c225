import gzip
import json
import re
import shutil

import pytest

from inspector.facts.conversation import Conversation
from inspector.formats.native.m3bench import to_trajectory
from tests.diagnosis.attempts import diagnosed
from tests.images.screens import attempt, click, look, screenshot
from tests.support import ROOT, call, m3inspect, m3json, pair, write

GOLD = attempt(look("white"), click(100, 100, "green"))


def clicked(x, y, then, gold=GOLD, **fields):
    return diagnosed(gold, attempt(look("white"), click(x, y, then), **fields))


@pytest.mark.parametrize(
    ("x", "y", "then", "status"),
    [
        (104, 98, "green", "right"),
        (104, 98, "blue", "unsure"),
        (104, 98, None, "unsure"),
        (104, 98, "white", "wrong"),
        (300, 180, "green", "unsure"),
        (300, 180, "blue", "wrong"),
    ],
)
def test_without_a_region_the_distance_and_the_next_screen_decide(x, y, then, status):
    assert clicked(x, y, then).status == status


def test_a_screen_that_no_click_changed_shows_nothing():
    assert clicked(104, 98, "white", attempt(look("white"), click(100, 100, "white"))).status == "unsure"


def test_the_question_on_a_nearby_point_shows_both():
    found = clicked(104, 97, "blue")
    assert found.first.summary == "clicked 104, 97, where the gold has 100, 100 (5 pixels apart)"
    assert "[104,97]" in (asked := found.questions[0].in_full) and "[100,100]" in asked
    assert "iVBOR" not in asked


@pytest.mark.parametrize(
    ("x", "y", "coordinates", "status"),
    [
        (290, 110, None, "right"),
        (100, 111, None, "wrong"),
        (700, 500, "0-1000", "right"),
        (290, 110, "0-1000", "wrong"),
        (0.7, 0.5, None, "right"),
        (100, 100, "0-1000", "unsure"),
    ],
)
def test_a_region_decides_in_any_coordinates(x, y, coordinates, status):
    gold = attempt(look("white"), click(100, 100, "green", inside=[[90, 90, 300, 110]]))
    assert clicked(x, y, "green", gold, coordinates=coordinates).status == status


def test_a_region_excuses_nothing_but_the_point():
    def script(code, **demands):
        return attempt(call("run", code=f"pyautogui.{code}") | {"demands": demands})

    gold = script("click(100, 100)", inside=[[90, 90, 300, 110]])
    assert diagnosed(gold, script("click(x=200, y=100)")).status == "right"
    assert diagnosed(gold, script("rightClick(200, 100)")).status != "right"
    assert diagnosed(gold, script("click(200, 100); pyautogui.press('delete')")).status != "right"


def test_the_settings_give_the_coordinates_of_a_record_without_them(tmp_path):
    gold = attempt(look("white"), click(100, 100, inside=[[90, 90, 300, 110]]), coordinates="pixels")
    write(tmp_path / "gold.jsonl", gold)
    run = write(tmp_path / "run.jsonl", attempt(look("white"), click(700, 500)))
    assert m3json("diagnose", run)["attempts"][0]["status"] == "wrong"
    (tmp_path / "m3inspect.toml").write_text('coordinates = "0-1000"')
    assert m3json("diagnose", run)["attempts"][0]["status"] == "right"


@pytest.mark.parametrize(
    "idle",
    [
        call("computer", type="screenshot"),
        call("computer", type="wait"),
        call("desktop_use", action="wait", duration=2),
        call("wait_5_seconds"),
        call("capture_screen", "ok"),
        call("run", code="import time\ntime.sleep(2)"),
    ],
)
def test_screenshots_and_waits_are_look_ups_on_either_side(idle):
    assert diagnosed(attempt(click(5, 5)), attempt(idle, click(5, 5), idle)).status == "right"
    assert diagnosed(attempt(idle, click(5, 5), idle), attempt(click(5, 5))).status == "right"


@pytest.mark.parametrize(
    "change",
    [
        call("write_file", path="a.py", content="time.sleep(2)"),
        call("set_job", action="wait"),
        call("computer_sleep"),
    ],
)
def test_a_change_that_speaks_of_waiting_is_no_look_up(change):
    assert diagnosed(attempt(click(5, 5)), attempt(click(5, 5), change)).status != "right"


def with_turn(text, reply="", before=()):
    turn = {"after_step": 1, "role": "user", "text": text, "images": [screenshot("red")]}
    return attempt(click(5, 5), turns=[*before, turn], final_reply=reply)


@pytest.mark.parametrize("text", ["Screenshot", "Observation: please analyze the page. [1]: Search"])
def test_a_turn_that_only_carries_a_screenshot_makes_no_dialogue(text):
    gold = with_turn(text, "The lamp costs $49.")
    assert not Conversation(to_trajectory(gold)).is_dialogue
    assert diagnosed(gold, with_turn(text, "The lamp costs $94.")).status == "wrong"
    assert diagnosed(gold, gold).status == "right"


def test_a_user_who_speaks_beside_an_image_makes_one():
    asked = {"after_step": 1, "role": "agent", "text": "Which lamp?"}
    assert Conversation(to_trajectory(with_turn("The one in this screenshot.", before=[asked]))).is_dialogue
    assert Conversation(to_trajectory(with_turn("Wait, take this one instead."))).is_dialogue


def test_a_click_that_changes_nothing_is_flagged_and_no_mistake(tmp_path):
    both = attempt(look("white"), click(5, 5, "white"), click(9, 9, "white"), look("red"))
    pair(tmp_path, both, both)
    (found,) = m3json("diagnose", tmp_path / "run.jsonl")["attempts"]
    message = "The screen did not change after call 2 (computer)."
    assert found["flags"] == [{"kind": "idle-click", "model_index": 1, "message": message}]
    assert found["status"] == "right"


def test_edit_sets_a_region_and_takes_it_back(tmp_path):
    gold, run = write(tmp_path / "gold.jsonl", GOLD), write(tmp_path / "run.jsonl", attempt(click(290, 100)))
    for box, status in (("90,90,300,110", "right"), ("none", "wrong")):
        m3inspect("edit", gold, "--task", "t", "--inside", "2", box)
        assert m3json("diagnose", run)["attempts"][0]["status"] == status
    for target, box, error in (
        ("1", "1,2,3,4", "no point"),
        ("2", "1,2", "a box"),
        ("2", "0,0,.5,.5", "pixels"),
    ):
        assert error in m3inspect("edit", gold, "--task", "t", "--inside", target, box, code=2).stderr


def test_edits_of_a_persons_demonstration(shared_data, tmp_path):
    run = shutil.copytree(shared_data / "images/agentnet", tmp_path / "agentnet") / "made-up.jsonl"
    found = {one["trial"]: one for one in m3json("diagnose", run)["attempts"]}
    assert found["near"]["status"] == "right"
    assert [one["model_index"] for one in found["miss"]["mistakes"]] == [2]
    assert found["reversed"]["status"] != "right"

    m3inspect("learn", run, "--memory", tmp_path / "memory")
    (lesson,) = m3json("lessons", "--memory", tmp_path / "memory")
    assert (lesson["stream"], "latest screenshot" in lesson["guideline"]) == ("visual", True)


def test_real_boxes_moved_by_two_pixels_are_never_wrong(shared_data):
    moved_calls = 0
    for line in gzip.decompress((shared_data / "images/gta/gold.jsonl.gz").read_bytes()).splitlines():
        gold, model = json.loads(line), json.loads(line)
        for arguments in (one["arguments"] for step in model["steps"] for one in step["calls"]):
            for key in {"bbox", "position"} & set(arguments if isinstance(arguments, dict) else ()):
                arguments[key] = re.sub(r"\d+", lambda number: str(int(number[0]) + 2), arguments[key])
        if model != gold:
            moved_calls += 1
            assert diagnosed(gold, model).status != "wrong", gold["id"]
    assert moved_calls > 20


def test_the_demos_task_on_a_web_page():
    folder = ROOT / "tasks/screen"
    (careful,), (sloppy,) = (
        m3json("diagnose", folder / f"scripted-{name}.jsonl", "--gold", folder / "gold.jsonl")["attempts"]
        for name in ("careful", "sloppy")
    )
    assert (
        careful["status"] == "right"
        and "coordinate of call 2 (computer): the same screen" in careful["notes"][0]
    )
    assert [(one["model_index"], one["follows"]) for one in sloppy["mistakes"]] == [(2, None), (None, 0)]
    assert sloppy["mistakes"][0]["origin"]["source"] == "image"
    assert [flag["model_index"] for flag in sloppy["flags"]] == [2]
    assert "web page" in m3inspect("demo").stdout
