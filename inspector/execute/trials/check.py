"""Checks a task itself: its script should fail on the initial state, and pass after the gold's calls."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inspector.core.errors import ServiceError
from inspector.core.trajectory import Trajectory
from inspector.execute.attempt import call_with_result
from inspector.execute.batch import HarnessError, Record
from inspector.execute.host import Host
from inspector.execute.tasks import Task
from inspector.execute.trials.harness import Harness

Status = Literal["sound", "passes-untouched", "gold-fails", "no-gold", "harness-error"]


@dataclass(frozen=True)
class TaskCheck:
    """The result of checking one task. `before` is the record of doing nothing, and `after` the gold's."""

    id: str
    status: Status
    note: str
    before: Record
    after: Record | None


async def check_task(harness: Harness, host: Host, task: Task, gold: Trajectory | None) -> TaskCheck:
    before = await replay_trial(harness, host, task, Trajectory(id=task.id))
    after = await replay_trial(harness, host, task, gold) if gold else None
    status: Status
    if lost := before.get("harness_error") or (after and after.get("harness_error")):
        status, note = "harness-error", lost
    elif before["passed"]:
        status, note = "passes-untouched", "the script passes although nothing was done"
    elif after is None:
        status, note = "no-gold", "the script fails on the initial state; there is no gold to replay"
    elif not after["passed"]:
        last = after["verification"]["output"].strip().rpartition("\n")[2]
        status, note = "gold-fails", f"the script fails after the gold: {last}"
    else:
        status, note = "sound", "fails on the initial state, passes after the gold"
    return TaskCheck(task.id, status, note, before, after)


async def replay_trial(harness: Harness, host: Host, task: Task, trajectory: Trajectory) -> Record:
    """Makes the trajectory's calls in a fresh state, and gives the record with its verdict."""
    record: Record = {"id": task.id, "type": task.type, "question": task.question, "steps": []}
    record["final_reply"] = trajectory.final_reply
    try:
        with tempfile.TemporaryDirectory(prefix="m3inspect-") as scratch:
            work = Path(scratch, "work")
            async with harness.prepare(task, None, work) as setup:
                async with host.task_tools(work, setup.servers, setup.env) as task_tools:
                    for n, step in enumerate(trajectory.steps, 1):
                        results = await task_tools.step(step.calls)
                        calls = [*map(call_with_result, step.calls, results)]
                        record["steps"].append({"step": n, "calls": calls})
                        if fault := next((result.fault for result in results if result.fault), ""):
                            raise HarnessError(fault)
                assert setup.conclude is not None
                return record | await setup.conclude(record)
    except (HarnessError, ServiceError) as error:
        return record | {"harness_error": str(error)}
