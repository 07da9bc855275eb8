"""What every format is read into."""

from datetime import datetime
from typing import Any, NamedTuple


class Line(NamedTuple):
    place: str
    shown: str
    """For the reviewer: with formulas, tracked changes and the reader's own notes."""
    plain: str
    """For checks: only what the document says. A note by the reader has none."""


class Cell(NamedTuple):
    value: Any
    formula: str | None = None
    note: str | None = None
    """Why a formula could not be recalculated, or how its stored value differed."""


class Grid(NamedTuple):
    name: str
    rows: list[tuple[int, list[Any]]]
    """Each with its number in the file."""
    delimiter: str = ""
    headed: bool = False
    """The format itself says that the first row is the header."""
    cut: bool = False


class Document:
    def __init__(self, now: datetime) -> None:
        self.now = now
        self.lines: list[Line] = []
        self.tables: list[Grid] = []
        self.cells: dict[str, dict[str, Cell]] = {}

    def add(self, place: str, shown: str, plain: str | None = None) -> None:
        """Text without marks may have several lines."""
        if plain is None:
            self.lines += [Line(place, line, line) for line in shown.splitlines() if line.strip()]
        elif shown.strip():
            self.lines.append(Line(place, _one_line(shown), _one_line(plain)))

    def note(self, place: str, text: str) -> None:
        self.add(place, f"[{text}]", "")


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
