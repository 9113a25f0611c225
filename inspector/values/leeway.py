"""What is known about a pair of calls that makes some differences between their arguments harmless."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from inspector.core.demands import NO_CALL_MARKS, CallDemands, Effect
from inspector.core.jsontext import Path, pointer


@dataclass(frozen=True)
class Leeway:
    """The allowances for one pair of calls, which the diagnosis fills in. By default there are none."""

    demands: CallDemands = NO_CALL_MARKS
    effect: Effect | None = None
    schema: Mapping[str, Any] = field(default_factory=dict)
    """The tool's input schema, for its defaults."""
    question: str = ""
    free: frozenset[Path] = frozenset()
    """Places where the model may choose its own name."""
    renamed: Mapping[Path, Any] = field(default_factory=dict)
    """What the model must pass in a place, because it chose or was handed another name earlier."""
    results_agree: bool = False
    restates: Callable[[Path], bool] = lambda path: False
    """Whether a value of the model's only repeats what a look-up said of the record that holds it."""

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
