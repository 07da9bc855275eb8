"""Creating, moving and cancelling events."""

from datetime import datetime
from typing import Literal

from cle_services.apps.calendar.placing import decline_during, request_room, settle
from cle_services.apps.calendar.records import (
    Calendar,
    Event,
    Guest,
    People,
    Room,
    SeriesException,
    app,
    notify,
    own_calendar_grants,
    zone_for,
)
from cle_services.apps.calendar.times import Recurrence, Span, When, in_utc, moment, on_the_wall, span_of
from cle_services.kit import Call, Conflict, Email, Forbidden, Invalid, Line, Text, Zone

app.offer(Event).list(
    filters=["organizer", "people", "calendar", "kind", "status", "room", "room_status", "start"],
    search=["title", "description", "location"],
    sort=["start", "id", "updated_at"],
).get()


def require_writer(call: Call, person: str, calendar: Calendar | None = None) -> None:
    if not own_calendar_grants(call, person, "writer"):
        raise Forbidden(f"You are no delegate of {person}.", fix="Ask them for writer access, or invite them.")
    if calendar and not calendar.grants(call, calendar.created_by, "writer"):
        raise Forbidden(f"You cannot write to {calendar.name}.", fix=f"Ask {calendar.created_by} for writer access.")


def guests_of(organizer: str, required: list[str], optional: list[str] | None = None) -> list[Guest]:
    people = dict.fromkeys([*required, *(optional or [])])
    return [Guest(person=person, optional=person not in required) for person in people if person != organizer]


def announce(call: Call, event: Event, room: str | None = None) -> Event:
    """Store a new event, book its room and invite its guests."""
    request_room(call, call.save(event), room)
    notify(call, event, "invited", f"{on_the_wall(event.start, event.time_zone):%Y-%m-%d %H:%M} {event.time_zone}.")
    return settle(call, event)


def new_span(event: Event, old: Span, start: str, end: str | None, zone: str) -> Span:
    """Without an end it is as long as before."""
    if any(("T" in text) == event.all_day for text in (start, end) if text):
        raise Invalid("An all-day event takes dates, and any other takes times.", fix="To switch, create a new event.")
    if end:
        return span_of(start, end, zone)
    begins = moment(start, zone)
    if not event.all_day:
        return Span(begins, begins + old.length)
    days = on_the_wall(old.end, event.time_zone) - on_the_wall(old.start, event.time_zone)
    return Span(begins, in_utc(datetime.fromisoformat(start) + days, zone))


def unanswered(guests: list[Guest]) -> list[Guest]:
    return [Guest(person=guest.person, optional=guest.optional) for guest in guests]


def retime(call: Call, event: Event, span: Span, zone: str, recurrence: Recurrence | None) -> Event:
    if (span, zone, recurrence) == (event.span, event.time_zone, event.recurrence):
        return event
    for exception in call.find(SeriesException, event=event.id):
        call.delete(exception)
    call.save(
        event, start=span.start, end=span.end, time_zone=zone, recurrence=recurrence, guests=unanswered(event.guests)
    )
    request_room(call, event, event.room)
    notify(call, event, "changed", f"moved to {on_the_wall(span.start, zone):%Y-%m-%d %H:%M} {zone}.")
    return settle(call, event)


@app.operation("POST /events")
def create_event(
    call: Call,
    title: Line,
    start: When,
    end: When,
    time_zone: Zone | None = None,
    recurrence: Recurrence | None = None,
    guests: People | None = None,
    optional_guests: People | None = None,
    room: Room | None = None,
    description: Text = "",
    location: Text = "",
    kind: Literal["event", "focus_time"] = "event",
    busy: bool = True,
    private: bool = False,
    calendar: Calendar | None = None,
    organizer: Email | None = None,
) -> Event:
    """Schedule a meeting, an appointment or a recurring series, and invite its guests.

    Local times are in time_zone, by default yours. Two dates make an all-day event, whose end is the day after its
    last. People can be double-booked, rooms cannot. A delegate may name another organizer.
    """
    organizer, zone = organizer or call.actor, zone_for(call, time_zone)
    require_writer(call, organizer, calendar)
    if ("T" in start) != ("T" in end):
        raise Invalid("One of start and end is a date, and the other a time.", fix="Give two dates or two times.")
    span = span_of(start, end, zone)
    event = Event(
        title=title,
        organizer=organizer,
        start=span.start,
        end=span.end,
        time_zone=zone,
        all_day="T" not in start,
        recurrence=recurrence,
        guests=guests_of(organizer, guests or [], optional_guests),
        description=description,
        location=location,
        kind=kind,
        busy=busy,
        private=private,
        calendar=calendar.id if calendar else None,
    )
    return announce(call, event, room.name if room else None)


