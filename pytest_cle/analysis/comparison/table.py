"""A table as plain data."""

from dataclasses import dataclass, field
from typing import Literal

Cell = str | int | float | bool | None
Row = dict[str, Cell]
Kind = Literal["text", "count", "share", "points", "number", "dollars", "seconds", "flag"]


@dataclass
class Table:
    name: str
    """Stable: it names the CSV file."""
    title: str
    columns: dict[str, Kind]
    """A `share`, and `points` (a difference of shares), are fractions. None is unknown, or does not apply."""
    rows: list[Row] = field(default_factory=list)
