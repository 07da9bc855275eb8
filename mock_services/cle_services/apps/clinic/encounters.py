"""Visits, and the notes that document them."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.clinic.records import (
    Entry,
    Icd10,
    Patient,
    Practitioner,
    PractitionerEmail,
    app,
    require_clinician,
    require_living,
)
from cle_services.kit import Call, Conflict, Forbidden, Invalid, Line, Name, Ref, Shape, Text, Timestamp

NOTE_SECTIONS = app.quirk("note_sections", list[Name], "the headings that a note must have before it is signed")

Body = Annotated[Text, Field(pattern=r"\S")]
EncounterKind = Literal["office", "phone", "video", "home"]
NoteKind = Literal["progress", "history_and_physical", "procedure", "nursing", "telephone"]


@app.resource("encounters", key="number", moves={"open": ["closed", "cancelled"]})
class Encounter(Entry):
    """One contact with a patient, with a number such as ENC-3. The first of its diagnoses is the primary one."""

    number: str
    practitioner: PractitionerEmail
    kind: EncounterKind
    reason: Line
    diagnoses: list[Icd10] = []
    status: Literal["open", "closed", "cancelled"] = "open"
    status_reason: Line | None = None
    closed_at: Timestamp | None = None


class Addendum(Shape):
    author: str
    written_at: Timestamp
    body: Body


@app.resource(
    "notes",
    moves={
        "draft": ["awaiting_cosign", "signed"],
        "awaiting_cosign": ["signed", "entered_in_error"],
        "signed": ["entered_in_error"],
    },
)
class Note(Entry):
    """Only its author edits, deletes or signs a draft. Once signed, its text never changes: it takes only addenda."""

    encounter: Annotated[str, Ref("encounters")]
    kind: NoteKind
    body: Body
    status: Literal["draft", "awaiting_cosign", "signed", "entered_in_error"] = "draft"
    status_reason: Line | None = None
    signed_at: Timestamp | None = None
    cosigned_by: str | None = None
    addenda: list[Addendum] = []

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and (old.kind, old.body) != (self.kind, self.body):
            old.require_own_draft(call)

    def before_delete(self, call: Call) -> None:
        self.require_own_draft(call)

    def require_own_draft(self, call: Call) -> None:
        if self.status != "draft":
            raise Conflict(f"The note is {self.status}, and its text is final.", fix="Use addend_note.")
        if self.created_by != call.actor:
            raise Forbidden(f"This draft is {self.created_by}'s.", fix="Write a note of your own.")


app.offer(Encounter).list(filters=["patient", "practitioner", "status", "diagnoses", "created_at"], search=["reason"])
app.offer(Note).list(
    filters=["patient", "encounter", "kind", "status", "created_by", "created_at"], search=["body", "addenda"]
).get().update("kind", "body").delete()


@app.operation("POST /encounters")
def start_encounter(
    call: Call, patient: Patient, practitioner: Practitioner, reason: Line, kind: EncounterKind = "office"
) -> Encounter:
    """Open an encounter that has no appointment, such as a walk-in or a phone call."""
    require_living(call, patient.mrn, to="start an encounter")
    number = f"ENC-{call.next_number('encounter')}"
    return call.save(
        Encounter(number=number, patient=patient.mrn, practitioner=practitioner.email, kind=kind, reason=reason)
    )


@app.operation("POST /encounters/{encounter}/diagnoses")
def code_encounter(
    call: Call, encounter: Encounter, diagnoses: Annotated[list[Icd10], Field(min_length=1, max_length=12)]
) -> Encounter:
    """Give an open encounter its ICD-10 diagnoses, primary first, in place of any earlier ones."""
    call.require_status(encounter, "open", to="code it")
    if diagnoses[0][0] in "VWXY":
        raise Invalid("An external cause (V to Y) cannot be the primary diagnosis.", fix="Put the injury first.")
    return call.save(encounter, diagnoses=list(dict.fromkeys(diagnoses)))


@app.operation("POST /encounters/{encounter}/close")
def close_encounter(call: Call, encounter: Encounter) -> Encounter:
    """Close an encounter. It needs a diagnosis and a signed note, and no note may await a signature."""
    call.move(encounter, "closed", closed_at=call.now)
    if lacking := deficiencies(call, encounter):
        raise Conflict(f"{encounter.number} is incomplete: {'; '.join(lacking)}.", fix="Complete it, then close it.")
    return encounter


@app.operation("POST /encounters/{encounter}/cancel")
def cancel_encounter(call: Call, encounter: Encounter, reason: Line) -> Encounter:
    """Cancel an encounter that has no standing note, as when the patient left without being seen."""
    if any(note.status != "entered_in_error" for note in call.find(Note, encounter=encounter.number)):
        raise Conflict(f"{encounter.number} has notes.", fix="Close it, or first delete or retract them.")
    return call.move(encounter, "cancelled", status_reason=reason)


@app.operation("POST /encounters/{encounter}/notes")
def create_note(call: Call, encounter: Encounter, body: Body, kind: NoteKind = "progress") -> Note:
    """Draft a clinical note in an open encounter."""
    require_clinician(call, to="write a note")
    call.require_status(encounter, "open", to="add a note")
    return call.save(Note(patient=encounter.patient, encounter=encounter.number, kind=kind, body=body))


@app.operation("POST /notes/{note}/sign")
def sign_note(call: Call, note: Note) -> Note:
    """Sign your draft note, which locks its text. A resident's note then awaits a physician's cosignature."""
    author = require_clinician(call, to="sign a note")
    note.require_own_draft(call)
    lines = [line.lstrip("#* \t").casefold() for line in note.body.splitlines()]
    headings = call.quirk(NOTE_SECTIONS) or []
    if missing := [name for name in headings if not any(line.startswith(name.casefold()) for line in lines)]:
        raise Invalid(f"The note lacks: {', '.join(missing)}.", fix="Start a line with each heading.", code="policy")
    return call.move(note, "awaiting_cosign" if author.profession == "resident" else "signed", signed_at=call.now)


@app.operation("POST /notes/{note}/cosign")
def cosign_note(call: Call, note: Note) -> Note:
    """As the supervising physician, cosign a resident's note."""
    require_clinician(call, "physician", to="cosign a note")
    call.require_status(note, "awaiting_cosign", to="cosign it")
    return call.move(note, "signed", cosigned_by=call.actor)


@app.operation("POST /notes/{note}/addenda")
def addend_note(call: Call, note: Note, body: Body) -> Note:
    """Add a dated addendum to a signed note, to correct or extend it. This works in a closed encounter too."""
    require_clinician(call, to="write an addendum")
    call.require_status(note, "awaiting_cosign", "signed", to="add an addendum")
    return call.save(note, addenda=[*note.addenda, Addendum(author=call.actor, written_at=call.now, body=body)])


@app.operation("POST /notes/{note}/retract")
def retract_note(call: Call, note: Note, reason: Line) -> Note:
    """Mark a signed note as entered in error, as when it is in the wrong chart. Its author or a physician may."""
    require_clinician(call, *(() if note.created_by == call.actor else ("physician",)), to="retract this note")
    return call.move(note, "entered_in_error", status_reason=reason)


def deficiencies(call: Call, encounter: Encounter) -> list[str]:
    notes = call.find(Note, encounter=encounter.number)
    lacking = [f"note {note.id} is {note.status}" for note in notes if note.status in ("draft", "awaiting_cosign")]
    if not lacking and not any(note.status == "signed" for note in notes):
        lacking.append("it has no signed note")
    return lacking if encounter.diagnoses else [*lacking, "it has no diagnosis"]
