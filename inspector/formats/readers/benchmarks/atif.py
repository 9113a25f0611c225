"""The Agent Trajectory Interchange Format of Harbor."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from inspector.formats.fields import (
    Record,
    ShapeError,
    amount_at,
    as_list,
    count_at,
    filled,
    first,
    require,
    text_at,
    without,
)
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedResult, error_flag, read_message, read_usage, result_text
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.logs.turn_list import Subagent
from inspector.formats.readers.benchmarks.harbor_trial import TRAJECTORY, with_trial


def recognises(value: Any, origin: SourceFile) -> bool:
    return text_at(value, "schema_version").startswith("ATIF-")


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    for value, line in items:
        with origin.at(line):
            require(value, dict, "the trajectory")
            if "steps" not in value:
                raise ShapeError("the trajectory has no `steps`, so it is not ATIF.")
            record = TrajectoryReader(origin).record(value)
            is_main = origin.path.absolute().match(TRAJECTORY)
            folder = Path(os.path.normpath(origin.path.parent / "..")) if is_main else None
            yield JsonItem(with_trial(record, folder, origin) if folder else record, line)


class TrajectoryReader:
    """One trajectory with its subagents and continuations, whether embedded or in files beside it."""

    def __init__(self, origin: SourceFile) -> None:
        self._origin, self._builder = origin, RecordBuilder(origin)
        self._files = {os.path.normpath(origin.path)}
        self._own_input_tokens = 0
        self._sidechains: dict[str, Subagent] = {}
        """Claude Code's subagents by id. Their steps stand among the main agent's."""
        self._has_calls = False

    def record(self, value: Record) -> Record:
        totals = self._add_trajectory(value, None)
        usage = filled(
            input_tokens=count_at(totals, "total_prompt_tokens") or None,
            output_tokens=count_at(totals, "total_completion_tokens") or None,
            cost=amount_at(totals, "total_cost_usd"),
        )
        # Totals that merely add up the main agent's steps leave the subagents out, unlike the turns' sum.
        is_partial = (
            usage.get("input_tokens")
            == self._own_input_tokens
            < self._builder.totals().get("input_tokens", 0)
        )
        self._builder.add_usage({} if is_partial else usage)
        return self._builder.record(
            without(value, "steps", "schema_version", "subagent_trajectories"),
            id=text_at(value, "trajectory_id", "session_id"),
        )

    def _add_trajectory(
        self, trajectory: Any, subagent: Subagent | None, is_continuation: bool = False
    ) -> Any:
        """Gives the `final_metrics`. Those of a continuation include what came before it."""
        require(trajectory, dict, "a subagent's trajectory")
        embedded = as_list(trajectory.get("subagent_trajectories"), "`subagent_trajectories`")
        steps = as_list(trajectory.get("steps"), "`steps`")
        self._has_calls |= any(first(step, "tool_calls") for step in steps)
        for number, step in enumerate(steps):
            require(step, dict, f"`steps[{number}]`")
            if not text_at(step, "source"):
                raise ShapeError(f"`steps[{number}]` has no `source`.")
            if not step.get("is_copied_context"):
                for call, reference in self._add_step(step, subagent):
                    self._add_subagent(self._referred_to(reference, embedded), call)
            elif not subagent and not is_continuation:
                # The calls and tokens belong to an earlier trajectory, but the text tells what was asked.
                self._add_step(without(step, "tool_calls", "observation", "metrics"), None)
        for one in embedded:
            self._add_subagent(one, None)
        if following := self._file(text_at(trajectory, "continued_trajectory_ref")):
            return self._add_trajectory(following, subagent, is_continuation=True)
        return trajectory.get("final_metrics")

    def _add_subagent(self, trajectory: Any, call: Record | None) -> None:
        if trajectory is not None:
            self._add_trajectory(trajectory, Subagent(call, text_at(first(trajectory, "agent"), "name")))

    def _referred_to(self, reference: Any, embedded: list[Any]) -> Any:
        """An embedded trajectory is taken out of the list."""
        name = text_at(reference, "trajectory_id")
        for number, one in enumerate(embedded):
            if name and text_at(one, "trajectory_id") == name:
                return embedded.pop(number)
        return self._file(text_at(reference, "trajectory_path"))

    def _file(self, name: str) -> Any:
        folder = self._origin.path.parent
        if not name or (key := os.path.normpath(folder / name)) in self._files:
            return None
        self._files.add(key)
        is_hidden = any(part.startswith(".") for part in Path(name).parts)
        values = () if is_hidden else self._origin.values_of(Path(key), folder)
        found = next((value for value in values if recognises(value, self._origin)), None)
        if found is None:
            self._origin.unread.add(
                "linked file", "not found in the trajectory's folder; calls may be missing", name
            )
        return found

    def _add_step(self, step: Record, subagent: Subagent | None) -> list[tuple[Record | None, Any]]:
        """Gives each reference to a subagent, with the call whose result holds it."""
        builder, within = self._builder, self._origin.within
        if first(step.get("extra"), "is_sidechain") and not subagent and builder.steps:
            subagent = self._sidechains.setdefault(text_at(step["extra"], "agent_id"), Subagent())
        message = read_message(
            step | {"role": step["source"], "content": _placed(step.get("message"), within)}
        )
        message.usage = read_usage(step.get("metrics"))
        self._own_input_tokens += 0 if subagent else message.usage.get("input_tokens", 0)
        builder.add(message, subagent=subagent)
        own = builder.steps[-1]["calls"] if message.role == "assistant" and message.calls else []
        results = as_list(first(step.get("observation"), "results"), "`observation.results`")
        references = []
        # A result that names its call goes first; the others fill the step's remaining calls in order.
        for raw in sorted(results, key=lambda raw: not text_at(raw, "source_call_id")):
            content = _placed(first(raw, "content", "subagent_trajectory_ref"), within)
            extra = first(raw, "extra")
            failed = first(extra, "tool_result_is_error") is True or error_flag(extra)
            result = LoggedResult(text_at(raw, "source_call_id"), content, failed)
            if result.id:
                call = builder.add_result(result, subagent)
            elif call := next((call for call in own if "result" not in call), None):
                builder.set_result(call, result)
            if not call:
                # In a log that records calls, this is the harness's answer to a step that made none.
                is_unread = message.role == "assistant" and bool(result.id or not self._has_calls)
                builder.add_lone_result(result_text(content), subagent, warn=is_unread)
            if agent := text_at(first(first(extra, "tool_result_metadata"), "tool_use_result"), "agentId"):
                self._sidechains.setdefault(agent, Subagent()).parent = call
            named = as_list(first(raw, "subagent_trajectory_ref"), "`subagent_trajectory_ref`")
            references += [(call, reference) for reference in named]
        return references


def _placed(content: Any, within: Path) -> Any:
    """An image's path starts at the trajectory's own folder, which may lie deep in the run's."""
    for part in content if isinstance(content, list) and within.parts else ():
        path = text_at(first(part, "source"), "path")
        if path and ":" not in path:
            part["source"]["path"] = (within / path).as_posix()
    return content
