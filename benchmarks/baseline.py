"""The plain way to score: sentence-transformers on every call, task by task, with a JSON cache.

`python -m benchmarks.baseline GOLD RUN CACHE` prints the number of pairs.
"""

import json
import sys
from pathlib import Path
from typing import Any


def _calls(task: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (
            call["name"],
            json.dumps(call.get("arguments"), sort_keys=True, separators=(",", ":"), ensure_ascii=False),
        )
        for step in task["steps"]
        for call in step["calls"]
    ]


def main(gold_file: Path, run_file: Path, cache_file: Path) -> int:
    import numpy as np
    from scipy.optimize import linear_sum_assignment
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    cache = json.loads(cache_file.read_text()) if cache_file.exists() else {}
    gold = {task["id"]: task for task in json.loads(gold_file.read_bytes())}
    pairs = 0
    for task in map(json.loads, run_file.read_bytes().splitlines()):
        ours, theirs = _calls(gold[task["id"]]), _calls(task)
        if new := list({text for _, text in ours + theirs} - cache.keys()):
            cache.update(zip(new, model.encode(new, normalize_embeddings=True).tolist(), strict=True))
        for tool in {name for name, _ in ours} & {name for name, _ in theirs}:
            a, b = (np.array([cache[text] for name, text in side if name == tool]) for side in (ours, theirs))
            cells = a @ b.T
            pairs += int((cells[linear_sum_assignment(np.where(cells < 0.6, 1e6, 1 - cells))] >= 0.6).sum())
    cache_file.write_text(json.dumps(cache))
    return pairs


if __name__ == "__main__":
    print(main(*map(Path, sys.argv[1:])))
