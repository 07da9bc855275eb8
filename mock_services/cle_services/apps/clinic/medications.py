"""Prescribing, dispensing and giving drugs, with the safety checks on each."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from math import ceil
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.clinic.formulary import Drug, Interaction
from cle_services.apps.clinic.history import allergies_to, require_no_allergy
from cle_services.apps.clinic.records import PRESCRIBERS, Entry, Patient, app, require_clinician, require_living
from cle_services.apps.clinic.vitals import latest_weight
from cle_services.kit import Call, Conflict, Day, Forbidden, Invalid, Line, PositiveQuantity, Ref, Shape, round_quantity

Days = Annotated[int, Field(ge=1, le=365)]
MAX_DAYS_SUPPLY = app.quirk("max_days_supply", Days, "the most days that one fill of a prescription may cover")

Route = Literal["oral", "sublingual", "inhaled", "topical", "subcutaneous", "intramuscular", "intravenous", "rectal"]
TimesADay = Annotated[int, Field(ge=1, le=24)]
Refills = Annotated[int, Field(ge=0, le=11)]
Level = Literal["blocks", "needs_override", "informs"]
_LEVELS: dict[str, Level] = {"contraindicated": "blocks", "major": "needs_override", "minor": "informs"}
_MOST_CONTROLLED_DAYS = 30
_SHARE_USED_BEFORE_A_REFILL = 0.75


@app.resource(
    "prescriptions",
    key="number",
    moves={"active": ["on_hold", "discontinued"], "on_hold": ["active", "discontinued"]},
)
class Prescription(Entry):
    """A medication order, with a number such as RX-4. It is never edited, and lapses after ends_on."""

    number: str
    drug: Annotated[str, Ref("drugs")]
    dose: PositiveQuantity
    times_a_day: TimesADay
    route: Route
    days: Days = Field(description="The days that one fill covers.")
    refills: Refills
    ends_on: Day
    instructions: Line | None = None
    override_reason: Line | None = None
    filled_on: list[Day] = []
    status: Literal["active", "on_hold", "discontinued"] = "active"
    status_reason: Line | None = None

    def is_current(self, day: date) -> bool:
        return self.status != "discontinued" and day <= self.ends_on


@app.resource("administrations", parent="prescription")
class Administration(Entry):
    """A dose that was given in the clinic."""

    prescription: Annotated[str, Ref("prescriptions")]
    dose: PositiveQuantity


class Alert(Shape):
    kind: Literal["allergy", "interaction", "duplicate", "dose"]
    level: Level
    detail: str


app.offer(Prescription).list(filters=["patient", "drug", "status", "created_by", "ends_on"]).get()
app.offer(Administration).list()


def current_prescriptions(call: Call, mrn: str) -> list[Prescription]:
    return [one for one in call.find(Prescription, patient=mrn) if one.is_current(call.now.date())]


@app.operation("GET /patients/{patient}/prescription-check")
def check_prescription(
    call: Call, patient: Patient, drug: Drug, dose: PositiveQuantity, times_a_day: TimesADay
) -> list[Alert]:
    """Show the alerts that a prescription would raise: allergies, interactions, duplicates and daily dose limits."""
    return list(_alerts(call, patient, drug, dose * times_a_day))


@app.operation("GET /patients/{patient}/medication-review")
def review_medications(call: Call, patient: Patient) -> dict[str, list[Alert]]:
    """Check each of a patient's current prescriptions against today's chart, as after a new allergy or weight."""
    return {one.number: _alerts_on(call, one) for one in current_prescriptions(call, patient.mrn)}


@app.operation("POST /prescriptions")
def prescribe_drug(
    call: Call,
    patient: Patient,
    drug: Drug,
    dose: PositiveQuantity,
    times_a_day: TimesADay,
    days: Days,
    route: Route = "oral",
    refills: Refills = 0,
    instructions: Line | None = None,
    override_reason: Line | None = None,
) -> Prescription:
    """Prescribe a drug, as a physician or resident. dose is in the drug's unit. Allergies must have been reviewed.

    An allergy, a contraindication, a duplicate or an overdose blocks it; a major interaction needs override_reason.
    A controlled drug needs a prescriber who may prescribe it, and gets at most 30 days and no refills.
    """
    prescriber = require_clinician(call, *PRESCRIBERS, to="prescribe")
    require_living(call, patient.mrn, to="prescribe")
    if drug.controlled and not prescriber.may_prescribe_controlled:
        raise Forbidden(f"{drug.name} is controlled, and you may not prescribe it.", fix="Ask a prescriber who may.")
    if drug.controlled and (refills or days > _MOST_CONTROLLED_DAYS):
        raise Invalid(f"{drug.name} is controlled.", fix=f"Give at most {_MOST_CONTROLLED_DAYS} days, and no refills.")
    if days > (most := call.quirk(MAX_DAYS_SUPPLY) or days):
        raise Invalid(f"A fill covers at most {most} days here.", fix="Give fewer days, and refills.", code="policy")
    _require_safe(check_prescription(call, patient, drug, dose, times_a_day), override_reason)
    prescription = Prescription(
        number=f"RX-{call.next_number('prescription')}",
        patient=patient.mrn,
        drug=drug.code,
        dose=dose,
        times_a_day=times_a_day,
        route=route,
        days=days,
        refills=refills,
        ends_on=call.now.date() + timedelta(days=days * (refills + 1) - 1),
        instructions=instructions,
        override_reason=override_reason,
    )
    return call.save(prescription)


@app.operation("POST /prescriptions/{prescription}/renew")
def renew_prescription(
    call: Call, prescription: Prescription, dose: PositiveQuantity | None = None, override_reason: Line | None = None
) -> Prescription:
    """Replace an active or lapsed prescription with a new one from today, perhaps at another dose. All checks rerun."""
    call.require_status(prescription, "active", to="renew it")
    call.move(prescription, "discontinued", status_reason="Renewed.")
    patient, drug = call.get(Patient, prescription.patient), call.get(Drug, prescription.drug)
    kept = prescription.model_dump(include={"times_a_day", "days", "route", "refills", "instructions"})
    return prescribe_drug(call, patient, drug, dose or prescription.dose, override_reason=override_reason, **kept)


@app.operation("POST /prescriptions/{prescription}/hold")
def hold_prescription(call: Call, prescription: Prescription, reason: Line) -> Prescription:
    """Pause a prescription, so that it is neither dispensed nor given. Any practitioner may."""
    require_clinician(call, to="hold a prescription")
    return call.move(prescription, "on_hold", status_reason=reason)


@app.operation("POST /prescriptions/{prescription}/resume")
def resume_prescription(call: Call, prescription: Prescription, override_reason: Line | None = None) -> Prescription:
    """Restart a held prescription, as a physician or resident. The safety checks run again."""
    require_clinician(call, *PRESCRIBERS, to="resume a prescription")
    override_reason = override_reason or prescription.override_reason
    call.move(prescription, "active", status_reason=None, override_reason=override_reason)
    _require_safe(_alerts_on(call, prescription), override_reason)
    return prescription


@app.operation("POST /prescriptions/{prescription}/discontinue")
def discontinue_prescription(call: Call, prescription: Prescription, reason: Line) -> Prescription:
    """Stop a prescription for good, as a physician or resident."""
    require_clinician(call, *PRESCRIBERS, to="discontinue a prescription")
    return call.move(prescription, "discontinued", status_reason=reason)


@app.operation("POST /prescriptions/{prescription}/dispense")
def dispense_prescription(call: Call, prescription: Prescription) -> Prescription:
    """As a pharmacist, record a prescription's first fill or a refill. Three quarters of the last must be used up."""
    require_clinician(call, "pharmacist", to="dispense")
    _require_usable(call, prescription, to="dispense it")
    if len(prescription.filled_on) > prescription.refills:
        raise Conflict(f"{prescription.number} has no refills left.", fix="Have a prescriber renew it.")
    if prescription.filled_on:
        earliest = prescription.filled_on[-1] + timedelta(days=ceil(prescription.days * _SHARE_USED_BEFORE_A_REFILL))
        if call.now.date() < earliest:
            raise Conflict("It is too soon for a refill.", fix=f"Wait until {earliest}.")
    return call.save(prescription, filled_on=[*prescription.filled_on, call.now.date()])


