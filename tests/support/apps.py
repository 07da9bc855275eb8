"""What the tests of an app are written with. The fixtures are in tests/services/conftest.py."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from cle_services import Refused, World

YOU, ADMIN = "you@company.example", "admin@company.example"
DANA, LEE = "dana@company.example", "lee@company.example"
NOW = "2026-03-02T09:00:00Z"


@contextmanager
def refused(status: int, words: str, *, code: str | None = None) -> Iterator[None]:
    """The block must be refused with this status, and with `words` in the message or the fix."""
    __tracebackhide__ = True
    with pytest.raises(Refused) as caught:
        yield
    refusal = caught.value
    if refusal.status != status or words not in f"{refusal.message} {refusal.fix}" or code not in (None, refusal.code):
        pytest.fail(f"Expected {status} {code or ''} with {words!r}, but got {refusal}")


def assert_has(record: dict, /, **expected: object) -> None:
    __tracebackhide__ = True
    found = {name: record[name] for name in expected}
    assert found == expected, f"Expected {expected}, but found {found}"


def each(records: dict | list, *fields: str) -> list:
    """One field, or a tuple of several, from each item of a page or a list."""
    items = records["items"] if isinstance(records, dict) else records
    return [item[fields[0]] if len(fields) == 1 else tuple(item[name] for name in fields) for item in items]


def rows(world: World, sql: str) -> list[tuple]:
    """Query a snapshot, as a grader would."""
    with tempfile.TemporaryDirectory() as folder:
        world.snapshot(Path(folder, "snapshot.sqlite"))
        with closing(sqlite3.connect(Path(folder, "snapshot.sqlite"))) as connection:
            return connection.execute(sql).fetchall()
