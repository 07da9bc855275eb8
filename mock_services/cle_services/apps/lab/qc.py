"""Quality control: blanks, controls and the Westgard rules."""

import statistics
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.lab.records import Method, MethodCode, Run, RunNumber, app
from cle_services.apps.lab.runs import in_method_units, work_on
from cle_services.kit import (
    Call,
    Code,
    Conflict,
    Day,
    Invalid,
    PositiveQuantity,
    Quantity,
    Record,
    Ref,
    Shape,
    round_quantity,
)

Rule = Literal["1_2s", "1_3s", "2_2s", "R_4s", "4_1s", "10_x"]
QC_RULES = app.quirk(
    "qc_rules", Annotated[list[Rule], Field(min_length=1)], "the Westgard rules in force, for 1_3s, 2_2s and R_4s"
)
_USUAL_RULES: list[Rule] = ["1_3s", "2_2s", "R_4s"]
# So many results in a row, all beyond so many standard deviations on one side.
_STREAKS: dict[Rule, tuple[int, int]] = {
    "1_2s": (1, 2),
    "1_3s": (1, 3),
    "2_2s": (2, 2),
    "4_1s": (4, 1),
    "10_x": (10, 0),
}


@app.resource("controls", key="code")
class Control(Record):
    """A lot of control material for a method, with its target mean and standard deviation."""

    code: Code
    method: MethodCode
    mean: Quantity
    sd: PositiveQuantity
    expires_on: Day


@app.resource("qc_results")
class QcResult(Record):
    """A control or, if control is null, a blank. It cannot be changed, and a later pass does not undo a failure."""

    run: RunNumber
    control: Annotated[str | None, Ref("controls")] = None
    value: Quantity
    z: Quantity | None = None
    violations: list[str]
    passed: bool


class Chart(Shape):
    control: Control
    points: list[QcResult]
    mean: Quantity | None
    sd: Quantity | None
    cv_percent: Quantity | None


app.offer(Control).list(filters=["method"]).create("code", "method", "mean", "sd", "expires_on", role="admin").update(
    "mean", "sd", role="admin"
)
app.offer(QcResult).list(filters=["run", "control", "passed"])


@app.operation("POST /runs/{run}/blanks")
def record_blank(call: Call, run: Run, reading: Quantity) -> QcResult:
    """Record a run's method blank. It fails if it reaches the method's limit of quantitation."""
    work_on(call, run)
    value, loq = in_method_units(call, run, reading), call.get(Method, run.method).loq
    if not loq:
        raise Conflict(f"{run.method} has no limit of quantitation, so it takes no blank.", fix="Use record_control.")
    return call.save(QcResult(run=run.number, value=value, violations=["blank"] * (value >= loq), passed=value < loq))


@app.operation("POST /runs/{run}/controls")
def record_control(call: Call, run: Run, control: Control, reading: Quantity) -> QcResult:
    """Record a QC control in a run, and judge it by the Westgard rules 1_3s, 2_2s and R_4s.

    The rules look at this run's controls, and at this control's results in earlier runs that were not rejected.
    """
    work_on(call, run)
    if control.method != run.method:
        raise Invalid(f"{control.code} is for {control.method}.", fix=f"Use a control for {run.method}.")
    if control.expires_on < call.now.date():
        raise Conflict(f"{control.code} expired on {control.expires_on}.", fix="Use another control.")
    value = in_method_units(call, run, reading)
    z = round_quantity((value - control.mean) / control.sd)
    in_run = [*_scores(call.find(QcResult, run=run.number)), z]
    across_runs = [*_scores(_standing(call, control)), z]
    broken: list[str] = [rule for rule in call.quirk(QC_RULES) or _USUAL_RULES if _breaks(rule, in_run, across_runs)]
    return call.save(
        QcResult(run=run.number, control=control.code, value=value, z=z, violations=broken, passed=not broken)
    )


@app.operation("GET /controls/{control}/chart")
def chart_control(call: Call, control: Control, last: Annotated[int, Field(ge=1, le=200)] = 20) -> Chart:
    """Report a control's Levey-Jennings chart from runs that were not rejected, with the observed mean, SD and CV."""
    points = _standing(call, control)[-last:]
    values = [point.value for point in points]
    mean = statistics.mean(values) if values else None
    sd = statistics.stdev(values) if len(values) > 1 else None
    return Chart(
        control=control,
        points=points,
        mean=None if mean is None else round_quantity(mean),
        sd=None if sd is None else round_quantity(sd),
        cv_percent=round_quantity(100 * sd / abs(mean), 2) if mean and sd is not None else None,
    )


def _standing(call: Call, control: Control) -> list[QcResult]:
    results = call.find(QcResult, control=control.code)
    return [result for result in results if call.get(Run, result.run).status != "rejected"]


def _scores(results: list[QcResult]) -> list[Decimal]:
    return [result.z for result in results if result.z is not None]


def _breaks(rule: Rule, in_run: Sequence[Decimal], across_runs: Sequence[Decimal]) -> bool:
    if rule == "R_4s":
        return abs(in_run[-1]) > 2 and max(in_run) > 2 and min(in_run) < -2
    length, beyond = _STREAKS[rule]
    return any(
        len(scores) >= length and all(side * z > beyond for z in scores[-length:])
        for scores in (in_run, across_runs)
        for side in (1, -1)
    )
