"""What a person may want to type: tools, argument names and values."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from inspector.core.jsontext import Path
from inspector.core.schemas import Schemas
from inspector.core.trajectory import Call, Trajectory, file_name
from inspector.facts.resource_graph import ResourceGraph, is_image
from inspector.images.roots import Roots

_EMPTY: dict[str, Any] = {"integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


def argument_names(schemas: Schemas, call: Call, examples: Sequence[Call]) -> list[str]:
    """The names in the tool's schema, or in other calls of it, that the call does not pass yet."""
    used = Counter(name for one in examples for name in _arguments(one))
    names = [*_properties(schemas, call.name), *(name for name, _ in used.most_common())]
    return [name for name in dict.fromkeys(names) if name not in _arguments(call)]


def argument_values(schemas: Schemas, task: Trajectory, index: int, path: Path) -> list[Any]:
    """The schema's choices, then the files and names that earlier calls made."""
    own = _properties(schemas, task.calls[index].name).get(path[0], {}) if len(path) == 1 else {}
    made = [
        r for r in ResourceGraph(task, values=False).resources if r.producer is None or r.producer < index
    ]
    choices = own["enum"] if isinstance(own.get("enum"), list) else []
    return [*choices, *(resource.reference or resource.name for resource in reversed(made))]


def image_names(roots: Roots, task: Trajectory) -> list[str]:
    """The images in the folder of the task's own, or in `images`, written as a record would."""
    folder = task.images[0].removesuffix(file_name(task.images[0])) if task.images else "images/"
    names = []
    for root in roots.folders:
        with suppress(OSError, ValueError):
            if (place := (root / folder).resolve()).is_relative_to(root):
                names += [folder + file.name for file in place.iterdir() if is_image(file.name)]
    return sorted(names)


def skeleton(schemas: Schemas, tool: str, examples: Sequence[Call]) -> dict[str, Any]:
    """A new call's required arguments, to be filled in. Without a schema, those that all `examples` pass."""
    if tool not in schemas:
        first = _arguments(examples[0]) if examples else {}
        return {
            name: type(first[name])() for name in first if all(name in _arguments(one) for one in examples)
        }
    required = schemas[tool].input_schema.get("required")
    return {
        name: own.get("default", _EMPTY.get(str(own.get("type")), ""))
        for name, own in _properties(schemas, tool).items()
        if isinstance(required, list) and name in required
    }


def _arguments(call: Call) -> dict[str, Any]:
    return call.arguments if isinstance(call.arguments, dict) else {}


def _properties(schemas: Schemas, tool: str) -> dict[Any, Any]:
    found = schemas[tool].input_schema.get("properties") if tool in schemas else None
    return (
        {name: own if isinstance(own, dict) else {} for name, own in found.items()}
        if isinstance(found, dict)
        else {}
    )
