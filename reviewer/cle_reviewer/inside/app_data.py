"""Reading a snapshot of the apps' database."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]

sqlite3.register_converter("JSON", json.loads)
sqlite3.register_converter("BOOLEAN", lambda stored: stored != b"0")


class Changes(NamedTuple):
    added: list[Row]
    changed: list[Row]
    removed: list[Row]


def query(database: Path, sql: str, parameters: Sequence[Any]) -> list[Row]:
    address = f"{database.as_uri()}?mode=ro&immutable=1"
    with closing(sqlite3.connect(address, uri=True, detect_types=sqlite3.PARSE_DECLTYPES)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, parameters)]


def compare(before: list[Row], after: list[Row]) -> Changes:
    old, new = {row["id"]: row for row in before}, {row["id"]: row for row in after}
    return Changes(
        added=[row for key, row in new.items() if key not in old],
        changed=[row for key, row in new.items() if key in old and row != old[key]],
        removed=[row for key, row in old.items() if key not in new],
    )
