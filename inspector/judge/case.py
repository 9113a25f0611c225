"""What a judge is shown of one trajectory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from inspector.core.jsontext import content_hash
from inspector.core.storage.disk import Stamp, file_hash, stamp
from inspector.core.trajectory import Key, Trajectory, Turn
from inspector.core.turns import turns_of
from inspector.diagnosis.questions import Evidence
from inspector.diagnosis.results import Diagnosis
from inspector.facts.gestures import shapes_of
from inspector.facts.images_seen import ImagesSeen, SeenImage
from inspector.images.roots import Roots
from inspector.judge.rubrics import Matter

MOST_TASK_IMAGES = 4


@dataclass(frozen=True)
class JudgeCase:
    """One question to the judges about one trajectory. It holds the gold only where they are shown it."""

    key: Key
    matter: Matter
    question: str
    trajectory: Trajectory
    roots: Roots
    images: tuple[str, ...] = ()
    gold: Trajectory | None = None
    diagnose: Callable[[], Diagnosis | None] = lambda: None
    evidence: tuple[Evidence, ...] = ()
    """For a question of the diagnosis or a rule's sentence, this is shown in place of the trajectory."""
    call: int | None = None
    """The model's call that such a question is about."""

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return self.diagnose()

    @property
    def content(self) -> str:
        """A hash that changes exactly when what a model is shown does. Answers are stored under it."""
        return self.contents[-1]

    @cached_property
    def contents(self) -> tuple[str, ...]:
        """`content`, after the hash without the conversation, under which release 0.1.0 stored answers."""
        own = self.trajectory
        shown: list[Any] = [self.matter, self.question, [self._image(reference) for reference in self.images]]
        if self.matter in ("question", "sentence"):
            return (content_hash([shown, self.evidence]),)
        shown += [_steps(own), [step.reasoning for step in own.steps], own.final_reply]
        shown += [self.gold and _steps(self.gold)]
        if said := [(turn.role, turn.text) for turn in turns_of(own) if is_conversation(turn, own)]:
            return content_hash(shown), content_hash([shown, said])
        return (content_hash(shown),)

    @cached_property
    def seen(self) -> list[SeenImage]:
        """The task's images, then the screenshots and crops that are at hand, in the agent's order."""
        if self.matter == "grounding":
            return []
        seen = ImagesSeen(self.trajectory, self.images)
        if self.matter == "curation":
            return seen.of_task[:MOST_TASK_IMAGES]
        later = seen.all[len(seen.of_task) :]
        if self.matter == "question" and self.call is not None and shapes_of(self.trajectory, self.call):
            later = [one for one in later if one in (seen.in_view[self.call], seen.after(self.call))]
        at_hand = (one for one in later if one.span or self.roots.find(one.reference[:4096]))
        return [*seen.of_task, *(one for one in at_hand if one.role or one.made_by is not None)]

    @cached_property
    def contents_with_images(self) -> tuple[str, ...]:
        """For a judge that sees. Until 0.2.0 it got the task's first four images, and no other."""
        further = self.seen[min(len(self.images), MOST_TASK_IMAGES) :]
        stamps = [content_hash(one.reference) if one.span else self._image(one.reference) for one in further]
        return (content_hash([self.content, stamps]),) if stamps else self.contents

    def _image(self, reference: str) -> str:
        path = self.roots.find(reference[:4096])
        return _file_hash(path, stamp(path)) if path else reference


def case_of(
    key: Key,
    matter: Matter,
    own: Trajectory,
    gold: Trajectory | None,
    roots: Roots,
    diagnose: Callable[[], Diagnosis | None] = lambda: None,
) -> JudgeCase:
    """A run without its own question or image takes the gold's."""
    question = own.question or (gold.question if gold else "")
    images = () if matter == "grounding" else own.images or (gold.images if gold else ())
    shown_gold = gold if matter == "grounding" else None
    return JudgeCase(key, matter, question, own, roots, images, shown_gold, diagnose)


def is_conversation(turn: Turn, trajectory: Trajectory) -> bool:
    """Whether the turn says something besides the question and the reply."""
    return turn.text not in ("", trajectory.question, trajectory.final_reply)


def _steps(trajectory: Trajectory) -> list[Any]:
    return [[[call.name, call.arguments, call.result] for call in step.calls] for step in trajectory.steps]


@lru_cache(maxsize=4096)
def _file_hash(path: Path, _: Stamp | None) -> str:
    try:
        return file_hash(path)
    except OSError:
        return ""
