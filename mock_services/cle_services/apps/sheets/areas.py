"""A1 notation."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from cle_services.kit import Invalid

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
MOST_CELLS = 20_000

# Three letters can go beyond the grid, and two are plenty for a caller.
_LETTERS, _DIGITS = "[A-Z]{1,2}", "[1-9][0-9]{0,5}"
_CELL = _LETTERS + _DIGITS

ColumnLetters = Annotated[str, Field(pattern=f"^{_LETTERS}$", examples=["B"])]
Address = Annotated[str, Field(pattern=f"^{_CELL}$", examples=["B2"])]
Range = Annotated[
    str,
    Field(
        pattern=f"^({_CELL}(:{_LETTERS}({_DIGITS})?)?|{_LETTERS}:{_LETTERS})$",
        description="B2, A1:C9, whole columns as A:C, or A2:C for row 2 downwards.",
        examples=["A1:C9"],
    ),
]
# Row and column, from 1.
Position = tuple[int, int]


def column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(letters.upper())))


def column_letters(number: int) -> str:
    higher, digit = divmod(number - 1, 26)
    return (column_letters(higher) if higher else "") + chr(ord("A") + digit)


def address_of(position: Position) -> str:
    return f"{column_letters(position[1])}{position[0]}"


def position_of(address: str) -> Position:
    return Area.parse(address).corner


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> Self:
        ends = re.findall("([A-Z]+)([0-9]*)", text)
        top, bottom = sorted([int(ends[0][1] or 1), int(ends[-1][1] or LAST_ROW)])
        left, right = sorted([column_number(ends[0][0]), column_number(ends[-1][0])])
        return cls(top, left, bottom, right)

    def __str__(self) -> str:
        if self.size == (1, 1):
            return address_of(self.corner)
        return f"{address_of(self.corner)}:{column_letters(self.right)}{self.bottom if self.bottom < LAST_ROW else ''}"

    @property
    def corner(self) -> Position:
        return self.top, self.left

    @property
    def size(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    def holds(self, position: Position) -> bool:
        return self.top <= position[0] <= self.bottom and self.left <= position[1] <= self.right

    def covers(self, other: "Area") -> bool:
        return self.holds(other.corner) and self.holds((other.bottom, other.right))

    def meets(self, other: "Area") -> bool:
        return (
            other.holds((max(self.top, other.top), max(self.left, other.left)))
            and other.top <= self.bottom
            and other.left <= self.right
        )

    def moved(self, down: int, across: int) -> "Area":
        return Area(self.top + down, self.left + across, self.bottom + down, self.right + across)

    def rows(self) -> list[list[Position]]:
        if self.size[0] * self.size[1] > MOST_CELLS:
            raise Invalid(f"{self} is too large.", fix=f"Work on at most {MOST_CELLS} cells at a time.")
        return [
            [(row, column) for column in range(self.left, self.right + 1)] for row in range(self.top, self.bottom + 1)
        ]

    def positions(self) -> Iterator[Position]:
        return (position for row in self.rows() for position in row)

    def spliced(self, rows: bool, at: int, count: int) -> "Area | None":
        """Where the area lies once rows or columns are inserted at `at`, or with a negative count deleted from it."""
        low, high, last = (self.top, self.bottom, LAST_ROW) if rows else (self.left, self.right, LAST_COLUMN)
        if (low, high) == (1, last):
            return self
        low = low if low < at else max(low + count, at)
        high = high if high < at or high == last else min(max(high + count, at - 1), last)
        if high < low:
            return None
        return self._replace(top=low, bottom=high) if rows else self._replace(left=low, right=high)


GRID = Area(1, 1, LAST_ROW, LAST_COLUMN)
