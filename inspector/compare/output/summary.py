"""A comparison in sentences: who is ahead, what changed, and what the numbers rest on."""

from collections import Counter
from collections.abc import Iterator

from inspector.align.metrics import METRICS
from inspector.compare.baseline_changes import RunChanges
from inspector.compare.comparison import RunComparison
from inspector.compare.gate import chance
from inspector.compare.measures import ALIGNMENT, AVERAGE, EFFORT, PASS_ONCE, RIGHT, title
from inspector.compare.report import ComparisonReport
from inspector.compare.trials import RightRange, decided_by_judges
from inspector.core.text import signs
from inspector.core.text.safe_text import counted, fraction
from inspector.diagnosis.causes import count_statuses
from inspector.diagnosis.results import STATUSES
from inspector.formats.run import listed
from inspector.scoring.judged_summary import JUDGED

_FEW_TASKS = 20


def number(key: str, value: float | None) -> str:
    """A measure's value as every table spells it."""
    if value is None:
        return signs.NOT_COUNTED
    if key in EFFORT:
        return f"{value:,.0f}" if key.endswith("tokens") else f"{value:,.1f}"
    return fraction(value, 3)


def right_words(right: RightRange | None) -> str:
    """`.600`, or `.600–.800` while questions are open."""
    return "–".join(dict.fromkeys(number(RIGHT, share) for share in right or [None]))


def value_words(comparison: RunComparison, run: int, key: str) -> str:
    if key == RIGHT:
        return right_words(comparison.right(run))
    found = comparison.estimates[run].get(key)
    return number(key, found.value if found else None)


def spelt_range(fewest: int, most: int) -> str:
    return str(most) if fewest == most else f"{fewest}–{most}"


def who_is_ahead(comparison: RunComparison) -> tuple[str, str]:
    """A headline, and the sentences that back it."""
    key, names = comparison.lead, comparison.names
    if not comparison.tests(key):
        return _single_run(comparison)
    test = comparison.tests(key)[0]
    first, second = names[test.first], names[test.second]
    ours, theirs = (value_words(comparison, run, key) for run in (test.first, test.second))
    measure = "The share of right attempts" if key == RIGHT else f"The value of {title(key)}"
    measure = "The share of trials that pass" if key == PASS_ONCE else measure
    ranks = comparison.ranks_by(key)
    rivals = [names[other] for other in comparison.order if {test.first, other} in comparison.open_pairs]
    if key == RIGHT and rivals:
        headline = f"Open questions decide whether {first} is ahead of {listed(rivals, 3)}"
        words = f"{measure} is {ours} for {first}, and {theirs} for {second}."
    elif ranks[test.first] == ranks[test.second]:
        level = [name for name, rank in zip(names, ranks, strict=True) if rank == 1]
        headline = f"{', '.join(level[:-1])} and {level[-1]} are level"
        words = (
            f"{measure} is {ours} for each." if ours == theirs else f"{measure} is {ours} against {theirs}."
        )
    else:
        headline = f"{first} is ahead of {second}" + ("" if test.is_real else ", but that may be luck")
        words = f"{measure} is {ours} against {theirs}."
        words += f" The gap {'is real' if test.is_real else 'is within the noise'} ({chance(test.adjusted)})."
    if comparison.ranks[test.first] > 1:
        words += f" The ranking is by {title(comparison.by)}, which puts {names[comparison.order[0]]} first."
    return headline, words


def status_counts(report: ComparisonReport) -> list[str]:
    """With a gate, how many of each run's attempts are right, wrong and unsure."""
    lines = []
    for run in report.runs if report.gate else ():
        counts = Counter(status for trials in run.tasks.values() for status in trials.statuses)
        if words := ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status]):
            lines.append(f"{run.name}: {words}.")
    return lines


def what_changed(report: ComparisonReport) -> list[str]:
    """A sentence for each run that can be set against the baseline."""
    return [_changes(report, changes) for changes in report.changes if changes.compared]


