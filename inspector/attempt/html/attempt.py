"""Gathers all that a page shows of one attempt."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.attempt.html.calls import MOST_ROWS, PageMatrix, PageRow, lane_rows, page_matrix
from inspector.attempt.html.images import PageFilm, PageImage, PageImages
from inspector.attempt.html.rendering import Mask
from inspector.attempt.open_task import OpenTask
from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.attempt.transcript.transcript import Transcript, transcript_of
from inspector.core.text.palette import TERMINAL
from inspector.core.trajectory import Key, Side, Trajectory
from inspector.diagnosis.results import Diagnosis
from inspector.diagnosis.text import answer_line, effect_lines, headline, outcome_remark
from inspector.formats.check_result import verdict_of
from inspector.formats.run import Run
from inspector.images.pictures import Picture, TaskPictures
from inspector.scoring.explanation.explanation import Explanation
from inspector.workspace.workspace import Workspace

_TEXT_BUDGET = 20_000_000
_FOLDED_FROM = 400
_PREVIEW = 220


class PageLimits(NamedTuple):
    """How much of an attempt a page holds."""

    characters: int
    """Of one turn, call or result."""
    entries: int
    images: int
    image_side: int
    scenes: int


IN_FULL = PageLimits(characters=20_000, entries=3_000, images=12, image_side=900, scenes=60)
IN_BRIEF = PageLimits(characters=2_500, entries=300, images=4, image_side=420, scenes=3)


class PageEntry(NamedTuple):
    """An entry of the transcript, ready to print."""

    number: int
    entry: TranscriptEntry
    pieces: list[tuple[str, bool]]
    """Its text in pieces, each with whether it is a wrong value to highlight."""
    preview: str
    """What shows while it is folded. Empty if it is not folded."""
    leads_to: int | None
    images: list[PageImage]


class PageAttempt(NamedTuple):
    """One attempt as a page shows it. Without gold or a passing trial it has no diagnosis."""

    key: Key
    run: str
    type: str
    question: str
    outcome: str
    """`passed`, `failed`, `lost to the harness`, or empty."""
    diagnosis: Diagnosis | None
    headline: str
    remarks: list[str]
    """Where the check disagrees, which answers were used, and why a tool counts as changing something."""
    lanes: list[PageRow]
    more_lanes: int
    matrix: PageMatrix
    images: list[PageImage]
    film: PageFilm | None
    transcript: list[PageEntry]
    more_entries: int


class AttemptWriter:
    """Makes the attempts of one page, which share its budgets for images and text."""

    def __init__(self, workspace: Workspace, mask: Mask, limits: PageLimits) -> None:
        self._workspace, self._mask, self._limits = workspace, mask, limits
        self._images = PageImages(workspace.roots, limits.image_side)
        self._written = 0

    def attempt(
        self, run: Run | None, key: Key, explanation: Explanation | None, diagnosis: Diagnosis | None = None
    ) -> PageAttempt:
        """Without a run, the gold's record alone. The `diagnosis` is made if it is not given."""
        workspace, sides = self._workspace, self._workspace.sides(run, key)
        own = run if "model" in sides else None
        diagnosis = diagnosis or (workspace.diagnose(own, key) if own else None)
        check = verdict_of(own, key) if own else None
        task = OpenTask(key, sides, own.name if own else "gold", explanation, diagnosis=diagnosis)
        transcript = transcript_of(sides, None, diagnosis, check)
        found = TaskPictures(sides, workspace.roots)
        pictures, film = found.all, self._images.film(task, found, self._limits.scenes, self._mask)
        # Those with boxes stand beside the lanes, and the others at their places in the transcript.
        marked = [one for one in (found.inputs if film else pictures) if one.marks][: self._limits.images]
        entries = [*self._entries(transcript, pictures, marked, sides)]
        has_lanes = diagnosis is not None and "gold" in sides and any(side.calls for side in sides.values())
        return PageAttempt(
            key,
            task.run_name,
            next((side.type for side in sides.values() if side.type), ""),
            task.question[: self._limits.characters],
            check.word if check and (check.harness_error or check.passed is not None) else "",
            diagnosis,
            headline(diagnosis, TERMINAL).plain if diagnosis and diagnosis.status else "",
            _remarks(diagnosis, sides["model"].outcome) if diagnosis else [],
            lane_rows(task) if has_lanes else [],
            max(0, len(task.rows) - MOST_ROWS),
            page_matrix(task, self._mask),
            [self._images.encode(picture, sides) for picture in marked],
            film,
            entries,
            len(transcript.entries) - len(entries),
        )

    def _entries(
        self,
        transcript: Transcript,
        pictures: list[Picture],
        shown: list[Picture],
        sides: dict[Side, Trajectory],
    ) -> Iterator[PageEntry]:
        """Past the limits, only the mistakes, their calls and the check are kept."""
        held, room = transcript.pictures(pictures), self._limits.images
        numbers = {entry: number for number, entry in enumerate(transcript.entries)}
        for number, entry in enumerate(transcript.entries):
            is_over = number >= self._limits.entries or self._written > _TEXT_BUDGET
            if is_over and not (
                entry.kind in ("mistake", "check") or (entry.is_bad and entry.kind == "call")
            ):
                continue
            own = [picture for picture in held.get(number, ()) if picture not in shown][:room]
            room -= len(own)
            text = self._excerpt(entry.text)
            self._written += len(text)
            is_folded = entry.kind in ("system", "result", "reasoning", "change") and len(text) > _FOLDED_FROM
            yield PageEntry(
                number,
                entry,
                _highlighted(text, entry.marked),
                f"{self._mask(entry.preview)[:_PREVIEW]}…" if is_folded else "",
                numbers[entry.leads_to] if entry.leads_to else None,
                [self._images.encode(picture, sides) for picture in own],
            )

    def _excerpt(self, text: str) -> str:
        most = self._limits.characters
        start = self._mask(text[:most])
        return start if len(text) <= most else f"{start}\n… and {len(text) - most:,} more characters"


def _remarks(diagnosis: Diagnosis, passed: bool | None) -> list[str]:
    disagrees = passed is not None and diagnosis.agrees_with(not passed)
    lines = [outcome_remark(diagnosis, passed, TERMINAL)] if disagrees else []
    lines += [answer_line(one, TERMINAL) for one in diagnosis.answered]
    return [line.plain.removeprefix("· ") for line in (*lines, *effect_lines(diagnosis, TERMINAL))]


def _highlighted(text: str, values: Sequence[str]) -> list[tuple[str, bool]]:
    if not values:
        return [(text, False)]
    choices = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({choices})(?!\w)", text, flags=re.IGNORECASE)
    return [(piece, n % 2 == 1) for n, piece in enumerate(pieces)]
