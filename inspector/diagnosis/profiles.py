"""What attempts can have in common: a type of task, a call left out, or one departure from the gold."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from inspector.core.jsontext import as_number, compact, content_hash
from inspector.core.trajectory import Trajectory, short_name
from inspector.diagnosis.results import AttemptProfile, DiagnosedAttempt, Diagnosis, Mistake
from inspector.diagnosis.wording import shown
from inspector.facts.targets import targets
from inspector.facts.tool_names import name_words

TraitKind = Literal["lacks", "demands", "type"]
_Trait = tuple[TraitKind, str]

_FEWEST_TASKS = 3
_SHORTEST_WORD = 4
_MOST_OF_THE_OTHERS = 0.25
_LARGEST_CHANCE = 0.005


def profile_of(diagnosis: Diagnosis, gold: Trajectory, model: Trajectory) -> AttemptProfile:
    found = (*diagnosis.mistakes, *diagnosis.doubts)
    omitted = {one.gold_index for one in found if one.kind == "missing-call"}
    return AttemptProfile(
        gold.type,
        tuple({gold.calls[n].name: None for n in sorted(diagnosis.demanded) if n < len(gold.calls)}),
        tuple({call.name: None for n, call in enumerate(gold.calls) if n in omitted}),
        tuple(departures_of(diagnosis, model)),
    )


def departures_of(diagnosis: Diagnosis, model: Trajectory) -> dict[str, Mistake]:
    """The mistakes, by a sign that is equal where two attempts did the same. Knock-ons are left out.

    A call that is left out counts however the attempt ended: one model refuses it, another hands over.
    """
    found: dict[str, Mistake] = {}
    for one in diagnosis.mistakes:
        call = None if one.model_index is None else model.calls[one.model_index]
        if one.kind in ("unfinished", "broken-rule") or (
            one.follows is not None and one.kind != "missing-call"
        ):
            continue
        what: Any = None
        if one.kind == "wrong-value":
            what = [(d.path, d.model_path and _plain(d.model)) for d in one.differences]
        elif one.kind == "wrong-reply":
            what = one.label, _plain(one.gold), _plain(one.model)
        elif call and one.kind in ("extra-change", "extra-call", "wrong-tool"):
            what = call.name, [*targets(call)] or _plain(call.arguments)
        found.setdefault(content_hash([one.kind, one.gold_index, what]), one)
    return found


def in_most(trials: Sequence[Collection[str]]) -> list[str]:
    """A run's vote: the signs that more than half of its trials have."""
    counts = Counter(sign for signs in trials for sign in signs)
    return [sign for sign, count in counts.items() if 2 * count > len(trials)]


def majority_of(runs: int) -> int:
    """How many runs must agree to put the gold in doubt."""
    return max(2, runs // 2 + 1)


class SharedTrait(NamedTuple):
    """What all attempts of a cause have, and few of the run's others."""

    kind: TraitKind
    """`lacks`: it leaves out a call of one of the tools. `demands`: its gold demands one."""
    value: str
    """The task's type, or a word of the tools' names."""
    tools: tuple[str, ...]
    others_with_it: int
    others: int

    @property
    def sentence(self) -> str:
        names = " or ".join(shown(short_name(tool)) for tool in self.tools[:3]) + " …" * (len(self.tools) > 3)
        call = f"a call of {names}" if len(self.tools) == 1 else f"a {shown(self.value)} call ({names})"
        said = {
            "lacks": f"Each lacks {call}",
            "demands": f"The gold of each demands {call}",
            "type": f"Each is of the type {shown(self.value)}",
        }
        others = f"{self.others_with_it:,} of the {self.others:,} other attempts"
        return f"{said[self.kind]}. That is true of {others}."


class Traits:
    """How common each trait is among a run's attempts."""

    def __init__(self, attempts: Sequence[DiagnosedAttempt]) -> None:
        self._attempts = attempts

    def shared_by(self, group: Sequence[DiagnosedAttempt], own_tool: str | None) -> SharedTrait | None:
        """The group's rarest common trait, unless chance explains it. Its own tool says nothing new."""
        tasks, everyone = len({one.key.id for one in group}), len(self._attempts)
        if tasks < _FEWEST_TASKS or everyone == len(group):
            return None
        profiles = [one.diagnosis.profile for one in group]
        common = set.intersection(*({*_traits(one)} for one in profiles))
        own = name_words(own_tool or "")
        telling = [(kind, value) for kind, value in common if kind == "type" or value not in own]
        if not telling:
            return None
        kind, value = min(telling, key=lambda one: (self._counts[one], one[0] != "lacks", one))
        count, others = self._counts[kind, value], everyone - len(group)
        if count - len(group) > _MOST_OF_THE_OTHERS * others or (count / everyone) ** tasks > _LARGEST_CHANCE:
            return None
        named = {tool for one in profiles for tool in (one.omitted if kind == "lacks" else one.demanded)}
        tools = () if kind == "type" else tuple(sorted(tool for tool in named if value in name_words(tool)))
        return SharedTrait(kind, value, tools, count - len(group), others)

    @cached_property
    def _counts(self) -> Counter[_Trait]:
        return Counter(trait for one in self._attempts for trait in {*_traits(one.diagnosis.profile)})


def _traits(profile: AttemptProfile) -> Iterator[_Trait]:
    """Tools count by the words of their names, so that `enable_roaming` and `toggle_roaming` go together."""
    if profile.type:
        yield "type", profile.type
    yield from (("lacks", word) for tool in profile.omitted for word in _topics(tool))
    yield from (("demands", word) for tool in profile.demanded for word in _topics(tool))


def _topics(tool: str) -> Sequence[str]:
    """The words of a name after the first, which is mostly its verb."""
    words = name_words(tool)
    return [word for word in words[1:] if len(word) >= _SHORTEST_WORD] or words


def _plain(value: object) -> str:
    return str(number if (number := as_number(value)) is not None else compact(value).casefold())
