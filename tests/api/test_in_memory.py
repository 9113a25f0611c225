"""The functions on values in memory, and the assertion for a test of one's own agent."""

import json
import subprocess
import sys

import pytest

import inspector
from inspector import Call, InputError, Step, Trajectory, assert_right
from tests.conftest import SHARED
from tests.support import CAREFUL, DATA, SLOPPY, call, record, write

pytestmark = pytest.mark.filterwarnings("error::inspector.InspectorWarning")

GOLD_FILE = DATA / "tasks" / "gold.jsonl"
GOLD = [
    {"name": "find_order", "arguments": {"email": "a@b.c"}},
    {"name": "refund", "arguments": {"order_id": "A1001"}},
]


def asks(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": name, "type": "function", "function": function}]}


def messages(order="A1001"):
    return [
        {"role": "user", "content": "Refund my last order. I am a@b.c."},
        asks("find_order", email="a@b.c"),
        {"role": "tool", "tool_call_id": "find_order", "content": '["A1001", "B7002"]'},
        asks("refund", order_id=order),
        {"role": "tool", "tool_call_id": "refund", "content": "done"},
        {"role": "assistant", "content": "Refunded."},
    ]


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    "gold",
    [
        GOLD,
        [(one["name"], one["arguments"]) for one in GOLD],
        [Call(**one) for one in GOLD],
        [*GOLD, Call(name="notify", demands={"optional": True})],
        {"steps": [{"calls": [Call(**one)]} for one in GOLD]},
        Trajectory(id="t", steps=[Step(calls=[GOLD[0]]), {"calls": [Call(**GOLD[1])]}]),
        [{"name": one["name"], "args": one["arguments"]} for one in GOLD],
        [[GOLD[0]], [GOLD[1]]],
        [message["tool_calls"][0] for message in messages() if "tool_calls" in message],
        record(*GOLD, id="refund-1"),
        {"steps": [{"calls": [one]} for one in GOLD]},
        messages(),
    ],
)
def test_every_spelling_of_the_gold_tells_right_from_wrong(gold):
    assert_right(messages(), gold)
    with pytest.raises(
        AssertionError, match=r"^✗ wrong at call 2: order_id is B7002, where the gold has A1001\n"
    ):
        assert_right(messages("B7002"), gold)


def test_every_spelling_of_the_attempt_is_read():
    from openai.types.chat import ChatCompletionMessage

    wrong = messages("B7002")
    with_objects = [ChatCompletionMessage(**one) if one["role"] == "assistant" else one for one in wrong]
    calls = [GOLD[0], ("refund", {"order_id": "B7002"})]
    for attempt in (with_objects, iter(wrong), {"id": 7, "messages": wrong}, inspector.read(wrong)[0], calls):
        [found] = inspector.diagnose(attempt, GOLD)["attempts"]
        assert [(one["kind"], one["path"], one["model_index"]) for one in found["mistakes"]] == [
            ("wrong-value", "/order_id", 1)
        ]


def test_the_error_says_where_the_value_came_from_and_marks_both_sides_calls():
    with pytest.raises(AssertionError) as raised:
        assert_right(messages("B7002"), GOLD)
    text = str(raised.value)
    assert "from the result of call 1" in text
    assert text.endswith(
        "gold:\n  1   find_order  email: a@b.c\n✗ 2   refund  order_id: A1001\n\n"
        "model:\n  1   find_order  email: a@b.c\n✗ 2   refund  order_id: B7002"
    )


def test_an_empty_gold_demands_no_change_and_an_empty_attempt_fails():
    assert_right(messages()[:3], [])
    for attempt, gold in ((messages(), []), ([], GOLD)):
        with pytest.raises(AssertionError):
            assert_right(attempt, gold)


def test_unsure_fails_unless_allowed_and_a_lost_attempt_always_does():
    gold = [("send_message", {"text": "The order is on its way to you"})]
    reworded = [("send_message", {"text": "Your parcel has left and will be with you soon"})]
    with pytest.raises(AssertionError, match=r"^\? unsure"):
        assert_right(reworded, gold)
    assert_right(reworded, gold, allow_unsure=True)
    with pytest.raises(AssertionError, match="timed out"):
        assert_right(record(harness_error="timed out"), [], allow_unsure=True)


