"""What a comparison knows of a run: its tasks, each with its trials."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from inspector.align.alignment import Alignment
from inspector.align.metrics import Score, mean_of_trials
from inspector.core.trajectory import Key
from inspector.diagnosis.results import DiagnosedAttempt, Diagnosis, Status


class RightRange(NamedTuple):
    """A share of right attempts: if every open question gets a no, and if every one gets a yes."""

    low: float
    high: float


class OpenQuestion(NamedTuple):
    """A question of the diagnosis, and how many attempts wait for its answer."""

    id: str
    text: str
    attempts: int
    task: str
    """The first task that raises it."""


@dataclass(frozen=True)
class Trial:
    """One attempt, reduced to what a comparison needs. Without gold it has no diagnosis or score."""

    key: Key
    passed: bool | None = None
    """The outcome of its check. A lost trial has none."""
    harness_error: str = ""
    amounts: Mapping[str, float | None] = field(default_factory=dict)
    """Turns, calls, tokens, vision metrics and judged scores, where known."""
    hygiene: Mapping[str, int] = field(default_factory=dict)
    alignment: Alignment | None = None
    score: Score | None = None
    diagnosis: Diagnosis | None = None
    """Only its status and its first mistake or doubt are filled in."""
    questions: Mapping[str, str] = field(default_factory=dict)
    """The text of each open question, by its id."""
    rests_on_judge: bool = False
    lacks_results: bool = False
    """Whether its log has a call without a result, which the hygiene counts take for a success."""

    @classmethod
    def diagnosed(cls, key: Key, diagnosis: Diagnosis | None) -> "Trial":
        """With nothing but the diagnosis."""
        if diagnosis is None:
            return cls(key)
        return cls(
            key,
            harness_error="lost" * diagnosis.is_lost,
            diagnosis=diagnosis,
            questions={question.id: question.text for question in diagnosis.questions},
            rests_on_judge=diagnosis.rests_on_judge,
        )

    @cached_property
    def waits_for(self) -> frozenset[str]:
        """An unsure trial is right if all of these get a yes. A doubt without a question stands for one."""
        if self.status != "unsure" or self.diagnosis is None:
            return frozenset()
        return frozenset(self.questions or (doubt.message for doubt in self.diagnosis.doubts))

    @property
    def status(self) -> Status | None:
        return self.diagnosis.status if self.diagnosis and not self.harness_error else None

    @property
    def succeeded(self) -> bool | None:
        """Its outcome; without one, whether it is right. None when it is lost or nothing tells."""
        return self.passed if self.passed is not None or self.status is None else self.status == "right"


class Standing(NamedTuple):
    """How many of a task's diagnosed trials are right, and the questions that each unsure one waits for."""

    right: int
    trials: int
    unsure: tuple[frozenset[str], ...]


@dataclass(frozen=True)
class TaskTrials:
    """One run's trials of one task."""

    recorded: tuple[Trial, ...]

    @cached_property
    def counted(self) -> list[Trial]:
        """All but the lost ones, which say nothing of the model."""
        return [trial for trial in self.recorded if not trial.harness_error]

    @property
    def lost(self) -> list[Trial]:
        return [trial for trial in self.recorded if trial.harness_error]

    @cached_property
    def outcomes(self) -> list[bool]:
        return [trial.passed for trial in self.recorded if trial.passed is not None]

    @cached_property
    def statuses(self) -> list[Status]:
        return [trial.status for trial in self.recorded if trial.status]

    @cached_property
    def right(self) -> RightRange | None:
        if not (statuses := self.statuses):
            return None
        right, unsure = statuses.count("right"), statuses.count("unsure")
        return RightRange(right / len(statuses), (right + unsure) / len(statuses))

    @cached_property
    def standing(self) -> Standing:
        unsure = tuple(one.waits_for for one in self.counted if one.waits_for)
        return Standing(self.statuses.count("right"), len(self.statuses), unsure)

    @cached_property
    def successes(self) -> list[bool]:
        """The outcomes; without any, whether each trial is right."""
        return self.outcomes or [status == "right" for status in self.statuses]

    @cached_property
    def score(self) -> Score | None:
        scores = [trial.score for trial in self.counted if trial.score]
        return mean_of_trials(scores) if scores else None

    @property
    def weakest(self) -> Trial:
        """The trial to look at first: one that failed, else a wrong one, else the least like the gold."""
        return min(self.counted or self.recorded, key=_strength)

    def mean(self, amount: str) -> float | None:
        known = [value for trial in self.counted if (value := trial.amounts.get(amount)) is not None]
        return sum(known) / len(known) if known else None


@dataclass(frozen=True)
class ComparedRun:
    """A run's name, and its trials by task id."""

    name: str
    tasks: Mapping[str, TaskTrials]

    @classmethod
    def of(cls, name: str, trials: Iterable[Trial]) -> "ComparedRun":
        by_task: dict[str, list[Trial]] = {}
        for trial in trials:
            by_task.setdefault(trial.key.id, []).append(trial)
        return cls(name, {task: TaskTrials(tuple(own)) for task, own in by_task.items()})

    @property
    def lost(self) -> list[Trial]:
        return [trial for trials in self.tasks.values() for trial in trials.lost]

    def diagnosed(self, tasks: list[str]) -> list[DiagnosedAttempt]:
        """The attempts at these tasks that have a diagnosis and were not lost."""
        trials = (trial for task in tasks for trial in self.tasks[task].counted)
        return [DiagnosedAttempt(one.key, one.diagnosis, one.passed) for one in trials if one.diagnosis]


def right_range(tasks: Iterable[TaskTrials]) -> RightRange | None:
    """A task weighs the same however many trials it has. None if no task has a diagnosis."""
    known = [trials.right for trials in tasks if trials.right]
    return RightRange(*map(fmean, zip(*known, strict=True))) if known else None


def decided_by_judges(tasks: Iterable[TaskTrials]) -> int:
    """How many attempts have their status from a judge's answer."""
    return sum(trial.rests_on_judge for trials in tasks for trial in trials.counted)


def questions_of(tasks: Iterable[TaskTrials]) -> list[OpenQuestion]:
    """Those that most attempts wait for come first."""
    texts, waiting = dict[str, tuple[str, str]](), Counter[str]()
    for trial in (trial for trials in tasks for trial in trials.counted):
        for name, text in trial.questions.items():
            texts.setdefault(name, (text, trial.key.id))
        waiting.update(trial.questions.keys())
    return [
        OpenQuestion(name, texts[name][0], attempts, texts[name][1])
        for name, attempts in waiting.most_common()
    ]


def reading_order(task: str) -> list[tuple[int, str]]:
    """A key that sorts task 2 before task 10."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", task)]


def _strength(trial: Trial) -> tuple[bool, bool, bool, float]:
    similarity = trial.score.avg_sim_all_cov if trial.score else 0.0
    return trial.passed is not False, trial.status != "wrong", trial.status != "unsure", similarity
