from functools import partial

import pytest

from inspector.core.text.credentials import redacted
from inspector.core.trajectory import Call, Key
from inspector.formats.opening import open_run
from inspector.gold.edits import edit_operations, marks
from inspector.gold.edits.change import revise
from inspector.gold.text.descriptions import describe_change
from tests.support import call, record, write

TOKEN = "ghp_" + "a1B2" * 9
TASK = record(
    [call("s/a", city="Oslo"), call("s/b")], call("s/c", "ok", token=TOKEN), num_step=2, type="trip"
)
TASK["final_reply"] = "The trip from the station to the harbour costs 12.5 euros."


@pytest.mark.parametrize(
    ("revision", "sentences"),
    [
        (partial(edit_operations.set_argument, 0, ("city",), "Bergen"), ['call 1a: city "Oslo" → "Bergen"']),
        (partial(edit_operations.set_argument, 1, ("n",), 3), ["call 1b: n 3 is added"]),
        (partial(edit_operations.set_tool, 1, "s/z"), ["call 1b: the tool s/b → s/z"]),
        (partial(edit_operations.set_result, 2, "no", None), ['call 2: the result "ok" → "no"']),
        (partial(edit_operations.delete_step, 0), ["call 1a (a) is deleted", "call 1b (b) is deleted"]),
        (partial(edit_operations.add_call, 0, Call(name="s/z")), ["call 1 (z) is added"]),
        (partial(edit_operations.split_step, 1), ["step 1 is now a", "step 2 is now b"]),
        (partial(edit_operations.set_field, "type", "tour"), ['the type "trip" → "tour"']),
        (partial(marks.accept_value, 0, "/city", "Oslo S"), ['call 1a: city may also be "Oslo S"']),
        (partial(marks.set_effect, "s/c", "reads"), ["s/c only reads"]),
        (partial(edit_operations.replace_text, "12.5", "13"), ["the reply has 12.5 → 13"]),
        (redacted, ["1 secret redacted"]),
    ],
)
def test_a_change_is_put_into_words(tmp_path, revision, sentences):
    gold = open_run(write(tmp_path / "gold.jsonl", TASK))
    assert describe_change(revise(gold, [Key("t")], "", revision).changes[0]) == sentences
