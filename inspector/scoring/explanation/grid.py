"""Looks up an alignment's similarities and pairs by call."""

from inspector.align.alignment import Alignment, Bucket
from inspector.core.trajectory import Side


def other(side: Side) -> Side:
    return "model" if side == "gold" else "gold"


class SimilarityGrid:
    """The whole gold × model matrix of an alignment. A cell outside every bucket has no similarity."""

    def __init__(self, alignment: Alignment) -> None:
        buckets = alignment.buckets
        self._rows = {call: (bucket, n) for bucket in buckets for n, call in enumerate(bucket.gold)}
        self._columns = {call: (bucket, n) for bucket in buckets for n, call in enumerate(bucket.model)}
        self._partners: dict[Side, dict[int, int]] = {
            "gold": {pair.gold: pair.model for pair in alignment.pairs},
            "model": {pair.model: pair.gold for pair in alignment.pairs},
        }

    def similarity(self, gold: int, model: int) -> float | None:
        (bucket, row), (same, column) = self._rows[gold], self._columns[model]
        return bucket.similarity(row, column) if bucket is same else None

    def partner(self, side: Side, index: int) -> int | None:
        return self._partners[side].get(index)

    def between(self, side: Side, index: int, rival: int) -> float | None:
        """The similarity of a call to a call of the other side."""
        return self.similarity(index, rival) if side == "gold" else self.similarity(rival, index)

    def nearest(self, side: Side, index: int, besides: int | None = None) -> tuple[int, float] | None:
        """The most similar call of the same tool on the other side, with its similarity."""
        bucket, n = (self._rows if side == "gold" else self._columns)[index]
        rivals = bucket.model if side == "gold" else bucket.gold
        if rivals in ((), (besides,)):
            return None
        import numpy as np

        cells = np.frombuffer(bucket.cells, np.float32).reshape(len(bucket.gold), -1)
        own = np.array(cells[n] if side == "gold" else cells[:, n])
        if besides is not None:
            own[rivals.index(besides)] = -np.inf
        best = int(own.argmax())
        return rivals[best], float(own[best])

    def matched(self, bucket: Bucket) -> list[float]:
        """The similarities of the bucket's pairs."""
        partners = ((row, self.partner("gold", call)) for row, call in enumerate(bucket.gold))
        return [bucket.similarity(row, self._columns[call][1]) for row, call in partners if call is not None]
