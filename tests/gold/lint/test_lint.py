import json
import shutil
from collections import defaultdict
from copy import deepcopy

import pytest

from inspector.core.schemas import save_schemas
from inspector.core.trajectory import ToolSchema
from inspector.gold.lint.report import linter_of
from inspector.workspace.workspace import Workspace
from tests.support import ROOT, call, m3inspect, m3json, record, write

KEY = "AIza" + "Sy0123456789abcdefghijklmnopqrstuvw"


def ids(prefix, *numbers):
    return {f"{prefix}{number:04}" for number in numbers}


def test_the_published_defects_are_found_and_no_other_error(m3bench):
    found = defaultdict(set)
    for one in m3json("lint", m3bench / "gold.json", code=1):
        found[one["rule"], one["severity"]].add(one["id"])
    assert {rule: tasks for (rule, severity), tasks in found.items() if severity == "error"} == {
        "duplicate-id": {"00070008"},
        "missing-arguments": {"00170000"},
        "failed-call": {"00080007"},
        "foreign-image": ids("0016", 1, 2, 3, 4, 5) | {"00230001", "00240005"},
        "dangling-resource": ids("0007", 2, 3, 5, 7),
        "unknown-input": ids("0007", *range(7)),
        # The first creates a sheet and then writes to Sheet1.
        "unknown-handle": {"00090005", "00170002"},
    }
    warned = {rule: tasks for (rule, severity), tasks in found.items() if severity == "warning"}
    assert len(warned.pop("run-counter")) == 23
    assert warned == {
        "duplicate-id": ids("0023", 0, 5, 6, 8),
        "same-step-dependency": ids("0007", *range(9)) | ids("0017", *range(10)),
        "repeated-call": ids("0004", 0, 7) | {"00090006", "00130004", "00140006"} | ids("0017", *range(10)),
        "step-numbering": {"00080001", "00080002", "00160000"},
        "stale-counter": {"00070008", "00080007", "00090006"},
        "shared-reply": {"00070002", "00070003"},
        "same-task": ids("0011", 3, 4, 5),
        "ignored-instruction": ids("0003", *range(7)),
        "missing-image": {None},
    }


CROP = call("pics/crop", input_path="./media/cat.png", output_path="./media/face.png")
READ = call("text/read", path="./media/face.png")
DECK, PAGE = call("docs/create_book", id="album"), call("docs/add_page", book_id="album")
SHEET = call("grid/create_worksheet", sheet_name="Totals")
CAPTION = call("docs/put_text", book_id="album", page_index=0)


def cat(*steps, **fields):
    return record(*steps, id="cat", image="images/cat.png", **fields)


def lint(folder, *records, runs=()):
    (folder / "images").mkdir(exist_ok=True)
    for name in ("cat", "dog"):
        (folder / "images" / f"{name}.png").touch()
    dog = record(id="dog", image="images/dog.png", final_reply="A dog.", question="Who barks?")
    files = [write(folder / "gold.jsonl", *records, dog)]
    files += [write(folder / f"run{n}.jsonl", run) for n, run in enumerate(runs)]
    workspace = Workspace.open(files)
    return [f for f in linter_of(workspace).lint(workspace.gold, workspace.runs) if f.key.id == "cat"]


