"""Lessons, attributions and shares as text, for the screen and the terminal."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.pieces import bar
from inspector.core.text.safe_text import counted, fraction, one_line
from inspector.core.trajectory import Key
from inspector.lessons.attribution.case import Attribution, ErrorShares
from inspector.lessons.lesson import STREAMS, LearningCounts, Lesson

_WHOLE = 2000
_MOST_LISTED = 50


def stream_word(stream: str, palette: Palette) -> Text:
    return Text.assemble(
        (f"{one_line(stream, 8):<8}", palette.suspect if stream == "visual" else palette.step)
    )


def _failures(counts: ErrorShares | LearningCounts) -> str:
    if counts.tasks and counts.undecided == counts.tasks:
        return f"no known outcome for {counted(counts.tasks, 'attempt')}"
    undecided = f", {counts.undecided:,} undecided" if counts.undecided else ""
    return f"{counts.failed:,} of {counts.tasks:,} failed{undecided}"


def shares_line(shares: ErrorShares, palette: Palette, bar_width: int = 10) -> Text:
    line = Text(_failures(shares))
    for stream in STREAMS if shares.failed else ():
        colour = palette.suspect if stream == "visual" else palette.step
        line.append(f"  {stream} {shares.share(stream):.0%}{' ' * bool(bar_width)}", colour)
        line.append_text(bar(shares.share(stream), bar_width, palette, colour))
    makers = (
        one_line(name, 40) + (f" ({n:,})" if len(shares.by) > 1 else "") for name, n in shares.by.items()
    )
    return line.append(f"  by {', '.join(makers)}" if shares.by else "", palette.muted)


def attribution_lines(attribution: Attribution, palette: Palette) -> list[Text]:
    by = Text(f"  by {one_line(attribution.label, 60)}", palette.muted)
    lines = []
    for finding in attribution.findings:
        cause = (one_line(finding.cause).replace("-", " "), "bold")
        lines.append(Text.assemble(stream_word(finding.stream, palette), cause, by))
        if finding.evidence:
            lines.append(Text(one_line(finding.evidence, _WHOLE), palette.muted))
        lines.append(Text(one_line(finding.guideline, _WHOLE)))
    return lines or [Text.assemble("Neither a visual nor a logical error", by)]


def growth_line(counts: LearningCounts) -> str:
    parts = [f"{counted(counts.created, 'lesson')} created", f"{counts.merged:,} merged"]
    others = {"already learnt": counts.known, "withdrawn": counts.withdrawn, "skipped": counts.skipped}
    parts += [f"{count:,} {word}" for word, count in others.items() if count]
    return f"{_failures(counts)}; {', '.join(parts)}."


def lesson_line(lesson: Lesson, palette: Palette) -> Text:
    fared = f"{lesson.outcomes(True)}✓ {lesson.outcomes(False)}✗" if lesson.uses else ""
    return Text.assemble(
        (f"{one_line(lesson.id, 20):<6}", palette.gold),
        stream_word(lesson.stream, palette),
        (f"{len(lesson.sources):>4}{lesson.use_count:>5} {fared:<7} ", palette.muted),
        one_line(lesson.guideline, _WHOLE),
    )


LESSON_HEADER = "id    stream tasks uses outcome guideline"


def given_line(given: dict[str, Any], palette: Palette) -> Text:
    """A lesson as a record holds it; the record may come from anywhere."""
    scores = [
        f"{name} {fraction(given[key], 3)}"
        for name, key in (("text", "similarity"), ("image", "image_similarity"))
        if isinstance(given.get(key), float)
    ]
    return Text.assemble(
        (f"{one_line(str(given.get('id')), 20)} ", palette.gold),
        stream_word(str(given.get("stream")), palette),
        one_line(str(given.get("guideline")), _WHOLE),
        (f"  {', '.join(scores)}", palette.muted),
    )


def lesson_sheet(lesson: Lesson, palette: Palette) -> list[Text]:
    sources = [
        f"{Key(s.task, s.trial)} of {s.run}, by {s.by}" + (f": {s.question}" if s.question else "")
        for s in lesson.sources
    ]
    history = [
        f"{event.at[:10]} {event.kind}"
        + ("" if event.similarity is None else f" at {fraction(event.similarity, 3)}")
        + (
            " with the same words"
            if event.other == lesson.guideline
            else f": “{event.other}”"
            if event.other
            else f"; it was “{event.before}”"
        )
        for event in lesson.history
    ]
    words = {True: "passed", False: "failed", None: "not checked"}
    uses = [
        f"{use.at[:10]} {Key(use.task, use.trial)} of {use.run}: {words[use.passed]}" for use in lesson.uses
    ]
    uses += [f"{counted(lesson.earlier_uses, 'use')} before it was imported"] if lesson.earlier_uses else []
    cause = (one_line(lesson.cause).replace("-", " "), palette.muted)
    return [
        Text.assemble((f"{one_line(lesson.id)} ", palette.gold), stream_word(lesson.stream, palette), cause),
        Text(one_line(lesson.guideline, _WHOLE), "bold"),
        *_section("Learnt from", sources, palette),
        *_section("History", history, palette),
        *_section("Uses", uses, palette),
    ]


def _section(title: str, items: Sequence[str], palette: Palette) -> list[Text]:
    earlier = [f"… {len(items) - _MOST_LISTED:,} earlier"] if len(items) > _MOST_LISTED else []
    lines = [Text(f"  {one_line(item, 400)}") for item in (*earlier, *items[-_MOST_LISTED:])]
    return [Text(title, palette.model), *lines] if items else []
