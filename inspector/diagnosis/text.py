"""Diagnoses and causes as Rich text, for the app and the commands."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import counted, one_line, visible
from inspector.diagnosis.causes import Cause, agreement, count_statuses
from inspector.diagnosis.questions import Answer, AnsweredQuestion, Question
from inspector.diagnosis.results import DiagnosedAttempt, Diagnosis, Flag, Status

SIGNS: dict[Status, str] = {"right": signs.RIGHT, "wrong": signs.WRONG, "unsure": signs.UNSURE}
_MOST_NOTES = 8
_LONGEST_REASON = 600


def status_colour(status: Status, palette: Palette) -> str:
    return {"right": palette.strong, "wrong": palette.bad, "unsure": palette.weak}[status]


def headline(diagnosis: Diagnosis, palette: Palette) -> Text:
    """`✗ wrong at call 5: flight is HAT132, where the gold has HAT172`."""
    status, first = diagnosis.status, diagnosis.first
    if diagnosis.flags and not status:
        flag = diagnosis.flags[0]
        return Text.assemble(
            (f"{signs.TROUBLE} {flag.label}", palette.weak), (f": {flag.message}", palette.text)
        )
    line = (
        Text(f"{SIGNS[status]} {status}", status_colour(status, palette))
        if status
        else Text("no gold", palette.muted)
    )
    if first:
        if first.place:
            line.append(f" {'at' if first.model_index is not None else 'in'} {first.place}")
        line.append(f": {first.summary}", palette.text)
    elif diagnosis.nothing_to_match:
        line.append(" · nothing to match", palette.muted)
    if diagnosis.flags and not first:
        line.append(f" · {signs.TROUBLE} {diagnosis.flags[0].label}", palette.weak)
    return line.append(" · by a judge's answer" if diagnosis.rests_on_judge else "", palette.muted)


def outcome_remark(diagnosis: Diagnosis, passed: bool | None, palette: Palette) -> Text:
    """The recorded outcome beside the diagnosis, marked where the two disagree. Empty without one."""
    if passed is None:
        return Text()
    outcome = "passed" if passed else "failed"
    if diagnosis.agrees_with(not passed):
        return Text(
            f"But its check {outcome}, so the gold, the check or a rule is at fault.", palette.suspect
        )
    return Text(f"Its check {outcome}.", palette.muted)


def details(diagnosis: Diagnosis, palette: Palette) -> list[Text]:
    """One paragraph for each mistake, doubt and note. A knock-on is dim, and points at its cause."""
    lines = []
    for number, mistake in enumerate(diagnosis.mistakes, 1):
        if mistake.follows is None:
            lines.append(Text.assemble((f"{signs.WRONG} {number}. ", palette.bad), mistake.message))
        else:
            lines.append(
                Text(
                    f"{signs.FOLLOWS} {number}. Follows from {mistake.follows + 1}. {mistake.message}",
                    palette.muted,
                )
            )
    lines += [Text.assemble((f"{signs.UNSURE} ", palette.weak), doubt.message) for doubt in diagnosis.doubts]
    lines += [flag_line(flag, palette) for flag in diagnosis.flags[:_MOST_NOTES]]
    lines += [answer_line(one, palette) for one in diagnosis.answered]
    lines += [Text(f"· {note}", palette.muted) for note in diagnosis.notes[:_MOST_NOTES]]
    if len(diagnosis.notes) > _MOST_NOTES:
        lines.append(Text(f"· {counted(len(diagnosis.notes) - _MOST_NOTES, 'more note')}.", palette.muted))
    return lines


def flag_line(flag: Flag, palette: Palette) -> Text:
    return Text.assemble((f"{signs.TROUBLE} ", palette.weak), flag.message)


def answer_line(answered: AnsweredQuestion, palette: Palette) -> Text:
    """`· Does kb only read? Yes, says judge gpt5. It returns articles.`"""
    return Text(f"· {one_line(answered.question.text)} {answer_words(answered.answer)}", palette.muted)


def answer_words(answer: Answer) -> str:
    who = f"{'judge ' * answer.is_judge}{one_line(answer.by, 60)}"
    reason = one_line(" ".join(answer.reason.split()), _LONGEST_REASON)
    return f"{'Yes' if answer.acceptable else 'No'}, says {who}. {reason}".strip()


def evidence_table(question: Question, palette: Palette, longest: int) -> Table:
    """What a person needs to answer the question. Each text is cut to `longest` characters."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style=palette.muted, max_width=22)
    table.add_column(overflow="fold")
    for label, text in question.evidence:
        rest = f" … and {len(text) - longest:,} more characters" if len(text) > longest else ""
        table.add_row(Text(one_line(label)), Text.assemble(visible(text[:longest]), (rest, palette.muted)))
    return table


def effect_lines(diagnosis: Diagnosis, palette: Palette) -> list[Text]:
    """For each tool with an extra change, what says that it changes something."""
    effects = {
        one.tool: diagnosis.effects["model"][one.model_index]
        for one in (*diagnosis.mistakes, *diagnosis.doubts)
        if one.kind == "extra-change" and one.tool and one.model_index is not None
    }
    return [Text(f"· {one_line(tool, 80)} {effect}.", palette.muted) for tool, effect in effects.items()]


def counts_line(attempts: Sequence[DiagnosedAttempt], palette: Palette) -> Text:
    """`86 right  112 wrong  2 unsure`."""
    counts = count_statuses(attempts).items()
    line = Text("  ").join(
        Text(f"{n:,} {status}", status_colour(status, palette)) for status, n in counts if n
    )
    if undecided := sum(attempt.diagnosis.status is None for attempt in attempts):
        line.append(f"{'  ' * bool(line)}{undecided:,} without gold", palette.muted)
    if flagged := sum(bool(attempt.diagnosis.flags) for attempt in attempts):
        line.append(f"  {flagged:,} worth a look", palette.weak)
    by_judges = sum(attempt.diagnosis.rests_on_judge for attempt in attempts)
    return line.append(f"  ({by_judges:,} decided by a judge)" if by_judges else "", palette.muted)


def agreement_line(attempts: Sequence[DiagnosedAttempt], palette: Palette) -> Text | None:
    if (share := agreement(attempts)) is None:
        return None
    checked = [attempt for attempt in attempts if attempt.has_outcome]
    agreeing = round(share * len(checked))
    return Text(
        f"The status equals the recorded outcome in {agreeing:,} of {len(checked):,} ({share:.1%}).",
        palette.muted,
    )


def cause_lines(cause: Cause, palette: Palette, examples: int = 2) -> Iterator[Text]:
    """The cause with its counts, and then the first mistakes of some of its attempts."""
    outcomes = f"  {cause.failed:,} failed, {cause.passed:,} passed" if cause.failed or cause.passed else ""
    yield Text.assemble(
        (f"{len(cause.attempts):>4,}  ", palette.bad),
        (one_line(cause.title), "bold"),
        (outcomes, palette.muted),
    )
    yield from (Text(remark, palette.suspect) for remark in cause.remarks)
    for attempt in cause.examples(examples):
        yield Text.assemble(
            (f"{one_line(str(attempt.key), 60)}  ", palette.model), attempt.diagnosis.mistakes[0].message
        )