def test_a_gold_file_serves_one_task_or_a_whole_run():
    careful, sloppy = ({one["id"]: one for one in records(path)} for path in (CAREFUL, SLOPPY))
    assert_right(CAREFUL, GOLD_FILE)
    assert_right(
        {"steps": careful["shelf-prices"]["steps"], "final_reply": careful["shelf-prices"]["final_reply"]},
        GOLD_FILE,
        task="shelf-prices",
    )
    with pytest.raises(AssertionError, match="wrong at call 1a"):
        assert_right(sloppy["shelf-prices"], GOLD_FILE)
    with pytest.raises(AssertionError, match=rf"of {len(sloppy)} attempts are not right"):
        assert_right(SLOPPY, GOLD_FILE)


def test_messages_need_no_id_beside_a_gold_file_of_one_task(tmp_path):
    assert_right(messages(), write(tmp_path / "refund.jsonl", record(*GOLD, id="refund-1")))


def test_nothing_passes_unseen():
    right = record(*GOLD, id="a")
    for attempt, gold, words in [
        ([right, record(call("s/delete"), id="b")], [right], "no gold for task b"),
        ([right, {"id": "b", "steps": 3}], [right], "steps"),
        ([right, right | {"id": "b"}], GOLD, "Name one with `task`"),
        (GOLD_FILE, None, "against itself"),
        (None, GOLD, "NoneType"),
        ([object()], GOLD, "JSON"),
        (messages(), [{"what": "refund"}], "(?s)<gold>.*list of calls"),
    ]:
        with pytest.raises(InputError, match=words):
            assert_right(attempt, gold)


def test_records_in_memory_give_what_their_files_give(monkeypatch):
    monkeypatch.chdir(DATA)
    sloppy, careful, gold = map(records, (SLOPPY, CAREFUL, GOLD_FILE))
    assert inspector.diagnose(sloppy, gold) == inspector.diagnose(SLOPPY)
    assert inspector.score(sloppy, gold=gold)["per_id"] == inspector.score(SLOPPY)["per_id"]
    assert inspector.mismatches(sloppy, gold=gold) == inspector.mismatches(SLOPPY)
    assert inspector.show(sloppy, "tea-tin", gold=gold)["pairs"] == inspector.show(SLOPPY, "tea-tin")["pairs"]
    on_disk = [run["metrics"] for run in inspector.compare(CAREFUL, SLOPPY)["runs"]]
    for runs in ((careful, sloppy), ([careful, sloppy],), ([CAREFUL, sloppy],)):
        assert [run["metrics"] for run in inspector.compare(*runs, gold=gold)["runs"]] == on_disk
    found = inspector.compare(messages(), messages("B7002"), gold=GOLD, fail_on_regression="any")
    assert [run["right"] for run in found["runs"]] == [1, 0] and not found["gate"]["passed"]


@pytest.mark.filterwarnings("ignore::inspector.InspectorWarning")
@pytest.mark.parametrize(
    "name",
    ["runs/tau-bench/gpt-4o-airline.json.gz", "runs/tau2/gpt-4.1_telecom.json.gz", "m3bench/noisy.jsonl"],
)
def test_a_trajectory_that_was_read_can_be_passed_back_unchanged(name):
    if not (path := SHARED / "data" / name).is_file():
        pytest.skip("the real runs are not in ../shared")
    trajectories = inspector.read(path)[:40]
    assert inspector.read(trajectories) == trajectories


def test_the_assertion_loads_no_model_and_compare_stays_a_function():
    script = f"""
import sys, inspector
inspector.assert_right({messages()}, {GOLD})
assert not sys.modules.keys() & {{"numpy", "scipy", "onnxruntime", "tokenizers", "torch", "textual"}}
import inspector.compare.report
assert callable(inspector.compare)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.filterwarnings("ignore::inspector.InspectorWarning")
def test_a_frameworks_messages_give_the_calls_that_their_file_gives():
    if not (files := sorted(SHARED.glob("data/logs/made/*.json"))):
        pytest.skip("the frameworks' logs are not in ../shared")
    for file in files:
        [on_disk], [in_memory] = map(inspector.read, (file, json.loads(file.read_bytes())))
        assert in_memory.calls and in_memory.replace(id=on_disk.id) == on_disk
