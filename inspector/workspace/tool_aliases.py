"""Notices tools that the run and the gold spell differently, and resolves the settings' aliases."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import islice

from inspector.formats.native.m3bench import plain_tools
from inspector.formats.run import IndexEntry, Run, listed

_SEPARATOR = re.compile(r"__|[/.:]")
# A difference in spelling runs through a whole file, so its start is enough to see it.
_SAMPLED_TASKS = 300
_SAMPLED_BYTES = 8 * 1024 * 1024
_SUGGESTED = 8


def tools_of(run: Run, entries: Iterable[IndexEntry] | None = None) -> set[str]:
    tools: set[str] = set()
    for entry in run.entries if entries is None else entries:
        found = plain_tools(run.data(entry))
        tools |= {call.name for call in run.trajectory(entry.summary.key).calls} if found is None else found
    return tools


def resolve_aliases(aliases: Mapping[str, str], run: Run, gold: Run) -> dict[str, str]:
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


def naming_warnings(run: Run, gold: Run, aliases: Mapping[str, str]) -> list[str]:
    """Warns of tools that seem to be spelled differently, apart from those that `aliases` covers."""
    ours = {aliases.get(tool, tool) for tool in tools_of(run, _sample(run, gold))}
    theirs = tools_of(gold, _sample(gold, run))
    # Where most names agree, a stray one is the model's own mistake.
    if run.format == gold.format and len(ours & theirs) > 2 * len(ours - theirs):
        return []
    spellings = {tool: _spellings(tool) for tool in sorted(theirs - ours)[:1000]}
    suggested = []
    for tool in sorted(ours - theirs)[:1000]:
        whole, bare = _spellings(tool)
        same = [name for name, (w, _) in spellings.items() if w == whole]
        # Two servers' tools of one name are different tools.
        same = same or [name for name, (w, b) in spellings.items() if whole == b or bare == w]
        if len(same) == 1:
            suggested.append(" = ".join(json.dumps(name, ensure_ascii=False) for name in (tool, same[0])))
    if suggested:
        return [
            f"{run.path}: the run and the gold seem to spell tools differently, and such calls never match. "
            f"To match them, add lines under [aliases] in m3inspect.toml: {listed(suggested, _SUGGESTED)}"
        ]
    if ours and theirs and not ours & theirs and run.format != gold.format:
        return [
            f"{run.path}: the run ({listed(sorted(ours), 3)}) and the gold ({listed(sorted(theirs), 3)}) "
            "share no tool. If only the names differ, map them under [aliases] in m3inspect.toml."
        ]
    return []


def _sample(file: Run, other: Run) -> Iterable[IndexEntry]:
    size = 0
    for entry in islice((e for e in file.entries if e.summary.key.id in other.ids), _SAMPLED_TASKS):
        yield entry
        if (size := size + entry.span.end - entry.span.start) > _SAMPLED_BYTES:
            return


def _spellings(tool: str) -> tuple[str, str]:
    """The name with its server and without, free of case and separators."""
    parts = _SEPARATOR.split(re.sub(r"^(mcp__|functions\.)", "", tool))
    whole, bare = (re.sub(r"[\W_]", "", name).casefold() for name in ("".join(parts), parts[-1]))
    return whole, bare
