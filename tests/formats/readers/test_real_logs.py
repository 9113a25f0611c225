"""Logs that other people's tools wrote, against counts that were made without this product."""

import json
from collections import Counter

import pytest

import inspector
from inspector.facts.failures import has_failed
from tests.conftest import SHARED
from tests.support import m3inspect
from tests.tui.driver import driven

_COUNTS = SHARED / "data" / "formats" / "counts.json"
COUNTS = json.loads(_COUNTS.read_text()) if _COUNTS.exists() else {"absent": {}}


@pytest.mark.parametrize("name", COUNTS)
async def test_a_real_log_gives_its_counts_opens_and_survives_conversion(real_logs, tmp_path, name):
    read = inspector.read(real_logs / name, strict=True)
    steps, calls = sum(len(one.steps) for one in read), sum(len(one.calls) for one in read)
    assert {"trajectories": len(read), "steps": steps, "calls": calls} == COUNTS[name]
    (tmp_path / "native.jsonl").write_text(m3inspect("convert", real_logs / name).stdout)
    assert inspector.read(tmp_path / "native.jsonl", strict=True) == read
    async with driven(real_logs / name, encoder="lexical") as app:
        assert len(app.state.keys) == len(read)
        shown = []
        for trials in Counter(one.id for one in read).values():
            for _ in range(trials):
                [one] = [one for one in read if one in app.state.task.sides.values()]
                shown.append(one)
                await app.press("2")
                selected = app.state.cursor.calls().items()
                calls = [app.state.task.sides[side].calls[n] for side, n in selected]
                await app.see(calls[0].name[:8] if calls else "replies")
                await app.press("3", ":resources", "escape", "1", "}")
            await app.press("]")
        assert all(one in shown for one in read)


def test_real_outcomes_errors_and_tokens(real_logs):
    def outcomes(name):
        return sorted((one.id, one.passed) for one in inspector.read(real_logs / name))

    assert outcomes("tau-bench") == [("1", False), ("1", True), ("11", False), ("11", True)]
    assert outcomes("inspect") == [("0", False), ("1", True)]
    first, second = inspector.read(real_logs / "mcpmark/results")
    assert (first.trial, second.trial, first.input_tokens, first.calls[0].is_error) == (1, 2, 172_067, True)
    [traced] = inspector.read(real_logs / "otel/tempo_export_with_batches.json")
    assert (traced.input_tokens, traced.output_tokens) == (2256 + 2392, 13 + 116)
    [interrupted] = inspector.read(real_logs / "anthropic/interrupted.jsonl")
    assert (interrupted.final_reply, [has_failed(call) for call in interrupted.calls]) == ("", [True, True])


def test_a_task_s_own_description_is_no_trajectory(real_logs):
    with pytest.raises(inspector.InputError, match="holds no trajectory"):
        inspector.read(real_logs / "mcpmark/tasks")
