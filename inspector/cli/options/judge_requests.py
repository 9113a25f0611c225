"""Sends the requests of `judge` and `curate`, and reports their number and their tokens."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from inspector.api import score
from inspector.cli.options import serving
from inspector.cli.options.common import RunOptions
from inspector.cli.output import ON_STDERR, note, progress_bar, warn
from inspector.core.errors import ServiceError
from inspector.core.storage.review_folder import prepare_review_folder
from inspector.core.text.safe_text import counted
from inspector.judge.judges import HOW_TO_ADD, Judge
from inspector.judge.requests import LazyCase, Requests, ask, count, plan_requests, why_nothing_is_scored
from inspector.judge.scores import JudgeScores

force_option = click.option("--force", is_flag=True, help="Ask again what is already answered.")


def open_judge_scores(run: Path, options: RunOptions, media: Sequence[Path]) -> JudgeScores:
    workspace = options.open([run], media)
    if workspace.runs:
        ON_STDERR.name_gold(workspace)
    ON_STDERR.warnings(workspace.warnings())
    return score.open_judge_scores(workspace, workspace.files[-1], ON_STDERR)


def ask_judges(
    scores: JudgeScores,
    judges: Sequence[Judge],
    cases: Iterable[LazyCase],
    force: bool,
    yes: bool,
    dry_run: bool = False,
) -> int:
    """Asks for the missing answers. The exit code is 3 if an endpoint is unusable, or nothing is scored."""
    cases = list(cases)
    requests = plan_requests(cases, judges, scores.answers, force)
    models = [judge.name for judge, own in requests.items() if own and judge.settings]
    if judges[0].settings is None:
        note(f"No model is set as a judge, so rules do it. {HOW_TO_ADD}")
    else:
        whom = f" to {', '.join(models)}" if models else ": all is answered"
        note(f"{counted(count(requests), 'request')}{whom}.")
    if dry_run:
        return 0
    if count(requests) and not _send(scores, requests, models, yes):
        return ServiceError.exit_code
    if judges[0].settings and (why := why_nothing_is_scored(cases, judges, scores.answers)):
        note(f"error: no answer is usable: {why}. --force asks again.")
        return ServiceError.exit_code
    return 0


def _send(scores: JudgeScores, requests: Requests, models: list[str], yes: bool) -> bool:
    """False if an endpoint could not be used."""
    settings = serving.with_consent(scores.workspace.settings, yes, models, servers=False)
    # A folder that cannot be written must be known before anything is paid for.
    prepare_review_folder(scores.file.path)
    with progress_bar() as progress:
        work = ask(
            requests, settings, scores.answers, lambda t: progress("Judging", t.answered, t.requests), warn
        )
        counts = serving.run_interruptibly(work)
    if models:
        note(str(counts))
    if counts.cut_off:
        warn(f"{counted(counts.cut_off, 'answer')} cut off. Raise `max_tokens`, and run again to retry.")
    for failure in counts.failures:
        note(f"error: {failure} Finished answers are kept; run the command again to go on.")
    return not counts.failures
