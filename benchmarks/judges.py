"""Four judges on the real set, against an endpoint that takes 200 ms."""

import shutil
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks.measure import DATA, Figure, run

_DELAY, _AT_ONCE = 0.2, 4
_NAMES = "abcd"


def figures() -> Iterator[Figure]:
    endpoints = import_module("tests.endpoints")
    answer = endpoints.Answer("\\boxed{1}", delay=_DELAY)
    with tempfile.TemporaryDirectory() as name, endpoints.ScriptedEndpoint(lambda _: answer) as endpoint:
        for file in ("gold.json", "noisy.jsonl"):
            shutil.copyfile(DATA / file, Path(name, file))
        tables = [endpoints.model_table(judge, endpoint.url, concurrency=_AT_ONCE) for judge in _NAMES]
        Path(name, "m3inspect.toml").write_text(f"[judge]\nmodels = {list(_NAMES)}\n" + "".join(tables))
        seconds = run("judge", Path(name, "noisy.jsonl"), "--yes").seconds
        requests = len(endpoint.requests)
        yield Figure(f"judge, {requests:,} requests", seconds, "s")
        yield Figure("judge / ideal", seconds / (requests * _DELAY / (_AT_ONCE * len(_NAMES))), "×", 1.3)
        run("judge", Path(name, "noisy.jsonl"), "--yes")
        yield Figure("requests in a second pass", len(endpoint.requests) - requests, "", 1)
