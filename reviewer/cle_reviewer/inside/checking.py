"""Runs a level's checks."""

import signal
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

from cle_reviewer.inside.assertions import Explanation
from cle_reviewer.inside.failures import LadderFault
from cle_reviewer.inside.work import Work

MAX_EVIDENCE = 4000


class _OutOfTime(BaseException):
    pass


def run_checks(
    checks: ModuleType, items: list[dict[str, Any]], work: Work, work_with: Callable[[str, Any], Work]
) -> list[dict[str, Any]]:
    """`work_with(lesson, value)` gives a `work` in which that lesson has another value."""
    signal.signal(signal.SIGALRM, _out_of_time)
    verdicts = []
    for item in items:
        check = partial(getattr(checks, item["check"]), **item["args"])
        failure = _try(check, work, item["timeout"])
        verdict = {"id": item["id"], "met": failure is None, **(failure or {})}
        if failure:
            verdict["used"] = _values_used(check, item, work_with)
        verdicts.append(verdict)
    return verdicts


def _values_used(
    check: Callable[[Work], object], item: dict[str, Any], work_with: Callable[[str, Any], Work]
) -> dict[str, Any]:
    """If the check would pass had a lesson been different, that is the value which the agent used."""
    used = {}
    for lesson, alternatives in item["alternatives"].items():
        for value in alternatives:
            try:
                if _try(check, work_with(lesson, value), item["timeout"]) is None:
                    used[lesson] = value
                    break
            except LadderFault:  # A diagnosis must not cost the verdict.
                continue
    return used


def _try(check: Callable[[Work], object], work: Work, timeout: float) -> dict[str, Any] | None:
    try:
        signal.setitimer(signal.ITIMER_REAL, timeout)
        try:
            returned = check(work)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _OutOfTime:
        return {"evidence": f"the check did not finish in {timeout:g} s"}
    except AssertionError as error:
        reason = error.args[0] if error.args else "an assertion failed"
        if isinstance(reason, Explanation):
            return {"evidence": reason.text[:MAX_EVIDENCE], "expected": reason.expected, "found": reason.found}
        return {"evidence": str(reason)[:MAX_EVIDENCE]}
    except (Exception, SystemExit) as error:
        return {"evidence": describe(error, work)[-MAX_EVIDENCE:]}
    if returned is False:
        return {"evidence": "the check returned False"}
    if hasattr(returned, "send"):
        work.fault("a check must be a plain function: the body of a generator or coroutine never runs")
    return None


def describe(error: BaseException, work: Work) -> str:
    """The traceback, cut down to the ladder's own frames."""
    import traceback

    ladder = f"{work.ladder}/"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(ladder)]
    places = [f"{frame.filename.removeprefix(ladder)}:{frame.lineno}: {frame.line}\n" for frame in frames]
    return "".join(["Traceback:\n", *places, *traceback.format_exception_only(error)]).strip()


def _out_of_time(*_: object) -> NoReturn:
    raise _OutOfTime
