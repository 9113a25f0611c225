"""While attempts are unsure, `right` is a range, and a gate is decided only if no answer could change it."""

import csv
import random
from itertools import product

import pytest
from junitparser import JUnitXml

import inspector
from inspector.compare.regression_test import extremes
from inspector.compare.trials import TaskTrials, Trial
from inspector.core.trajectory import Key
from inspector.diagnosis.results import Diagnosis, Mistake
from tests.real_parts import tries
from tests.support import call, m3inspect, m3json, record, write

pytestmark = pytest.mark.filterwarnings("ignore::inspector.InspectorWarning")

LEXICAL = ("--encoder", "lexical")


REPLIES = {
    "R": "Hermes delivers it.",
    "U": "The messenger of the gods brings it.",
    "W": "I could not find it.",
}


def run(folder, name, letters):
    """Each of twelve tasks is right, unsure or wrong, by its letter. Those left out are right."""
    look_up = call("s/get_order", '{"carrier": "Hermes"}', order_id="A1")
    for file, own in (("gold", ""), (name, letters)):
        records = (
            record(
                look_up, id=f"t{n}", question=f"Who delivers order A1 to shop {n}?", final_reply=REPLIES[one]
            )
            for n, one in enumerate(own.ljust(12, "R"))
        )
        path = write(folder / f"{file}.jsonl", *records)
    return path


@pytest.mark.parametrize("command", [("diagnose",), ("score", *LEXICAL), ("compare", *LEXICAL)])
def test_a_floor_inside_the_range_fails_and_lists_the_questions(tmp_path, command):
    new = run(tmp_path, "new", "UUUWWW")
    asked = {one["id"] for one in inspector.diagnose(new)["questions"]}
    for least, code, listed in [(0.5, 0, set()), (0.75, 1, asked), (0.76, 1, set())]:
        [check] = m3json(*command, new, "--fail-under", f"right={least}", code=code)["gate"]["checks"]
        assert "0.5000 to 0.7500" in check["message"]
        assert {one["id"] for one in check.get("questions", [])} == listed
    said = m3inspect(*command, new, "--fail-under", "right=0.6", code=1).stderr
    assert asked and all(name in said for name in asked)


@pytest.mark.parametrize(
    ("base", "new", "real", "any_task"),
    [
        ("UUUU", "UUUU", "passes", "passes"),
        ("WWWW", "UUUU", "passes", "passes"),
        ("UUUU", "RRRR", "passes", "passes"),
        ("R", "U", "passes", "open"),
        ("RRRR", "UUUU", "open", "open"),
        ("UUUU", "WWWW", "open", "open"),
        ("RRRRRR", "WWWWWU", "fails", "fails"),
    ],
)
def test_a_regression_is_decided_only_if_no_answer_could_change_it(tmp_path, base, new, real, any_task):
    runs = run(tmp_path, "base", base), run(tmp_path, "new", new)
    for rule, expected in (("real", real), ("any", any_task)):
        [check] = inspector.compare(*runs, encoder="lexical", fail_on_regression=rule)["gate"]["checks"]
        assert ("passes" if check["passed"] else "open" if "questions" in check else "fails") == expected


@pytest.mark.parametrize(("other", "is_open"), [("WWWW", False), ("W", True), ("UUW", False)])
def test_a_ranking_says_whether_the_answers_could_change_it(tmp_path, other, is_open):
    found = m3json("compare", run(tmp_path, "a", "UU"), run(tmp_path, "b", other), *LEXICAL, "--by", "right")
    assert found["runs"][0]["right_range"] == pytest.approx([10 / 12, 1])
    assert found["ranking_is_open"] == found["right_gaps"][0]["open"] == is_open
    assert any(
        note.startswith("The answers could" if is_open else "No answer could") for note in found["notes"]
    )


def test_every_report_has_the_range_and_the_questions(tmp_path):
    files = {kind: tmp_path / kind for kind in ("html", "markdown", "junit", "csv")}
    options = [part for kind, path in files.items() for part in (f"--{kind}", path)]
    new = run(tmp_path, "new", "UUUWWW")
    printed = m3inspect("compare", new, *LEXICAL, "--fail-under", "right=0.6", *options, code=1).stdout
    pages = [files[kind].read_text() for kind in ("html", "markdown", "junit")]
    assert all(".500–.750" in text for text in (printed, *pages[:2]))
    assert all(inspector.diagnose(new)["questions"][0]["id"] in text for text in pages)
    [suite] = JUnitXml.fromfile(str(files["junit"]))
    assert [one.value for one in suite.properties()] == ["0.5", "0.75", "0"]
    [row] = csv.DictReader(files["csv"].read_text().splitlines())
    assert (row["right"], row["right_if_all_yes"]) == ("0.5", "0.75")


def test_an_answer_counts_at_once_in_spite_of_the_cache_and_a_judges_is_named(tmp_path):
    new = run(tmp_path, "new", "UUU")
    asked = [{"id": one["id"]} for one in inspector.diagnose(new)["questions"]]
    for fields, shares, judged in [
        ({"answer": None}, [0.75, 1], 0),
        ({"answer": "yes", "judge": True}, [1, 1], 3),
        ({"answer": "yes"}, [1, 1], 0),
        ({"answer": "no"}, [0.75, 0.75], 0),
    ]:
        inspector.diagnose(new, answers=write(tmp_path / "answers.jsonl", *(one | fields for one in asked)))
        found = inspector.compare(new, encoder="lexical", fail_under="right=0.9")
        assert (found["runs"][0]["right_range"], found["runs"][0]["decided_by_judges"]) == (shares, judged)
        for words in (found["gate"]["checks"][0]["message"], " ".join(found["notes"])):
            assert ("judge decided 3 attempts" in words) == bool(judged)


def test_the_extremes_are_those_of_all_ways_to_answer():
    rng, doubt = random.Random(0), Mistake("wrong-value", "", "", "")
    for _ in range(tries(200)):
        sides = [[rng.sample("abcd", rng.randint(0, 3)) for _ in range(rng.randint(1, 3))] for _ in range(2)]
        gains = []
        for answers in product((False, True), repeat=4):
            yes = {name for name, answer in zip("abcd", answers, strict=True) if answer}
            before, after = (sum(yes.issuperset(asked) for asked in side) / len(side) for side in sides)
            gains.append(after - before)

        def trial(asked):
            diagnosis = Diagnosis(doubts=(doubt,) * len(asked))
            return Trial(Key("t"), diagnosis=diagnosis, questions=dict.fromkeys(asked, ""))

        found = extremes(*(TaskTrials(tuple(map(trial, side))) for side in sides))
        assert [one.gain for one in found] == pytest.approx([min(gains), max(gains)])
