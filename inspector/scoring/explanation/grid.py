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

    def rivals(self, side: Side, index: int) -> dict[int, float]:
        """The similarity to each call of the same tool on the other side."""
        if side == "gold":
            bucket, row = self._rows[index]
            start = row * len(bucket.model)
            cells = memoryview(bucket.cells).cast("f")[start : start + len(bucket.model)]
            return dict(zip(bucket.model, cells, strict=True))
        bucket, column = self._columns[index]
        return dict(
            zip(bucket.gold, memoryview(bucket.cells).cast("f")[column :: len(bucket.model)], strict=True)
        )

    def matched(self, bucket: Bucket) -> list[float]:
        """The similarities of the bucket's pairs."""
        partners = ((row, self.partner("gold", call)) for row, call in enumerate(bucket.gold))
        return [bucket.similarity(row, self._columns[call][1]) for row, call in partners if call is not None]
