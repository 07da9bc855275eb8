"""Patients, staff, and what every entry in a chart shares. The entries are declared beside their operations."""

from datetime import date, timedelta
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field

from cle_services.kit import App, Call, Day, Email, Forbidden, Invalid, Line, Name, Record, Ref

app = App("clinic", "Clinical records: patients, appointments, notes, allergies, prescriptions, orders and referrals.")

Icd10 = Annotated[str, Field(pattern=r"^[A-Z][0-9][0-9A-Z](\.[0-9A-Z]{1,4})?$", examples=["E11.9"])]
PractitionerEmail = Annotated[str, Ref("practitioners"), Field(description="The practitioner's address.")]
Profession = Literal["physician", "resident", "nurse", "pharmacist"]
Sex = Literal["female", "male", "other", "unknown"]
PRESCRIBERS: tuple[Profession, ...] = ("physician", "resident")

EMERGENCY_ACCESS_LASTS = timedelta(hours=24)


@app.resource("practitioners", key="email")
class Practitioner(Record):
    """A clinician. Physicians and residents prescribe and order. Nobody does clinical work on a lapsed licence."""

    email: Email
    name: Name
    profession: Profession
    licence_expires_on: Day
    may_prescribe_controlled: bool = False


@app.resource("patients", key="mrn", indexes=["birth_date"], moves={"active": ["deceased", "merged"]})
class Patient(Record):
    """A patient has a medical record number such as MRN-7. A restricted chart is hidden outside its care_team."""

    mrn: str
    family_name: Name
    given_name: Name
    birth_date: Day
    sex: Sex
    phone: Name | None = None
    address: Line | None = None
    primary_practitioner: Annotated[str | None, Ref("practitioners")] = None
    allergies_reviewed_on: Day | None = None
    restricted: bool = False
    care_team: list[Email] = []
    status: Literal["active", "deceased", "merged"] = "active"
    died_on: Day | None = None
    merged_into: Annotated[str | None, Ref("patients")] = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old:
            call.require_status(old, "active", "deceased", to="change it")
        if old is None or (old.birth_date, old.died_on) != (self.birth_date, self.died_on):
            today = call.now.date()
            if not self.birth_date <= (self.died_on or today) <= today:
                raise Invalid("Birth and death must be in that order, and not in the future.", fix="Check the dates.")

    def is_visible(self, call: Call) -> bool:
        if not self.restricted or call.is_author or call.actor in (self.primary_practitioner, *self.care_team):
            return True
        grants = call.find(EmergencyAccess, patient=self.mrn, created_by=call.actor)
        return any(call.now < grant.created_at + EMERGENCY_ACCESS_LASTS for grant in grants)

    @property
    def name(self) -> str:
        return f"{self.given_name} {self.family_name}"

    def age(self, day: date) -> int:
        day = min(day, self.died_on or day)
        return day.year - self.birth_date.year - ((day.month, day.day) < (self.birth_date.month, self.birth_date.day))


@app.resource("emergency_accesses")
class EmergencyAccess(Record):
    """The audit trail of break_glass: who opened which restricted chart, when and why."""

    patient: Annotated[str, Ref("patients")]
    reason: Line


class Entry(Record):
    """Part of a patient's chart. It is hidden with the chart, and moves with it in a merge."""

    patient: Annotated[str, Ref("patients")]

    def is_visible(self, call: Call) -> bool:
        return call.get(Patient, self.patient).is_visible(call)

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            call.require_status(call.get(Patient, self.patient), "active", "deceased", to="add to its chart")


E = TypeVar("E", bound=Entry)


@app.resource("tasks", moves={"open": ["done"]})
class Task(Entry):
    """Something that a member of staff has to do for a patient. A critical result raises an urgent one."""

    title: Line
    assignee: Email
    due_on: Day | None = None
    urgent: bool = False
    status: Literal["open", "done"] = "open"
    outcome: Line | None = None


def visible(call: Call, model: type[E], **equal: object) -> list[E]:
    """For reports across patients, which must leave restricted charts out."""
    return [entry for entry in call.find(model, **equal) if entry.is_visible(call)]


def require_living(call: Call, mrn: str, to: str) -> Patient:
    patient = call.get(Patient, mrn)
    call.require_status(patient, "active", to=to)
    return patient


def require_clinician(call: Call, *professions: Profession, to: str) -> Practitioner:
    """The caller, who must hold a current licence, in one of these professions if any are named."""
    practitioner = call.first(Practitioner, email=call.actor)
    if practitioner is None or (professions and practitioner.profession not in professions):
        needed = " or ".join(professions) or "practitioner"
        raise Forbidden(f"It takes a {needed} to {to}, and you are not one.", fix="Ask one, with create_task.")
    if practitioner.licence_expires_on < call.now.date():
        raise Forbidden(
            f"Your licence lapsed on {practitioner.licence_expires_on}, so you cannot {to}.",
            fix="Have an admin record its renewal.",
        )
    return practitioner