def notes(report: ComparisonReport) -> list[str]:
    """What the numbers rest on, and what they leave out."""
    comparison = report.comparison
    runs, tasks = len(comparison.runs), counted(len(comparison.tasks), "task")
    found = [f"Compared on the {tasks} that the {runs} runs share." if runs > 1 else f"One run, {tasks}."]
    found += [*_left_out(comparison), *_open_questions(comparison)]
    for key in (PASS_ONCE, ALIGNMENT, *JUDGED, AVERAGE, "input_tokens"):
        if (measure := comparison.measures.get(key)) and len(measure.tasks) < len(comparison.tasks):
            found.append(f"Only {len(measure.tasks):,} of the {tasks} have {title(key)} in every run.")
    gaps = {frozenset(test[:2]): test for test in comparison.tests(comparison.lead)}
    if any(one.is_real and not gaps[frozenset((0, one.run))].is_real for one in report.changes):
        found.append(
            "The change since the baseline is real on these tasks. "
            "The ranking's stricter test asks whether the gap would hold on other tasks too."
        )
    if 1 < len(comparison.measures[comparison.by].tasks) < _FEW_TASKS:
        found.append(
            f"With so few tasks the intervals are too narrow{'; the paired test stays valid' * (runs > 1)}."
        )
    has_right = comparison.by == PASS_ONCE and RIGHT in comparison.common_keys
    if has_right and comparison.ranks_by(RIGHT) != comparison.ranks:
        found.append(
            "By right attempts, the ranking differs: `--by right` gives it. "
            "pass@1 is the outcome that the runs recorded, so no edit of the gold moves it."
        )
    if report.workspace.gold is None:
        found.append("There is no gold, so the share of right attempts and the paper's metrics are left out.")
    elif not report.shows_paper:
        return found
    elif not comparison.has_calls_to_match:
        found.append("The gold has no call, so there is nothing to match for the paper's metrics.")
    elif (encoder := report.workspace.encoder_name) != "all-MiniLM-L6-v2":
        found.append(f"The encoder is {encoder}, so the alignment metrics are not the paper's.")
    return found


def rests_on_thresholds(comparison: RunComparison) -> bool:
    """Whether there is a ranking that the thresholds could change."""
    is_aligned = comparison.by in (*METRICS, ALIGNMENT, AVERAGE) and comparison.has_calls_to_match
    return is_aligned and len(comparison.runs) > 1


def _single_run(comparison: RunComparison) -> tuple[str, str]:
    [run], facts = comparison.runs, []
    if outcomes := [outcome for trials in comparison.rows[0] for outcome in trials.outcomes]:
        facts.append(f"{sum(outcomes):,} of {counted(len(outcomes), 'trial')} passed")
    if attempts := run.diagnosed(comparison.tasks):
        counts = count_statuses(attempts)
        unsure = f", and {counts['unsure']:,} unsure" if counts["unsure"] else ""
        facts.append(f"{counts['right']:,} of {counted(len(attempts), 'attempt')} right{unsure}")
    if not facts:
        return run.name, "With no outcomes and no gold, nothing says which attempts were right."
    return f"{run.name}: {facts[0]}", f"By diagnosis: {facts[1]}." if facts[1:] else ""


def _changes(report: ComparisonReport, changes: RunChanges) -> str:
    start = f"From {report.runs[0].name} to {report.runs[changes.run].name}, by {changes.basis},"
    moved = [*changes.worse, *changes.better]
    if not moved:
        return f"{start} no task changed."
    counts = f"{counted(len(changes.worse), 'task')} got worse and {len(changes.better) or 'none'} better"
    beyond = sum(one.within_noise is False for one in moved)
    if beyond == len(moved):
        return f"{start} {counts}, beyond the noise."
    if beyond:
        return f"{start} {counts}; {counted(beyond, 'change is', 'changes are')} beyond the noise."
    if changes.is_real:
        return f"{start} {counts}. The gap is real, though any one change may be noise."
    if all(one.within_noise for one in moved):
        return f"{start} {counts}, all within the noise of the trials."
    return f"{start} {counts}. With one trial a task, that may be noise."


def _open_questions(comparison: RunComparison) -> Iterator[str]:
    if unsure := sum(trials.statuses.count("unsure") for row in comparison.rows for trials in row):
        asked = f", with {counted(len(comparison.questions), 'open question')}" * bool(comparison.questions)
        yield (
            f"{counted(unsure, 'attempt is', 'attempts are')} unsure{asked}, so `right` is a range: "
            "from none of them right to all."
        )
        pairs = [
            " and ".join(comparison.names[n] for n in one)
            for one in sorted(map(sorted, comparison.open_pairs))
        ]
        if pairs:
            yield f"The answers could change the ranking by right attempts: the order of {listed(pairs, 3)}."
        elif len(comparison.runs) > 1:
            yield "No answer could change the ranking by right attempts."
    for name, row in zip(comparison.names, comparison.rows, strict=True):
        if judged := decided_by_judges(row):
            yield f"{name}: a judge decided {counted(judged, 'attempt')}."


def _left_out(comparison: RunComparison) -> Iterator[str]:
    for n, run in enumerate(comparison.runs):
        if others := comparison.left_out(n):
            yield f"{run.name}: {counted(len(others), 'task')} left out: {listed(others, 3)}."
        if run.lost:
            recorded = sum(len(trials.recorded) for trials in run.tasks.values())
            yield (
                f"{run.name}: {counted(len(run.lost), 'trial')} lost to the harness, of {recorded:,}. "
                "They count in no number here, while `score` scores them as recorded."
            )
    ranges = [comparison.trial_range(n) for n in range(len(comparison.runs))]
    if len({count for both in ranges for count in both}) > 1:
        each = (f"{name} {spelt_range(*both)}" for name, both in zip(comparison.names, ranges, strict=True))
        yield f"Unequal trial counts a task: {', '.join(each)}. A task weighs the same however many it has."