@app.operation("POST /prescriptions/{prescription}/administrations")
def administer_dose(call: Call, prescription: Prescription) -> Administration:
    """Record that you gave one dose of a prescription. No more than times_a_day are given in any 24 hours."""
    require_clinician(call, "nurse", *PRESCRIBERS, to="give a dose")
    _require_usable(call, prescription, to="give a dose")
    given = call.find(Administration, prescription=prescription.number)
    if sum(dose.created_at > call.now - timedelta(days=1) for dose in given) >= prescription.times_a_day:
        raise Conflict(f"All doses of {prescription.number} for these 24 hours are given.", fix="Wait for the next.")
    return call.save(
        Administration(patient=prescription.patient, prescription=prescription.number, dose=prescription.dose)
    )


def _require_usable(call: Call, prescription: Prescription, to: str) -> None:
    call.require_status(prescription, "active", to=to)
    if not prescription.is_current(call.now.date()):
        raise Conflict(f"{prescription.number} lapsed after {prescription.ends_on}.", fix="Have a prescriber renew it.")
    # The allergy may have come to light since it was prescribed.
    require_no_allergy(call, prescription.patient, call.get(Drug, prescription.drug).names)


def _require_safe(alerts: list[Alert], override_reason: str | None) -> None:
    if blocking := [alert.detail for alert in alerts if alert.level == "blocks"]:
        raise Conflict(f"This is blocked: {'; '.join(blocking)}.", fix="No override helps. Mend that, or change drug.")
    if not override_reason and (warnings := [alert.detail for alert in alerts if alert.level == "needs_override"]):
        raise Conflict(f"Major interaction: {'; '.join(warnings)}.", fix="Change drug, or give override_reason.")


