"""What a gold record demands of an attempt. Without marks, that is its changes and its answer.

A native gold record spells the marks under the key `demands`, on a call and on the record:

    {"id": "7", "demands": {"reply_holds": ["1628"], "further_calls": "none"},
     "steps": [{"calls": [{"name": "search", "arguments": {"city": "Paris", "limit": 5},
                           "demands": {"accepted": {"/city": ["Paris, France"]},
                                       "optional_arguments": ["/limit"]}}]}]}

The settings set the same marks for every call of a tool, along with the tool's effect:

    [tools."maps/search"]
    effect = "reads"
    optional_arguments = ["/limit"]

Only the diagnosis reads the marks. The official metrics ignore them.
"""

import json
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from inspector.core.frozen_model import Check, FrozenModel, finite

KEY = "demands"

Effect = Literal["reads", "changes"]


def _as_pointer(text: str) -> str:
    return text if text.startswith("/") else f"/{text}"


Pointer = Annotated[str, Check(_as_pointer)]
"""A JSON Pointer into a call's arguments. `*` stands for any one key or index, and `limit` for `/limit`."""
_Box = Annotated[tuple[float, float, float, float], Check(lambda box: tuple(map(finite, box)))]


def _read_late(kind: str, written: Any) -> Any:
    if written == {} and kind == "arguments":
        return written
    from inspector.core.rules import READERS

    return READERS[kind].validate_python(written)


# So that a start without rules does not build their models.
if TYPE_CHECKING:
    from inspector.core.rules import Prices, Rule, ValueRule

    Rules = tuple[Rule, ...]
    ValueRules = dict[str, ValueRule]
    PriceTable = Prices | None
else:
    Rules, ValueRules, PriceTable = (
        Annotated[Any, Check(partial(_read_late, kind))] for kind in ("rules", "arguments", "prices")
    )


class _Marks(FrozenModel, frozen=True, forbid_unknown_fields=True):
    reads_numbers_as_text = True

    def spelled(self) -> dict[str, Any]:
        """The value of a record's `demands` key: only the marks that are set, so it is empty by default."""
        values, unmarked = msgspec.structs.asdict(self), type(self)()
        marks = {name: value for name, value in values.items() if value != getattr(unmarked, name)}
        spelled: dict[str, Any] = json.loads(json.dumps(marks, default=lambda rule: rule.spelled()))
        return spelled


class CallDemands(_Marks, frozen=True):
    """The ways in which a model may depart from one gold call, and still be right."""

    optional: bool = False
    """The call may be left out."""
    may_fail: bool = False
    """The call's failure is part of the case, and no defect of the gold."""
    accepted: dict[Pointer, tuple[Any, ...]] = {}
    """Values that are right too, at any depth. The gold's own value is always right."""
    accepted_arguments: tuple[dict[str, Any], ...] = ()
    """Whole sets of arguments that are right too, for values that are right only together."""
    arguments: ValueRules = {}
    """By JSON Pointer, a rule that decides in the place of the gold's value, which itself stays right."""
    optional_arguments: tuple[Pointer, ...] = ()
    """Values that may be left out. When the model passes one, it must be right."""
    unchecked: tuple[Pointer, ...] = ()
    """Values that may be anything, or be left out. `/*` leaves all arguments unchecked."""
    unordered: tuple[Pointer, ...] = ()
    """Lists whose items may come in any order."""
    inside: tuple[_Box, ...] = ()
    """Boxes `[x1, y1, x2, y2]` in the call's coordinates. A point in any is right, and any other wrong."""
    loose_text: bool = False
    """Strings are compared without letter case, spaces and the signs `,./-_*^`, and must then be equal."""
    no_other_arguments: bool = False
    """An argument that the gold call does not have is a mistake."""


class ToolSettings(CallDemands, frozen=True):
    """One `[tools.NAME]` table of the settings: marks for every gold call of the tool, and its effect."""

    effect: Effect | None = None


class TaskDemands(_Marks, frozen=True):
    """What a gold record demands of the attempt as a whole."""

    calls: Literal["all", "changes", "example"] | None = None
    """Which gold calls must be made. Without a mark: the changes, and the look-ups where nothing else shows
    that the job was done. `all`: the look-ups too. `changes`: never a look-up, as when a benchmark checks
    the final state of a database. `example`: the calls are one of several ways to reach the goal."""
    further_calls: Literal["lookups", "none", "any"] = "lookups"
    """Which calls the model may make beyond the gold's."""
    any_order: bool = False
    """The order of the calls does not count."""
    reply_holds: tuple[str, ...] = ()
    """Texts that the model must say in some turn. Letter case and thousands separators do not count."""
    accepted_replies: tuple[str, ...] = ()
    """Replies that are right too, beside the record's own."""
    short_answer: bool = False
    """The reply is one choice, number or phrase, and only the model's final answer is compared with it."""
    choices: dict[str, str] = {}
    """The options of a short answer, by letter. The record's reply is then the right letter."""
    effects: dict[str, Effect] = {}
    """Tools whose effect a person has corrected for this task."""
    accepted_attempts: tuple[dict[str, Any], ...] = ()
    """Other attempts that are right too, each as `{"steps": […], "final_reply": "…"}`. One must match."""
    rules: Rules = ()
    """Rules for this task, beside those of the settings."""


NO_CALL_MARKS = CallDemands()
NO_TASK_MARKS = TaskDemands()
