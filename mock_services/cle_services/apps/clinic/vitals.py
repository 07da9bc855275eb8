"""Vital signs, and the early warning score that is worked out from them."""

from bisect import bisect_left
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.clinic.records import Entry, Patient, app, require_clinician, require_living
from cle_services.kit import Call, Conflict, Invalid, Line, PositiveQuantity, Quantity, Shape, round_quantity

US_UNITS = app.quirk("us_units", bool, "true if record_vitals reads weight, height and temperature as lb, in and °F")

Rate = Annotated[int, Field(ge=1, le=350)]
Saturation = Annotated[int, Field(ge=1, le=100)]
Reading = Annotated[PositiveQuantity, Field(le=2000)]

# NEWS2 (Royal College of Physicians, 2017), on its first SpO2 scale: the top of each band, and each band's points.
_BANDS = {
    "respiration": ([8, 11, 20, 24], [3, 1, 0, 2, 3]),
    "spo2": ([91, 93, 95], [3, 2, 1, 0]),
    "systolic": ([90, 100, 110, 219], [3, 2, 1, 0, 3]),
    "pulse": ([40, 50, 90, 110, 130], [3, 1, 0, 1, 2, 3]),
    "temperature_c": ([35, 36, 38, 39], [3, 1, 0, 1, 2]),
}
_YOUNGEST_SCORED = 16


@app.resource("vitals", parent="patient", moves={"final": ["entered_in_error"]})
class VitalSet(Entry):
    """Vital signs that were taken together. A wrong set is retracted, not edited."""

    systolic: Rate | None = None
    diastolic: Rate | None = None
    pulse: Rate | None = None
    respiration: Rate | None = None
    spo2: Saturation | None = None
    on_oxygen: bool = False
    alert: bool = True
    temperature_c: Annotated[Quantity, Field(ge=20, le=46)] | None = None
    weight_kg: Annotated[PositiveQuantity, Field(le=650)] | None = None
    height_cm: Annotated[Quantity, Field(ge=20, le=280)] | None = None
    bmi: Quantity | None = None
    status: Literal["final", "entered_in_error"] = "final"
    status_reason: Line | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        super().before_save(call, old)
        if (self.systolic or self.diastolic) and not (self.systolic or 0) > (self.diastolic or 0) > 0:
            raise Invalid("A blood pressure has a systolic above its diastolic.", fix="Give both, in that order.")
        if not any(getattr(self, name) for name in (*_BANDS, "weight_kg", "height_cm")):
            raise Invalid("Nothing was measured.", fix="Give at least one vital sign.")
        if self.weight_kg and self.height_cm:
            self.bmi = round_quantity(self.weight_kg / (self.height_cm / 100) ** 2, 1)


class EarlyWarning(Shape):
    points: dict[str, int]
    total: int
    risk: Literal["low", "low_medium", "medium", "high"]


app.offer(VitalSet).list(filters=["status", "created_at"], sort=["-id"])


def latest_weight(call: Call, mrn: str) -> Decimal | None:
    sets = sorted(call.find(VitalSet, patient=mrn, status="final"), key=lambda taken: taken.created_at)
    return next((taken.weight_kg for taken in reversed(sets) if taken.weight_kg), None)


@app.operation("POST /patients/{patient}/vitals")
def record_vitals(
    call: Call,
    patient: Patient,
    systolic: Rate | None = None,
    diastolic: Rate | None = None,
    pulse: Rate | None = None,
    respiration: Rate | None = None,
    spo2: Saturation | None = None,
    on_oxygen: bool = False,
    alert: bool = True,
    temperature: Reading | None = None,
    weight: Reading | None = None,
    height: Reading | None = None,
) -> VitalSet:
    """Chart a patient's vital signs. Impossible values are refused. Weight with height gives the BMI."""
    require_clinician(call, to="record vital signs")
    require_living(call, patient.mrn, to="record vital signs")
    if call.quirk(US_UNITS):
        temperature = temperature and (temperature - 32) * 5 / 9
        weight, height = weight and weight * Decimal("0.45359237"), height and height * Decimal("2.54")
    taken = VitalSet(
        patient=patient.mrn,
        systolic=systolic,
        diastolic=diastolic,
        pulse=pulse,
        respiration=respiration,
        spo2=spo2,
        on_oxygen=on_oxygen,
        alert=alert,
        temperature_c=None if temperature is None else round_quantity(temperature, 1),
        weight_kg=weight and round_quantity(weight, 2),
        height_cm=height and round_quantity(height, 1),
    )
    return call.save(taken)


@app.operation("POST /vitals/{vital_set}/retract")
def retract_vitals(call: Call, vital_set: VitalSet, reason: Line) -> VitalSet:
    """Mark a set of vital signs as entered in error. It stays in the chart, but no dose check uses it."""
    require_clinician(call, to="retract vital signs")
    return call.move(vital_set, "entered_in_error", status_reason=reason)


@app.operation("GET /vitals/{vital_set}/early-warning")
def score_early_warning(call: Call, vital_set: VitalSet) -> EarlyWarning:
    """Work out the NEWS2 early warning score (SpO2 scale 1) of a full set of vital signs, from the age of 16."""
    call.require_status(vital_set, "final", to="score it")
    if call.get(Patient, vital_set.patient).age(vital_set.created_at.date()) < _YOUNGEST_SCORED:
        raise Conflict("NEWS2 is not valid for children.", fix="Judge the signs against ranges for the age.")
    if missing := [name for name in _BANDS if getattr(vital_set, name) is None]:
        raise Conflict(f"The set lacks {', '.join(missing)}.", fix="Record a full set.")
    points = {name: scores[bisect_left(tops, getattr(vital_set, name))] for name, (tops, scores) in _BANDS.items()}
    points |= {"on_oxygen": 2 * vital_set.on_oxygen, "alert": 0 if vital_set.alert else 3}
    total = sum(points.values())
    if total >= 5:
        return EarlyWarning(points=points, total=total, risk="high" if total >= 7 else "medium")
    return EarlyWarning(points=points, total=total, risk="low_medium" if 3 in points.values() else "low")
