"""Runs a level as a test, in pytest's own process or in a worker."""

import signal
import threading
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from pytest_cle.analysis.explain import explain_failure
from pytest_cle.exam.level_run import LevelRun
from pytest_cle.exam.sitting import Sitting
from pytest_cle.runs.results import LevelResult
from pytest_cle.testing.context import STEP, Context
from pytest_cle.testing.fixtures import RUN
from pytest_cle.testing.reports import publish, reports_for


class Running:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._sitting: Sitting | None = None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, Any, Any]:
        # CI systems cancel with SIGTERM. As an interrupt it ends the sandboxes and still writes the reports.
        takes_signals = threading.current_thread() is threading.main_thread()
        before = signal.signal(signal.SIGTERM, signal.default_int_handler) if takes_signals else None
        try:
            return (yield)
        finally:
            if before is not None:
                signal.signal(signal.SIGTERM, before)
            if self._sitting:
                self._sitting.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """Taking over the protocol keeps out rerun plugins, and lets the level's result decide the reports."""
        if STEP not in item.stash:
            return None
        context = self._context
        if context.config.getoption("setuponly"):
            return True
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        self._sitting = self._sitting or Sitting(context.equipment, context.folder)
        run = self._sitting.admit(item.stash[STEP])
        if isinstance(run, LevelRun):
            item.stash[RUN] = run
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        if isinstance(run, LevelRun):
            del item.stash[RUN]
        result = _conclude(run, reports) if isinstance(run, LevelRun) else run
        publish(item, reports_for(item, result, context.folder, reports))
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if STEP in item.stash and RUN not in item.stash:
            pytest.skip("held back")

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """A hand-written test may stop at any point: the level is played out, and unmet items fail the test."""
        run = item.stash.get(RUN, None)
        if run is None:
            return (yield)
        run.open()
        try:
            yield
        except (Exception, pytest.fail.Exception):
            if run.has_final_verdict:
                self._play_out(run)
            raise
        self._play_out(run)

    def _play_out(self, run: LevelRun) -> None:
        result = run.finish()
        if result.outcome == "failed":
            pytest.fail(explain_failure(run.step, result, self._context.folder), pytrace=False)


def _conclude(run: LevelRun, reports: list[pytest.TestReport]) -> LevelResult:
    """A level that has no result by now was stopped by the test's own code, a fixture or another plugin."""
    if run.result:
        return run.result
    stopped = next((report for report in reports if not report.passed), reports[0])
    if isinstance(stopped.longrepr, tuple):
        return run.end("not_run", f"not run: {run.step.name} was skipped ({stopped.longrepr[2]})")
    return run.end("error", f"the test stopped before the level had a verdict.\n{stopped.longreprtext}", blame="test")
