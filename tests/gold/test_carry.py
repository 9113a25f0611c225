import asyncio
import json
import shutil
from functools import partial

import pytest

from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.gold.carrying.carry import Carry
from inspector.gold.carrying.earlier_versions import note_reruns, record_pasts
from inspector.gold.carrying.staleness import find_stale
from inspector.gold.editor import Editor
from inspector.gold.edits import edit_operations
from inspector.gold.edits.change import revise
from tests.support import ROOT, call, m3inspect, m3json, record, write

TASK = Key("t")


def editor_of(tmp_path, task):
    return Editor(open_run(write(tmp_path / "gold.jsonl", task)))


def change(editor, *steps):
    for step in steps:
        editor.apply(revise(editor.gold, [TASK], "change", step))


def result(index, text):
    return partial(edit_operations.set_result, index, text, None)


def stale(editor):
    found = find_stale(editor.gold.trajectory(TASK), record_pasts(editor.gold)[TASK])
    return [(one.call, one.old, one.new) for one in found.values], sorted(found.results)


def carry(editor, server=None):
    async def run_step(calls):
        return [one.replace(result=server(one)) for one in calls]

    carrying = Carry(editor.gold, TASK)
    if server:
        asyncio.run(carrying.rerun(run_step))
    carried = carrying.finish()
    editor.apply(carried.edit)
    note_reruns(editor.gold, TASK, carried.reruns)
    return carried.remarks


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("44.46", "45.6", "a,44.46,144.46,44.467", "a,45.60,144.46,44.467"),
        ("172.2", "80", "172.20 euros.", "80.00 euros."),
        ("172.2", "80.125", "172.20", "80.125"),
        ("1234.5", "2345.75", "$1,234.50", "$2,345.75"),
        ("3.14159", "2.71828", "about 3.14, not 3.1", "about 2.72, not 3.1"),
        ("164", "170", "CHF,164,172.20", "CHF,170,172.20"),
        ("-15.5", "12.5", "at -15.5 degrees", "at 12.5 degrees"),
        ("12", "30", "12 on 2024-12-01 at 12:30, as A12", "30 on 2024-12-01 at 12:30, as A12"),
        ("3", "4", "3 cats", "4 cats"),
        ('{"n": 3, "id": "A7x"}', '{"n": 4, "id": "B8y"}', "A7x, step 3, A7xy", "B8y, step 3, A7xy"),
        ('[{"name": "Blue Mug"}]', '[{"name": "Tea Pot"}]', "Buy the Blue Mug!", "Buy the Tea Pot!"),
        ("Oslo: sunny, 21.5 C", "Oslo: rainy, 9.5 C", "Oslo is sunny at 21.5.", "Oslo is rainy at 9.5."),
        ('{"a": 11.5, "b": 22.5}', '{"a": 22.5, "b": 33.5}', "11.5", "22.5"),
    ],
)
def test_a_new_value_is_written_as_the_old_one_was(tmp_path, old, new, before, after):
    editor = editor_of(tmp_path, record(call("s/get", old), call("s/put", text=before), final_reply=before))
    change(editor, result(0, new))
    assert carry(editor) == []
    task = editor.gold.trajectory(TASK)
    assert (task.calls[1].arguments["text"], task.final_reply) == (after, after)


@pytest.mark.parametrize(
    "task",
    [
        record(call("s/get", "44.46"), call("s/put", n=44.46), question="Is it 44.46?"),
        record([call("s/get", "44.46"), call("s/other", "44.46")], call("s/put", n=44.46)),
        record([call("s/get", "44.46"), call("s/put", n=44.46)]),
        record(call("s/get", '{"n": 44.46, "page": 2}'), call("s/put", page=2)),
    ],
)
def test_a_value_with_another_source_is_not_stale(tmp_path, task):
    editor = editor_of(tmp_path, task)
    change(editor, result(0, '{"n": 50.5, "page": 3}'))
    assert stale(editor) == ([], [])


