"""Tells whether an argument only repeats a detail of a record that the model had looked up."""

import json
from collections.abc import Hashable, Iterator
from functools import cached_property, reduce
from operator import getitem
from typing import Any

from inspector.core.jsontext import Path, children, key_of, leaves, plain_key
from inspector.core.trajectory import Trajectory
from inspector.facts.targets import names_target
from inspector.values.list_items import identity

_LONGEST_RESULT = 200_000
_MOST_RECORDS = 50


class SeenRecords:
    """The JSON objects in a trajectory's results, indexed by their identifiers when first asked for."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._calls = trajectory.calls

    def restates(self, call: int, path: Path) -> bool:
        """Whether the value is in a list's item, and an earlier result gave it for the item's identifier.

        A model that books `{"flight": "X1"}` often copies that flight's price and airports along with it.
        """
        if len(path) < 2 or not isinstance(path[-2], int):
            return False
        item = reduce(getitem, path[:-1], self._calls[call].arguments)
        key, value = key_of(path), identity(item[path[-1]])
        return any(
            identity(leaf) == value and any(key in plain_key(str(part)) for part in place)
            for mark in _identifiers(item)
            if mark[0] != path[-1]
            for source, record in self._records.get(mark, ())[:_MOST_RECORDS]
            if source < call
            for place, leaf in leaves(record)
        )

    @cached_property
    def _records(self) -> dict[tuple[str, Hashable], list[tuple[int, Any]]]:
        found: dict[tuple[str, Hashable], list[tuple[int, Any]]] = {}
        for n, call in enumerate(self._calls):
            try:
                records = list(_objects(json.loads((call.result or "")[:_LONGEST_RESULT])))
            except (ValueError, RecursionError):
                continue
            for record in records:
                for mark in _identifiers(record):
                    found.setdefault(mark, []).append((n, record))
        return found


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for _, child in children(value):
        yield from _objects(child)


def _identifiers(record: dict[str, Any]) -> Iterator[tuple[str, Hashable]]:
    return (
        (key, identity(value))
        for key, value in record.items()
        if isinstance(value, str | int) and names_target(plain_key(key))
    )
