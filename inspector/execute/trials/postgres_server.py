"""The PostgreSQL server that the environment variables name."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import quote

from inspector.core.errors import InputError, ServiceError, reason
from inspector.execute.trials.changes import Snapshot, StateEntry

try:
    import psycopg
    from psycopg import sql
except ImportError:
    raise InputError(
        "PostgreSQL tasks need psycopg and the library libpq. Try `pip install 'psycopg[binary]'`; "
        "where that has no wheel, install PostgreSQL's client and put its folder on PATH."
    ) from None

_MOST_ROWS = 50_000
_ROLE_LOCK = int.from_bytes(b"m3roles")
_OWN = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
_RELATIONS = f"""
SELECT n.nspname, c.relname, c.relkind::text, ARRAY(
    SELECT concat_ws(' ', 'column', attname, format_type(atttypid, atttypmod),
        CASE WHEN attnotnull THEN 'not null' END, 'default ' || pg_get_expr(adbin, adrelid))
    FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT 'constraint ' || conname || ' ' || pg_get_constraintdef(oid)
        FROM pg_constraint WHERE conrelid = c.oid
    UNION ALL SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid
    UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal
    UNION ALL SELECT concat_ws(' ', 'policy', polname, pg_get_expr(polqual, polrelid))
        FROM pg_policy WHERE polrelid = c.oid
    UNION ALL SELECT 'grant ' || unnest(c.relacl)::text
    UNION ALL SELECT 'as' || regexp_replace(pg_get_viewdef(c.oid), '\\s+', ' ', 'g')
        WHERE c.relkind IN ('v', 'm'))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm') AND {_OWN}
"""
_FUNCTIONS = f"""
SELECT p.oid::regprocedure::text, p.prosrc FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE {_OWN}
"""
_ROLES_WITH_RIGHTS = """
SELECT pg_get_userbyid(refobjid) FROM pg_shdepend JOIN pg_database d
    ON dbid = d.oid OR (classid = 'pg_database'::regclass AND objid = d.oid)
