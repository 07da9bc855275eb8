"""Tables for a terminal and for a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from pytest_cle.analysis.comparison.table import Cell, Kind, Table
from pytest_cle.text import dollars, duration, percent, printable

# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TEXT = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]|\s*[$.]?\d[\d\s.,:/%eE+-]*$|(?i:true|false)$")
_FORMATS: dict[Kind, Callable[[Any], str]] = {
    "text": lambda text: printable(" ".join(text.split()), 200),
    "count": lambda number: f"{number:,.0f}",
    "share": percent,
    "points": lambda change: f"{change * 100:+z.2f}",
    "number": lambda number: f"{number:z.2f}",
    "dollars": dollars,
    "seconds": duration,
    "flag": lambda flag: "yes" if flag else "no",
}


def show(value: Cell, kind: Kind) -> str:
    """A cell as people read it."""
    return "-" if value is None else _FORMATS[kind](value)


def as_text(table: Table) -> list[str]:
    """A column that says nothing is left out, and a slice that is the only one moves into the title."""
    labels = {row["slice"] for row in table.rows}
    only = labels.pop() if len(labels) == 1 else None
    columns = []
    for name, kind in table.columns.items():
        if not (name == "slice" and only) and any(row[name] is not None for row in table.rows):
            cells = [name, *(show(row[name], kind) for row in table.rows)]
            width = max(map(_width, cells))
            gaps = [" " * (width - _width(cell)) for cell in cells]
            columns.append([c + gap if kind == "text" else gap + c for c, gap in zip(cells, gaps, strict=True)])
    title = f"{table.title}: {show(only, 'text')}" if only else table.title
    return [title, *("  " + "  ".join(line).rstrip() for line in zip(*columns, strict=True))]


def as_csv(table: Table) -> bytes:
    """With a byte order mark, without which Excel misreads Chinese."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table.columns)
    writer.writerows([_csv_cell(row[name]) for name in table.columns] for row in table.rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _csv_cell(value: Cell) -> Cell:
    if isinstance(value, str):
        return f"'{value}" if _NOT_TEXT.match(value) else value
    return round(value, 6) if isinstance(value, float) else value


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
