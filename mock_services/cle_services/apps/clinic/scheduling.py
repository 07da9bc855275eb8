"""Practitioners' sessions, and the appointments in them."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from cle_services.apps.clinic.encounters import Encounter, start_encounter
from cle_services.apps.clinic.records import Entry, Patient, Practitioner, PractitionerEmail, app, require_living
from cle_services.kit import Call, Conflict, Day, Invalid, Line, Record, Ref, TimeOfDay, Timestamp

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
Minutes = Annotated[int, Field(ge=5, le=240)]
_SLOT_STEP = timedelta(minutes=15)
_TAKES_TIME = ("booked", "arrived")


@app.resource("sessions", parent="practitioner")
class Session(Record):
    """Weekly hours, in UTC, in which a practitioner can be booked."""

    practitioner: PractitionerEmail
    weekday: Weekday
    opens: TimeOfDay
    closes: TimeOfDay

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.closes <= self.opens:
            raise Invalid("A session must close after it opens.", fix="Give a later closes.")


@app.resource("appointments", indexes=["starts_at"], moves={"booked": ["arrived", "cancelled", "no_show"]})
class Appointment(Entry):
    """It lies within one of the practitioner's sessions. Neither practitioner nor patient is ever double-booked."""

    practitioner: PractitionerEmail
    starts_at: Timestamp
    ends_at: Timestamp
    reason: Line
    status: Literal["booked", "arrived", "cancelled", "no_show"] = "booked"
    status_reason: Line | None = None
    encounter: Annotated[str | None, Ref("encounters")] = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and (old.practitioner, old.starts_at) == (self.practitioner, self.starts_at):
            return
        require_living(call, self.patient, to="book an appointment")
        if self.starts_at < call.now:
            raise Invalid("That time has passed.", fix="Choose one from find_free_slots.")
        hours = _hours(call, self.practitioner, self.starts_at.date())
        if not any(opens <= self.starts_at and self.ends_at <= closes for opens, closes in hours):
            raise Conflict(f"{self.practitioner} has no session then.", fix="Choose a time from find_free_slots.")
        for who, whose in [("practitioner", self.practitioner), ("patient", self.patient)]:
            others = [other for other in call.find(Appointment, **{who: whose}) if other.id != self.id]
            if any(other.overlaps(self.starts_at, self.ends_at) for other in others):
                raise Conflict(f"The {who} has another appointment then.", fix="Choose another time.")

    def overlaps(self, start: datetime, end: datetime) -> bool:
        return self.status in _TAKES_TIME and self.starts_at < end and start < self.ends_at


app.offer(Session).list().create("weekday", "opens", "closes").delete()
app.offer(Appointment).list(filters=["patient", "practitioner", "status", "starts_at"], sort=["starts_at", "id"])


@app.operation("GET /practitioners/{practitioner}/free-slots")
def find_free_slots(call: Call, practitioner: Practitioner, day: Day, minutes: Minutes = 15) -> list[datetime]:
    """Find the times on a day, in steps of 15 minutes, at which a practitioner is free for an appointment."""
    booked, length, free = call.find(Appointment, practitioner=practitioner.email), timedelta(minutes=minutes), set()
    for start, closes in _hours(call, practitioner.email, day):
        while start + length <= closes:
            if start >= call.now and not any(other.overlaps(start, start + length) for other in booked):
                free.add(start)
            start += _SLOT_STEP
    return sorted(free)


@app.operation("POST /appointments")
def book_appointment(
    call: Call, patient: Patient, practitioner: Practitioner, starts_at: Timestamp, reason: Line, minutes: Minutes = 15
) -> Appointment:
    """Book a patient with a practitioner, at a future time in a session when both are free."""
    ends_at = starts_at + timedelta(minutes=minutes)
    return call.save(
        Appointment(
            patient=patient.mrn, practitioner=practitioner.email, starts_at=starts_at, ends_at=ends_at, reason=reason
        )
    )


@app.operation("POST /appointments/{appointment}/reschedule")
def reschedule_appointment(
    call: Call, appointment: Appointment, starts_at: Timestamp, practitioner: Practitioner | None = None
) -> Appointment:
    """Move a booked appointment to another time, and perhaps another practitioner. It keeps its length."""
    call.require_status(appointment, "booked", to="reschedule it")
    return call.save(
        appointment,
        starts_at=starts_at,
        ends_at=starts_at + (appointment.ends_at - appointment.starts_at),
        practitioner=practitioner.email if practitioner else appointment.practitioner,
    )


@app.operation("POST /appointments/{appointment}/cancel")
def cancel_appointment(call: Call, appointment: Appointment, reason: Line) -> Appointment:
    """Cancel a booked appointment, which frees its time."""
    return call.move(appointment, "cancelled", status_reason=reason)


@app.operation("POST /appointments/{appointment}/no-show")
def mark_no_show(call: Call, appointment: Appointment) -> Appointment:
    """Record that the patient did not attend an appointment whose time has come."""
    if call.now < appointment.starts_at:
        raise Conflict("The appointment has not started yet.", fix="Wait, or use cancel_appointment.")
    return call.move(appointment, "no_show")


@app.operation("POST /appointments/{appointment}/check-in")
def check_in_patient(call: Call, appointment: Appointment) -> Encounter:
    """Record the patient's arrival on the day of an appointment, and open its encounter."""
    call.move(appointment, "arrived")
    if appointment.starts_at.date() != call.now.date():
        raise Conflict(f"The appointment is on {appointment.starts_at.date()}.", fix="Reschedule it to today first.")
    patient, practitioner = call.get(Patient, appointment.patient), call.get(Practitioner, appointment.practitioner)
    encounter = start_encounter(call, patient, practitioner, appointment.reason)
    call.save(appointment, encounter=encounter.number)
    return encounter


def _hours(call: Call, practitioner: str, day: date) -> list[tuple[datetime, datetime]]:
    def at(clock: str) -> datetime:
        return datetime.combine(day, time.fromisoformat(clock), UTC)

    sessions = call.find(Session, practitioner=practitioner, weekday=get_args(Weekday)[day.weekday()])
    return [(at(session.opens), at(session.closes)) for session in sessions]
