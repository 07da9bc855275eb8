"""What running levels are doing, for whoever shows progress. It passes through files, so it works across workers."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pytest_cle.files import remove, write_atomically
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Step

_INTERVAL = 0.25


class Status(NamedTuple):
    level: str
    since: float
    phase: str
    tokens: int
    action: str


class LiveStatus:
    def __init__(self, folder: RunFolder, step: Step) -> None:
        self._file = folder.path / "live" / f"{step.lane}.json"
        self._status = Status(step.name, time.time(), "", 0, "")
        self._written: Status | None = None
        self._written_at = 0.0

    def enter(self, phase: str) -> None:
        self._status = self._status._replace(phase=phase, action="")
        self._write()

    def act(self, action: str) -> None:
        self._status = self._status._replace(action=action[:500])

    def tick(self, tokens: int) -> None:
        self._status = self._status._replace(tokens=tokens)
        if self._status != self._written and time.monotonic() - self._written_at > _INTERVAL:
            self._write()

    def end(self) -> None:
        self._file.unlink(missing_ok=True)

    def _write(self) -> None:
        self._written, self._written_at = self._status, time.monotonic()
        write_atomically(self._file, json.dumps(self._status))


def running(folder: RunFolder) -> Iterator[Status]:
    for file in sorted((folder.path / "live").glob("*.json")):
        with suppress(OSError):
            yield Status(*json.loads(file.read_text()))


def clear(folder: RunFolder) -> None:
    remove(folder.path / "live")
