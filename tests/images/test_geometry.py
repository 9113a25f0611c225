import pytest

from inspector.facts.gestures import shapes_of
from inspector.formats.native.m3bench import to_trajectory
from tests.support import call, record

SIZE = (2000, 500)
DRAG = ("drag", (10, 20, 30, 40))


def drawn(tool, arguments, **fields):
    return shapes_of(to_trajectory(record([call(tool, **arguments)], **fields)), 0)


@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "pixels", "is_assumed"),
    [
        ("computer", {"action": "left_click", "coordinate": [10, 20]}, "point", (10, 20, 10, 20), False),
        ("computer", {"start_coordinate": [10, 20], "coordinate": [30, 40]}, *DRAG, False),
        ("computer", {"type": "drag", "path": [{"x": 10, "y": 20}, {"x": 30, "y": 40}]}, *DRAG, False),
        ("computer", {"type": "scroll", "x": 10, "y": 20, "scroll_y": 300}, "point", (10, 20, 10, 20), False),
        ("browser_mouse_drag_xy", {"startX": 10, "startY": 20, "endX": 30, "endY": 40}, *DRAG, False),
        ("mobile_use", {"coordinate": [10, 20], "coordinate2": [30, 40]}, *DRAG, True),
        ("swipe", {"x1": 30, "y1": 40, "x2": 10, "y2": 20}, "drag", (30, 40, 10, 20), True),
        ("click_at", {"x": 500, "y": 100}, "point", (1000, 50, 1000, 50), False),
        ("drag_and_drop", {"x": 5, "y": 40, "destination_x": 15, "destination_y": 80}, *DRAG, False),
        ("crop", {"box_2d": [100, 200, 300, 400]}, "box", (400, 50, 800, 150), False),
        ("zoom", {"bbox_2d": [100, 200, 300, 400]}, "box", (200, 100, 600, 200), True),
        ("zoom", {"bbox_2d": [100, 200, 1300, 400]}, "box", (100, 200, 1300, 400), False),
        ("mark", {"point_2d": [500, 100]}, "point", (1000, 50, 1000, 50), True),
        ("DrawBox", {"bbox": "(10, 20, 30, 40)"}, "box", (10, 20, 30, 40), True),
        ("click", {"start_box": "<|box_start|>(500,100)<|box_end|>"}, "point", (1000, 50, 1000, 50), True),
        ("click", {"start_box": "[400, 0, 600, 200]"}, "point", (1000, 50, 1000, 50), True),
        ("drag", {"start_box": "(5,40)", "end_box": "(15,80)"}, *DRAG, True),
        ("click", {"point": "<point>10 20</point>"}, "point", (10, 20, 10, 20), True),
        ("run", {"code": "pyautogui.doubleClick(x=10, y=20)  # Save"}, "point", (10, 20, 10, 20), False),
        ("run", {"code": "pyautogui.moveTo(10, 20)\npyautogui.dragTo(30, 40, 0.5)"}, *DRAG, False),
        ("run", {"code": "pyautogui.scroll(-3, x=10, y=20)"}, "point", (10, 20, 10, 20), False),
        ("run", {"code": "pyautogui.click(0.5, 0.1)"}, "point", (1000, 50, 1000, 50), True),
    ],
)
def test_each_spelling_lands_on_its_pixels(tool, arguments, kind, pixels, is_assumed):
    (shape,) = drawn(tool, arguments)
    assert (shape.kind, shape.is_assumed) == (kind, is_assumed)
    assert shape.in_pixels(SIZE).bounds == pytest.approx(pixels)


def test_the_records_coordinates_overrule_the_spelling():
    (shape,) = drawn("zoom", {"bbox_2d": [100, 200, 300, 400]}, coordinates="pixels")
    assert (shape.in_pixels(SIZE).bounds, shape.is_assumed) == ((100, 200, 300, 400), False)


@pytest.mark.parametrize(
    "arguments",
    [
        {"coordinates": [2.35, 48.85]},
        {"position": "lt"},
        {"code": "pyautogui.scroll(-3)"},
        {"path": ["a", "b"]},
    ],
)
def test_other_values_are_no_shapes(arguments):
    assert drawn("tool", arguments) == []
