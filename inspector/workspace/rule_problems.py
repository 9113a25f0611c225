"""Finds the names in rules that nothing has, so that no rule passes by a typing error."""

import difflib
from collections.abc import Iterable, Iterator, Sequence

from inspector.core.jsontext import leaves
from inspector.core.rules import Rule
from inspector.core.schemas import Schemas
from inspector.core.settings import Settings
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call, short_name
from inspector.diagnosis.checks.rules import names_tool, rule_words, values_at
from inspector.formats.run import Run


def rule_problems(
    rules: Iterable[Rule], files: Sequence[Run], settings: Settings, schemas: Schemas
) -> list[str]:
    """A sentence for each tool, and each argument of a `where`, that no call, schema or setting has."""
    calls: dict[object, Call] = {}
    for call in (call for file in files for key in file.summaries for call in file.trajectory(key).calls):
        calls.setdefault((call.name, *(path for path, _ in leaves(call.arguments))), call)
    known = {call.name for call in calls.values()} | schemas.keys() | settings.tools.keys()
    distinct = {repr(rule): rule for rule in rules}.values()
    return [
        f"the rule “{rule_words(rule)}” {one_line(problem, 400)}"
        for rule in distinct
        for problem in (*_unknown_tools(rule, known), *_unknown_arguments(rule, calls.values(), schemas))
    ]


def _unknown_tools(rule: Rule, known: set[str]) -> Iterator[str]:
    for tool in (*rule.tool, *rule.after):
        if tool != "*" and not any(names_tool(tool, name) for name in known):
            hint = _hint(tool, {*known, *map(short_name, known)})
            yield (
                f"names `{tool}`, which no call or saved schema has.{hint} "
                f'If the name is right, add the line [tools."{tool}"] to the settings.'
            )


def _unknown_arguments(rule: Rule, calls: Iterable[Call], schemas: Schemas) -> Iterator[str]:
    """A missing argument anywhere else in a rule raises a question at the call."""
    given = [call.arguments for call in calls if any(names_tool(tool, call.name) for tool in rule.tool)]
    described = [
        one.input_schema.get("properties")
        for name, one in schemas.items()
        if any(names_tool(tool, name) for tool in rule.tool)
    ]
    for where in rule.where if given or described else ():
        top = "/".join(where.split("/")[:2])
        if any(values_at(one, where) for one in given):
            continue
        if any(values_at(one, top) for one in given) or not any(values_at(one, top) for one in described):
            names = {str(path[0]) for one in (*given, *described) for path, _ in values_at(one, "/*")}
            hint = _hint(where[1:], names)
            yield f"names `{where[1:]}`, which no call or saved schema of the tool has.{hint}"


def _hint(written: str, names: set[str]) -> str:
    return "".join(
        f" Did you mean `{one}`?" for one in difflib.get_close_matches(written, sorted(names), n=1)
    )
