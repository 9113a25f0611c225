"""Agents that write their calls as text, and those whose screenshots lie beside the log."""

import base64
import json
from pathlib import Path

import pytest

import inspector
from inspector.core.turns import turns_of
from inspector.facts.conversation import Conversation
from inspector.facts.failures import has_failed
from inspector.facts.images_seen import ImagesSeen
from inspector.formats.opening import open_run
from tests.formats.logs import PNG, save

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.*no trajectory in")


def calls(trajectory):
    return [(call.name, call.arguments, call.result, has_failed(call)) for call in trajectory.calls]


def in_view(trajectory):
    return [image and image.path for image in ImagesSeen(trajectory).in_view]


def chat(folder, *texts):
    roles = ["user", "assistant"] * len(texts)
    return save(
        folder / "log.json",
        [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)],
    )


def test_webvoyager_has_each_call_with_its_screenshot(shared_data):
    found = inspector.read(folder := shared_data / "images/webvoyager")
    assert {one.id: len(one.calls) for one in found} == {
        "Amazon--0": 2,
        "ArXiv--11": 6,
        "GitHub--0": 4,
        "Wolfram Alpha--6": 2,
    }
    for one in found:
        own = f"results/examples/task{one.id}"
        assert in_view(one) == [f"{own}/screenshot{n + 1}.png" for n in range(len(one.calls))]
        assert (folder / ImagesSeen(one).after(len(one.calls) - 1).path).is_file()
        assert one.final_reply and not Conversation(one).is_dialogue and not any(map(has_failed, one.calls))
    assert found[0].question == "Search an Xbox Wireless controller with green color and rated above 4 stars."
    assert found[0].calls[0].arguments == {"label": 2, "text": "green Xbox Wireless controller 4 stars"}
    assert found[2].final_reply == "resource-watch/resource-watch with 63 stars"


def test_an_action_that_webvoyager_could_not_run_has_failed(tmp_path):
    task = "Now given a task: Find tea.  Please interact with https://example.org/ and get the answer."
    refusal = "The action you have chosen cannot be exected."
    [found] = inspector.read(
        chat(tmp_path, task, "Thought: a\nAction: Click 3", refusal, "Thought: b\nAction: ANSWER; [None]")
    )
    assert (calls(found), found.final_reply) == ([("Click", {"label": 3}, refusal, True)], "None")


def test_gtas_dialogues_equal_its_native_gold(shared_data):
    """The gold has an empty result for a call that was never answered."""

    def outline(one):
        made = [(call.name, call.arguments, call.result or "") for call in one.calls]
        return one.id, one.question, one.images, made, [s.reasoning for s in one.steps], one.final_reply

    found, gold = (
        inspector.read(shared_data / "images/gta" / name) for name in ("dialogues.json.gz", "gold.jsonl.gz")
    )
    assert len(found) == 229
    for ours, theirs in zip(found, gold, strict=True):
        assert outline(ours) == outline(theirs)


def test_sketchpads_code_is_a_call_whose_result_has_its_images(shared_data):
    blink, geometry, flow = found = inspector.read(shared_data / "images/sketchpad")
    assert [list(map(has_failed, one.calls)) for one in found] == [[False], [False], [True, False]]
    assert blink.question.startswith("Is the car beneath the cat?") and blink.final_reply.endswith("is (B).")
    assert blink.calls[0].arguments["code"].endswith("display(image_1_segmented.annotated_image)")
    assert (
        ImagesSeen(blink).in_view[0].span
        and ImagesSeen(blink).after(0).span
        and ImagesSeen(flow).after(1).span
    )
    assert geometry.question.startswith("Given the geometry diagram")


