"""Opens a path as a run: a file of any format, a folder, or standard input."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from inspector.core.errors import InputError
from inspector.formats.files.source import STDIN, Source
from inspector.formats.limits import RefusedError
from inspector.formats.registry import NATIVE
from inspector.formats.run import Run, index_records

_HINT_BYTES = 256 * 1024


class ReadOptions(NamedTuple):
    """How to read files. Without a `format`, their content tells."""

    strict: bool = False
    format: str | None = None
    encoding: str | None = None
    head: bool = False
    """Index only the start of a large JSON Lines file or of a long log, for a first look."""

    def open(self, path: Path) -> Run:
        return open_run(path, self.strict, format=self.format, encoding=self.encoding, head=self.head)


def open_run(
    path: Path,
    strict: bool = False,
    *,
    format: str | None = None,
    encoding: str | None = None,
    head: bool = False,
) -> Run:
    """Opens a file of any format, a folder or `-`. A broken record is skipped, or refused when `strict`."""
    if path != STDIN and os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where we may not look
        from inspector.formats.folders import open_folder

        return open_folder(path, strict, format, encoding)
    source = Source(path, encoding)
    if format == NATIVE:
        return index_records(source, strict)
    # A file that mentions `calls` is tried as native first, which saves importing the other readers.
    if format is None and b'"calls"' in source.read(0, _HINT_BYTES) and not source.is_zip:
        try:
            run = index_records(source, strict, head)
        except RefusedError:
            raise
        except InputError:
            pass
        else:
            if any(entry.summary.calls for entry in run.entries):
                return run
    from inspector.formats.foreign import open_any

    return open_any(source, strict, format, head=head)


def open_runs(paths: Sequence[Path | Run], reading: ReadOptions, to_compare: bool = False) -> list[Run]:
    """A run for each path; but foreign files of one trajectory each are one run together.

    `to_compare` keeps those apart that cannot be meant as one run: only two, or attempts at one task.
    """
    runs = [path if isinstance(path, Run) else reading.open(path) for path in paths]
    single = [
        run
        for run in runs
        if run.format != NATIVE and len(run.entries) == 1 and run.anchors == (run.path,) and not run.is_gold
    ]
    is_one_task = len({key for run in single for key in run.summaries}) == 1
    if len(single) < 2 or (to_compare and (len(runs) == 2 or is_one_task)):
        return runs
    from inspector.formats.folders import join_runs

    return [join_runs(single) if run is single[0] else run for run in runs if run not in single[1:]]
