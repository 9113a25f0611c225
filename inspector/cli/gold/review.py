"""`m3inspect review`."""

import math
from functools import partial
from pathlib import Path
from typing import Literal

import click

from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import FILE, json_option, replace_option
from inspector.cli.options.gold import GoldOptions, blind_option, gold_options
from inspector.cli.output import note, print_all, print_json, warn
from inspector.core.storage.output_file import reserve_output
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key, label
from inspector.gold.export import export_warnings, exported_records, file_content
from inspector.gold.lint.finding import by_task
from inspector.gold.lint.report import lint_gold
from inspector.judge.scores import JudgeScores
from inspector.review.assignment import annotator_names
from inspector.review.export import export_summary, is_earlier_export, verified_keys
from inspector.review.report import review_json
from inspector.review.team_review import TeamReview
from inspector.review.text import review_view, verdict_lines
from inspector.scoring.pair_overrides import ruling_on
from inspector.workspace.annotations.answers import AnswerLog
from inspector.workspace.annotations.entries import DECISIONS, Decision
from inspector.workspace.task_lookup import find_call, find_task, require_task
from inspector.workspace.workspace import Workspace

_VERDICTS: dict[str, Decision | None] = {
    **dict(zip(("verify", "flag", "reject"), DECISIONS, strict=True)),
    **{decision: decision for decision in DECISIONS},
    "none": None,
}
_HOW_TO_SETTLE = "--task ID --settle verify|flag|reject ends one"
_verdict_option = partial(
    click.option, type=click.Choice(list(_VERDICTS), case_sensitive=False), metavar="verify|flag|reject|none"
)


