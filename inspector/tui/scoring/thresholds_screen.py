"""Adjusts the thresholds while the screen behind follows."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import Static

from inspector.align.alignment import Thresholds
from inspector.core.text.safe_text import fraction
from inspector.tui.dialogs.dialog import Dialog

_TRACK = 41


class ThresholdsScreen(Dialog[None]):
    """One threshold pushes the other along, so that weak never passes strong."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l,right", "adjust(1)"),
        Binding("h,left", "adjust(-1)"),
        Binding("shift+right", "adjust(5)"),
        Binding("shift+left", "adjust(-5)"),
        Binding("j,k,up,down", "switch"),
        Binding("0", "reset"),
        Binding("escape,enter,q", "dismiss"),
    ]
    _chosen = "weak"

    def __init__(self) -> None:
        keys = "←→ .01 · shift .05 · ↑↓ other · 0 the paper's · esc closes"
        super().__init__(Static(self._sliders()), "Thresholds", keys)

    def action_adjust(self, hundredths: int) -> None:
        now = self.state.thresholds
        value = round(max(0.0, min(1.0, getattr(now, self._chosen) + hundredths / 100)), 4)
        weak = value if self._chosen == "weak" else min(now.weak, value)
        self._set(Thresholds(weak, value if self._chosen == "strong" else max(now.strong, value)))

    def action_switch(self) -> None:
        self._chosen = "strong" if self._chosen == "weak" else "weak"
        self.query_one(Static).update(self._sliders())

    def action_reset(self) -> None:
        self._set(Thresholds())

    def _set(self, thresholds: Thresholds) -> None:
        self.state.set_thresholds(thresholds)
        self.query_one(Static).update(self._sliders())

    def _sliders(self) -> Text:
        palette, lines = self.palette, []
        for name, colour in (("weak", palette.weak), ("strong", palette.strong)):
            value = getattr(self.state.thresholds, name)
            at = round(value * (_TRACK - 1))
            lines.append(
                Text.assemble(
                    (
                        f"{'▸' if name == self._chosen else ' '} {name:<6} ≥ {fraction(value)}  ",
                        "bold" if name == self._chosen else "",
                    ),
                    ("─" * at, palette.faint),
                    ("●" + "━" * (_TRACK - 1 - at), colour),
                )
            )
        return Text("\n").join(lines)
