"""Wall-clock times, spans and rules of recurrence."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Literal, NamedTuple, Self, get_args
from zoneinfo import ZoneInfo

from dateutil import rrule
from pydantic import Field, model_validator

from cle_services.kit import Day, Invalid, Shape

LONGEST = timedelta(days=366)
Weekday = Literal["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
Minutes = Annotated[int, Field(ge=5, le=1440)]
When = Annotated[
    str,
    Field(
        pattern=r"^20[0-9]{2}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
        r"(T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])?)?$",
        description="A local time (2026-03-02T10:00), one with an offset or Z, or a date for the start of that day.",
        examples=["2026-03-02T10:00"],
    ),
]


class Span(NamedTuple):
    start: datetime
    end: datetime

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def padded(self, minutes: int) -> "Span":
        return Span(self.start - timedelta(minutes=minutes), self.end + timedelta(minutes=minutes))

    def cut_to(self, other: "Span") -> "Span":
        return Span(max(self.start, other.start), min(self.end, other.end))

    @property
    def length(self) -> timedelta:
        return self.end - self.start


def moment(text: str, zone: str) -> datetime:
    try:
        given = datetime.fromisoformat(text)
    except ValueError:
        raise Invalid(f"There is no such day as {text[:10]}.", fix="Check the length of the month.") from None
    if given.tzinfo:
        return given.astimezone(UTC)
    found = in_utc(given, zone)
    if "T" in text and on_the_wall(found, zone) != given:
        raise Invalid(f"{text} does not exist in {zone}: the clocks go forward.", fix="Choose an hour later.")
    return found


def checked_span(start: datetime, end: datetime) -> Span:
    if not timedelta(0) < end - start <= LONGEST:
        raise Invalid(
            "The end must come after the start, and within 366 days of it.",
            fix="A date as the end means the start of that day, so give the day after the last one.",
        )
    return Span(start, end)


def span_of(start: str, end: str, zone: str) -> Span:
    return checked_span(moment(start, zone), moment(end, zone))


def in_utc(wall: datetime, zone: str) -> datetime:
    return wall.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)


def on_the_wall(instant: datetime, zone: str) -> datetime:
    return instant.astimezone(ZoneInfo(zone)).replace(tzinfo=None)


def whole_day(day: date, zone: str) -> Span:
    midnight = datetime.combine(day, time())
    return Span(in_utc(midnight, zone), in_utc(midnight + timedelta(days=1), zone))


def joined(spans: Iterable[Span]) -> list[Span]:
    """The same time, with no two spans overlapping or touching."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start <= result[-1].end:
            result[-1] = Span(result[-1].start, max(result[-1].end, span.end))
        else:
            result.append(span)
    return result


def hours_in(spans: Iterable[Span]) -> float:
    return round(sum(span.length.total_seconds() for span in joined(spans)) / 3600, 2)


class Recurrence(Shape):
    """How an event repeats, at the same wall-clock time in its own time zone."""

    frequency: Literal["daily", "weekly", "monthly", "yearly"]
    interval: Annotated[int, Field(ge=1, le=99)] = 1
    weekdays: Annotated[list[Weekday], Field(max_length=7)] = Field(default=[], description="For weekly and monthly.")
    position: Literal[1, 2, 3, 4, -1] | None = Field(
        default=None, description="Monthly: which of the month's `weekdays` (or days, if none). -1 is the last."
    )
    count: Annotated[int, Field(ge=1, le=1000)] | None = None
    until: Day | None = Field(default=None, description="The last day on which it may occur.")

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.count and self.until:
            raise ValueError("give count or until, not both")
        if (self.position and self.frequency != "monthly") or (self.weekdays and self.frequency in ("daily", "yearly")):
            raise ValueError("position goes with monthly, and weekdays with weekly or monthly")
        return self

    def starts(self, first: datetime) -> Iterator[datetime]:
        """Wall-clock times. As in iCalendar, a month that lacks the day is skipped."""
        frequencies: dict[str, Literal[0, 1, 2, 3]] = {"yearly": 0, "monthly": 1, "weekly": 2, "daily": 3}
        weekdays = [WEEKDAYS.index(day) for day in self.weekdays] or (list(range(7)) if self.position else None)
        until = datetime.combine(self.until, time.max) if self.until else None
        rule = rrule.rrule(
            frequencies[self.frequency],
            first,
            self.interval,
            rrule.MO,
            self.count,
            until,
            self.position,
            byweekday=weekdays,
        )
        return iter(rule)
