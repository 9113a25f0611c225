"""Looks for the filter's words in every transcript of a run, in the background."""

import time
from collections.abc import Callable, Iterator

from textual.dom import DOMNode

from inspector.attempt.transcript.search import find_in_record
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.tui.background import cancel_job, checkpoint, in_thread, start_job

_JOB = "search the run"
_REPORT_SECONDS = 0.3
_SEARCHED_AT_ONCE_UP_TO = 500_000


class RunSearch:
    """Which records have which phrase, as far as is known. `progressed` is called as more becomes known.

    Answers are kept by a record's digest, so after an edit or a file's growth only new records are read.
    """

    def __init__(self, owner: DOMNode, progressed: Callable[[], object]) -> None:
        self._owner, self._progressed = owner, progressed
        self._run: Run | None = None
        self._answers: dict[str, dict[bytes, bool]] = {}
        self.is_running = False

    def has(self, key: Key, phrase: str) -> bool:
        return bool(self._run and self._answers.get(phrase, {}).get(self._run.digest(key)))

    def update(self, run: Run, phrases: list[str], open_key: Key) -> None:
        """The open task is searched at once unless it is large, so that it stays open if it matches."""
        if run is self._run and set(phrases) == self._answers.keys():
            return
        self._run, self._answers = run, {phrase: self._answers.get(phrase, {}) for phrase in phrases}
        self.is_running = bool(phrases)
        if not phrases:
            cancel_job(self._owner, _JOB)
            return
        if any(one.span.end - one.span.start < _SEARCHED_AT_ONCE_UP_TO for one in run.entries_of(open_key)):
            for phrase, answers in self._answers.items():
                answers[run.digest(open_key)] = any(find_in_record(run, open_key, phrase))
        start_job(self._owner, _JOB, self._search, run)

    async def _search(self, run: Run) -> None:
        known = {phrase: set(answers) for phrase, answers in self._answers.items()}
        left = ((key, one) for key in run.summaries for one in known if run.digest(key) not in known[one])
        while self.is_running:
            found = await in_thread(_search_for_a_while, run, left)
            for key, phrase, answer in found:
                self._answers[phrase][run.digest(key)] = answer
            self.is_running = bool(found)
            self._progressed()


def _search_for_a_while(run: Run, left: Iterator[tuple[Key, str]]) -> list[tuple[Key, str, bool]]:
    found, end = [], time.monotonic() + _REPORT_SECONDS
    for key, phrase in left:
        found.append((key, phrase, any(find_in_record(run, key, phrase, checkpoint))))
        if time.monotonic() > end:
            break
    return found
