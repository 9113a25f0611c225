"""Says how a call's result differs from the recorded one."""

import io
from dataclasses import dataclass
from typing import Literal

from PIL import Image

from inspector.core.trajectory import Call
from inspector.execute.tasks import image_bytes
from inspector.execute.tool_result import ToolResult, json_or_text
from inspector.facts.failures import has_failed
from inspector.images.loading import FORMATS, MAX_PIXELS

Status = Literal["same", "unrecorded", "changed", "now-fails", "now-works"]

_CHARACTERS_BEFORE, _CHARACTERS_SHOWN = 20, 80


@dataclass(frozen=True)
class ReplayedCall:
    """A recorded call, with the result of running it again."""

    index: int
    call: Call
    outcome: ToolResult
    status: Status
    note: str = ""

    @property
    def drifted(self) -> bool:
        return self.status not in ("same", "unrecorded")


def compare_results(index: int, call: Call, outcome: ToolResult) -> ReplayedCall:
    return ReplayedCall(index, call, outcome, *_difference(call, outcome))


def _difference(call: Call, new: ToolResult) -> tuple[Status, str]:
    if new.is_error != has_failed(call):
        return "now-fails" if new.is_error else "now-works", new.text[:300]
    if call.result is None:
        return "unrecorded", ""
    old, new = ToolResult.stored(call.result), ToolResult.stored(new.result)
    if old.text != new.text and json_or_text(old.text) != json_or_text(new.text):
        differing = (n for n, (a, b) in enumerate(zip(old.text, new.text, strict=False)) if a != b)
        start = max(0, next(differing, min(len(old.text), len(new.text))) - _CHARACTERS_BEFORE)
        was, now = (
            "…" * bool(start) + text[start : start + _CHARACTERS_SHOWN] for text in (old.text, new.text)
        )
        return "changed", f"{was} → {now}"
    if len(old.images) != len(new.images):
        return "changed", f"images: {len(old.images)} → {len(new.images)}"
    for n, (before, after) in enumerate(zip(old.images, new.images, strict=True), 1):
        if before != after and _pixels(before) != _pixels(after):
            return "changed", f"image {n} has other pixels"
    return "same", ""


def _pixels(encoded: str) -> object:
    """An image's size and pixels, which do not depend on how it was compressed."""
    try:
        with Image.open(io.BytesIO(image_bytes(encoded)), formats=FORMATS) as image:
            if image.width * image.height <= MAX_PIXELS:
                return image.size, image.convert("RGBA").tobytes()
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        pass
    return encoded
