"""Makes one run of a folder, or of several files."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from inspector.core.errors import InputError, reason
from inspector.core.storage.disk import Stamp
from inspector.core.text.patterns import lazy_pattern
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key
from inspector.formats.converted import ConvertedRun, RecordFile, stamps_of, with_id
from inspector.formats.files.source import Source
from inspector.formats.foreign import NoTrajectoryError, open_any
from inspector.formats.limits import RefusedError
from inspector.formats.logs.items import Launch, SourceFile, folder_changed, is_file_within
from inspector.formats.logs.reader_modules import is_companion
from inspector.formats.registry import NATIVE
from inspector.formats.run import GOLD_NAMES, Run, listed, name_of

_DATA_FILE = lazy_pattern(r"\.((nd)?jsonl?(\.gz|\.zst)?|eval|traj)$", re.IGNORECASE)
# Files that are not read: logs that were packed otherwise or rotated, and what may hold logs.
_UNREAD_LOG = lazy_pattern(
    r"\.((nd)?jsonl?|traj)\.(xz|bz2|lz4|br|zstd|zip|gz|zst|\d+(\.gz)?)$", re.IGNORECASE
)
_MAY_HOLD_LOGS = lazy_pattern(
    r"\.(jsonl?\..+|zip|tar|tgz|gz|zst|xz|bz2|7z|parquet|db|sqlite3?)$", re.IGNORECASE
)
_TEXT_ENDINGS = ("", ".log", ".txt", ".out")
# Parts of a path that are the same for every task.
_NO_NAME = lazy_pattern(r"/(agent/trajectory|trajectory|messages|meta)$")


class JoinedRun(ConvertedRun):
    """One run made from several files. `places` are the files or the folder that the user named."""

    places: tuple[Path, ...] = ()
    folders: dict[Path, int]
    """When each folder last gained or lost a file."""

    @property
    def name(self) -> str:
        first = name_of(Path(os.path.normpath(self.path.absolute())))
        return f"{first} +{len(self.places) - 1}" if len(self.places) > 1 else first

    @property
    def anchors(self) -> tuple[Path, ...]:
        return tuple(place / "_" if place.is_dir() else place for place in self.places)

    def with_lines(self, keys: Iterable[Key]) -> str:
        """Without the lines, which are those of no file."""
        return listed(keys)

    def is_outdated(self) -> bool:
        return super().is_outdated() or any(folder_changed(path) != old for path, old in self.folders.items())


def open_folder(folder: Path, strict: bool, format: str | None, encoding: str | None) -> Run:
    """The trajectories in all the files below a folder."""
    reopen = partial(open_folder, folder, False, format, encoding)
    walk = _FolderReader(folder, strict, format, encoding, set())
    run = _join((folder,), walk.runs(), reopen)
    retried = walk.retried()
    if walk.opened & (parts := walk.linked | set(map(_absolute, retried))):
        # A file that was read as a run of its own turned out to be a part of a later one.
        walk = _FolderReader(folder, strict, format, encoding, parts)
        run = _join((folder,), walk.runs(), reopen)
    skipped = f"Not read, but may hold logs: {listed(walk.skipped)}. Unpack or rename each that does."
    if not run.entries:
        nothing = skipped if walk.skipped else "It has no .json, .jsonl, .eval or .traj file."
        detail = next(iter(walk.problems + walk.passed_over), nothing)
        raise InputError(f"{folder}: the folder holds no trajectory. {detail}")
    run.problems += walk.problems
    run.folders, run.stamps = walk.folders, {**walk.stamps, **run.stamps}
    if blank := walk.blank_attempts():
        run.unread.append(f"{folder}: no trajectory in {listed(blank)}.")
    if retried:
        run.notes.append(f"{folder}: a later retry replaces {listed(path.name for path in retried)}.")
    if walk.skipped:
        run.notes.append(f"{folder}: {skipped}")
    if logs := [path for path in walk.skipped if _UNREAD_LOG.search(path.name)]:
        run.unread.append(f"{folder}: cannot read {listed(logs)}. Unpack or rename each.")
    if walk.ignored:
        run.notes.append(
            f"{folder}: no trajectory in {counted(len(walk.ignored), 'file')}: {listed(walk.ignored, 3)}."
        )
    return run


def join_runs(runs: Sequence[Run]) -> Run:
    """Runs that were opened apart, as one."""
    if len(runs) == 1:
        return runs[0]
    paths = [Path(os.path.normpath(run.path.absolute())) for run in runs]
    # Keep as much of each path as tells the files apart.
    shared = len(os.path.commonprefix([path.parent.parts for path in paths]))  # noqa: RUF071 - by parts
    named = [(_label(Path(*path.parts[shared:])), run) for path, run in zip(paths, runs, strict=True)]

    def reopen() -> Run:
        return join_runs([run.reopened() if run.is_outdated() else run for run in runs])

    return _join(tuple(run.path for run in runs), named, reopen)


class _FolderReader:
    """One pass over a folder's files. `linked` are those that other files read, such as a subagent's."""

    def __init__(
        self, folder: Path, strict: bool, format: str | None, encoding: str | None, linked: set[str]
    ) -> None:
        self._folder, self._strict, self._format, self._encoding = folder, strict, format, encoding
        self.linked = linked
        self.opened: set[str] = set()
        self.problems: list[str] = []
        self.passed_over: list[str] = []
        self.ignored: list[Path] = []
        self.skipped: list[Path] = []
        """Files that have no data file's name, but may hold logs."""
        self._launches: dict[Path, Launch] = {}
        self._empty: set[Path] = set()
        self.folders: dict[Path, int] = {}
        self.stamps: dict[Path, Stamp | None] = {}

    def runs(self) -> Iterator[tuple[str, Run]]:
        files = list(self._files())
        for path in [path for path in files if path.name not in GOLD_NAMES] or files:
            if (own := _absolute(path)) in self.linked:
                continue
            relative = path.relative_to(self._folder)
            try:
                if not path.resolve().is_relative_to(self._folder.resolve()):
                    raise InputError(f"{path}: the link leads out of the folder. Name the file itself.")
                source = Source(path, self._encoding)
                self.stamps[path] = source.stamp
                if not source.read(source.start, source.start + 100).strip():
                    self._empty.add(relative)
                run = open_any(source, self._strict, self._format, relative.parent)
                self.opened.add(own)
                if isinstance(run, ConvertedRun) and run.launch:
                    self._launches[path] = run.launch
                self.linked |= set(map(_absolute, stamps_of(run))) - {own}
                yield _label(relative), run
            except RefusedError:
                raise
            except NoTrajectoryError as error:
                self.passed_over.append(str(error))
                self.ignored.append(relative)
            except InputError as error:
                self._skip(str(error))

    def retried(self) -> list[Path]:
        """The unfinished logs of jobs that were started again."""
        launches = self._launches
        latest = {launches[path].job: path for path in sorted(launches, key=launches.__getitem__)}
        return [path for path, one in launches.items() if not one.is_finished and path != latest[one.job]]

    def blank_attempts(self) -> list[Path]:
        """The ignored files that should hold an attempt: empty ones, and those named like one that does."""
        usual = {_without_digits(Path(path).name) for path in self.opened}
        return [path for path in self.ignored if path in self._empty or _without_digits(path.name) in usual]

    def _files(self) -> Iterator[Path]:
        for parent, folders, names in os.walk(self._folder, onerror=self._unreadable):
            self.folders[Path(parent)] = folder_changed(Path(parent))
            folders[:] = sorted((name for name in folders if not name.startswith(".")), key=_natural_order)
            for name in sorted(names, key=_natural_order):
                path = Path(parent, name)
                # Codex keeps a rollout beside its packed copy for a moment.
                is_copy = name.endswith(".zst") and path.stem in names
                if name.startswith(".") or is_copy or not os.path.isfile(path):  # noqa: PTH113
                    continue
                is_data = _DATA_FILE.search(name)
                if (is_data or _may_hold_logs(path, self._folder)) and not is_companion(path, self._folder):
                    if is_data:
                        yield path
                    else:
                        self.skipped.append(path.relative_to(self._folder))

    def _unreadable(self, error: OSError) -> None:
        self._skip(f"{error.filename}: cannot read the folder: {reason(error)}.")

    def _skip(self, problem: str) -> None:
        if self._strict:
            raise InputError(problem)
        self.problems.append(problem)


