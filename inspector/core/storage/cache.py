"""Keeps embeddings and alignments in SQLite. If the cache fails or is damaged, they are computed again."""

import hashlib
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

import msgspec

if TYPE_CHECKING:
    import sqlite3

Table = Literal["embeddings", "alignments", "chunks"]

# The version in the name changes whenever one release could misread the rows of another.
_FILE_NAME = "cache-v2.sqlite3"
_KEYS_A_QUERY = 500
_WAIT_SECONDS = 10
_CHUNK = 250
_DEFAULT_MEGABYTES = 1000
_KEPT_SHARE = 0.7

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")


def cache_key(*parts: str | bytes) -> bytes:
    """One key for several parts."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8) + data)
    return digest.digest()


def _checksum(key: bytes, value: bytes) -> bytes:
    """Ends each row. SQLite does not notice a changed bit in a value, which could still be decoded."""
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(4)


class Cache:
    """The SQLite cache. Each operation opens its own connection, so threads and processes can share it."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder

    @cached_property
    def path(self) -> Path:
        import platformdirs

        chosen = self._folder or os.environ.get("M3INSPECT_CACHE_DIR")
        return Path(chosen or platformdirs.user_cache_dir("m3inspect")) / _FILE_NAME

    def clear(self) -> None:
        """Deletes those of other releases too."""
        for path in self.path.parent.glob("cache-v[0-9].sqlite3"):
            path.unlink(missing_ok=True)

    def get(self, table: Table, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if keys:
            with self._forgiving(), self._connected() as database:
                for at in range(0, len(keys), _KEYS_A_QUERY):
                    some = keys[at : at + _KEYS_A_QUERY]
                    query = f"SELECT key, value FROM {table} WHERE key IN ({','.join('?' * len(some))})"
                    for key, row in database.execute(query, some):
                        if type(key) is type(row) is bytes and row[-4:] == _checksum(key, value := row[:-4]):
                            found[key] = value
        return found

    def put(self, table: Table, values: Mapping[bytes, bytes]) -> None:
        if values:
            with self._forgiving(), self._connected() as database, database:
                rows = ((key, value + _checksum(key, value)) for key, value in values.items())
                database.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", rows)
                self._trim(database)

    @property
    def limit(self) -> int:
        """The size limit, in bytes."""
        written = os.environ.get("M3INSPECT_CACHE_MB", "")
        return 1_000_000 * (int(written) if written.isdecimal() else _DEFAULT_MEGABYTES)

    def counts(self) -> dict[Table, int]:
        counts: dict[Table, int] = dict.fromkeys(get_args(Table), 0)
        if self.path.exists():
            with self._forgiving(), self._connected() as database:
                counts = {
                    table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in counts
                }
        return counts

    def _trim(self, database: "sqlite3.Connection") -> None:
        """Past the limit, the oldest entries go. The file keeps its size, and their room is used again."""
        pages, free, size = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        if (used := (pages - free) * size) > self.limit:
            for table in get_args(Table):
                count = database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
                oldest = f"SELECT rowid FROM {table} ORDER BY rowid LIMIT ?"
                going = 1 + int(count * (1 - _KEPT_SHARE * self.limit / used))
                database.execute(f"DELETE FROM {table} WHERE rowid IN ({oldest})", [going])

    @contextmanager
    def _connected(self) -> "Iterator[sqlite3.Connection]":
        import sqlite3

        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Not in WAL mode, which is unsafe in the home folders that clusters keep on NFS.
        with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level="IMMEDIATE")) as database:
            database.text_factory = bytes  # A damaged row can pass for text.
            database.execute("PRAGMA synchronous = OFF")  # What a power cut damages is computed again.
            for table in get_args(Table):
                database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key BLOB PRIMARY KEY, value BLOB)")
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        import sqlite3

        try:
            yield
        except (sqlite3.OperationalError, OSError):
            pass
        # SQLite quotes a damaged schema in its error, which then cannot be decoded.
        except (sqlite3.DatabaseError, UnicodeError):
            with suppress(OSError):
                self.path.unlink()


def by_chunks(
    method: str,
    items: Sequence[_Item],
    content: Callable[[_Item], bytes],
    work: Callable[[list[_Item]], Iterable[_Value]],
    kind: type[_Value],
) -> list[_Value]:
    """Each item's value, cached in chunks of items. `work` computes the chunks in which an item changed."""
    cache, decode = Cache(), msgspec.msgpack.Decoder(list[kind]).decode  # type: ignore[valid-type]
    chunks = [items[at : at + _CHUNK] for at in range(0, len(items), _CHUNK)]
    names = [cache_key(method, b"\0".join(map(content, chunk))) for chunk in chunks]
    known: dict[bytes, list[_Value]] = {}
    for name, data in cache.get("chunks", names).items():
        with suppress(msgspec.DecodeError, UnicodeError):
            known[name] = decode(data)
    new = {
        name: chunk
        for name, chunk in zip(names, chunks, strict=True)
        if len(known.get(name, ())) != len(chunk)
    }
    values = iter(work([item for chunk in new.values() for item in chunk]))
    known |= {name: list(islice(values, len(chunk))) for name, chunk in new.items()}
    cache.put("chunks", {name: msgspec.msgpack.encode(known[name]) for name in new})
    return [value for name in names for value in known[name]]
