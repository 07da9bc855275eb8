"""The start and the end of a run, in the process that the user started."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.junitxml import xml_key

from pytest_cle.analysis.header import header
from pytest_cle.analysis.summary import save_summary, summarise
from pytest_cle.analysis.table import closing_lines
from pytest_cle.exam.gating import settle_unfinished
from pytest_cle.exam.sitting import begin_run, make_plan
from pytest_cle.runs import live
from pytest_cle.runs.results import LevelResult
from pytest_cle.testing.context import Context, usage_errors
from pytest_cle.testing.progress import showing_progress
from pytest_cle.testing.reports import LEVEL_ATTRIBUTE, property_value, publish, publish_extra_case, reports_for
from pytest_cle.text import GENERATOR, printable, short_path

if TYPE_CHECKING:
    from pytest_cle.testing.gate import Gate


class Controller:
    def __init__(self, context: Context) -> None:
        self._context, self._config, self._folder = context, context.config, context.folder
        self._results: dict[str, LevelResult] | None = None
        self._gate: Gate | None = None
        self._gate_lines: list[str] = []

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, Any]:
        option = self._config.option
        if session.testsfailed and not option.continue_on_collection_errors:
            raise session.Interrupted(f"{session.testsfailed} error{'s' * (session.testsfailed > 1)} during collection")
        if option.collectonly or option.setuponly:
            return (yield)
        if not self._context.items:
            if self._context.settings.baseline:
                with _refusal_in_junit(session):
                    raise pytest.UsageError("--cle-baseline: no level is selected, so the gate has nothing to judge.")
            self._say(["note: no level is selected, so no exam runs. Give a ladder's path, or no path at all."])
            return (yield)
        with _refusal_in_junit(session):
            self._begin()
        reason = "the run was interrupted"
        try:
            with showing_progress(self._config, self._folder):
                return (yield)
        finally:
            self._end(session, str(session.shouldfail or session.shouldstop or reason))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if key := getattr(report, LEVEL_ATTRIBUTE, None):
            self._context.reported.add(key)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if self._results is not None:
            # After an interrupt, a worker may have finished one more level on its way out.
            self._results = self._folder.results()
            save_summary(self._folder, self._results)
            live.clear(self._folder)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._results is not None:
            terminalreporter.write_sep("=", "Continual Learning Exam")
            for line in [*closing_lines(self._folder.plan, self._results), *self._gate_lines]:
                terminalreporter.write_line(line)
            for warning in self._folder.warnings():
                terminalreporter.write_line(f"warning: {printable(warning, 1000)}", yellow=True)
            terminalreporter.write_line(f"run folder: {short_path(self._folder.path)}")

    def _begin(self) -> None:
        with usage_errors():
            plan = make_plan(self._context.equipment, self._context.steps)
            if plan.settings.baseline:
                from pytest_cle.testing.gate import Gate

                self._gate = Gate(plan)
            begin_run(self._context.equipment, plan, self._folder)
        save_summary(self._folder, {})
        if not self._config.option.no_header:
            workers = len(self._config.getoption("tx", None) or ())
            self._say([*header(self._folder, workers), *(self._gate.header() if self._gate else [])])

    def _say(self, lines: list[str]) -> None:
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            for line in lines:
                terminal.write_line(f"cle {printable(line, 1000)}")

    def _end(self, session: pytest.Session, reason: str) -> None:
        folder, plan = self._folder, self._folder.plan
        self._results = {
            result.key: result for steps in plan.lanes.values() for result in settle_unfinished(folder, steps, reason)
        }
        folder.log("run ended")
        for key, item in self._context.items.items():
            if key not in self._context.reported:
                item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
                publish(item, reports_for(item, self._results[key], folder))
        summary = summarise(plan, self._results)
        if self._gate:
            self._gate_lines = self._gate.conclude(session, folder, self._results)
        if not summary.complete and not session.testsfailed:
            cause = next(result.reason for result in self._results.values() if result.outcome == "not_run")
            publish_extra_case(session, "complete", "error", f"the run is incomplete. Some levels were {cause}")
        if junit := self._config.stash.get(xml_key, None):
            settings, setup = plan.settings, plan.setup
            properties = {
                "generator": GENERATOR,
                **settings.model_dump(include={"harness", "model", "mode", "seed"}, exclude_none=True),
                "reviewer": "none (checks only)" if setup.checks_only else setup.reviewer,
                **summary.model_dump(exclude={"format", "groups", "outcomes", "level_pass_rates", "checks_only"}),
                **{f"L{k}": rate for k, rate in enumerate(summary.level_pass_rates, 1)},
                "run_folder": short_path(folder.path),
            }
            for name, value in properties.items():
                if value is not None or name.endswith(("tokens", "cost")):
                    junit.add_global_property(f"cle_{name}", property_value(value))


@contextmanager
def _refusal_in_junit(session: pytest.Session) -> Iterator[None]:
    try:
        yield
    except pytest.UsageError as refusal:
        if xml_key in session.config.stash:
            publish_extra_case(session, "setup", "error", printable(str(refusal), 10_000))
        raise
