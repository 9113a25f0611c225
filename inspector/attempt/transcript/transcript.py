"""One side's whole attempt in order, with the mistakes marked."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rich.text import Text

from inspector.attempt.rows import REPLY_ROW, LaneRow
from inspector.attempt.transcript.conversation import check_entries, conversation_entries
from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.attempt.transcript.lines import EntryPainter
from inspector.attempt.transcript.mistake_marks import GoldDefect, with_defects, with_mistakes
from inspector.core.text.palette import Palette
from inspector.core.trajectory import Key, Side, Trajectory
from inspector.diagnosis.results import Diagnosis
from inspector.formats.check_result import CheckResult, verdict_of
from inspector.formats.run import Run
from inspector.images.pictures import Picture, task_picture
from inspector.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Transcript:
    """One side's whole attempt as a list of entries, which is never empty."""

    side: Side
    entries: Sequence[TranscriptEntry]
    diagnosis: Diagnosis | None = None

    def entries_at(self, row: LaneRow) -> tuple[int, int] | None:
        """The numbers of the first and the last entry about a row of the lanes."""
        own = row.calls().get(self.side)
        if own is None and self.side == "gold" and row != REPLY_ROW:
            return None
        numbers = self._numbers.get(LaneRow(row.gold) if own is None else LaneRow(**{self.side: own}))
        return (numbers[0], numbers[-1]) if numbers else None

    def row_of(self, entry: TranscriptEntry) -> LaneRow | None:
        """The call that an entry is about, as half a row. The reply and its mistakes have `REPLY_ROW`."""
        if entry.call is not None:
            return LaneRow(**{self.side: entry.call})
        if entry.gold_call is not None:
            return LaneRow(entry.gold_call)
        is_of_attempt = entry.kind == "mistake" and self.side == "model"
        return REPLY_ROW if entry.kind == "reply" or is_of_attempt else None

    def first_mistake(self) -> tuple[int, int] | None:
        """The numbers of the entries about the first mistake, else the first doubt or flag."""
        first = self.diagnosis.first if self.diagnosis else None
        if first is None:
            flags = self.diagnosis.flags if self.diagnosis else ()
            return self.entries_at(LaneRow(None, flags[0].model_index)) if flags else None
        has_call = first.model_index is not None
        return self.entries_at(LaneRow(None, first.model_index) if has_call else LaneRow(first.gold_index))

    def pictures(self, of_task: Sequence[Picture]) -> dict[int, list[Picture]]:
        """By the number of an entry, the images that came with it. `of_task` is from `TaskPictures`."""
        held_by: dict[object, list[Picture]] = defaultdict(list)
        for picture in of_task:
            held_by[picture.made_by or picture.source].append(picture)
        found: dict[int, list[Picture]] = {}
        for number, entry in enumerate(self.entries):
            if entry.call is None:
                own = [(held_by.get(image) or [task_picture(image)])[0] for image in entry.images]
                own += held_by.get(entry.content or None, []) if entry.content not in entry.images else []
            else:
                is_last = entry.kind == "result" or (entry.kind == "call" and not self._has_result(entry))
                own = held_by.get((self.side, entry.call), []) if is_last else []
            if own:
                found[number] = own
        return found

    def lines(self, width: int, palette: Palette) -> Iterator[Text]:
        """All of it, with nothing folded."""
        painter = EntryPainter(width, palette, self.side)
        for entry in self.entries:
            for line in painter.in_full(entry):
                line.rstrip()
                yield line

    def as_text(self) -> str:
        """All of it, unwrapped, for copying."""
        return "\n\n".join(f"[{entry.label or entry.kind}] {entry.text}" for entry in self.entries)

    def as_json(self) -> list[dict[str, Any]]:
        numbers = {entry: number for number, entry in enumerate(self.entries)}
        return [
            {
                "kind": entry.kind,
                "label": entry.label,
                "title": entry.title,
                "arguments" if entry.kind == "call" else "text": entry.content,
                "call": entry.call,
                "gold_call": entry.gold_call,
                "depth": entry.depth,
                "bad": entry.is_bad,
                "images": list(entry.images),
                "leads_to": numbers[entry.leads_to] if entry.leads_to else None,
                **entry.usage._asdict(),
            }
            for entry in self.entries
        ]

    def _has_result(self, call: TranscriptEntry) -> bool:
        numbers = self._numbers[LaneRow(**{self.side: call.call})]
        return any(self.entries[number].kind == "result" for number in numbers)

    @cached_property
    def _numbers(self) -> dict[LaneRow, list[int]]:
        numbers: dict[LaneRow, list[int]] = {}
        for number, entry in enumerate(self.entries):
            if row := self.row_of(entry):
                numbers.setdefault(row, []).append(number)
        return numbers


def transcript_of(
    sides: Mapping[Side, Trajectory],
    side: Side | None = None,
    diagnosis: Diagnosis | None = None,
    check: CheckResult | None = None,
    defects: Sequence[GoldDefect] = (),
) -> Transcript:
    """Of the model unless `side` says otherwise or only the gold has the task.

    A record without the question or the images takes them from the other side.
    """
    if side is None or side not in sides:
        side = "model" if "model" in sides else "gold"
    trajectory = sides[side]
    if not trajectory.turns:
        asked = {
            "question": trajectory.question or next((t.question for t in sides.values() if t.question), ""),
            "images": trajectory.images or next((t.images for t in sides.values() if t.images), ()),
        }
        trajectory = trajectory.replace(**asked)
    entries = conversation_entries(trajectory)
    diagnosis = diagnosis if side == "model" else None
    entries = with_mistakes(entries, diagnosis) if diagnosis else entries
    entries = with_defects(entries, defects) if side == "gold" else entries
    if check is None or side == "gold":
        check = CheckResult(trajectory.passed, trajectory.harness_error, trajectory.check_output, None)
    entries += check_entries(check)
    return Transcript(
        side, entries or [TranscriptEntry("note", "The record has no turn, call or reply.")], diagnosis
    )


def read_transcript(workspace: Workspace, run: Run | None, key: Key, side: Side | None = None) -> Transcript:
    """A task's transcript with its mistakes marked. Without a run, that of the gold record."""
    sides = workspace.sides(run, key)
    if run is None or "model" not in sides:
        return transcript_of(sides)
    return transcript_of(sides, side, workspace.diagnose(run, key), verdict_of(run, key))
