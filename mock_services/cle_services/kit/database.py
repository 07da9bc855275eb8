"""A world's SQLite file: its transactions, and the tables that belong to no app."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from cle_services.kit.resource import quoted

_SCHEMA = [
    "CREATE TABLE IF NOT EXISTS _state (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",
    """CREATE TABLE IF NOT EXISTS requests (id INTEGER PRIMARY KEY, time TEXT, actor TEXT, role TEXT, via TEXT,
       operation TEXT, method TEXT, path TEXT, body JSON, status INTEGER)""",
]


class Database:
    """One connection behind one lock: calls are short, and running them in turn loses no write."""

    def __init__(self, path: Path, schema: Iterable[str]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        # SQLite's own lower() and LIKE fold ASCII only.
        self._connection.create_function("casefold", 1, lambda text: str(text).casefold(), deterministic=True)
        # A run recovers from a snapshot, never from this file, so it need not survive a crash.
        self._connection.execute("PRAGMA journal_mode = MEMORY")
        self._connection.execute("PRAGMA synchronous = OFF")
        with self.transaction():
            for statement in (*_SCHEMA, *schema):
                self.execute(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Transactions nest."""
        with self._lock:
            self.execute("SAVEPOINT call")
            try:
                yield
            except BaseException:
                self.execute("ROLLBACK TO call")
                raise
            finally:
                self.execute("RELEASE call")

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def insert(self, table: str, row: Mapping[str, Any]) -> int:
        marks = ", ".join("?" * len(row))
        cursor = self.execute(f"INSERT INTO {table} ({quoted(list(row))}) VALUES ({marks})", list(row.values()))
        return cursor.lastrowid or 0

    def recall(self, name: str) -> Any:
        """A small named value, such as the clock, a counter or a quirk. None if it was never set."""
        row = self.execute("SELECT value FROM _state WHERE name = ?", [name]).fetchone()
        return json.loads(row["value"]) if row else None

    def remember(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO _state VALUES (?, ?)", [name, json.dumps(value)])

    def copy_to(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(path.name + ".partial")
        partial.unlink(missing_ok=True)
        with self._lock, closing(sqlite3.connect(partial)) as copy:
            self._connection.backup(copy)
        partial.replace(path)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
