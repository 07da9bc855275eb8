"""Counters of use, and gauges of condition."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.maintenance.planning import request_work
from cle_services.apps.maintenance.records import Asset, AssetTag, app
from cle_services.kit import ZERO, Call, Code, Conflict, Invalid, Name, NonNegativeQuantity, Quantity, Record, Ref


@app.resource("meters", key="code")
class Meter(Record):
    """A counter (hours, km, cycles) never goes back. A gauge (vibration, pressure) may have alarm limits."""

    code: Code
    asset: AssetTag
    kind: Literal["counter", "gauge"]
    unit: Name
    alarm_low: Quantity | None = None
    alarm_high: Quantity | None = None
    shows: Quantity | None = Field(default=None, description="The last reading.")
    lifetime: NonNegativeQuantity = Field(default=ZERO, description="A counter's total, across replacements.")
    in_alarm: bool = False


@app.resource("readings", parent="meter")
class Reading(Record):
    """What a meter showed."""

    meter: Annotated[str, Ref("meters")]
    value: Quantity
    work_request: Annotated[str | None, Ref("work_requests")] = None


app.offer(Meter).list(filters=["asset", "kind", "in_alarm"]).create(
    "code", "asset", "kind", "unit", "alarm_low", "alarm_high"
).update("alarm_low", "alarm_high")
app.offer(Reading).list(filters=["created_at"], sort=["-id"])


@app.operation("POST /meters/{meter}/readings")
def record_reading(call: Call, meter: Meter, value: Quantity) -> Reading:
    """Record what a meter shows. On first passing an alarm limit, it raises a work request of high priority."""
    asset, reading = call.get(Asset, meter.asset), Reading(meter=meter.code, value=value)
    call.require_status(asset, "operating", "down", to="read its meters")
    used = value - (meter.shows or 0) if meter.kind == "counter" else ZERO
    if used < 0:
        raise Conflict(
            f"{meter.code} showed {meter.shows or 0}, and a counter cannot go back.",
            fix="Check the figure. If the last one was wrong, use correct_reading; for a new meter, replace_meter.",
        )
    too_low = meter.alarm_low is not None and value < meter.alarm_low
    in_alarm = too_low or (meter.alarm_high is not None and value > meter.alarm_high)
    if in_alarm and not meter.in_alarm:
        reading.work_request = request_work(call, asset, f"{meter.code} reads {value} {meter.unit}", "high").number
    call.save(meter, shows=value, lifetime=meter.lifetime + used, in_alarm=in_alarm)
    return call.save(reading)


@app.operation("POST /meters/{meter}/correction")
def correct_reading(call: Call, meter: Meter, value: NonNegativeQuantity) -> Meter:
    """Put right a counter's last reading, which was mistyped. Its lifetime total follows."""
    readings = call.find(Reading, meter=meter.code)
    if meter.kind != "counter" or not readings or readings[-1].value != meter.shows:
        raise Conflict("Only the last reading of a counter still in place is corrected.", fix="Use record_reading.")
    if len(readings) > 1 and value < readings[-2].value <= readings[-1].value:
        raise Invalid(f"The reading before was {readings[-2].value}.", fix="Give at least that.")
    call.save(meter, shows=value, lifetime=meter.lifetime + value - readings[-1].value)
    call.save(readings[-1], value=value)
    return meter


@app.operation("POST /meters/{meter}/replacement")
def replace_meter(call: Call, meter: Meter, starts_at: NonNegativeQuantity = ZERO) -> Meter:
    """Record that a counter was replaced or rolled over. Its lifetime total, and so its schedules, carry on."""
    if meter.kind != "counter":
        raise Conflict(f"{meter.code} is a gauge, and has no total.", fix="Use record_reading.")
    return call.save(meter, shows=starts_at)
