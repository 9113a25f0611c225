import json
import sqlite3
import sys

import pytest
from PIL import Image, ImageDraw

from inspector.core.settings import TOOLBOX
from inspector.core.trajectory import Call
from inspector.execute.host import Host
from inspector.execute.servers.entry import Server


@pytest.fixture
def work(tmp_path):
    (folder := tmp_path / "work").mkdir()
    image = Image.new("RGB", (200, 100), "white")
    for box, colour in (
        ((10, 10, 29, 29), "red"),
        ((50, 10, 59, 39), "#e02020"),
        ((100, 10, 149, 59), "blue"),
    ):
        ImageDraw.Draw(image).rectangle(box, colour)
    image.save(folder / "a.png")
    return folder


@pytest.fixture
async def use(work):
    async with (
        Host(Server(name, bundled=True) for name in TOOLBOX) as host,
        host.task_tools(work) as task_tools,
    ):
        yield lambda tool, /, **arguments: task_tools.call(Call(name=tool, arguments=arguments))


async def test_images_are_counted_cropped_and_resized(use, work):
    red = json.loads((await use("images/count_color", path="a.png", color="red")).text)
    assert (red["count"], red["pixels"], red["boxes"][1]) == (
        2,
        700,
        {"x1": 50, "y1": 10, "x2": 60, "y2": 40},
    )
    await use("images/crop", input_path="a.png", x1=100, y1=10, x2=150, y2=60, output_path="out/b.png")
    resized = await use("images/resize", input_path="out/b.png", width=10, output_path="c.png")
    assert Image.open(work / "c.png").convert("RGB").getcolors() == [(100, (0, 0, 255))]
    assert len(resized.images) == 1


async def test_a_barcode_that_is_made_can_be_read(use):
    await use("barcodes/make", text="Zoë 42", output_path="code.png")
    assert json.loads((await use("barcodes/read", path="code.png")).text)["codes"][0]["text"] == "Zoë 42"


async def test_a_change_to_the_catalogue_lasts(use):
    changed = await use("catalogue/execute", sql="UPDATE stock SET quantity = 99 WHERE bin = 'A-12'")
    found = await use("catalogue/query", sql="SELECT bin FROM stock WHERE quantity = 99")
    assert (json.loads(changed.text), json.loads(found.text)) == (
        {"changed_rows": 1},
        {"rows": [{"bin": "A-12"}]},
    )
    assert (await use("catalogue/query", sql="DELETE FROM stock")).is_error


async def test_arithmetic_is_evaluated_and_nothing_else_is(use):
    assert (await use("math/calculate", expression="0.1 + 0.2 * sqrt(4) ** 2")).text == "0.9"
    assert (await use("math/convert", value=1, from_unit="mi", to_unit="ft")).text == "5280"
    for expression in ("len('abc')", "9 ** 9 ** 9 ** 9", "1 / 0", "2 +"):
        assert (await use("math/calculate", expression=expression)).is_error


async def test_nothing_outside_the_work_folder_is_read_or_written(use, work, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    (work / "link").symlink_to(tmp_path)
    Image.new("RGB", (4, 4)).save(tmp_path / "other.png")
    sqlite3.connect(tmp_path / "other.db").execute("CREATE TABLE t (x)").connection.close()
    before = sorted(tmp_path.iterdir())
    for outside in ("..", "link", str(tmp_path)):
        outcomes = [
            await use("files/read_text", path=f"{outside}/note.txt"),
            await use("files/write_text", output_path=f"{outside}/new.txt", content="x"),
            await use("files/move", source="a.png", destination=f"{outside}/moved.png"),
            await use("files/delete", path=f"{outside}/note.txt"),
            await use("images/info", path=f"{outside}/other.png"),
            await use("charts/bar", labels=["a"], values=[1], output_path=f"{outside}/new.png"),
            await use("catalogue/tables", database=f"{outside}/other.db"),
        ]
        assert all("outside the work folder" in outcome.text for outcome in outcomes)
    for sql in (f"ATTACH '{tmp_path}/new.db' AS n", f"VACUUM INTO '{tmp_path}/new.db'"):
        assert (await use("catalogue/execute", sql=sql)).is_error
    assert sorted(tmp_path.iterdir()) == before


async def test_the_command_serves_on_stdio(work):
    arguments = ("-m", "inspector", "toolbox", "images", "--root", "${WORK_DIR}")
    server = Server("pictures", sys.executable, arguments, env={"PYTHONPATH": "${PYTHONPATH:-}"})
    async with Host([server]) as host, host.task_tools(work) as task_tools:
        outcome = await task_tools.call(Call(name="pictures/info", arguments={"path": "a.png"}))
    assert json.loads(outcome.text) == {"width": 200, "height": 100}