def _alerts_on(call: Call, prescription: Prescription) -> list[Alert]:
    patient, drug = call.get(Patient, prescription.patient), call.get(Drug, prescription.drug)
    return list(_alerts(call, patient, drug, prescription.dose * prescription.times_a_day, prescription.number))


def _alerts(call: Call, patient: Patient, drug: Drug, daily: Decimal, itself: str | None = None) -> Iterator[Alert]:
    if patient.allergies_reviewed_on is None:
        yield Alert(kind="allergy", level="blocks", detail="allergies are not reviewed (review_allergies)")
    for allergy in allergies_to(call, patient.mrn, drug.names):
        yield Alert(kind="allergy", level="blocks", detail=f"allergic to {allergy.substance} ({allergy.reaction})")
    for other in current_prescriptions(call, patient.mrn):
        if other.number != itself:
            yield from _clashes(call, drug, other)
    limits = [drug.max_daily_dose] if drug.max_daily_dose else []
    if drug.max_daily_dose_per_kg:
        if weight := latest_weight(call, patient.mrn):
            limits.append(drug.max_daily_dose_per_kg * weight)
        else:
            yield Alert(kind="dose", level="blocks", detail="the dose depends on a weight (record_vitals)")
    if limits and daily > min(limits):
        detail = f"{round_quantity(daily)} {drug.unit} a day is above the limit of {round_quantity(min(limits))}"
        yield Alert(kind="dose", level="blocks", detail=detail)


def _clashes(call: Call, drug: Drug, other: Prescription) -> Iterator[Alert]:
    taken = call.get(Drug, other.drug)
    if taken.code == drug.code:
        yield Alert(kind="duplicate", level="blocks", detail=f"{other.number} is for this drug (renew_prescription)")
        return
    if shared := sorted(set(drug.names) & set(taken.names)):
        yield Alert(kind="duplicate", level="informs", detail=f"{other.number} also has {', '.join(shared)}")
    for interaction in call.find(Interaction):
        if interaction.is_between(drug, taken):
            detail = f"with {taken.name} ({other.number}): {interaction.effect}"
            yield Alert(kind="interaction", level=_LEVELS[interaction.severity], detail=detail)