@app.operation("PATCH /events/{event}")
def update_event(
    call: Call,
    event: Event,
    title: Line | None = None,
    description: Text | None = None,
    location: Text | None = None,
    busy: bool | None = None,
    private: bool | None = None,
    guests_can_invite: bool | None = None,
) -> Event:
    """Edit the details of an event or a whole series, keeping its answers. For its time, see reschedule_event."""
    event.require_editor(call)
    told = {"title": title, "description": description, "location": location}
    given = told | {"busy": busy, "private": private, "guests_can_invite": guests_can_invite}
    changes = {name: value for name, value in given.items() if value not in (None, getattr(event, name))}
    call.save(event, **changes)
    if news := [name for name in told if name in changes]:
        notify(call, event, "changed", f"new {', '.join(news)}.")
    return event


@app.operation("POST /events/{event}/reschedule")
def reschedule_event(
    call: Call,
    event: Event,
    start: When,
    end: When | None = None,
    time_zone: Zone | None = None,
    recurrence: Recurrence | None = None,
) -> Event:
    """Move an event or a whole series to a new time, or give it a new recurrence. Without an end it keeps its length.

    Local times are in the event's zone. Guests must answer again, and a series loses its exceptions: to keep the past
    as it was, use split_series first.
    """
    event.require_editor(call)
    zone = time_zone or event.time_zone
    return retime(call, event, new_span(event, event.span, start, end, zone), zone, recurrence or event.recurrence)


@app.operation("POST /events/{event}/cancel")
def cancel_event(call: Call, event: Event, message: Text = "") -> Event:
    """Cancel (delete) an event or a whole series for everyone, and free its room. A guest declines instead."""
    event.require_editor(call)
    notify(call, event, "cancelled", f"cancelled. {message}".strip())
    return call.move(event, "cancelled", room=None, room_status=None)


@app.operation("POST /events/{event}/duplicate")
def duplicate_event(call: Call, event: Event, start: When) -> Event:
    """Schedule a single follow-up with an event's details, length and people, on your own calendar and with no room."""
    span = new_span(event, event.span, start, None, event.time_zone)
    required = [event.organizer, *(guest.person for guest in event.guests if not guest.optional)]
    details = event.model_dump(include={"title", "description", "location", "time_zone", "all_day", "busy", "private"})
    guests = guests_of(call.actor, required, event.people)
    return announce(call, Event(organizer=call.actor, start=span.start, end=span.end, guests=guests, **details))


@app.operation("POST /events/{event}/move")
def move_to_calendar(call: Call, event: Event, calendar: Calendar | None = None) -> Event:
    """Put an event on a shared calendar, or with none back on its organizer's own."""
    event.require_editor(call)
    require_writer(call, call.actor if calendar else event.organizer, calendar)
    return call.save(event, calendar=calendar.id if calendar else None)


@app.operation("POST /events/{event}/transfer")
def transfer_event(call: Call, event: Event, organizer: Email) -> Event:
    """Make one of its guests the organizer of an event. The former organizer stays as a guest."""
    event.require_editor(call)
    others = [guest for guest in event.guests if guest.person != organizer]
    if event.kind != "event" or others == event.guests:
        raise Conflict(f"{organizer} is no guest of a meeting {event.title}.", fix="Invite them first.")
    notify(call, event, "changed", f"{organizer} now organizes it.")
    return call.save(event, organizer=organizer, guests=[*others, Guest(person=event.organizer, response="accepted")])


@app.operation("POST /absences")
def declare_out_of_office(call: Call, start: When, end: When, message: Text = "Out of office.") -> Event:
    """Block time as out of office, and decline with your message all invitations in it, present and future."""
    zone = zone_for(call)
    span = span_of(start, end, zone)
    absence = Event(title="Out of office", organizer=call.actor, start=span.start, end=span.end, time_zone=zone)
    call.save(absence, kind="out_of_office", description=message, all_day="T" not in start + end)
    for event in call.find(Event, people=call.actor):
        decline_during(call, absence, event)
    return absence
