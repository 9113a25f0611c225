"""A SQLite catalogue: `catalogue.db` in the work folder, or a small built-in one until that exists."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from typing import Annotated, Any

from pydantic import Field

from inspector.toolbox.folder import Folder

_DEFAULT = "catalogue.db"
_SECONDS = 5
_MOST_BYTES = 100_000
_MOST_PAGES = 100_000
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# These reach other files; VACUUM INTO counts as ATTACH.
_ESCAPES = (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_PRAGMA)
_creating = threading.Lock()

Limit = Annotated[int, Field(ge=1, le=1000)]


def tables(folder: Folder, database: str = _DEFAULT) -> dict[str, Any]:
    """Give each table's definition."""
    return _select(folder, database, "SELECT name, sql FROM sqlite_master WHERE type = 'table'", (), 1000)


def find_product(folder: Folder, barcode: str) -> dict[str, Any]:
    """Give the name, price in euros, weight, energy and allergens of the product with this barcode."""
    if not (
        rows := _select(folder, _DEFAULT, "SELECT * FROM products WHERE barcode = ?", (barcode,), 1)["rows"]
    ):
        raise ValueError(f"product not found: {barcode}")
    return dict(rows[0])


def find_city(folder: Folder, code: str) -> dict[str, Any]:
    """Give the name, latitude and longitude of the city with this three-letter code."""
    if not (
        rows := _select(folder, _DEFAULT, "SELECT * FROM cities WHERE code = upper(?)", (code,), 1)["rows"]
    ):
        raise ValueError(f"city not found: {code}")
    return dict(rows[0])


def query(folder: Folder, sql: str, database: str = _DEFAULT, limit: Limit = 50) -> dict[str, Any]:
    """Run one SELECT. The built-in tables are products, cities, stock(bin, part, quantity, minimum) and
    rates(currency, euros)."""
    return _select(folder, database, sql, (), limit)


def execute(folder: Folder, sql: str, database: str = _DEFAULT) -> dict[str, Any]:
    """Run one statement that changes the database."""
    with _connected(folder, database, writes=True) as connection, connection:
        connection.execute(sql).fetchmany(1)
        return {"changed_rows": connection.total_changes}


def _select(folder: Folder, database: str, sql: str, values: tuple[str, ...], limit: int) -> dict[str, Any]:
    with _connected(folder, database, writes=False) as connection:
        cursor = connection.execute(sql, values)
        rows = cursor.fetchmany(limit + 1)
        names = [column[0] for column in cursor.description or ()]
    shown = [
        {
            name: value.hex() if isinstance(value, bytes) else value
            for name, value in zip(names, row, strict=True)
        }
        for row in rows[:limit]
    ]
    return {"rows": shown} | ({"more": True} if len(rows) > limit else {})


@contextmanager
def _connected(folder: Folder, database: str, writes: bool) -> Iterator[sqlite3.Connection]:
    def authorise(action: int, *_: object) -> int:
        return (
            sqlite3.SQLITE_OK
            if action in _READS or (writes and action not in _ESCAPES)
            else sqlite3.SQLITE_DENY
        )

    deadline = time.monotonic() + _SECONDS
    try:
        with closing(_open(folder, database, writes)) as connection:
            connection.execute(f"PRAGMA max_page_count = {_MOST_PAGES}")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_BYTES)
            connection.set_authorizer(authorise)
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            yield connection
    except sqlite3.Error as error:
        late = time.monotonic() > deadline
        raise ValueError(
            f"the statement ran past the limit of {_SECONDS} s" if late else str(error)
        ) from None


def _open(folder: Folder, database: str, writes: bool) -> sqlite3.Connection:
    with _creating:
        if folder.path(database) == folder.path(_DEFAULT) and not folder.path(database).exists():
            seeded = sqlite3.connect(":memory:")
            seed = resources.files(__package__).joinpath("catalogue.sql").read_text("utf-8")
            seeded.executescript(f"PRAGMA page_size = 1024; {seed}")
            if not writes:
                return seeded
            with closing(seeded):
                folder.write(database, seeded.serialize())
    return sqlite3.connect(folder.target(database) if writes else folder.file(database))


READING = (tables, find_product, find_city, query)
WRITING = (execute,)
