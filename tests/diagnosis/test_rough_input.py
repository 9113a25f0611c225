"""Whatever two trajectories hold, a diagnosis comes out, and it holds together."""

import itertools
import random

import pytest

from inspector.core.settings import Settings
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import visible
from inspector.core.trajectory import Key
from inspector.diagnosis.questions import Answer
from inspector.diagnosis.report import run_json
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.diagnosis.sheets import run_sheet, task_sheet
from inspector.values.differences import differences
from tests.diagnosis.attempts import diagnosed
from tests.real_parts import tries
from tests.support import CONTROLS, MARKUP, call, record

SEEDS = tries(600)
SETTINGS = Settings()
TOOLS = [
    "s/get_order",
    "s/cancel_order",
    "get_order",
    "bash",
    "s/query",
    "i/crop",
    "s/create_file",
    "add",
    "?",
]
TOOLS += ["transfer_to_human"]
KEYS = """order_id item_ids path output_path sql command expression query text
    x1 y1 x2 y2 lat lng date id a/b""".split()
TEXTS = [
    *(
        "",
        " ",
        "W100",
        "W200",
        "a.png",
        "../b.png",
        "/",
        "1,200",
        "-0",
        "1e999",
        "9" * 400,
        "٣",
        "²",
        "İ",
        "\ud800",
    ),
    *(
        "2024-02-30",
        "25:61",
        "12 pm",
        "0001-01-01T00:00+23:59",
        "9 ** 9 ** 9",
        "1 / 0",
        "round(1, 1e308)",
        "(((",
    ),
    *(
        "SELECT '",
        "DELETE FROM t",
        "echo '",
        "bash -c ''",
        "rm a > ",
        "1.5, 2.5",
        "Error: no",
        "I cannot do it.",
    ),
    *('{"id": "W100", "price": NaN}', '[{"order_id": "W200"}]', "No, 3 million.", "Paris", MARKUP, CONTROLS),
]
NUMBERS = [0, 1, -15, 15, 24.5, 1e308, -1e308, 5e-324, 10**400, float("nan"), float("inf")]


def some(rng, make, most):
    return [make(rng) for _ in range(rng.randint(0, most))]


def text(rng):
    return " ".join(rng.choices(TEXTS, k=rng.choice([1, 1, 1, 2, 4])))


def value(rng, depth=0):
    if depth < 2 and rng.random() < 0.25:
        items = some(rng, lambda rng: value(rng, depth + 1), 3)
        return rng.choice([items, {rng.choice(KEYS): item for item in items}])
    return rng.choice([text(rng), text(rng), rng.choice([None, True, False, *NUMBERS])])


def any_call(rng):
    arguments = {key: value(rng) for key in rng.sample(KEYS, rng.randint(0, 4))}
    if rng.random() < 0.2:
        shape = rng.choice([("x1", "y1", "x2", "y2"), ("lat", "lng"), ("x", "y", "radius")])
        arguments |= {key: rng.choice(NUMBERS) for key in shape}
    marks = {
        "accepted": {rng.choice(KEYS): some(rng, value, 2)},
        **dict.fromkeys(("optional", "loose_text", "no_other_arguments"), True),
        **dict.fromkeys(
            ("optional_arguments", "unchecked", "unordered"), (rng.choice(["/*", "/path", "/"]),)
        ),
    }
    return {
        "name": rng.choice(TOOLS),
        "arguments": arguments if rng.random() < 0.9 else value(rng),
        "result": rng.choice([None, text(rng)]),
        "demands": {name: mark for name, mark in marks.items() if rng.random() < 0.05},
    }


def varied(rng, made):
    if not isinstance(given := made["arguments"], dict):
        return made
    changed = {key: rng.choice([value(rng), *NUMBERS[:5]]) for key in given if rng.random() < 0.3}
    return made | {"arguments": given | changed, "result": text(rng)}


