"""Decides whether a call only reads or changes something, or says that nothing shows which."""

import json
import re
import shlex
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from inspector.core.demands import Effect, ToolSettings
from inspector.core.jsontext import compact, leaves, plain_key
from inspector.core.schemas import Schemas, schema_of, server_of
from inspector.core.settings import Settings
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, once_per_call, short_name
from inspector.facts.commands import graphql_effect, http_effect, shell_effect, sql_effect
from inspector.facts.failures import has_failed
from inspector.facts.gestures import action_of, only_looks
from inspector.facts.tool_names import (
    RENDERS,
    effect_in_name,
    is_gesture,
    is_idle,
    is_verb_of_change,
    name_words,
    names_facts,
)
from inspector.values.string_differences import is_sql

_SHELL_WORDS = frozenset("bash shell sh terminal cmd command commands exec execute run powershell".split())
_QUERY_WORDS = frozenset("sql query statement execute exec db database graphql cypher".split())
_CODE_KEYS = ("sql", "statement", "command", "cmd", "commands", "code", "script", "function", "javascript")
_ACTION_KEYS = ("action", "operation", "method", "op", "command", "mode")
_URL_KEYS = ("url", "uri", "endpoint")
_INSTRUCTING_KEYS = frozenset([*_CODE_KEYS, *_ACTION_KEYS, *_URL_KEYS, "query", "clicommand"])
_OUTPUT_KEY = lazy_pattern(r"(out|output|save)(path|file|filename|to)")
_DONE = r"ok(ay)?|done|success(ful)?|succeeded|sent|saved|set|true|none|null|accepted|completed?|queued"
_ACKNOWLEDGEMENT = lazy_pattern(
    rf"\W*({_DONE}|exit code:? 0|(cre|upd)ated|deleted)?\W*"
    r"|.{0,80}\b(successfully|(has|have) been \w+ed)\b.{0,80}",
    re.IGNORECASE,
)
_LONGEST_ACKNOWLEDGEMENT = 200


class CallEffect(NamedTuple):
    """Whether a call only reads or changes something, and what says so."""

    effect: Literal["reads", "changes", "unknown"]
    source: Literal["gold", "settings", "answer", "annotation", "command", "name", "guess"]

    @property
    def reads(self) -> bool:
        return self.effect == "reads"

    @property
    def is_shown_change(self) -> bool:
        return self.effect == "changes"

    def __str__(self) -> str:
        if self.effect == "unknown":
            return "may read or change something"
        return f"{'only reads' if self.reads else 'changes something'}, {_EFFECT_SOURCES[self.source]}"


class Instruction(NamedTuple):
    """An argument that tells a tool of many uses what to do: a command, a script, a gesture or a verb."""

    text: str
    effect: Effect | None
    is_code: bool = True
    """Whether it can do the job of any other tool, as all but a verb can."""


_EFFECT_SOURCES = {
    "gold": "as the gold record says",
    "settings": "as the settings say",
    "answer": "as an answer says",
    "annotation": "as its server says",
    "command": "going by its command",
    "name": "going by its name",
}
_UNKNOWN = CallEffect("unknown", "guess")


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
        schema = schema_of(call.name, self._schemas)
        if schema and schema.read_only:
            return CallEffect("reads", "annotation")
        if only_looks(call):
            return CallEffect("reads", "name" if is_idle(call.name) else "command")
        if instruction := instruction_of(call):
            return CallEffect(instruction.effect, "command") if instruction.effect else _UNKNOWN
        # A server that marks no tool as read-only has simply not said.
        if schema and server_of(schema.name) in self._annotating_servers:
            return CallEffect("changes", "annotation")
        if is_idle(call.name):
            return CallEffect("reads", "name")
        effect = effect_in_name(call.name)
        if effect is None and names_facts(call.name) and (call.result or "").count(":") > 1:
            effect = "reads"
        elif effect is None and (RENDERS.intersection(name_words(call.name)[:1]) or _names_output(call)):
            effect = "changes"
        return CallEffect(effect, "name") if effect and not _belies(call, effect) else _UNKNOWN

    @cached_property
    def _annotating_servers(self) -> set[str]:
        return {server_of(name) for name, tool in self._schemas.items() if tool.read_only}


def tool_settings(settings: Settings, tool: str) -> ToolSettings | None:
    """The settings may name a tool with its server or without."""
    return (settings.tools.get(tool) or settings.tools.get(short_name(tool))) if settings.tools else None


