"""The occurrences of a recurring event."""

from datetime import date, timedelta

from cle_services.apps.calendar.events import new_span
from cle_services.apps.calendar.occurrences import Occurrence, exception_on, expand, planned, planned_on
from cle_services.apps.calendar.placing import request_room, settle
from cle_services.apps.calendar.records import Event, SeriesException, app, notify
from cle_services.apps.calendar.times import Span, When, span_of
from cle_services.kit import Call, Conflict, Day, Limit, Line, Page, Record, Text, page_of

app.offer(SeriesException).list(filters=["cancelled", "day"], sort=["day"])


def _stop_before(call: Call, event: Event, day: date) -> list[SeriesException]:
    """End a series before a day, and return the exceptions that this leaves without one."""
    event.require_editor(call)
    until = day - timedelta(days=1)
    if not event.recurrence or not any(planned(event, until)):
        raise Conflict(
            f"{event.title} is no series that starts before {day}.", fix="Use cancel_event or reschedule_event."
        )
    # Ending a series must not lengthen one that would have ended sooner.
    last = max(planned_day for planned_day, _ in planned(event, until))
    call.save(event, recurrence=event.recurrence.model_copy(update={"count": None, "until": last}))
    return [exception for exception in call.find(SeriesException, event=event.id) if exception.day >= day]


@app.operation("GET /events/{event}/occurrences")
def list_occurrences(
    call: Call, event: Event, start: When, end: When, limit: Limit = 25, cursor: str | None = None
) -> Page[Occurrence]:
    """List when a recurring event takes place between two times in its zone, with its exceptions applied."""
    return page_of(call, expand(call, [event], span_of(start, end, event.time_zone)), limit, cursor)


@app.operation("POST /events/{event}/occurrences/{day}/change")
def change_occurrence(
    call: Call,
    event: Event,
    day: Day,
    start: When | None = None,
    end: When | None = None,
    title: Line | None = None,
    location: Text | None = None,
) -> SeriesException:
    """Move or retitle just one occurrence of a series, named by its original day. After a move, guests answer again."""
    event.require_editor(call)
    exception = exception_on(call, event, day)
    if exception.cancelled:
        raise Conflict(f"The occurrence of {day} is cancelled.", fix="Use restore_occurrence first.")
    call.save(exception, title=title or exception.title, location=exception.location if location is None else location)
    if start or end:
        old = Span(exception.start, exception.end) if exception.start and exception.end else planned_on(event, day)
        span = new_span(
            event, old, start or (str(day) if event.all_day else old.start.isoformat()), end, event.time_zone
        )
        responses = {guest.person: "needs_action" for guest in event.guests if guest.response != "declined"}
        call.save(exception, start=span.start, end=span.end, responses=responses)
        request_room(call, event, event.room)
        settle(call, event, span)
    notify(call, event, "changed", f"the occurrence of {day} has changed.")
    return call.get(SeriesException, exception.id)


@app.operation("POST /events/{event}/occurrences/{day}/cancel")
def cancel_occurrence(call: Call, event: Event, day: Day, message: Text = "") -> SeriesException:
    """Cancel just one occurrence of a series, which frees its room for that time."""
    event.require_editor(call)
    notify(call, event, "cancelled", f"cancelled on {day}. {message}".strip())
    return call.save(exception_on(call, event, day), cancelled=True)


@app.operation("POST /events/{event}/occurrences/{day}/restore")
def restore_occurrence(call: Call, event: Event, day: Day) -> Event:
    """Undo the cancellation of one occurrence, and all changes and answers to it. Its room must still be free."""
    event.require_editor(call)
    if not (exception := exception_on(call, event, day)).id:
        raise Conflict(f"The occurrence of {day} follows its series.", fix="Nothing needs doing.")
    call.delete(exception)
    notify(call, event, "changed", f"the occurrence of {day} is as first planned.")
    return settle(call, event, planned_on(event, day))


@app.operation("POST /events/{event}/occurrences/{day}/split")
def split_series(call: Call, event: Event, day: Day) -> Event:
    """Split a series at an occurrence, to change "this and following" ones. The reply is the new, later series.

    It keeps the guests, answers, room and exceptions. Then update or reschedule it.
    """
    span, rule = planned_on(event, day), event.recurrence
    if rule and rule.count:
        rule = rule.model_copy(update={"count": rule.count - len(list(planned(event, day))) + 1})
    exceptions = _stop_before(call, event, day)
    fields = event.model_dump(exclude={*Record.model_fields, "uid"})
    later = call.save(Event(**fields), start=span.start, end=span.end, recurrence=rule)
    for exception in exceptions:
        call.save(exception, event=later.id)
    return later


@app.operation("POST /events/{event}/end")
def end_series(call: Call, event: Event, last_day: Day) -> Event:
    """Stop a recurring event after a day. Earlier occurrences stay."""
    for exception in _stop_before(call, event, last_day + timedelta(days=1)):
        call.delete(exception)
    notify(call, event, "cancelled", f"ends after {last_day}.")
    return event
