"""Edits the gold's values, calls and steps, with the lanes in view."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.attempt.rows import LaneRow
from inspector.core.errors import InputError
from inspector.core.jsontext import pointer
from inspector.core.trajectory import Call, Trajectory, label, place
from inspector.gold.edits import edit_operations, marks
from inspector.gold.edits.change import Revision, revise, written_call
from inspector.gold.edits.completion import argument_names, argument_values, image_names, skeleton
from inspector.gold.edits.edit_operations import ABSENT
from inspector.gold.json_style import typed_or_text
from inspector.gold.text.descriptions import describe_change
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.dialogs.value import ValueScreen
from inspector.tui.gold.field_list import EditHints, FieldList
from inspector.tui.gold.fields import CALL_KINDS, EditableField, field_revision
from inspector.tui.scoring.lanes import LanesView
from inspector.tui.widgets.full_screen import FullScreen
from inspector.tui.widgets.headings import TaskHeading
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.state_screen import ScreenKind, StateScreen

_EXAMPLE_TASKS = 10


class EditScreen(FullScreen):
    """The gold editor."""

    KIND = ScreenKind.EDITOR
    KEY_ORDER = ("change", "carry through", "save", "verify", "flag", "call", "undo", "fix")
    AUTO_FOCUS = "FieldList"
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("enter", "change", "edit.change", "Change the selected value", "change"),
        Binding(
            "right,l", "call(1)", "call", key_display="←→", tooltip="Select the next call", id="edit.next"
        ),
        Binding("left,h", "call(-1)", "previous call", show=False, id="edit.previous"),
        key_binding("equals_sign", "add", "edit.add", "Add an argument"),
        key_binding("d", "delete", "edit.delete", "Delete the selected value; on the tool, the call"),
        key_binding("c", "take", "edit.take", "Take the model's value"),
        key_binding("a", "accept", "edit.accept", "Accept another value too"),
        key_binding("O", "optional", "edit.optional", "Make it optional, or demanded"),
        key_binding("A", "add_call", "edit.add_call", "Add a call, in a new step"),
        key_binding("L", "duplicate", "edit.duplicate", "Add a call like the selected one, beside it"),
        palette_action("delete_call", "edit.delete_call", "Delete the call"),
        key_binding("C", "take_call", "edit.take_call", "Take the model's whole call"),
        key_binding("J", "move(1)", "edit.later", "Move the call to the next step"),
        key_binding("K", "move(-1)", "edit.earlier", "Move the call to the step before"),
        palette_action("split", "edit.split", "Start a new step at the call"),
        key_binding("S", "swap", "edit.swap", "Swap the call's step with the next"),
        key_binding("M", "merge", "edit.merge", "Merge the call's step with the next"),
        palette_action("delete_step", "edit.delete_step", "Delete the call's whole step"),
        Binding("escape,q", "dismiss", "back", key_display="esc", id="edit.close"),
    ]

    def body(self) -> ComposeResult:
        yield TaskHeading()
        yield (lanes := LanesView())
        lanes.can_focus = False
        yield FieldList()
        yield EditHints()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.state.compares or action not in ("take", "take_call")

    @property
    def _gold(self) -> Trajectory:
        return self.state.workspace.require_gold().trajectory(self.state.gold_key)

    @property
    def _field(self) -> EditableField:
        if not (field := self.query_one(FieldList).selected):
            raise InputError("the gold lacks this task.")
        return field

    def _call(self) -> tuple[int, str]:
        """The selected gold call's index and label."""
        if (index := self.state.cursor.gold) is None:
            raise InputError(
                "no gold call is selected. A adds one"
                + (", and C copies the model's." if self.state.compares else ".")
            )
        return index, label(self._gold, index)

    def action_call(self, by: int) -> None:
        self.query_one(LanesView).action_move(by)

    def action_change(self) -> None:
        field, state = self._field, self.state
        accept, schemas = self._setter(field), state.workspace.tool_schemas
        if field.kind in ("tool", "type"):
            types = {summary.type for summary in state.workspace.require_gold().summaries.values()}
            known = self._tools() if field.kind == "tool" else sorted(types)
            self.app.push_screen(
                PromptScreen(field.kind.capitalize(), accept, field.value, known, names=field.kind == "tool")
            )
            return
        choices = [field.model] if field.differs and field.model is not ABSENT else []
        if field.kind == "argument":
            choices += argument_values(schemas, self._gold, self._call()[0], field.path)
        elif field.kind == "image":
            choices += image_names(state.workspace.roots, self._gold)
        value = field.value if field.value is not ABSENT else field.model if field.path else {}
        self.app.push_screen(ValueScreen(field.title, accept, value, choices))

    def action_add(self) -> None:
        call = self._gold.calls[self._call()[0]]

        def accept(text: str) -> None:
            name, equals, written = (part.strip() for part in text.partition("="))
            if not (name and equals):
                raise InputError('write name=value, as in city=Oslo, days=3 or code="3".')
            setter(typed_or_text(written), (name,))

        setter, schemas = self._setter(EditableField("argument", ABSENT)), self.state.workspace.tool_schemas
        names = [f"{name}=" for name in argument_names(schemas, call, self._examples(call.name))]
        self.app.push_screen(PromptScreen("New argument, as name=value", accept, "", names, names=True))

    def action_delete(self) -> None:
        if (field := self._field).kind == "tool":
            self.action_delete_call()
        elif (field.path or field.kind == "result") and field.value is not ABSENT:
            self._setter(field)(ABSENT)
        else:
            raise InputError("select an argument to delete, or the tool to delete its call.")

    def action_take(self) -> None:
        if not (field := self._field).differs:
            raise InputError("the model has no other value here.")
        self._setter(field)(field.model)

    def action_accept(self) -> None:
        field, (index, name), cursor = self._field, self._call(), self.state.cursor
        if field.kind != "argument" or not field.path:
            raise InputError("select the argument that may have another value.")
        summary = f"accept another {field.name} in call {name}"
        if field.is_wrong and field.difference and cursor.model is not None:
            theirs = self.state.task.call("model", cursor.model).arguments
            mark(self, summary, partial(marks.accept_differences, index, [field.difference], theirs))
            return

        def accept(value: Any) -> None:
            mark(self, summary, partial(marks.accept_value, index, pointer(field.path), value))

        start = field.model if field.value is ABSENT else field.value
        self.app.push_screen(ValueScreen(f"Another right value of {field.name}", accept, start))

    def action_optional(self) -> None:
        field, (index, name) = self._field, self._call()
        if field.kind == "argument" and field.path and field.value is not ABSENT:
            optional, subject = not field.is_optional, f"{field.name} of call {name}"
            revision = partial(marks.set_argument_optional, index, pointer(field.path), optional)
        else:
            optional, subject = not self._gold.calls[index].demands.optional, f"call {name}"
            revision = partial(marks.set_call_optional, index, optional)
        mark(self, f"make {subject} {'optional' if optional else 'demanded'}", revision)

    def action_add_call(self) -> None:
        after = self.state.cursor.gold

        def accept(name: str) -> None:
            tool, schemas = name.strip(), self.state.workspace.tool_schemas
            call = Call(name=tool, arguments=skeleton(schemas, tool, self._examples(tool)))
            step = 0 if after is None else place(self._gold, after)[0] + 1
            self.state.revise(
                f"add {call.name}", partial(edit_operations.add_call, step, call), self._first_of(step)
            )

        self.app.push_screen(PromptScreen("The new call's tool", accept, "", self._tools(), names=True))

    def action_duplicate(self) -> None:
        index, name = self._call()
        revision = partial(edit_operations.duplicate_call, index)
        self.state.revise(f"add a call like {name}", revision, LaneRow(index + 1))

    def action_delete_call(self) -> None:
        index, name = self._call()
        self.state.revise(f"delete call {name}", partial(edit_operations.delete_call, index))

    def action_take_call(self) -> None:
        task, cursor = self.state.task, self.state.cursor
        if self.state.run is None or cursor.model is None:
            raise InputError("no model call is selected.")
        call = written_call(self.state.run, task.key, cursor.model)
        if cursor.gold is not None:
            self.state.revise(
                f"take call {self._call()[1]} from {task.run_name}",
                partial(edit_operations.replace_call, cursor.gold, call),
            )
            return
        above = [row.gold for row in task.rows[: task.row_of(cursor)] if row.gold is not None]
        step = place(self._gold, above[-1])[0] + 1 if above else 0
        self.state.revise(
            f"add {call.name} from {task.run_name}",
            partial(edit_operations.add_call, step, call),
            self._first_of(step),
        )

    def action_move(self, by: int) -> None:
        index, name = self._call()
        step = place(self._gold, index)[0]
        lands = self._first_of(step, 0) if by < 0 else self._first_of(step + 1, -1)
        self.state.revise(f"move call {name}", partial(edit_operations.move_call, index, step + by), lands)

    def action_split(self) -> None:
        index, name = self._call()
        self.state.revise(f"split at call {name}", partial(edit_operations.split_step, index))

    def action_swap(self) -> None:
        index = self._call()[0]
        step = place(self._gold, index)[0]
        lands = LaneRow(index + sum(len(one.calls) for one in self._gold.steps[step + 1 : step + 2]))
        self.state.revise(
            f"swap steps {step + 1} and {step + 2}", partial(edit_operations.swap_steps, step), lands
        )

    def action_merge(self) -> None:
        step = place(self._gold, self._call()[0])[0]
        self.state.revise(
            f"merge steps {step + 1} and {step + 2}", partial(edit_operations.merge_steps, step)
        )

    def action_delete_step(self) -> None:
        step = place(self._gold, self._call()[0])[0]
        self.state.revise(
            f"delete step {step + 1}", partial(edit_operations.delete_step, step), self._first_of(step)
        )

    def _first_of(self, step: int, offset: int = 0) -> LaneRow:
        return LaneRow(sum(len(one.calls) for one in self._gold.steps[:step]) + offset)

    def _tools(self) -> list[str]:
        used = {tool for overview in self.state.scores.overviews.values() for tool in overview.tools}
        return sorted(used | {*self.state.workspace.tool_schemas})

    def _examples(self, tool: str) -> list[Call]:
        """The tool's calls in a few tasks, which name its arguments where no schema does."""
        state = self.state
        keys = (key for key, one in state.scores.overviews.items() if tool in one.tools)
        sides = (state.workspace.sides(state.run, key) for key in islice(keys, _EXAMPLE_TASKS))
        return [
            call
            for both in sides
            for side in both.values()
            for call in side.calls
            if call.name == tool and call.arguments
        ]

    def _setter(self, field: EditableField) -> Callable[..., None]:
        """Bound to the record as it is now, so that a change on disk while one types is not overwritten."""
        gold, key = self.state.workspace.require_gold(), self.state.gold_key
        index, name = self._call() if field.kind in CALL_KINDS else (0, "")

        def set_to(value: Any, path: tuple[str | int, ...] = field.path) -> None:
            chosen = field._replace(path=path)
            summary = f"{'delete' if value is ABSENT else 'set'} {chosen.title}"
            revision = field_revision(chosen, index, value)
            self.state.apply(revise(gold, [key], f"{summary} of call {name}" if name else summary, revision))

        return set_to


def mark(screen: StateScreen, summary: str, revision: Revision) -> None:
    """Edits the open task's marks, and says what they allow now, since the lanes do not show that."""
    edit = revise(screen.state.workspace.require_gold(), [screen.state.gold_key], summary, revision)
    screen.state.apply(edit)
    words = "; ".join(describe_change(edit.changes[0])) if edit.changes else "the gold says so already"
    screen.say(f"{words[0].upper()}{words[1:]}.{' u undoes.' if edit.changes else ''}")
