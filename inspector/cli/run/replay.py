"""`m3inspect replay`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inspector.cli.options import rules as option_rules
from inspector.cli.options import serving
from inspector.cli.options import trials as trial_options
from inspector.cli.options.common import FILE, json_option, media_option
from inspector.cli.output import ON_STDERR, print_json, progress_bar, warn
from inspector.core.settings import Settings
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key, Trajectory, label
from inspector.execute.tasks import Task
from inspector.execute.trials.folders import TaskFolder, holds_tasks
from inspector.formats.opening import ReadOptions, open_run
from inspector.formats.run import Run, listed
from inspector.images.roots import Roots
from inspector.workspace.gold_discovery import find_gold
from inspector.workspace.task_lookup import chosen_keys

if TYPE_CHECKING:
    from inspector.execute.replay import Replay
    from inspector.execute.trials.check import TaskCheck


@click.command("replay")
@click.argument("file", type=FILE)
@serving.tasks_option
@click.option("--gold", type=FILE, help="The gold, whose images a run uses. [default: found as for `score`]")
@media_option
@serving.config_option
@serving.yes_option
@json_option
def command(
    file: Path,
    ids: tuple[str, ...],
    gold: Path | None,
    media: tuple[Path, ...],
    config: Path | None,
    yes: bool,
    as_json: bool,
) -> int:
    """Execute the calls of a gold file or run again. Exit 1 when a result has drifted.

    With a folder of verifiable tasks, check that each script fails at first and passes after the gold.
    """
    if holds_tasks(file):
        option_rules.warn_unused("on verifiable tasks", "--media")
        return _check_tasks(file, ids, gold, config, yes, as_json)
    run = open_run(file)
    ON_STDERR.warnings(run.warnings)
    settings = serving.load_settings_with_consent(file, config, yes)
    found = find_gold([run], gold, settings, ReadOptions()).gold
    keys = chosen_keys(run, run.summaries, ids, found)
    roots = Roots([file, *([found.path] if found else [])], media)
    tasks = serving.run_interruptibly(_replay_all(run, found, keys, settings, roots, yes))
    calls = [call for task in tasks for call in task["calls"]]
    drifted = sum(call["drifted"] for call in calls)
    if as_json:
        print_json({"calls": len(calls), "drifted": drifted, "tasks": tasks})
    else:
        _print(tasks)
        unrecorded = sum(call["status"] == "unrecorded" for call in calls)
        rest = f" {unrecorded:,} ran but had no recorded result to compare." if unrecorded else ""
        replayed = counted(sum(not task["declined"] for task in tasks), "task")
        click.echo(f"{counted(len(calls), 'call')} of {replayed} replayed; {drifted:,} drifted.{rest}")
    if declined := [Key(task["id"], task["trial"]) for task in tasks if task["declined"]]:
        warn(f"not replayed, as you declined: {listed(declined)}.")
    return 3 if any(call["server_fault"] for call in calls) else int(bool(drifted))


async def _replay_all(
    run: Run, gold: Run | None, keys: Sequence[Key], settings: Settings, roots: Roots, yes: bool
) -> list[dict[str, Any]]:
    from inspector.execute.host import Host
    from inspector.execute.replay import replay

    confirm, tasks = serving.call_confirmer(yes), []
    async with Host.from_settings(settings, warn) as host:
        # A bar would draw over the questions.
        quiet = not yes and not all(server.bundled for server in host.servers.values())
        with progress_bar() as progress:
            for n, key in enumerate(keys):
                if not quiet:
                    progress("replaying", n, len(keys))
                trajectory = run.trajectory(key)
                if not trajectory.images and gold and (own := gold.key_for(key)):
                    trajectory = trajectory.replace(images=gold.trajectory(own).images)
                done = await replay(host, trajectory, roots, confirm)
                for problem in done.problems if done else ():
                    warn(f"{key}: {problem}.")
                tasks.append(_report(trajectory, done))
        serving.try_to_save_schemas(settings, host.listed)
    return tasks


def _report(trajectory: Trajectory, done: "Replay | None") -> dict[str, Any]:
    calls = [
        {
            "index": one.index,
            "label": label(trajectory, one.index),
            "tool": one.call.name,
            "status": one.status,
            "drifted": one.drifted,
            "server_fault": one.outcome.fault or None,
        }
        | (
            {
                "note": one.note,
                "old": one.call.result and fold_images(one.call.result),
                "new": fold_images(one.outcome.result),
            }
            if one.drifted
            else {}
        )
        for one in (done.calls if done else ())
    ]
    return {"id": trajectory.id, "trial": trajectory.trial, "declined": done is None, "calls": calls}


def _print(tasks: list[dict[str, Any]]) -> None:
    for task in tasks:
        for call in task["calls"]:
            if call["drifted"] or call["server_fault"]:
                where = f"{Key(task['id'], task['trial'])}  {call['label']} {call['tool']}"
                click.echo(
                    one_line(f"{where}  {call['status']}: {call.get('note') or call['server_fault']}", 1000)
                )


def _check_tasks(
    path: Path, ids: Sequence[str], gold: Path | None, config: Path | None, yes: bool, as_json: bool
) -> int:
    tasks, folders = trial_options.load_tasks(path, ids, guided=False)
    given = open_run(gold) if gold else None
    settings = serving.load_settings_with_consent(path / "_" if path.is_dir() else path, config, yes)
    trial_options.ask_to_run_scripts(folders, settings, yes)
    checks = serving.run_interruptibly(_check_all(tasks, folders, given, settings))
    statuses = [check.status for check in checks]
    if as_json:
        print_json({"sound": statuses.count("sound"), "tasks": [asdict(check) for check in checks]})
    else:
        for check in checks:
            click.echo(one_line(f"{check.id}  {check.status}: {check.note}", 1000))
        click.echo(f"{statuses.count('sound'):,} of {counted(len(checks), 'task')} sound.")
    return 3 if "harness-error" in statuses else int(bool({"passes-untouched", "gold-fails"} & {*statuses}))


async def _check_all(
    tasks: Sequence[Task], folders: Sequence[TaskFolder], given: Run | None, settings: Settings
) -> list["TaskCheck"]:
    from inspector.execute.host import Host
    from inspector.execute.trials.check import check_task
    from inspector.execute.trials.harness import open_harness

    checks = []
    async with open_harness(folders, settings, warn) as harness, Host([], settings.timeouts) as host:
        with progress_bar() as progress:
            for n, task in enumerate(tasks):
                progress("checking", n, len(tasks))
                file = given or harness.golds.get(task.id)
                gold = file.trajectory(file.ids[task.id]) if file and task.id in file.ids else None
                checks.append(await check_task(harness, host, task, gold))
    return checks
