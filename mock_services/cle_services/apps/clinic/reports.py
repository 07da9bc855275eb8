"""Views of a chart, and lists across charts. Each leaves out the charts that the caller may not see."""

from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from cle_services.apps.clinic.encounters import Encounter, Note, deficiencies
from cle_services.apps.clinic.history import Allergy, Problem
from cle_services.apps.clinic.medications import Prescription, current_prescriptions
from cle_services.apps.clinic.orders import Investigation, Order
from cle_services.apps.clinic.records import Icd10, Patient, Practitioner, Task, app, visible
from cle_services.apps.clinic.referrals import Referral
from cle_services.apps.clinic.scheduling import Appointment
from cle_services.apps.clinic.vitals import VitalSet
from cle_services.kit import Call, Day, Shape, group_by


class Summary(Shape):
    patient: Patient
    age: int
    allergies: list[Allergy]
    problems: list[Problem]
    medications: list[Prescription]
    latest_vitals: VitalSet | None
    open_orders: list[Order]
    next_appointment: Appointment | None


class Inbox(Shape):
    results: list[str] = Field(description="Their orders with results to acknowledge, critical ones first.")
    drafts: list[int]
    to_cosign: list[int]
    tasks: list[Task]
    overdue_referrals: list[str]


class Incomplete(Shape):
    encounter: str
    practitioner: str
    days_open: int
    lacking: list[str]


class Recall(Shape):
    patient: str
    name: str
    last_collected_on: date | None


class Attendance(Shape):
    practitioner: str
    attended: int
    no_shows: int
    cancelled: int


@app.operation("GET /patients/{patient}/summary")
def summarise_chart(call: Call, patient: Patient) -> Summary:
    """Show a chart at a glance: active allergies, problems and medications, last vitals, open orders, next visit."""
    mrn = patient.mrn
    vitals = reversed(call.find(VitalSet, patient=mrn, status="final"))
    coming = [one for one in call.find(Appointment, patient=mrn, status="booked") if one.starts_at >= call.now]
    return Summary(
        patient=patient,
        age=patient.age(call.now.date()),
        allergies=call.find(Allergy, patient=mrn, status="active"),
        problems=call.find(Problem, patient=mrn, status="active"),
        medications=current_prescriptions(call, mrn),
        latest_vitals=max(vitals, key=lambda taken: taken.created_at, default=None),
        open_orders=[one for one in call.find(Order, patient=mrn) if one.status not in ("acknowledged", "cancelled")],
        next_appointment=min(coming, key=lambda one: one.starts_at, default=None),
    )


@app.operation("GET /practitioners/{practitioner}/inbox")
def show_inbox(call: Call, practitioner: Practitioner) -> Inbox:
    """Show what awaits a practitioner: results to acknowledge, notes to sign or cosign, tasks, overdue referrals."""
    email = practitioner.email
    results = visible(call, Order, created_by=email, status="resulted")
    results.sort(key=lambda order: not (order.result and order.result.flag == "critical"))
    referrals = [one for one in visible(call, Referral, created_by=email) if one.status in ("sent", "accepted")]
    supervises = practitioner.profession == "physician"
    return Inbox(
        results=[order.number for order in results],
        drafts=[note.id for note in visible(call, Note, created_by=email, status="draft")],
        to_cosign=[note.id for note in visible(call, Note, status="awaiting_cosign") if supervises],
        tasks=sorted(visible(call, Task, assignee=email, status="open"), key=lambda task: not task.urgent),
        overdue_referrals=[one.number for one in referrals if one.due_on < call.now.date()],
    )


@app.operation("GET /reports/incomplete-encounters")
def report_incomplete_encounters(call: Call) -> list[Incomplete]:
    """Report chart deficiencies: each open encounter, and the notes, signatures or diagnoses that it lacks."""
    return [
        Incomplete(
            encounter=encounter.number,
            practitioner=encounter.practitioner,
            days_open=(call.now - encounter.created_at).days,
            lacking=deficiencies(call, encounter),
        )
        for encounter in visible(call, Encounter, status="open")
    ]


@app.operation("GET /reports/recalls")
def report_recalls(
    call: Call, condition: Icd10, investigation: Investigation, days: Annotated[int, Field(ge=1, le=3650)] = 365
) -> list[Recall]:
    """Report care gaps: living patients with an active problem under a code, but no result of a test in some days.

    A short code such as E11 covers all codes that start with it.
    """
    problems = [problem for problem in visible(call, Problem, status="active") if problem.code.startswith(condition)]
    rows = []
    for mrn in group_by(problems, lambda problem: problem.patient):
        patient, orders = call.get(Patient, mrn), call.find(Order, patient=mrn, investigation=investigation.code)
        last = max((one.collected_at.date() for one in orders if one.result and one.collected_at), default=None)
        if patient.status == "active" and (last is None or last < call.now.date() - timedelta(days=days)):
            rows.append(Recall(patient=mrn, name=patient.name, last_collected_on=last))
    return rows


@app.operation("GET /reports/attendance")
def report_attendance(call: Call, since: Day, before: Day) -> list[Attendance]:
    """Report how many of each practitioner's appointments in a period were attended, missed or cancelled."""
    within = [one for one in visible(call, Appointment) if since <= one.starts_at.date() < before]
    rows = []
    for email, appointments in group_by(within, lambda one: one.practitioner).items():
        count = [one.status for one in appointments].count
        rows.append(
            Attendance(
                practitioner=email, attended=count("arrived"), no_shows=count("no_show"), cancelled=count("cancelled")
            )
        )
    return rows
