"""Keeps embeddings and alignments in SQLite. A cache that fails costs time only."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

import platformdirs

Table = Literal["embeddings", "alignments", "counts"]

# The version in the name changes with the tables or their values, so releases never misread each other.
_FILE_NAME = "cache-v1.sqlite3"
_KEYS_A_QUERY = 500
_WAIT_SECONDS = 10


def cache_key(*parts: str | bytes) -> bytes:
    """One key for several parts."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8) + data)
    return digest.digest()


class Cache:
    """Each operation has a connection and a transaction of its own, so threads and processes can share it."""

    def __init__(self, folder: Path | None = None) -> None:
        chosen = folder or os.environ.get("M3INSPECT_CACHE_DIR") or platformdirs.user_cache_dir("m3inspect")
        self.path = Path(chosen) / _FILE_NAME

    def get(self, table: Table, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if keys:
            with self._forgiving(), closing(self._connect()) as database:
                for at in range(0, len(keys), _KEYS_A_QUERY):
                    some = keys[at : at + _KEYS_A_QUERY]
                    query = f"SELECT key, value FROM {table} WHERE key IN ({','.join('?' * len(some))})"
                    found.update(database.execute(query, some))
        return found

    def put(self, table: Table, values: Mapping[bytes, bytes]) -> None:
        if values:
            with self._forgiving(), closing(self._connect()) as database, database:
                database.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", values.items())

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Not in WAL mode, which is unsafe in the home folders that clusters keep on NFS.
        database = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level="IMMEDIATE")
        try:
            for table in get_args(Table):
                database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key BLOB PRIMARY KEY, value BLOB)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError):
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self.path.unlink()
