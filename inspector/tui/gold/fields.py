"""What can be edited of a gold call and its task, a line each."""

from functools import partial
from typing import Any, Literal, NamedTuple

from rich.cells import cell_len
from rich.text import Text

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.core.jsontext import Path, leaves, pointer
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted, value_text
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call
from inspector.formats.native.m3bench import as_text
from inspector.gold.edits import edit_operations, marks
from inspector.gold.edits.change import Record, Revision
from inspector.gold.edits.edit_operations import ABSENT
from inspector.values.differences import Difference
from inspector.values.leeway import is_marked

_SAME: Any = object()
_OPTIONAL = "optional "

FieldKind = Literal["tool", "argument", "accepted", "result", "question", "final_reply", "type", "image"]
CALL_KINDS = ("tool", "argument", "accepted", "result")


class EditableField(NamedTuple):
    """One line of the editor: a value of the gold, and the model's where it differs. Either may be ABSENT."""

    kind: FieldKind
    value: Any
    path: Path = ()
    """An argument's place. For an accepted value, its JSON Pointer as the only part."""
    model: Any = _SAME
    difference: Difference | None = None
    is_optional: bool = False

    @property
    def name(self) -> str:
        if self.kind == "argument":
            return pointer(self.path)[1:] or "(arguments)"
        if self.kind == "accepted":
            return f"{str(self.path[0])[1:]} (or)"
        return "(reply)" if self.kind == "final_reply" else f"({self.kind})"

    @property
    def title(self) -> str:
        """The name without the brackets that set it apart from arguments."""
        return self.name if self.path else self.name.strip("()")

    @property
    def differs(self) -> bool:
        return self.model is not _SAME

    @property
    def is_wrong(self) -> bool:
        """Whether the model's value counts against it, or may."""
        return (
            self.differs and self.kind in CALL_KINDS and not (self.difference and self.difference.is_harmless)
        )


def fields_of(task: OpenTask, cursor: LaneRow) -> list[EditableField]:
    gold, model = task.sides["gold"], task.sides.get("model")
    fields = []
    if cursor.gold is not None:
        call = gold.calls[cursor.gold]
        tool = call.name if cursor.model is None else task.call("model", cursor.model).name
        fields = [
            EditableField(
                "tool", call.name, (), _SAME if tool == call.name else tool, None, call.demands.optional
            ),
            *_argument_fields(call, task.differences(cursor) or ()),
            *(
                EditableField("accepted", value, (place,))
                for place, values in call.demands.accepted.items()
                for value in values
            ),
            EditableField("argument", ABSENT if call.arguments is None else call.arguments),
            *([] if call.result is None else [EditableField("result", call.result)]),
        ]
    reply = model.final_reply if model and model.final_reply not in ("", gold.final_reply) else _SAME
    return [
        *fields,
        EditableField("type", gold.type),
        EditableField("image", list(gold.images) if len(gold.images) > 1 else "".join(gold.images)),
        EditableField("question", gold.question),
        EditableField("final_reply", gold.final_reply, (), reply),
    ]


def _argument_fields(call: Call, found: tuple[Difference, ...]) -> list[EditableField]:
    """Each of the gold's values, then the parts that differ as a whole, then what only the model passes."""
    differing = {one.path: one for one in found if one.gold_path}
    values = dict(leaves(call.arguments)) if call.arguments else {}
    fields = []
    for path, value in (values | {path: one.gold for path, one in differing.items()}).items():
        one = differing.get(path)
        theirs = (
            _SAME if one is None else ABSENT if one.model_path is None or one.kind == "renamed" else one.model
        )
        is_optional = is_marked(path, call.demands.optional_arguments)
        fields.append(EditableField("argument", value, path, theirs, one, is_optional))
    return fields + [
        EditableField("argument", ABSENT, one.model_path, one.model, one)
        for one in found
        if one.model_path and (one.gold_path is None or one.kind == "renamed")
    ]


def field_revision(field: EditableField, index: int, value: Any) -> Revision:
    """Gives the field a value, or deletes it for ABSENT. `index` is the call's."""

    def replace_accepted(record: Record) -> Record:
        marks.withdraw_value(index, str(field.path[0]), field.value, record)
        return record if value is ABSENT else marks.accept_value(index, str(field.path[0]), value, record)

    match field.kind:
        case "tool":
            return partial(edit_operations.set_tool, index, value)
        case "argument":
            return partial(edit_operations.set_argument, index, field.path, value)
        case "accepted":
            return replace_accepted
        case "result":
            return partial(
                edit_operations.set_result, index, value if value is ABSENT else as_text(value), None
            )
        case "image":
            return partial(edit_operations.set_images, value)
    return partial(edit_operations.set_field, field.kind, value)


def field_line(
    field: EditableField, name_width: int, gold_width: int, is_linted: bool, palette: Palette
) -> Text:
    """The name and the gold's value. Where the model's differs, it follows after `gold_width` cells."""
    is_argument = field.kind == "argument" and field.path
    style = f"bold {palette.bad}" if is_linted else "bold" if is_argument else palette.muted
    name = fitted(one_line(field.name), name_width, style).append("  ")
    ours, theirs = _from_first_difference(field, gold_width)
    value = Text(_OPTIONAL if field.is_optional else "", f"italic {palette.weak}")
    is_whole = field.kind == "argument" and not field.path
    value = Text.assemble(value, _value(ours, palette.muted if is_whole else palette.text, palette))
    if not field.differs:
        return Text.assemble(name, value)
    model = _value(theirs, palette.model if field.is_wrong else palette.muted, palette)
    return Text.assemble(name, fitted(value, gold_width), " ", model)


def value_width(field: EditableField) -> int:
    return cell_len(_OPTIONAL * field.is_optional + _text(field.value))


def _from_first_difference(field: EditableField, width: int) -> tuple[Any, Any]:
    """Two texts that are alike as far as there is room are shown from just before they differ."""
    ours, theirs = field.value, field.model
    if isinstance(ours, str) and isinstance(theirs, str):
        alike = next(
            (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b),
            min(len(ours), len(theirs)),
        )
        if alike > width - 4 and len(ours) > width - 2:
            return f"…{ours[alike - width // 3 :]}", f"…{theirs[alike - width // 3 :]}"
    return ours, theirs


def _text(value: Any) -> str:
    return "absent" if value is ABSENT else one_line(value_text(value), 400)


def _value(value: Any, style: str, palette: Palette) -> Text:
    return Text(_text(value), f"italic {palette.muted}" if value is ABSENT else style)
