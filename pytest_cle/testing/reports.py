"""Turns a level's result into pytest's reports, with plain values that survive the way from a worker."""

import time
from collections.abc import Sequence
from typing import Any, Literal

import pytest

from pytest_cle.analysis.explain import explain_error, explain_failure
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.results import LevelResult
from pytest_cle.testing.context import STEP
from pytest_cle.text import printable, short_path

LEVEL_ATTRIBUTE = "cle_level_key"


def reports_for(
    item: pytest.Item, result: LevelResult, folder: RunFolder, real: Sequence[pytest.TestReport] = ()
) -> list[pytest.TestReport]:
    """`real` is what running the test gave, if it ran. A fault becomes one error at setup, past any xfail."""
    step = item.stash[STEP]
    seconds = sum(report.duration for report in real[:-1])
    if result.graded and real:
        reports = list(real)
        if result.outcome == "failed" and reports[1].failed:
            reports[1].longrepr = explain_failure(step, result, folder)
    else:
        if result.outcome == "passed":
            reports = [_report(item, "setup", "passed"), _report(item, "call", "passed")]
        elif result.outcome == "failed":
            message = explain_failure(step, result, folder)
            reports = [_report(item, "setup", "passed"), _report(item, "call", "failed", message)]
        elif result.outcome == "error":
            reports = [_report(item, "setup", "failed", explain_error(step, result, folder), seconds)]
            reports[0].sections = list(real[-1].sections) if real else []
        else:
            reason = (item.location[0], 1, f"Skipped: {printable(result.reason, 1000)}")
            reports = [_report(item, "setup", "skipped", reason, seconds)]
        reports.append(real[-1] if real else _report(item, "teardown", "passed"))
    if result.outcome == "failed" and folder.plan.settings.baseline and reports[1].failed:
        # The gate decides the run. One lapse is no regression.
        reports[1].outcome, reports[1].wasxfail = "skipped", reports[1].longreprtext
    properties = list(_properties(item, result, folder).items())
    for report in reports:
        report.user_properties = [*item.user_properties, *properties]
        setattr(report, LEVEL_ATTRIBUTE, step.key)
    return reports


def publish(item: pytest.Item, reports: Sequence[pytest.TestReport]) -> None:
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)


def publish_extra_case(
    session: pytest.Session,
    name: str,
    outcome: Literal["passed", "failed", "error"],
    message: str,
    properties: Sequence[tuple[str, object]] = (),
) -> None:
    """A test case about the run as a whole, which no selection can drop."""
    session.testscollected += 1
    phases: dict[Any, Any] = {"setup": "failed"} if outcome == "error" else {"setup": "passed", "call": outcome}
    phases["teardown"] = "passed"
    for when, ending in phases.items():
        longrepr = message if ending == "failed" else None
        report = pytest.TestReport(f"cle::{name}", ("cle", None, name), {}, ending, longrepr, when)
        report.user_properties = list(properties)
        session.config.hook.pytest_runtest_logreport(report=report)


def _report(item: pytest.Item, when: Any, outcome: Any, longrepr: Any = None, seconds: float = 0) -> pytest.TestReport:
    keywords: dict[str, Literal[1]] = dict.fromkeys(item.keywords, 1)
    now = time.time()
    return pytest.TestReport(
        item.nodeid, item.location, keywords, outcome, longrepr, when, duration=seconds, start=now - seconds, stop=now
    )


def _properties(item: pytest.Item, result: LevelResult, folder: RunFolder) -> dict[str, object]:
    step, items = item.stash[STEP], result.submissions[-1].items if result.submissions else []
    values = {
        "ladder": step.ladder,
        "level": step.level,
        "repeat": step.repeat,
        "outcome": result.outcome,
        **({"fault": result.blame} if result.blame else {}),
        "submissions": len(result.submissions),
        "items": len(items),
        "items_met": sum(verdict.met for verdict in items),
        "items_not_judged": result.unjudged,
        "lessons": len(result.recall),
        "lessons_recalled": sum(pair.status == "recalled" for pair in result.recall),
        "seconds": round(result.seconds, 3),
        "tokens": result.usage.tokens,
        "cost": result.usage.cost,
        "review_tokens": result.review_usage.tokens,
        "review_cost": result.review_usage.cost,
        "records": printable(short_path(folder.level(step)), 1000),
    }
    return {f"cle_{name}": property_value(value) for name, value in values.items()}


def property_value(value: object) -> object:
    return "unknown" if value is None else round(value, 6) if isinstance(value, float) else value
