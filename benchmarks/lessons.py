"""Retrieval among 10,000 lessons a stream, once everything is embedded."""

import os
import tempfile
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.measure import Figure, median
from inspector.align.encoders.encoder import Embedding, Progress
from inspector.core.settings import LessonSettings
from inspector.lessons.lesson import STREAMS, Lesson, LessonSource, ProblemAnalysis
from inspector.lessons.memory import Memory
from inspector.lessons.retrieval.dino import Array, Dino
from inspector.lessons.retrieval.embedder import Embedder, unit
from inspector.lessons.retrieval.retriever import LessonRetriever
from inspector.lessons.stored_image import StoredImage

_LESSONS, _WIDTH = 10_000, 384


def _random(seed: bytes) -> Array:
    return unit(np.random.default_rng(zlib.crc32(seed)).standard_normal((1, _WIDTH), np.float32))


class _Noise:
    """Vectors as wide as the real encoders'. A search reads them all, whatever they hold."""

    name = source = identity = "noise"

    def embed(self, texts: Sequence[str], progress: Progress) -> list[Embedding]:
        return [Embedding(_random(text.encode()).tobytes()) for text in texts]

    def features(self, image: Image.Image) -> Array:
        return _random(image.tobytes())


def _stored_image(n: int) -> StoredImage:
    return StoredImage(Image.new("RGB", (1, 1), (n % 256, n // 256, 0)))


def _retriever(memory: Memory) -> LessonRetriever:
    embedder = Embedder(_Noise(), print)
    embedder.image_encoder = _Noise()  # type: ignore[assignment]
    return LessonRetriever(memory, embedder, LessonSettings(min_similarity=0, attention=False))


def _retrieve(retriever: LessonRetriever, n: int) -> float:
    started = time.perf_counter()
    advice = retriever.advise("new", f"advice {n}", _stored_image(n), ProblemAnalysis())
    seconds = time.perf_counter() - started
    if len(advice.matches) != 6 or {advice.matches[at].lesson.guideline for at in (0, 3)} != {f"advice {n}"}:
        raise SystemExit(
            f"Retrieval for question {n} found {[one.lesson.guideline for one in advice.matches]}."
        )
    return seconds


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, M3INSPECT_CACHE_DIR=folder):
        memory = Memory(Path(folder))
        with memory.changing() as contents:
            for n, stored_image in enumerate(map(_stored_image, range(_LESSONS))):
                contents.add_picture(stored_image.digest, stored_image.png)
                source = LessonSource(f"task {n}", f"question {n}", picture=stored_image.digest)
                for stream in STREAMS:
                    contents.add(Lesson("", stream, f"advice {n}", "", sources=(source,)))
        _retrieve(_retriever(memory), 0)
        retriever, numbers = _retriever(memory), iter(range(1, _LESSONS, 97))
        yield Figure("opening 10,000 lessons a stream, to first answer", _retrieve(retriever, 0), "s")
        yield Figure(
            "retrieval from both streams",
            median(lambda: _retrieve(retriever, next(numbers)), 101) * 1000,
            "ms",
            50,
        )
    dino, image = Dino(), Image.open(Path(__file__).parents[1] / "tasks/images/shelf-prices.png")

    def embed() -> float:
        started = time.perf_counter()
        dino.features(image)
        return time.perf_counter() - started

    yield Figure("embedding one image", median(embed) * 1000, "ms")
