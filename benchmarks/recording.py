"""What `record` adds to a session with the real filesystem server, and how soon `playback` is ready."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure

_CALLS = 500
_CLIENT = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}


def _session(command: list[str], file: Path) -> tuple[float, float]:
    """The seconds until the tools are listed, and the median seconds of a call."""
    started = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:

        def ask(method: str, parameters: object) -> float:
            assert server.stdin and server.stdout
            sent = time.perf_counter()
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            if (answer := json.loads(server.stdout.readline())).get("result", {"isError": 1}).get("isError"):
                raise SystemExit(f"The benchmark's server answered {answer}.")
            return time.perf_counter() - sent

        ask("initialize", _CLIENT)
        ask("tools/list", {})
        ready = time.perf_counter() - started
        call = {"name": "read_text_file", "arguments": {"path": str(file)}}
        return ready, statistics.median(ask("tools/call", call) for _ in range(_CALLS))


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "note.txt")).write_text("A line of text.\n" * 64)
        server = [str(Path(sys.prefix, "node_modules", ".bin", "mcp-server-filesystem")), folder]
        program, run = [sys.executable, "-m", "inspector"], f"{folder}/run.jsonl"
        commands = [server, [*program, "record", "--out", run, "--task", "t", "--", *server]]
        commands.append([*program, "playback", run])
        rounds = [[_session(command, file) for command in commands] for _ in range(5)]
    bare, recorded, played = (
        [statistics.median(values) for values in zip(*own, strict=True)] for own in zip(*rounds, strict=True)
    )
    yield Figure("a call of the bare filesystem server", bare[1] * 1000, "ms")
    yield Figure("added by record", (recorded[1] - bare[1]) * 1000, "ms", 2)
    yield Figure("the bare server, until its tools are listed", bare[0], "s")
    yield Figure("the same through record", recorded[0], "s", bare[0] + 0.3)
    yield Figure("the same from playback", played[0], "s", bare[0] + 0.3)
