"""Draws the images, then records the gold and the two scripted runs through the Executor, on the toolbox."""

import asyncio
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from inspector.core.schemas import save_schemas
from inspector.core.settings import Settings
from inspector.core.storage.disk import json_bytes, write_atomically
from inspector.execute.batch import BatchPlan, Record, run_tasks
from inspector.execute.host import Host
from inspector.execute.tasks import Task
from inspector.images.roots import Roots
from scripts.samples.policy import Policy, Sample, Script, one_by_one
from scripts.samples.tasks import SAMPLES

_GOLD = "tasks/gold.jsonl"
_GOLD_FIELDS = "id image type question prompt steps final_reply num_step max_num_concurrent work_dir".split()
_STYLES: dict[str, Callable[[Sample, str], Script]] = {
    _GOLD: lambda sample, image: sample.script(image, False),
    "sample_runs/scripted-sloppy.jsonl": lambda sample, image: sample.script(image, True),
    "sample_runs/scripted-careful.jsonl": lambda sample, image: one_by_one(sample.script(image[2:], False)),
}


async def record(root: Path) -> None:
    """Records into a scratch folder, so that a failure leaves the samples as they were."""
    tasks = [
        Task(s.id, s.question, s.type, (f"images/{s.id}.png",), f"{s.question} In this order: {s.method}.")
        for s in SAMPLES
    ]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        (scratch / "tasks/images").mkdir(parents=True)
        for sample in SAMPLES:
            sample.picture().save(scratch / f"tasks/images/{sample.id}.png", optimize=True)
        async with Host.from_settings(Settings.read({"toolbox": True})) as host:
            for name, style in _STYLES.items():
                out, plan = scratch / name, BatchPlan(guided=name == _GOLD, max_steps=12)
                await run_tasks(
                    tasks, Policy(out.stem, SAMPLES, style), host, Roots([scratch / _GOLD]), out, plan
                )
                records = _records(out)
                if name == _GOLD:
                    records = [_as_gold(one, sample) for one, sample in zip(records, SAMPLES, strict=True)]
                # Times differ on every recording, so a record that differs in nothing else stays.
                before = {json.dumps(_untimed(old)): old for old in _records(root / name)}
                kept = (before.get(json.dumps(_untimed(one)), one) for one in records)
                write_atomically(out, [json_bytes(one) + b"\n" for one in kept])
            save_schemas(root, await host.tools())
        for name in _STYLES:
            for made in (Path(name), Path(name).with_suffix(".work")):
                _replace(root / made, scratch / made)
        _replace(root / "tasks/images", scratch / "tasks/images")


def _as_gold(record: Record, sample: Sample) -> Record:
    failed = [call for step in record["steps"] for call in step["calls"] if call["is_error"]]
    if failed or sample.truth not in record["final_reply"]:
        raise SystemExit(f"{sample.id}: expected {sample.truth!r}, but got {failed or record['final_reply']}")
    record = record | {"steps": [{"step": step["step"], "calls": step["calls"]} for step in record["steps"]]}
    return {name: _untimed(record[name]) for name in _GOLD_FIELDS}


def _records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def _untimed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _untimed(item) for key, item in value.items() if key != "seconds"}
    return [_untimed(item) for item in value] if isinstance(value, list) else value


def _replace(old: Path, new: Path) -> None:
    old.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(old, ignore_errors=True)
    shutil.move(new, old)


if __name__ == "__main__":
    asyncio.run(record(Path.cwd()))
