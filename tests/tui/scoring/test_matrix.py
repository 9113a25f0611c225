import json
import re

import pytest
from rich.cells import cell_len

from inspector.align.alignment import Thresholds
from inspector.attempt.open_task import open_task
from inspector.attempt.rows import LaneRow
from inspector.attempt.text.matrix import Matrix
from inspector.core.text.palette import DARK
from inspector.scoring.explanation.explanation import explain
from inspector.workspace.workspace import Workspace
from tests.support import SLOPPY, call, pair, record
from tests.tui.driver import LARGE, driven


def drawn(app):
    """The lines inside the full screen's first frame."""
    return [line.strip("│┃ ") for line in app.text.split("╰")[0].splitlines() if line.startswith("│")]


def cells(app):
    rows = (re.findall(r"(?<!mean )(?<!\S)\[?(?:1\.0|\.\d\d)\]?(?!\S)", line) for line in drawn(app))
    return [row for row in rows if row]


def two_digits(similarity):
    return "1.0" if similarity > 0.999999 else f"{min(similarity, 0.99):.2f}"[1:]


def tasks_of(run, every=1):
    workspace = Workspace.open([run], encoder="lexical")
    own = workspace.runs[0]
    for key, alignment in workspace.align(own, workspace.shared_keys(own)[::every], 0.6):
        yield open_task(workspace, own, key, explain(workspace, own, key, alignment, Thresholds()))


async def test_the_matrix_shows_the_authors_values_assignment_and_bucket_mean(m3bench):
    matches = json.loads((m3bench / "expected/noisy.json").read_text())["per_id"]["00000001"]["matches"]
    async with driven(m3bench / "noisy.jsonl", task="00000001", size=LARGE) as app:
        await app.press("m")
        rows = cells(app)
        for gold, model, similarity in matches:
            assert [n for n, cell in enumerate(rows[gold]) if cell[0] == "["] == [model]
            assert rows[gold][model] == f"[{two_digits(similarity)}]"
        assert [len(row) for row in rows] == [6] * 6
        assert f"6 of 6, mean {two_digits(sum(m[2] for m in matches) / 6)}" in app.text


@pytest.mark.encoder
async def test_the_assignment_follows_the_threshold_and_words_say_where_the_diagnosis_differs(tmp_path):
    gold = record(call("s/a", symbol="AAPL"), call("s/b", n=1), call("s/c"))
    async with driven(pair(tmp_path, gold, record(call("s/a", symbol="MSFT"), call("s/b", n=1)))) as app:
        await app.press("m")
        assert cells(app) == [[".59", "[1.0]"]] and "diagnosis pairs 1 with 1" in app.text
        assert re.findall(r"\d of 1(?: matched|, mean \S+)", app.text) == [
            "0 of 1 matched",
            "1 of 1, mean 1.0",
            "0 of 1 matched",
        ]
        await app.press("escape")
        await app.do("thresholds")
        await app.press("left", "escape", "m")
        await app.settled()
        assert cells(app) == [["[.59]", "[1.0]"]] and "diagnosis pairs" not in app.text
        assert app.state.scores.totals.official.recall == pytest.approx(2 / 3)


async def test_blocks_stand_side_by_side_with_telling_labels_and_the_mistake_on_a_label():
    async with driven(SLOPPY, task="shelf-prices", size=(120, 35)) as app:
        assert "─ Matrix ─" in app.text and app.text.count(", mean") == 3
        await app.press("m")
        lines = drawn(app)
        assert re.match(r"crop +1a ✗ +1b +read_text +2 +3", lines[0])
        assert re.match(r"2 of 2, mean \S+ +tea.png +oats.png +2 of 2, mean 1.0 +oats.png +tea.png", lines[1])
        assert [line for line in lines if "✗" in line] == lines[:1] and "·" not in "".join(lines)


async def test_the_full_screen_shows_the_selected_cells_arguments_and_switches_to_step_order():
    async with driven(SLOPPY, task="shelf-prices", size=(120, 35)) as app:
        await app.press("m", "right")
        assert "gold 1b ⇄ model 1b" in app.text and re.search(r"x1 +245 +44", app.text)
        await app.press("right")
        assert "gold 2a ⇄ model 2 " in app.text
        await app.press("b")
        assert re.match(r"all calls by step +1a ✗ +1b +2 +3 +4 ↳ +5 \?", drawn(app)[0])


async def test_the_last_cell_of_a_large_bucket_is_reached_under_its_labels(tmp_path):
    sides = (record(*(call("s/add", item=f"crate-of-goods-{n}") for n in range(150))) for _ in range(2))
    async with driven(pair(tmp_path, *sides)) as app:
        await app.press("m", "G")
        assert app.state.cursor == (149, 149)
        header, labels, *_, last = drawn(app)
        assert header.endswith("150") and re.search(r"150 of 150, mean 1.0 .*149$", labels)
        assert re.match(r"▌150 \S*149 .*\[1.0\]$", last)
        await app.press("g")
        assert app.state.cursor == (0, 0) and drawn(app)[0].endswith("›")


@pytest.mark.parametrize("size", [(40, 5), (86, 8), (198, 30)])
def test_every_call_can_be_reached_and_clicked_and_no_line_is_too_wide(m3bench, size):
    for n, task in enumerate(tasks_of(m3bench / "noisy.jsonl", every=9)):
        matrix = Matrix(task, DARK, *size, by_step=n % 3 == 0)
        for side, move in (("gold", (1, 0)), ("model", (0, 1))):
            cursor, reached = matrix.moved(LaneRow(), -(10**9), -(10**9)), set()
            for _ in range(len(task.rows) * 3):
                reached.add(cursor.calls().get(side))
                last, cursor = cursor, matrix.moved(cursor, *move)
            assert reached - {None} == set(range(len(task.sides[side].calls)))
        lines = [matrix.line(y, last) for y in range(matrix.height)]
        assert lines == [matrix.line(y, matrix.cursor_on(y, last)) for y in range(matrix.height)]
        assert max(cell_len(line.plain) for line in lines) <= size[0]
        for y, line in enumerate(lines):
            for found in re.finditer(r"\[(1\.0|\.\d\d)\]", line.plain):
                cell = matrix.cell_at(cell_len(line.plain[: found.start()]), y, last)
                assert task.explanation.grid.partner("gold", cell.gold) == cell.model
