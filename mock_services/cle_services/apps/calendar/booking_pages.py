"""Pages on which others book a slot in a person's free working time."""

from datetime import timedelta
from typing import Annotated, Self

from pydantic import Field

from cle_services.apps.calendar.availability import Period, open_slots
from cle_services.apps.calendar.events import announce
from cle_services.apps.calendar.occurrences import busy_spans, working_spans
from cle_services.apps.calendar.records import Event, EventId, Guest, app, profile_of, zone_for
from cle_services.apps.calendar.times import Minutes, Span, When, moment, on_the_wall, span_of
from cle_services.kit import Call, Conflict, Email, Forbidden, Limit, Line, Page, Record, Ref, Text, page_of


@app.resource("booking_pages")
class BookingPage(Record):
    """Offers appointments in the free working hours of its creator, who alone can change it."""

    title: Line
    minutes: Minutes = 30
    buffer_minutes: Annotated[int, Field(ge=0, le=240)] = Field(default=0, description="Kept free before and after.")
    notice_hours: Annotated[int, Field(ge=0, le=720)] = 0
    most_per_day: Annotated[int, Field(ge=1, le=100)] = 100

    def before_save(self, call: Call, old: Self | None) -> None:
        self.before_delete(call)

    def before_delete(self, call: Call) -> None:
        if not call.is_author and call.actor != self.created_by:
            raise Forbidden("Only its host changes a booking page.", fix=f"Ask {self.created_by}.")


@app.resource("appointments")
class Appointment(Record):
    booking_page: Annotated[int, Ref("booking_pages", cascade=True)]
    event: EventId


_SETTINGS = ("title", "minutes", "buffer_minutes", "notice_hours", "most_per_day")
app.offer(BookingPage).list(filters=["created_by"], search=["title"]).create(*_SETTINGS).update(*_SETTINGS).delete()


def _slots(call: Call, page: BookingPage, window: Span) -> list[Span]:
    host, length = page.created_by, timedelta(minutes=page.minutes)
    zone = profile_of(call, host).time_zone
    booked = [call.get(Event, appointment.event) for appointment in call.find(Appointment, booking_page=page.id)]
    days = [on_the_wall(event.start, zone).date() for event in booked if event.status == "confirmed"]
    hours = [
        day
        for day in working_spans(call, host, window)
        if days.count(on_the_wall(day.start, zone).date()) < page.most_per_day
    ]
    busy = [span.padded(page.buffer_minutes) for span in busy_spans(call, host, window.padded(page.buffer_minutes))]
    earliest = max(window.start, call.now + timedelta(hours=page.notice_hours))
    return list(open_slots(Span(earliest, window.end), length, hours, busy, length))


@app.operation("GET /booking_pages/{booking_page}/slots")
def find_appointment_slots(
    call: Call, booking_page: BookingPage, start: When, end: When, limit: Limit = 25, cursor: str | None = None
) -> Page[Period]:
    """Find the slots that a booking page offers between two times, after its notice, buffer and daily limit."""
    slots = _slots(call, booking_page, span_of(start, end, zone_for(call)))
    return page_of(call, [Period(**slot._asdict()) for slot in slots], limit, cursor)


@app.operation("POST /booking_pages/{booking_page}/book")
def book_appointment(
    call: Call, booking_page: BookingPage, start: When, guest: Email | None = None, note: Text = ""
) -> Event:
    """Book an open slot of a booking page for yourself or another guest. It becomes an event of the page's host."""
    host, begins = booking_page.created_by, moment(start, zone_for(call))
    slot = Span(begins, begins + timedelta(minutes=booking_page.minutes))
    if (guest := guest or call.actor) == host:
        raise Conflict("A host cannot book their own page.", fix="Name the guest.")
    if slot not in _slots(call, booking_page, slot):
        raise Conflict(f"{start} is not an open slot.", fix="Choose one from find_appointment_slots.")
    zone, guests = profile_of(call, host).time_zone, [Guest(person=guest, response="accepted")]
    event = Event(
        title=booking_page.title, organizer=host, time_zone=zone, guests=guests, description=note, **slot._asdict()
    )
    call.save(Appointment(booking_page=booking_page.id, event=announce(call, event).id))
    return event
