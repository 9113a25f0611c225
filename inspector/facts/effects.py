"""Decides whether a call looks something up or changes something."""

import shlex
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from inspector.core.demands import Effect, ToolSettings
from inspector.core.jsontext import leaves, plain_key
from inspector.core.schemas import Schemas, server_of
from inspector.core.settings import Settings
from inspector.core.trajectory import Call, ToolSchema, short_name
from inspector.facts.commands import shell_effect, sql_effect
from inspector.facts.tool_names import GESTURES, effect_in_name, effect_of_verb, name_words
from inspector.values.code_differences import is_sql

_SHELL_WORDS = frozenset("bash shell sh terminal cmd command commands exec execute run powershell".split())
_SQL_WORDS = frozenset("sql query statement execute exec db database".split())
_COMMAND_KEYS = frozenset("sql statement query command cmd commands".split())
_ACTION_KEYS = ("action", "operation", "method", "command", "op")


class CallEffect(NamedTuple):
    """Whether a call looks something up or changes something, and what says so."""

    effect: Effect
    source: Literal["gold", "settings", "annotation", "command", "name", "description", "guess"]

    @property
    def reads(self) -> bool:
        return self.effect == "reads"

    def __str__(self) -> str:
        return f"{'only reads' if self.reads else 'changes something'}, {_EFFECT_SOURCES[self.source]}"


_EFFECT_SOURCES = {
    "gold": "as the gold record says",
    "settings": "as the settings say",
    "annotation": "as its server says",
    "command": "going by its command",
    "name": "going by its name",
    "description": "going by its description",
    "guess": "which is a guess",
}
_GUESS = CallEffect("changes", "guess")


class Effects:
    """The settings, the saved schemas and the rules that tell a call's effect, in that order of trust."""

    def __init__(self, settings: Settings, schemas: Schemas, corrected: Mapping[str, Effect]) -> None:
        """`corrected` are the effects that the gold record sets."""
        self._settings, self._schemas, self._corrected = settings, schemas, corrected

    def of(self, call: Call) -> CallEffect:
        if effect := self._corrected.get(call.name):
            return CallEffect(effect, "gold")
        if (tool := tool_settings(self._settings, call.name)) and tool.effect:
            return CallEffect(tool.effect, "settings")
        schema = self._schemas.get(call.name)
        if schema and schema.read_only:
            return CallEffect("reads", "annotation")
        arguments = call.arguments if isinstance(call.arguments, dict) else {"command": call.arguments}
        arguments = {plain_key(key): value for key, value in arguments.items()}
        if by_command := _command_effect(call.name, arguments):
            return by_command
        # A server that marks no tool as read-only has simply not said.
        if schema and server_of(call.name) in self._annotating_servers:
            return CallEffect("changes", "annotation")
        if effect := "reads" if _adds_numbers(call.name, arguments) else effect_in_name(call.name):
            return CallEffect(effect, "name")
        return _action_effect(call.name, arguments) or _described_effect(schema) or _GUESS

    @cached_property
    def _annotating_servers(self) -> set[str]:
        return {server_of(name) for name, tool in self._schemas.items() if tool.read_only}


def tool_settings(settings: Settings, tool: str) -> ToolSettings | None:
    """The settings may name a tool with its server or without."""
    return settings.tools.get(tool) or settings.tools.get(short_name(tool))


def _command_effect(tool: str, arguments: dict[str, Any]) -> CallEffect | None:
    if _COMMAND_KEYS.isdisjoint(arguments):
        return None
    words = set(name_words(tool))
    for key in ("sql", "statement", "query", "command"):
        text = arguments.get(key)
        if (
            isinstance(text, str)
            and (key == "sql" or (words & _SQL_WORDS and (is_sql(text) or "sql" in words)))
            and (effect := sql_effect(text))
        ):
            return CallEffect(effect, "command")
    command = next((arguments[key] for key in ("command", "cmd", "commands") if key in arguments), None)
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        command = "\n".join(command) if "commands" in arguments else shlex.join(command)
    if isinstance(command, str) and command.strip():
        if words & _SHELL_WORDS:
            effect = shell_effect(command)
            return CallEffect(effect, "command") if effect else _GUESS
        # An editor tool takes one word, such as `view` or `insert`.
        if command.isidentifier() and (effect := effect_in_name(command)):
            return CallEffect(effect, "command")
    return None


def _action_effect(tool: str, arguments: dict[str, Any]) -> CallEffect | None:
    """A tool such as `manage_files` or `http_request` is told what to do by an argument."""
    for key in () if GESTURES.intersection(name_words(tool)) else _ACTION_KEYS:
        action = arguments.get(key)
        if isinstance(action, str) and len(action) < 40 and (effect := effect_in_name(action)):
            return CallEffect(effect, "command")
    return None


def _described_effect(schema: ToolSchema | None) -> CallEffect | None:
    """A description mostly opens with the tool's verb: "Gets the …", "Delete a …"."""
    verb = "".join(name_words(schema.description[:40].replace("/", " "))[:1]) if schema else ""
    # As a tool's name, `return` sends goods back.
    if verb in ("return", "returns"):
        return CallEffect("reads", "description")
    effect = (
        effect_of_verb(verb)
        or effect_of_verb(verb.removesuffix("s"))
        or effect_of_verb(verb.removesuffix("es"))
    )
    return CallEffect(effect, "description") if effect else None


def _adds_numbers(tool: str, arguments: dict[str, Any]) -> bool:
    """Whether this `add` is a calculator's."""
    values = [value for _, value in leaves(arguments)] if name_words(tool) == ("add",) else []
    return len(values) > 1 and all(type(one) in (int, float) for one in values)
