"""Agendas, free and busy times, and where the time goes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import combinations

from cle_services.apps.calendar.occurrences import Occurrence, busy_spans, commitments, expand, working_spans
from cle_services.apps.calendar.records import Access, Calendar, Event, People, app, own_calendar_grants, zone_for
from cle_services.apps.calendar.times import Minutes, Span, When, hours_in, span_of
from cle_services.kit import Call, Email, Forbidden, Limit, Page, Shape, page_of

STEP = timedelta(minutes=15)


class Period(Shape):
    start: datetime
    end: datetime


class Suggestion(Period):
    optional_unavailable: list[str]


class Clash(Shape):
    first: Occurrence
    second: Occurrence


class TimeUse(Shape):
    working_hours: float
    meeting_hours: float
    focus_hours: float
    out_of_office_hours: float
    hours_with: dict[str, float]


def _require_access(call: Call, person: str, access: Access) -> None:
    if not own_calendar_grants(call, person, access):
        hint = " query_free_busy may still work." if access == "reader" else ""
        raise Forbidden(f"You lack {access} access to the calendar of {person}.", fix=f"Ask them to share it.{hint}")


def masked(call: Call, found: Occurrence) -> Occurrence:
    if call.get(Event, found.event).is_visible(call):
        return found
    return found.model_copy(update={"title": "Busy", "location": "", "guests": []})


def open_slots(
    window: Span, length: timedelta, hours: Sequence[Span], busy: Sequence[Span], step: timedelta
) -> Iterator[Span]:
    """Slots within the window that start a whole number of steps into a working day."""
    for day in hours:
        taken = [span for span in busy if span.overlaps(day)]
        for count in range((day.length - length) // step + 1):
            slot = Span(day.start + count * step, day.start + count * step + length)
            if window.covers(slot) and not any(slot.overlaps(span) for span in taken):
                yield slot


@app.operation("GET /agenda")
def view_agenda(
    call: Call,
    start: When,
    end: When,
    person: Email | None = None,
    calendar: Calendar | None = None,
    limit: Limit = 25,
    cursor: str | None = None,
) -> Page[Occurrence]:
    """Show what is on a person's calendar (by default yours) or a shared one between two times, series expanded.

    Local times are in your zone. Declined events are included, and private ones of others show as Busy.
    """
    if not calendar:
        _require_access(call, person or call.actor, "reader")
    events = call.find(Event, calendar=calendar.id) if calendar else call.find(Event, people=person or call.actor)
    found = expand(call, events, span_of(start, end, zone_for(call)))
    return page_of(call, [masked(call, occurrence) for occurrence in found], limit, cursor)


@app.operation("GET /free-busy")
def query_free_busy(call: Call, people: People, start: When, end: When) -> dict[str, list[Period]]:
    """Show when each person is busy, without details. An unanswered invitation counts as busy, a declined one not."""
    window = span_of(start, end, zone_for(call))
    for person in people:
        _require_access(call, person, "free_busy")
    return {person: [Period(**span._asdict()) for span in busy_spans(call, person, window)] for person in people}


@app.operation("GET /suggestions")
def suggest_meeting_times(
    call: Call,
    people: People,
    minutes: Minutes,
    start: When,
    end: When,
    optional: People | None = None,
    limit: Limit = 10,
) -> list[Suggestion]:
    """Find future times when you and these people are all free and within your own working hours and time zones.

    Slots are 15 minutes apart. Those that suit more of the optional people come first, then the earliest.
    """
    window = span_of(start, end, zone_for(call))
    window = window._replace(start=max(window.start, call.now))
    slots = list(open_slots(window, timedelta(minutes=minutes), working_spans(call, call.actor, window), [], STEP))
    missing: dict[Span, list[str]] = defaultdict(list)
    for person in dict.fromkeys([call.actor, *people, *(optional or [])]):
        _require_access(call, person, "free_busy")
        hours, busy = working_spans(call, person, window), busy_spans(call, person, window)
        for slot in slots:
            if not any(span.covers(slot) for span in hours) or any(span.overlaps(slot) for span in busy):
                missing[slot].append(person)
        if person in (call.actor, *people):
            slots = [slot for slot in slots if not missing[slot]]
    best = sorted(slots, key=lambda slot: len(missing[slot]))[:limit]
    return [Suggestion(optional_unavailable=missing[slot], **slot._asdict()) for slot in best]


@app.operation("GET /conflicts")
def find_double_bookings(
    call: Call, start: When, end: When, person: Email | None = None, limit: Limit = 25, cursor: str | None = None
) -> Page[Clash]:
    """Find the pairs of busy events that overlap on a person's calendar (by default yours)."""
    _require_access(call, person or call.actor, "reader")
    found = [masked(call, o) for o in commitments(call, person or call.actor, span_of(start, end, zone_for(call)))]
    clashes = [Clash(first=one, second=other) for one, other in combinations(found, 2) if other.start < one.end]
    return page_of(call, clashes, limit, cursor)


@app.operation("GET /reports/time")
def report_time_use(call: Call, start: When, end: When, person: Email | None = None) -> TimeUse:
    """Report a person's hours in meetings (timed events with guests), in focus time and away, and whom they meet.

    Overlapping events count once. Time away counts only within working hours.
    """
    person, window = person or call.actor, span_of(start, end, zone_for(call))
    _require_access(call, person, "reader")
    found = [masked(call, occurrence) for occurrence in commitments(call, person, window)]
    work = [span.cut_to(window) for span in working_spans(call, person, window) if span.overlaps(window)]
    meetings = [occurrence for occurrence in found if occurrence.guests and not occurrence.all_day]
    shared = defaultdict(list)
    for meeting in meetings:
        for other in {meeting.organizer, *(guest.person for guest in meeting.guests)} - {person}:
            if meeting.occupies(other):
                shared[other].append(meeting.span.cut_to(window))
    away = [occurrence.span for occurrence in found if occurrence.kind == "out_of_office"]
    return TimeUse(
        working_hours=hours_in(work),
        meeting_hours=hours_in(meeting.span.cut_to(window) for meeting in meetings),
        focus_hours=hours_in(o.span.cut_to(window) for o in found if o.kind == "focus_time"),
        out_of_office_hours=hours_in(day.cut_to(span) for day in work for span in away if day.overlaps(span)),
        hours_with={other: hours_in(shared[other]) for other in sorted(shared)},
    )
