"""Changes that move cells, after which every formula, name, rule and comment still means the same cells."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from cle_services.apps.sheets.areas import GRID, Address, Area, ColumnLetters, Range, column_number, position_of
from cle_services.apps.sheets.book import Book, Entry, Place, Written, used_area
from cle_services.apps.sheets.records import ANCHORED, Sheet, app
from cle_services.apps.sheets.references import Reference, rewrite
from cle_services.kit import Call, Invalid

RowNumber = Annotated[int, Field(ge=1, le=999_999)]
Count = Annotated[int, Field(ge=1, le=5000)]
# Where an area is afterwards, or None if it is gone.
Movement = Callable[[Area], Area | None]


def _follow(book: Book, sheet: Sheet, movement: Movement) -> None:
    def mend(text: str, place: Place) -> str:
        def move(found: Reference) -> Reference | None:
            if not found.is_on(sheet.name, book.sheets[place[0]].name):
                return found
            area = movement(found.area)
            return replace(found, area=area) if area else None

        return rewrite(text, move)

    book.rewrite_formulas(mend)
    for model in ANCHORED:
        for record in book.call.find(model, sheet=sheet.id):
            if area := movement(record.area):
                book.call.save(record, range=record.range if area == record.area else str(area))
            else:
                book.call.delete(record)


def _splice(call: Call, sheet: Sheet, rows: bool, at: int, count: int) -> Written:
    book = Book(call, sheet.workbook)
    if count < 0:
        last = at - count - 1
        book.require_unprotected(
            sheet, GRID._replace(top=at, bottom=last) if rows else GRID._replace(left=at, right=last)
        )
    moved = {}
    for _, position in book.places(sheet):
        entry = book.entries.pop((sheet.id, position))
        if area := Area(*position, *position).spliced(rows, at, count):
            moved[sheet.id, area.corner] = entry
        elif count > 0:
            raise Invalid("That would push cells off the grid.", fix="Insert fewer.")
    book.entries |= moved
    _follow(book, sheet, lambda area: area.spliced(rows, at, count))
    return book.commit()


@app.operation("POST /sheets/{sheet}/rows")
def insert_rows(call: Call, sheet: Sheet, before: RowNumber, count: Count = 1) -> Written:
    """Insert empty rows above a row. Formulas follow their cells, and ranges that span the place grow."""
    return _splice(call, sheet, True, before, count)


@app.operation("DELETE /sheets/{sheet}/rows")
def delete_rows(call: Call, sheet: Sheet, first: RowNumber, count: Count = 1) -> Written:
    """Delete whole rows; those below move up. Ranges shrink, and a reference to a deleted cell becomes #REF!."""
    return _splice(call, sheet, True, first, -count)


@app.operation("POST /sheets/{sheet}/columns")
def insert_columns(call: Call, sheet: Sheet, before: ColumnLetters, count: Count = 1) -> Written:
    """Insert empty columns left of a column. Formulas follow their cells, and ranges that span the place grow."""
    return _splice(call, sheet, False, column_number(before), count)


@app.operation("DELETE /sheets/{sheet}/columns")
def delete_columns(call: Call, sheet: Sheet, first: ColumnLetters, count: Count = 1) -> Written:
    """Delete whole columns; later ones move left. Ranges shrink, and a reference to a deleted cell becomes #REF!."""
    return _splice(call, sheet, False, column_number(first), -count)


@app.operation("POST /sheets/{sheet}/move")
def move_range(call: Call, sheet: Sheet, range: Range, to: Address) -> Written:
    """Cut and paste cells within a sheet. References to them follow, and those to overwritten cells become #REF!."""
    book, source = Book(call, sheet.workbook), used_area(sheet, range)
    row, column = position_of(to)
    step = row - source.top, column - source.left
    goal = source.moved(*step)
    entries = [book.entry(sheet, position) for position in source.positions()]
    for position in source.positions():
        book.put(sheet, position, Entry())
    for position, entry in zip(goal.positions(), entries, strict=True):
        book.put(sheet, position, entry)
    _follow(book, sheet, lambda area: area.moved(*step) if source.covers(area) else None if goal.covers(area) else area)
    return book.commit()
