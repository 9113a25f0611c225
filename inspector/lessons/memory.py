"""The lessons on disk: one SQLite file, changed in transactions."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import msgspec

from inspector.core.errors import InputError, reason
from inspector.core.settings import Settings
from inspector.lessons.lesson import Lesson, LessonUse

VERSION = 1
FILE_NAME = "memory.sqlite3"

_APPLICATION = int.from_bytes(b"m3ls")
_WAIT_SECONDS = 60
_SCHEMA = (
    "CREATE TABLE lessons (number INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT, deleted INTEGER DEFAULT 0)",
    "CREATE TABLE pictures (digest TEXT PRIMARY KEY, png BLOB)",
    "CREATE TABLE learnt (origin TEXT PRIMARY KEY, signature TEXT)",
    "CREATE TABLE state AS SELECT 0 AS revision",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)


class MemoryTransaction:
    """The memory within one transaction."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self._path = database, path

    @property
    def revision(self) -> int:
        """A number that rises with every change, except when a use is recorded."""
        return int(self._database.execute("SELECT revision FROM state").fetchone()[0])

    def lessons(self, deleted: bool = False) -> list[Lesson]:
        rows = self._database.execute("SELECT body FROM lessons WHERE deleted = ? ORDER BY number", [deleted])
        return [self._decoded(body) for (body,) in rows]

    def find(self, id: str, deleted: bool = False) -> Lesson | None:
        query = "SELECT body FROM lessons WHERE number = ? AND deleted = ?"
        row = self._database.execute(query, [_number(id), deleted]).fetchone()
        return lesson if row and (lesson := self._decoded(row[0])).id == id.upper() else None

    def get(self, id: str, deleted: bool = False) -> Lesson:
        if (lesson := self.find(id, deleted)) is None:
            what, option = ("deleted lesson", " --deleted") if deleted else ("lesson", "")
            raise InputError(
                f"{self._path}: there is no {what} {id}. `m3inspect lessons{option}` lists them."
            )
        return lesson

    def picture(self, digest: str) -> bytes:
        row = self._database.execute("SELECT png FROM pictures WHERE digest = ?", [digest]).fetchone()
        return row[0] if row and isinstance(row[0], bytes) else b""

    def signature(self, origin: str) -> str:
        """A hash of the guideline that was last learnt from this attempt and stream. Empty if none was."""
        row = self._database.execute("SELECT signature FROM learnt WHERE origin = ?", [origin]).fetchone()
        return str(row[0]) if row else ""

    def sign(self, origin: str, signature: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO learnt VALUES (?, ?)", [origin, signature])

    def add_picture(self, digest: str, png: bytes) -> None:
        self._database.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", [digest, png])

    def add(self, lesson: Lesson) -> Lesson:
        """Stores the lesson under a new id. Ids are never reused."""
        number = self._database.execute("INSERT INTO lessons DEFAULT VALUES").lastrowid
        return self.put(msgspec.structs.replace(lesson, id=f"{lesson.stream[0].upper()}{number}"))

    def put(self, lesson: Lesson, deleted: bool = False, only_uses: bool = False) -> Lesson:
        # Through `json`, because msgspec refuses lone surrogates.
        values = [json.dumps(msgspec.to_builtins(lesson)), deleted, _number(lesson.id)]
        self._database.execute("UPDATE lessons SET body = ?, deleted = ? WHERE number = ?", values)
        self._database.execute("UPDATE state SET revision = revision + ?", [not only_uses])
        return lesson

    def _decoded(self, body: str) -> Lesson:
        try:
            return msgspec.convert(json.loads(body), Lesson)
        except (ValueError, TypeError, RecursionError) as error:
            raise sqlite3.DatabaseError(f"a lesson is damaged: {error}") from None


class Memory:
    """The stored lessons. Threads and processes can share them, and reading creates no file."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / FILE_NAME

    @classmethod
    def of(cls, settings: Settings, given: Path | None = None) -> "Memory":
        """The memory in the given folder, else that of the settings, else the default one."""
        return cls(given or settings.memory_folder)

    def lessons(self, deleted: bool = False) -> list[Lesson]:
        with self.reading() as contents:
            return contents.lessons(deleted)

    def edit(self, id: str, guideline: str) -> Lesson:
        with self.changing(create=False) as contents:
            return contents.put(contents.get(id).edited(guideline))

    def merge(self, id: str, others: Sequence[str], guideline: str | None = None) -> Lesson:
        with self.changing(create=False) as contents:
            lesson = contents.get(id)
            for other in map(contents.get, others):
                if other.id == lesson.id:
                    raise InputError(f"{lesson.id} cannot be merged into itself.")
                if other.stream != lesson.stream:
                    raise InputError(
                        f"{other.id} is {other.stream} and {lesson.id} is not: streams stay apart."
                    )
                lesson = lesson.merged(contents.put(other, deleted=True))
            return contents.put(lesson if guideline is None else lesson.edited(guideline))

    def delete(self, ids: Sequence[str], restore: bool = False) -> list[Lesson]:
        with self.changing(create=False) as contents:
            found = [contents.get(id, deleted=restore) for id in ids]
            return [contents.put(lesson, deleted=not restore) for lesson in found]

    def note_use(self, ids: Sequence[str], use: LessonUse) -> None:
        """A lesson that has gone since it was given is passed over."""
        with self.changing(create=False) as contents:
            for lesson in filter(None, map(contents.find, ids)):
                contents.put(msgspec.structs.replace(lesson, uses=(*lesson.uses, use)), only_uses=True)

    def reading(self) -> AbstractContextManager[MemoryTransaction]:
        return self._transaction(write=False, create=False)

    def changing(self, create: bool = True) -> AbstractContextManager[MemoryTransaction]:
        """All of the change is kept, or none. Another writer waits."""
        return self._transaction(write=True, create=create)

    @contextmanager
    def _transaction(self, write: bool, create: bool) -> Iterator[MemoryTransaction]:
        try:
            if self.folder.exists() and not self.folder.is_dir():
                raise InputError(f"{self.folder}: a memory is a folder, and this is a file.")
            if create:
                self.folder.mkdir(parents=True, exist_ok=True)
            with closing(self._begin(write, on_disk=create or self.path.exists())) as database:
                yield MemoryTransaction(database, self.path)
                database.commit()
        except (sqlite3.Error, OSError) as error:
            raise InputError(
                f"{self.path}: cannot {'change' if write else 'read'} the memory: {reason(error)}. "
                "It was left as it is; --memory names another."
            ) from None

    def _begin(self, write: bool, on_disk: bool) -> sqlite3.Connection:
        database = sqlite3.connect(self.path if on_disk else ":memory:", _WAIT_SECONDS, isolation_level=None)
        try:
            # The file may come from anyone.
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                self._check(database)
            elif on_disk and self.path.stat().st_size == 1:
                raise sqlite3.DatabaseError("file is not a database")  # SQLite takes one byte for none.
            elif on_disk and not write:
                database.close()
                return self._begin(write, on_disk=False)
            else:
                for statement in _SCHEMA:
                    database.execute(statement)
        except BaseException:
            database.close()
            raise
        return database

    def _check(self, database: sqlite3.Connection) -> None:
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise sqlite3.DatabaseError("this database holds something else")
        if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise InputError(f"{self.path}: a newer m3inspect wrote this memory. Upgrade to use it.")


def _number(id: str) -> int:
    return int(id[1:]) if re.fullmatch(r"[VLvl][0-9]{1,15}", id) else 0