WHERE d.datname = %s AND refclassid = 'pg_authid'::regclass
"""


@dataclass(frozen=True)
class PostgresServer:
    """A PostgreSQL server's address and login. Every method raises ServiceError when it fails."""

    host: str
    port: str
    user: str
    password: str = field(repr=False)
    database: str

    @classmethod
    def from_environment(cls) -> Self:
        def given(name: str, default: str = "") -> str:
            return os.environ.get(f"POSTGRES_{name}") or default

        if not given("HOST"):
            raise InputError(
                "PostgreSQL tasks need a server on which databases may be made. Set POSTGRES_HOST, and as "
                "needed POSTGRES_PORT, POSTGRES_USERNAME and POSTGRES_PASSWORD."
            )
        user, database = given("USERNAME", "postgres"), given("DATABASE", "postgres")
        return cls(given("HOST"), given("PORT", "5432"), user, given("PASSWORD"), database)

    def variables(self, database: str) -> dict[str, str]:
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}"
        options = f"?sslmode={mode}" if (mode := os.environ.get("PGSSLMODE")) else ""
        return {
            "POSTGRES_HOST": self.host,
            "POSTGRES_PORT": self.port,
            "POSTGRES_DATABASE": database,
            "POSTGRES_USERNAME": self.user,
            "POSTGRES_PASSWORD": self.password,
            "POSTGRES_URL": f"postgres://{login}@{host}:{self.port}/{database}{options}",
        }

    def has(self, name: str) -> bool:
        with self._connected(self.database) as db:
            return bool(db.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone())

    def create(self, name: str, template: str = "template0") -> None:
        with self._connected(self.database) as db:
            db.execute(
                sql.SQL("CREATE DATABASE {} TEMPLATE {}").format(*map(sql.Identifier, (name, template)))
            )

    def drop(self, name: str) -> None:
        with self._connected(self.database) as db:
            db.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(sql.Identifier(name)))

    def roles(self) -> list[str]:
        with self._connected(self.database) as db:
            return [name for (name,) in db.execute("SELECT rolname FROM pg_roles")]

    def drop_with_roles(self, name: str, earlier_roles: Collection[str], statements: str) -> None:
        """Drops a trial's database, and the new roles that `statements` create or that have rights in it.

        Others may make roles on the server meanwhile, so any other new role stays, and is reported.
        """
        with self._connected(self.database) as db:
            with_rights = {role for (role,) in db.execute(_ROLES_WITH_RIGHTS, [name])}
            self.drop(name)
            new = [role for role in self.roles() if role not in earlier_roles]
            own = [role for role in new if role in with_rights or _creates(statements, role)]
            if own:
                db.execute(
                    sql.SQL("DROP ROLE IF EXISTS {}").format(sql.SQL(", ").join(map(sql.Identifier, own)))
                )
        if others := [role for role in new if role not in own]:
            raise ServiceError(
                f"nothing shows that the trial made the new role {', '.join(others)}, so it stays"
            )

    @contextmanager
    def role_lock(self) -> Iterator[Callable[[], bool]]:
        """Gives a function that tries to take the lock, which is then held until the end of the block."""
        with self._connected(self.database) as db:
            yield lambda: db.execute("SELECT pg_try_advisory_lock(%s)", [_ROLE_LOCK]).fetchone() == (True,)

    def load(self, name: str, statements: str, seconds: float) -> None:
        with self._connected(name, seconds) as db:
            db.execute(statements.encode())

    def snapshot(self, name: str, seconds: float) -> Snapshot:
        """Each table's rows, and the definitions of tables, views and functions."""
        found = {}
        with self._connected(name, seconds) as db:
            for schema, table, kind, definition in db.execute(_RELATIONS).fetchall():
                title = table if schema == "public" else f"{schema}.{table}"
                found[f"{title} (definition)"] = _lines(definition)
                if kind == "r":
                    found[f"{title} (rows)"] = _rows(db, sql.Identifier(schema, table))
            for title, body in db.execute(_FUNCTIONS).fetchall():
                found[f"{title} (function)"] = _lines(body.splitlines())._replace(ordered=True)
        return found

    @contextmanager
    def _connected(self, database: str, seconds: float = 0) -> Iterator[psycopg.Connection[Any]]:
        login = {"host": self.host, "port": self.port, "user": self.user, "password": self.password or None}
        try:
            address = psycopg.conninfo.make_conninfo("", dbname=database, connect_timeout=10, **login)
            with psycopg.connect(address, autocommit=True, client_encoding="utf8") as db:
                db.execute("SELECT set_config('statement_timeout', %s, false)", [f"{seconds * 1000:.0f}"])
                yield db
        except psycopg.Error as error:
            raise ServiceError(f"PostgreSQL at {self.host}:{self.port}: {reason(error)}") from None


def _creates(statements: str, role: str) -> bool:
    """The statements may stand in a script or in JSON, with their line breaks and quotes escaped."""
    gap = r"""(?:[\s"']|\\+[nrt"])+"""
    pattern = rf"create(?:{gap}(?:role|user|group)|user){gap}{re.escape(role)}(?![\w$])"
    return re.search(pattern, statements, re.IGNORECASE) is not None


def _lines(lines: list[str]) -> StateEntry:
    digest = hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()
    return StateEntry(digest, f"{len(lines):,} rows", tuple(lines), ordered=False)


def _rows(db: psycopg.Connection[Any], table: sql.Identifier) -> StateEntry:
    """A table's rows, or for a large table only their count and hash."""
    query = sql.SQL("SELECT row_to_json(t.*)::text FROM ONLY {} t LIMIT {}").format(table, _MOST_ROWS + 1)
    if len(rows := [row for (row,) in db.execute(query)]) <= _MOST_ROWS:
        return _lines(rows)
    query = sql.SQL("SELECT count(*), sum(hashtextextended((t.*)::text, 0)) FROM ONLY {} t").format(table)
    [(count, digest)] = db.execute(query)
    return StateEntry(f"{count} {digest}", f"{count:,} rows", ordered=False)
