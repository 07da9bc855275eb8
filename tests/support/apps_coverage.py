"""Ends each app's test file with a test that fails if an operation was never called successfully."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cle_services import load_app
from cle_services.explorer.reference import own_operations


class AppTests(pytest.Module):
    """`test_<app>.py`. Its tally lives on this node, so it needs no other file and no other xdist worker."""

    def collect(self):
        self.called, self.started = set(), set()
        self.tests = list(super().collect())
        return [*self.tests, pytest.Function.from_parent(self, name="test_every_operation", callobj=self._check)]

    def tally(self, database: Path) -> None:
        with closing(sqlite3.connect(database)) as connection:
            self.called |= {name for (name,) in connection.execute("SELECT operation FROM requests WHERE status = 200")}

    def _check(self):
        app = load_app(self.path.stem.removeprefix("test_"))
        # `batch` is the kit's, and test_bundled_apps.py calls it in every app.
        missing = [operation.name for operation in own_operations(app) if operation.full_name not in self.called]
        if missing and not self.started.issuperset(self.tests):
            pytest.skip("only part of this file ran in this process; with xdist, use --dist loadfile")
        if missing:
            pytest.fail(f"No test in {self.path.name} calls these successfully: {', '.join(missing)}", pytrace=False)
