"""Kinds of text that most apps need, and the limits on any value that is stored."""

import math
from typing import Annotated

from pydantic import Field, StringConstraints

from cle_services.kit.errors import Invalid

# Larger whole numbers do not survive a JSON reader that uses doubles.
LARGEST_NUMBER = 2**53
DEEPEST_NESTING = 16

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^[^\r\n]*$")]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\r\n]*$")]
Code = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$")]
Text = Annotated[str, StringConstraints(max_length=200_000)]
Email = Annotated[
    str,
    StringConstraints(to_lower=True, max_length=254, pattern=r"^[A-Za-z0-9._%+'-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$"),
    Field(examples=["name@company.example"]),
]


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
