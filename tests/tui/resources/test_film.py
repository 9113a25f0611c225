import base64
import io
import re

import pytest
from PIL import Image

from inspector.images.outlines import COLOURS
from inspector.tui.resources.block_image import BlockImage
from tests.images.screens import attempt, click, look
from tests.support import call, m3inspect, pair, write
from tests.tui.driver import LARGE, driven
from tests.tui.resources.screen_pixels import pixels_on_screen

BEFORE, AFTER, CLOSE_UP, GOLD = range(4)
RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def corner(app, pane):
    image = pixels_on_screen(app, pane)
    return image.getpixel((image.width // 2 + 9, 3))


def middle_of(image, colour):
    dots = [
        (x, y) for x in range(image.width) for y in range(image.height) if image.getpixel((x, y)) == colour
    ]
    return tuple((min(values) + max(values)) // 2 for values in zip(*dots, strict=True))


async def test_one_key_steps_through_the_attempt_in_its_own_order(tmp_path):
    gold = attempt(look(WHITE), click(300, 150, WHITE), click(100, 100, WHITE))
    model = attempt(look(RED), click(100, 100, BLUE), click(300, 150, BLUE))
    model["steps"][1]["reasoning"] = "The [bold]cart[/bold] first."
    async with driven(pair(tmp_path, gold, model), size=LARGE) as app:
        await app.press("g", "w", ",", ",", "w")
        await app.see('2/3  computer action="left_click" coordinate=100,100')
        await app.until(lambda: [corner(app, pane) for pane in range(4)] == [RED, BLUE, RED, WHITE])
        assert "The [bold]cart[/bold] first." in app.text and "gold, at call 3" in app.text
        await app.press("w")
        await app.see("after: no change")
        assert "3/3" in app.text


@pytest.mark.parametrize("name", ["anthropic", "responses"])
async def test_a_real_click_is_drawn_on_the_screenshot_before_it(shared_data, tmp_path, name):
    (run := tmp_path / "run.jsonl").write_text(text := (shared_data / f"images/cua/{name}.jsonl").read_text())
    first, second = (
        Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
        for data in re.findall(r"iVBOR[\w+/=]+", text)[:2]
    )
    async with driven(run, size=LARGE) as app:
        await app.press("w", *",,,,", "w")
        await app.see("at call 2")
        await app.until(lambda: middle_of(pixels_on_screen(app, CLOSE_UP), COLOURS["model"]))
        shown = pixels_on_screen(app, CLOSE_UP)
        x, y = middle_of(shown, COLOURS["model"])
        # Above the mark, the screen has the first screenshot's pixels above the click at 443, 154.
        above = 443 - x, 154 - y, 443 - x + shown.width, 150
        assert shown.crop((0, 0, shown.width, y - 4)).tobytes() == first.crop(above).tobytes()
        assert first.crop(above).tobytes() != second.crop(above).tobytes()


async def test_assumed_coordinates_are_named_and_one_action_switches_them(tmp_path):
    run = write(tmp_path / "run.jsonl", attempt(look(RED), call("mark", point_2d=[250, 100])))
    async with driven(run, size=LARGE) as app:
        await app.press("w", "w")
        for space, x in (("0-1000", 100 / 400), ("pixels", 250 / 400)):
            await app.see(f"before  {space} assumed")
            await app.press("0")
            await app.until(lambda: middle_of(pixels_on_screen(app, CLOSE_UP), COLOURS["model"]))
            whole = pixels_on_screen(app, CLOSE_UP)
            assert middle_of(whole, COLOURS["model"])[0] / whole.width == pytest.approx(x, abs=0.03)
            await app.do("image.coordinates")


def regions(app):
    return app.app.state.task.sides["gold"].calls[1].demands.inside


async def test_a_region_is_drawn_with_keys_and_decides_the_attempt(tmp_path):
    gold = attempt(look(RED), click(250, 500), coordinates="0-1000")
    async with driven(pair(tmp_path, gold, attempt(look(RED), click(123, 100))), size=LARGE) as app:
        await app.see("unsure")
        await app.press("w", "R")
        await app.see("region 80, 90 to 120, 110")
        await app.press("left", "shift+right", "shift+right")
        await app.see("region 78, 90 to 124, 110")
        await app.press("enter")
        await app.see("✓ right")
        assert regions(app) == ((195, 450, 310, 550),)
        await app.press("u")
        await app.until(lambda: not regions(app))


async def test_a_region_is_drawn_with_the_mouse(tmp_path):
    async with driven(write(tmp_path / "gold.jsonl", attempt(look(RED), click(200, 100))), size=LARGE) as app:
        await app.press("w", "w", "R")
        await app.see("zoom 100%")
        x, y = middle_of(pixels_on_screen(app), COLOURS["gold"])
        await app.pilot.mouse_down(BlockImage, (x + 30, y // 2 + 5))
        await app.pilot.hover(BlockImage, (x - 50, y // 2 - 5))
        await app.pilot.mouse_up(BlockImage, (x - 50, y // 2 - 5))
        await app.press("enter")
        await app.until(lambda: regions(app))
        assert regions(app)[0] == pytest.approx((150, 90, 230, 110), abs=2)


def test_the_page_has_the_film_with_each_click_on_its_screenshot(tmp_path):
    model = attempt(look(RED), click(300, 180, BLUE))
    model["steps"][1]["reasoning"] = "<script>The cart."
    run = pair(tmp_path, attempt(look(WHITE), click(100, 100, WHITE)), model)
    m3inspect("show", run, "--html", page := tmp_path / "page.html")
    text = page.read_text()
    stock = {
        name: Image.open(io.BytesIO(base64.b64decode(data))).getpixel((0, 0))
        for name, data in re.findall(r'<image id="([\w-]+)"[^>]*base64,([^"]+)', text)
    }
    scene = re.search(r'<section id="a-scene2" class="wrong">.*?</section>', text, re.DOTALL)[0]
    views = re.findall(r'viewBox="0 0 400 200".*?href="#([\w-]+)"(.*?)</svg>', scene, re.DOTALL)
    assert [stock[name] for name, _ in views] == [pytest.approx(one, abs=3) for one in (RED, BLUE, WHITE)]
    assert [re.findall(r'cx="(\d+)', marks) for _, marks in views] == [["300"], [], ["100"]]
    assert "&lt;script&gt;The cart." in scene
