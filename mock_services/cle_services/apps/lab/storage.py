"""Fridges and freezers, what is in them, and their temperatures."""

from typing import Annotated, Self

from pydantic import Field

from cle_services.apps.lab.nonconformances import doubt
from cle_services.apps.lab.records import Analysis, Celsius, Sample, app
from cle_services.apps.lab.samples import require_in_hand
from cle_services.kit import Call, Code, Conflict, Invalid, Record, Ref


@app.resource("storage_units", key="code")
class StorageUnit(Record):
    """A fridge, freezer or shelf. It takes no samples while it is full, or its last reading is out of range."""

    code: Code
    min_c: Celsius
    max_c: Celsius
    capacity: Annotated[int, Field(ge=1, le=100_000)] = 100
    in_range: bool = True

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.min_c > self.max_c:
            raise Invalid("min_c is above max_c.", fix="Swap them.")


@app.resource("temperatures", parent="storage_unit")
class Temperature(Record):
    """A reading in a storage unit's log."""

    storage_unit: Annotated[str, Ref("storage_units")]
    celsius: Celsius
    in_range: bool
    nonconformance: Annotated[str | None, Ref("nonconformances")] = None


app.offer(StorageUnit).list(filters=["in_range"]).create("code", "min_c", "max_c", "capacity")
app.offer(Temperature).list(filters=["in_range", "created_at"])


@app.operation("POST /samples/{sample}/store")
def store_sample(call: Call, sample: Sample, storage_unit: StorageUnit) -> Sample:
    """Put a sample that you hold into a storage unit that has room and is at its temperature."""
    require_in_hand(call, sample)
    if not storage_unit.in_range:
        raise Conflict(f"{storage_unit.code} is out of its temperature range.", fix="Use another unit.")
    if call.count(Sample, storage_unit=storage_unit.code) >= storage_unit.capacity:
        raise Conflict(f"{storage_unit.code} is full.", fix="Use another unit, or dispose of finished samples.")
    return call.save(sample, storage_unit=storage_unit.code, custodian=None)


@app.operation("POST /samples/{sample}/check-out")
def check_out_sample(call: Call, sample: Sample) -> Sample:
    """Take a sample out of storage and into your custody."""
    if sample.storage_unit is None:
        raise Conflict(f"{sample.number} is not in storage ({sample.whereabouts}).", fix="See list_custody_events.")
    return call.save(sample, storage_unit=None, custodian=call.actor)


@app.operation("POST /storage_units/{storage_unit}/temperatures")
def log_temperature(call: Call, storage_unit: StorageUnit, celsius: Celsius) -> Temperature:
    """Log a storage unit's temperature. An excursion opens a nonconformance on its samples' unmeasured analyses."""
    in_range = storage_unit.min_c <= celsius <= storage_unit.max_c
    reading = Temperature(storage_unit=storage_unit.code, celsius=celsius, in_range=in_range)
    if storage_unit.in_range and not in_range:
        exposed = [
            analysis
            for sample in call.find(Sample, storage_unit=storage_unit.code)
            for analysis in call.find(Analysis, sample=sample.number)
            if analysis.result is None and analysis.status != "cancelled"
        ]
        reading.nonconformance = doubt(call, "temperature", f"{storage_unit.code} read {celsius} °C", exposed).number
    call.save(storage_unit, in_range=in_range)
    return call.save(reading)
