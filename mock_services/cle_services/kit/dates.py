"""Days, times and zones. The years are bounded, so that adding a term to any date that a caller gives is safe."""

import calendar
from datetime import UTC, date, datetime
from functools import cache
from importlib import resources
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field

_FIRST_YEAR, _LAST_YEAR = 1900, 2199


def in_utc(moment: datetime) -> datetime:
    """Whole seconds in one zone, so that stored times sort as text."""
    if moment.utcoffset() is None:
        raise ValueError("a time needs a zone, as in 2026-03-02T09:00:00Z")
    return moment.astimezone(UTC).replace(microsecond=0)


def time_text(moment: datetime) -> str:
    return in_utc(moment).isoformat().replace("+00:00", "Z")


def add_months(day: date, months: int) -> date:
    """The same day of a later (or earlier) month, or that month's last day if it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


@cache
def _zone_names() -> frozenset[str]:
    # The host's own list differs from machine to machine, and has entries such as "localtime".
    return frozenset(resources.files("tzdata").joinpath("zones").read_text().split())


def _known_zone(name: str) -> str:
    if name not in _zone_names():
        raise ValueError("give an IANA time zone, such as Europe/London or UTC")
    return name


Day = Annotated[date, Field(ge=date(_FIRST_YEAR, 1, 1), le=date(_LAST_YEAR, 12, 31))]
Month = Annotated[str, Field(pattern=r"^(19|20|21)[0-9]{2}-(0[1-9]|1[0-2])$", examples=["2026-03"])]
TimeOfDay = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", examples=["09:30"])]
Timestamp = Annotated[
    AwareDatetime,
    Field(ge=datetime(_FIRST_YEAR, 1, 1, tzinfo=UTC), lt=datetime(_LAST_YEAR + 1, 1, 1, tzinfo=UTC)),
    AfterValidator(in_utc),
]
Zone = Annotated[str, AfterValidator(_known_zone), Field(examples=["Europe/London"])]
