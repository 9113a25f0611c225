"""A file's judge scores as they stand: the judges' answers, and people's overrides of them."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from inspector.core.errors import InputError
from inspector.core.trajectory import Key
from inspector.diagnosis.results import Diagnosis
from inspector.formats.run import Run
from inspector.judge.answers import JudgeAnswer, JudgeAnswerLog
from inspector.judge.case import JudgeCase, case_of
from inspector.judge.ensemble import CaseHashes, Ensemble, ensemble_on
from inspector.judge.judges import judges_of
from inspector.judge.rubrics import METRIC_NAMES, Matter, Metric
from inspector.judge.task_completion_file import read_task_completion, task_completion_path
from inspector.workspace.annotations.entries import ScoreOverride
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.workspace import Workspace

KEYS: dict[Metric, str] = {"completion": "task_completion", "grounding": "information_grounding"}
"""The names in JSON output."""


class JudgedMetric(NamedTuple):
    """One metric of one trajectory. An override holds only for the content that it was made on."""

    ensemble: Ensemble
    override: ScoreOverride | None = None

    @property
    def score(self) -> float | None:
        return self.override.score if self.override else self.ensemble.score

    @property
    def official(self) -> float | None:
        """The rules judge has no part in the paper's numbers."""
        return self.score if self.override or not self.ensemble.by_rules else None


class JudgeScores:
    """The judge scores of a run, or of a gold file, which has completion alone."""

    def __init__(
        self,
        workspace: Workspace,
        file: Run,
        answers: JudgeAnswerLog | None = None,
        reviews: AnnotationStore | None = None,
    ) -> None:
        self.workspace, self.file = workspace, file
        self.answers, self.reviews = (
            answers or JudgeAnswerLog(file.path, file.moved_keys),
            reviews or AnnotationStore(file),
        )
        self.judges = judges_of(workspace.settings)
        self._gold = workspace.gold if file is not workspace.gold else None
        self._hashes: dict[tuple[Key, Matter], CaseHashes] = {}
        self._known: dict[Key, tuple[object, dict[Metric, JudgedMetric]]] = {}
        self.import_warnings: list[str] = []
        path = task_completion_path(file.path)
        self._imported = read_task_completion(path, self.import_warnings) if path and path.is_file() else {}
        self.imported_from = path if self._imported else None

    @property
    def has_model(self) -> bool:
        """Whether the settings name a model as a judge."""
        return self.judges[0].settings is not None

    @property
    def has_scores(self) -> bool:
        return bool(self.answers.count or self.reviews.overrides or self._imported)

    @property
    def has_official_scores(self) -> bool:
        return bool(self.answers.has_model_answers or self.reviews.overrides or self._imported)

    @property
    def warnings(self) -> list[str]:
        return [*self.answers.warnings, *self.reviews.warnings, *self.import_warnings]

    def metrics(self, key: Key) -> list[Metric]:
        return ["completion", "grounding"] if self._gold and self._gold.key_for(key) else ["completion"]

    def case(self, key: Key, matter: Matter) -> JudgeCase:
        theirs = self._gold and self._gold.key_for(key)
        gold = self._gold.trajectory(theirs) if self._gold and theirs else None
        diagnose = partial(self._diagnosis, key)
        return case_of(key, matter, self.file.trajectory(key), gold, self.workspace.roots, diagnose)

    def cases(self, keys: Iterable[Key]) -> Iterator[partial[JudgeCase]]:
        return (partial(self.case, key, metric) for key in keys for metric in self.metrics(key))

    def judged(self, key: Key) -> dict[Metric, JudgedMetric]:
        if not self.has_scores:
            return {}
        # An answer on an equal case of another task counts too, so any new answer can matter.
        state = self.answers.count, [self.reviews.overrides.get((key, metric)) for metric in METRIC_NAMES]
        if key not in self._known or self._known[key][0] != state:
            self._known[key] = state, {metric: self._judged(key, metric) for metric in self.metrics(key)}
        return self._known[key][1]

    def spread(self, key: Key) -> float | None:
        """How far its judges are apart, on either metric."""
        spreads = (one.ensemble.spread for one in self.judged(key).values())
        return max((spread for spread in spreads if spread is not None), default=None)

    def completion_by_judge(self, key: Key) -> dict[str, float]:
        """Each judge's completion score, and the ensemble's where there are several judges."""
        ensemble = self.judged(key).get("completion", JudgedMetric(Ensemble())).ensemble
        scores = {vote.judge: vote.score for vote in ensemble.votes}
        scores |= {"(ensemble)": ensemble.score} if len(scores) > 1 else {}
        return {name: score for name, score in scores.items() if score is not None}

    def prompts(self, key: Key) -> dict[str, JudgeAnswer]:
        """An answer for each different prompt that was sent, by a title."""
        votes = [vote for one in self.judged(key).values() for vote in one.ensemble.votes]
        answers = [vote.answer or vote.earlier for vote in votes]
        answers += [*self.answers.of_task(key, "correctness"), *self.answers.of_task(key, "question")]
        distinct = {answer.prompt: answer for answer in answers if answer and answer.prompt}
        return {
            f"prompt for {answer.matter}, as sent to {answer.judge}": answer for answer in distinct.values()
        }

    def override(self, key: Key, metric: Metric, score: float | None, reason: str) -> ScoreOverride:
        """An entry for the reviews. No score takes an override back."""
        if metric not in self.metrics(key):
            raise InputError(f"{key} has no gold, and so no {metric}.")
        if score is not None and not (0 <= score <= 1 and reason.strip()):
            raise InputError("an override is a score from 0 to 1, with a reason.")
        content = self.case(key, metric).content
        return ScoreOverride(
            task=key.id, trial=key.trial, metric=metric, content=content, score=score, reason=reason.strip()
        )

    def _diagnosis(self, key: Key) -> Diagnosis | None:
        """A gold file has none: against itself it would always be right."""
        found = None if self.file is self.workspace.gold else self.workspace.diagnose(self.file, key)
        return found if found and found.status else None

    def _hashes_of(self, key: Key, matter: Matter) -> CaseHashes:
        if (key, matter) not in self._hashes:
            self._hashes[key, matter] = CaseHashes.of(self.case(key, matter), self.judges[0])
        return self._hashes[key, matter]

    def _judged(self, key: Key, metric: Metric) -> JudgedMetric:
        hashes, override = self._hashes_of(key, metric), self.reviews.overrides.get((key, metric))
        is_imported = key == self.file.moved_keys.get(Key(key.id), Key(key.id))
        imported = self._imported.get((key.id, metric)) if is_imported else None
        ensemble = ensemble_on(hashes, self.judges, self.answers, imported)
        return JudgedMetric(ensemble, override if override and override.content in hashes.shown else None)


def official_scores(judge_scores: JudgeScores) -> dict[Key, dict[str, float]]:
    """Each attempt's scores under their JSON names, without those of the rules judge."""
    if not judge_scores.has_official_scores:
        return {}
    found = {
        key: {
            KEYS[metric]: one.official
            for metric, one in judge_scores.judged(key).items()
            if one.official is not None
        }
        for key in judge_scores.file.summaries
    }
    return {key: scores for key, scores in found.items() if scores}
