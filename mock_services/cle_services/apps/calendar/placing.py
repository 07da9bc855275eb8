"""What must hold, and what follows, whenever an event takes a time, a room or new guests."""

from datetime import date
from typing import Annotated

from pydantic import Field

from cle_services.apps.calendar.occurrences import Occurrence, exception_on, expand, horizon, working_spans
from cle_services.apps.calendar.records import Event, Response, Room, app, notify
from cle_services.apps.calendar.times import Span
from cle_services.kit import Call, Conflict

TURNAROUND = app.quirk(
    "room_turnaround", Annotated[int, Field(ge=1, le=240)], "the minutes that a room must stand empty between bookings"
)
WORKING_HOURS_ONLY = app.quirk("working_hours_only", bool, "true to refuse a meeting outside a guest's working hours")


def room_bookings(call: Call, room: str, window: Span) -> list[Occurrence]:
    return expand(call, call.find(Event, room=room), window.padded(call.quirk(TURNAROUND) or 0))


def settle(call: Call, event: Event, window: Span | None = None) -> Event:
    """Check a stored event over a window (by default its horizon), and let absent guests decline it."""
    window = window or horizon(call, event)
    mine = expand(call, [event], window)
    if event.room and mine:
        _require_room(call, event, call.get(Room, event.room), mine)
    for guest in event.guests:
        if call.quirk(WORKING_HOURS_ONLY) and not (guest.optional or event.all_day):
            hours = working_spans(call, guest.person, window)
            if outside := [found for found in mine if not any(span.covers(found.span) for span in hours)]:
                raise Conflict(
                    f"On {outside[0].day} that is outside the working hours of {guest.person}.",
                    fix="Choose a time from suggest_meeting_times, or make them optional.",
                    code="policy",
                )
        for absence in call.find(Event, organizer=guest.person, kind="out_of_office", status="confirmed"):
            decline_during(call, absence, event)
    return event


def request_room(call: Call, event: Event, room: str | None) -> None:
    """Also after a change of time: an approval is for the time that was asked for."""
    approver = call.get(Room, room).approver if room else None
    pending = approver not in (None, call.actor)
    call.save(event, room=room, room_status=room and ("pending" if pending else "booked"))
    if approver:
        notify(call, event, "room", f"asks for {event.room}.", [approver])


def record_response(call: Call, event: Event, person: str, response: Response, comment: str, day: date | None) -> None:
    if day:
        exception = exception_on(call, event, day)
        call.save(exception, responses=exception.responses | {person: response})
    else:
        answer = {"response": response, "comment": comment}
        call.save(event, guests=[g.model_copy(update=answer) if g.person == person else g for g in event.guests])
    text = f"{response}{f' for {day}' if day else ''}. {comment}".strip()
    notify(call.acting_as(person), event, "reply", text, [event.organizer])


def decline_during(call: Call, absence: Event, event: Event) -> None:
    person = absence.organizer
    for found in expand(call, [event], absence.span):
        if any(guest.person == person and guest.response != "declined" for guest in found.guests):
            record_response(
                call, event, person, "declined", absence.description, found.day if event.recurrence else None
            )


def _require_room(call: Call, event: Event, room: Room, mine: list[Occurrence]) -> None:
    if not room.in_service:
        raise Conflict(f"{room.name} is out of service.", fix="See find_free_rooms.")
    if (size := 1 + sum(guest.response != "declined" for guest in event.guests)) > room.capacity:
        raise Conflict(f"{room.name} seats {room.capacity}, not {size}.", fix="See find_free_rooms.")
    gap = call.quirk(TURNAROUND) or 0
    others = room_bookings(call, room.name, Span(mine[0].start, max(found.end for found in mine)))
    for found in mine:
        needed = found.span.padded(gap)
        for other in others:
            if other.span.overlaps(needed) and (other.event, other.day) != (found.event, found.day):
                raise Conflict(
                    f"{room.name} is booked from {other.start:%Y-%m-%d %H:%M} to {other.end:%H:%M} UTC.",
                    fix=f"Leave {gap} minutes between bookings."
                    if gap
                    else "Choose another time, or see find_free_rooms.",
                    code="room_taken" if other.span.overlaps(found.span) else "policy",
                )
