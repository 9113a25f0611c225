"""Warns where a run and its gold seem to have different names for the same tools."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from inspector.formats.run import IndexEntry, Run, listed
from inspector.workspace.paired_run import PairedRun, tools_of

_SEPARATOR = re.compile(r"__|[/.:]")
# A difference in spelling runs through a whole file, so its start is enough to see it.
_SAMPLED_TASKS = 300
_SAMPLED_BYTES = 8 * 1024 * 1024
_SUGGESTED = 8


def tool_warnings(run: Run, gold: Run) -> list[str]:
    """Warns of tools that seem to be spelled differently, apart from those that the aliases cover."""
    aliases = run.aliases if isinstance(run, PairedRun) else {}
    uses = Counter(aliases.get(tool, tool) for one in _sample(run, gold) for tool in tools_of(run, [one]))
    ours, theirs = set(uses), tools_of(gold, _sample(gold, run))
    same_tools = _of_renamed_servers(uses, theirs)
    # Where most names agree, a stray one is the model's own mistake.
    if run.format != gold.format or len(ours & theirs) <= 2 * len(ours - theirs):
        same_tools |= _spelled_differently(ours - theirs, theirs - ours)
    suggested = [
        " = ".join(json.dumps(name, ensure_ascii=False) for name in pair)
        for pair in sorted(same_tools.items())
    ]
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


def _spelled_differently(ours: set[str], theirs: set[str]) -> dict[str, str]:
    """The gold's name for each tool that differs in case, in separators, or in lacking its server."""
    spellings = {tool: _spellings(tool) for tool in sorted(theirs)[:1000]}
    found = {}
    for tool in sorted(ours)[:1000]:
        whole, bare = _spellings(tool)
        same = [name for name, (w, _) in spellings.items() if w == whole]
        same = same or [name for name, (w, b) in spellings.items() if whole == b or bare == w]
        if len(same) == 1:
            found[tool] = same[0]
    return found


def _of_renamed_servers(uses: Counter[str], theirs: set[str]) -> dict[str, str]:
    """The gold's name for the tools of each server that only the run has, where only the gold has its like.

    `uses` counts the run's attempts with each tool. A single use may be of another server's tool.
    """
    run_servers, gold_servers = _by_server(uses), _by_server(theirs)
    unused = [tools for server, tools in gold_servers.items() if server not in run_servers]
    found: dict[str, str] = {}
    for tools in (tools for server, tools in run_servers.items() if server not in gold_servers):
        alike = [{tools[bare]: other[bare] for bare in tools.keys() & other.keys()} for other in unused]
        alike = [pairs for pairs in alike if 2 * len(pairs) >= len(tools)]
        if len(alike) == 1 and sum(uses[tool] for tool in alike[0]) > 1:
            found |= alike[0]
    return found


def _by_server(tools: Iterable[str]) -> dict[str, dict[str, str]]:
    """Each server's tools, by their names without it."""
    servers: dict[str, dict[str, str]] = defaultdict(dict)
    for tool in tools:
        whole, bare = _spellings(tool)
        if server := whole.removesuffix(bare):
            servers[server][bare] = tool
    return servers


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
