"""A run's metrics, hygiene counts, lost trials and judge scores."""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.metrics import Score, mean_of_trials, total_of_tasks
from inspector.core.jsontext import content_hash
from inspector.core.schemas import Schemas
from inspector.core.storage.cache import by_chunks
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.scoring.hygiene import COUNTS, METHOD, hygiene_of
from inspector.scoring.judged_summary import JudgedScores, JudgedSummary, summarise_judged
from inspector.scoring.reviewed_score import with_reviewed
from inspector.scoring.run_scores import RunScores, score_run, scores_json
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.workspace import Workspace


class ScoreReport(NamedTuple):
    """A run's metrics, judge scores, hygiene counts and lost trials, as `score` prints them."""

    scores: RunScores
    judged: JudgedSummary
    hygiene: Counter[str]
    lost: list[Key]
    """The trials that were lost to the harness. They are scored as recorded, as the authors' scorer does."""

    def total_without_lost(self) -> Score | None:
        """The run's score over the other trials, if there are any."""
        lost = set(self.lost)
        kept = (
            [score for key, score in task.trials.items() if key not in lost] for task in self.scores.tasks
        )
        tasks = [mean_of_trials(scores) for scores in kept if scores]
        return total_of_tasks(tasks) if tasks else None


def build_score_report(
    workspace: Workspace,
    run: Run,
    thresholds: Thresholds,
    judged: JudgedScores,
    zero_missing: bool = False,
    progress: Progress = no_progress,
) -> ScoreReport:
    official = score_run(workspace, run, thresholds, zero_missing, progress)
    scores = with_reviewed(official, AnnotationStore(run).rulings, progress)
    keys = workspace.official_keys(run)
    hygiene = _hygiene(run, keys, workspace.tool_schemas)
    lost = [key for key in keys if run.summaries[key].is_lost]
    return ScoreReport(scores, summarise_judged(judged, keys, scores.total), hygiene, lost)


def score_report_json(report: ScoreReport) -> dict[str, Any]:
    run = report.scores.run
    return {
        **scores_json(report.scores),
        "hygiene": {name: report.hygiene[name] for name in COUNTS},
        "judged": {key: mean._asdict() for key, mean in report.judged.means.items()},
        "average": report.judged.average,
        "harness_errors": [
            {"id": key.id, "trial": key.trial, "error": run.trajectory(key).harness_error}
            for key in report.lost
        ],
    }


def _hygiene(run: Run, keys: list[Key], schemas: Schemas) -> Counter[str]:
    """Cached, so that scoring again parses no record."""
    method = f"hygiene {METHOD} {content_hash([[tool.name, tool.input_schema] for tool in schemas.values()])}"

    def work(fresh: list[Key]) -> Iterator[tuple[int, ...]]:
        return (itemgetter(*COUNTS)(hygiene_of(run.trajectory(key), schemas)) for key in fresh)

    totals = map(sum, zip(*by_chunks(method, keys, run.digest, work, tuple[int, ...]), strict=True))
    return Counter(dict(zip(COUNTS, totals, strict=False)))