@pytest.mark.parametrize(
    "task",
    [
        cat(CROP, READ, DECK, PAGE, CAPTION, num_step=5, max_num_concurrent=1),
        cat(call("pics/crop", input_path="./media/cat.png"), call("text/read", path="media/cat_cropped.png")),
        cat(call("pics/crop", "Saved cat_a.png", input_path="cat.png"), call("text/read", path="cat_a.png")),
        cat(call("text/read", path="notes.txt"), question="What is in Notes.txt?"),
        cat(call("fs/list_directory", path="."), call("text/read", path="notes.txt")),
        cat(call("fs/find", "notes.txt", what="notes"), call("text/read", path="notes.txt")),
        cat(DECK, PAGE, call("docs/read", book_id="atlas"), question="Make an album like atlas."),
        cat(call("docs/find", "atlas"), DECK, PAGE, call("docs/read", book_id="atlas")),
        cat(SHEET, call("grid/fill", sheet_name="Totals"), call("grid/read", sheet_name="Raw data")),
        cat(CROP, question="Crop the cat, and save it as face.png in ./media."),
        cat(CROP, question="Save the cat/dog crop. See https://example.org/a/b.png. Posts are in /r/cats."),
        cat(call("pics/crop", output_path="/home/me/out/a.png"), question="Save the crop under ./out/."),
        cat(CROP, question="Save a crop of the image (./images/cat.png)."),
        cat(call("web/get", url="https://example.org/sk-telecom-quarterly-results-2024?key=REDACTED&page=2")),
        cat([call("s/a", "Oslo is cold", city="Oslo"), call("s/b", city="Oslo")], call("s/c")),
    ],
)
def test_a_clean_task_has_no_findings(tmp_path, task):
    assert lint(tmp_path, task) == []


@pytest.mark.parametrize(
    ("task", "rule", "label"),
    [
        (cat(CROP, {"name": "s/bare"}), "missing-arguments", "2"),
        (cat(call(result="[Tool error] no")), "failed-call", "1"),
        (cat(call("text/read", path="./media/dog.png")), "foreign-image", "1"),
        (cat(CROP, call("text/read", path="./media/ear.png")), "dangling-resource", "2"),
        (cat(CROP, READ, call("text/read", path="cat_marked.png")), "dangling-resource", "3"),
        (cat(call("pics/look", path="./media/kitten.png"), call(path="kitten.png")), "unknown-input", "1"),
        (cat(call("web/search", q="cats"), call("text/read", path="notes.txt")), "unknown-input", "2"),
        (cat(DECK, call("docs/add_page", book_id="atlas")), "unknown-handle", "2"),
        (cat(DECK, PAGE, call("docs/print", book_id="atlas")), "unknown-handle", "3"),
        (cat(SHEET, call("grid/fill", sheet_name="Sheet1")), "unknown-handle", "2"),
        (
            cat(SHEET, call("grid/fill", sheet_name="Totals"), call("grid/sum", sheetName="Total")),
            "unknown-handle",
            "3",
        ),
        (
            cat(call("s/create_ticket", '{"id": "T7"}'), call("s/close", "ok", ticket_id="T9")),
            "unknown-handle",
            "2",
        ),
        (cat(CROP, READ, question="Save the crop as head.png and read it."), "ignored-instruction", "1"),
        (cat(CROP, question="Write the crop to ./out/crops."), "ignored-instruction", "1"),
        (cat(CROP, question='Put the crop in the folder "results".'), "ignored-instruction", "1"),
        (
            cat(call("web/get", output_dir="tmp"), question="Save it as ./docs/<id>.pdf"),
            "ignored-instruction",
            "1",
        ),
        (cat(READ, CROP), "dangling-resource", "1"),
        (cat([CROP, READ]), "same-step-dependency", "1b"),
        (cat([DECK, PAGE]), "same-step-dependency", "1b"),
        (cat(DECK, [PAGE, CAPTION]), "same-step-dependency", "2b"),
        (cat(call(n=1), call(n=1)), "repeated-call", "2"),
        (cat(call("text/read", path="media/cat_17.png")), "run-counter", "1"),
        (cat(call("docs/put_text", book_id="book_4")), "run-counter", "1"),
        (cat(CROP) | {"steps": [{"step": 2, "calls": [CROP]}]}, "step-numbering", ""),
        (cat(CROP, num_step=3), "stale-counter", ""),
        (cat(CROP, final_reply="A dog."), "shared-reply", ""),
        (cat(call(url=f"https://example.org/map?size=1&key={KEY}")), "secret", "1"),
        (cat(call(api_key="c0ffee1234c0ffee")), "secret", "1"),
        (cat(call(result=json.dumps({"access_token": "c0ffee1234c0ffee"}))), "secret", "1"),
        (cat(CROP, final_reply="Use Bearer c0ffee1234c0ffee"), "secret", ""),
        (cat(CROP, []), "empty-step", ""),
        (cat(CROP) | {"image": "images/gone.png"}, "missing-image", ""),
    ],
)
def test_a_planted_defect_is_found_at_its_call_and_its_fix_removes_it(tmp_path, task, rule, label):
    [finding] = lint(tmp_path, task)
    assert (finding.rule, finding.label) == (rule, label)
    assert KEY not in finding.message
    if finding.fix:
        assert lint(tmp_path, finding.fix.revision(deepcopy(task))) == []


