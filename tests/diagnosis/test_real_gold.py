"""The real M³-Bench gold against itself, with its outputs renamed, and with one mistake planted at a time."""

import copy
import json
import re
from functools import reduce
from operator import getitem

import pytest

from inspector.core.jsontext import leaves
from inspector.diagnosis.engine import diagnose
from inspector.formats.native.m3bench import to_trajectory

IDENTIFIERS = set(
    "placeId place_id objectId isbn paper_id ticker parkCode instrument code departmentId".split()
)
SIGNED = {"lat", "lng", "latitude", "longitude", "numbers"}
WRITERS = {"ppt/save_presentation": "file_path", "excel/create_workbook": "filepath"}


@pytest.fixture(scope="module")
def tasks(m3bench):
    return list({one["id"]: one for one in json.loads((m3bench / "gold.json").read_text())}.values())


def calls_of(task):
    return [call for step in task["steps"] for call in step["calls"]]


def diagnosed(gold, model):
    return diagnose(to_trajectory(gold), to_trajectory(model))


def test_each_task_is_right_against_itself(tasks):
    assert len(tasks) == 208
    assert [task["id"] for task in tasks if diagnosed(task, task).status != "right"] == []


def output_names(task):
    """The files that the task writes, unless its question names them or it writes over its own image."""
    written = (
        (call.get("arguments") or {}).get(WRITERS.get(call["name"], "output_path")) for call in calls_of(task)
    )
    names = dict.fromkeys(path.rpartition("/")[2] for path in written if path)
    given = f"{task['question']} {task['image']}".lower()
    return [name for name in names if "." in name and name.lower() not in given]


@pytest.mark.parametrize("new_name", ["mine_{n}.{ending}", "{next}"])
def test_each_task_is_right_with_its_output_files_renamed(tasks, new_name):
    """With `{next}`, each output takes the name of the next one."""
    renamed, faulty = 0, {}
    for task in tasks:
        if not (names := output_names(task)):
            continue
        new = {}
        for n, name in enumerate(names):
            ending = name.rpartition(".")[2]
            alike = [other for other in names[n + 1 :] + names[: n + 1] if other.endswith(ending)]
            new[name] = new_name.format(n=n, ending=ending, next=alike[0])
        pattern = rf"(?<![\w-])({'|'.join(map(re.escape, names))})"
        model = json.loads(re.sub(pattern, lambda match, new=new: new[match[0]], json.dumps(task)))
        renamed += 1
        if first := diagnosed(task, model).first:
            faulty[task["id"]] = first.message
    assert faulty == {}
    assert renamed >= 50


def other_identifier(arguments):
    for path, value in leaves(arguments):
        if path and path[-1] in IDENTIFIERS and value:
            other = value + 1 if isinstance(value, int) else value[:-1] + ("8" if value[-1] == "7" else "7")
            yield {path: other}


def other_sign(arguments):
    for path, value in leaves(arguments):
        if SIGNED.intersection(path) and isinstance(value, int | float) and value:
            yield {path: -value}


def other_box(arguments):
    for path, left in leaves(arguments):
        if path[-1:] == ("x1",):
            right = reduce(getitem, (*path[:-1], "x2"), arguments)
            yield {path: right, (*path[:-1], "x2"): 2 * right - left}
        elif path[-1:] == ("center_x",):
            yield {path: left + 2 * reduce(getitem, (*path[:-1], "radius"), arguments)}


@pytest.mark.parametrize(("plant", "fewest"), [(other_identifier, 200), (other_sign, 100), (other_box, 50)])
def test_where_every_call_is_demanded_a_planted_mistake_is_the_only_one(tasks, plant, fewest):
    planted, missed = 0, {}
    for task in tasks:
        for index, call in enumerate(calls_of(task)):
            # Of a look-up that the gold repeats, one is enough.
            for values in plant(call.get("arguments")) if calls_of(task).count(call) == 1 else ():
                model = copy.deepcopy(task)
                for path, value in values.items():
                    reduce(getitem, path[:-1], calls_of(model)[index]["arguments"])[path[-1]] = value
                found = diagnosed(task | {"demands": {"calls": "all"}}, model)
                planted += 1
                places = [(one.kind, one.model_index, one.path in values) for one in found.mistakes]
                if places != [("wrong-value", index, True)]:
                    missed[task["id"], index, *values] = [
                        one.message for one in found.mistakes + found.doubts
                    ]
    assert missed == {}
    assert planted >= fewest


def test_equal_and_near_calls_pair_first_in_a_noisy_attempt(tasks, m3bench):
    runs = map(json.loads, (m3bench / "noisy.jsonl").read_text().splitlines())
    gold, model = (next(one for one in side if one["id"] == "00080007") for side in (tasks, runs))
    paired = {
        next(iter(calls_of(gold)[g]["arguments"].values())): [*calls_of(model)[m]["arguments"].values()][:1]
        for g, m, _ in diagnosed(gold, model).pairs
    }
    assert [paired[name] for name in ("onion", "carrot", "Carrot")] == [
        ["onion"],
        ["carrot"],
        ["overview Carrot"],
    ]