def any_attempt(seed):
    """A gold, and a model whose calls are the gold's with some values changed, and others."""
    rng = random.Random(seed)
    steps = some(rng, lambda rng: some(rng, any_call, 2), 5)
    made = [[varied(rng, one) for one in step] for step in steps if rng.random() < 0.8] + some(
        rng, any_call, 2
    )
    rng.shuffle(made)
    demands = {
        "calls": rng.choice([None, None, "all", "changes", "example"]),
        "further_calls": rng.choice(["lookups", "lookups", "none", "any"]),
        "reply_holds": some(rng, text, 1),
    }
    roles = rng.choices(["system", "user", "user", "agent"], k=rng.randint(0, 5))
    turns = [{"role": role, "text": text(rng), "after_step": rng.randint(0, 6)} for role in roles]
    gold = record(*steps, question=text(rng), final_reply=text(rng), demands=demands)
    return gold, record(*made, final_reply=text(rng), turns=turns)


def test_any_attempt_gets_a_diagnosis_that_holds_together():
    for seed in range(SEEDS):
        check(any_attempt(seed))


def check(sides):
    found = diagnosed(*sides)
    gold_count, model_count = (sum(len(step["calls"]) for step in side["steps"]) for side in sides)
    assert len(found.roles) == model_count
    assert len({pair.model for pair in found.pairs}) == len(found.pairs)
    for n, one in enumerate(found.mistakes):
        assert one.follows in (None, *range(n))
        assert one.gold_index in (None, *range(gold_count))
        assert one.model_index in (None, *range(model_count))
        assert one.message == visible(one.message)
        assert "\n" not in one.message
    attempt = DiagnosedAttempt(Key("t"), found, True)
    assert run_json([attempt])["attempts"][0]["status"] == found.status
    assert [*run_sheet([attempt], TERMINAL), *task_sheet([attempt], TERMINAL)]


def test_answers_end_every_unsure():
    for seed in range(SEEDS // 3):
        rng, sides, answers = random.Random(seed), any_attempt(seed), {}
        while (found := diagnosed(*sides, answers=answers)).status == "unsure":
            assert all(one.question and one.question.id not in answers for one in found.doubts)
            answers[found.questions[0].id] = Answer(rng.random() < 0.8, "a test")
        assert all(one.question.text.endswith("?") for one in found.mistakes)


def test_any_gold_is_right_against_itself():
    golds = {seed: any_attempt(seed)[0] | {"demands": {}} for seed in range(SEEDS)}
    assert {seed: found.first for seed, gold in golds.items() if (found := diagnosed(gold, gold)).first} == {}


@pytest.mark.parametrize("key", ["a", "expression", "sql", "command", "text", "path"])
def test_each_odd_value_can_be_compared_with_each_other(key):
    for gold, model in itertools.permutations([*TEXTS, *NUMBERS], 2):
        assert [one.path for one in differences({key: gold}, {key: model}, SETTINGS)] == [(key,)]


def test_values_nested_to_the_limit_are_compared():
    def nested(value):
        for n in range(190):
            value = [value] if n % 2 else {"a": value}
        return [call("s/set", a=value)]

    assert diagnosed(nested(1), nested(2)).status == "wrong"


def test_a_message_holds_no_part_of_a_secret():
    secret = "sk-" + "a1B2c3D4" * 6
    model = [call("s/set", url=f"https://example.com/{'p' * 40}?key={secret}")]
    assert "a1B2" not in diagnosed([call("s/set", url="x")], model).first.message


@pytest.mark.parametrize("tool", ["s/get_order", "s/cancel_order"])
def test_results_of_any_depth_are_compared(tool):
    for depth in (190, *range(900, 1000, 100 // tries(100)), 5000):
        results = ("[" * depth + items + "]" * depth for items in ('"a"', '"b", "c"'))
        sides = (record(call(tool, one, id="W100"), question="Do it if you can.") for one in results)
        assert diagnosed(*sides).status in ("right", "unsure")