def test_saved_schemas_check_tools_and_arguments(tmp_path):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    save_schemas(tmp_path, [ToolSchema(name="s/count", input_schema=schema)])
    found = lint(
        tmp_path, cat(call("s/count", n=1), call("s/count", n="x"), call("s/cuont", n=1), call("other/x"))
    )
    assert [(f.rule, f.label) for f in found] == [("schema", "2"), ("schema", "3")]
    assert "/n: 'x' is not of type 'integer'" in found[0].message


def test_tasks_with_one_question_and_one_picture_must_have_one_gold(tmp_path):
    (tmp_path / "images").mkdir()
    for name, pixels in {"a": b"same", "b": b"same", "c": b"else", "d": b"same"}.items():
        (tmp_path / "images" / f"{name}.png").write_bytes(pixels)
    tasks = [record(call(n=name), id=name, image=f"images/{name}.png") for name in "abcd"]
    tasks[3]["question"] = "Another?"
    tasks += [record(call(n=name), id=name) for name in "ef"]
    found = m3json("lint", write(tmp_path / "gold.jsonl", *tasks))
    assert [(one["id"], one["rule"]) for one in found] == [("a", "same-task"), ("b", "same-task")]


def test_an_unreadable_record_is_an_error(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(call(), id="a"))
    gold.write_text(gold.read_text() + '{"id":"b","steps":[,]}\n')
    [found] = m3json("lint", gold, code=1)
    assert (found["rule"], found["message"][:7]) == ("unreadable-record", "line 2:")


def test_models_disagree_only_where_most_make_the_same_mistake_and_the_strongest_comes_first(tmp_path):
    gold = cat(call("s/send_note"), call("s/book", city="Oslo", days=3))
    runs = [
        cat(call("s/get_map"), call("s/book", city=city, days=days), call("s/delete_trip", trip_id="T1"))
        for city, days in [("Bergen", 4), ("bergen", 5), ("Oslo", 6)]
    ]
    found = lint(tmp_path, gold, runs=runs)
    assert [(f.label, f.message) for f in found] == [
        ("", "3 of 3 runs also call delete_trip with trip_id T1."),
        ("1", "3 of 3 runs leave out this send_note."),
        ("2", "2 of 3 runs agree: city is Bergen, where the gold has Oslo."),
    ]
    for finding in found:
        for fix in finding.fixes:
            assert fix.kind == "suggestion"
            left = lint(tmp_path, fix.revision(deepcopy(gold)), runs=runs)
            assert len(left) == 2 and finding.message not in [f.message for f in left]
    assert lint(tmp_path, gold, runs=runs[:1]) == []


def test_a_run_has_one_vote_and_runs_that_pass_against_the_gold_count(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(call("s/book", seat="1A")))

    def run(name, *seats, **fields):
        trials = [record(call("s/book", seat=seat), trial=n, **fields) for n, seat in enumerate(seats)]
        return write(tmp_path / f"{name}.jsonl", *trials)

    assert m3json("lint", gold, "--run", run("a", "2B", "2B", "2B"), run("b", "1A", "1A", "2B")) == []
    [found] = m3json("lint", gold, "--run", run("a", "2B", passed=True), run("b", "3C", passed=True))
    assert found["message"] == "2 of 2 runs pass the task's check without doing what the gold demands."


