import random
import re

import pytest
from PIL import Image
from textual import events

from inspector.images.outlines import COLOURS
from inspector.tui.resources.block_image import BlockImage
from tests.support import SLOPPY, call, pair, record
from tests.tui.driver import LARGE, driven
from tests.tui.resources.screen_pixels import pixels_on_screen

GOLD_BOX, MODEL_BOX = (100, 50, 112, 60), (300, 200, 312, 210)


@pytest.fixture
def noise(tmp_path):
    """An image in which every region is unlike every other."""
    image = Image.frombytes("RGB", (600, 400), random.Random(1).randbytes(600 * 400 * 3))
    image.save(tmp_path / "noise.png")
    return image


@pytest.fixture
def run(tmp_path, noise):
    def task(box):
        corners = dict(zip(("x1", "y1", "x2", "y2"), box, strict=True))
        crops = call("i/crop", path="noise.png", **corners), call("i/blur", x1=500, y1=300, x2=520, y2=320)
        return record(*crops, image="noise.png")

    return pair(tmp_path, task(GOLD_BOX), task(MODEL_BOX))


async def fill_screen(app):
    await app.press("i")
    await app.see("600 × 400")


def in_view(app):
    """The scale and the region that the last line claims."""
    found = re.search(r"zoom (\d+)% · showing (\d+), (\d+) to (\d+), (\d+)", app.text)
    return int(found[1]) // 100, tuple(map(int, found.groups()[1:]))


def enlarged(image, box, scale):
    part = image.crop(box)
    return part.resize((part.width * scale, part.height * scale), Image.NEAREST)


def shows(app, expected):
    """Whether the screen has exactly these pixels somewhere."""
    screen = pixels_on_screen(app)
    at = screen.tobytes().find(expected.crop((0, 0, expected.width, 1)).tobytes())
    y, x = divmod(at // 3, screen.width)
    return at >= 0 and screen.crop((x, y, x + expected.width, y + expected.height)) == expected


async def test_a_zoomed_and_panned_region_has_the_image_s_own_pixels(run, noise):
    async with driven(run, size=LARGE) as app:
        await fill_screen(app)
        await app.press("space")
        while "zoom 100%" not in app.text:
            await app.press("+")
        _, start = in_view(app)
        assert pixels_on_screen(app).tobytes() == noise.crop(start).tobytes()

        await app.press("l", "l", "j", "+", "-", "+", "+", "+")
        scale, (left, top, right, bottom) = in_view(app)
        assert (scale, left > start[0], top > start[1]) == (4, True, True)
        # The cursor that the keys moved is drawn in the middle.
        assert shows(app, enlarged(noise, (left + 1, top + 1, right - 1, top + 5), scale))
        assert shows(app, enlarged(noise, (left + 1, bottom - 5, right - 1, bottom - 1), scale))

        await app.press("0")
        assert "showing" not in app.text
        assert not app.state.task.overrules.of(0, 0)


async def test_the_last_line_gives_the_place_and_colour_of_the_pixel_at_the_cursor(run, noise):
    def cursor():
        x, y, colour = re.search(r"x (\d+)  y (\d+)  ██ #(\w+)", app.text).groups()
        assert noise.getpixel((int(x), int(y))) == tuple(bytes.fromhex(colour))
        return int(x), int(y)

    async with driven(run, size=LARGE) as app:
        await fill_screen(app)
        await app.press(*"+" * 12, "shift+down")
        x, y = cursor()
        await app.press("shift+right", "shift+right", "shift+up")
        assert cursor() == (x + 2, y - 1)
        await app.pilot.hover(BlockImage, offset=(30, 7))
        assert pixels_on_screen(app).getpixel((30, 14)) == noise.getpixel(cursor())


async def test_the_wheel_zooms_at_the_pointer_and_dragging_pans(run):
    async with driven(run, size=LARGE) as app:
        await fill_screen(app)
        await app.pilot.hover(BlockImage, offset=(70, 12))
        pointed = re.search(r"x \d+  y \d+", app.text)[0]
        while "zoom 100%" not in app.text:
            await app.pilot._post_mouse_events([events.MouseScrollUp], BlockImage, (70, 12))
        _, before = in_view(app)
        x, y = map(int, re.findall(r"\d+", pointed))
        assert before[0] < x < before[2] and before[1] < y < before[3]
        await app.pilot.mouse_down(BlockImage, offset=(100, 20))
        await app.pilot.hover(BlockImage, offset=(90, 17))
        await app.pilot.mouse_up(BlockImage, offset=(90, 17))
        assert in_view(app)[1][:2] == (before[0] + 10, before[1] + 6)


async def test_both_crops_stand_side_by_side_and_b_follows_the_selected_call_s_box(run, noise):
    async with driven(run, size=LARGE) as app:
        await app.press("g")
        await fill_screen(app)
        await app.press("s")
        await app.see("model 1  300, 200 to 312, 210")
        assert re.search(r"gold 1  100, 50 to 112, 60 .* model 1", app.text)
        scale = int(re.search(r"zoom (\d+)%", app.text)[1]) // 100
        assert shows(app, enlarged(noise, GOLD_BOX, scale)) and shows(app, enlarged(noise, MODEL_BOX, scale))

        await app.press("z")
        await app.see("showing")
        left, top, right, bottom = in_view(app)[1]
        assert left <= 100 and top <= 50 and 312 <= right < 600 and 210 <= bottom < 400
        await app.press(".")
        await app.see("zoom 400%")
        left, top, right, bottom = in_view(app)[1]
        assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((510, 310), abs=1)


async def test_both_sides_boxes_are_drawn_where_their_arguments_say():
    async with driven(SLOPPY, task="shelf-prices", size=LARGE) as app:
        await app.press("g", "j", "i")
        await app.see("640 × ")
        while "zoom 100%" not in app.text:
            await app.press("+")
        await app.press("h", "h")
        for edge, side, keys in ((245, "gold", ""), (450, "model", "llllll")):
            await app.press(*keys)
            screen, left = pixels_on_screen(app), in_view(app)[1][0]
            columns = [{screen.getpixel((edge - left + x, y)) for y in range(screen.height)} for x in (0, -3)]
            assert COLOURS[side] in columns[0] - columns[1]