@pytest.mark.parametrize(
    ("answer", "name", "arguments"),
    [
        ("Action: find\nAction Input: {'q': 'tea'}", "find", {"q": "tea"}),
        (
            '**Thought:** Look.\r\n**Action:** `find`\r\n**Action Input:** "tea"\r\nObservation: made up',
            "find",
            {"input": "tea"},
        ),
        ("Thought 1: Look.\nAction 1: Search[tea]", "Search", {"input": "tea"}),
        (
            'Thought: Look.\nAction:\n```json\n{"action": "find", "action_input": {"q": 1}}\n```',
            "find",
            {"q": 1},
        ),
        ("I will run it.\n```python\nprint(3)\n```", "python", {"code": "print(3)"}),
    ],
)
def test_each_way_to_write_an_action(tmp_path, answer, name, arguments):
    [found] = inspector.read(
        chat(tmp_path, "Price?", answer, "Observation: 3", "Thought: Done.\nFinal Answer: 3 euros")
    )
    assert (calls(found), found.final_reply) == ([(name, arguments, "3", False)], "3 euros")


def test_a_whole_scratchpad_in_one_answer(tmp_path):
    rounds = "".join(f"Thought: Look.\nAction: f\nAction Input: {n}\nObservation: r{n}\n" for n in (1, 2))
    [found] = inspector.read(chat(tmp_path, "Price?", f"{rounds}Final Answer: 3", "Thanks"))
    assert [[call.result for call in step.calls] for step in found.steps] == [["r1"], ["r2"]]
    assert (found.final_reply, turns_of(found)[-1].message) == ("3", 3)


@pytest.mark.parametrize(
    "answer", ["Use this:\n```python\nprint(3)\n```", "Action: Call[your doctor]\nAnswer: soon"]
)
def test_an_ordinary_answer_is_no_call(tmp_path, answer):
    [found] = inspector.read(chat(tmp_path, "How?", answer, "Thanks"))
    assert (found.calls, found.final_reply) == ((), answer)


def test_an_action_that_ran_but_cannot_be_read_is_named(tmp_path):
    run = open_run(chat(tmp_path, "Go.", "Thought: Hm.\nAction: go to desk 1", "Observation: A lamp."))
    assert ["calls may be missing" in one for one in run.omissions] == [True]


def test_osworlds_folders(tmp_path):
    click, actions = (
        "pyautogui.click(10, 20)",
        [{"action_type": "CLICK", "parameters": {"x": 1, "y": 2}}, "WAIT"],
    )
    lines = [
        {"step_num": step, "action": action, "response": "So.", "screenshot_file": f"step_{n}.png"}
        for n, (step, action) in enumerate(zip((1, 2, 2, 3), [click, *actions, "DONE"], strict=True))
    ]
    for task, own in (("a", lines), ("b", [{"Error": "Time limit exceeded"}])):
        (folder := tmp_path / "chrome" / task).mkdir(parents=True)
        (folder / "traj.jsonl").write_text("".join(json.dumps(line) + "\n" for line in own))
    for n in range(4):
        (tmp_path / f"chrome/a/step_{n}.png").write_bytes(base64.b64decode(PNG))
    (tmp_path / "chrome/a/result.txt").write_text("1.0\n")
    done, lost = inspector.read(tmp_path)
    assert [[call.name for call in step.calls] for step in done.steps] == [["pyautogui"], ["CLICK", "WAIT"]]
    assert (done.id, done.type, done.passed, done.final_reply) == ("a", "chrome", True, "So.\nDONE")
    assert in_view(done) == [None, "chrome/a/step_0.png", "chrome/a/step_0.png"]
    assert (lost.id, lost.passed, lost.harness_error) == ("b", None, "Time limit exceeded")


def test_a_history_that_browser_use_wrote():
    """`browser_use/record.py` has the actions that the library was given."""
    [found] = inspector.read(Path(__file__).with_name("browser_use") / "history.json")
    assert (found.question, found.final_reply) == ("What does tea cost?", "Tea costs 3 euros.")
    steps = [[(call.name, has_failed(call)) for call in step.calls] for step in found.steps]
    assert steps == [
        [("navigate", False)],
        [("switch", True), ("wait", True)],
        [("input", False), ("click", False)],
    ]
    assert in_view(found)[-2:] == ["screenshots/step_3.png"] * 2
