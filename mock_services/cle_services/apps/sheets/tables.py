"""Working on a range as a table, whose first row holds the headings of its columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from math import fsum
from statistics import fmean, median
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.sheets.areas import ColumnLetters, Range, column_number
from cle_services.apps.sheets.book import Book, Entry, Written, used_area
from cle_services.apps.sheets.records import Input, Result, Sheet, Value, app
from cle_services.apps.sheets.references import copied, is_formula
from cle_services.kit import Call, Conflict, Invalid, Limit, Line, Page, Shape, page_of

Headings = Annotated[list[Line], Field(min_length=1, max_length=20)]
Aggregate = Literal["sum", "count", "average", "median", "min", "max"]
_AGGREGATES: dict[str, Callable[[list[float]], float]] = {
    "sum": fsum,
    "average": fmean,
    "median": median,
    "min": min,
    "max": max,
}


class Row(Shape):
    row: int
    values: dict[str, Value]


class Upserted(Written):
    updated_rows: list[int]
    added_rows: list[int]


class Group(Shape):
    keys: list[Value]
    result: float | None


class Profile(Shape):
    heading: str
    kinds: dict[str, int]
    distinct: int
    min: Value
    max: Value
    sum: float | None


class Table:
    def __init__(self, call: Call, sheet: Sheet, text: str | None) -> None:
        self.sheet, self.book, self.area = sheet, Book(call, sheet.workbook), used_area(sheet, text)
        header, *body = self.area.rows()
        headings = ((self.book.result(sheet, position).text, position[1]) for position in header)
        self.columns: dict[str, int] = {}
        for heading, column in headings:
            if heading:
                self.columns.setdefault(heading, column)
        self.rows = [cells[0][0] for cells in body if any(self.book.result(sheet, cell).text for cell in cells)]

    def column(self, heading: str) -> int:
        if heading not in self.columns:
            known = ", ".join(self.columns) or "none"
            raise Invalid(f"No column is headed {heading}.", fix=f"The headings in row {self.area.top} are: {known}.")
        return self.columns[heading]

    def at(self, row: int, column: int) -> Result:
        return self.book.result(self.sheet, (row, column))

    def groups(self, headings: Sequence[str]) -> list[list[int]]:
        """The rows that agree in these columns, ignoring letter case, in order of first appearance."""
        columns = list(map(self.column, headings))
        groups: dict[tuple[object, ...], list[int]] = {}
        for row in self.rows:
            groups.setdefault(tuple(_rank(self.at(row, column)) for column in columns), []).append(row)
        return list(groups.values())

    def arrange(self, rows: Sequence[int]) -> Written:
        """Put these rows under the header, in this order, and empty the rest."""
        before = dict(self.book.entries)
        for offset, cells in enumerate(self.area.rows()[1:]):
            for row, column in cells:
                origin = rows[offset] if offset < len(rows) else 0
                text, number_format = before.get((self.sheet.id, (origin, column)), Entry())
                self.book.put(self.sheet, (row, column), Entry(copied(text, row - origin, 0), number_format))
        return self.book.commit(validate=False)


def _rank(result: Result) -> tuple[int, float, str]:
    """As spreadsheets sort: numbers, then text, then truth values, then errors."""
    if result.number is not None:
        return 0, result.number, ""
    return ["", "text", "boolean", "error", "empty"].index(result.kind), 0, result.text.casefold()


def _tidy(number: float) -> float:
    return float(f"{number:.15g}")


def _passes(result: Result, operator: str, wanted: str) -> bool:
    if operator == "~":
        return wanted.casefold() in result.text.casefold()
    value = result.value
    if result.kind == "number" and result.number is not None:
        try:
            order = (result.number > float(wanted)) - (result.number < float(wanted))
        except ValueError:
            return operator == "!="
    elif operator[0] in "<>" and result.kind != "date":
        return False
    else:
        text = ("" if value is None else str(value)).casefold()
        order = (text > wanted.casefold()) - (text < wanted.casefold())
    return {"=": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[
        operator
    ]


@app.operation("GET /sheets/{sheet}/query")
def query_rows(
    call: Call,
    sheet: Sheet,
    where: Annotated[Sequence[Line], Field(max_length=20)] = (),
    range: Range | None = None,
    limit: Limit = 25,
    cursor: str | None = None,
) -> Page[Row]:
    """Filter the rows of a table (by default the whole sheet, headed by its first row), and read them by heading.

    Each `where`, such as `Amount >= 100`, must hold. The operators are = and != for anything, ~ for contains, and
    < <= > >= for numbers and dates (2026-03-02).
    """
    table = Table(call, sheet, range)
    rows = table.rows
    for condition in where:
        if not (parts := re.fullmatch(r"(.+?) ?(!=|<=|>=|[=<>~]) ?(.*)", condition)):
            raise Invalid(
                f"{condition} is no condition.", fix="Give a heading, an operator and a value: Amount >= 100."
            )
        column = table.column(parts[1])
        rows = [row for row in rows if _passes(table.at(row, column), parts[2], parts[3])]
    found = [
        Row(row=row, values={name: table.at(row, column).value for name, column in table.columns.items()})
        for row in rows
    ]
    return page_of(call, found, limit, cursor)


@app.operation("POST /sheets/{sheet}/upsert")
def upsert_rows(
    call: Call,
    sheet: Sheet,
    key: Line,
    rows: Annotated[list[dict[str, Input]], Field(max_length=1000)],
    range: Range | None = None,
) -> Upserted:
    """Update the rows of a table whose `key` column matches, and add the others below. Each row is values by heading.

    A new row takes the formulas and formats of the row above it, in the columns that it does not name.
    """
    table = Table(call, sheet, range)
    book, column = table.book, table.column(key)
    known = {str(table.at(group[0], column).value).casefold(): group for group in table.groups([key])}
    updated, added, last = [], [], max(table.rows, default=table.area.top)
    for values in rows:
        if values.get(key) in (None, ""):
            raise Invalid(f"A row has no {key}.", fix="Give the key in every row.")
        group = known.setdefault(str(values[key]).removeprefix("'").casefold(), [])
        if len(group) > 1:
            raise Conflict(f"{key} {values[key]} is in rows {group}.", fix="Remove the duplicates first.")
        if group:
            updated += group
        else:
            last += 1
            _extend(table, last)
            group.append(last)
            added.append(last)
        for heading, value in values.items():
            if heading != key or group[0] in added:
                book.type_rows(sheet, (group[0], table.column(heading)), [[value]])
    return Upserted(updated_rows=updated, added_rows=added, **dict(book.commit()))


def _extend(table: Table, row: int) -> None:
    for column in table.columns.values():
        if table.at(row, column).text:
            raise Conflict(f"Row {row}, below the table, is not empty.", fix="Make room with insert_rows.")
        text, number_format = table.book.entry(table.sheet, (row - 1, column)) if table.rows else Entry()
        table.book.put(table.sheet, (row, column), Entry(copied(text, 1, 0) if is_formula(text) else "", number_format))


@app.operation("POST /sheets/{sheet}/sort")
def sort_rows(call: Call, sheet: Sheet, by: Headings, range: Range | None = None) -> Written:
    """Sort the rows of a table under its header row, by headings; a leading - sorts descending. Blanks go last.

    Formulas move as if copied. Leave a row of totals out of the range.
    """
    table = Table(call, sheet, range)
    rows = table.rows
    for heading in reversed(by):
        column = table.column(heading.removeprefix("-"))
        ranks = {row: _rank(table.at(row, column)) for row in rows if table.at(row, column).text}
        rows = sorted(ranks, key=ranks.__getitem__, reverse=heading.startswith("-")) + [
            r for r in rows if r not in ranks
        ]
    return table.arrange(rows)


@app.operation("POST /sheets/{sheet}/deduplicate")
def deduplicate_rows(call: Call, sheet: Sheet, by: Headings | None = None, range: Range | None = None) -> Written:
    """Remove the rows of a table that repeat an earlier one in these columns (by default all). Later rows move up."""
    table = Table(call, sheet, range)
    return table.arrange([group[0] for group in table.groups(by or list(table.columns))])


@app.operation("GET /sheets/{sheet}/pivot")
def pivot_rows(
    call: Call, sheet: Sheet, group_by: Headings, value: Line, aggregate: Aggregate = "sum", range: Range | None = None
) -> list[Group]:
    """Summarise a table as a pivot table does: group its rows by headings, and aggregate the column `value`.

    count counts cells that are not empty; the others ignore what is not a number.
    """
    table = Table(call, sheet, range)
    column, groups = table.column(value), []
    for rows in table.groups(group_by):
        results = [table.at(row, column) for row in rows]
        numbers = [result.number for result in results if result.number is not None]
        if aggregate == "count":
            figure: float | None = sum(result.kind != "empty" for result in results)
        else:
            figure = _tidy(_AGGREGATES[aggregate](numbers)) if numbers else None
        groups.append(Group(keys=[table.at(rows[0], table.column(name)).value for name in group_by], result=figure))
    return groups


@app.operation("GET /sheets/{sheet}/profile")
def profile_columns(call: Call, sheet: Sheet, range: Range | None = None) -> list[Profile]:
    """Report on each column of a table: how many cells are empty, text, numbers or errors, and its extremes and sum."""
    table, profiles = Table(call, sheet, range), []
    for heading, column in table.columns.items():
        results = [table.at(row, column) for row in table.rows]
        ordered = sorted((result for result in results if result.number is not None), key=_rank)
        numbers = [result.number or 0 for result in results if result.kind == "number"]
        profiles.append(
            Profile(
                heading=heading,
                kinds=Counter(result.kind for result in results),
                distinct=len({_rank(result) for result in results if result.text}),
                min=ordered[0].value if ordered else None,
                max=ordered[-1].value if ordered else None,
                sum=_tidy(fsum(numbers)) if numbers else None,
            )
        )
    return profiles


@app.operation("POST /sheets/{sheet}/split")
def split_column(
    call: Call, sheet: Sheet, column: ColumnLetters, separator: Annotated[str, Field(min_length=1, max_length=10)]
) -> Written:
    """Split the text in a column at a separator, into that column and those to its right, which must be empty."""
    book, number = Book(call, sheet.workbook), column_number(column)
    for place in book.places(sheet, used_area(sheet, f"{column}:{column}")):
        cell = book.cells[place]
        if cell.kind == "text" and separator in cell.text and cell.input and not is_formula(cell.input):
            parts = [part.strip() for part in cell.text.split(separator)]
            if any(book.result(sheet, (cell.row, number + step)).text for step in range(1, len(parts))):
                raise Conflict(f"Splitting {cell.address} would overwrite cells.", fix="Make room with insert_columns.")
            book.type_rows(sheet, place[1], [[f"'{part}" if is_formula(part) else part for part in parts]])
    return book.commit()
