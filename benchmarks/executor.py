"""The MCP host on a real server over stdio, and what a task costs on the toolbox."""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks.measure import Figure, median, run
from inspector.core.trajectory import Call
from inspector.execute.host import Host
from inspector.execute.servers.entry import Server

_ROOT = Path(__file__).parents[1]
_SERVER = str(_ROOT / "tests" / "trouble_server.py")


async def _seconds(work: Callable[[], Awaitable[object]], times: int) -> float:
    """The median, after one go that starts the server."""
    taken = []
    for _ in range(times + 1):
        started = time.perf_counter()
        await work()
        taken.append(time.perf_counter() - started)
    return statistics.median(taken[1:])


async def _calls(folder: Path) -> list[Figure]:
    sleep, quick = Call(name="s/sleep", arguments={"seconds": 1}), Call(name="s/pid")
    async with Host([Server("s", sys.executable, (_SERVER,))]) as host, host.task_tools(folder) as task_tools:
        if any(outcome.is_error for outcome in await task_tools.step([sleep, quick])):
            raise SystemExit("The benchmark's server does not work.")
        parallel = await _seconds(lambda: task_tools.step([sleep] * 10), 5)
        hosted = await _seconds(lambda: task_tools.step([quick]), 300)
    async with Client(
        StdioServerParameters(command=sys.executable, args=[_SERVER]), validate_tool_results=False
    ) as client:
        bare = await _seconds(lambda: client.call_tool("pid", {}), 300)
    return [
        Figure("ten parallel calls of 1 s", parallel, "s", 1.5),
        Figure("an empty call through the host, round trip", hosted * 1000, "ms", 20),
        Figure("the same on the bare SDK", bare * 1000, "ms"),
    ]


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from asyncio.run(_calls(Path(folder)))
    yield Figure(
        "replay of the sample gold", median(lambda: run("replay", _ROOT / "tasks/gold.jsonl").seconds, 3), "s"
    )
