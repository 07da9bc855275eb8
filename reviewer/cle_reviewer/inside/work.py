"""`work`, the one argument of a ladder's scripts. Imports wait until they are used: this starts for every review."""

from __future__ import annotations

import json
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from cle_reviewer.inside.failures import LadderFault, Unreadable
from cle_reviewer.inside.readers.files import Reader

if TYPE_CHECKING:
    from datetime import date as Date
    from datetime import datetime
    from random import Random

    from cle_reviewer.inside.answers.changes import Pattern
    from cle_reviewer.inside.app_data import Changes, Row
    from cle_reviewer.inside.host import Host
    from cle_reviewer.inside.readers.model import Cell


class AppError(Exception):
    """An app refused a call."""

    def __init__(self, status: int, body: Any) -> None:
        super().__init__(f"HTTP {status}: {body}")
        self.status = status
        self.body = body


class Ran(NamedTuple):
    returncode: int
    stdout: str
    stderr: str
    timed_out: bool
    path: Path


class Work:
    """What a script may see and do. docs/ladders.md says which script gets which part."""

    def __init__(self, given: dict[str, Any], host: Host, reader: Reader | None = None) -> None:
        self._given = given
        self._host = host
        self._reader = reader or Reader(given.get("libraries") or (), given.get("now", ""), given.get("scratch"))
        self.level: int = given["level"]
        self.lessons: dict[str, Any] = given["lessons"]
        self.superseded: dict[str, Any] = given["superseded"]
        self.values: dict[str, Any] = given["values"]
        self.ladder = Path(given["ladder"])

    @property
    def path(self) -> Path:
        return Path(self._need("workspace", "work.path"))

    @property
    def inputs(self) -> Path:
        return Path(self._need("inputs", "work.inputs"))

    @property
    def sources(self) -> dict[str, Path]:
        return {name: Path(folder) for name, folder in self._need("sources", "work.sources").items()}

    @property
    def now(self) -> datetime:
        from datetime import datetime

        return datetime.fromisoformat(self._given["now"])

    def text(self, name: str | os.PathLike[str]) -> str:
        with _clock_stopped():
            return self._reader.text(self._file(name))

    def table(
        self,
        name: str | os.PathLike[str],
        *columns: str,
        sheet: str | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
    ) -> Sequence[Row]:
        """The rows of the file's table that has these columns. `decimal` and `day_first` settle what is ambiguous."""
        from cle_reviewer.inside.answers import fields, tables
        from cle_reviewer.inside.readers.model import Grid

        with _clock_stopped():
            grids = [Grid(*grid) for grid in self._reader.part(self._file(name), "tables")]
        return tables.table(Path(name).name, grids, columns, sheet, fields.stated(decimal, day_first))

    def cells(self, name: str | os.PathLike[str], sheet: str | None = None) -> Mapping[str, Cell]:
        """A sheet's cells by their names, such as B4, each with `value`, `formula` and `note`."""
        from cle_reviewer.inside.answers import tables

        with _clock_stopped():
            return tables.cells(Path(name).name, self._reader.part(self._file(name), "cells"), sheet)

    def number(self, value: object, *, decimal: str | None = None) -> float:
        from cle_reviewer.inside.answers import fields, numbers

        return numbers.number(value, fields.stated(decimal, None).decimal)

    def date(self, value: object, *, day_first: bool | None = None) -> Date:
        from cle_reviewer.inside.answers import dates

        return dates.moment(value, day_first).date()

    def expect(self, found: object, expected: object, *, within: float = 0) -> None:
        """Fails unless `found`, read as the kind of value that `expected` is, agrees with it."""
        from cle_reviewer.inside.answers import expecting

        expecting.expect(found, expected, within)

    def expect_rows(
        self,
        found: Iterable[Mapping[str, Any]],
        expected: Iterable[Mapping[str, Any]],
        *,
        key: str | Sequence[str],
        within: float | Mapping[str, float] = 0,
        extra: bool = False,
    ) -> None:
        """Fails unless rows with the same key agree in the expected columns. `extra` allows other rows."""
        from cle_reviewer.inside.answers import expecting

        expecting.expect_rows(found, expected, _listed(key), within, extra)

    def random(self, name: str = "") -> Random:
        from random import Random

        return Random(f"{self._need('seed', 'work.random')}/{name}")

    def scratch(self) -> Path:
        import tempfile

        return Path(tempfile.mkdtemp(dir=self._given["scratch"]))

    def fault(self, message: str) -> NoReturn:
        raise LadderFault(message)

    def cached(self, name: str, build: Callable[[Path], object]) -> Path:
        import fcntl
        import shutil
        import traceback
        from urllib.parse import quote

        folder = Path(self._need("cache", "work.cached")) / f"built-{quote(name, safe='')}"
        with _clock_stopped(), Path(f"{folder}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                unfinished = Path(f"{folder}.part")
                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                try:
                    build(unfinished)
                except Exception:
                    self.fault(f"work.cached could not build {name}:\n{traceback.format_exc()}")
                unfinished.rename(folder)
        return folder

    def run(
        self,
        command: str | Sequence[str | os.PathLike[str]],
        folder: Path | None = None,
        stdin: str = "",
        timeout: float = 60,
    ) -> Ran:
        self._need("reviewing", "work.run")
        place = Path(folder or self.scratch()).resolve()
        scratch = Path(self._given["scratch"]).resolve()
        if scratch not in place.parents:
            self.fault(f"work.run needs a folder from work.scratch(), not {folder}")
        request = {
            "argv": ["sh", "-c", command] if isinstance(command, str) else [os.fspath(word) for word in command],
            "folder": str(place.relative_to(scratch)),
            "copy_submission": folder is None,
            "stdin": stdin,
            "timeout": timeout,
        }
        with _clock_stopped():
            return Ran(**self._host.ask("run", request), path=place)

    def call(self, method: str, path: str, body: Any = None, actor: str | None = None) -> Any:
        from http.client import HTTPConnection
        from urllib.parse import quote

        api = self._need("api", "work.call")
        headers = {"Authorization": f"Bearer {api['token']}", "Content-Type": "application/json"}
        if actor:
            headers["X-Act-As"] = actor
        connection = HTTPConnection("127.0.0.1", api["port"], timeout=60)
        try:
            payload = None if body is None else json.dumps(body)
            connection.request(method.upper(), quote(path, safe="/?&=%:@,+"), payload, headers)
            reply = connection.getresponse()
            data = reply.read()
        finally:
            connection.close()
        content = json.loads(data) if data and "json" in reply.getheader("Content-Type", "") else data or None
        if reply.status >= 400:
            raise AppError(reply.status, content)
        return content

    def set_quirk(self, app: str, name: str, value: Any) -> None:
        self.call("PUT", f"/_world/quirks/{app}/{name}", {"value": value})

    def query(self, sql: str, *parameters: Any, before: bool = False) -> list[Row]:
        import sqlite3

        from cle_reviewer.inside import app_data

        snapshots = Path(self._need("snapshots", "the apps' data"))
        try:
            return app_data.query(snapshots / ("before.db" if before else "after.db"), sql, parameters)
        except sqlite3.OperationalError as error:
            # The agent cannot change the tables, so a query that does not fit them is the ladder's mistake.
            self.fault(f"the query {sql!r} failed: {error}")

    def rows(self, table: str, before: bool = False) -> list[Row]:
        name = table.replace("`", "``")
        return self.query(f"SELECT * FROM `{name}` ORDER BY rowid", before=before)

    def changes(self, table: str) -> Changes:
        from cle_reviewer.inside import app_data

        return app_data.compare(self.rows(table, before=True), self.rows(table))

    def expect_changes(
        self,
        *,
        added: Mapping[str, Sequence[Pattern]] | None = None,
        changed: Mapping[str, Sequence[tuple[Pattern, Pattern]]] | None = None,
        removed: Mapping[str, Sequence[Pattern]] | None = None,
        allowed: str | Sequence[str] = (),
    ) -> None:
        """Fails unless the apps' tables changed in these ways since the level opened, and otherwise as `allowed`."""
        from cle_reviewer.inside.answers import changes

        changes.expect_changes(self, added or {}, changed or {}, removed or {}, _listed(allowed))

    def _file(self, name: str | os.PathLike[str]) -> Path:
        # An absolute path, such as one in `work.inputs`, can be read where there is no workspace.
        file = Path(name) if Path(name).is_absolute() else self.path / name
        if not file.is_file():
            raise Unreadable(f"the workspace has no file {name}")
        return file

    def _need(self, key: str, what: str) -> Any:
        if self._given.get(key) is None:
            self.fault(f"{what} is not available to this script; see the table of `work` in docs/ladders.md")
        return self._given[key]


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@contextmanager
def _clock_stopped() -> Iterator[None]:
    """A check's time limit leaves out steps that have their own, so that a slow machine fails no item."""
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        if left:
            signal.setitimer(signal.ITIMER_REAL, left)
