"""Records the demo's task on a web page, with Chromium: a gold, near clicks, and a misclick."""

import base64
import io
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

_QUESTION = "Order the desk lamp with express delivery. What is the total?"
_THOUGHTS = ("I click Add lamp.", "The lamp is in the cart. I click Express.")
_EXPRESS = [200, 200, 310, 230]
_CLICKS = {
    "gold": [[255, 135], [255, 215]],
    "scripted-careful": [[248, 131], [290, 222]],
    "scripted-sloppy": [[270, 140], [255, 188]],
}
_SIZE = (640, 270)


def _screen(clicks: list[list[int]]) -> tuple[str, str]:
    """The screenshot after the clicks, as a call's result, and the total on the page."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["chromium", "--headless", "--dump-dom", "--window-size=800,600", "--disable-lcd-text"]
        command += [f"--user-data-dir={folder}", f"--screenshot={folder}/shot.png"]
        command += ["--no-sandbox"] * (os.geteuid() == 0)
        page = f"{Path(__file__).with_suffix('.html').as_uri()}#{json.dumps(clicks)}"
        dom = subprocess.run([*command, page], capture_output=True, text=True, check=True).stdout
        with Image.open(f"{folder}/shot.png") as shot:
            shot.crop((0, 0, *_SIZE)).save(held := io.BytesIO(), "PNG", optimize=True)
    result = {"text_parts": [], "json_parts": [], "images": [base64.b64encode(held.getvalue()).decode()]}
    return json.dumps(result), re.findall(r"Total: (\$\d+)", dom)[0]


def _record(clicks: list[list[int]], is_gold: bool) -> dict[str, Any]:
    actions = [{"action": "screenshot"}, *({"action": "left_click", "coordinate": at} for at in clicks)]
    steps: list[dict[str, Any]] = []
    for n, (arguments, thought) in enumerate(zip(actions, ("I look at the page.", *_THOUGHTS), strict=True)):
        result, total = _screen(clicks[:n])
        call = {"name": "browser/computer", "arguments": arguments, "result": result}
        steps.append({"step": n + 1, "calls": [call], "reasoning": thought})
    if is_gold:
        steps[-1]["calls"][0]["demands"] = {"inside": [_EXPRESS]}
    task = {"id": "lamp-order", "type": "web page", "question": _QUESTION, "coordinates": "pixels"}
    return task | {"steps": steps, "final_reply": f"The total is {total}."}


if __name__ == "__main__":
    (folder := Path("tasks/screen")).mkdir(exist_ok=True)
    for name, clicks in _CLICKS.items():
        (folder / f"{name}.jsonl").write_text(json.dumps(_record(clicks, name == "gold")) + "\n")
