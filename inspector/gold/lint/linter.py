"""Runs every rule over a gold set, and again only on what has changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from inspector.core.schemas import Schemas
from inspector.core.settings import Settings
from inspector.core.trajectory import Key
from inspector.formats.native import m3bench
from inspector.formats.run import IndexEntry, Run
from inspector.gold.carrying.earlier_versions import RecordPast, record_pasts
from inspector.gold.lint.finding import LintFinding, by_task
from inspector.gold.lint.linted_record import LintedRecord
from inspector.gold.lint.rules import FORM_RULES, RULES, TABLE, RecordRule, SetRule
from inspector.images.roots import Roots

_RuleResults = tuple[Any, ...]
"""For one record, in the order of `TABLE`: a record rule's findings, or a set rule's note."""


class Linter:
    """The linter of one gold set. It keeps each record's results until that record changes."""

    def __init__(self, roots: Roots, schemas: Schemas, settings: Settings) -> None:
        self._roots, self._schemas, self._settings = roots, schemas, settings
        self._known: dict[object, _RuleResults] = {}

    def lint(
        self, gold: Run, runs: Sequence[Run] = (), pause: Callable[[], None] = lambda: None
    ) -> list[LintFinding]:
        """The defects in file order, errors first within a task; then what runs say, strongest first.

        `pause` is called between tasks, and between the findings of a rule on the whole set.
        """
        results = self._results(gold, runs if len(runs) > 1 else (), pause)
        every: list[LintFinding] = []
        for rule, own in zip(TABLE, zip(*results.values(), strict=True), strict=False):
            if isinstance(rule, SetRule):
                for finding in _of_rule(rule, rule.check(gold, dict(zip(results, own, strict=True)))):
                    pause()
                    every.append(finding)
            else:
                every += chain.from_iterable(own)
        grouped, ordered, has_repeats = by_task(every), [], len(gold.entries) > len(results)
        for key in (None, *results):
            pause()
            if key in grouped or has_repeats:
                found = [*_without_echoes(grouped.get(key, [])), *(self._hidden(gold, key) if key else ())]
                ordered += sorted(found, key=lambda f: (f.severity != "error", f.call is None, f.call))
        return [*(f for f in ordered if f.evidence is None), *_strongest_first(ordered)]

    def _results(self, gold: Run, runs: Sequence[Run], pause: Callable[[], None]) -> dict[Key, _RuleResults]:
        pasts, trials = record_pasts(gold), [_trials_by_task(run, gold) for run in runs]
        known: dict[object, _RuleResults] = {}
        results, no_past = {}, RecordPast()
        for key in gold.summaries:
            pause()
            entry, past = gold.entries_of(key)[-1], pasts.get(key, no_past)
            attempts = [(run, own[key]) for run, own in zip(runs, trials, strict=True) if key in own]
            content = key, entry.checksum, past, *(run.digest(k) for run, keys in attempts for k in keys)
            if (result := self._known.get(content)) is None:
                theirs = tuple(tuple(map(run.trajectory, keys)) for run, keys in attempts)
                task = replace(self._record(gold, entry), past=past, attempts=theirs)
                result = tuple(
                    r.note(task) if isinstance(r, SetRule) else (*_of_rule(r, r.check(task)),) for r in TABLE
                )
            results[key] = known[content] = result
        self._known = known
        return results

    def _record(self, gold: Run, entry: IndexEntry) -> LintedRecord:
        record = gold.parse(entry)
        trajectory = m3bench.to_trajectory(record, entry.summary.key.id)
        return LintedRecord(record, trajectory, self._roots, self._schemas, self._settings)

    def _hidden(self, gold: Run, key: Key) -> Iterator[LintFinding]:
        """The defects of the records that the last one with their id hides, unless they are copies of it."""
        *earlier, last = gold.entries_of(key)
        for entry in (entry for entry in earlier if gold.parse(entry) != gold.parse(last)):
            task = self._record(gold, entry)
            for finding in (finding for rule in FORM_RULES for finding in _of_rule(rule, rule.check(task))):
                message = f"in the earlier record at line {entry.span.line}, {finding.message}"
                safe = tuple(fix for fix in finding.fixes if fix.safe)
                yield replace(finding, message=message, call=None, label="", fixes=safe)


def _of_rule(rule: RecordRule | SetRule, findings: Iterable[LintFinding]) -> Iterator[LintFinding]:
    return (replace(f, rule=rule.name, severity="warning" if f.mild else rule.severity) for f in findings)


def _without_echoes(findings: list[LintFinding]) -> Iterator[LintFinding]:
    """Drops what a fallback rule says of a value that has been reported already."""
    reported = set()
    for finding in findings:
        if not (RULES[finding.rule].is_fallback and (finding.call, finding.path) in reported):
            yield finding
        reported.add((finding.call, finding.path))


def _strongest_first(findings: list[LintFinding]) -> list[LintFinding]:
    """Those that rest on runs. A task's stay together, at the place of its strongest."""
    ranked = sorted((f for f in findings if f.evidence is not None), key=lambda f: -(f.evidence or 0))
    return [*chain(*by_task(ranked).values())]


def _trials_by_task(run: Run, gold: Run) -> dict[Key | None, list[Key]]:
    trials = defaultdict(list)
    for key in run.summaries:
        trials[gold.key_for(key)].append(key)
    return dict(trials)