def test_a_renamed_file_and_a_new_image_are_followed(tmp_path):
    crop = call("s/crop", input_path="./media/cat.png", output_path="./media/a.png")
    task = record(
        crop, call("s/read", path="./media/a.png"), image="images/cat.png", final_reply="See a.png."
    )
    editor = editor_of(tmp_path, task)
    rename = partial(edit_operations.set_argument, 0, ("output_path",), "./media/b.png")
    change(editor, rename, partial(edit_operations.set_images, "images/dog.png"))
    assert carry(editor) == []
    renamed = json.dumps(task).replace("a.png", "b.png").replace("cat.png", "dog.png")
    assert editor.gold.record(TASK) == json.loads(renamed)


def test_staleness_outlives_a_save_a_move_and_a_second_change_but_not_an_undo(tmp_path):
    editor = editor_of(tmp_path, record(call("s/get", "44.46"), call("s/idle"), call("s/put", n=44.46)))
    change(editor, result(0, "45.6"))
    editor.save("tester")
    change(editor, partial(edit_operations.delete_call, 1))
    assert stale(editor) == ([(1, 44.46, 45.6)], [])
    carry(editor)
    editor.apply(again := revise(editor.gold, [TASK], "again", result(0, "47.5")))
    assert stale(editor) == ([(1, 45.6, 47.5)], [])
    editor.apply(again.inverse())
    assert stale(editor) == ([], [])


def test_a_deleted_call_leaves_its_values_stale_with_nothing_to_put_in(tmp_path):
    editor = editor_of(tmp_path, record(call("s/get", "44.46"), call("s/put", n=44.46)))
    change(editor, partial(edit_operations.delete_call, 0))
    assert carry(editor) == [
        "Still stale: in call 1, n still holds 44.46 from the result of a call that was deleted."
    ]


def test_a_result_that_came_through_a_changed_file_is_old_until_a_rerun_confirms_it(tmp_path):
    steps = call("s/crop", "ok", x=1, output_path="a.png"), call("s/read", "SN-4711", path="a.png")
    editor = editor_of(tmp_path, record(*steps, final_reply="It is SN-4711."))
    change(editor, partial(edit_operations.set_argument, 0, ("x",), 2))
    assert stale(editor) == ([(None, "SN-4711", None)], [0, 1])
    assert len(carry(editor)) == 3
    assert carry(editor, lambda one: one.result) == []
    assert stale(editor) == ([], [])


def test_a_call_that_fails_now_is_reported_and_its_result_is_not_stored(tmp_path):
    editor = editor_of(tmp_path, record(call("s/get", "44.46", n=1), final_reply="44.46"))
    change(editor, partial(edit_operations.set_argument, 0, ("n",), 0))
    assert "Call 1 fails now" in carry(editor, lambda _: "Error: division by zero")[0]
    assert editor.gold.trajectory(TASK).calls[0].result == "44.46"


@pytest.mark.mcp
def test_the_command_carries_a_new_rate_through_the_sample_on_real_servers(tmp_path):
    gold = shutil.copytree(ROOT / "tasks", tmp_path / "tasks") / "gold.jsonl"
    shutil.copy(ROOT / "m3inspect.toml", tmp_path)
    task = gold, "--task", "expense-claim"
    done = m3inspect("edit", *task, "--set", "3a", "expression", "round(38.00 * 1.2, 2)")
    assert "--carry" in done.stderr
    errors = [one["call"] for one in m3json("lint", gold, code=1) if one["severity"] == "error"]
    assert errors == ["4a", "4b", None]
    assert m3json("edit", *task, "--carry", "--yes")["remarks"] == []
    # 38 × 1.2 + 172.2
    assert "comes to 217.80 euros" in open_run(gold).trajectory(Key("expense-claim")).final_reply
    assert (m3json("lint", gold), m3json("replay", *task, "--yes")["drifted"]) == ([], 0)


def test_without_servers_the_command_puts_in_what_it_knows_and_names_the_rest(tmp_path):
    gold = write(tmp_path / "gold.jsonl", record(call("s/get", "44.46"), call("s/double", "88.92", n=44.46)))
    patch = '[{"op": "replace", "path": "/steps/0/calls/0/result", "value": "50.5"}]'
    done = m3inspect("edit", gold, "--task", "t", "--patch", "-", "--carry", input=patch)
    assert "name no server" in done.stderr and "Still stale: in call 2, the stored result" in done.stderr
    assert open_run(gold).trajectory(TASK).calls[1].arguments == {"n": 50.5}
