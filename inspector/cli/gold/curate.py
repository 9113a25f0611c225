"""`m3inspect curate`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
from rich.text import Text

from inspector.cli.options import serving
from inspector.cli.options.common import (
    FILE,
    RunOptions,
    json_option,
    media_option,
    run_argument,
    unaligned_run_options,
)
from inspector.cli.options.judge_requests import ask_judges, force_option, open_judge_scores
from inspector.cli.output import note, print_all, print_json
from inspector.core.errors import InputError
from inspector.core.text.credentials import masked, without_own_keys
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import counted, one_line
from inspector.formats.run import Run
from inspector.gold.candidates import CurationAdvice, add_candidates, candidate, existing_ids
from inspector.gold.curation import FIELD, Curation
from inspector.gold.edits.change import Record
from inspector.gold.text.curation import change_line, curation_heading
from inspector.judge.answers import JudgeAnswer
from inspector.judge.case import JudgeCase
from inspector.judge.judges import judges_of
from inspector.judge.reading import read_proposal
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.task_lookup import chosen_keys


@click.command("curate")
@run_argument
@click.option(
    "--out", required=True, type=FILE, metavar="GOLD", help="The file to write, or to add new tasks to."
)
@click.option("--model", metavar="NAME", help="A [models.NAME] of the settings. [default: the first judge]")
@click.option("--unsolved", is_flag=True, help="Also keep trajectories that did not solve their task.")
@serving.tasks_option
@force_option
@media_option
@serving.yes_option
@unaligned_run_options
@json_option
def command(
    run: Path,
    out: Path,
    model: str | None,
    unsolved: bool,
    ids: tuple[str, ...],
    force: bool,
    media: tuple[Path, ...],
    yes: bool,
    options: RunOptions,
    as_json: bool,
) -> int:
    """Have a judge prune and merge a run's trajectories into gold candidates, for people to verify."""
    scores = open_judge_scores(run, options, media)
    file, judge = scores.file, judges_of(scores.workspace.settings, (model,) if model else None)[0]
    if out.exists() and out.samefile(file.path):
        raise InputError(f"{out}: this is the run itself. Choose another --out.")
    there = existing_ids(out)
    keys = chosen_keys(file, file.summaries, ids, scores.workspace.gold)
    left_out = {str(key): f"it is in {out.name} already" for key in keys if key.id in there}
    left_out |= {str(key): "the harness lost it" for key in keys if file.trajectory(key).harness_error}
    if not unsolved:
        failed = (key for key in keys if file.trajectory(key).outcome is False)
        left_out = dict.fromkeys(map(str, failed), "its check failed") | left_out
    keys = [key for key in keys if str(key) not in left_out]
    code = ask_judges(scores, [judge], (partial(scores.case, key, "curation") for key in keys), force, yes)

    best: dict[str, Record] = {}
    for key in keys:
        case = scores.case(key, "curation")
        answer = judge.answer(case.matter, case.contents, scores.answers)
        if answer is None or answer.score is None:
            left_out[str(key)] = answer.problem if answer else "it was not judged"
        elif (record := _candidate(file, case, answer))[FIELD]["solved"] or unsolved:
            best[key.id] = min(best.get(key.id, record), record, key=_preference)
        else:
            left_out[str(key)] = f"not solved: {record[FIELD]['reason']}"
    records = without_own_keys(list(best.values()))
    add_candidates(records, out, scores.workspace.roots, annotator_name(None, out))
    if as_json:
        found = [{"id": r["id"], **{k: v for k, v in r[FIELD].items() if k != "raw_steps"}} for r in records]
        print_json({"out": str(out), "candidates": found, "left_out": masked(left_out)})
    else:
        print_all(_lines(records, left_out), wrap=False)
    note(
        f"{counted(len(records), 'unverified candidate')} added."
        + f" `m3inspect {out}` opens them." * bool(records)
    )
    return code


def _candidate(run: Run, case: JudgeCase, answer: JudgeAnswer) -> Record:
    proposal = read_proposal(answer.reply or "")
    is_refuted = proposal.solved and case.trajectory.outcome is False
    advice = CurationAdvice(
        answer.model or answer.judge,
        bool(answer.model),
        proposal.solved and not is_refuted,
        f"Its check failed, though the judge says: {proposal.reason}" if is_refuted else proposal.reason,
        {drop.call: drop.reason for drop in proposal.drop},
        [(merge.steps, merge.reason) for merge in proposal.merge],
    )
    raw = case.trajectory.replace(question=case.question, images=case.images)
    return candidate(run, case.key, raw, advice)


def _preference(record: Record) -> tuple[bool, int, int]:
    """Orders a task's trials: a solved one first, then the fewest calls, then the fewest steps."""
    return (
        not record[FIELD]["solved"],
        sum(len(step["calls"]) for step in record["steps"]),
        len(record["steps"]),
    )


def _lines(records: list[Record], left_out: dict[str, str]) -> Iterator[Text]:
    for record in records:
        curation = Curation.read(record[FIELD])
        yield Text.assemble((one_line(record["id"]), "bold"), "  ", curation_heading(curation, TERMINAL))
        for number, change in enumerate(curation.changes, 1):
            yield Text.assemble("  ", change_line(number, change, TERMINAL))
    for key, why in left_out.items():
        yield Text.assemble((one_line(key), "bold"), (f"  left out: {one_line(why)}", TERMINAL.muted))
