"""The one comparison of two calls' arguments, leaf by leaf: same, different or unknown, and why."""

import json
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

from inspector.core.frozen_model import FrozenModel
from inspector.core.jsontext import Path, compact, key_of, leaves, plain_keys, pointer
from inspector.core.settings import Settings
from inspector.values.geometry import shape_of
from inspector.values.leeway import Leeway, accepted_at, is_marked
from inspector.values.list_items import identity, pair_items
from inspector.values.reasons import Comparison, Kind, Reason, Verdict
from inspector.values.scalar_differences import compare_scalars, compare_shapes
from inspector.values.string_differences import is_often_picked, is_prose

_NO_LEEWAY = Leeway()
# Two records can well have one short result, such as `{"status": "shipped"}`.
_SHORT_RESULT = 40
_DATA_KEYS = ("body", "data", "payload", "json", "params", "variables", "filter", "query", "fields", "input")


class Difference(FrozenModel, frozen=True):
    """One value that is not written as the gold's is. A side that lacks the value has no path."""

    kind: Kind
    gold_path: Path | None
    model_path: Path | None
    gold: Any
    model: Any
    reason: Reason
    detail: str = ""
    other_path: Path | None = None
    """For one of two swapped values, the path of the other."""
    expected: Any = None
    """The gold's value in the model's own names and ids, where that is another."""

    @property
    def path(self) -> Path:
        return self.gold_path if self.gold_path is not None else self.model_path or ()

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def note(self) -> str:
        return self.detail or self.reason.words

    @property
    def is_mistake(self) -> bool:
        return self.reason.verdict == "different"

    @property
    def is_harmless(self) -> bool:
        return self.reason.verdict == "same"

    @property
    def is_cosmetic(self) -> bool:
        """Whether the values are the same, or differ only in spelling or order and nothing rejects that."""
        return self.is_harmless or (self.kind == "cosmetic" and not self.is_mistake)

    def settled(self, reason: Reason) -> "Difference":
        """With a reason that overrules its own."""
        return self.replace(
            reason=reason,
            detail="" if reason.verdict == "same" or reason is Reason.OTHER_ROWS else self.note,
        )


def differences(gold: Any, model: Any, settings: Settings, leeway: Leeway = _NO_LEEWAY) -> list[Difference]:
    """In the order of the gold's arguments; those that only the model has come last in their object."""
    if not leeway.renamed and is_identical(gold, model):
        return []
    if gold in (None, {}) and model in (None, {}):
        return [Difference("cosmetic", (), (), gold, model, Reason.EQUAL)] if gold != model else []
    finder, theirs = _DifferenceFinder(settings, leeway), {} if model is None else model
    found = _with_swaps(finder.compare({} if gold is None else gold, theirs, (), (), None))
    if _are_same(found):
        return found
    if any(_are_same(finder.compare(one, theirs, (), (), None)) for one in leeway.demands.accepted_arguments):
        return [one.settled(Reason.MARKED) for one in found]
    # 2 kg are 2,000 g, and ten o'clock in one zone is nine in another.
    units = [one for one in found if one.kind == "text" and key_of(one.path) in ("unit", "units", "timezone")]
    if units and len(found) > len(units):
        found = [one.settled(Reason.NEAR) if one.reason is Reason.OTHER_VALUE else one for one in found]
    return [one.settled(reason) if (reason := _overruling(one, leeway)) else one for one in found]


def is_identical(gold: Any, model: Any) -> bool:
    """Whether the two are one JSON value. To Python, 1 equals 1.0 and true."""
    if gold != model or type(gold) is not type(model):
        return False
    return not isinstance(gold, dict | list) or repr(gold) == repr(model) or compact(gold) == compact(model)


def is_ignored(path: Path, settings: Settings) -> bool:
    """Whether `ignore_arguments` names the value, by its key or by its JSON Pointer."""
    ignored = settings.ignore_arguments
    return bool(ignored and path) and (path[-1] in ignored or pointer(path) in ignored)


def difference_json(one: Difference) -> dict[str, Any]:
    record = {"path": pointer(one.path), "kind": one.kind, "gold": one.gold, "model": one.model}
    if one.model_path is not None and one.model_path != one.path:
        record["model_path"] = pointer(one.model_path)
    return record | {
        "verdict": one.verdict,
        "reason": str(one.reason),
        "matters": one.is_mistake,
        "note": one.note,
    }


