"""Vaccines, and the doses that are given and due."""

from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from cle_services.apps.clinic.history import allergies_to, require_no_allergy
from cle_services.apps.clinic.records import Entry, Patient, app, require_clinician, require_living
from cle_services.kit import Call, Code, Conflict, Day, Invalid, Name, Record, Ref, Shape, add_months


@app.resource("vaccines", key="code")
class Vaccine(Record):
    """A vaccine and its schedule: a number of doses, from a least age, at least interval_days apart."""

    code: Code
    name: Name
    substances: Annotated[list[Name], Field(max_length=20)] = []
    min_age_months: Annotated[int, Field(ge=0, le=1200)] = 0
    doses: Annotated[int, Field(ge=1, le=100)] = 1
    interval_days: Annotated[int, Field(ge=1, le=7300)] = 28


@app.resource("immunisations", parent="patient")
class Immunisation(Entry):
    """A dose of a vaccine. One with no lot was given elsewhere."""

    vaccine: Annotated[str, Ref("vaccines")]
    given_on: Day
    lot: Name | None = None


class Due(Shape):
    vaccine: str
    dose_number: int
    due_on: date
    is_due: bool
    contraindicated: bool


app.offer(Vaccine).list().create("code", "name", "substances", "min_age_months", "doses", "interval_days", role="admin")
app.offer(Immunisation).list(filters=["vaccine"], sort=["given_on"])


@app.operation("GET /patients/{patient}/immunisation-forecast")
def forecast_immunisations(call: Call, patient: Patient) -> list[Due]:
    """Show the next dose of each vaccine series that a patient has not finished, and from when it can be given."""
    forecast = [due for vaccine in call.find(Vaccine) if (due := _next_dose(call, patient, vaccine))]
    return sorted(forecast, key=lambda due: due.due_on)


@app.operation("POST /patients/{patient}/immunisations")
def give_vaccine(call: Call, patient: Patient, vaccine: Vaccine, lot: Name, lot_expires_on: Day) -> Immunisation:
    """Record a vaccination given today. An allergy, an expired lot, a finished series or too early a dose blocks it."""
    require_clinician(call, to="give a vaccine")
    require_living(call, patient.mrn, to="give a vaccine")
    require_no_allergy(call, patient.mrn, [vaccine.name, *vaccine.substances])
    if lot_expires_on < call.now.date():
        raise Conflict(f"The lot {lot} has expired.", fix="Use another lot.")
    due = _next_dose(call, patient, vaccine)
    if due is None:
        raise Conflict(f"{patient.mrn} has had every dose of {vaccine.name}.", fix="Do not give it.")
    if not due.is_due:
        raise Conflict(f"It is too early for dose {due.dose_number}.", fix=f"Wait until {due.due_on}.")
    return call.save(Immunisation(patient=patient.mrn, vaccine=vaccine.code, given_on=call.now.date(), lot=lot))


@app.operation("POST /patients/{patient}/past-immunisations")
def add_past_immunisation(call: Call, patient: Patient, vaccine: Vaccine, given_on: Day) -> Immunisation:
    """Enter a dose of a vaccine that was given elsewhere, so that it counts toward the series."""
    if not patient.birth_date <= given_on <= call.now.date():
        raise Invalid("given_on is before the birth, or in the future.", fix="Check the date.")
    if call.first(Immunisation, patient=patient.mrn, vaccine=vaccine.code, given_on=given_on):
        raise Conflict("This dose is in the chart already.", fix="Nothing needs doing.", code="already_exists")
    return call.save(Immunisation(patient=patient.mrn, vaccine=vaccine.code, given_on=given_on))


def _next_dose(call: Call, patient: Patient, vaccine: Vaccine) -> Due | None:
    # A set, because merged charts may both have had the same dose.
    given = {dose.given_on for dose in call.find(Immunisation, patient=patient.mrn, vaccine=vaccine.code)}
    if len(given) >= vaccine.doses:
        return None
    old_enough = add_months(patient.birth_date, vaccine.min_age_months)
    due_on = max([old_enough, *(day + timedelta(days=vaccine.interval_days) for day in given)])
    return Due(
        vaccine=vaccine.code,
        dose_number=len(given) + 1,
        due_on=due_on,
        is_due=due_on <= call.now.date(),
        contraindicated=bool(allergies_to(call, patient.mrn, [vaccine.name, *vaccine.substances])),
    )
