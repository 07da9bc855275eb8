"""Instruments and their calibration."""

from datetime import date, timedelta
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.lab.nonconformances import doubt
from cle_services.apps.lab.reagents import Reagent, require_usable
from cle_services.apps.lab.records import Days, Run, app
from cle_services.kit import (
    Call,
    Code,
    Day,
    Line,
    Name,
    NonNegativeQuantity,
    PositiveQuantity,
    Quantity,
    Record,
    Ref,
    Shape,
)


@app.resource("instruments", key="code", moves={"in_service": ["out_of_service"], "out_of_service": ["in_service"]})
class Instrument(Record):
    """An instrument is fit for use while it is in service and calibrated. A new one needs a first calibration."""

    code: Code
    kind: Name
    calibration_days: Days = Field(description="How long a calibration lasts.")
    tolerance_percent: NonNegativeQuantity = Field(description="The most error that passes, at any point.")
    calibrated_until: Day | None = None
    status: Literal["in_service", "out_of_service"] = "in_service"
    status_reason: Line | None = None

    def unfitness(self, day: date) -> str | None:
        if self.status != "in_service":
            return f"{self.code} is out of service"
        if self.calibrated_until is None or self.calibrated_until < day:
            return f"{self.code} has no current calibration"
        return None


class CheckPoint(Shape):
    nominal: PositiveQuantity
    measured: Quantity


@app.resource("calibrations", parent="instrument")
class Calibration(Record):
    """A comparison of an instrument with a reference standard. It cannot be changed."""

    instrument: Annotated[str, Ref("instruments")]
    standard: Annotated[str, Ref("reagents")]
    points: list[CheckPoint]
    passed: bool
    nonconformance: Annotated[str | None, Ref("nonconformances")] = None


app.offer(Instrument).list(filters=["kind", "status", "calibrated_until"]).create(
    "code", "kind", "calibration_days", "tolerance_percent", role="admin"
)
app.offer(Calibration).list(filters=["passed"])


@app.operation("POST /instruments/{instrument}/calibrations")
def calibrate_instrument(
    call: Call,
    instrument: Instrument,
    standard: Reagent,
    points: Annotated[list[CheckPoint], Field(min_length=1, max_length=20)],
) -> Calibration:
    """Record a calibration against an open, unexpired standard. It passes if every point is within tolerance.

    A pass puts the instrument in service for calibration_days. A failure takes it out of service, and opens a
    nonconformance on every result that it gave since its last calibration.
    """
    require_usable(call, standard)
    passed = all(abs(one.measured - one.nominal) * 100 <= one.nominal * instrument.tolerance_percent for one in points)
    calibration = Calibration(instrument=instrument.code, standard=standard.lot, points=points, passed=passed)
    if passed:
        until = call.now.date() + timedelta(days=instrument.calibration_days)
        call.save(instrument, status="in_service", status_reason=None, calibrated_until=until)
        return call.save(calibration)
    call.save(instrument, status="out_of_service", status_reason="It failed its calibration.", calibrated_until=None)
    earlier = call.find(Calibration, instrument=instrument.code)
    if earlier and earlier[-1].passed:
        suspect = [
            analysis
            for run in call.find(Run, instrument=instrument.code)
            for analysis in run.analyses(call)
            if analysis.result and analysis.result.entered_at >= earlier[-1].created_at
        ]
        calibration.nonconformance = doubt(call, "calibration", f"{instrument.code} failed calibration", suspect).number
    return call.save(calibration)


@app.operation("POST /instruments/{instrument}/out-of-service")
def take_out_of_service(call: Call, instrument: Instrument, reason: Line) -> Instrument:
    """Tag an instrument out for a fault, repair or move. Only a passed calibration brings it back."""
    return call.move(instrument, "out_of_service", status_reason=reason, calibrated_until=None)
