"""`m3inspect demo`."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import click

from inspector.cli.look.open import inspect, task_option
from inspector.cli.options.common import RunOptions, run_options
from inspector.formats.opening import open_run

_FOLDERS = ("tasks", "sample_runs")
_FILES = ("m3inspect.toml", "m3inspect.tools.json")
_RUNS = ("scripted-sloppy.jsonl", "scripted-careful.jsonl")
_REAL_RUN = "real/SmolLM2-1.7B-Instruct.jsonl"
_INTRODUCTION = (
    "A script made the runs scripted-sloppy and scripted-careful. The run SmolLM2-1.7B-Instruct is that "
    "model's own, on other tasks. In the app, press ctrl+p and choose “Switch to the next run”."
)


@click.command("demo")
@task_option
@run_options
def command(task: str | None, options: RunOptions) -> int:
    """Open a scratch copy of the samples: two scripted runs, and a real model's."""
    package = Path(__file__).parents[2]
    # A wheel carries the samples inside the package; a checkout has them beside it.
    samples = package / "_samples" if (package / "_samples").is_dir() else package.parent
    with tempfile.TemporaryDirectory(prefix="m3inspect-demo-") as scratch:
        for folder in _FOLDERS:
            shutil.copytree(samples / folder, Path(scratch, folder), copy_function=shutil.copyfile)
        for name in _FILES:
            shutil.copyfile(samples / name, Path(scratch, name))
        # The bundled servers cannot run the task on a web page, so only the demo's files hold it.
        for file in ("tasks/gold.jsonl", *(f"sample_runs/{run}" for run in _RUNS)):
            with Path(scratch, file).open("ab") as records:
                records.write((samples / "tasks/screen" / Path(file).name).read_bytes())
        with (gold := Path(scratch, "tasks/gold.jsonl")).open("ab") as records:
            records.write((samples / "tasks/text/gold.jsonl").read_bytes())
        runs = [Path(scratch, "sample_runs", run) for run in (*_RUNS, _REAL_RUN)]
        if task:
            runs.sort(key=lambda run: not any(task in id for id in open_run(run).ids))
        return inspect(
            runs, task, (), replace(options, gold=options.gold or gold, introduction=_INTRODUCTION)
        )
