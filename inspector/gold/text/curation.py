"""A candidate's raw calls beside what curation made of them."""

from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import label, short_name
from inspector.facts.failures import has_failed
from inspector.gold.curation import Curation, CurationChange, curated_layout
from inspector.workspace.argument_summary import argument_summary


def curation_heading(curation: Curation, palette: Palette) -> Text:
    verdict = ("solved", palette.strong) if curation.solved else ("not solved", palette.bad)
    return Text.assemble(
        (one_line(curation.label), f"bold {palette.weak}"),
        (one_line(f" by {curation.judge}: "), palette.muted),
        verdict,
        f". {one_line(curation.reason)}",
    )


def change_line(number: int, change: CurationChange, palette: Palette) -> Text:
    line = Text.assemble(
        (f"{number} ", palette.muted),
        ("[taken]  ", palette.strong) if change.taken else ("[refused]", palette.bad),
        (f" {one_line(change.title, 60)}  ", "bold"),
        (f"{one_line(change.objection)}. Proposed as: " if change.objection else "", palette.weak),
    )
    return line.append(one_line(change.reason))


def raw_against_curated(curation: Curation, width: int, palette: Palette) -> list[Text]:
    raw, left = curation.raw, max(20, width - 16)
    step_of = {index: n for n, step in enumerate(curated_layout(raw, curation.changes), 1) for index in step}
    lines = [
        Text.assemble(fitted("raw", left, f"bold {palette.model}"), ("  curated", f"bold {palette.gold}"))
    ]
    for index, call in enumerate(raw.calls):
        words = Text.assemble(
            (f"{label(raw, index):<4}", palette.model),
            (f"{one_line(short_name(call.name), 30)} ", "bold"),
            ("failed " if has_failed(call) else "", palette.bad),
            argument_summary(call.arguments, {}, False, palette),
        )
        fate = (f"→ step {step_of[index]}", palette.gold) if index in step_of else ("✗ dropped", palette.bad)
        lines.append(Text.assemble(fitted(words, left), "  ", fate))
    return lines
