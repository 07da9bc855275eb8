"""The patient index and the staff list."""

from cle_services.apps.clinic.medications import Prescription
from cle_services.apps.clinic.orders import Order
from cle_services.apps.clinic.records import Entry, Patient, Practitioner, Sex, Task, app
from cle_services.apps.clinic.referrals import Referral
from cle_services.apps.clinic.scheduling import Appointment
from cle_services.kit import Call, Conflict, Day, Email, Invalid, Line, Name, group_by

_CREDENTIALS = ("name", "profession", "licence_expires_on", "may_prescribe_controlled")

app.offer(Practitioner).list(filters=["profession", "licence_expires_on"], search=["email", "name"]).create(
    "email", *_CREDENTIALS, role="admin"
).update(*_CREDENTIALS, role="admin")
app.offer(Patient).list(
    filters=["status", "birth_date", "primary_practitioner"],
    search=["mrn", "family_name", "given_name", "phone"],
    sort=["id", "family_name"],
).get().update("family_name", "given_name", "birth_date", "sex", "phone", "address", "primary_practitioner")
app.offer(Task).list(filters=["patient", "assignee", "status", "urgent", "due_on"], sort=["id", "due_on"])


@app.operation("POST /patients")
def register_patient(
    call: Call,
    family_name: Name,
    given_name: Name,
    birth_date: Day,
    sex: Sex = "unknown",
    phone: Name | None = None,
    address: Line | None = None,
    primary_practitioner: Practitioner | None = None,
    is_different_person: bool = False,
) -> Patient:
    """Register a new patient. A second with the same name and birth date is refused, unless is_different_person."""
    patient = Patient(
        mrn=f"MRN-{call.next_number('patient')}",
        family_name=family_name,
        given_name=given_name,
        birth_date=birth_date,
        sex=sex,
        phone=phone,
        address=address,
        primary_practitioner=primary_practitioner.email if primary_practitioner else None,
    )
    for other in call.find(Patient, birth_date=birth_date):
        if other.status != "merged" and other.name.casefold() == patient.name.casefold() and not is_different_person:
            raise Conflict(
                f"{other.mrn if other.is_visible(call) else 'A restricted chart'} has this name and birth date.",
                fix="Use that chart, or give is_different_person.",
                code="already_exists",
            )
    return call.save(patient)


@app.operation("GET /reports/duplicate-patients")
def find_duplicate_patients(call: Call) -> list[list[Patient]]:
    """Find charts that may be one person's: the same birth date, family name and first initial."""
    living = [patient for patient in call.find(Patient, status="active") if patient.is_visible(call)]
    groups = group_by(living, lambda one: (one.birth_date, one.family_name.casefold(), one.given_name[0].casefold()))
    return [group for group in groups.values() if len(group) > 1]


@app.operation("POST /patients/{patient}/merge", role="admin")
def merge_patients(call: Call, patient: Patient, duplicate: Patient) -> Patient:
    """Move a duplicate chart's entries into this patient's chart, for good. The birth dates must agree.

    Allergies then need a new review. If either chart was restricted, the result is.
    """
    if patient.mrn == duplicate.mrn or patient.birth_date != duplicate.birth_date:
        raise Invalid("A merge needs two charts with one birth date.", fix="Check that they are the same person.")
    call.require_status(patient, "active", to="merge into it")
    call.move(duplicate, "merged", merged_into=patient.mrn)
    for resource in app.resources.values():
        if issubclass(resource.model, Entry):
            for entry in call.find(resource.model, patient=duplicate.mrn):
                call.save(entry, patient=patient.mrn)
    return call.save(
        patient,
        allergies_reviewed_on=None,
        restricted=patient.restricted or duplicate.restricted,
        care_team=sorted({*patient.care_team, *duplicate.care_team}),
    )


@app.operation("POST /patients/{patient}/death")
def record_death(call: Call, patient: Patient, died_on: Day) -> Patient:
    """Record that a patient has died. This ends their bookings, prescriptions, uncollected orders and referrals."""
    call.move(patient, "deceased", died_on=died_on)
    endings: list[tuple[type[Entry], str, str]] = [
        (Appointment, "booked", "cancelled"),
        (Prescription, "active", "discontinued"),
        (Prescription, "on_hold", "discontinued"),
        (Order, "ordered", "cancelled"),
        (Referral, "sent", "cancelled"),
        (Referral, "accepted", "cancelled"),
    ]
    for model, status, ended in endings:
        for entry in call.find(model, patient=patient.mrn, status=status):
            call.move(entry, ended, status_reason="The patient has died.")
    return patient


@app.operation("POST /tasks")
def create_task(
    call: Call, patient: Patient, title: Line, assignee: Email, due_on: Day | None = None, urgent: bool = False
) -> Task:
    """Ask a member of staff to do something for a patient, such as to call back or to review a prescription."""
    return call.save(Task(patient=patient.mrn, title=title, assignee=assignee, due_on=due_on, urgent=urgent))


@app.operation("POST /tasks/{task}/complete")
def complete_task(call: Call, task: Task, outcome: Line) -> Task:
    """Mark a task as done, and say what came of it."""
    return call.move(task, "done", outcome=outcome)
