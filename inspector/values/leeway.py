"""What is known about a pair of calls that decides what a difference between their arguments means."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from inspector.core.demands import NO_CALL_MARKS, CallDemands, Effect
from inspector.core.frozen_model import FrozenModel
from inspector.core.jsontext import Path, pointer
from inspector.values.geometry import Shape
from inspector.values.reasons import Comparison


class Leeway(FrozenModel, frozen=True):
    """What the diagnosis knows of one pair of calls. By default that is nothing."""

    demands: CallDemands = NO_CALL_MARKS
    effect: Effect | None = None
    schema: Mapping[str, Any] = {}
    """The tool's input schema, for its defaults."""
    request: str = ""
    """All that the user said."""
    user_gave: Callable[[Any], bool] = lambda value: False
    result_gave: Callable[[Any], bool] = lambda value: False
    shows_sources: bool = False
    """Whether the record shows all that the gold's values can have come from. A value from an image, or
    from a result that was not kept, is given although it is found nowhere."""
    free: frozenset[Path] = frozenset()
    """Places where the model may choose its own name."""
    maybe_free: frozenset[Path] = frozenset()
    """Places where the model's own name or id may stand for the gold's, though nothing shows that."""
    renamed: Mapping[Path, Any] = {}
    """What the model must pass in a place, because it chose or was handed another name earlier."""
    images: frozenset[str] = frozenset()
    """The file names of the task's own images, which lie in another folder on each machine."""
    shared_result: str = ""
    """The data that both calls returned, if they are look-ups."""
    changes_other_rows: bool = False
    """Whether both results count the rows that were changed, and the counts differ."""
    restates: Callable[[Path], bool] = lambda path: False
    """Whether a value of the model's only sets a record's field to what a look-up gave for it."""
    has_worked: bool = False
    """Whether the model's call has a result that is no error."""
    on_screen: Callable[[Shape, Shape], Comparison | None] | None = None
    """Compares a shape of the gold's with the model's, on the images that the calls were made on."""

    def gave(self, value: Any) -> bool:
        return self.user_gave(value) or self.result_gave(value)

    def is_fixed(self, value: Any) -> bool:
        """Whether the model was not free to pick another value than this one of the gold's."""
        return not self.shows_sources or self.gave(value)

    def schema_at(self, path: Path) -> Mapping[str, Any]:
        schema: Any = self.schema
        for part in path:
            holder = schema.get("items" if isinstance(part, int) else "properties")
            schema = holder.get(part) if isinstance(part, str) and isinstance(holder, dict) else holder
            if not isinstance(schema, dict):
                return {}
        return dict(schema)


def accepted_at(demands: CallDemands, path: Path) -> list[Any]:
    """The values that are right at the path, besides the gold's own."""
    return [value for mark, values in demands.accepted.items() if is_marked(path, [mark]) for value in values]


def is_marked(path: Path, marks: Iterable[str]) -> bool:
    """Whether one of the JSON Pointers names the path. `*` in one stands for any key or index."""
    for mark in marks:
        wanted, parts = mark.split("/"), pointer(path).split("/")
        if len(wanted) == len(parts) and all(a in ("*", b) for a, b in zip(wanted, parts, strict=True)):
            return True
    return False
