"""Events as iCalendar (RFC 5545) text."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
from pydantic import TypeAdapter

from cle_services.apps.calendar.events import require_writer
from cle_services.apps.calendar.occurrences import exception_on, planned_on
from cle_services.apps.calendar.records import Calendar, Event, SeriesException, app, zone_for
from cle_services.apps.calendar.times import WEEKDAYS, Recurrence, Span, checked_span, on_the_wall, whole_day
from cle_services.kit import Call, Download, Invalid, Shape, Text, Zone

_SECOND = timedelta(seconds=1)
_RULE_PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "BYDAY", "BYSETPOS", "WKST"}


class Imported(Shape):
    events: list[int]
    skipped_uids: list[str]


@app.operation("GET /events/{event}/ics")
def export_ics(call: Call, event: Event) -> Download:
    """Export an event or a series, with its guests and exceptions, as an iCalendar (.ics) file."""
    main = _component(event, event.span, event.title, event.location)
    file = icalendar.Calendar({"VERSION": "2.0", "PRODID": "-//pytest-cle//calendar//EN"})
    file.add_component(main)
    if rule := event.recurrence:
        until = rule.until and (rule.until if event.all_day else whole_day(rule.until, event.time_zone).end - _SECOND)
        weekdays = rule.weekdays or (list(WEEKDAYS) if rule.position else None)
        parts = {"FREQ": rule.frequency.upper(), "INTERVAL": rule.interval, "COUNT": rule.count, "UNTIL": until}
        main.add("RRULE", {k: v for k, v in (parts | {"BYDAY": weekdays, "BYSETPOS": rule.position}).items() if v})
    for exception in call.find(SeriesException, event=event.id):
        original = planned_on(event, exception.day)
        if exception.cancelled:
            main.add("EXDATE", _written(event, original.start))
        elif exception.start or exception.title or exception.location is not None:
            span = Span(exception.start or original.start, exception.end or original.end)
            location = event.location if exception.location is None else exception.location
            changed = _component(event, span, exception.title or event.title, location)
            changed.add("RECURRENCE-ID", _written(event, original.start))
            file.add_component(changed)
    return Download(filename=f"event-{event.id}.ics", media_type="text/calendar", text=file.to_ical().decode())


def _written(event: Event, instant: datetime) -> date:
    local = instant.astimezone(ZoneInfo(event.time_zone))
    return local.date() if event.all_day else local


def _component(event: Event, span: Span, title: str, location: str) -> icalendar.Event:
    component = icalendar.Event()
    properties = {
        "UID": event.uid,
        "DTSTAMP": event.updated_at,
        "DTSTART": _written(event, span.start),
        "DTEND": _written(event, span.end),
        "SUMMARY": title,
        "DESCRIPTION": event.description,
        "LOCATION": location,
        "STATUS": event.status.upper(),
        "TRANSP": "OPAQUE" if event.busy else "TRANSPARENT",
        "CLASS": "PRIVATE" if event.private else "PUBLIC",
        "ORGANIZER": f"mailto:{event.organizer}",
    }
    for name, value in properties.items():
        if value:
            component.add(name, value)
    for guest in event.guests:
        component.add("ATTENDEE", f"mailto:{guest.person}", {"PARTSTAT": guest.response.upper().replace("_", "-")})
    return component


@app.operation("POST /ics")
def import_ics(call: Call, text: Text, calendar: Calendar | None = None) -> Imported:
    """Import the events of an iCalendar (.ics) file, with recurrence and exceptions, as your own. Nobody is invited.

    An event that is cancelled, or whose UID is on that calendar already, is skipped.
    """
    require_writer(call, call.actor, calendar)
    try:
        # As bytes, so that it cannot be taken for the name of a file.
        components = icalendar.Calendar.from_ical(_without_zones(text).encode()).walk("VEVENT")
        return _import(call, components, calendar.id if calendar else None)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, IndexError, OSError) as error:
        # The library reports a malformed file in all these ways, and only when a property is read.
        raise Invalid(
            f"The file cannot be imported: {error}",
            fix=f"A VEVENT needs a start, a length and IANA zones. RRULE may have {', '.join(sorted(_RULE_PARTS))}.",
        ) from None


def _without_zones(text: str) -> str:
    """The library would keep a file's own definitions of zones for the whole process, and so for other worlds."""
    unfolded = re.sub(r"[\r\n]+[ \t]", "", text)
    return re.sub(r"(?ims)^BEGIN\W+VTIMEZONE.*?(^END\W+VTIMEZONE\s*|\Z)", "", unfolded)


