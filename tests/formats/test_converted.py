"""A log's values come through its conversion as they were."""

import json

import pytest

from inspector.core.trajectory import Key
from inspector.formats.opening import open_run


@pytest.mark.parametrize("value", ["NaN", "-Infinity", "null", r'"\ud83d"', "1e-07", "1.0", str(10**30)])
def test_an_unusual_argument_keeps_its_value(tmp_path, value):
    call = {"id": "c", "function": {"name": "set", "arguments": f'{{"to": {value}}}'}}
    path = tmp_path / "log.jsonl"
    path.write_text(json.dumps({"id": "t", "messages": [{"role": "assistant", "tool_calls": [call]}]}))
    assert json.dumps(open_run(path).trajectory(Key("t")).calls[0].arguments["to"]) == value
