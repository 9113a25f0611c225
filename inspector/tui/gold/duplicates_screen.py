"""The records of a duplicated id, to keep one."""

from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from inspector.attempt.open_task import OpenTask
from inspector.attempt.text.lanes import Lanes
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Key
from inspector.formats.native import m3bench
from inspector.gold.edits.change import keep_one
from inspector.gold.text.changes import diff_lines
from inspector.tui.dialogs.preview import PreviewScreen


class DuplicatesScreen(PreviewScreen):
    """The differences between a duplicated id's records, of which one is to be kept."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(str(number), f"keep({number})", f"keep record {number}") for number in range(1, 10)
    ]

    def __init__(self, key: Key) -> None:
        super().__init__()
        self._key, self._gold = key, self.state.workspace.require_gold()
        self._entries = self._gold.entries_of(key)

    def on_resize(self) -> None:
        gold, palette, width = self._gold, self.palette, self.size.width - 5
        parts: list[RenderableType] = []
        for number, entry in enumerate(self._entries, 1):
            own = m3bench.to_trajectory(gold.parse(entry), self._key.id)
            lanes = Lanes(OpenTask(self._key, {"gold": own}, ""), palette)
            scored = ", which is scored" if number == len(self._entries) else ""
            parts += [Text(f"Record {number}, at line {entry.span.line}{scored}", f"bold {palette.gold}")]
            parts += [
                Text(one_line(own.question)),
                *(lanes.line(n, width) for n in range(len(own.calls))),
                "",
            ]
        for number, entry in enumerate(self._entries[1:], 2):
            parts.append(Text(f"From record 1 to record {number}", f"bold {palette.gold}"))
            parts += list(diff_lines(gold.data(self._entries[0]), gold.data(entry), palette)) or [
                "No difference."
            ]
        self.show(f"{self._key} has {len(self._entries)} records", parts)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "keep" or parameters[0] in range(len(self._entries) + 1)

    def action_keep(self, number: int) -> None:
        self.state.apply(keep_one(self._gold, self._key, number))
        self.dismiss()
