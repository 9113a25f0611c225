"""Judge scores as text."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import fraction, one_line
from inspector.core.trajectory import Key
from inspector.judge.ensemble import Vote
from inspector.judge.rubrics import METRIC_NAMES
from inspector.judge.scores import JudgeScores
from inspector.judge.task_completion_file import FILE_NAME

RULES_LABEL = "by rules, not by a model: no part of the paper's average"
_LONGEST_REASONING = 1_200


def judged_view(scores: JudgeScores, key: Key, palette: Palette) -> Iterator[RenderableType]:
    for answer in {one.judge: one for one in scores.answers.of_task(key, "correctness")}.values():
        title = f"Opinion of {one_line(answer.judge)} on the whole attempt, which decides nothing  "
        yield Text.assemble((title, "bold"), _reasoning(Vote(answer.judge, None, answer), palette))
    judged = scores.judged(key)
    for metric, (ensemble, override) in judged.items():
        if not (override or any(vote.answer or vote.earlier for vote in ensemble.votes)):
            continue
        line = Text.assemble((f"{METRIC_NAMES[metric]}  ", "bold"), _score(judged[metric].score, palette))
        if override:
            line.append(one_line(f"  set by {override.annotator}: {override.reason}; judges "), palette.step)
            line.append_text(_score(ensemble.score, palette))
        line.append("  stale" if ensemble.is_stale else "", f"bold {palette.weak}")
        for words, value in (("was", ensemble.earlier), ("spread", ensemble.spread)):
            line.append("" if value is None else f"  {words} {fraction(value, 3)}", palette.muted)
        line.append("" if ensemble.imported is None else f"  from {FILE_NAME}", palette.muted)
        yield line.append("  rules judge" if ensemble.by_rules else "", f"bold {palette.weak}")
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True, max_width=16)
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for vote in ensemble.votes:
            table.add_row(
                Text(f" {one_line(vote.judge)}", palette.model),
                _vote(vote, palette),
                _reasoning(vote, palette),
            )
        yield table


def _score(score: float | None, palette: Palette) -> Text:
    return (
        Text("unscored", palette.muted)
        if score is None
        else Text(fraction(score, 3), f"bold {palette.score(score)}")
    )


def _vote(vote: Vote, palette: Palette) -> Text:
    text = (
        _score(vote.score, palette) if vote.answer else Text("stale" if vote.earlier else "–", palette.weak)
    )
    text.append(" trimmed" if vote.trimmed else "", f"not bold {palette.muted}")
    was = vote.earlier.score if vote.earlier else None
    return text.append("" if was is None else f" was {fraction(was, 3)}", f"not bold {palette.muted}")


def _reasoning(vote: Vote, palette: Palette) -> Text:
    if (answer := vote.answer or vote.earlier) is None:
        return Text("not asked yet", palette.muted)
    reply = one_line(" ".join((answer.reply or "")[: 2 * _LONGEST_REASONING].split()), _LONGEST_REASONING)
    problem = f"{one_line(answer.problem, 500)}. " if answer.problem else ""
    colour = palette.bad if answer.model else palette.muted
    return Text.assemble(
        (problem[:1].upper() + problem[1:], colour), (reply, "" if vote.answer else palette.muted)
    )
