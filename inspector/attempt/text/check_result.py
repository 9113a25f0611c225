"""The outcome of a trial's check, with the check's output and what the trial changed."""

from rich.text import Text

from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import counted, one_line, visible
from inspector.formats.check_result import CheckResult


def check_view(check: CheckResult, palette: Palette) -> Text:
    looks = {"passed": (signs.RIGHT, palette.strong), "failed": (signs.WRONG, palette.bad)}
    sign, colour = looks.get(check.word, (signs.NOT_COUNTED, palette.weak))
    head = Text.assemble((f"{sign} {check.word}", f"bold {colour}"))
    if check.changes is not None:
        head.append(f" · {counted(len(check.changes), 'change')}", palette.muted)
    lines = [head, *(Text(line) for text in (check.harness_error, check.output) for line in _lines(text))]
    colours = {"+": palette.strong, "-": palette.bad}
    for change in check.changes or ():
        lines.append(Text(one_line(change.title, 1000), f"bold {palette.step}"))
        lines += [Text(f"  {line}", colours.get(line[:1], palette.muted)) for line in _lines(change.diff)]
    return Text("\n", overflow="fold").join(lines)


def _lines(text: str) -> list[str]:
    return visible(text).split("\n") if text else []