def _may_hold_logs(path: Path, folder: Path) -> bool:
    if path.suffix.lower() in _TEXT_ENDINGS and is_file_within(path, folder):
        with suppress(OSError), path.open("rb") as file:
            return bool(re.match(rb'\s*(\[\s*)?\{\s*"', file.read(100)))
    return bool(_MAY_HOLD_LOGS.search(path.name))


def _join(places: tuple[Path, ...], runs: Iterable[tuple[str, Run]], reopen: Callable[[], Run]) -> JoinedRun:
    records, origin = RecordFile(places[0]), SourceFile(places[0])
    notes: list[str] = []
    unread: list[str] = []
    formats: dict[str, None] = {}
    labels: list[str | None] = []
    files_with = Counter[Key]()
    unnamed = set()
    for label, run in runs:
        origin.problems += run.problems
        origin.stamps |= stamps_of(run)
        origin.former_keys |= run.former_keys
        notes += run.remarks
        unread += run.omissions[len(run.problems) :]
        formats[run.format], keys = None, set()
        for entry in run.entries:
            record = with_id(run.parse(entry), key := entry.summary.key)
            if key.id in run.unnamed and not isinstance(run, JoinedRun):
                record["id"] = label + key.id.removeprefix(run.name)
                unnamed.add(record["id"])
            with origin.at(1):
                keys.add(records.add(record, len(records.entries) + 1).summary.key)
                labels.append(
                    None if run.format == NATIVE else label if len(run.ids) == 1 else f"{label}/{key.id}"
                )
        files_with.update(keys)
    for entry, own in zip(records.entries, labels, strict=True):
        # Its id may have clashed with that of a file which is now left out.
        if own:
            origin.former_keys.setdefault(entry.summary.key._replace(id=own), entry.summary.key)
    if renamed := _name_after_files(records, labels, {key.id for key, n in files_with.items() if n > 1}):
        notes.append(f"{places[0]}: several files use {listed(renamed)}, so each is named after its file.")
    joined = JoinedRun(records, origin.problems, "+".join(formats), origin.stamps, reopen)
    joined.places, joined.folders, joined.unnamed, joined.notes = places, {}, frozenset(unnamed), notes
    joined.unread = unread
    joined.former_keys = {old: key for old, key in origin.former_keys.items() if old not in joined.summaries}
    return joined


def _name_after_files(records: RecordFile, labels: list[str | None], clashing: set[str]) -> list[str]:
    """Renames the logs that have one of these ids, and gives the ids. Native records have no label."""
    before = Run(records.source, list(records.entries), [])
    entries, renamed = [], {}
    for entry, label in zip(before.entries, labels, strict=True):
        key = entry.summary.key
        if label and key.id in clashing:
            renamed[key.id] = True
            task = label if key.trial is None else re.sub(r"(^|/)run-\d+/", r"\1", label)
            entry = records.add(before.parse(entry) | {"id": task}, entry.span.line)
        entries.append(entry)
    records.entries = entries
    return [*renamed]


def _absolute(path: Path) -> str:
    return os.path.normpath(path.absolute())


def _label(relative: Path) -> str:
    # SWE-agent gives each task a folder of the same name as its file.
    if ".traj" in relative.suffixes and relative.parent.name == name_of(relative):
        return relative.parent.as_posix()
    return _NO_NAME.sub("", (relative.parent / name_of(relative)).as_posix())


def _without_digits(name: str) -> str:
    return re.sub(r"\d+", "", name)


def _natural_order(name: str) -> list[str]:
    """Puts run-2 before run-10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
