"""Builds attempts on a screen, with screenshots of one colour each."""

import base64
import io

from PIL import Image

from tests.support import call, record

SIZE = (400, 200)


def screenshot(colour, size=SIZE):
    Image.new("RGB", size, colour).save(held := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(held.getvalue()).decode()}"


def look(colour):
    return call("computer", screenshot(colour), action="screenshot")


def click(x, y, then=None, **demands):
    made = call("computer", then and screenshot(then), action="left_click", coordinate=[x, y])
    return made | ({"demands": demands} if demands else {})


def attempt(*calls, **fields):
    return record(*([one] for one in calls), question="Order the lamp.", **fields)
