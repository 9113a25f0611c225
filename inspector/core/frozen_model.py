"""The base of frozen values that are read from files.

msgspec reads what is plainly written. pydantic, which takes longer to import than a small run takes to
diagnose, is loaded only for the rest: it runs the checks, converts near misses and words the errors.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, get_args

import msgspec

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler, TypeAdapter
    from pydantic_core import CoreSchema, ErrorDetails


class FieldError(ValueError):
    """A value that does not fit its field. `kind` is pydantic's type of error, such as `missing`."""

    def __init__(self, fault: "ErrorDetails") -> None:
        self.path, self.kind, self.message = fault["loc"], fault["type"], fault["msg"]
        if isinstance(inner := fault.get("ctx", {}).get("error"), FieldError):
            self.path, self.kind, self.message = (*self.path, *inner.path), inner.kind, inner.message
        super().__init__(f"`{'.'.join(map(str, self.path))}`: {self.message}")


class Check:
    """What `read` demands of an `Annotated` field: limits as in pydantic's `Field`, or a function.

    The function returns the value to keep, or raises ValueError. `before` gets the value as it is written.
    """

    def __init__(
        self,
        after: Callable[[Any], Any] | None = None,
        before: Callable[[Any], Any] | None = None,
        **limits: Any,
    ) -> None:
        self._after, self._before, self._limits = after, before, limits

    def __get_pydantic_core_schema__(self, kind: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        from pydantic import AfterValidator, BeforeValidator, Field

        check = AfterValidator(self._after) if self._after else self._before and BeforeValidator(self._before)
        return handler.generate_schema(Annotated[kind, check or Field(**self._limits)])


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
        from pydantic import ValidationError

        try:
            value: Self = _adapter(cls).validate_python(written)
        except ValidationError as error:
            # A misspelt key is also a missing one, and the spelling is the cause.
            fault = min(error.errors(), key=lambda one: one["type"] == "missing")
            raise FieldError(fault) from None
        return value

    @classmethod
    def written_fields(cls) -> list[msgspec.structs.FieldInfo]:
        return [field for field in msgspec.structs.fields(cls) if field.name not in cls.unwritten]

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    @classmethod
    def __get_pydantic_core_schema__(cls, kind: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        from pydantic_core import core_schema

        fields = {
            field.name: core_schema.typed_dict_field(
                handler.generate_schema(field.type), required=field.required
            )
            for field in cls.written_fields()
        }
        table = core_schema.typed_dict_schema(
            fields,
            extra_behavior="forbid" if cls.__struct_config__.forbid_unknown_fields else "ignore",
            config={"coerce_numbers_to_str": cls.reads_numbers_as_text},
        )
        return core_schema.no_info_after_validator_function(lambda given: cls(**given), table)


@cache
def _adapter(model: type[FrozenModel]) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(model)


@cache
def _checked_fields(model: type[FrozenModel]) -> frozenset[str]:
    """The fields that msgspec would let pass unchecked."""
    return frozenset(
        [*model.unwritten, *(one.name for one in model.written_fields() if _has_check(one.type))]
    )


def _has_check(kind: Any) -> bool:
    if isinstance(kind, type) and issubclass(kind, FrozenModel):
        return bool(_checked_fields(kind))
    return isinstance(kind, Check) or any(map(_has_check, get_args(kind)))