def _are_same(found: list[Difference]) -> bool:
    return all(one.is_harmless for one in found)


def _overruling(one: Difference, leeway: Leeway) -> Reason | None:
    """What the call as a whole shows of a difference that its values leave standing."""
    if one.is_harmless:
        return None
    if leeway.demands.no_other_arguments:
        return None if one.is_mistake else Reason.NOT_ACCEPTED
    if leeway.changes_other_rows and one.reason is Reason.OTHER_CODE:
        return Reason.OTHER_ROWS
    if one.gold_path is None and one.model_path and leeway.restates(one.model_path):
        return Reason.RESTATED
    if leeway.shared_result:
        is_chance = one.is_mistake and len(leeway.shared_result) < _SHORT_RESULT
        return Reason.NEAR if is_chance else Reason.EQUAL_RESULTS
    return Reason.FREE_CHOICE if one.is_mistake and one.path in leeway.maybe_free else None


def _with_swaps(found: list[Difference]) -> list[Difference]:
    """Marks as swapped each two values that the model put in each other's place."""
    waiting: dict[Hashable, list[int]] = {}
    for n, one in enumerate(found):
        if one.kind not in ("number", "text", "type") or isinstance(one.gold, bool) or one.is_harmless:
            continue
        if one.reason is Reason.NEAR:
            continue
        ours, theirs = identity(one.gold), identity(one.model)
        if ours == theirs or not waiting.get((theirs, ours)):
            waiting.setdefault((ours, theirs), []).append(n)
            continue
        m = waiting[theirs, ours].pop(0)
        for this, other in ((n, found[m].path), (m, one.path)):
            detail = f"exchanged with {pointer(other)}"
            found[this] = found[this].replace(
                kind="swapped", reason=Reason.SWAPPED, detail=detail, other_path=other
            )
    return found


