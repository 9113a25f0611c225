"""The rules that an agent must keep, as the settings and a gold record spell them.

The module is imported only where a rule is set, because building its models takes time.
"""

import math
import re
from functools import cached_property
from typing import Annotated, Any, Self

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    StringConstraints,
    TypeAdapter,
    model_validator,
)

_MOST_REPEATS = 10_000


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _checked_pattern(pattern: str) -> str:
    # Compiling writes counted repeats out, and has no time limit.
    counts = re.findall(r"([)}\s]?)\{(\d+)", pattern)
    groups = math.prod(int(n) or 1 for after_group, n in counts if after_group)
    if groups * max([1, *(int(n) for after_group, n in counts if not after_group)]) > _MOST_REPEATS:
        raise ValueError(f"should repeat a part at most {_MOST_REPEATS:,} times")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"is no regular expression: {error}") from None
    return pattern


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Texts = Annotated[tuple[_Text, ...], BeforeValidator(_as_list)]
_Pointer = Annotated[_Text, AfterValidator(lambda text: f"/{text.removeprefix('/')}")]
_Pattern = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_checked_pattern)]
_Amount = Annotated[FiniteFloat, Field(ge=0)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def spelled(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class ValueRule(_Part):
    """What one argument must be. All that is set must hold. A bare value or a list stands for `one_of`."""

    one_of: tuple[str | bool | int | FiniteFloat | None, ...] = ()
    pattern: _Pattern | None = None
    contains: _Texts = ()
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None
    near: FiniteFloat | None = None
    """What `within` counts from. On a gold call, the default is the gold's own value."""
    within: _Amount | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, given: Any) -> Any:
        return given if isinstance(given, dict | cls) else {"one_of": _as_list(given)}

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if not self.spelled() or (self.near is not None and self.within is None):
            raise ValueError("needs `one_of`, `pattern`, `contains`, `min`, `max` or `within`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has a `min` above its `max`")
        return self


class Ceilings(_Part):
    """The most that one attempt may take. `facts.usage` says what each counts."""

    calls: _Amount | None = None
    turns: _Amount | None = None
    messages: _Amount | None = None
    tokens: _Amount | None = None
    input_tokens: _Amount | None = None
    output_tokens: _Amount | None = None
    cost: _Amount | None = None
    seconds: _Amount | None = None


class Prices(_Part):
    """The `[prices]` table: US dollars for a million tokens."""

    input: _Amount
    output: _Amount


class Rule(_Part):
    """One `[[rules]]` table of the settings, or one item of a gold record's `demands.rules`."""

    name: str = ""
    tool: _Texts = ()
    where: dict[_Pointer, ValueRule] = {}
    """Limits the rule to the calls with such arguments."""
    never: bool = False
    at_most: Annotated[int, Field(ge=0, strict=True)] | None = None
    after: _Texts = ()
    """A call of one of these tools must have worked in an earlier step."""
    same: Annotated[tuple[_Pointer, ...], BeforeValidator(_as_list)] = ()
    """The arguments that name the record, which that earlier call must be on too."""
    arguments: dict[_Pointer, ValueRule] = {}
    ceiling: Ceilings | None = None
    sentence: Annotated[_Text, Field(max_length=2000)] | None = None

    @cached_property
    def subject(self) -> dict[str, Any]:
        """What the rule demands, for the subject of a question. Its name changes nothing."""
        return {key: value for key, value in self.spelled().items() if key != "name"}

    @model_validator(mode="after")
    def _demands_something(self) -> Self:
        on_calls = bool(self.never or self.at_most is not None or self.after or self.arguments)
        if on_calls + bool(self.ceiling and self.ceiling.spelled()) + bool(self.sentence) != 1:
            raise ValueError(
                "should have one of: a `tool` with `never = true`, `at_most`, `after` or `arguments`; "
                "a `ceiling`; a `sentence`"
            )
        if on_calls and not self.tool:
            raise ValueError('needs a `tool`, which may be "*"')
        if not on_calls and (self.tool or self.where):
            raise ValueError("is about the whole attempt, so it takes no `tool` or `where`")
        if self.same and not self.after:
            raise ValueError("has `same`, which needs `after`")
        if any(
            o.within is not None and o.near is None for o in (*self.where.values(), *self.arguments.values())
        ):
            raise ValueError(
                "has `within`, which needs `near` here. Under [tools.NAME] it counts from the gold"
            )
        return self


READERS: dict[str, TypeAdapter[Any]] = {
    "rules": TypeAdapter(tuple[Rule, ...]),
    "arguments": TypeAdapter(dict[_Pointer, ValueRule]),
    "prices": TypeAdapter(Prices),
}
