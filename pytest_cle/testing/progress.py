"""A line now and then for each level that has been running for a while."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pytest

from pytest_cle.runs import live
from pytest_cle.runs.folder import RunFolder
from pytest_cle.text import duration, printable


@contextmanager
def showing_progress(config: pytest.Config, folder: RunFolder) -> Iterator[None]:
    interval = folder.plan.settings.progress
    if not interval or not config.pluginmanager.has_plugin("terminalreporter"):
        yield
        return
    # While a test runs, pytest captures descriptor 1. This copy still leads to the terminal.
    sys.stdout.flush()
    terminal = os.dup(1)
    over = threading.Event()

    def report() -> None:
        last_shown: set[tuple[str, float]] = set()
        while not over.wait(interval):
            statuses = [status for status in live.running(folder) if time.time() - status.since >= interval / 2]
            shown = {(status.level, status.since) for status in statuses}
            # Once a level has ended, pytest has printed its letter and left the line open.
            opening = "\n" if statuses and not (last_shown and last_shown <= shown) else ""
            with suppress(OSError):
                os.write(terminal, (opening + "".join(map(_line, statuses))).encode())
            last_shown = shown

    thread = threading.Thread(target=report, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        os.close(terminal)


def _line(status: live.Status) -> str:
    action = printable(" ".join(status.action.split())[:70], 200)
    figures = f"{status.phase}, {duration(time.time() - status.since)}, {status.tokens:,} tokens"
    return f"  {status.level}: {figures}{': ' if action else ''}{action}\n"
