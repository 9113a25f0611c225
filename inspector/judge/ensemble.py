"""One metric of one trajectory, from several judges."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from inspector.core.trajectory import Key
from inspector.judge.answers import JudgeAnswer, JudgeAnswerLog
from inspector.judge.case import JudgeCase
from inspector.judge.judges import Judge
from inspector.judge.rubrics import Matter
from inspector.judge.task_completion_file import ImportedScore


class Vote(NamedTuple):
    """One judge's part in an ensemble. `earlier` is its previous score, which may be on an older case."""

    judge: str
    answer: JudgeAnswer | None
    earlier: JudgeAnswer | None = None
    trimmed: bool = False

    @property
    def score(self) -> float | None:
        return self.answer.score if self.answer else None


class Ensemble(NamedTuple):
    """The judges' votes on one metric of one trajectory."""

    votes: tuple[Vote, ...] = ()
    by_rules: bool = False
    imported: float | None = None
    """The score in the M³-Bench authors' file, where the votes come from there."""

    @property
    def score(self) -> float | None:
        if self.imported is not None:
            return self.imported
        kept = [vote.score for vote in self.votes if vote.score is not None and not vote.trimmed]
        return fmean(kept) if kept else None

    @property
    def spread(self) -> float | None:
        scores = [vote.score for vote in self.votes if vote.score is not None]
        return max(scores) - min(scores) if len(scores) > 1 else None

    @property
    def earlier(self) -> float | None:
        votes = [Vote(vote.judge, vote.earlier or vote.answer) for vote in self.votes]
        return Ensemble(_trimmed(votes)).score if any(vote.earlier for vote in self.votes) else None

    @property
    def is_stale(self) -> bool:
        return any(vote.earlier and not vote.answer for vote in self.votes)


class CaseHashes(NamedTuple):
    """What finds the stored answers on a case, without keeping the case in memory."""

    key: Key
    matter: Matter
    shown: tuple[str, ...]
    """Those of the models' answers and of overrides."""
    judged: tuple[str, ...]
    """Those of the judges in use, which are others for the rules judge."""
    is_lost: bool

    @classmethod
    def of(cls, case: JudgeCase, judge: Judge) -> "CaseHashes":
        return cls(
            case.key, case.matter, case.contents, judge.contents_of(case), bool(case.trajectory.harness_error)
        )


def ensemble_on(
    case: CaseHashes, judges: Sequence[Judge], answers: JudgeAnswerLog, imported: ImportedScore | None = None
) -> Ensemble:
    """Models' answers count first, even if the settings name no model; then an imported score; then rules."""
    history = answers.of_task(case.key, case.matter)
    by_models = {one.judge: one for one in answers.on(case.shown) if one.model and one.reply}
    if case.is_lost and (by_models or judges[0].settings):
        return Ensemble()  # A model would score the harness's failure as the agent's.
    if imported and not by_models and not any(one.model and one.reply for one in history):
        return _imported_ensemble(case.key, case.matter, imported)
    current = {judge.name: judge.answer(case.matter, case.judged, answers) for judge in judges}
    by_rules = judges[0].settings is None
    if by_rules and by_models:
        current, by_rules = dict(by_models), False
    elif by_rules and not any(current.values()) and (stale := [one.judge for one in history if one.model]):
        current, by_rules = dict.fromkeys(stale), False
    votes = []
    for name, answer in current.items():
        others = (one for one in reversed(history) if one.judge == name and one is not answer)
        votes.append(Vote(name, answer, next((one for one in others if one.score is not None), None)))
    return Ensemble(_trimmed(votes), by_rules)


def _imported_ensemble(key: Key, matter: Matter, imported: ImportedScore) -> Ensemble:
    answer = partial(JudgeAnswer, task=key.id, matter=matter, setup="", content="")
    votes = [
        Vote(one.name, answer(judge=one.name, model=one.name, score=one.score)) for one in imported.judges
    ]
    return Ensemble(_trimmed(votes), imported=imported.final)


def _trimmed(votes: list[Vote]) -> tuple[Vote, ...]:
    """Of more than two scores, the lowest and the highest do not count."""
    ranked = sorted((vote.score, n) for n, vote in enumerate(votes) if vote.score is not None)
    ends = {ranked[0][1], ranked[-1][1]} if len(ranked) > 2 else set()
    return tuple(vote._replace(trimmed=n in ends) for n, vote in enumerate(votes))
