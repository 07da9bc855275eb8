"""Who may see a chart, and what may leave the clinic."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.clinic.encounters import Note
from cle_services.apps.clinic.history import Allergy, Problem
from cle_services.apps.clinic.immunisations import Immunisation
from cle_services.apps.clinic.medications import Prescription
from cle_services.apps.clinic.orders import Order
from cle_services.apps.clinic.records import EmergencyAccess, Entry, Patient, app, require_clinician
from cle_services.kit import Call, Conflict, Day, Email, Forbidden, Line, Name, Ref

Section = Literal["allergies", "problems", "prescriptions", "results", "immunisations", "notes"]
Sections = Annotated[list[Section], Field(min_length=1, max_length=6)]
Purpose = Literal["treatment", "insurance", "legal", "employment", "research"]

# What each section holds, and the statuses that are fit to send.
_SECTIONS: dict[Section, tuple[type[Entry], tuple[str, ...]]] = {
    "allergies": (Allergy, ("active",)),
    "problems": (Problem, ()),
    "prescriptions": (Prescription, ()),
    "results": (Order, ("resulted", "acknowledged")),
    "immunisations": (Immunisation, ()),
    "notes": (Note, ("signed",)),
}


@app.resource("consents", parent="patient", moves={"active": ["revoked"]})
class Consent(Entry):
    """A patient's authorisation to release sections of the chart to one recipient, until expires_on."""

    recipient: Name
    sections: Sections
    expires_on: Day
    status: Literal["active", "revoked"] = "active"


@app.resource("disclosures", parent="patient")
class Disclosure(Entry):
    """The account of what left the clinic: the ids of the records that were sent, by section."""

    recipient: Name
    purpose: Purpose
    consent: Annotated[int | None, Ref("consents")]
    records: dict[str, list[int]]


app.offer(Consent).list(filters=["status"]).create("recipient", "sections", "expires_on")
app.offer(Disclosure).list()
app.offer(EmergencyAccess).list(filters=["patient", "created_by"], role="admin")


@app.operation("POST /patients/{patient}/restriction", role="admin")
def restrict_chart(
    call: Call, patient: Patient, care_team: Annotated[list[Email], Field(max_length=50)], restricted: bool = True
) -> Patient:
    """Hide a patient's chart from all but a care team and the primary practitioner, or lift that restriction."""
    return call.save(patient, restricted=restricted, care_team=care_team)


@app.operation("POST /emergency_accesses")
def break_glass(call: Call, mrn: Name, reason: Line) -> Patient:
    """Open a restricted chart, which otherwise seems not to exist, for 24 hours in an emergency. This is audited."""
    require_clinician(call, to="break the glass")
    patient = call.get(Patient, mrn)
    if patient.is_visible(call):
        raise Conflict(f"You can see {patient.mrn} already.", fix="Nothing needs doing.")
    call.save(EmergencyAccess(patient=patient.mrn, reason=reason))
    return patient


@app.operation("POST /consents/{consent}/revoke")
def revoke_consent(call: Call, consent: Consent) -> Consent:
    """Record that the patient has withdrawn an authorisation to release records."""
    return call.move(consent, "revoked")


@app.operation("POST /patients/{patient}/disclosures")
def release_records(call: Call, patient: Patient, recipient: Name, purpose: Purpose, sections: Sections) -> Disclosure:
    """Send sections of a chart outside the clinic, and log the disclosure. Unsigned and retracted notes stay behind.

    It needs one current consent for this recipient and all these sections, except for the treatment of a patient whose
    chart is not restricted.
    """
    covering = [
        consent.id
        for consent in call.find(Consent, patient=patient.mrn, status="active")
        if consent.recipient.casefold() == recipient.casefold()
        and consent.expires_on >= call.now.date()
        and set(sections) <= set(consent.sections)
    ]
    if not covering and (purpose != "treatment" or patient.restricted):
        raise Forbidden(
            f"No current consent lets {recipient} have {', '.join(sections)}.",
            fix="Send only what list_consents covers, or get the patient's authorisation.",
        )
    records: dict[str, list[int]] = {}
    for section in sections:
        model, statuses = _SECTIONS[section]
        entries = call.find(model, patient=patient.mrn)
        records[section] = [entry.id for entry in entries if not statuses or vars(entry)["status"] in statuses]
    consent = covering[0] if covering else None
    return call.save(
        Disclosure(patient=patient.mrn, recipient=recipient, purpose=purpose, consent=consent, records=records)
    )
