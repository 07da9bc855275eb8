"""Allergies, the problem list and documents from elsewhere."""

from typing import Literal, Self

from pydantic import Field

from cle_services.apps.clinic.records import Entry, Icd10, Patient, app, require_clinician
from cle_services.kit import Call, Conflict, Day, Download, File, Line, Name, Upload


@app.resource("allergies", parent="patient", moves={"active": ["refuted"]})
class Allergy(Entry):
    """An active allergy blocks every drug and vaccine that has its substance. It is never deleted, only refuted."""

    substance: Name = Field(description="An ingredient or a class, as in the formulary; or a food or material.")
    reaction: Line
    severity: Literal["mild", "moderate", "severe"]
    status: Literal["active", "refuted"] = "active"
    refuted_because: Line | None = None


@app.resource("problems", parent="patient", moves={"active": ["resolved"]})
class Problem(Entry):
    """A condition on the problem list, under its ICD-10 code. A code is active only once."""

    code: Icd10
    description: Line
    onset_on: Day | None = None
    status: Literal["active", "resolved"] = "active"
    resolved_on: Day | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        super().before_save(call, old)
        if old is None and (twin := call.first(Problem, patient=self.patient, code=self.code, status="active")):
            raise Conflict(f"{self.code} is on the list already.", fix=f"Use problem {twin.id}.", code="already_exists")


@app.resource("documents", parent="patient")
class Document(Entry, File):
    """A letter, report or scan that is filed in a chart."""

    title: Line


app.offer(Allergy).list(filters=["status"]).create("substance", "reaction", "severity")
app.offer(Problem).list(filters=["status", "code"]).create("code", "description", "onset_on")
app.offer(Document).list(search=["title", "filename"])


def allergies_to(call: Call, mrn: str, substances: list[str]) -> list[Allergy]:
    # Charts say both "penicillin" and "Penicillins".
    wanted = {substance.casefold().removesuffix("s") for substance in substances}
    active = call.find(Allergy, patient=mrn, status="active")
    return [allergy for allergy in active if allergy.substance.casefold().removesuffix("s") in wanted]


def require_no_allergy(call: Call, mrn: str, substances: list[str]) -> None:
    for allergy in allergies_to(call, mrn, substances):
        raise Conflict(f"{mrn} is allergic to {allergy.substance} ({allergy.reaction}).", fix="Do not give it.")


@app.operation("POST /patients/{patient}/allergy-review")
def review_allergies(call: Call, patient: Patient) -> Patient:
    """Confirm that a patient's allergy list is complete; if empty, no known allergies. Prescribing needs this."""
    require_clinician(call, to="review allergies")
    return call.save(patient, allergies_reviewed_on=call.now.date())


@app.operation("POST /allergies/{allergy}/refute")
def refute_allergy(call: Call, allergy: Allergy, reason: Line) -> Allergy:
    """As a physician, mark an allergy as disproved or entered in error, so that it no longer blocks anything."""
    require_clinician(call, "physician", to="refute an allergy")
    return call.move(allergy, "refuted", refuted_because=reason)


@app.operation("POST /problems/{problem}/resolve")
def resolve_problem(call: Call, problem: Problem) -> Problem:
    """Mark a condition on the problem list as resolved today."""
    require_clinician(call, to="resolve a problem")
    return call.move(problem, "resolved", resolved_on=call.now.date())


@app.operation("POST /patients/{patient}/documents")
def attach_document(call: Call, patient: Patient, title: Line, file: Upload) -> Document:
    """File a document in a patient's chart, such as a discharge letter."""
    return call.save(Document(patient=patient.mrn, title=title, **file.file_fields()))


@app.operation("GET /documents/{document}")
def download_document(call: Call, document: Document) -> Download:
    """Read the content of a document in a chart."""
    return document.download()