class _DifferenceFinder:
    """Walks two argument values together. `at` is a path in the gold's, and `to` one in the model's."""

    def __init__(self, settings: Settings, leeway: Leeway) -> None:
        self._settings, self._leeway, self._demands = settings, leeway, leeway.demands

    def compare(
        self, gold: Any, model: Any, at: Path, to: Path, shape: Comparison | None
    ) -> list[Difference]:
        """`shape` compares the shapes that the two values are part of."""
        if is_ignored(at, self._settings):
            return []
        if at in self._leeway.renamed:
            expected = self._leeway.renamed[at]
            found = [
                one.replace(gold=gold, expected=expected) for one in self._values(expected, model, at, to)
            ]
            if _are_same(found):
                return [Difference("cosmetic", at, to, gold, model, Reason.STANDS_FOR)] * (gold != model)
        elif not (self._leeway.renamed and isinstance(gold, dict | list)) and is_identical(gold, model):
            return []
        else:
            found = list(self._values(gold, model, at, to, shape))
        if found and self._demands.arguments and (ruled := self._by_rules(gold, model, at)):
            kind: Kind = (
                "cosmetic" if ruled[0].verdict == "same" else "text" if isinstance(gold, str) else "number"
            )
            found = [Difference(kind, at, to, gold, model, *ruled)]
        excuse = None if _are_same(found) else self._excuse(model, at, to)
        return [Difference("cosmetic", at, to, gold, model, *excuse)] if excuse else found

    def _by_rules(self, gold: Any, model: Any, at: Path) -> tuple[Reason, str] | None:
        """What the gold's rules for this argument make of the model's value, if they can tell."""
        from inspector.values.value_rules import described, keeps

        rules = [rule for mark, rule in self._demands.arguments.items() if is_marked(at, [mark])]
        verdicts = [keeps(rule, model, gold) for rule in rules]
        if False in verdicts:
            return Reason.NOT_ACCEPTED, f"a right value {described(rules[verdicts.index(False)])}"
        return (Reason.MARKED, f"it {described(rules[0])}") if rules and all(verdicts) else None

    def _excuse(self, model: Any, at: Path, to: Path) -> tuple[Reason, str] | None:
        """Why the model's value is right although it is not the gold's, if it is."""
        if is_marked(at, self._demands.unchecked):
            return Reason.MARKED, "the gold accepts any value"
        if at in self._leeway.free:
            return Reason.STANDS_FOR, "a name that the model may choose"
        for value in accepted_at(self._demands, at):
            if _are_same(list(self._values(value, model, at, to))):
                return Reason.MARKED, "an accepted value"
        return None

    def _values(
        self, gold: Any, model: Any, at: Path, to: Path, shape: Comparison | None = None
    ) -> Iterator[Difference]:
        if isinstance(gold, dict) and isinstance(model, dict):
            yield from self._objects(gold, model, at, to)
        elif isinstance(gold, list) and isinstance(model, list):
            yield from self._lists(gold, model, at, to, shape or self._shapes(gold, model, at, to))
        elif gold != model and (sent := self._as_json(gold, model, at)):
            found = [one for one in self._values(*sent, at, to) if not one.is_harmless]
            if worst := max(found, key=lambda one: one.is_mistake, default=None):
                yield Difference(
                    "text", at, to, gold, model, worst.reason, f"at {pointer(worst.path[len(at) :])}"
                )
            else:
                yield Difference("cosmetic", at, to, gold, model, Reason.EQUAL, "the same JSON")
        elif (gold != model or type(gold) is not type(model)) and repr(gold) != repr(model):
            shape = shape or self._shapes(gold, model, at, to)
            kind, reason, detail = compare_scalars(
                gold, model, at, shape, self._settings.suspect, self._leeway
            )
            yield Difference(kind, at, to, gold, model, reason, detail)

    def _as_json(self, gold: Any, model: Any, at: Path) -> tuple[Any, Any] | None:
        """Two objects that are sent as text. In a file or a message, the layout may be the very job."""
        is_data = key_of(at).endswith(_DATA_KEYS) and not self._demands.no_other_arguments
        if is_data and all(isinstance(one, str) and one.lstrip().startswith("{") for one in (gold, model)):
            with suppress(ValueError, RecursionError):
                return json.loads(gold), json.loads(model)
        return None

    def _objects(
        self, gold: dict[str, Any], model: dict[str, Any], at: Path, to: Path
    ) -> Iterator[Difference]:
        shape = shape_of(gold, at)
        apart = self._shapes(gold, model, at, to) if shape else None
        extra = [key for key in model if key not in gold and not is_ignored((*to, key), self._settings)]
        spare: dict[Hashable, list[str]] = {}
        for key in extra:
            spare.setdefault(identity(model[key]), []).append(key)
        renamed = set()
        for key, value in gold.items():
            path = (*at, key)
            if is_ignored(path, self._settings):
                continue
            if key in model:
                part_of = apart if shape and key in shape.fields else None
                yield from self.compare(value, model[key], path, (*to, key), part_of)
            elif not (missing := self._missing(value, path)).is_harmless and spare.get(identity(value)):
                renamed.add(name := spare[identity(value)].pop(0))
                # A tool that took the call may know the argument under both names.
                known = self._leeway.schema_at(at).get("properties")
                is_known = name in known if isinstance(known, dict) else self._leeway.has_worked
                reason = Reason.ONE_SIDED if is_known else Reason.NOT_ACCEPTED
                yield Difference(
                    "renamed", path, (*to, name), value, model[name], reason, f"the model calls it {name}"
                )
            else:
                yield missing
        yield from (self._extra(model[key], (*at, key), (*to, key)) for key in extra if key not in renamed)

    def _lists(
        self, gold: list[Any], model: list[Any], at: Path, to: Path, shape: Comparison | None
    ) -> Iterator[Difference]:
        any_order = is_marked(at, self._demands.unordered)
        # The numbers of a point have their places, even where two are exchanged.
        is_shape = shape and len(gold) == len(model)
        pairs = [(n, n) for n in range(len(gold))] if is_shape else pair_items(gold, model, any_order)
        found = []
        for ours, theirs in pairs:
            if ours is not None and theirs is not None:
                found += self.compare(gold[ours], model[theirs], (*at, ours), (*to, theirs), shape)
            elif ours is not None:
                found.append(self._lacking_item(gold[ours], (*at, ours)))
            elif theirs is not None:
                is_closed = all(self._is_fixed(item, at) for item in gold or [None])
                reason = Reason.OTHER_VALUE if is_closed else Reason.FREE_CHOICE
                found.append(
                    Difference("extra", None, (*to, theirs), None, model[theirs], reason, "one more item")
                )
        order = [theirs for ours, theirs in pairs if ours is not None and theirs is not None]
        if order != sorted(order) and not any(one.is_mistake for one in found):
            reason = Reason.MARKED if any_order else Reason.ORDER
            found.append(Difference("cosmetic", at, to, gold, model, reason, Reason.ORDER.words))
        yield from found

    def _lacking_item(self, item: Any, path: Path) -> Difference:
        if (missing := self._missing(item, path)).is_harmless or not self._is_fixed(item, path):
            return missing
        return missing.replace(reason=Reason.OTHER_VALUE)

    def _is_fixed(self, item: Any, path: Path) -> bool:
        """Whether the user or a result put the item into the gold's list."""
        leeway, key = self._leeway, key_of(path)
        if not leeway.request:
            return True
        values = [value for _, value in leaves(item)]
        if is_often_picked(key) or (isinstance(item, str) and is_prose(item, key)):
            return any(map(leeway.user_gave, values))
        # Who names the README has given README.md.
        names = [
            one.rpartition(".")[0]
            for one in values
            if isinstance(one, str) and key.endswith(("files", "paths"))
        ]
        return any(map(leeway.is_fixed, values)) or any(map(leeway.user_gave, names))

    def _missing(self, value: Any, path: Path) -> Difference:
        if is_marked(path, (*self._demands.optional_arguments, *self._demands.unchecked)) or self._is_minor(
            path
        ):
            return Difference("cosmetic", path, None, value, None, Reason.MARKED, "an optional argument")
        if path in self._leeway.free:
            detail = "a name that the model may leave to the tool"
            return Difference("cosmetic", path, None, value, None, Reason.STANDS_FOR, detail)
        required = self._leeway.schema_at(path[:-1]).get("required")
        is_required = isinstance(required, list) and path[-1] in required
        reason = Reason.NOT_ACCEPTED if is_required else self._against_default(value, path, is_golds=True)
        if reason.verdict == "same":
            return Difference("cosmetic", path, None, value, None, reason)
        return Difference("missing", path, None, value, None, reason, "the model leaves it out")

    def _extra(self, value: Any, at: Path, to: Path) -> Difference:
        if excuse := self._excuse(value, at, to) or (self._is_minor(at) and (Reason.MARKED, "")):
            return Difference("cosmetic", None, to, None, value, *excuse)
        if self._demands.arguments and (ruled := self._by_rules(None, value, at)):
            return Difference(
                "cosmetic" if ruled[0].verdict == "same" else "extra", None, to, None, value, *ruled
            )
        if (reason := self._against_default(value, at, is_golds=False)).verdict == "same":
            return Difference("cosmetic", None, to, None, value, reason)
        if value is True and key_of(at) == "dryrun":
            return Difference("extra", None, to, None, value, Reason.OTHER_VALUE, "it only rehearses")
        return Difference("extra", None, to, None, value, reason, "only the model passes it")

    def _against_default(self, value: Any, path: Path, is_golds: bool) -> Reason:
        """The side that leaves an argument out passes the schema's default, where there is one."""
        if "default" not in (schema := self._leeway.schema_at(path)):
            return Reason.ONE_SIDED
        gold, model = (value, schema["default"]) if is_golds else (schema["default"], value)
        found = list(self._values(gold, model, path, path))
        if _are_same(found):
            return Reason.DEFAULT
        is_asked_for = is_golds and (not self._leeway.request or self._leeway.user_gave(value))
        return (
            Reason.OTHER_VALUE if is_asked_for and any(one.is_mistake for one in found) else Reason.ONE_SIDED
        )

    def _is_minor(self, path: Path) -> bool:
        """Whether the user's own settings say that the argument only pages or styles."""
        minor = self._settings.suspect.minor_numbers or ()
        return not self._demands.no_other_arguments and key_of(path) in plain_keys(minor)

    def _shapes(self, gold: Any, model: Any, at: Path, to: Path) -> Comparison | None:
        if self._demands.no_other_arguments or not (shape := shape_of(gold, at)):
            return None
        if (other := shape_of(model, to)) and self._leeway.on_screen:
            return self._leeway.on_screen(shape, other)
        return compare_shapes(shape, other, self._settings.suspect)
