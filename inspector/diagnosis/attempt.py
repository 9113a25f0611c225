"""An attempt beside its gold, with what the rules need to know of both."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from inspector.core.demands import CallDemands
from inspector.core.jsontext import compact, key_of, plain_keys
from inspector.core.schemas import Schemas
from inspector.core.settings import RESULT_COUNT_KEYS, Settings
from inspector.core.trajectory import Trajectory
from inspector.diagnosis.free_names import FreeNames, NamedThings
from inspector.facts.effects import Effects, tool_settings
from inspector.facts.failures import has_failed
from inspector.facts.seen_records import SeenRecords
from inspector.facts.targets import job_of, targets
from inspector.facts.value_sources import holds, searchable
from inspector.values.differences import Difference, differences, is_identical
from inspector.values.leeway import Leeway

_SERVER_SEPARATOR = re.compile(r"__|[/.:]")
_EMPTY_RESULTS = ("", "[]", "{}", "null")


class AttemptAndGold:
    """The two trajectories, each call's effect and demands, and the pairs of calls found so far."""

    def __init__(self, gold: Trajectory, model: Trajectory, settings: Settings, schemas: Schemas) -> None:
        self.gold, self.model, self.settings, self._schemas = gold, model, settings, schemas
        self.demands = gold.demands
        self.question = gold.question or model.question
        effects = Effects(settings, schemas, self.demands.effects)
        self.gold_tools = frozenset(call.name for call in gold.calls)
        self.model_tools = _in_gold_spelling(gold, model)
        self.gold_effects = tuple(map(effects.of, gold.calls))
        self.model_effects = tuple(
            effects.of(call if call.name == tool else call.model_copy(update={"name": tool}))
            for call, tool in zip(model.calls, self.model_tools, strict=True)
        )
        self.failed = frozenset(n for n, call in enumerate(model.calls) if has_failed(call))
        self.failed_in_gold = frozenset(n for n, call in enumerate(gold.calls) if has_failed(call))
        self.call_demands = tuple(self._with_settings(n) for n in range(len(gold.calls)))
        self.gold_things = NamedThings(gold, self.gold_effects, self.question)
        self.model_things = NamedThings(model, self.model_effects, self.question)
        self.conversation = self.model_things.sources.conversation
        self._compared: dict[tuple[int, int], tuple[object, list[Difference]]] = {}
        self._seen_records = SeenRecords(model)
        self.partner: dict[int, int] = {}
        """The model's call that stands for a gold call."""
        self.stands_for: dict[int, int] = {}
        self.names = FreeNames(self.gold_things, self.model_things, self.partner, self.stands_for)

    @property
    def task(self) -> list[str]:
        """What tells this task from those of any other gold, for the subject of a question."""
        return [self.gold.id, self.question]

    @cached_property
    def request(self) -> str:
        """What the user asked for: all of the gold's turns of the user, or else the question."""
        said = self.gold_things.sources.conversation
        return "\n".join(said.turns[n].text for n in said.user_turns) or self.question

    def pair(self, gold: int, model: int) -> None:
        self.partner[gold], self.stands_for[model] = model, gold

    @cached_property
    def demanded(self) -> frozenset[int]:
        """The gold calls that the model must make. Of look-ups that the gold repeats, the first is enough."""
        demanded, asked = set(), set[tuple[str, str]]()
        for n, call in enumerate(self.gold.calls):
            if n in self.failed_in_gold or self.call_demands[n].optional:
                continue
            if not self.gold_effects[n].reads:
                asked.clear()
            elif self.demands.calls != "all":
                continue
            elif self.demands.further_calls != "none":
                if (request := (call.name, compact(call.arguments))) in asked:
                    continue
                asked.add(request)
            demanded.add(n)
        return frozenset(demanded)

    @cached_property
    def paired_jobs(self) -> dict[tuple[str, str], int]:
        """The model's call for each `job_of` that it has done. To be read once the pairing is complete."""
        done = (m for m in self.stands_for if m not in self.failed)
        return {job_of(self.model_tools[m], self.model.calls[m]): m for m in done}

    @cached_property
    def calls_on(self) -> dict[str, list[int]]:
        """The model's calls that name each target."""
        found: dict[str, list[int]] = {}
        for m, call in enumerate(self.model.calls):
            for target in targets(call):
                found.setdefault(target, []).append(m)
        return found

    @cached_property
    def has_image(self) -> bool:
        things = self.model_things.graph.resources
        return bool(self.model.images or self.gold.images) or any(one.kind == "image" for one in things)

    def leeway(self, gold: int, model: int) -> Leeway:
        ours, demands = self.gold.calls[gold], self.call_demands[gold]
        schema = self._schemas.get(ours.name)
        # A benchmark that checks every argument leaves no name to the model.
        has_free_names = not demands.no_other_arguments
        return Leeway(
            demands,
            None if self.gold_effects[gold].source == "guess" else self.gold_effects[gold].effect,
            schema.input_schema if schema else {},
            self.question,
            self.names.free(gold, model) if has_free_names else frozenset(),
            self.names.renamed(gold) | self.names.handed_out(gold, model) if has_free_names else {},
            self.results_agree(gold, model),
            partial(self._seen_records.restates, model),
        )

    def differences(self, gold: int, model: int) -> list[Difference]:
        ours, theirs = self.gold.calls[gold].arguments, self.model.calls[model].arguments
        things = self.gold_things
        if not things.made and not things.has_results and is_identical(ours, theirs):
            return []
        leeway = self.leeway(gold, model)
        # Pairing compares calls first. What it found holds unless later pairs have changed the names.
        names, found = self._compared.get((gold, model), (None, []))
        if names != (leeway.free, leeway.renamed):
            found = [*map(self._counting_every_digit, differences(ours, theirs, self.settings, leeway))]
            self._compared[gold, model] = (leeway.free, leeway.renamed), found
        return found

    def _counting_every_digit(self, one: Difference) -> Difference:
        """A number that makes no pair suspect is still demanded, unless the user's own settings name it."""
        tolerance, key = self.settings.suspect, key_of(one.path)
        if not one.tolerated or one.kind != "number" or "minor_numbers" in tolerance.model_fields_set:
            return one
        if key not in plain_keys(tolerance.minor_numbers):
            return one
        is_count = key in plain_keys(RESULT_COUNT_KEYS)
        return replace(one, matters=is_count, doubtful=not is_count, tolerated=False)

    def results_agree(self, gold: int, model: int) -> bool:
        """Two searches that both find nothing do not agree."""
        ours, theirs = self.gold.calls[gold].result, self.model.calls[model].result
        if ours is None or theirs is None or model in self.failed:
            return False
        if ours.strip() in _EMPTY_RESULTS and self.gold_effects[gold].reads:
            return False
        return ours == theirs or _content(
            self.names.translate(ours[:100_000], gold + 1) + ours[100_000:]
        ) == _content(theirs)

    def has_seen(self, value: Any, before: int) -> bool | None:
        """Whether the prompt, a turn or a result before that call holds the value.

        None if the record has no results to tell by.
        """
        if self.model_things.sources.holding(value, before) or holds(self._system_prompt, value):
            return True
        return None if before and self.model.calls[before - 1].result is None else False

    @cached_property
    def _system_prompt(self) -> str:
        return searchable(self.conversation.system_prompt)

    def _with_settings(self, index: int) -> CallDemands:
        call = self.gold.calls[index]
        if (tool := tool_settings(self.settings, call.name)) is None:
            return call.demands
        own = call.demands
        accepted = {
            path: (*tool.accepted.get(path, ()), *own.accepted.get(path, ()))
            for path in {*tool.accepted, *own.accepted}
        }
        return CallDemands(
            optional=tool.optional or own.optional,
            accepted=accepted,
            optional_arguments=(*tool.optional_arguments, *own.optional_arguments),
            unchecked=(*tool.unchecked, *own.unchecked),
            unordered=(*tool.unordered, *own.unordered),
            loose_text=tool.loose_text or own.loose_text,
            no_other_arguments=tool.no_other_arguments or own.no_other_arguments,
        )


def _content(result: str) -> Any:
    try:
        return json.loads(result)
    except (ValueError, RecursionError):
        return result.split()


def _in_gold_spelling(gold: Trajectory, model: Trajectory) -> list[str]:
    """Each model call's tool as the gold names it: `mcp__files__read` and `read` can both be `files/read`."""
    known = {call.name for call in gold.calls}
    spelt = {tool: _gold_name(tool, known) for tool in {call.name for call in model.calls} - known}
    # A name that the server refused was really wrong.
    return [call.name if has_failed(call) else spelt.get(call.name, call.name) for call in model.calls]


def _gold_name(tool: str, known: Iterable[str]) -> str:
    parts = _name_parts(tool)
    same = [
        name
        for name in known
        if (other := _name_parts(name)) == parts
        or (min(len(other), len(parts)) == 1 and other[-1] == parts[-1])
    ]
    return same[0] if len(same) == 1 else tool


def _name_parts(tool: str) -> list[str]:
    return _SERVER_SEPARATOR.split(tool.removeprefix("mcp__").removeprefix("functions."))
