"""Turns the grids of a file into rows by header."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cle_reviewer.inside.answers import dates, numbers
from cle_reviewer.inside.answers.fields import Field, Habits, column_key, mismatch
from cle_reviewer.inside.failures import Unreadable
from cle_reviewer.inside.readers.model import Cell, Grid

_HEADER_WITHIN = 50


class Row(dict[str, Any]):
    """`row[name]` ignores the case, spaces, hyphens and underscores of a column's name."""

    place = ""

    def __missing__(self, name: str) -> Any:
        if (column := self._column(name)) is None:
            mismatch(f"{self.place} has no column {name!r}", list(self), name, "the column ")
        return self[column]

    def __contains__(self, name: object) -> bool:
        return self._column(name) is not None

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def _column(self, name: object) -> str | None:
        return next((column for column in self if column_key(column) == column_key(name)), None)


class Cells(dict[str, Cell]):
    """A cell that is not here is empty."""

    def __missing__(self, name: str) -> Cell:
        return self.get(name.replace("$", "").upper(), Cell(None))


def sheet_named(file: str, names: Iterable[str], wanted: str) -> str:
    names = list(names)
    matches = [name for name in names if name == wanted] or [n for n in names if column_key(n) == column_key(wanted)]
    if not matches:
        mismatch(f"{file} has no sheet {wanted!r}", names, wanted, "the sheet ")
    return matches[0]


def cells(file: str, sheets: dict[str, dict[str, list[Any]]], sheet: str | None) -> Cells:
    if not sheets:
        raise Unreadable(f"{file} is not a workbook")
    filled = [name for name, content in sheets.items() if content] or list(sheets)[:1]
    if sheet is None and len(filled) > 1:
        raise Unreadable(f"{file} is ambiguous: it has values on several sheets ({', '.join(filled)})")
    chosen = filled[0] if sheet is None else sheet_named(file, sheets, sheet)
    return Cells({name: Cell(*cell) for name, cell in sheets[chosen].items()})


def table(file: str, grids: list[Grid], columns: Sequence[str], sheet: str | None, stated: Habits) -> list[Row]:
    if sheet is not None:
        chosen = sheet_named(file, (grid.name for grid in grids), sheet)
        grids = [grid for grid in grids if grid.name == chosen]
    grids = [grid._replace(rows=[row for row in grid.rows if _extent(row[1])]) for grid in grids]
    filled = [grid for grid in grids if grid.rows]
    if not filled:
        if any(grid.headed for grid in grids):
            return []
        raise Unreadable(f"{file} holds no table")
    found = [(grid, start) for grid in filled if (start := _header(grid, columns)) is not None]
    if not found:
        headers = [grid.rows[_header(grid, ()) or 0][1] for grid in filled]
        shown = headers[0] if len(headers) == 1 else headers
        mismatch(f"{file} has no table with all the columns", shown, list(columns), "the columns ")
    # A sheet of notes has one column, and is no rival to a real table.
    found = [(grid, start) for grid, start in found if _width(grid.rows[start][1]) > 1] or found
    if len(found) > 1:
        raise Unreadable(f"{file} is ambiguous: it has several such tables ({', '.join(g.name for g, _ in found)})")
    return _rows(file, *found[0], columns, stated)


def _header(grid: Grid, columns: Sequence[str]) -> int | None:
    """The index of the header among the rows. A title, or a note on who made the file, may stand above it."""
    rows = [values for _, values in grid.rows[: 1 if grid.headed else _HEADER_WITHIN]]
    if columns:
        wanted = set(map(column_key, columns))
        return next((index for index, row in enumerate(rows) if wanted <= set(map(column_key, row))), None)
    wide = [index for index, row in enumerate(rows) if _width(row) > 1]
    if not wide:
        return 0
    extents = Counter(_extent(rows[index]) for index in wide)
    usual = max(extents, key=lambda extent: (extents[extent], extent))
    start = next(index for index in wide if _extent(rows[index]) >= usual)
    # Figures make no header. So these rows are wider than theirs, which is above them.
    if start and any(isinstance(value, str) and numbers.readings(value) for value in rows[start]):
        return max((index for index in wide if index < start), default=start if _are_years(rows[start]) else start - 1)
    return start


