"""Aligns tasks, embedding only the texts that a comparison needs and the cache lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import msgspec

from inspector.align.alignment import Alignment, Bucket, SideOutline, assign
from inspector.align.encoders.encoder import Embedding, Encoder, Progress, no_progress
from inspector.core.jsontext import compact
from inspector.core.storage.cache import Cache, Table, cache_key
from inspector.core.trajectory import Trajectory

# Raise it when a record would be read, aligned or scored differently: results are cached by records' bytes.
_METHOD = "1"
_LARGEST_CACHED = 8 * 1024 * 1024

_Value = TypeVar("_Value")


class AlignmentJob(NamedTuple):
    """A task to align. `load` gives gold and model, and is called only when `content` is new."""

    content: bytes
    load: Callable[[], tuple[Trajectory, Trajectory]]


class _Side(NamedTuple):
    step_count: int
    step_of: tuple[int, ...]
    texts: list[str]
    by_tool: dict[str, list[int]]

    def texts_of(self, tool: str) -> list[str]:
        return [self.texts[index] for index in self.by_tool.get(tool, ())]


class Aligner:
    """Aligns tasks with one encoder, and caches the embeddings and the alignments."""

    def __init__(self, encoder: Encoder, cache: Cache | None = None) -> None:
        self.encoder = encoder
        self._cache = cache or Cache()

    @property
    def identity(self) -> str:
        """A cache key that changes whenever the alignments could."""
        return f"{_METHOD} {self.encoder.identity}"

    def align(
        self, jobs: Sequence[AlignmentJob], tau_weak: float, progress: Progress = no_progress
    ) -> list[Alignment]:
        keys = [cache_key(self.identity, job.content) for job in jobs]
        known = self._recall("alignments", keys, Alignment)
        sides = {
            key: tuple(map(_side, job.load()))
            for key, job in zip(keys, jobs, strict=True)
            if key not in known
        }
        needed = dict.fromkeys(text for gold, model in sides.values() for text in _compared(gold, model))
        embeddings = self._embed(list(needed), progress)
        fresh = {key: _align(gold, model, embeddings, tau_weak) for key, (gold, model) in sides.items()}
        self._remember("alignments", fresh)
        known |= fresh
        return [known[key].at(tau_weak) for key in keys]

    def _embed(self, texts: list[str], progress: Progress) -> dict[str, Embedding]:
        keys = {text: cache_key(self.encoder.identity, text) for text in texts}
        known = self._recall("embeddings", list(keys.values()), Embedding)
        if new := [text for text in texts if keys[text] not in known]:
            fresh = dict(zip((keys[text] for text in new), self.encoder.embed(new, progress), strict=True))
            self._remember("embeddings", fresh)
            known |= fresh
        return {text: known[key] for text, key in keys.items()}

    def _recall(self, table: Table, keys: list[bytes], kind: type[_Value]) -> dict[bytes, _Value]:
        decode, values = msgspec.msgpack.Decoder(kind).decode, {}
        for key, data in self._cache.get(table, keys).items():
            with suppress(msgspec.DecodeError, UnicodeError, TypeError):
                values[key] = decode(data)
        return values

    def _remember(self, table: Table, values: Mapping[bytes, object]) -> None:
        encoded = {}
        for key, value in values.items():
            # MessagePack cannot hold a tool's name with a lone surrogate; that task is aligned anew.
            with suppress(UnicodeError):
                if len(data := msgspec.msgpack.encode(value)) <= _LARGEST_CACHED:
                    encoded[key] = data
        self._cache.put(table, encoded)


def _side(trajectory: Trajectory) -> _Side:
    by_tool = defaultdict(list)
    for index, call in enumerate(trajectory.calls):
        by_tool[call.name].append(index)
    step_of = tuple(n for n, step in enumerate(trajectory.steps) for _ in step.calls)
    texts = [compact(call.arguments) for call in trajectory.calls]
    return _Side(len(trajectory.steps), step_of, texts, dict(by_tool))


def _compared(gold: _Side, model: _Side) -> Iterator[str]:
    """The texts that need embedding: those for which the other side has another text of that tool."""
    for tool in gold.by_tool:
        if tool in model.by_tool and len(texts := {*gold.texts_of(tool), *model.texts_of(tool)}) > 1:
            yield from sorted(texts)


def _align(gold: _Side, model: _Side, embeddings: Mapping[str, Embedding], tau_weak: float) -> Alignment:
    buckets = tuple(
        Bucket(
            tool,
            tuple(gold.by_tool.get(tool, ())),
            tuple(model.by_tool.get(tool, ())),
            _cells(gold.texts_of(tool), model.texts_of(tool), embeddings),
        )
        for tool in gold.by_tool | model.by_tool
    )
    outlines = _outline(gold, embeddings), _outline(model, embeddings)
    return Alignment(*outlines, buckets, tau_weak, assign(buckets, tau_weak))


def _outline(side: _Side, embeddings: Mapping[str, Embedding]) -> SideOutline:
    read = ((n, embeddings[text].horizon) for n, text in enumerate(side.texts) if text in embeddings)
    return SideOutline(
        side.step_count, side.step_of, {n: horizon for n, horizon in read if horizon is not None}
    )


def _cells(gold: list[str], model: list[str], embeddings: Mapping[str, Embedding]) -> bytes:
    if not gold or not model:
        return b""
    import numpy as np

    if len({*gold, *model}) == 1:
        return np.ones(len(gold) * len(model), np.float32).tobytes()
    # Each distinct vector is multiplied once, so that equal calls tie exactly and are exactly 1 alike.
    numbers: dict[bytes, int] = {}
    rows, columns = (
        np.array([numbers.setdefault(embeddings[text].vector, len(numbers)) for text in texts])
        for texts in (gold, model)
    )
    vectors = np.array([np.frombuffer(vector, np.float32) for vector in numbers], np.float64)
    cells = np.clip(vectors[: rows.max() + 1] @ vectors.T, -1, 1).astype(np.float32)
    np.fill_diagonal(cells, 1)
    return bytes(cells[np.ix_(rows, columns)].tobytes())
