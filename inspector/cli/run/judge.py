"""`m3inspect judge`."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from rich.console import RenderableType
from rich.text import Text

from inspector.cli.options import rules as option_rules
from inspector.cli.options import serving
from inspector.cli.options.common import (
    RunOptions,
    json_option,
    media_option,
    run_argument,
    unaligned_run_options,
)
from inspector.cli.options.gold import annotator_option
from inspector.cli.options.judge_requests import ask_judges, force_option, open_judge_scores
from inspector.cli.output import print_all, print_json
from inspector.core.errors import InputError
from inspector.core.storage.review_folder import prepare_review_folder
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import fraction, one_line, visible
from inspector.core.trajectory import Key
from inspector.diagnosis import report as diagnosis_report
from inspector.diagnosis.sheets import answers_sheet
from inspector.judge.judges import HOW_TO_ADD
from inspector.judge.questions import question_cases, questions_to_judge, store_majorities
from inspector.judge.report import judged_json
from inspector.judge.rubrics import METRIC_NAMES, Metric
from inspector.judge.scores import JudgeScores
from inspector.judge.text import RULES_LABEL, judged_view
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.task_lookup import chosen_keys

_MOST_DISPUTED = 5


@click.command("judge")
@run_argument
@serving.tasks_option
@click.option(
    "--unsure", is_flag=True, help="In place of scores, have them answer the diagnosis's open questions."
)
@click.option("--rules", is_flag=True, help="In place of scores, have them answer the rules' sentences.")
@click.option(
    "--ask", metavar="SENTENCE", multiple=True, help="Try such a sentence, without making it a rule."
)
@force_option
@click.option("--dry-run", is_flag=True, help="Ask nothing: count the requests, and print what is stored.")
@click.option("--prompts", is_flag=True, help="With --task, print the exact prompts too.")
@click.option(
    "--override",
    type=(click.Choice(list(METRIC_NAMES)), str),
    metavar="METRIC X",
    help="Set --task's completion or grounding to X, or `none`.",
)
@click.option("--reason", default="", help="Why, for --override.")
@annotator_option
@media_option
@serving.yes_option
@unaligned_run_options
@json_option
def command(
    run: Path,
    ids: tuple[str, ...],
    unsure: bool,
    rules: bool,
    ask: tuple[str, ...],
    force: bool,
    dry_run: bool,
    prompts: bool,
    override: tuple[Metric, str] | None,
    reason: str,
    annotator: str | None,
    media: tuple[Path, ...],
    yes: bool,
    options: RunOptions,
    as_json: bool,
) -> int:
    """Have the judges score task completion and information grounding.

    Answers are stored beside the run, and only what is new or stale is asked.
    """
    option_rules.needs("--reason", "--override")
    option_rules.excludes("--override", "--dry-run", "--force", "--unsure", "--rules", "--ask")
    option_rules.excludes("--ask", "--unsure", "--rules")
    option_rules.excludes("--rules", "--unsure")
    if not override:
        option_rules.warn_unused("without --override", "--annotator")
    if unsure or rules or ask:
        option_rules.warn_unused("with --unsure" if unsure else "with a sentence", "--prompts")
    elif as_json or not ids:
        option_rules.warn_unused("with --json" if as_json else "without --task", "--prompts")
    scores = open_judge_scores(run, options, media)
    keys, code = chosen_keys(scores.file, scores.file.summaries, ids, scores.workspace.gold), 0
    if unsure:
        return _judge_unsure(scores, keys, force, yes, dry_run, as_json)
    if rules or ask:
        return _judge_sentences(scores, keys, [one.strip() for one in ask], force, yes, dry_run, as_json)
    if override:
        if len(keys) != 1 or not ids:
            raise click.UsageError("--override needs one --task; for one of several trials, write ID#TRIAL.")
        score = None if override[1] == "none" else _number(override[1])
        scores.reviews.add(
            scores.override(keys[0], override[0], score, reason), annotator_name(annotator, run)
        )
    else:
        code = ask_judges(scores, scores.judges, scores.cases(keys), force, yes, dry_run)
    report = judged_json(scores, keys)
    if as_json:
        print_json(report)
    else:
        print_all([*(_tasks(scores, keys, prompts) if ids else _disputed(scores, keys)), *_totals(report)])
    return code


def _judge_unsure(
    scores: JudgeScores, keys: list[Key], force: bool, yes: bool, dry_run: bool, as_json: bool
) -> int:
    if not scores.has_model and not dry_run:
        raise InputError(f"only a model can decide an unsure attempt, and none is set. {HOW_TO_ADD}")
    questions, code = questions_to_judge(scores, keys, again=force), 0
    asked: set[str] = set()
    if questions and not dry_run:
        prepare_review_folder(scores.workspace.files[0].path)
    # An answer can raise a further question.
    while questions and not code:
        code = ask_judges(scores, scores.judges, question_cases(scores, questions), force, yes, dry_run)
        asked |= {one.question.id for one in questions}
        if not dry_run:
            store_majorities(scores, questions)
        questions = [one for one in questions_to_judge(scores, keys) if one.question.id not in asked]
    attempts = scores.workspace.diagnose_all(scores.file, keys)
    judged = [one for one in attempts if one.diagnosis.questions or one.diagnosis.rests_on_judge]
    if as_json:
        print_json(
            [{**one.key._asdict(), "judged": diagnosis_report.judged_json(one.diagnosis)} for one in judged]
        )
    else:
        print_all(answers_sheet(attempts, TERMINAL))
    return code


def _judge_sentences(
    scores: JudgeScores,
    keys: list[Key],
    tried: list[str],
    force: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> int:
    from inspector.judge.sentences import (
        answers_by_sentence,
        sentence_json,
        sentence_lines,
        sentence_questions,
    )

    if not scores.has_model:
        raise InputError(f"only a model can answer a sentence, and none is set. {HOW_TO_ADD}")
    if not all(tried) or not (questions := sentence_questions(scores, keys, tried)):
        raise InputError(
            "there is nothing to ask. Give a sentence with --ask, or as `sentence` under [[rules]]."
        )
    stores = not (tried or dry_run)
    if stores:
        prepare_review_folder(scores.workspace.files[0].path)
    code = ask_judges(scores, scores.judges, question_cases(scores, questions), force, yes, dry_run)
    if stores:
        store_majorities(scores, questions)
    found = answers_by_sentence(scores, questions).items()
    if as_json:
        print_json([sentence_json(*one) for one in found])
    else:
        print_all(line for one in found for line in sentence_lines(*one, TERMINAL))
    return code


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _tasks(scores: JudgeScores, keys: Sequence[Key], prompts: bool) -> Iterator[RenderableType]:
    for key in keys:
        yield Text(one_line(str(key)), f"bold {TERMINAL.gold}")
        yield from judged_view(scores, key, TERMINAL)
        for title, answer in scores.prompts(key).items() if prompts else ():
            yield Text(f"\n{one_line(title)}\n{visible(scores.answers.prompt_of(answer))}")
        yield ""


def _disputed(scores: JudgeScores, keys: Sequence[Key]) -> Iterator[RenderableType]:
    spreads = {key: spread for key in keys if (spread := scores.spread(key))}
    if most := sorted(spreads, key=spreads.__getitem__, reverse=True)[:_MOST_DISPUTED]:
        words = ", ".join(f"{key} ({fraction(spreads[key], 3)})" for key in most)
        yield Text(one_line(f"The judges differ most on {words}; --task shows why.", 600), TERMINAL.muted)


def _totals(report: dict[str, Any]) -> Iterator[RenderableType]:
    total = report["aggregate"]
    for name, key in zip(
        METRIC_NAMES.values(), ("completion_rate", "information_grounding_rate"), strict=True
    ):
        yield Text.assemble(
            f"{name:<23}", ("unscored" if total[key] is None else fraction(total[key], 3), "bold")
        )
    label = f", {RULES_LABEL}" if report["judged_by"] == "rules" else ""
    yield Text(f"{total['num_scored']:,} of {total['num_total']:,} tasks scored{label}.", TERMINAL.muted)
