"""Writes the images, the gold and the two scripted runs."""

import json
from pathlib import Path
from typing import Any

from scripts.samples.scenes import scene
from scripts.samples.script import TASKS, Call, Steps, Task


def _record(task: Task, steps: Steps, reply: str, plans: tuple[str, ...] = ()) -> dict[str, Any]:
    record = {
        "id": task.id,
        "image": f"images/{task.id}.png",
        "type": task.type,
        "question": task.question,
        "steps": [{"step": n, "calls": calls} for n, calls in enumerate(steps, 1)],
        "final_reply": reply,
    }
    rounds = [
        {
            "prepare": plan,
            "work": {"tool_calls": [{"name": c["name"], "arguments": c["arguments"]} for c in calls]},
            "end": "yes" if calls is steps[-1] else "no",
        }
        for plan, calls in zip(plans, steps, strict=False)
    ]
    return record | {"dialogue": rounds} if rounds else record


def _elsewhere(call: Call) -> Call:
    """The same call from a machine that keeps its media in another folder."""
    arguments = json.loads(json.dumps(call["arguments"]).replace("./media/", "/data/media/"))
    return call | {"arguments": arguments}


def _careful(task: Task) -> Steps:
    """The gold's calls, but never more than one at a time after the first step."""
    steps = [[_elsewhere(call) for call in calls] for calls in task.gold]
    return steps[:1] + [[call] for calls in steps[1:] for call in calls]


def main(root: Path) -> None:
    files = {
        "tasks/gold.jsonl": [_record(t, t.gold, t.reply) for t in TASKS],
        "sample_runs/scripted-sloppy.jsonl": [
            _record(t, t.sloppy, t.sloppy_reply, t.sloppy_plans) for t in TASKS
        ],
        "sample_runs/scripted-careful.jsonl": [_record(t, _careful(t), t.reply) for t in TASKS],
    }
    for folder in ("tasks/images", "sample_runs"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for name, records in files.items():
        lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        (root / name).write_bytes(lines.encode())
    for task in TASKS:
        scene(task.id).save(root / "tasks" / "images" / f"{task.id}.png", optimize=True)


if __name__ == "__main__":
    main(Path.cwd())
