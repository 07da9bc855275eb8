"""Guests, their answers, and what each person is told."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.calendar.events import guests_of, new_span, require_writer, retime
from cle_services.apps.calendar.occurrences import Occurrence, expand
from cle_services.apps.calendar.placing import record_response, settle
from cle_services.apps.calendar.records import Event, EventId, Notification, OnEvent, People, app, notify
from cle_services.apps.calendar.times import LONGEST, Span, When
from cle_services.kit import Call, Conflict, Day, Email, Forbidden, Limit, Owned, Page, Shape, Text, Timestamp, page_of


@app.resource("proposals", parent="event", moves={"open": ["accepted", "declined"]})
class Proposal(OnEvent):
    """Another time that a guest has proposed."""

    start: Timestamp
    end: Timestamp
    comment: Text = ""
    status: Literal["open", "accepted", "declined"] = "open"


@app.resource("reminders", unique=["event"])
class Reminder(Owned):
    event: EventId
    minutes_before: list[int]


class DueReminder(Shape):
    remind_at: datetime
    occurrence: Occurrence


app.offer(Proposal).list(filters=["status"])
app.offer(Notification).list(filters=["kind", "event", "dismissed"], sort=["-id"])


def _require_guest(call: Call, event: Event, person: str) -> None:
    call.require_status(event, "confirmed", to="answer it")
    if all(guest.person != person for guest in event.guests):
        raise Forbidden(f"{person} is no guest of {event.title}.", fix=f"Ask {event.organizer} for an invitation.")


@app.operation("POST /events/{event}/invite")
def invite_guests(call: Call, event: Event, people: People, optional: bool = False) -> Event:
    """Invite more attendees to an event, or make present ones optional or required. The room must seat them all."""
    call.require_status(event, "confirmed", to="invite people")
    if not (event.guests_can_invite and call.actor in event.people and not {*people} & {*event.people}):
        event.require_editor(call)
    kept = [
        guest.model_copy(update={"optional": optional}) if guest.person in people else guest for guest in event.guests
    ]
    names = [person for person in people if person not in event.people]
    new = guests_of(event.organizer, [] if optional else names, names)
    notify(call, event, "invited", f"{call.actor} has invited you.", [guest.person for guest in new])
    return settle(call, call.save(event, guests=kept + new))


@app.operation("POST /events/{event}/uninvite")
def uninvite_guest(call: Call, event: Event, person: Email) -> Event:
    """Take an attendee off an event. They are told that it is cancelled for them."""
    event.require_editor(call)
    if (others := [guest for guest in event.guests if guest.person != person]) == event.guests:
        raise Conflict(f"{person} is no guest of {event.title}.", fix="Nothing needs doing.")
    notify(call, event, "cancelled", "you are no longer invited.", [person])
    return call.save(event, guests=others)


@app.operation("POST /events/{event}/respond")
def respond_to_invitation(
    call: Call,
    event: Event,
    response: Literal["accepted", "tentative", "declined"],
    comment: Text = "",
    day: Day | None = None,
    person: Email | None = None,
) -> Event:
    """Accept or decline an invitation (RSVP), for yourself or as a person's delegate. Declining frees the time.

    With a day it is for that occurrence of a series alone, and outranks the answer to the series.
    """
    person = person or call.actor
    require_writer(call, person)
    _require_guest(call, event, person)
    record_response(call, event, person, response, comment, day)
    return event


@app.operation("GET /invitations")
def list_open_invitations(call: Call, limit: Limit = 25, cursor: str | None = None) -> Page[Occurrence]:
    """List the invitations of the coming year that you have not answered, each by its next unanswered occurrence."""
    first: dict[int, Occurrence] = {}
    for found in expand(call, call.find(Event, people=call.actor), Span(call.now, call.now + LONGEST)):
        if any(guest.person == call.actor and guest.response == "needs_action" for guest in found.guests):
            first.setdefault(found.event, found)
    return page_of(call, list(first.values()), limit, cursor)


@app.operation("POST /events/{event}/proposals")
def propose_time(call: Call, event: Event, start: When, end: When | None = None, comment: Text = "") -> Proposal:
    """As a guest, propose a new time for a single event to its organizer. Local times are in the event's zone."""
    _require_guest(call, event, call.actor)
    if event.recurrence:
        raise Conflict("A series takes no proposals.", fix="Decline the occurrence, with a comment.")
    span = new_span(event, event.span, start, end, event.time_zone)
    notify(call, event, "proposal", f"{start} is proposed. {comment}".strip(), [event.organizer])
    return call.save(Proposal(event=event.id, start=span.start, end=span.end, comment=comment))


@app.operation("POST /proposals/{proposal}/decide")
def decide_proposal(call: Call, proposal: Proposal, accept: bool) -> Proposal:
    """As the organizer, accept a proposed time, which moves the event and declines other proposals, or decline it."""
    event = call.get(Event, proposal.event)
    event.require_editor(call)
    call.move(proposal, "accepted" if accept else "declined")
    notify(call, event, "proposal", f"your proposal is {proposal.status}.", [proposal.created_by])
    if accept:
        for other in call.find(Proposal, event=event.id, status="open"):
            decide_proposal(call, other, accept=False)
        retime(call, event, Span(proposal.start, proposal.end), event.time_zone, event.recurrence)
        record_response(call, event, proposal.created_by, "accepted", "", None)
    return proposal


@app.operation("POST /notifications/{notification}/dismiss")
def dismiss_notification(call: Call, notification: Notification) -> Notification:
    """Mark a notification as seen."""
    return call.save(notification, dismissed=True)


@app.operation("PUT /events/{event}/reminders")
def set_reminders(
    call: Call,
    event: Event,
    minutes_before: Annotated[list[Annotated[int, Field(ge=0, le=40320)]], Field(max_length=5)],
) -> Reminder:
    """Choose how long before each occurrence of an event you are reminded. An empty list removes your reminders."""
    reminder = call.first(Reminder, event=event.id) or Reminder(event=event.id, minutes_before=[])
    return call.save(reminder, minutes_before=sorted(set(minutes_before)))


@app.operation("GET /reminders")
def list_due_reminders(call: Call) -> list[DueReminder]:
    """List your reminders that have gone off for events that have not yet ended."""
    due = []
    for reminder in call.find(Reminder):
        event = call.get(Event, reminder.event)
        for found in expand(
            call, [event] if event.is_visible(call) else [], Span(call.now, call.now + timedelta(days=29))
        ):
            times = [found.start - timedelta(minutes=minutes) for minutes in reminder.minutes_before]
            if past := [time for time in times if time <= call.now]:
                due.append(DueReminder(remind_at=max(past), occurrence=found))
    return sorted(due, key=lambda item: item.occurrence.start)
