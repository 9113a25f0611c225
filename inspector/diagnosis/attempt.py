"""An attempt beside its gold, with what the checks need to know of both."""

import json
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from inspector.core.demands import CallDemands
from inspector.core.jsontext import Path, compact, content_hash, key_of, leaves
from inspector.core.schemas import Schemas, schema_of
from inspector.core.settings import Settings
from inspector.core.text.embedded_images import embedded_images
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, Side, Trajectory, file_name
from inspector.diagnosis.free_names import FreeNames, NamedThings
from inspector.diagnosis.questions import Answer, AnsweredQuestion, Answers, Question
from inspector.diagnosis.screens import Screens
from inspector.diagnosis.wording import MaskedEvidence, excerpt, tool_name
from inspector.diagnosis.working_files import working_files, working_pictures
from inspector.facts.effects import CallEffect, Effects, instruction_of, is_acknowledgement, tool_settings
from inspector.facts.failures import has_failed, may_have_failed
from inspector.facts.records import changed_rows, finds_nothing, restates
from inspector.facts.targets import job_of, names_target, targets
from inspector.facts.tool_names import hands_over, name_words
from inspector.facts.value_sources import holds, is_telling, searchable
from inspector.images.roots import Roots
from inspector.values.differences import Difference, differences, is_identical
from inspector.values.leeway import Leeway
from inspector.values.reasons import Reason

Duty = Literal["demanded", "unless-reads", "perhaps-asked", "route", "free"]
"""How much a gold call is demanded. `unless-reads`: nothing shows whether it is a change or a look-up.
`perhaps-asked`: a look-up that may be what the user asked for. `route`: a look-up on the way to a change or
the answer. `free`: it may be left out."""

_PREPARES = frozenset("create make mkdir touch".split())
_SERVER_SEPARATOR = lazy_pattern(r"__|[/.:]")


class Knowledge(NamedTuple):
    """All that a diagnosis goes by, beside the records. `roots` says where their screenshots are."""

    settings: Settings = Settings()
    schemas: Schemas = {}
    answers: Answers = {}
    roots: Roots = Roots([])


NOTHING = Knowledge()


