"""Finding and rewriting the references in a formula.

The engine can do some of this, but it breaks a range whose last row is deleted, and leaves names behind.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from cle_services.apps.sheets.areas import GRID, LAST_COLUMN, LAST_ROW, Area, column_letters, column_number

_QUOTED = r'"[^"]*"'
_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
_REFERENCE = re.compile(
    rf"{_QUOTED}|(?<![\w.$])(?:(?P<sheet>'[^']{{1,31}}'|[\w.]{{1,31}})!)?"
    rf"(?P<ends>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w(.!])|'[^']{{1,31}}'"
)


@dataclass(frozen=True)
class Reference:
    sheet: str | None
    area: Area
    # For each side of the area: "$" if it is absolute, "" if relative, and None if left out, as the rows of A:C are.
    marks: tuple[str | None, ...]
    is_range: bool

    def __str__(self) -> str:
        sides = [
            "" if mark is None else mark + (column_letters(side) if place % 2 else str(side))
            for place, (mark, side) in enumerate(zip(self.marks, self.area, strict=True))
        ]
        ends = sides[1] + sides[0] + (f":{sides[3]}{sides[2]}" if self.is_range else "")
        return f"{quoted(self.sheet)}!{ends}" if self.sheet else ends

    def is_on(self, sheet: str, home: str) -> bool:
        """`home` is the sheet of the formula."""
        return (self.sheet or home).casefold() == sheet.casefold()


def quoted(sheet: str) -> str:
    return sheet if re.fullmatch(r"[A-Za-z]{4,}[0-9]*", sheet) else f"'{sheet}'"


def is_formula(text: str) -> bool:
    return text.startswith("=")


def references_in(text: str) -> Iterator[Reference]:
    return filter(None, map(_read, _REFERENCE.finditer(text) if is_formula(text) else ()))


def words_in(text: str) -> set[str]:
    """The functions (each with its opening bracket) and names that a formula uses, in capitals."""
    bare = _REFERENCE.sub(" ", text).upper() if is_formula(text) else ""
    return {word + bracket for word, bracket in re.findall(r"([A-Z_]\w*)\s*(\(?)", bare)}


def rewrite(text: str, change: Callable[[Reference], Reference | None]) -> str:
    """A reference that `change` drops, or moves off the grid, becomes #REF!."""

    def substitute(match: re.Match[str]) -> str:
        if (old := _read(match)) is None or (new := change(old)) == old:
            return match[0]
        return (
            str(new)
            if new and all(1 <= side <= last for side, last in zip(new.area, GRID[2:] * 2, strict=True))
            else "#REF!"
        )

    return _REFERENCE.sub(substitute, text) if is_formula(text) else text


def copied(text: str, down: int, across: int) -> str:
    """The formula as it reads when it is copied: relative references move along."""

    def move(reference: Reference) -> Reference:
        sides = zip(reference.area, reference.marks, (down, across) * 2, strict=True)
        return replace(reference, area=Area(*(side + step if mark == "" else side for side, mark, step in sides)))

    return rewrite(text, move)


def renamed(text: str, names: Mapping[str, str]) -> str:
    folded = {old.casefold(): new for old, new in names.items()}
    return rewrite(text, lambda found: replace(found, sheet=folded.get((found.sheet or "").casefold(), found.sheet)))


def with_functions_replaced(text: str, replacements: Mapping[str, str]) -> str:
    """Swap calls that have no arguments, such as TODAY(), outside quoted text."""
    pattern = rf"{_QUOTED}|(?<!\w)({'|'.join(replacements)})\s*\(\s*\)"
    return re.sub(pattern, lambda call: replacements[call[1].upper()] if call[1] else call[0], text, flags=re.I)


def _read(match: re.Match[str]) -> Reference | None:
    if not match["ends"]:
        return None
    ends = match["ends"].split(":")
    sides: list[int] = []
    marks: list[str | None] = []
    for end, (last_row, last_column) in ((ends[0], (1, 1)), (ends[-1], (LAST_ROW, LAST_COLUMN))):
        row, column = re.search(r"(\$?)([0-9]+)", end), re.search(r"(\$?)([A-Za-z]+)", end)
        sides += [int(row[2]) if row else last_row, column_number(column[2]) if column else last_column]
        marks += [row[1] if row else None, column[1] if column else None]
    for low, high in ((0, 2), (1, 3)):
        if sides[low] > sides[high]:
            sides[low], sides[high], marks[low], marks[high] = sides[high], sides[low], marks[high], marks[low]
    if not GRID.covers(area := Area(*sides)):
        return None
    return Reference(match["sheet"] and match["sheet"].strip("'"), area, tuple(marks), len(ends) == 2)
