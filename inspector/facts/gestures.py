"""Tells what a call does on a screen or an image, where, and in which coordinates."""

from dataclasses import replace
from functools import lru_cache

from inspector.core.jsontext import children
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, Coordinates, Trajectory, once_per_call, short_name
from inspector.facts.tool_names import effect_in_name, is_gesture, name_words
from inspector.values.geometry import Shape, shapes_in

# The actions of Gemini's computer use that take coordinates.
_IN_THOUSANDTHS = ("click_at", "hover_at", "type_text_at", "scroll_at", "drag_and_drop")
_LOOKS = frozenset("screenshot wait".split())
_SCREENS = frozenset("computer browser desktop mobile".split())
_BESIDE_A_LOOK = frozenset(
    "browser capture computer desktop for full get mobile page screen second seconds take".split()
)
_LOOKING_CODE = lazy_pattern(
    r"(\s*(import [\w, ]+|(time|pyautogui)\.(sleep|screenshot)\([\d.]*\))[;\n]?)+\s*"
)
_IN_CODE = lazy_pattern(r"pyautogui\.(\w+)")


@once_per_call
def action_of(call: Call) -> str:
    """What the call does: the action that a tool for the whole screen is given, else the tool's name."""
    given = call.arguments if isinstance(call.arguments, dict) else {}
    is_typed = "type" in given and not _SCREENS.isdisjoint(name_words(call.name))
    action = given.get("action") or given.get("action_type") or (is_typed and given["type"])
    action = action.get("type") if isinstance(action, dict) else action
    return action if isinstance(action, str) and 0 < len(action) < 40 else short_name(call.name)


def only_looks(call: Call) -> bool:
    """Whether the call takes a screenshot or waits, whatever its tool is called."""
    if effect_in_name(call.name) == "changes":
        return False
    if (code := _code_of(call)) and len(code) < 200 and _LOOKING_CODE.fullmatch(code):
        return True
    return _is_look(action_of(call))


@lru_cache(maxsize=4096)
def _is_look(action: str) -> bool:
    words = set(name_words(action))
    is_look = words & _LOOKS or words >= {"capture", "screen"}
    return bool(is_look and words <= _LOOKS | _BESIDE_A_LOOK) or words == {"cursor", "position"}


def gesture_words(call: Call) -> set[str]:
    """The words of the call's action, or of the PyAutoGUI functions that it runs."""
    functions = (code := _code_of(call)) and _IN_CODE.findall(code)
    return {word for name in functions or [action_of(call)] for word in name_words(name)}


def acts_on_screen(call: Call) -> bool:
    """Whether the call clicks, types or scrolls."""
    return is_gesture(action_of(call)) or not gesture_words(call).isdisjoint(
        ("scroll", "click", "press", "hotkey")
    )


def is_click(call: Call) -> bool:
    return not gesture_words(call).isdisjoint(("click", "tap", "double", "single"))


def shapes_of(trajectory: Trajectory, index: int) -> list[Shape]:
    """What a call draws on the image in view."""
    # `left` and `top` with a size place things on slides and pages, not on the image.
    return [
        placed(shape, trajectory, index)
        for shape in shapes_in(trajectory.calls[index].arguments)
        if shape.kind != "place" and not {"left", "width"} <= {*shape.fields}
    ]


def placed(shape: Shape, trajectory: Trajectory, index: int) -> Shape:
    """One of the call's shapes, in the coordinates that the record or the tool is known to have."""
    call = trajectory.calls[index]
    if shape.fields == ("x1", "y1", "x2", "y2") and gesture_words(call) & {"swipe", "drag"}:
        ends = dict(children(call.arguments))
        if ends.keys() >= set(shape.fields):
            x1, y1, x2, y2 = (float(ends[name]) for name in shape.fields)
            shape = replace(shape, kind="drag", bounds=(x1, y1, x2, y2))
    return shape.known_in(trajectory.coordinates or _space_of_tool(short_name(call.name), shape))


def points_of(trajectory: Trajectory, index: int) -> list[Shape]:
    return [one for one in shapes_of(trajectory, index) if one.kind in ("point", "drag")]


def regions_of(trajectory: Trajectory, index: int) -> list[Shape]:
    """Where a gold call demands its point, in the coordinates of that point."""
    boxes = trajectory.calls[index].demands.inside
    return [
        replace(point, kind="region", bounds=(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)))
        for x1, y1, x2, y2 in boxes
        for point in points_of(trajectory, index)[:1]
    ]


def _space_of_tool(tool: str, shape: Shape) -> Coordinates | None:
    if shape.space == "0-1" or not shape.is_assumed:
        return None
    if tool in _IN_THOUSANDTHS:
        return "0-1000"
    return "pixels" if tool == "computer" or "browser_mouse" in tool else None


def _code_of(call: Call) -> str:
    """The program that the call runs, if it drives the screen or sleeps."""
    given = call.arguments
    for text in given.values() if isinstance(given, dict) else given if isinstance(given, list) else [given]:
        if isinstance(text, str) and ("pyautogui." in text or "time.sleep" in text):
            return text
    return ""
