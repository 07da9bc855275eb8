"""Field types that most apps need, and the limits on any value that is stored."""

import math
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field, StringConstraints

from cle_services.kit.errors import Invalid

# Larger whole numbers do not survive a JSON reader that uses doubles.
LARGEST_NUMBER = 2**53
DEEPEST_NESTING = 16


def in_utc(moment: datetime) -> datetime:
    """Whole seconds in one zone, so that stored times sort as text."""
    if moment.utcoffset() is None:
        raise ValueError("a time needs a zone, as in 2026-03-02T09:00:00Z")
    try:
        return moment.astimezone(UTC).replace(microsecond=0)
    except OverflowError:
        raise ValueError("the year is out of range") from None


def time_text(moment: datetime) -> str:
    return in_utc(moment).isoformat().replace("+00:00", "Z")


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^[^\r\n]*$")]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\r\n]*$")]
Text = Annotated[str, StringConstraints(max_length=200_000)]
Email = Annotated[
    str,
    StringConstraints(to_lower=True, max_length=254, pattern=r"^[A-Za-z0-9._%+'-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$"),
    Field(examples=["name@company.example"]),
]
Timestamp = Annotated[AwareDatetime, AfterValidator(in_utc)]


def require_storable(value: object, where: str = "arguments", depth: int = 0) -> None:
    """Refuse what JSON can carry but SQLite, or a reply, cannot."""
    if depth > DEEPEST_NESTING:
        raise Invalid(f"{where} is nested too deeply.", fix=f"Nest at most {DEEPEST_NESTING} levels.")
    if isinstance(value, dict):
        for key, item in value.items():
            require_storable(key, f"a key in {where}", depth)
            require_storable(item, f"{where}.{key}" if depth else str(key), depth + 1)
    elif isinstance(value, list | tuple):
        for item in value:
            require_storable(item, where, depth + 1)
    elif isinstance(value, str) and not _is_clean_text(value):
        raise Invalid(f"{where} holds a NUL or a lone surrogate.", fix="Send valid Unicode text with no NUL in it.")
    elif isinstance(value, int | float) and (abs(value) > LARGEST_NUMBER or math.isnan(value)):
        raise Invalid(f"{where} is out of range.", fix=f"Keep numbers within ±{LARGEST_NUMBER}.")


def _is_clean_text(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False