def _are_years(row: list[Any]) -> bool:
    figures = [str(value) for value in row if numbers.readings(str(value))]
    return all(len(figure) == 4 and figure.startswith(("19", "20")) for figure in figures)


def _rows(file: str, grid: Grid, start: int, columns: Sequence[str], stated: Habits) -> list[Row]:
    where = f"{file}, {grid.name}" if grid.name else file
    if grid.cut:
        raise Unreadable(f"{where} has more than {len(grid.rows) - 1} rows")
    header, body = grid.rows[start][1], grid.rows[start + 1 :]
    names = _names(where, header, columns)
    # A long report may repeat its header.
    body = [(number, values) for number, values in body if grid.headed or values != header]
    filled = {
        name: [values[index] if index < len(values) else None for _, values in body] for index, name in names.items()
    }
    habits = _habits(filled, grid.delimiter, stated)
    rows = []
    for position, (number, values) in enumerate(body):
        row = Row()
        row.place = f"{where}, {'line' if grid.delimiter else 'row'} {number}"
        if grid.delimiter and _extent(values) > len(header):
            problem = f"has more fields than the header. A value with {grid.delimiter!r} in it needs quotation marks"
            mismatch(f"{row.place} {problem}", values, header, "the fields ")
        for name, column in filled.items():
            row[name] = _field(column[position], f"{row.place}, column {name}", habits[name])
        if not all(map(_is_empty, row.values())):
            rows.append(row)
    return rows


def _names(where: str, header: list[Any], columns: Sequence[str]) -> dict[int, str]:
    """By position. A column that the check asked for is spelt as the check spells it."""
    asked = {column_key(column): column for column in columns}
    names: dict[int, str] = {}
    seen: Counter[str] = Counter()
    for index, title in enumerate(header):
        if _is_empty(title):
            continue
        key = column_key(title)
        seen[key] += 1
        if seen[key] > 1 and (key in asked or not asked):
            raise Unreadable(f"{where} is ambiguous: two columns are called {title!r}")
        names[index] = asked.get(key, str(title).strip()) + (f" ({seen[key]})" if seen[key] > 1 else "")
    return names


def _habits(columns: dict[str, list[Any]], delimiter: str, stated: Habits) -> dict[str, Habits]:
    """A column's own evidence comes first, then that of the other columns."""
    marks, orders = _evidence(columns, numbers.evidence), _evidence(columns, dates.evidence)
    # Semicolons are what a spreadsheet saves where the decimal mark is a comma.
    usual = "?" if delimiter == ";" else None
    return {name: Habits(stated.decimal or marks[name] or usual, stated.order or orders[name]) for name in columns}


def _evidence(columns: dict[str, list[Any]], shown_by: Callable[[str], str | None]) -> dict[str, str | None]:
    own = {
        name: {sign for text in {value for value in values if isinstance(value, str)} if (sign := shown_by(text))}
        for name, values in columns.items()
    }
    everywhere = {sign for signs in own.values() for sign in signs}
    chosen = {name: signs or everywhere for name, signs in own.items()}
    return {name: "?" if len(signs) > 1 else next(iter(signs), None) for name, signs in chosen.items()}


def _field(value: Any, place: str, habits: Habits) -> Any:
    if value is not None and not isinstance(value, str):
        return value
    field = Field((value or "").strip())
    field.place, field.habits = place, habits
    return field


def _width(values: list[Any]) -> int:
    return sum(not _is_empty(value) for value in values)


def _extent(values: list[Any]) -> int:
    return next((index for index in range(len(values), 0, -1) if not _is_empty(values[index - 1])), 0)


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
