"""Finds how a run's agent was set up: its system prompts, its models and the tools that it was offered."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from inspector.core.errors import InputError
from inspector.core.jsontext import children
from inspector.formats.fields import first, text_at
from inspector.formats.files.source import Source
from inspector.formats.logs.items import SourceFile, find_items, is_file_within
from inspector.formats.run import Run

_MOST_FILES, _MOST_ITEMS, _MOST_IN_LIST = 50, 200, 20
_DEPTH = 5
_MODEL_KEYS = ("model", "model_name", "modelVersion", "modelId", "llm")
# Only these hold a log's own fields. Under any other key may be a tool's data, such as a car's `model`.
_ENVELOPES = (
    *"messages message payload request response response_metadata kwargs data".split(),
    *"agent eval info agent_info".split(),
)


class AgentSetup(NamedTuple):
    """What the log says of the agent. Each part is empty where it says nothing."""

    prompts: dict[str, str]
    """The system prompt, by task."""
    models: frozenset[str]
    tools: dict[str, Any]
    """Each offered tool's definition, by its name."""


def setup_of(run: Run, tasks: Iterable[str]) -> AgentSetup:
    """Going by the start of the run, and for the prompts by the first of these tasks that it has."""
    prompts = {}
    for task in islice((task for task in tasks if task in run.ids), _MOST_ITEMS):
        turns = run.trajectory(run.ids[task]).turns
        prompts[task] = "\n".join(turn.text for turn in turns if turn.role == "system" and not turn.depth)
    models, tools = set[str](), dict[str, Any]()
    for fields in (found for value in _logged_values(run) for found in _own_fields(value, _DEPTH)):
        models |= {
            name for key in _MODEL_KEYS if isinstance(name := fields.get(key), str) and name[:1].isalnum()
        }
        tools |= _offered(fields.get("tools"))
        for server, described in children(fields.get("servers")):
            tools |= {f"{server}/{name}": one for name, one in _offered(first(described, "tools")).items()}
    return AgentSetup(prompts, frozenset(models), tools)


def have_one_model(setups: Sequence[AgentSetup]) -> bool:
    """Whether all logs name the same model. Its runs repeat its mistakes, which says nothing of the gold."""
    return all(one.models and one.models == setups[0].models for one in setups)


def _logged_values(run: Run) -> Iterator[Any]:
    found = sorted(run.path.rglob("*.json*")) if run.path.is_dir() else ()
    logs = (path for path in found if is_file_within(path, run.path) and path.parent.suffix != ".review")
    own = logs if found else filter(Path.is_file, run.anchors)
    for path in islice(own, _MOST_FILES):
        with suppress(InputError):
            yield from (
                item.value for item in islice(find_items(Source(path), SourceFile(path)), _MOST_ITEMS)
            )


def _own_fields(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    inner = value[:_MOST_IN_LIST] if isinstance(value, list) else []
    if isinstance(value, dict):
        yield value
        inner = [value[key] for key in _ENVELOPES if key in value]
    for one in inner if depth else ():
        yield from _own_fields(one, depth - 1)


def _offered(tools: Any) -> dict[str, Any]:
    named = ((text_at(first(one, "function") or one, "name") or one, one) for _, one in children(tools))
    return {name: one for name, one in named if isinstance(name, str)}
