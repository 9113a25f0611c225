"""`m3inspect replay` on a folder of verifiable tasks."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.cli.options import serving
from inspector.cli.options import trials as trial_options
from inspector.cli.output import print_json, progress_bar, warn
from inspector.core.settings import Settings
from inspector.core.text.safe_text import counted, one_line
from inspector.execute.tasks import Task
from inspector.execute.trials.folders import TaskFolder
from inspector.formats.opening import open_run
from inspector.formats.run import Run

if TYPE_CHECKING:
    from inspector.execute.trials.check import TaskCheck


def check_tasks(
    path: Path, ids: Sequence[str], gold: Path | None, config: Path | None, yes: bool, as_json: bool
) -> int:
    tasks, folders = trial_options.load_tasks(path, ids, guided=False)
    given = open_run(gold) if gold else None
    settings = serving.load_settings_with_consent(path / "_" if path.is_dir() else path, config, yes)
    trial_options.ask_to_run_scripts(folders, settings)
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
