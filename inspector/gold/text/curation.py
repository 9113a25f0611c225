"""The judge's verdict on a candidate, and the changes that it proposed."""

from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line
from inspector.gold.curation import Curation, CurationChange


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
