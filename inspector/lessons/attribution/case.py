"""An attempt that may have failed, and whether that was an error of seeing or of reasoning."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec import Struct

from inspector.core.jsontext import content_hash
from inspector.core.trajectory import Trajectory
from inspector.diagnosis.results import Diagnosis
from inspector.facts.gestures import shapes_of
from inspector.facts.images_seen import ImagesSeen
from inspector.lessons.lesson import ProblemAnalysis, Region, Stream

Kind = Literal["visual", "logical", "both", "neither"]
KINDS: dict[Kind, tuple[Stream, ...]] = {
    "visual": ("visual",),
    "logical": ("logical",),
    "both": ("visual", "logical"),
    "neither": (),
}
CAUSES: dict[Stream, tuple[str, ...]] = {
    "visual": ("misread-text", "wrong-object", "wrong-region"),
    "logical": ("wrong-tool", "wrong-argument", "wrong-order", "wrong-conclusion"),
}


@dataclass(frozen=True, eq=False)
class LessonCase:
    """An attempt to learn from, with its gold and its diagnosis where there are any."""

    run: str
    model: Trajectory
    gold: Trajectory | None = None
    diagnosis: Diagnosis | None = None

    @property
    def question(self) -> str:
        return self.model.question or (self.gold.question if self.gold else "")

    @property
    def type(self) -> str:
        return self.model.type or (self.gold.type if self.gold else "")

    @cached_property
    def images(self) -> tuple[str, ...]:
        """The image on which the model first pointed or cropped wrongly, else the task's, else the last."""
        own = self.model.images or (self.gold.images if self.gold else ())
        found = (self.diagnosis.mistakes or self.diagnosis.doubts) if self.diagnosis else ()
        calls = [one.model_index for one in found if one.model_index is not None]
        drawing = [m for m in calls if shapes_of(self.model, m)]
        if own and not drawing:
            return own
        in_view = ImagesSeen(self.model, own).in_view
        image = next(filter(None, [*(in_view[m] for m in drawing or calls), *reversed(in_view)]), None)
        # A file that only an argument names is often the task's image under another name.
        return (image.reference,) if image and (image.role or image.made_by is not None or not own) else own

    @property
    def outcome(self) -> bool | None:
        """Whether it passed: by its own check, else by the diagnosis. None if neither tells."""
        if self.model.outcome is not None or self.model.harness_error or self.diagnosis is None:
            return self.model.outcome
        return {"right": True, "wrong": False}.get(self.diagnosis.status or "")

    def has_failed(self, attribution: "Attribution | None") -> bool | None:
        """A person who names an error knows that it failed. An error that rules find does not show that."""
        if attribution and attribution.by == "person" and attribution.findings:
            return True
        return None if self.outcome is None else not self.outcome

    @cached_property
    def attempt(self) -> str:
        """A hash of what the model did, which is the same in any file that holds the attempt."""
        return self.attempt_as(self.model.trial)

    def attempt_as(self, trial: int | str | None) -> str:
        model = self.model
        steps = [[[call.name, call.arguments] for call in step.calls] for step in model.steps]
        return content_hash([model.id, trial, model.question, steps, model.final_reply, model.passed])


class StreamError(Struct, frozen=True):
    """One stream's error. The evidence may quote the task; only the guideline goes into the memory."""

    stream: Stream
    cause: str
    guideline: str
    evidence: str = ""
    tool: str = ""
    regions: tuple[Region, ...] = ()


class Attribution(Struct, frozen=True):
    """A failure's first visual and first logical error, and who named them."""

    by: Literal["rules", "model", "person"]
    findings: tuple[StreamError, ...]
    who: str = ""
    analysis: ProblemAnalysis | None = None

    @property
    def label(self) -> str:
        return f"{self.by} {self.who}".strip()

    @property
    def kind(self) -> Kind:
        streams = {finding.stream for finding in self.findings}
        return next(kind for kind, own in KINDS.items() if streams == set(own))

    def finding(self, stream: Stream) -> StreamError | None:
        return next((finding for finding in self.findings if finding.stream == stream), None)


@dataclass
class ErrorShares:
    """How many of a run's known failures are visual and how many logical. One with both counts in both."""

    tasks: int = 0
    undecided: int = 0
    """Attempts of which neither a check nor the diagnosis says whether they failed."""
    kinds: Counter[Kind] = field(default_factory=Counter)
    by: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, attributed: Iterable[tuple[LessonCase, Attribution | None]]) -> "ErrorShares":
        shares = cls()
        for case, attribution in attributed:
            shares.add(case, attribution)
        return shares

    def add(self, case: LessonCase, attribution: Attribution | None) -> None:
        self.tasks += 1
        self.undecided += (failed := case.has_failed(attribution)) is None
        if failed:
            self.kinds[attribution.kind if attribution else "neither"] += 1
            self.by.update([attribution.label] if attribution else [])

    @property
    def failed(self) -> int:
        return self.kinds.total()

    def share(self, stream: Stream) -> float:
        return (self.kinds[stream] + self.kinds["both"]) / self.failed if self.failed else 0.0