def _import(call: Call, components: list[Any], calendar: int | None) -> Imported:
    if not components:
        raise ValueError("it has no VEVENT.")
    events: dict[str, Event] = {}
    skipped = []
    for part in sorted(components, key=lambda part: "RECURRENCE-ID" in part):
        uid, cancelled = str(part.get("UID", "")), part.get("STATUS") == "CANCELLED"
        if "RECURRENCE-ID" in part:
            if event := events.get(uid):
                exception = exception_on(call, event, _day(part.decoded("RECURRENCE-ID"), event.time_zone))
                call.save(exception, cancelled=cancelled, **_basics(part, event.time_zone))
        elif cancelled or call.first(
            Event, uid=uid, calendar=calendar, **({} if calendar else {"organizer": call.actor})
        ):
            skipped.append(uid)
        else:
            event = _new_event(call, part, uid, calendar)
            events[event.uid] = event
    return Imported(events=[event.id for event in events.values()], skipped_uids=skipped)


def _new_event(call: Call, part: Any, uid: str, calendar: int | None) -> Event:
    tzinfo = getattr(part.start, "tzinfo", None) or part["DTSTART"].params.get("TZID")
    zone = TypeAdapter(Zone).validate_python(str(tzinfo)) if tzinfo else zone_for(call)
    event = Event(
        uid=uid,
        organizer=call.actor,
        calendar=calendar,
        time_zone=zone,
        all_day=not isinstance(part.start, datetime),
        description=str(part.get("DESCRIPTION", "")),
        busy=part.get("TRANSP") != "TRANSPARENT",
        private=part.get("CLASS") == "PRIVATE",
        recurrence=_recurrence(part["RRULE"], zone) if "RRULE" in part else None,
        **_basics(part, zone),
    )
    call.save(event)
    for excluded in part.exdates:
        call.save(exception_on(call, event, _day(excluded, zone)), cancelled=True)
    return event


def _basics(part: Any, zone: str) -> dict[str, Any]:
    span = checked_span(_instant(part.start, zone), _instant(part.end, zone))
    if not 2000 <= span.start.year < 2100 or "RDATE" in part:
        raise ValueError("an event has an RDATE, or lies outside the years 2000 to 2099.")
    return {
        "title": str(part.get("SUMMARY") or "(no title)"),
        "location": str(part.get("LOCATION", "")),
        **span._asdict(),
    }


def _recurrence(rule: Any, zone: str) -> Recurrence:
    days = [re.fullmatch(r"([+-]?\d)?(\w\w)", day) for day in rule.get("BYDAY", [])]
    positions = [int(day[1]) for day in days if day and day[1]] + [int(p) for p in rule.get("BYSETPOS", [])]
    if set(rule) - _RULE_PARTS or len(positions) > 1 or (len(days) > 1 and any(day and day[1] for day in days)):
        raise ValueError(f"the rule {rule.to_ical().decode()} is not supported.")
    return Recurrence.model_validate(
        {
            "frequency": rule["FREQ"][0].lower(),
            "interval": rule.get("INTERVAL", [1])[0],
            "count": rule.get("COUNT", [None])[0],
            "until": _day(rule["UNTIL"][0], zone) if "UNTIL" in rule else None,
            "weekdays": [day and day[2] for day in days],
            "position": next(iter(positions), None),
        }
    )


def _instant(value: date, zone: str) -> datetime:
    if not isinstance(value, datetime):
        return whole_day(value, zone).start
    return (value if value.tzinfo else value.replace(tzinfo=ZoneInfo(zone))).astimezone(UTC)


def _day(value: date, zone: str) -> date:
    return on_the_wall(_instant(value, zone), zone).date()
