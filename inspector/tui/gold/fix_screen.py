"""Offers a task's repairs together, each with what it would change."""

from collections.abc import Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from inspector.core.text.safe_text import counted, one_line
from inspector.gold.lint.finding import Fix, LintFinding
from inspector.gold.lint.fixing import fix_edit, joint_edit
from inspector.gold.text.descriptions import describe_change
from inspector.tui.dialogs.dialog import Dialog
from inspector.tui.notices import errors_shown, say

_MOST_FIXES = 50
_MOST_CHANGES = 6


class FixScreen(Dialog[None]):
    """Each finding's likeliest repair starts ticked. What the models suggest does not."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss"),
        Binding("space", "tick"),
        Binding("j", "in_box('cursor_down')"),
        Binding("k", "in_box('cursor_up')"),
    ]

    def __init__(self, findings: Sequence[LintFinding]) -> None:
        self._gold, self._key = self.state.workspace.require_gold(), self.state.gold_key
        offered = [(one, fix) for one in findings for fix in one.fixes if not fix.safe]
        # Two findings may have the same cure, which must not be applied twice.
        cures: dict[object, tuple[LintFinding, Fix, list[str]]] = {}
        for one, fix in sorted(offered, key=lambda both: both[1].kind == "suggestion")[:_MOST_FIXES]:
            for change in fix_edit(self._gold, self._key, fix).changes:
                cures.setdefault((one.call, change.after), (one, fix, describe_change(change)))
        self._fixes = list(cures.values())
        self._ticked = {
            n for n, (one, fix, _) in enumerate(self._fixes) if fix == one.fix and fix.kind == "repair"
        }
        self._list = OptionList(*map(self._entry, range(len(self._fixes))))
        super().__init__(
            self._list, f"Fix {self._key}", "space ticks · enter applies the ticked · esc cancels"
        )

    def action_tick(self) -> None:
        """A finding takes one fix."""
        if (at := self._list.highlighted) is not None:
            rivals = {n for n, (one, *_) in enumerate(self._fixes) if one is self._fixes[at][0]}
            self._ticked = (self._ticked - rivals) | ({at} - self._ticked)
            for n in rivals:
                self._list.replace_option_prompt_at_index(n, self._entry(n))

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        """With none ticked, enter applies the one that it is on."""
        chosen = [self._fixes[n][:2] for n in sorted(self._ticked or [message.option_index])]
        self.dismiss()
        with errors_shown(self.app):
            self.state.apply(joint_edit(self._gold, self._key, chosen))
            say(self.app, f"Made {counted(len(chosen), 'change')}. u undoes.")

    def _entry(self, n: int) -> Table:
        (one, fix, changes), muted = self._fixes[n], self.palette.muted
        source = "the models suggest it, and may all be wrong" if fix.kind == "suggestion" else one.rule
        entry = Table.grid(padding=(0, 1))
        entry.add_column(width=3)
        entry.add_column(overflow="fold")
        entry.add_row(
            Text("[x]" if n in self._ticked else "[ ]"),
            Text(one_line(f"{one.label} {fix.summary}".strip()), "bold"),
        )
        entry.add_row("", Text(one_line(f"{source}: {one.message}", 300), muted))
        more = [f"and {len(changes) - _MOST_CHANGES} more changes"] * (len(changes) > _MOST_CHANGES)
        for words in [*changes[:_MOST_CHANGES], *more]:
            entry.add_row("", Text(one_line(words, 300)))
        return entry
