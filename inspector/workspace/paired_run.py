"""A run seen through the gold's ids and tool names. Whatever that changes is reported."""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from inspector.core.errors import InputError
from inspector.core.jsontext import portable_json
from inspector.core.settings import PAIR_BY, Settings
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key, Trajectory
from inspector.formats.native.m3bench import plain_tools
from inspector.formats.registry import TEST_CASES
from inspector.formats.repeated_ids import RunView, as_trials
from inspector.formats.run import IndexEntry, Run, listed


class PairedRun(RunView):
    """A run whose trajectories have the gold's ids and tool names. Its records stay as they are written."""

    def __init__(
        self, run: Run, gold: Run, settings: Settings, paired_by: str, aliases: dict[str, str]
    ) -> None:
        self.paired_by, self.aliases = paired_by, aliases
        self._gold, self._settings = gold, settings
        self._pairing = None if paired_by == "id" else _PAIRINGS[paired_by](run, gold)
        keys = _new_keys(run, gold, self._pairing.ids) if self._pairing else {}
        keys = {key: keys.get(key, key) for key in run.summaries}
        super().__init__(run, [entry.under(keys[entry.summary.key]) for entry in run.entries])
        self.renumbered = {keys[key]: Key(keys[key].id, old.trial) for key, old in run.renumbered.items()}
        self.superseded = frozenset(keys[key] for key in run.superseded)

    def trajectory(self, key: Key) -> Trajectory:
        return as_paired(super().trajectory(key), key, self.aliases)

    def digest(self, key: Key) -> bytes:
        """A hash of the record and the aliases, under which its alignment is cached."""
        own = super().digest(key)
        return hashlib.sha256(own + portable_json(self.aliases).encode()).digest() if self.aliases else own

    def reopened(self) -> Run:
        return paired_with_gold(self._run.reopened(), self._gold, self._settings)

    @property
    def remarks(self) -> list[str]:
        remarks = list(self._run.remarks)
        if self._pairing:
            paired = counted(len(self._pairing.ids), "trajectory", "trajectories")
            remarks.append(f"{self.path}: {paired} paired with the gold by {self.paired_by}, not by id.")
            if ambiguous := self._pairing.ambiguous:
                remarks.append(
                    f"{self.path}: not paired, as several gold tasks ask the same: {listed(ambiguous)}."
                )
        if self.aliases:
            renamed = listed(f"{old} → {new}" for old, new in self.aliases.items())
            remarks.append(f"{self.path}: scores are not the official ones, as aliases rename {renamed}.")
        return remarks


def as_paired(own: Trajectory, key: Key, aliases: Mapping[str, str]) -> Trajectory:
    """The trajectory under the gold's id and tool names."""
    steps = tuple(
        step.replace(calls=tuple(call.replace(name=aliases.get(call.name, call.name)) for call in step.calls))
        for step in own.steps
    )
    return own.replace(id=key.id, trial=key.trial, steps=steps)


def with_pairing(settings: Settings, pair_by: str | None) -> Settings:
    """The settings, with what an option says in place of their own `pair_by`."""
    if pair_by not in (None, *PAIR_BY):
        raise InputError(f"`pair_by` should be one of {', '.join(PAIR_BY)}, but is {pair_by!r}.")
    return settings.replace(pair_by=pair_by) if pair_by else settings


def paired_with_gold(run: Run, gold: Run | None, settings: Settings) -> Run:
    """The run with a key for each attempt and the gold's ids and tool names. Often that is the run itself."""
    run = as_trials(run)
    if gold is None:
        return run
    paired_by: str = settings.pair_by or "id"
    # With one task on each side, of which one has no id, there is nothing else that could be meant.
    is_plain = len(run.ids) == len(gold.ids) == 1 and (run.unnamed or gold.unnamed)
    if is_plain and not settings.pair_by and run.ids.keys() != gold.ids.keys():
        paired_by = "order"
    # No log knows the ids of test cases, unless someone has put them there.
    elif gold.format == TEST_CASES and not settings.pair_by and run.ids.keys().isdisjoint(gold.ids):
        paired_by = "question"
    aliases = _resolve_aliases(settings.aliases, run, gold)
    return PairedRun(run, gold, settings, paired_by, aliases) if aliases or paired_by != "id" else run


