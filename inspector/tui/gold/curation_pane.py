"""The Curation tab of a gold candidate."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from inspector.attempt.text.argument_summary import argument_summary
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import label, short_name
from inspector.facts.failures import has_failed
from inspector.gold.curation import Curation, curated_layout, curation_of, set_taken
from inspector.gold.text.curation import change_line, curation_heading
from inspector.tui.state.app_state import AppState, Changed
from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.line_list import ItemList
from inspector.tui.widgets.tabs import Tab
from inspector.workspace.gold_discovery import holds_candidates


class CurationList(ItemList[Text]):
    """The verdict, the changes, and the raw calls with what became of each."""

    FOLLOWS = Changed.TASK
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("space,enter", "switch", "curation.switch", "Take or refuse the change", "take or refuse")
    ]

    _curation: Curation | None = None
    _shown: object = None

    def redraw(self, changed: Changed) -> None:
        state = self.state
        record = state.workspace.records(None, state.task.key).get("gold", {})
        self._curation = curation_of(record)
        if self._shown != state.task.key:
            self._shown, self._at = state.task.key, 1
        self.on_resize()

    def on_resize(self) -> None:
        curation, palette = self._curation, self.palette
        self.items = (
            []
            if curation is None
            else [
                curation_heading(curation, palette),
                *(change_line(number, change, palette) for number, change in enumerate(curation.changes, 1)),
                Text(
                    "enter comes here, and space takes or refuses a change"
                    if curation.changes
                    else "No change was proposed.",
                    palette.muted,
                ),
                *_raw_against_curated(curation, self.size.width - 2, palette),
            ]
        )
        self.measure()

    def when_empty(self) -> str:
        return "This task was not made by `m3inspect curate`."

    def line(self, n: int, width: int) -> Text:
        return self.marked(self.items[n], n, width)

    def action_switch(self) -> None:
        if self._curation and 0 < self._at <= len(self._curation.changes):
            change = self._curation.changes[self._at - 1]
            summary = f"{'refuse' if change.taken else 'take'}: {change.title}"
            self.state.revise(summary, partial(set_taken, self._at, not change.taken))


def _has_candidates(state: AppState) -> bool:
    return state.workspace.gold is not None and holds_candidates(state.workspace.gold)


CURATION_TAB = Tab("Curation", CurationList, applies=_has_candidates, opens_first=_has_candidates)


def _raw_against_curated(curation: Curation, width: int, palette: Palette) -> list[Text]:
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