class AttemptAndGold:
    """The two trajectories, each call's effect and demands, and the pairs of calls found so far."""

    def __init__(self, gold: Trajectory, model: Trajectory, known: Knowledge) -> None:
        self.gold, self.model = gold, model
        self.settings, self._schemas, self._answers, self.roots = known
        self._screens = Screens({"gold": gold, "model": model}, self.roots, self.settings.suspect)
        self.answered: dict[str, AnsweredQuestion] = {}
        """The answers that have been used, by their question's id."""
        self.demands = gold.demands
        self.question = gold.question or model.question
        self.gold_tools = frozenset(call.name for call in gold.calls)
        self.model_tools = _in_gold_spelling(gold, model)
        self._calls: dict[Side, tuple[Call, ...]] = {
            "gold": gold.calls,
            "model": tuple(
                call if call.name == tool else call.replace(name=tool)
                for call, tool in zip(model.calls, self.model_tools, strict=True)
            ),
        }
        self.gold_effects, self.model_effects = self._effects("gold"), self._effects("model")
        self.failed = frozenset(n for n, call in enumerate(model.calls) if has_failed(call))
        self.failed_in_gold = frozenset(n for n, call in enumerate(gold.calls) if has_failed(call))
        self.call_demands = tuple(self._with_settings(n) for n in range(len(gold.calls)))
        self.gold_things = NamedThings(gold, self.gold_effects, self.question)
        self.model_things = NamedThings(model, self.model_effects, self.question)
        self.conversation = self.model_things.sources.conversation
        self.duties: tuple[Duty, ...] = ()
        """One for each gold call. `duties.py` works them out, before the calls are paired."""
        self._compared: dict[tuple[int, int], tuple[object, list[Difference]]] = {}
        self.partner: dict[int, int] = {}
        """The model's call that stands for a gold call."""
        self.stands_for: dict[int, int] = {}
        self.regrouped: list[tuple[list[int], list[int]]] = []
        """Gold calls, and other calls of the model that may do their job together."""
        self.in_group: dict[Side, set[int]] = {"gold": set(), "model": set()}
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

    @property
    def is_example(self) -> bool:
        """Whether the gold is one way among several: it is marked so, or is an attempt that merely passed."""
        return self.demands.calls == "example" or (self.demands.calls is None and self.gold.passed is True)

    def pair(self, gold: int, model: int) -> None:
        self.partner[gold], self.stands_for[model] = model, gold

    def answer_to(self, question: Question) -> Answer | None:
        if (answer := self._answers.get(question.id) if self._answers else None) is not None:
            self.answered[question.id] = AnsweredQuestion(question, answer)
        return answer

    def reads_question(self, side: Side, index: int) -> Question:
        return reads_question(self._calls[side][index], self._schemas)

    def is_code(self, side: Side, index: int) -> bool:
        """Whether the call runs a command, a query or a script, which can do the job of any tool."""
        instruction = instruction_of(self._calls[side][index])
        return instruction is not None and instruction.is_code

    @cached_property
    def demanded(self) -> frozenset[int]:
        """The gold calls that the model must make, unless one of unknown effect turns out to only read."""
        return frozenset(g for g, duty in enumerate(self.duties) if duty in ("demanded", "unless-reads"))

    @cached_property
    def turn_numbers(self) -> dict[Side, list[int]] | None:
        """Each call's turn of the user, if the gold has turns and the user says the same in the attempt."""
        ours = self.gold_things.sources.conversation
        if not self.gold.turns or not ours.is_dialogue:
            return None
        said = [[one.turns[n].text.strip() for n in one.user_turns] for one in (ours, self.conversation)]
        if len(said[1]) < 2 or any(a != b for a, b in zip(*said, strict=False)):
            return None
        return {"gold": ours.turn_numbers(), "model": self.conversation.turn_numbers()}

    @cached_property
    def working_pictures(self) -> dict[Side, set[int]]:
        """The calls that only make a picture to look at, which is a look-up in two steps."""
        return {"gold": working_pictures(self.gold_things), "model": working_pictures(self.model_things)}

    @cached_property
    def working_files(self) -> set[int]:
        return working_files(self.model_things)

    @cached_property
    def paired_jobs(self) -> dict[tuple[str, str], int]:
        """The model's call for each `job_of` that it has done. To be read once the pairing is complete."""
        done = sorted(m for m in self.stands_for if m not in self.failed)
        return {job_of(self.model_tools[m], self.model.calls[m]): m for m in done}

    @cached_property
    def unpaired(self) -> list[int]:
        """The model's calls that worked and stand for no gold call, once the pairing is complete."""
        return [m for m in range(len(self.model.calls)) if m not in self.stands_for and m not in self.failed]

    @cached_property
    def unpaired_stamp(self) -> str:
        """A hash of those calls, for the subject of a question that depends on them."""
        return content_hash(
            sorted({compact([self.model_tools[m], self.model.calls[m].arguments]) for m in self.unpaired})
        )

    @cached_property
    def gold_runs_code(self) -> bool:
        """Whether the gold does some of its work by commands, of which the model may need more or fewer."""
        return any(not effect.reads and self.is_code("gold", g) for g, effect in enumerate(self.gold_effects))

    @cached_property
    def _last_use_in_a_change(self) -> dict[str, int]:
        """For each text and each part of a path, the last paired change of the model that passes it."""
        changes = (
            m for m in sorted(self.stands_for) if not self.model_effects[m].reads and m not in self.failed
        )
        given = ((m, value) for m in changes for _, value in leaves(self.model.calls[m].arguments))
        return {part: m for m, value in given if isinstance(value, str) for part in value[:500].split("/")}

    @cached_property
    def calls_are_right(self) -> bool:
        """Whether the model makes the gold's very calls, each look-up after as many changes as the gold."""
        ours = [*accumulate(not effect.reads for effect in self.gold_effects)]
        theirs = [*accumulate(m in self.stands_for and not e.reads for m, e in enumerate(self.model_effects))]
        return all(
            (m := self.partner.get(g)) is not None
            and self.is_made_alike(g, m)
            and (not self.gold_effects[g].reads or ours[g] == theirs[m])
            for g, duty in enumerate(self.duties)
            if duty != "free"
        )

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
        is_shown = self.model.images or self.gold.images or any(turn.images for turn in self.model.turns)
        is_shown = is_shown or any(any(embedded_images(call.result or "")) for call in self.model.calls)
        return bool(is_shown) or any(one.kind == "image" for one in things)

    def only_prepares(self, side: Side, index: int) -> bool:
        """Whether the call makes a folder, a label or the like, which a paired change of the model uses."""
        call = self._calls[side][index]
        if _PREPARES.isdisjoint(name_words(call.name)) or call.name in self._paired_tools:
            return False
        given = (value for _, value in leaves(call.arguments) if isinstance(value, str))
        names = {value.rstrip("/").rpartition("/")[2] for value in given}
        after = index if side == "model" else -1
        return bool(names) and all(self._last_use_in_a_change.get(name, -1) > after for name in names)

    @cached_property
    def _paired_tools(self) -> set[str]:
        return {self.model_tools[m] for m in self.stands_for}

    @cached_property
    def on_own_things(self) -> set[int]:
        """The extra changes of a thing that the model made outside the gold, and those that made it."""
        found = set()
        for m in (m for m in self.unpaired if not self.model_effects[m].reads):
            for target in targets(self.model.calls[m])[:1]:
                for first in self.model_things.sources.holding(target, m)[:1]:
                    is_own = first.index not in self.stands_for or first.index in self.in_group["model"]
                    if first.source == "call" and is_own and not self.model_effects[first.index].reads:
                        found |= {m, first.index}
        return found

    @cached_property
    def taken_back(self) -> set[int]:
        """Extra changes that add a thing, each with the later one that removes it again."""
        found, added = set[int](), dict[object, int]()
        for m in self.unpaired:
            call = self.model.calls[m]
            words, given = name_words(call.name), (value for _, value in leaves(call.arguments))
            values = frozenset(map(compact, filter(is_telling, given)))
            if words[:1] == ("add",):
                added[values] = m
            elif words[:1] == ("remove",) and values and values in added:
                found |= {added.pop(values), m}
        return found

    def is_made_alike(self, gold: int, model: int) -> bool:
        """Whether the model's call worked, and is shown to do what the gold call does."""
        if model in self.failed:
            return False
        if self.model_tools[model] != self.gold.calls[gold].name:
            return self.demands.further_calls != "none" and bool(self.shared_result(gold, model))
        return all(one.is_harmless for one in self.differences(gold, model))

    def leeway(self, gold: int, model: int) -> Leeway:
        demands, effect = self.call_demands[gold], self.gold_effects[gold].effect
        schema = schema_of(self.gold.calls[gold].name, self._schemas)
        rows = changed_rows(self.gold.calls[gold])
        free = maybe_free = frozenset[Path]()
        # A benchmark that checks every argument leaves no name to the model.
        if not demands.no_other_arguments:
            free, maybe_free = self.names.free(gold, model)
            maybe_free |= self._own_ids(gold, model)
        return Leeway(
            demands,
            None if effect == "unknown" else effect,
            schema.input_schema if schema else {},
            self._user_text,
            self._user_gave,
            partial(self._result_gave, gold, model),
            self._shows_sources(gold),
            free,
            maybe_free,
            {} if demands.no_other_arguments else self.names.renamed(gold),
            frozenset(file_name(image) for image in self.gold.images if not image.startswith("data:")),
            self.shared_result(gold, model),
            rows is not None and changed_rows(self.model.calls[model]) not in (rows, None),
            partial(restates, self.model, self.model_things.sources, model),
            self.model.calls[model].result is not None and model not in self.failed,
            partial(self._screens.compare, gold, model, demands),
        )

    def differences(self, gold: int, model: int) -> list[Difference]:
        ours, theirs = self.gold.calls[gold].arguments, self.model.calls[model].arguments
        renamed = self.names.renamed(gold)
        if not renamed and is_identical(ours, theirs):
            return []
        # Pairing compares calls first. What it found holds unless later pairs have changed the names.
        names, found = self._compared.get((gold, model), (None, []))
        if names != (now := (self.names.free(gold, model), renamed, self._own_ids(gold, model))):
            found = differences(ours, theirs, self.settings, self.leeway(gold, model))
            if theirs is None and self.model.lacks_content:
                unknown = (one for one in found if not one.is_harmless)
                found = [Difference("text", d.path, d.path, d.gold, None, Reason.UNRECORDED) for d in unknown]
            self._compared[gold, model] = now, found
        return found

    def shared_result(self, gold: int, model: int) -> str:
        """The data that two look-ups both returned. Two that find nothing, or only say `ok`, share none."""
        ours, theirs = self.gold.calls[gold].result, self.model.calls[model].result
        if not (ours and theirs and self.gold_effects[gold].reads and self.model_effects[model].reads):
            return ""
        if ours != theirs and _content(self.names.translate(ours, gold)) != _content(theirs):
            return ""
        call = self.model.calls[model]
        is_data = not (is_acknowledgement(theirs) or finds_nothing(theirs))
        return theirs if is_data and model not in self.failed and not may_have_failed(call) else ""

    def has_seen(self, value: Any, before: int) -> bool | None:
        """Whether the prompt, a turn or a result before that call holds the value.

        None if the record has no results to tell by.
        """
        if self.model_things.sources.holding(value, before) or holds(self._system_prompt, value):
            return True
        return None if before and self.model.calls[before - 1].result is None else False

    def _effects(self, side: Side) -> tuple[CallEffect, ...]:
        rules, effects = Effects(self.settings, self._schemas, self.demands.effects), []
        for n, call in enumerate(self._calls[side]):
            effect = rules.of(call)
            if effect.source == "name" and self.demands.calls == "changes" and hands_over(call.name):
                effect = CallEffect("reads", "gold")  # Only the data counts, and a hand-over changes none.
            is_open = self._answers and effect.source in ("command", "name", "guess")
            if is_open and _reads_id(call) in self._answers:
                answer = self.answer_to(self.reads_question(side, n))
                effect = CallEffect("reads" if answer and answer.acceptable else "changes", "answer")
            effects.append(effect)
        return tuple(effects)

    @cached_property
    def _user_text(self) -> str:
        turns = (self.conversation.turns[n].text for n in self.conversation.user_turns)
        return "\n".join(dict.fromkeys(filter(None, (self.request, *turns))))

    @cached_property
    def _searchable_user_text(self) -> str:
        return searchable(f" {self._user_text}")

    @cached_property
    def _system_prompt(self) -> str:
        return searchable(self.conversation.system_prompt)

    def _user_gave(self, value: Any) -> bool:
        """Who names Ann has given `ann@example.com`."""
        name = value.partition("@")[0] if isinstance(value, str) and "@" in value else value
        return holds(self._searchable_user_text, name)

    def _result_gave(self, gold: int, model: int, value: Any) -> bool:
        sides = ((self.gold_things.sources, gold), (self.model_things.sources, model))
        return is_telling(value) and any(sources.holding(value, before) for sources, before in sides)

    def _shows_sources(self, gold: int) -> bool:
        has_all = self.gold_things.has_results and gold <= self._first_without_result
        return has_all and bool(self.request) and not self.has_image

    @cached_property
    def _first_without_result(self) -> int:
        return next(
            (g for g, call in enumerate(self.gold.calls) if call.result is None), len(self.gold.calls)
        )

    @cached_property
    def _first_change(self) -> int:
        return next((m for m, one in enumerate(self.model_effects) if not one.reads), len(self.model.calls))

    def _own_ids(self, gold: int, model: int) -> frozenset[Path]:
        """Where the model passes an id that a change returned, of which the gold keeps no result."""
        if gold <= self._first_without_result or model <= self._first_change:
            return frozenset()
        sources, ours = self.model_things.sources, dict(leaves(self.gold.calls[gold].arguments))
        return frozenset(
            path
            for path, value in leaves(self.model.calls[model].arguments)
            if path in ours and ours[path] != value and names_target(key_of(path))
            for first in sources.holding(value, model)[:1]
            if first.source == "call" and not self.model_effects[first.index].reads
            if (maker := self.stands_for.get(first.index, gold)) < gold and not self.gold.calls[maker].result
            if not sources.holding(ours[path], model) and not holds(self._searchable_user_text, ours[path])
        )

    def _with_settings(self, index: int) -> CallDemands:
        call = self.gold.calls[index]
        own = call.demands
        if (
            self._answers
            and (answer := self.answer_to(demand_question(self.task, call)))
            and answer.arguments
        ):
            answered = CallDemands.read({"arguments": json.loads(answer.arguments)}).arguments
            own = own.replace(arguments=own.arguments | answered)
        if (tool := tool_settings(self.settings, call.name)) is None:
            return own
        accepted = {
            path: (*tool.accepted.get(path, ()), *own.accepted.get(path, ()))
            for path in {*tool.accepted, *own.accepted}
        }
        return CallDemands(
            optional=tool.optional or own.optional,
            accepted=accepted,
            arguments=tool.arguments | own.arguments,
            accepted_arguments=(*tool.accepted_arguments, *own.accepted_arguments),
            optional_arguments=(*tool.optional_arguments, *own.optional_arguments),
            unchecked=(*tool.unchecked, *own.unchecked),
            unordered=(*tool.unordered, *own.unordered),
            inside=(*tool.inside, *own.inside),
            loose_text=tool.loose_text or own.loose_text,
            no_other_arguments=tool.no_other_arguments or own.no_other_arguments,
        )