def pairing_advice(run: Run, gold: Run) -> str:
    """What to try when no trajectory has gold."""
    if isinstance(run, PairedRun) and run.paired_by == "question":
        return "No question is that of exactly one gold task either; --pair-by order pairs by position."
    absent = [
        f"{file.path} has no ids, so its file's name stands in. " for file in (run, gold) if file.unnamed
    ]
    return "".join(absent) + "--pair-by question pairs tasks that ask the same; --pair-by order, by position."


def pairing_json(runs: Iterable[Run]) -> Mapping[str, Any]:
    """The aliases and the pairing in use, which make the scores differ from the official ones."""
    bridged = [run for run in runs if isinstance(run, PairedRun)]
    return {
        "paired_by": next((run.paired_by for run in bridged if run.paired_by != "id"), "id"),
        "aliases": {old: new for run in bridged for old, new in run.aliases.items()},
    }


class Pairing(NamedTuple):
    """The gold id of each trajectory that has one, and the trajectories that fit several."""

    ids: dict[Key, str]
    ambiguous: list[Key]


def _by_question(run: Run, gold: Run) -> Pairing:
    """Pairs equal questions, ignoring case and white space. The id decides among tasks that ask the same."""
    asking = defaultdict(list)
    for task, key in gold.ids.items():
        asking[_question(gold, key)].append(task)
    asking.pop("", None)
    pairing = Pairing({}, [])
    for key in run.summaries:
        tasks = asking.get(_question(run, key), [])
        if len(tasks) == 1 or key.id in tasks:
            pairing.ids[key] = key.id if key.id in tasks else tasks[0]
        elif tasks:
            pairing.ambiguous.append(key)
    return pairing


def _by_order(run: Run, gold: Run) -> Pairing:
    tasks = dict(zip(run.ids, gold.ids, strict=False))
    return Pairing({key: tasks[key.id] for key in run.summaries if key.id in tasks}, [])


_PAIRINGS = {"question": _by_question, "order": _by_order}


def _new_keys(run: Run, gold: Run, ids: dict[Key, str]) -> dict[Key, Key]:
    """Each trajectory's new key. Several of one task become its trials; an unpaired one loses a gold id."""
    keys = {
        key: Key(ids.get(key) or (f"{key.id} (unpaired)" if key.id in gold.ids else key.id), key.trial)
        for key in run.summaries
    }
    crowded = {key.id for key, count in Counter(keys.values()).items() if count > 1}
    trials: Counter[str] = Counter()
    for old, new in keys.items():
        if new.id in crowded:
            trials[new.id] += 1
            keys[old] = Key(new.id, trials[new.id])
    return keys


def _question(file: Run, key: Key) -> str:
    return " ".join(unicodedata.normalize("NFKC", file.trajectory(key).question).casefold().split())


def tools_of(run: Run, entries: Iterable[IndexEntry] | None = None) -> set[str]:
    tools: set[str] = set()
    for entry in run.entries if entries is None else entries:
        found = plain_tools(run.data(entry))
        tools |= {call.name for call in run.trajectory(entry.summary.key).calls} if found is None else found
    return tools


def _resolve_aliases(aliases: Mapping[str, str], run: Run, gold: Run) -> dict[str, str]:
    """The gold's name for each of the run's tools that has another. An alias works in either direction."""
    if not aliases:
        return {}
    theirs = tools_of(gold)
    by_meaning = {aliases[tool]: tool for tool in sorted(theirs) if tool in aliases}
    resolved = {}
    for tool in sorted(tools_of(run)):
        meant = aliases.get(tool, tool)
        if tool not in theirs or meant in theirs:
            resolved[tool] = meant if meant in theirs else by_meaning.get(meant, meant)
    return {tool: name for tool, name in resolved.items() if tool != name}
