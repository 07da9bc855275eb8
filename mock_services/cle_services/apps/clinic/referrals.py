"""Referrals to specialists, followed until their report is back."""

from datetime import timedelta
from typing import Annotated, Literal

from cle_services.apps.clinic.history import Document
from cle_services.apps.clinic.records import (
    PRESCRIBERS,
    Entry,
    Icd10,
    Patient,
    Task,
    app,
    require_clinician,
    require_living,
)
from cle_services.kit import Call, Day, Invalid, Line, Name, Ref

Urgency = Literal["routine", "urgent"]
_DAYS_TO_BE_SEEN = {"routine": 90, "urgent": 14}


@app.resource(
    "referrals",
    key="number",
    moves={"sent": ["accepted", "declined", "cancelled"], "accepted": ["completed", "cancelled"]},
)
class Referral(Entry):
    """A request that a specialist see a patient by due_on, with a number such as REF-2."""

    number: str
    specialty: Name
    diagnosis: Icd10
    question: Line
    urgency: Urgency
    due_on: Day
    status: Literal["sent", "accepted", "declined", "completed", "cancelled"] = "sent"
    status_reason: Line | None = None
    report: Annotated[int | None, Ref("documents")] = None


app.offer(Referral).list(filters=["patient", "status", "specialty", "urgency", "due_on"], sort=["id", "due_on"])


@app.operation("POST /referrals")
def refer_patient(
    call: Call, patient: Patient, specialty: Name, diagnosis: Icd10, question: Line, urgency: Urgency = "routine"
) -> Referral:
    """Refer a patient to a specialty, as a physician or resident. It is due in 90 days, or in 14 if urgent."""
    require_clinician(call, *PRESCRIBERS, to="refer a patient")
    require_living(call, patient.mrn, to="make a referral")
    referral = Referral(
        number=f"REF-{call.next_number('referral')}",
        patient=patient.mrn,
        specialty=specialty,
        diagnosis=diagnosis,
        question=question,
        urgency=urgency,
        due_on=call.now.date() + timedelta(days=_DAYS_TO_BE_SEEN[urgency]),
    )
    return call.save(referral)


@app.operation("POST /referrals/{referral}/response")
def record_referral_response(call: Call, referral: Referral, accepted: bool, comment: Line | None = None) -> Referral:
    """Record whether the specialist accepted a referral. If not, the referrer gets a task to make another plan."""
    call.move(referral, "accepted" if accepted else "declined", status_reason=comment)
    if not accepted:
        title, urgent = f"{referral.number} to {referral.specialty} was declined", referral.urgency == "urgent"
        call.save(Task(patient=referral.patient, title=title, assignee=referral.created_by, urgent=urgent))
    return referral


@app.operation("POST /referrals/{referral}/complete")
def complete_referral(call: Call, referral: Referral, report: Document) -> Referral:
    """Close the loop on an accepted referral with the specialist's report, a document in the same chart."""
    if report.patient != referral.patient:
        raise Invalid("That document is in another patient's chart.", fix=f"Attach the report to {referral.patient}.")
    return call.move(referral, "completed", report=report.id)


@app.operation("POST /referrals/{referral}/cancel")
def cancel_referral(call: Call, referral: Referral, reason: Line) -> Referral:
    """Withdraw a referral that is no longer needed."""
    require_clinician(call, *PRESCRIBERS, to="cancel a referral")
    return call.move(referral, "cancelled", status_reason=reason)