def demand_question(task: list[str], call: Call) -> Question:
    """Never open: the rules that come with an answer on one attempt are stored under it, for all attempts."""
    text = f"Do the rules given with an answer decide the arguments of the gold's {tool_name(call)}?"
    return Question("demand", [task, call.name, call.arguments], text)


def reads_question(call: Call, schemas: Schemas) -> Question:
    """Asks whether the tool only reads, or for a tool of many uses whether this use of it does."""
    instruction, schema = instruction_of(call), schema_of(call.name, schemas)
    given = f", given “{excerpt(instruction.text, 120)}”," if instruction else ""
    evidence = [
        ("The tool", f"{call.name}{f': {schema.description}' if schema and schema.description else ''}"),
        ("A call's arguments", compact(call.arguments or {})),
        ("Its result", call.result),
    ]
    text = f"Does {tool_name(call)}{given} only read, and change nothing?"
    return Question("reads", _reads_subject(call), text, MaskedEvidence(evidence))


def _reads_subject(call: Call) -> Any:
    return [call.name, instruction.text] if (instruction := instruction_of(call)) else call.name


def _reads_id(call: Call) -> str:
    return Question("reads", _reads_subject(call), "").id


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
    return [spelt[one.name] if one.name in spelt and not has_failed(one) else one.name for one in model.calls]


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
