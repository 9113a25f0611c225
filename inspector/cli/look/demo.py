"""`m3inspect demo`."""

import shutil
import tempfile
from pathlib import Path

import click

from inspector.cli.look.open import inspect, task_option
from inspector.cli.options.common import RunOptions, run_options

_FOLDERS = ("tasks", "sample_runs")
_FILES = ("m3inspect.toml", "m3inspect.tools.json")
_RUNS = ("scripted-sloppy.jsonl", "scripted-careful.jsonl")


@click.command("demo")
@task_option
@run_options
def command(task: str | None, options: RunOptions) -> int:
    """Open a scratch copy of the samples."""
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
        return inspect([Path(scratch, "sample_runs", run) for run in _RUNS], task, (), options)
