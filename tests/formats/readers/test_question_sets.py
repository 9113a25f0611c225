import json

import pytest

from inspector.formats.opening import open_run
from tests.question_set import discs, write_discs, write_table
from tests.support import m3inspect, m3json

RED, BLUE = discs(1, "red"), discs(2, "blue", "JPEG")
RED_URI, BLUE_URI = f"data:image/png;base64,{RED}", f"data:image/jpeg;base64,{BLUE}"


def tasks_of(folder, *rows):
    run = open_run(write_table(folder / "Set.tsv", *rows), strict=True)
    assert (run.format, run.is_gold, run.warnings) == ("vlmevalkit", True, [])
    return [run.trajectory(key) for key in run.summaries]


def test_an_image_is_base64_a_list_another_rows_index_or_a_file(tmp_path):
    (tmp_path / "images/Set/sub").mkdir(parents=True)
    (tmp_path / "images/Set/sub/a.png").touch()
    cells = [
        {"image": 3},
        {"image": str([RED, BLUE]), "image_path": "['1_1.jpg', '1_2.jpg']"},
        {"image": 1.0},
        {"image": BLUE},
        {"image_path": "['sub/a.png', 'b.png']"},
        {},
        {"image": RED[:-4] + "A" * 300_000},
    ]
    *found, long = tasks_of(tmp_path, *({"index": n, "question": "Q?"} | one for n, one in enumerate(cells)))
    both = RED_URI, BLUE_URI
    files = "images/Set/sub/a.png", "b.png"
    assert [one.images for one in found] == [(BLUE_URI,), both, both, (BLUE_URI,), files, ()]
    assert long.images[0].endswith("A" * 300_000)


def test_options_come_from_columns_or_a_list_and_the_answer_becomes_a_letter(tmp_path):
    listed = "Which is larger?\nChoices:\n(A) 3 cm\n(B) 5 cm"
    lettered, in_question, apart, free = tasks_of(
        tmp_path,
        {"index": 7, "question": 'Is "it"\there?', "hint": "Look left.", "A": "None", "B": "007", "C": ""}
        | {"answer": "B", "category": "place"},
        {"index": 8, "question": listed, "choices": "['3 cm', '5 cm']", "answer": "5", "answer_option": "B"},
        {"index": 9, "question": "Which?", "choices": '["x", "y"]', "answer": "y"},
        {"index": 10, "question": "Where?", "choices": "[]", "answer": "['Oslo', 'Christiania']"},
    )
    assert lettered.question == 'Hint: Look left.\nQuestion: Is "it"\there?\nOptions:\nA. None\nB. 007'
    assert (lettered.id, lettered.type, lettered.demands.choices) == ("7", "place", {"A": "None", "B": "007"})
    assert in_question.question == listed and apart.question.endswith("Options:\nA. x\nB. y")
    assert [one.final_reply for one in (lettered, in_question, apart, free)] == ["B", "B", "B", "Oslo"]
    assert free.question == "Where?" and free.demands.accepted_replies == ("Christiania",)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"image": 99}, "no row with that index holds an image"),
        ({"image": "?" * 80}, "neither base64"),
        ({"choices": "red or blue"}, "should be a list"),
        ({"question": ""}, "has no question"),
    ],
)
def test_a_broken_row_is_skipped_with_its_line_and_cause(tmp_path, cells, cause):
    good = {"index": 1, "question": "Q?", "image": RED, "answer": 1}
    run = open_run(write_table(tmp_path / "s.tsv", good, good | {"index": 2} | cells))
    [problem] = run.problems
    assert [*run.ids] == ["1"] and "s.tsv:3: " in problem and cause in problem


def test_a_table_with_expected_calls_stays_a_set_of_test_cases(tmp_path):
    row = {"index": 1, "question": "Q?", "image": "a.png", "expected_calls": "crop"}
    assert open_run(write_table(tmp_path / "s.tsv", row)).format == "test-cases"


def test_equal_answers_are_no_defect_of_a_question_set(tmp_path):
    assert m3json("lint", write_discs(tmp_path / "discs.tsv")) == []


def results(path, *found):
    rows = [{"example_id": n, "question": "Which angle?"} | one for n, one in enumerate(found)]
    path.write_text(json.dumps({"summary": {"model": "m"}, "results": rows}, indent=2))
    return path


def test_vilomems_results_are_a_run_with_its_gold(tmp_path):
    sent = {"system_prompt": "Box it.", "user_prompt": "Which angle?\nChoices:\n(A) 35°\n(B) 145°"}
    path = results(
        tmp_path / "results.json",
        {"prediction": "\\boxed{B}", "gold_answer": "145°", "verified": True, "model_input": sent}
        | {"image_path": "0--1.jpg;0--2.jpg", "task": "geometry", "retrieved_logic_memories": "Add to 180."},
        {"prediction": "\\boxed{A}", "gold_answer": "y", "verified": False, "choices": {"A": "x", "B": "y"}},
        {"prediction": "\\boxed{B}", "gold_answer": "145°", "verified": True},
        {"prediction": "\\boxed{7}", "gold_answer": None, "verified": False},
    )
    found = [(one["status"], one["passed"]) for one in m3json("diagnose", path)["attempts"]]
    assert found == [("right", True), ("wrong", False), ("unsure", True), ("unsure", None)]
    run = open_run(path)
    first = run.trajectory(run.ids["0"])
    assert (run.format, first.type, first.images) == ("vilomem", "geometry", ("0--1.jpg", "0--2.jpg"))
    assert [turn.text for turn in first.turns] == ["Box it.", "Add to 180."]


def test_runs_put_an_answer_in_doubt_only_if_they_agree_on_another(tmp_path):
    a, b, c = (
        results(tmp_path / f"{name}.json", {"prediction": f"\\boxed{{{said}}}", "gold_answer": "8"})
        for name, said in zip("abc", (7, 7, 9), strict=True)
    )
    assert "gold may be wrong" in m3inspect("compare", a, b).stdout
    assert "gold may be wrong" not in m3inspect("compare", a, c).stdout


def test_the_published_example_of_vilomem_has_its_recorded_outcome(shared_data):
    [found] = m3json("diagnose", shared_data / "cases/vilomem-results/vilomem-results.json")["attempts"]
    assert (found["status"], found["passed"]) == ("wrong", False)
    assert found["mistakes"][0]["message"] == "Answered 7, not 8."
