"""The similarity-bucketed Hungarian alignment of one task."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Literal

import msgspec

from inspector.core.errors import InputError

Strength = Literal["strong", "weak", "below"]

_FORBIDDEN = 1e6


@dataclass(frozen=True)
class Thresholds:
    """The two similarity thresholds: two calls pair from `weak` on, and match strongly from `strong` on."""

    weak: float = 0.6
    strong: float = 0.8

    def __post_init__(self) -> None:
        if not 0 <= self.weak <= self.strong <= 1:
            raise InputError(
                f"the thresholds should satisfy 0 ≤ tau-weak ≤ tau-strong ≤ 1, "
                f"but tau-weak is {self.weak} and tau-strong is {self.strong}."
            )

    def strength(self, similarity: float) -> Strength:
        return "strong" if similarity >= self.strong else "weak" if similarity >= self.weak else "below"


class Bucket(msgspec.Struct, frozen=True, array_like=True):
    """The calls of one tool on both sides, and the similarity of each gold call to each model call."""

    tool: str
    gold: tuple[int, ...]
    model: tuple[int, ...]
    cells: bytes
    """float32, a row for each gold call."""

    def similarity(self, row: int, column: int) -> float:
        return memoryview(self.cells).cast("f")[row * len(self.model) + column]


class Pair(msgspec.Struct, frozen=True, array_like=True):
    """A gold call and the model call assigned to it, by their indices."""

    gold: int
    model: int
    similarity: float


class SideOutline(msgspec.Struct, frozen=True, array_like=True):
    """The outline of one trajectory that scoring needs, so that a cached task need not be parsed."""

    step_count: int
    step_of: tuple[int, ...]
    """Each call's step."""
    horizons: dict[int, int]
    """For each call whose text the encoder cut, how many characters it read."""


class Alignment(msgspec.Struct, frozen=True, array_like=True):
    """One task's buckets and pairs, in the order in which the gold first uses each tool."""

    gold: SideOutline
    model: SideOutline
    buckets: tuple[Bucket, ...]
    tau_weak: float
    pairs: tuple[Pair, ...]

    def at(self, tau_weak: float) -> "Alignment":
        """The alignment at another threshold. It needs no encoder."""
        if tau_weak == self.tau_weak:
            return self
        return msgspec.structs.replace(self, tau_weak=tau_weak, pairs=assign(self.buckets, tau_weak))


def assign(buckets: Iterable[Bucket], tau_weak: float) -> tuple[Pair, ...]:
    """Makes in each bucket as many pairs as reach the threshold, with the greatest total similarity."""
    pairs = []
    for bucket in buckets:
        if not bucket.cells:
            continue
        import numpy as np

        cells = np.frombuffer(bucket.cells, np.float32).reshape(len(bucket.gold), -1).astype(np.float64)
        rows, columns = _solver().linear_sum_assignment(np.where(cells < tau_weak, _FORBIDDEN, 1 - cells))
        pairs += [
            Pair(bucket.gold[row], bucket.model[column], float(cells[row, column]))
            for row, column in zip(rows, columns, strict=True)
            if cells[row, column] >= tau_weak
        ]
    return tuple(pairs)


@cache
def _solver() -> ModuleType:
    """The extension in which SciPy defines its solver. The rest of `scipy.optimize` takes 35 MB and 0.3 s."""
    folder = Path(import_module("scipy").__path__[0], "optimize")
    spec = PathFinder.find_spec("scipy.optimize._lsap", [str(folder)])
    if not (spec and spec.loader):  # Its name is private, so a later release may move it.
        return import_module("scipy.optimize")
    spec.loader.exec_module(module := module_from_spec(spec))
    return module
