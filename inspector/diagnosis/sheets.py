"""The pages that `diagnose` prints: one for a run, and one for a task."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key
from inspector.diagnosis.causes import find_causes, group_flags, most_troubled
from inspector.diagnosis.results import DiagnosedAttempt, RunQuestion, open_questions
from inspector.diagnosis.text import (
    agreement_line,
    answer_line,
    cause_lines,
    counts_line,
    details,
    effect_lines,
    evidence_table,
    headline,
    outcome_remark,
)

_MOST_CAUSES = 10
_MOST_ATTEMPTS = 20
_MOST_QUESTIONS = 10
_EVIDENCE = 240
_EVIDENCE_IN_FULL = 4_000
_HOW_TO_ANSWER = (
    "Answer them in the app, with `m3inspect judge RUN --unsure`, or with --answers FILE,\n"
    'whose lines look like {"id": "ID", "answer": "yes"}.'
)
_LONGEST_ID_IN_LINE = 40
_LONGEST_CHECK_OUTPUT = 600


def run_sheet(attempts: Sequence[DiagnosedAttempt], palette: Palette) -> Iterator[RenderableType]:
    """The counts, the causes, and the attempts that a person should look at first."""
    yield Text.assemble(f"{counted(len(attempts), 'attempt')}  ", counts_line(attempts, palette))
    if agreeing := agreement_line(attempts, palette):
        yield agreeing
    if causes := find_causes(attempts):
        yield Text("\nCauses, by the attempts in which each is the first mistake", "bold")
    for cause in causes[:_MOST_CAUSES]:
        title, *examples = cause_lines(cause, palette)
        yield title
        yield from (_indented(example, 6) for example in examples)
    if len(causes) > _MOST_CAUSES:
        yield Text(f"      … and {len(causes) - _MOST_CAUSES:,} more; --json has them all.", palette.muted)
    yield from _flag_groups(attempts, palette)
    sections = {
        "Disagree with their check, so that the gold, the check or a rule is at fault": [
            attempt for attempt in attempts if attempt.disagrees
        ],
        "Lost through no fault of the model": [attempt for attempt in attempts if attempt.diagnosis.is_lost],
        "Wrong": [attempt for attempt in attempts if attempt.diagnosis.mistakes and not attempt.disagrees],
        "Worth a look, the most troubled first": most_troubled(
            one for one in attempts if not one.diagnosis.mistakes
        ),
    }
    for heading, some in sections.items():
        if some:
            yield Text(f"\n{heading}", "bold")
        for attempt in some[:_MOST_ATTEMPTS]:
            # A long id would leave no room for the mistake.
            line = _titled(
                attempt, palette, "\n    " if len(str(attempt.key)) > _LONGEST_ID_IN_LINE else "  "
            )
            line.no_wrap, line.overflow = True, "ellipsis"
            yield _indented(line, 2)
        if len(some) > _MOST_ATTEMPTS:
            yield Text(f"  … and {len(some) - _MOST_ATTEMPTS:,} more.", palette.muted)
    yield from question_sheet(open_questions(attempts), palette)
    if any(sections.values()):
        yield Text(
            "\n`m3inspect diagnose RUN --task ID` gives all of a task's mistakes and flags.", palette.muted
        )


def _flag_groups(attempts: Sequence[DiagnosedAttempt], palette: Palette) -> Iterator[RenderableType]:
    if groups := group_flags(attempts):
        yield Text("\nFlags, by the attempts that have each. A flag is no mistake", "bold")
    for group in groups[:_MOST_CAUSES]:
        yield Text.assemble((f"{len(group.flags):>4,}  ", palette.weak), (one_line(group.title), "bold"))
        for key, flag in group.examples(1):
            yield _indented(Text.assemble((f"{one_line(str(key), 60)}  ", palette.model), flag.message), 6)
    if len(groups) > _MOST_CAUSES:
        yield Text(f"      … and {len(groups) - _MOST_CAUSES:,} more; --json has them all.", palette.muted)


def task_sheet(
    attempts: Sequence[DiagnosedAttempt],
    palette: Palette,
    check_output: Callable[[Key], str] = lambda key: "",
) -> Iterator[RenderableType]:
    """Every mistake, doubt and note of each attempt, and why its own check failed."""
    for n, attempt in enumerate(attempts):
        if n:
            yield ""
        yield _titled(attempt, palette, has_details=True)
        remark = outcome_remark(attempt.diagnosis, attempt.passed, palette)
        if attempt.passed is False and (output := check_output(attempt.key).strip()):
            remark.append(
                f" It says: {one_line(' '.join(output.split()), _LONGEST_CHECK_OUTPUT)}", palette.muted
            )
        lines = [remark, *details(attempt.diagnosis, palette), *effect_lines(attempt.diagnosis, palette)]
        yield from (_indented(line, 2) for line in lines if line)
    yield from question_sheet(open_questions(attempts), palette, in_full=True)


def answers_sheet(attempts: Sequence[DiagnosedAttempt], palette: Palette) -> Iterator[RenderableType]:
    """The counts, what the judges answered, and the questions that are still open."""
    yield Text.assemble(f"{counted(len(attempts), 'attempt')}  ", counts_line(attempts, palette))
    used = {one.question.id: one for attempt in attempts for one in attempt.diagnosis.answered}
    yield from (answer_line(one, palette) for one in used.values() if one.answer.is_judge)
    yield from question_sheet(open_questions(attempts), palette)


def question_sheet(
    questions: Sequence[RunQuestion], palette: Palette, in_full: bool = False
) -> Iterator[RenderableType]:
    """The open questions with their evidence, and how to answer them."""
    if not questions:
        return
    yield Text("\nOpen questions, by the unsure attempts that wait for each. Yes means acceptable.", "bold")
    shown = questions if in_full else questions[:_MOST_QUESTIONS]
    for question, keys in shown:
        title = Table.grid()
        title.add_column(min_width=6, no_wrap=True)
        title.add_column(overflow="fold")
        title.add_row(Text(f"{len(keys):>4,}", palette.weak), Text(one_line(question.text), "bold"))
        yield title
        if in_full or question.kind != "sentence":  # Its evidence is a whole transcript.
            yield _indented(evidence_table(question, palette, _EVIDENCE_IN_FULL if in_full else _EVIDENCE), 6)
        names = one_line(", ".join(map(str, keys[:3])), 120) + ", …" * (len(keys) > 3)
        yield _indented(Text.assemble((names, palette.model), (f"  id {question.id}", palette.muted)), 6)
    if len(questions) > len(shown):
        yield Text(f"      … and {len(questions) - len(shown):,} more; --json has them all.", palette.muted)
    yield Text(_HOW_TO_ANSWER, palette.muted)


def _titled(attempt: DiagnosedAttempt, palette: Palette, gap: str = "  ", has_details: bool = False) -> Text:
    outcome = f"({'passed' if attempt.passed else 'failed'})  " if attempt.disagrees else ""
    name = f"{one_line(str(attempt.key), 120)}{gap}"
    found = attempt.diagnosis
    if has_details and not found.status:
        found = replace(found, flags=())
    return Text.assemble((name, palette.model), (outcome, palette.suspect), headline(found, palette))


def _indented(text: RenderableType, columns: int) -> Padding:
    return Padding(text, (0, 0, 0, columns), expand=False)