@click.command("review")
@gold_options
@click.option("--task", metavar="ID", help="The task, or ID#TRIAL.")
@_verdict_option("--verdict", help="Record a verdict on --task; none takes yours back.")
@_verdict_option("--settle", help="Decide --task, whatever the verdicts say; none takes that back.")
@click.option("--note", "remark", default="", help="A note on --task, with or without a verdict.")
@click.option(
    "--reason", default="", metavar="CATEGORY", help="Why you flag or reject, such as 'wrong tool'."
)
@click.option("--call", default="", metavar="CALL", help="The call that you flag or reject for, such as 2b.")
@click.option("--assign", metavar="NAME,NAME", help="Share the unassigned tasks out among these annotators.")
@click.option(
    "--overlap",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="With --assign, the share of tasks that two people review. [default: as last time, at first 0]",
)
@click.option(
    "--unassign", metavar="NAME,NAME", help="Free the tasks that these annotators have not reviewed."
)
@click.option(
    "--pin", nargs=2, metavar="CALL CALL", help="Pair a gold call with a call of --run, as in 2a 3."
)
@click.option("--forbid", nargs=2, metavar="CALL CALL", help="Keep them apart.")
@click.option("--release", nargs=2, metavar="CALL CALL", help="Take either back.")
@click.option(
    "--export", type=FILE, help="Write the verified tasks that no open flag or rejection holds back."
)
@replace_option
@blind_option
@json_option
def command(
    options: GoldOptions,
    task: str | None,
    verdict: str | None,
    settle: str | None,
    remark: str,
    reason: str,
    call: str,
    assign: str | None,
    overlap: float | None,
    unassign: str | None,
    pin: tuple[str, str] | None,
    forbid: tuple[str, str] | None,
    release: tuple[str, str] | None,
    export: Path | None,
    force: bool,
    blind: bool,
    as_json: bool,
) -> None:
    """Print a review's progress and agreement, share out its tasks, or record a verdict.

    With --run, the subjects are that run's trajectories and not the gold's records.
    """
    calls = pin or forbid or release
    if (verdict or settle or remark or calls) and not task:
        raise click.UsageError("Name the task with --task.")
    option_rules.at_most_one("--verdict", "--settle")
    option_rules.at_most_one("--pin", "--forbid", "--release")
    if (reason or call) and _VERDICTS[verdict or "none"] not in ("flagged", "rejected"):
        raise click.UsageError("--reason and --call need --verdict flag or --verdict reject.")
    option_rules.needs("--force", "--export")
    if as_json and not (verdict or settle or remark or calls):
        option_rules.warn_unused("with --json, which reports on every task", "--task")
    if overlap is not None and (assign is None or math.isnan(overlap)):
        raise click.UsageError("--overlap is a number from 0 to 1, and needs --assign.")
    workspace = options.open()
    if len(workspace.runs) > 1 or (calls and not workspace.runs):
        raise click.UsageError("Name one run with --run.")
    workspace.require_gold()
    file = workspace.scored_runs()[0]
    review = TeamReview(file, options.reviews(file), options.who, blind, workspace.twin_of(file))
    key = find_task(file, task, gold=workspace.gold) if task else None
    if reason and reason not in (reasons := workspace.settings.review.reasons):
        raise click.UsageError(f"--reason is one of the settings' [review] reasons: {', '.join(reasons)}.")
    call = label(file.trajectory(key), find_call(file, key, call)) if key and call else ""
    recognise = partial(is_earlier_export, review)
    output = export and reserve_output(export, "export", force, workspace.input_paths(), recognise)
    if unassign is not None:
        review.store.add(review.unassignment(annotator_names(unassign)), review.annotator)
    if assign is not None:
        _assign(review, annotator_names(assign), overlap)
    if key and settle:
        review.store.add(review.settlement(key, _VERDICTS[settle], remark), review.annotator)
    elif key and verdict:
        waiting = review.counted(key).notes.get(review.annotator) if verdict != "none" else None
        remark = remark or (waiting.note if waiting else "")
        review.store.add(review.verdict(key, _VERDICTS[verdict], remark, reason, call), review.annotator)
    elif key and remark:
        review.store.add(review.note(key, remark), review.annotator)
    if key and calls:
        _rule_on_pair(workspace, review, key, calls, "pin" if pin else "forbid" if forbid else None)
    shows_verdicts = key and not as_json
    needs_lint = file is workspace.gold and (output or not shows_verdicts)
    findings = by_task(lint_gold(workspace, review.store).standing if needs_lint else ())
    if output:
        for warning in export_warnings(file, verified_keys(review), findings):
            warn(warning)
        output.write(file_content(exported_records(review.file, verified_keys(review)), output.path))
        AnswerLog([file.path]).copy_to(output.path)
        note(export_summary(review, output.path))
    if key and shows_verdicts:
        print_all(verdict_lines(review.visible(key), TERMINAL) or [f"{one_line(str(key))} has no verdict."])
        return
    report = review_json(
        review, findings, JudgeScores(workspace, file, reviews=review.store).completion_by_judge
    )
    print_json(report) if as_json else print_all(review_view(report, TERMINAL, _HOW_TO_SETTLE))


def _assign(review: TeamReview, names: list[str], overlap: float | None) -> None:
    assignment = review.assignment(names, overlap)
    if assignment.tasks or assignment.overlap != review.store.overlap:
        review.store.add(assignment, review.annotator)
    note(f"Assigned {counted(len(assignment.tasks), 'task')}. Tasks that had an annotator stay with them.")
    if others := sorted(review.store.team - set(names)):
        note(f"Tasks are still assigned to {', '.join(others)}; --unassign frees them.")
    if not review.is_in_team:
        note(f"You are {review.annotator}, who has no tasks. --annotator NAME opens NAME's queue.")


def _rule_on_pair(
    workspace: Workspace,
    review: TeamReview,
    key: Key,
    calls: tuple[str, str],
    ruling: Literal["pin", "forbid"] | None,
) -> None:
    gold, run = workspace.require_gold(), review.file
    require_task(gold, key.id)
    pair = find_call(gold, find_task(gold, key.id), calls[0]), find_call(run, key, calls[1])
    sides = workspace.sides(run, key)
    review.store.add(ruling_on(key, sides["gold"], sides["model"], pair, ruling), review.annotator)
    note("Recorded. `m3inspect score` shows the reviewed score beside the official one.")
