"""How far raters agree beyond chance. Either measure is None where all ratings are the same."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def cohens_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """For two raters, from their ratings of the same subjects."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(count * second[value] for value, count in first.items())
    if by_chance == len(pairs) ** 2:
        return None
    return (len(pairs) * sum(a == b for a, b in pairs) - by_chance) / (len(pairs) ** 2 - by_chance)


def krippendorffs_alpha(subjects: Iterable[Sequence[Hashable]]) -> float | None:
    """For any number of raters and nominal ratings. A subject with one rating does not count."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for ratings in subjects:
        if len(ratings) > 1:
            totals.update(ratings)
            observed += _unequal_pairs(Counter(ratings)) / (len(ratings) - 1)
    expected = _unequal_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _unequal_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
