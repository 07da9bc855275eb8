"""The analyst's work: set up a run, fit its curve, and enter its results."""

import statistics
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from cle_services.apps.lab.instruments import Instrument
from cle_services.apps.lab.methods import SpecificationLimit, require_qualified
from cle_services.apps.lab.reagents import Reagent, draw
from cle_services.apps.lab.records import Analysis, Curve, Method, Qualifier, Result, Run, RunNumber, Sample, app
from cle_services.kit import (
    Call,
    Code,
    Conflict,
    Download,
    File,
    Invalid,
    Line,
    NonNegativeQuantity,
    PositiveQuantity,
    Quantity,
    Shape,
    Upload,
    round_quantity,
)

READING_FACTORS = app.quirk(
    "reading_factors", dict[Code, PositiveQuantity], "{method: factor} that readings are silently multiplied by"
)
RUN_SIZE = app.quirk("run_size", Annotated[int, Field(ge=1, le=200)], "the most analyses in a run, for 20")
_USUAL_RUN_SIZE = 20
_LEAST_R_SQUARED = Decimal("0.995")


@app.resource("data_files", parent="run")
class DataFile(File):
    """Raw data from the instrument. It is never changed or deleted."""

    run: RunNumber


class Standard(Shape):
    concentration: NonNegativeQuantity
    signal: Quantity


app.offer(Run).list(filters=["method", "instrument", "status", "analysts", "created_at"]).get()
app.offer(DataFile).list()


def work_on(call: Call, run: Run) -> None:
    """Every step on a run goes through this, so that nobody who took one can approve it."""
    call.require_status(run, "open", to="work on it")
    require_qualified(call, run.method)
    call.save(run, analysts=list(dict.fromkeys([*run.analysts, call.actor])))


def in_method_units(call: Call, run: Run, reading: Decimal) -> Decimal:
    factors = {method.casefold(): factor for method, factor in (call.quirk(READING_FACTORS) or {}).items()}
    return round_quantity(reading * factors.get(run.method.casefold(), 1))


@app.operation("POST /runs")
def start_run(
    call: Call, instrument: Instrument, analyses: Annotated[list[Code], Field(min_length=1, max_length=200)]
) -> Run:
    """Batch up to 20 pending analyses of one method into a run. Their samples must have been received.

    You need a qualification in the method, and a calibrated instrument of its kind.
    """
    members = [call.get(Analysis, number) for number in analyses]
    method = call.get(Method, members[0].method)
    require_qualified(call, method.code)
    if len({one.number for one in members if one.method == method.code}) < len(members):
        raise Invalid("A run has one method, and each analysis once.", fix=f"Give only analyses of {method.code}.")
    if len(members) > (most := call.quirk(RUN_SIZE) or _USUAL_RUN_SIZE):
        code = "policy" if call.quirk(RUN_SIZE) else None
        raise Invalid(f"A run holds at most {most} analyses.", fix="Split them over several runs.", code=code)
    if instrument.kind.casefold() != method.instrument_kind.casefold():
        raise Invalid(f"{method.code} needs a {method.instrument_kind}.", fix="Choose an instrument of that kind.")
    if unfit := instrument.unfitness(call.now.date()):
        raise Conflict(f"{unfit}.", fix="Use calibrate_instrument, or another instrument.")
    number = f"RUN-{call.next_number('run')}"
    run = call.save(Run(number=number, method=method.code, instrument=instrument.code, analysts=[call.actor]))
    for analysis in members:
        call.require_status(call.get(Sample, analysis.sample), "received", to="test it")
        call.move(analysis, "in_run", run=number)
    return run


@app.operation("POST /runs/{run}/reagents")
def use_reagent(call: Call, run: Run, reagent: Reagent, amount: PositiveQuantity) -> Run:
    """Record that a run used an amount of an open, unexpired reagent, and take it off the stock."""
    work_on(call, run)
    return call.save(run, reagents=list(dict.fromkeys([*run.reagents, draw(call, reagent, amount).lot])))


