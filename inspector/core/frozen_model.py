"""The base of frozen values, and how they are read from files.

msgspec reads what is plainly written. pydantic takes longer to import than a small run takes to diagnose, so
it gets only what msgspec refuses: it converts near misses, such as "yes" for true, and words the errors.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, ClassVar, NamedTuple, Self, Union, get_args, get_origin

import msgspec


class FieldError(ValueError):
    """A value that does not fit its field. `kind` is pydantic's type of error, such as `missing`."""

    def __init__(self, message: str, path: tuple[str | int, ...] = (), kind: str = "value_error") -> None:
        super().__init__(message)
        self.message, self.path, self.kind = message, path, kind

    def __str__(self) -> str:
        return f"`{'.'.join(map(str, self.path))}`: {self.message}" if self.path else self.message


class Check(NamedTuple):
    """What `read` demands of an `Annotated` value. A function returns what to keep, or raises ValueError."""

    after: Callable[[Any], Any] = lambda value: value
    before: Callable[[Any], Any] = lambda written: written
    ge: float | None = None
    gt: float | None = None
    le: float | None = None
    min_length: int | None = None


def finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError("Input should be a finite number")
    return number


Share = Annotated[float, Check(ge=0, le=1)]


class FrozenModel(msgspec.Struct, frozen=True, repr_omit_defaults=True):
    """A frozen value. `read` validates, and the constructor does not."""

    unwritten: ClassVar[tuple[str, ...]] = ()
    """The fields that no file may set."""
    reads_numbers_as_text: ClassVar[bool] = False

    @classmethod
    def read(cls, written: Any) -> Self:
        """From parsed JSON or TOML. Raises FieldError."""
        if isinstance(written, dict) and _checked_fields(cls).isdisjoint(written):
            with suppress(msgspec.ValidationError, UnicodeError):
                return msgspec.convert(written, cls)
        given, fields = _converted(dict, written), written_fields(cls)
        values = {
            name: _read(field.type, given[name], cls.reads_numbers_as_text, name)
            for name, field in fields.items()
            if name in given
        }
        # A misspelt key is also a missing one, and the spelling is the cause.
        if cls.__struct_config__.forbid_unknown_fields and (unknown := [n for n in given if n not in fields]):
            raise FieldError("Extra inputs are not permitted", (unknown[0],), "extra_forbidden")
        if missing := [name for name, field in fields.items() if field.required and name not in given]:
            raise FieldError("Field required", (missing[0],), "missing")
        return cls(**values)

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields


@cache
def written_fields(model: type[FrozenModel]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(model) if field.name not in model.unwritten}


@cache
def _checked_fields(model: type[FrozenModel]) -> frozenset[str]:
    """The fields that msgspec alone would let pass unchecked."""
    checked = (name for name, field in written_fields(model).items() if not _is_plain(field.type))
    return frozenset([*checked, *model.unwritten])


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, FrozenModel)


def _is_plain(kind: Any) -> bool:
    return not (isinstance(kind, Check) or _is_model(kind)) and all(map(_is_plain, get_args(kind)))


def _read(kind: Any, written: Any, as_text: bool, *place: str | int) -> Any:
    """The value of this type. `place` is where it stands in its holder."""
    origin, parts = get_origin(kind), get_args(kind)
    try:
        if _is_model(kind):
            return kind.read(written)
        if _is_plain(kind):
            return _converted(kind, written, as_text)
        if origin is Annotated:
            return parts[1].after(_converted(parts[0], parts[1].before(written), as_text, parts[1]))
        if origin in (Union, UnionType):
            return None if written is None else _read(parts[0], written, as_text)
        if origin is dict:
            items = _converted(dict, written).items()
            return {_read(parts[0], k, as_text): _read(parts[1], one, as_text, k) for k, one in items}
        return origin(_read(parts[0], one, as_text, n) for n, one in enumerate(_converted(origin, written)))
    except ValueError as error:
        fault = _as_field_error(error)
        raise FieldError(fault.message, (*place, *fault.path), fault.kind) from None


def _converted(kind: Any, written: Any, as_text: bool = False, check: Check | None = None) -> Any:
    limits = {name: getattr(check, name, None) for name in ("ge", "gt", "le", "min_length")}
    with suppress(msgspec.ValidationError, UnicodeError):
        limited = Annotated[kind, msgspec.Meta(**limits)] if check else kind
        return msgspec.convert(written, limited, dec_hook=lambda _, text: Path(text))
    try:
        return _lenient_reader(kind, as_text, **limits)(written)
    except ValueError as error:
        raise _as_field_error(error) from None


@cache
def _lenient_reader(kind: Any, as_text: bool, **limits: Any) -> Callable[[Any], Any]:
    from pydantic import Field, TypeAdapter

    limited: Any = Annotated[kind, Field(**limits)]
    return TypeAdapter(limited, config={"coerce_numbers_to_str": as_text}).validate_python


def _as_field_error(error: ValueError) -> FieldError:
    """A check may itself use pydantic."""
    if hasattr(error, "errors"):
        fault = min(error.errors(), key=lambda one: one["type"] == "missing")
        return FieldError(fault["msg"], fault["loc"], fault["type"])
    return error if isinstance(error, FieldError) else FieldError(str(error))
