"""Unit vectors for texts and images, each worked out once."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from PIL import Image

from inspector.align.encoders.encoder import EMBEDDING, Encoder, Progress, no_progress
from inspector.core.errors import ServiceError
from inspector.core.storage.cache import Cache, cache_key
from inspector.lessons.retrieval.dino import GRID, Array, Dino
from inspector.lessons.stored_image import StoredImage

Warn = Callable[[str], None]

_CELLS = 4
_AT_ONCE = 256


class ColourEncoder:
    """An image encoder that needs no model: it compares colours, and knows nothing of shapes."""

    name = "colours (fallback)"
    identity = f"colours/{GRID}/{_CELLS}"

    def features(self, image: Image.Image) -> Array:
        """A row for the whole image, then one for each patch in reading order."""
        whole, fine = (
            np.asarray(image.resize((side, side), Image.Resampling.BOX), np.float32) / 255 - 0.5
            for side in (_CELLS, GRID * _CELLS)
        )
        patches = fine.reshape(GRID, _CELLS, GRID, _CELLS, 3).transpose(0, 2, 1, 3, 4)
        return np.vstack([whole.reshape(1, -1), patches.reshape(GRID * GRID, -1)])


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6))


class Embedder:
    """Embeds texts and images. The vectors go into the cache, so a memory works with any encoder."""

    def __init__(self, text: Encoder, warn: Warn, progress: Progress = no_progress) -> None:
        self.text_encoder = text
        self._warn, self._progress = warn, progress
        self._cache, self._lock = Cache(), threading.RLock()
        self._known: dict[str, dict[str, bytes]] = {}
        self.features = lru_cache(maxsize=16)(self._features)

    @cached_property
    def image_encoder(self) -> Dino | ColourEncoder:
        try:
            return Dino()
        except ServiceError as error:
            self._warn(f"{error}. Images are compared by their colours alone, which is much rougher.")
            return ColourEncoder()

    def texts(self, texts: Sequence[str]) -> Array:
        def embed(some: list[str]) -> list[bytes]:
            return [one.vector for one in self.text_encoder.embed(some, self._progress)]

        return self._vectors(self.text_encoder.identity, texts, embed)

    def pictures(self, digests: Sequence[str], read: Callable[[str], StoredImage | None]) -> Array:
        """A picture that cannot be read counts as blank."""

        def embed(some: list[str]) -> list[bytes]:
            vectors: list[bytes] = []
            for digest in some:
                self._progress(EMBEDDING, len(vectors), len(some))
                stored_image = read(digest) or StoredImage(Image.new("RGB", (GRID, GRID)))
                vectors.append(unit(self.features(stored_image)[0]).tobytes())
            return vectors

        with self._lock:
            return self._vectors(self.image_encoder.identity, digests, embed)

    def _features(self, stored_image: StoredImage) -> Array:
        with self._lock:
            return self.image_encoder.features(stored_image.image)

    def _vectors(
        self, identity: str, names: Sequence[str], embed: Callable[[list[str]], list[bytes]]
    ) -> Array:
        with self._lock:
            known = self._known.setdefault(identity, {})
            keys = {name: cache_key("lessons", identity, name) for name in names if name not in known}
            cached = self._cache.get("embeddings", list(keys.values()))
            known |= {name: cached[key] for name, key in keys.items() if key in cached}
            new = [name for name in keys if name not in known]
            for some in (new[at : at + _AT_ONCE] for at in range(0, len(new), _AT_ONCE)):
                known |= zip(some, embed(some), strict=True)
                self._cache.put("embeddings", {keys[name]: known[name] for name in some})
            joined = np.frombuffer(b"".join(known[name] for name in names), np.float32)
        return joined.reshape(len(names), -1 if names else 0)