@app.operation("POST /runs/{run}/curve")
def fit_curve(call: Call, run: Run, standards: Annotated[list[Standard], Field(min_length=3, max_length=20)]) -> Run:
    """Fit a run's linear calibration curve to three or more concentrations, before any result. r² must reach 0.995."""
    work_on(call, run)
    if any(analysis.result for analysis in run.analyses(call)):
        raise Conflict(f"{run.number} has results already.", fix="Reject the run, and start another.")
    xs, ys = [float(one.concentration) for one in standards], [float(one.signal) for one in standards]
    if len(set(xs)) < 3 or len(set(ys)) < 2:
        raise Invalid("These standards give no line.", fix="Give three concentrations whose signals differ.")
    slope, intercept = (round_quantity(Decimal(term)) for term in statistics.linear_regression(xs, ys))
    r_squared = round_quantity(Decimal(statistics.correlation(xs, ys) ** 2))
    if r_squared < _LEAST_R_SQUARED or not slope:
        raise Conflict(f"The fit has r² {r_squared} and slope {slope}.", fix="Prepare and measure the standards again.")
    highest = max(one.concentration for one in standards)
    return call.save(run, curve=Curve(slope=slope, intercept=intercept, r_squared=r_squared, highest_standard=highest))


@app.operation("POST /analyses/{analysis}/result")
def enter_result(
    call: Call,
    analysis: Analysis,
    reading: Quantity | None = None,
    signal: Quantity | None = None,
    dilution: PositiveQuantity = Decimal(1),
    change_reason: Line | None = None,
) -> Analysis:
    """Enter the result of an analysis in an open run: a reading, or a signal to be read off the run's curve.

    The result is the reading times the dilution, rounded, then judged against the specification. A reading below the
    LOQ is reported as less than LOQ times dilution; one above the range is refused. Changing it needs change_reason.
    """
    call.require_status(analysis, "in_run", to="enter its result")
    run, method = call.get(Run, analysis.run or ""), call.get(Method, analysis.method)
    work_on(call, run)
    if analysis.result and not change_reason:
        raise Invalid(f"{analysis.number} has a result.", fix="Give change_reason. The earlier result is kept.")
    if reading is not None and signal is None:
        reading = in_method_units(call, run, reading)
    elif reading is None and signal is not None and run.curve:
        reading = round_quantity((signal - run.curve.intercept) / run.curve.slope)
    else:
        raise Invalid("A result has one source.", fix="Give either reading or, after fit_curve, signal.")
    for top in (method.upper_limit, run.curve.highest_standard if run.curve else None):
        if top is not None and reading > top:
            raise Conflict(f"{reading} {method.unit} is above the range, {top}.", fix="Dilute it and measure again.")

    sample, loq = call.get(Sample, analysis.sample), round_quantity(method.loq * dilution)
    value = None if loq and reading < method.loq else round_quantity(reading * dilution, method.decimals)
    limit = call.first(SpecificationLimit, specification=sample.specification, method=method.code)
    result = Result(
        reading=reading,
        dilution=dilution,
        value=value,
        reported=f"<{loq}" if value is None else f"{value:.{method.decimals}f}",
        verdict=limit.judge(value, loq) if limit else None,
        qualifiers=_qualifiers(call, sample, method, call.get(Instrument, run.instrument)),
        entered_by=call.actor,
        entered_at=call.now,
        change_reason=change_reason,
    )
    return call.save(analysis, result=result)


@app.operation("POST /analyses/{analysis}/withdraw")
def withdraw_from_run(call: Call, analysis: Analysis) -> Analysis:
    """Take an analysis that has no result out of its open run. It is pending again."""
    call.require_status(analysis, "in_run", to="withdraw it")
    work_on(call, call.get(Run, analysis.run or ""))
    if analysis.result:
        raise Conflict(f"{analysis.number} has a result, which cannot be dropped.", fix="Complete or reject the run.")
    return call.move(analysis, "pending", run=None)


@app.operation("POST /runs/{run}/data_files")
def attach_data_file(call: Call, run: Run, file: Upload) -> DataFile:
    """Upload an instrument's raw data to an open run."""
    work_on(call, run)
    return call.save(DataFile(run=run.number, **file.file_fields()))


@app.operation("GET /data_files/{data_file}")
def download_data_file(call: Call, data_file: DataFile) -> Download:
    """Read the content of a run's raw data file."""
    return data_file.download()


def _qualifiers(call: Call, sample: Sample, method: Method, instrument: Instrument) -> list[Qualifier]:
    found: list[Qualifier] = []
    if method.holding_hours and call.now - sample.collected_at > timedelta(hours=method.holding_hours):
        found.append("holding_time")
    if method.max_receipt_c is not None and sample.received_c is not None and sample.received_c > method.max_receipt_c:
        found.append("received_warm")
    if instrument.unfitness(call.now.date()):
        found.append("uncalibrated")
    return found
