import json
import re

import pytest

from tests.support import call, pair, record
from tests.tui.driver import LARGE, driven


def cells(text):
    """Each row's cells, as they are drawn."""
    rows = [line.rpartition("│")[0] for line in text.splitlines() if re.search(r"│.*(\.\d\d|1\.0).*│", line)]
    return [re.findall(r"[\[(]?(?:1\.0|\.\d\d)[\])]?[!+~✗]?", row.partition("│")[2]) for row in rows]


def two_digits(similarity):
    return "1.0" if similarity > 0.999999 else f"{min(similarity, 0.99):.2f}"[1:]


async def test_the_matrix_shows_the_authors_values_marks_and_bucket_mean(m3bench):
    matches = json.loads((m3bench / "expected/noisy.json").read_text())["per_id"]["00000001"]["matches"]
    async with driven(m3bench / "noisy.jsonl", task="00000001", size=LARGE) as app:
        await app.press("m")
        rows = cells(app.text)
        for gold, model, similarity in matches:
            assert [n for n, cell in enumerate(rows[gold]) if cell[0] in "[("] == [model]
            assert rows[gold][model].rstrip("!✗") == f"[{two_digits(similarity)}]"
        assert [len(row) for row in rows] == [6] * 6
        assert re.search(rf"6/6 +{two_digits(sum(m[2] for m in matches) / 6)}", app.text)


@pytest.mark.encoder
async def test_strong_weak_and_below_differ_without_colour_and_follow_the_thresholds(tmp_path):
    gold = record(call("s/a", symbol="AAPL"), call("s/b", n=1), call("s/c"))
    async with driven(pair(tmp_path, gold, record(call("s/a", symbol="MSFT"), call("s/b", n=1)))) as app:
        await app.press("m")
        assert cells(app.text) == [[".59"], ["[1.0]"]]
        assert re.findall(r"(\d/\d) +(\S+)", app.text) == [("0/1", "–"), ("1/1", "1.0"), ("0/1", "–")]
        await app.press("escape", ":thresholds", "left", "escape", "m")
        await app.settled()
        assert cells(app.text) == [["(.59)✗"], ["[1.0]"]]
        assert "thresholds .59/.80" in app.text
        assert app.state.scores.totals.official.recall == pytest.approx(2 / 3)


async def test_the_last_cell_of_the_largest_task_is_reached_on_a_small_screen(m3bench):
    async with driven(m3bench / "careful.json", task="00080004") as app:
        await app.press("m", "g")
        task = app.state.task.explanation
        assert len(task.gold.calls) > 27
        await app.press(*["down"] * (len(task.gold.calls) + 5), *["right"] * len(task.model.calls))
        last = task.alignment.buckets[-1]
        assert app.state.cursor.model == [m for b in task.alignment.buckets for m in b.model][-1]
        assert app.state.cursor.gold == (last.gold[-1] if last.gold else None)
        assert all(part in app.text for part in ("▸", "▾", "gold ╲ model", "matched mean"))
        reached = app.state.cursor
        await app.press("g", "G")
        assert app.state.cursor == reached
