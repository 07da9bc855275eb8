"""Text that remembers where it was found, and the failures that name that place."""

import re
import unicodedata
from typing import NamedTuple, NoReturn

from cle_reviewer.inside.assertions import Explanation
from cle_reviewer.inside.failures import LadderFault


class Habits(NamedTuple):
    """What the rest of a table shows about its writer. None is no evidence, and "?" is evidence both ways."""

    decimal: str | None = None
    order: str | None = None
    """Of day and month: "DM" or "MD"."""


class Field(str):
    """The text of a table's cell."""

    place = ""
    habits = Habits()


class Ambiguous(AssertionError):
    """The text can be read in two ways."""


def stated(decimal: str | None, day_first: bool | None) -> Habits:
    if decimal not in (None, ".", ","):
        raise LadderFault(f'`decimal` must be "." or ",", not {decimal!r}')
    return Habits(decimal, None if day_first is None else "DM" if day_first else "MD")


def habits_of(value: object) -> Habits:
    return value.habits if isinstance(value, Field) else Habits()


def folded(text: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def column_key(name: object) -> str:
    """`Unit price`, `unit_price` and `UnitPrice` are one name."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", folded(name))


def mismatch(message: str, found: object, expected: object, relation: str = "") -> NoReturn:
    raise AssertionError(Explanation("", message, relation, found, expected))


def refuse(value: object, problem: str, wanted: str, kind: type[AssertionError] = AssertionError) -> NoReturn:
    place = f"{value.place}: " if isinstance(value, Field) else ""
    explanation = Explanation("", f"{place}{value!r:.200} {problem}", "", value, None)
    explanation.expected = wanted
    raise kind(explanation)