def test_five_real_runs_point_at_the_gold_that_the_benchmark_later_corrected(m3bench):
    folder = m3bench.parent / "runs" / "tau2"
    runs = sorted(folder.glob("*_airline.json.gz"))
    found = m3json("lint", folder / "gpt-5.4_airline.json.gz", "--run", *runs)
    flagged = {one["id"] for one in found if one["rule"] == "models-disagree"}
    corrected = {str(n) for n in (2, 7, 9, 21, 23, 27, 29, 33, 35, 37, 38, 44)}
    assert len(runs) == 5 and len(flagged) <= 16 and len(flagged & corrected) >= 10
    # The model's own calls fail and repeat, and those of the gold that it holds do not.
    assert not [one for one in found if one["severity"] == "error"]


def test_fix_applies_the_safe_fixes_alone_and_undo_takes_them_back(m3bench, tmp_path):
    gold, original = tmp_path / "gold.json", (m3bench / "gold.json").read_bytes()
    gold.write_bytes(original)
    before, after = m3json("lint", gold, code=1), m3json("lint", gold, "--fix", code=1)
    unsafe = [(one["id"], one["rule"]) for one in before if not (one["fix"] and one["fix"]["safe"])]
    assert [(one["id"], one["rule"]) for one in after] == unsafe
    assert len(json.loads(gold.read_bytes())) == 209
    m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == original


def test_a_rule_is_waived_for_a_task_or_a_type_with_a_reason(tmp_path):
    gold = write(
        tmp_path / "gold.jsonl", *(record({"name": "s/a"}, id=i, type=t) for i, t in ["ax", "bx", "cy"])
    )
    waive = "lint", gold, "--waive", "missing-arguments"
    assert "--reason" in m3inspect(*waive, "--type", "x", code=2).stderr
    m3inspect(*waive, "--type", "x", "--reason", "takes none")
    assert [one["id"] for one in m3json("lint", gold, code=1)] == ["c"]
    m3inspect(*waive, "--task", "c", "--reason", "fine")
    assert [one["waived"] for one in m3json("lint", gold, "--waived")] == ["takes none", "takes none", "fine"]
    assert len(m3json("lint", gold, "--unwaive", "missing-arguments", "--type", "x", code=1)) == 2


def test_another_server_of_the_same_name_is_not_held_to_the_saved_schemas(tmp_path):
    save_schemas(tmp_path, [ToolSchema(name="math/distance")])
    assert lint(tmp_path, cat(call("math/mean", of=[1]), call("math/median", of=[1]))) == []
    [misspelt] = lint(tmp_path, cat(call("math/distanse")))
    assert misspelt.fix.summary == "call math/distance"
    run = write(tmp_path / "run.jsonl", record(call("math/mean")))
    assert m3json("score", run, "--gold", run)["hygiene"]["unknown_tool"] == 0


def test_deleting_the_call_that_wrote_a_file_leaves_its_reader_dangling(tmp_path):
    gold = shutil.copytree(ROOT / "tasks", tmp_path / "tasks") / "gold.jsonl"
    assert m3json("lint", gold) == []
    m3inspect("edit", gold, "--task", "shelf-prices", "--delete", "1b")
    assert [(one["rule"], one["call"]) for one in m3json("lint", gold, code=1)] == [
        ("dangling-resource", "2b")
    ]
    assert m3json("lint", gold, "--rule", "secret") == []


@pytest.mark.parametrize(
    ("listed", "question", "rules"),
    [
        ('[{"id": "HS-20417"}]', "Cancel my stay.", ["id-from-nowhere"]),
        ('[{"id": "HS-88351"}]', "Cancel my stay.", []),
        ("[]", "Cancel stay hs-88351.", []),
        (None, "Cancel my stay.", []),
    ],
)
def test_an_id_must_come_from_the_question_or_a_result(tmp_path, listed, question, rules):
    calls = call("s/list_stays", listed), call("s/cancel_stay", "ok", stay_id="HS-88351")
    assert [one.rule for one in lint(tmp_path, record(*calls, id="cat", question=question))] == rules
