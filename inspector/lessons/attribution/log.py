"""Models' attributions and people's corrections, kept beside the run. Those of the rules are not stored."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from inspector.core.errors import InputError
from inspector.core.storage.disk import now
from inspector.core.storage.record_log import Line, RecordLog
from inspector.lessons.attribution.case import KINDS, Attribution, Kind, LessonCase
from inspector.lessons.attribution.rules import by_rules, general_finding
from inspector.lessons.lesson import Stream, checked

VERSION = 1
FILE_NAME = "attributions.jsonl"


class AttributionLog:
    """The stored attributions of one run. An entry stops counting when its attempt changes."""

    def __init__(self, run: Path) -> None:
        self._log = RecordLog.beside(run, FILE_NAME, VERSION)
        self.path = self._log.path
        self.warnings: list[str] = []
        stored = sorted(self._log.read(_parse, self.warnings), key=lambda entry: entry[0])
        self._entries: dict[tuple[str, str], Attribution] = {
            (attempt, attribution.by): attribution for _, attempt, attribution in stored
        }

    def attribution(self, case: LessonCase) -> Attribution | None:
        """A person's, else a model's, else that of the rules."""
        if corrected := self._stored(case, "person"):
            return corrected
        by_model = self._stored(case, "model")
        return by_model if by_model and case.outcome is not True else by_rules(case)

    def add(self, case: LessonCase, attribution: Attribution) -> None:
        self._entries[case.attempt, attribution.by] = attribution
        about = {"at": now(), "id": case.model.id, "trial": case.model.trial, "attempt": case.attempt}
        self._log.append(about | msgspec.to_builtins(attribution))

    def correct(
        self, case: LessonCase, kind: Kind, who: str, guidelines: Mapping[Stream, str]
    ) -> Attribution:
        """A stream for which the person gives no words keeps those that it had."""
        if stray := [stream for stream in guidelines if stream not in KINDS[kind]]:
            raise InputError(f"there is a {stray[0]} guideline, but the error is said to be {kind}.")
        before, findings = self.attribution(case), []
        for stream in KINDS[kind]:
            finding = (before and before.finding(stream)) or general_finding(stream)
            if stream in guidelines and (words := checked(guidelines[stream])) != finding.guideline:
                finding = msgspec.structs.replace(finding, guideline=words, tool="")
            findings.append(finding)
        attribution = Attribution("person", tuple(findings), who, before.analysis if before else None)
        self.add(case, attribution)
        return attribution

    def _stored(self, case: LessonCase, by: str) -> Attribution | None:
        """An attempt that had no trial gets one when its run repeats the id."""
        return self._entries.get((case.attempt, by)) or self._entries.get((case.attempt_as(None), by))


def _parse(line: Line) -> tuple[str, str, Attribution]:
    """A line's time, the attempt that it is about, and its attribution."""
    return str(line.get("at")), str(line.get("attempt")), msgspec.convert(line, Attribution)
