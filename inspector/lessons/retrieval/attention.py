"""A map of where to look: how much each patch resembles the regions where the lessons' errors were made."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from inspector.lessons.lesson import Region
from inspector.lessons.retrieval.dino import GRID, Array
from inspector.lessons.retrieval.embedder import unit

Grid = tuple[tuple[int, ...], ...]
"""Rows of heat, from 0 to 99."""

_HOTTEST = 99
_PLAIN_SPREAD = 12
_TINT = (255, 70, 0)
_LARGEST_GRID = 64


class LessonRegions(NamedTuple):
    """The image of a lesson, with the regions of its error. `weight` is how alike the two questions are."""

    features: Array
    regions: Sequence[Region]
    weight: float


def attend(image: Image.Image, features: Array, examples: Sequence[LessonRegions]) -> Grid:
    patches, heat = _distinct(features), np.zeros(GRID * GRID)
    for example in examples:
        theirs = _distinct(example.features)[_within(example)]
        heat += max(example.weight, 0.01) * np.maximum(patches @ theirs.T, 0).max(axis=1)
    heat *= _detail(image)
    # The duller half of the image is background.
    heat = np.maximum(heat - np.median(heat), 0)
    scaled = np.rint(heat / max(heat.max(), 1e-6) * _HOTTEST).astype(int)
    return tuple(map(tuple, scaled.reshape(GRID, GRID).tolist()))


def recorded_grid(record: dict[str, Any]) -> Grid | None:
    """The map that an attempt was given, if its record holds a sound one."""
    held = record.get("attention")
    rows = held.get("grid") if isinstance(held, dict) else None
    if not isinstance(rows, list) or not 0 < len(rows) <= _LARGEST_GRID:
        return None
    square = all(isinstance(row, list) and len(row) == len(rows) for row in rows)
    sound = square and all(type(heat) is int and 0 <= heat <= _HOTTEST for row in rows for heat in row)
    return tuple(map(tuple, rows)) if sound else None


def painted(image: Image.Image, grid: Grid) -> Image.Image:
    """Bright and tinted where it is hot, dark elsewhere, so that it reads without colour too."""
    small = Image.fromarray((np.array(grid) * 255 // _HOTTEST).astype(np.uint8))
    cold = Image.blend(image, Image.new("RGB", image.size), 0.75)
    hot = Image.blend(image, Image.new("RGB", image.size, _TINT), 0.25)
    return Image.composite(hot, cold, small.resize(image.size, Image.Resampling.BICUBIC))


def _detail(image: Image.Image) -> Array:
    """Low for a flat patch, which would otherwise match the background within an error's region."""
    pixels = np.asarray(image.convert("RGB").resize((GRID * 8, GRID * 8)), np.float32)
    spread = pixels.reshape(GRID, 8, GRID, 8, 3).std(axis=(1, 3)).max(axis=-1).ravel()
    return np.asarray(np.clip(spread / _PLAIN_SPREAD, 0.2, 1))


def _distinct(features: Array) -> Array:
    """Each patch less the image's mean patch, which is mostly style and background."""
    return unit(features[1:] - features[1:].mean(axis=0))


def _within(example: LessonRegions) -> Any:
    """The patches of the regions; without any, the quarter that stands out most."""
    inside = np.zeros((GRID, GRID), bool)
    for left, top, right, bottom in example.regions:
        inside[_cells(top, bottom), _cells(left, right)] = True
    if inside.any():
        return inside.ravel()
    patches = example.features[1:]
    return np.argsort(-np.linalg.norm(patches - patches.mean(axis=0), axis=1))[: len(patches) // 4]


def _cells(start: float, end: float) -> slice:
    """The patches that the region covers by half or more, else the one at its middle."""
    first, last = (round(min(1.0, max(0.0, share)) * GRID) for share in (start, end))
    middle = min(GRID - 1, int(min(1.0, max(0.0, start / 2 + end / 2)) * GRID))
    return slice(first, last) if first < last else slice(middle, middle + 1)
