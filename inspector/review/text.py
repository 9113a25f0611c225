"""A review's progress and agreement, and one task's verdicts, as text."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import bar
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key
from inspector.formats.run import listed
from inspector.workspace.annotations.entries import DECISIONS, Decision, Settlement, Verdict
from inspector.workspace.annotations.verdicts import TaskVerdicts

_MOST_DISPUTES = 50
_DECISION_SIGNS = {"verified": signs.VERIFIED, "flagged": signs.FLAGGED, "rejected": signs.REJECTED}


def decision_sign(decision: Decision | None, palette: Palette) -> Text:
    colours = {"verified": palette.strong, "flagged": palette.weak, "rejected": palette.bad}
    return Text(_DECISION_SIGNS[decision], colours[decision]) if decision else Text(" ")


def verdict_lines(task: TaskVerdicts, palette: Palette, longest_note: int = 600) -> list[Text]:
    """The settlement first, then each annotator's verdict or note."""

    def line(one: Verdict | Settlement, is_stale: bool = False) -> Text:
        what = f"settled as {one.verdict}" if isinstance(one, Settlement) else one.verdict or "note"
        return Text.assemble(
            (signs.STALE, palette.muted) if is_stale else decision_sign(one.verdict, palette),
            (f" {what} by {one_line(one.annotator, 40)}", "bold" if one is task.settlement else ""),
            f", {one_line(one.reason)}" if isinstance(one, Verdict) and one.reason else "",
            (" (stale)" if is_stale else "", palette.weak),
            (f": {one_line(one.note, longest_note)}" if one.note else "", palette.muted),
        )

    lines = [line(one) for one in (task.settlement, *task.current.values(), *task.notes.values()) if one]
    lines += [line(one, is_stale=True) for one in (task.stale_settlement, *task.stale.values()) if one]
    if task.second_look:
        lines.append(Text("  It has changed since it was doubted, and needs a second look.", palette.weak))
    if task.hidden:
        lines.append(Text(f"  {counted(task.hidden, 'verdict')} by others hidden", palette.muted))
    return lines


def review_view(report: dict[str, Any], palette: Palette, how_to_settle: str) -> Iterator[RenderableType]:
    """Draws what `review --json` prints."""
    yield from _progress(report, palette)
    if disputes := report["disagreements"]:
        yield Text.assemble(
            (f"\n{counted(len(disputes), 'dispute')}", "bold"),
            (f"  {how_to_settle}", palette.muted),
        )
    for one in disputes[:_MOST_DISPUTES]:
        verdicts = (
            f"{name} {verdict}"
            + (f", {one['reasons'][name]}" if name in one["reasons"] else "")
            + (f" ({one['notes'][name]})" if name in one["notes"] else "")
            for name, verdict in one["verdicts"].items()
        )
        key = str(Key(one["id"], one["trial"]))
        yield Text.assemble((one_line(key), palette.gold), "  ", one_line("; ".join(verdicts), 600))
    if len(disputes) > _MOST_DISPUTES:
        yield Text(f"and {len(disputes) - _MOST_DISPUTES:,} more; --json lists them all", palette.muted)
    if fixed := report["second_look"]:
        yield _paragraph(f"Changed since a flag, and in need of a second look: {listed(fixed)}", palette.weak)
    is_outside_team = report["assignment"] and report["annotator"] not in report["assignment"]["annotators"]
    if (queue := report["queue"]) and not is_outside_team:
        words = f"{len(queue):,} left for {report['annotator']}, most urgent first: {listed(queue)}"
        yield _paragraph(words, palette.muted)


def _progress(report: dict[str, Any], palette: Palette) -> Iterator[RenderableType]:
    """The totals, each annotator's counts and the agreement."""
    done = report["tasks"] - report["unreviewed"]
    counts = ", ".join(f"{report[decision]:,} {decision}" for decision in DECISIONS)
    yield Text.assemble(
        bar(done / report["tasks"], 20, palette, palette.strong),
        f" {done:,} of {report['tasks']:,} reviewed: {counts}",
        f"; {report['settled']:,} settled" if report["settled"] else "",
    )
    if reasons := ", ".join(f"{count:,} {category}" for category, count in report["reasons"].items()):
        yield Text.assemble(("Reasons: ", palette.muted), one_line(reasons, 2000))
    if report["annotators"] or report["assignment"]:
        yield _annotators(report, palette)
    if report["assignment"] and (free := report["assignment"]["unassigned"]):
        words = f"Assigned to nobody: {listed(free)}. `review --assign` shares them out."
        yield _paragraph(words, palette.weak)
    if pairs := report["agreement"]["pairs"]:
        alpha = _measure(report["agreement"]["alpha"])
        yield Text.assemble(("\nAgreement on first verdicts", "bold"), f": Krippendorff's alpha {alpha}")
    for pair in pairs:
        yield _agreement(" and ".join(pair["annotators"]) + " agree", pair)
    if report["judges"]:
        yield Text("\nJudges against the annotators (completion ≥ 0.5 as verified)", "bold")
    for judge in report["judges"]:
        yield _agreement(f"{judge['name']} agrees", judge)


def _annotators(report: dict[str, Any], palette: Palette) -> Table:
    shares = report["assignment"]["annotators"] if report["assignment"] else {}
    kinds = (*DECISIONS, "stale")
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=f"not bold {palette.muted}")
    table.add_column("\nannotator")
    for header in (*kinds, *(("assigned", "left") if shares else ())):
        table.add_column(header, justify="right")
    for name in sorted({*report["annotators"], *shares}):
        counts = [report["annotators"].get(name, {}).get(kind, 0) for kind in kinds]
        counts += map(len, shares.get(name, {}).values())
        table.add_row(Text(one_line(name, 40)), *(f"{count:,}" for count in counts))
    return table


def _agreement(who: str, measures: dict[str, Any]) -> Text:
    share = f"{measures['agreed']:.0%} of {counted(measures['tasks'], 'task')}"
    return Text(f"{one_line(who)} on {share}; Cohen's kappa {_measure(measures['kappa'])}")


def _paragraph(words: str, style: str) -> Text:
    return Text("\n" + one_line(words, 600), style)


def _measure(value: float | None) -> str:
    return "undefined (no variation)" if value is None else f"{value:.2f}"
