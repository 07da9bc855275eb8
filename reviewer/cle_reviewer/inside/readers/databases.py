"""SQLite files: the schema, and the rows of every table and view."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from cle_reviewer.inside.readers.model import Document, Grid

MAX_ROWS = 50_000


def read(file: Path, document: Document) -> None:
    # The newest rows may still be in the log beside the file, and reading that needs a folder to write in.
    for ending in ("", "-wal"):
        if Path(f"{file}{ending}").is_file():
            shutil.copyfile(f"{file}{ending}", f"database{ending}")
    with closing(sqlite3.connect("database")) as connection:
        connection.text_factory = lambda stored: stored.decode(errors="replace")
        connection.execute("PRAGMA trusted_schema = OFF")
        schema = connection.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        for _, _, sql in schema:
            document.add("schema", sql)
        for kind, name, _ in schema:
            if kind in ("table", "view") and not name.startswith("sqlite_"):
                try:
                    _table(connection, name, document)
                except sqlite3.OperationalError as error:
                    document.note(name, f"not read: {error}")


def _table(connection: sqlite3.Connection, name: str, document: Document) -> None:
    cursor = connection.execute(f"SELECT * FROM `{name.replace('`', '``')}`")
    header = [column[0] for column in cursor.description]
    rows = [[_value(value) for value in row] for row in cursor.fetchmany(MAX_ROWS)]
    for number, row in enumerate(rows, 1):
        values = ["NULL" if value is None else str(value) for value in row]
        shown = " | ".join(f"{column}: {value}" for column, value in zip(header, values, strict=True))
        document.add(f"{name} row {number}", shown, "\t".join(values))
    if cut := cursor.fetchone() is not None:
        document.note(name, f"cut: only the first {MAX_ROWS} rows are shown")
    document.tables.append(Grid(name, list(enumerate([header, *rows])), headed=True, cut=cut))


def _value(stored: Any) -> Any:
    return f"[{len(stored)} bytes]" if isinstance(stored, bytes) else stored
