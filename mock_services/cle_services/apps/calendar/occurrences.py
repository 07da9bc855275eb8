"""Laying events out in time, with their exceptions."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import takewhile

from pydantic import Field

from cle_services.apps.calendar.records import Event, Guest, SeriesException, profile_of
from cle_services.apps.calendar.times import LONGEST, WEEKDAYS, Span, in_utc, joined, on_the_wall, whole_day
from cle_services.kit import Call, NotFound, Shape


class Occurrence(Shape):
    event: int
    day: date = Field(description="The day on which the series puts it, by which it is named even after a move.")
    title: str
    start: datetime
    end: datetime
    local_start: str
    time_zone: str
    all_day: bool
    kind: str
    busy: bool
    location: str
    room: str | None
    organizer: str
    guests: list[Guest]

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def occupies(self, person: str) -> bool:
        return self.busy and not any(guest.person == person and guest.response == "declined" for guest in self.guests)


def planned(event: Event, through: date) -> Iterator[tuple[date, Span]]:
    """Where the rule puts each occurrence, before any exception."""
    zone = event.time_zone
    first, last = on_the_wall(event.start, zone), on_the_wall(event.end, zone)
    if not event.recurrence:
        yield first.date(), event.span
        return
    for wall in takewhile(lambda wall: wall.date() <= through, event.recurrence.starts(first)):
        start = in_utc(wall, zone)
        # A whole day has 23 or 25 hours when the clocks change.
        yield (
            wall.date(),
            Span(start, in_utc(wall + (last - first), zone) if event.all_day else start + event.span.length),
        )


def planned_on(event: Event, day: date) -> Span:
    if not event.recurrence:
        raise NotFound(f"{event.title} does not recur.", fix="Act on the event itself, with no day.")
    if span := dict(planned(event, day)).get(day):
        return span
    raise NotFound(f"{event.title} does not occur on {day}.", fix="Give a day from list_occurrences.")


def exception_on(call: Call, event: Event, day: date) -> SeriesException:
    planned_on(event, day)
    return call.first(SeriesException, event=event.id, day=day) or SeriesException(event=event.id, day=day)


def expand(call: Call, events: Iterable[Event], window: Span) -> list[Occurrence]:
    found = []
    for event in events:
        if event.status == "cancelled":
            continue
        exceptions = {e.day: e for e in call.find(SeriesException, event=event.id)} if event.recurrence else {}
        # An occurrence may have been moved into the window from a later day.
        for day, span in planned(event, max([window.end.date() + timedelta(days=1), *exceptions])):
            exception = exceptions.get(day)
            if exception and exception.start and exception.end:
                span = Span(exception.start, exception.end)
            if span.overlaps(window) and not (exception and exception.cancelled):
                found.append(_occurrence(event, day, span, exception or SeriesException(event=event.id, day=day)))
    return sorted(found, key=lambda occurrence: (occurrence.start, occurrence.event))


def _occurrence(event: Event, day: date, span: Span, exception: SeriesException) -> Occurrence:
    return Occurrence(
        event=event.id,
        day=day,
        title=exception.title or event.title,
        start=span.start,
        end=span.end,
        local_start=on_the_wall(span.start, event.time_zone).isoformat(timespec="minutes"),
        location=event.location if exception.location is None else exception.location,
        guests=[g.model_copy(update={"response": exception.responses.get(g.person, g.response)}) for g in event.guests],
        **event.model_dump(include={"time_zone", "all_day", "kind", "busy", "room", "organizer"}),
    )


def horizon(call: Call, event: Event) -> Span:
    """The time over which an event is checked for clashes: for a series, a year from its start or from now."""
    return Span(event.start, max(event.start, call.now) + LONGEST) if event.recurrence else event.span


def commitments(call: Call, person: str, window: Span) -> list[Occurrence]:
    return [found for found in expand(call, call.find(Event, people=person), window) if found.occupies(person)]


def busy_spans(call: Call, person: str, window: Span) -> list[Span]:
    return joined(found.span.cut_to(window) for found in commitments(call, person, window))


def working_spans(call: Call, person: str, window: Span) -> list[Span]:
    """A person's working hours on each day that the window touches, less their holidays."""
    profile = profile_of(call, person)
    zone, hours = profile.time_zone, profile.working_hours
    first, last = (on_the_wall(instant, zone).date() for instant in window)
    holidays = (
        expand(call, call.find(Event, calendar=profile.holidays, all_day=True), window.padded(2880))
        if profile.holidays
        else []
    )
    spans = []
    for day in (first + timedelta(days=step) for step in range((last - first).days + 1)):
        # A holiday is a date, wherever the person is.
        if WEEKDAYS[day.weekday()] in hours.days and not any(
            h.span.covers(whole_day(day, h.time_zone)) for h in holidays
        ):
            spans.append(
                Span(*(in_utc(datetime.combine(day, time.fromisoformat(t)), zone) for t in (hours.start, hours.end)))
            )
    return spans
