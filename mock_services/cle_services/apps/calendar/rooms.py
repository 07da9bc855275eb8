"""Meeting rooms."""

from collections.abc import Sequence

from cle_services.apps.calendar.availability import masked
from cle_services.apps.calendar.occurrences import Occurrence, expand
from cle_services.apps.calendar.placing import request_room, room_bookings, settle
from cle_services.apps.calendar.records import Event, Room, app, notify, zone_for
from cle_services.apps.calendar.times import When, hours_in, span_of
from cle_services.kit import Call, Conflict, Forbidden, Limit, Name, Page, Shape, Text, page_of

_DETAILS = ("building", "capacity", "features", "approver", "in_service")
app.offer(Room).list(filters=["building", "capacity", "features", "in_service"], sort=["name", "capacity"]).create(
    "name", *_DETAILS, role="admin"
).update(*_DETAILS, role="admin")


class RoomUse(Shape):
    room: str
    bookings: int
    hours: float
    percent_of_seats: int | None


@app.operation("GET /rooms/free")
def find_free_rooms(
    call: Call, start: When, end: When, seats: int = 1, building: Name | None = None, features: Sequence[Name] = ()
) -> list[Room]:
    """Find the rooms that are free for a whole period and have enough seats and all these features, smallest first."""
    window = span_of(start, end, zone_for(call))
    rooms = [
        room
        for room in call.find(Room, in_service=True)
        if room.capacity >= seats and building in (None, room.building)
    ]
    free = [room for room in rooms if {*features} <= {*room.features} and not room_bookings(call, room.name, window)]
    return sorted(free, key=lambda room: room.capacity)


@app.operation("GET /rooms/{room}/schedule")
def view_room_schedule(
    call: Call, room: Room, start: When, end: When, limit: Limit = 25, cursor: str | None = None
) -> Page[Occurrence]:
    """Show a room's bookings between two times, pending ones too. Events that you may not see show as Busy."""
    found = expand(call, call.find(Event, room=room.name), span_of(start, end, zone_for(call)))
    return page_of(call, [masked(call, occurrence) for occurrence in found], limit, cursor)


@app.operation("POST /events/{event}/room")
def book_room(call: Call, event: Event, room: Room | None = None) -> Event:
    """Book a room for an event in place of any other, or with no room release it.

    The room must seat everyone and be free at each occurrence of the coming year.
    """
    event.require_editor(call)
    if (name := room.name if room else None) != event.room:
        request_room(call, event, name)
        notify(call, event, "changed", f"now in {name or 'no room'}.")
    return settle(call, event)


@app.operation("POST /rooms/{room}/decide")
def decide_room_request(call: Call, room: Room, event_id: int, approve: bool, message: Text = "") -> Room:
    """As a room's approver, confirm an event's pending booking, or refuse it, which leaves the event without a room."""
    if not call.is_author and call.actor != room.approver:
        raise Forbidden(f"You are not the approver of {room.name}.", fix=f"Ask {room.approver or 'an admin'}.")
    # By id, as an approver decides on events that they may not read.
    if not (event := call.first(Event, id=event_id, room=room.name, room_status="pending")):
        raise Conflict(f"Event {event_id} is not waiting for {room.name}.", fix="Your notifications name the requests.")
    call.save(event, room=room.name if approve else None, room_status="booked" if approve else None)
    notify(
        call,
        event,
        "room",
        f"{room.name} is {'booked' if approve else 'refused'}. {message}".strip(),
        [event.organizer],
    )
    return room


@app.operation("GET /reports/rooms")
def report_room_use(call: Call, start: When, end: When) -> list[RoomUse]:
    """Report each room's confirmed bookings and hours, and how full it is of people who did not decline."""
    window, report = span_of(start, end, zone_for(call)), []
    for room in call.find(Room):
        found = expand(call, call.find(Event, room=room.name, room_status="booked"), window)
        seated = sum(1 + sum(guest.response != "declined" for guest in occurrence.guests) for occurrence in found)
        report.append(
            RoomUse(
                room=room.name,
                bookings=len(found),
                hours=hours_in(occurrence.span.cut_to(window) for occurrence in found),
                percent_of_seats=round(100 * seated / (room.capacity * len(found))) if found else None,
            )
        )
    return report
