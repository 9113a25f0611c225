"""What `review` reports: progress, each annotator's share, agreement and disputes."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from inspector.core.trajectory import Key
from inspector.review.team_review import Defect, TeamReview
from inspector.workspace.annotations.entries import DECISIONS
from inspector.workspace.annotations.verdicts import TaskVerdicts

CompletionScores = Callable[[Key], Mapping[str, float]]
"""Gives a task's completion score by each judge's name."""


def review_json(
    review: TeamReview, defects: Mapping[Key | None, Sequence[Defect]], completion: CompletionScores
) -> dict[str, Any]:
    """The totals count every verdict. Whatever names a task shows only what the annotator may see."""
    tasks = {key: review.counted(key) for key in review.file.summaries}
    visible = {key: review.visible(key) for key, one in tasks.items() if one.first or one.stale_settlement}
    outcomes = Counter(one.outcome for one in tasks.values())
    return {
        "version": 1,
        "file": str(review.file.path),
        "tasks": len(tasks),
        **{decision: outcomes[decision] for decision in DECISIONS},
        "unreviewed": outcomes[None],
        "stale": sum(len(one.stale) for one in tasks.values()),
        "settled": sum(one.settlement is not None for one in tasks.values()),
        "reasons": _reasons(tasks.values()),
        "annotators": _annotators(tasks.values()),
        "assignment": _assignment(tasks, review.store.overlap) if review.store.team else None,
        "agreement": _agreement(tasks.values()),
        "judges": [] if review.blind else _judges(tasks, completion),
        "disagreements": [_dispute(key, one) for key, one in visible.items() if one.is_disputed],
        "second_look": [str(key) for key, one in visible.items() if one.second_look],
        "annotator": review.annotator,
        "queue": [str(key) for key in review.queue(defects)],
    }


def _reasons(tasks: Iterable[TaskVerdicts]) -> dict[str, int]:
    """How many current verdicts give each category, the commonest first."""
    given = Counter(one.category for task in tasks for one in task.current.values() if one.category)
    return dict(given.most_common())


def _annotators(tasks: Iterable[TaskVerdicts]) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str | None]] = {}
    for task in tasks:
        for name, verdict in task.current.items():
            counts.setdefault(name, Counter())[verdict.verdict] += 1
        for name in task.stale:
            counts.setdefault(name, Counter())["stale"] += 1
    return {name: {kind: counts[name][kind] for kind in (*DECISIONS, "stale")} for name in sorted(counts)}


def _assignment(tasks: Mapping[Key, TaskVerdicts], overlap: float) -> dict[str, Any]:
    people: dict[str, dict[str, list[str]]] = {}
    for key, task in tasks.items():
        for name in task.assigned:
            own = people.setdefault(name, {"tasks": [], "left": []})
            own["tasks"].append(str(key))
            if name not in task.current and not task.settlement:
                own["left"].append(str(key))
    return {
        "overlap": overlap,
        "annotators": dict(sorted(people.items())),
        "unassigned": [str(key) for key, task in tasks.items() if not task.assigned],
    }


def _agreement(tasks: Iterable[TaskVerdicts]) -> dict[str, Any]:
    """On first, independent verdicts. Two are compared only if they are on the same state of a record."""
    subjects: list[dict[str, str | None]] = []
    for task in tasks:
        by_content: dict[str, dict[str, str | None]] = {}
        for name, verdict in sorted(task.first.items()):
            if not verdict.saw_others:
                by_content.setdefault(verdict.content, {})[name] = verdict.verdict
        subjects += by_content.values()
    pairs: dict[tuple[str, str], list[tuple[object, object]]] = {}
    for given in subjects:
        for a, b in combinations(given, 2):
            pairs.setdefault((a, b), []).append((given[a], given[b]))
    return {
        "alpha": krippendorffs_alpha([*given.values()] for given in subjects),
        "pairs": [{"annotators": list(names), **_measures(pairs[names])} for names in sorted(pairs)],
    }


def _judges(tasks: Mapping[Key, TaskVerdicts], completion: CompletionScores) -> list[dict[str, Any]]:
    """Each judge against the annotators. A completion of one half or more stands for verified."""
    rated: dict[str, list[tuple[object, object]]] = {}
    for key, task in tasks.items():
        for name, score in completion(key).items() if task.outcome else ():
            rated.setdefault(name, []).append((score >= 0.5, task.outcome == "verified"))
    return [{"name": name, **_measures(both)} for name, both in rated.items()]


def _measures(both: Sequence[tuple[object, object]]) -> dict[str, Any]:
    agreed = sum(a == b for a, b in both) / len(both)
    return {"tasks": len(both), "agreed": agreed, "kappa": cohens_kappa(both)}


def _dispute(key: Key, task: TaskVerdicts) -> dict[str, Any]:
    return {
        "id": key.id,
        "trial": key.trial,
        "verdicts": {name: one.verdict for name, one in task.current.items()},
        "notes": {name: one.note for name, one in task.current.items() if one.note},
        "reasons": {name: one.reason for name, one in task.current.items() if one.reason},
    }


def cohens_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """For two raters, from their ratings of the same subjects. None where all ratings are the same."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(count * second[value] for value, count in first.items())
    if by_chance == len(pairs) ** 2:
        return None
    return (len(pairs) * sum(a == b for a, b in pairs) - by_chance) / (len(pairs) ** 2 - by_chance)


def krippendorffs_alpha(subjects: Iterable[Sequence[Hashable]]) -> float | None:
    """For any number of raters and nominal ratings; None where all are the same.

    A subject with one rating does not count.
    """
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
