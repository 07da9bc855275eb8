"""SLA arithmetic: how much business time has run, and when a target runs out."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time, timedelta
from typing import get_args
from zoneinfo import ZoneInfo

from cle_services.apps.helpdesk.records import Schedule, Weekday
from cle_services.kit import Shape, Timestamp

_NEVER = datetime(9000, 1, 1, tzinfo=UTC)


class Run(Shape):
    """A stretch in which a clock ran. One without an end is still running."""

    start: Timestamp
    end: Timestamp | None = None


def _windows(runs: Sequence[Run], schedule: Schedule | None, until: datetime) -> Iterator[tuple[datetime, datetime]]:
    """The parts of the runs that lie in business hours."""
    for run in runs:
        end = min(run.end or until, until)
        if schedule is None:
            yield run.start, max(run.start, end)
            continue
        zone = ZoneInfo(schedule.zone)
        day = run.start.astimezone(zone).date()
        while day <= end.astimezone(zone).date():
            if get_args(Weekday)[day.weekday()] in schedule.days and day not in schedule.holidays:
                # In UTC, since subtracting local times ignores a change to summer time.
                opens, closes = (
                    datetime.combine(day, time.fromisoformat(hour), zone).astimezone(UTC)
                    for hour in (schedule.opens, schedule.closes)
                )
                if max(opens, run.start) < min(closes, end):
                    yield max(opens, run.start), min(closes, end)
            day += timedelta(days=1)


def minutes_used(runs: Sequence[Run], schedule: Schedule | None, now: datetime) -> int:
    return sum((end - start for start, end in _windows(runs, schedule, now)), timedelta()) // timedelta(minutes=1)


def deadline(runs: Sequence[Run], schedule: Schedule | None, minutes: int) -> datetime | None:
    """When the target ran out or will. None if the clock has stopped within it."""
    left, due = timedelta(minutes=minutes), None
    for start, end in _windows(runs, schedule, _NEVER):
        if end - start > left:
            # A target that is used up at closing time is due then, not on the next morning.
            return start + left if left else due
        left, due = left - (end - start), end
    return None