@once_per_call
def instruction_of(call: Call) -> Instruction | None:
    """None for a tool that does one thing, so that its name tells the effect of every call."""
    given = call.arguments if isinstance(call.arguments, dict) else {"command": call.arguments}
    if _INSTRUCTING_KEYS.isdisjoint(map(plain_key, given)) and not _gives_gesture(call):
        return None
    texts = {plain_key(key): value for key, value in given.items() if value and isinstance(value, str | list)}
    if is_cli := "clicommand" in texts:
        texts["command"] = texts["clicommand"]
    by_name, words = effect_in_name(call.name), set(name_words(call.name))
    words |= {"shell"} if is_cli else set()
    for key in (*_CODE_KEYS, "query"):
        if key in texts and (code := _code(key, texts[key], words, by_name)):
            # `save_query` and `export` do more than to run what they are given.
            only_runs = by_name == "reads" or (by_name is None and words & (_QUERY_WORDS | _SHELL_WORDS))
            return code if only_runs or code.effect == "changes" else code._replace(effect=None)
    if _gives_gesture(call):
        return Instruction(compact(given), "changes")
    if by_name == "changes":
        return None
    url = next((texts[key] for key in _URL_KEYS if isinstance(texts.get(key), str)), None)
    if isinstance(url, str) and ("method" in texts or by_name == "reads"):
        method = str(texts.get("method", "GET"))
        if (effect := http_effect(method, url)) != by_name:
            return Instruction(f"{method} {url}", effect)
    for key in _ACTION_KEYS:
        if isinstance(action := texts.get(key), str) and len(action) < 40:
            effect = "reads" if is_idle(action) else effect_in_name(action)
            if by_name is None and key != "mode":
                return Instruction(action, effect, is_code=False)
            if effect == "changes" or (key in ("action", "operation") and effect is None):
                return Instruction(action, None, is_code=False)
    return None


def _gives_gesture(call: Call) -> bool:
    return is_gesture(call.name) or is_gesture(action_of(call))


def is_acknowledgement(result: str) -> bool:
    """Whether a result says no more than that the call went through: `ok`, `{"sent": true}`."""
    if len(result) > _LONGEST_ACKNOWLEDGEMENT or result.strip() == "[]":
        return False
    try:
        fields = json.loads(result) if result.startswith("{") else None
    except (ValueError, RecursionError):
        fields = None
    if not fields:
        return _ACKNOWLEDGEMENT.fullmatch(result.strip()) is not None
    return all(
        bool(re.search(rf"({_DONE}|ed|status|result)$", str(path[-1]).lower()))
        if value is True
        else isinstance(value, str) and _ACKNOWLEDGEMENT.fullmatch(value) is not None
        for path, value in leaves(fields)
    )


def _code(key: str, value: Any, words: set[str], by_name: Effect | None) -> Instruction | None:
    if isinstance(value, list):
        parts = [*map(str, value)]
        value = "\n".join(parts) if key == "commands" else shlex.join(parts)
    if key == "sql" or (key in ("statement", "query", "command") and words & _QUERY_WORDS and is_sql(value)):
        return Instruction(value, sql_effect(value))
    if key in ("query", "statement"):
        if effect := graphql_effect(value):
            return Instruction(value, effect)
        is_code = is_sql(value) or (words & _QUERY_WORDS and "search" not in words)
        return Instruction(value, sql_effect(value) if words & {"sql"} else None) if is_code else None
    if key in ("command", "cmd", "commands") and words & _SHELL_WORDS:
        return Instruction(value, shell_effect(value))
    # One word under `code` or `command` is a product's code or an action's name, and no program.
    is_program = by_name != "changes" and not re.fullmatch(r"[\w.-]+", value)
    return Instruction(value, None) if is_program else None


def _names_output(call: Call) -> bool:
    given = call.arguments if isinstance(call.arguments, dict) else {}
    return any(value and _OUTPUT_KEY.fullmatch(plain_key(key)) for key, value in given.items())


@lru_cache(maxsize=4096)
def _asks_for_change(key: str) -> bool:
    """Whether an argument's name, such as `on_match_action` or `new_text`, belongs to no look-up."""
    is_action = name_words(key)[1:][-1:] == ("action",)
    return is_action or plain_key(key).startswith(("replace", "newstr", "newtext"))


def _belies(call: Call, effect: Effect) -> bool:
    """Whether the arguments or the result of a call speak against what its name says."""
    given = call.arguments if isinstance(call.arguments, dict) else {}
    flags = [name_words(key) for key, value in given.items() if value is True]
    if effect == "changes":
        is_sum = name_words(call.name) == ("add",) and all(
            type(one) in (int, float) for one in given.values()
        )
        return is_sum or any({"dry", "preview"}.intersection(words) for words in flags)
    if any(map(_asks_for_change, given)):
        return True
    if "$" in str(given) and re.search(r'"\$(out|merge)"', compact(given)):
        return True
    if "list" in name_words(call.name) and re.fullmatch(
        r'\{[^{}[\]]*[iI]d": ?[^{}[\]]*\}', (call.result or "")[:500]
    ):
        return True  # One new id is no list.
    if any(is_verb_of_change(word) or word in ("fix", "archive") for words in flags for word in words):
        return True
    if _names_output(call):
        return True
    result = call.result or ""
    return result.strip() not in ("", "{}", "null") and is_acknowledgement(result) and not has_failed(call)
