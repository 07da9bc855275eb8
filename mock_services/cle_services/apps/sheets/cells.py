"""Reading and writing cells."""

import csv
import io
import re
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.sheets.areas import Address, Area, Range, position_of
from cle_services.apps.sheets.book import Book, Entry, Written, as_constant, used_area
from cle_services.apps.sheets.records import Cell, Edit, Input, Sheet, Value, Workbook, app
from cle_services.apps.sheets.references import copied, is_formula
from cle_services.kit import Call, Download, Invalid, Limit, Line, Name, Page, Shape, Text, page_of

Rows = Annotated[list[list[Input]], Field(min_length=1, description="A list of rows, each a list of cells.")]
Delimiter = Literal[",", ";", "\t", "|"]

app.offer(Edit).list(filters=["address", "created_by", "created_at"], sort=["-id"])


class Values(Shape):
    range: str
    values: list[list[Value]]


class CellView(Shape):
    sheet: int
    address: str
    input: str
    value: Value
    text: str
    kind: str
    number_format: str


class Appended(Written):
    first_row: int


def view(cell: Cell) -> CellView:
    return CellView(value=cell.value, **cell.model_dump(include=set(CellView.model_fields)))


@app.operation("GET /sheets/{sheet}/values")
def read_range(
    call: Call, sheet: Sheet, range: Range | None = None, render: Literal["values", "formatted", "formulas"] = "values"
) -> Values:
    """Read a range of cells (by default the whole sheet) as rows: calculated values, the text shown, or formulas."""
    book, area = Book(call, sheet.workbook), used_area(sheet, range)

    def show(position: tuple[int, int]) -> Value:
        result, text = book.result(sheet, position), book.entry(sheet, position).input
        return (
            result.text
            if render == "formatted"
            else text
            if render == "formulas" and is_formula(text)
            else result.value
        )

    return Values(range=str(area), values=[list(map(show, row)) for row in area.rows()])


@app.operation("GET /sheets/{sheet}/cells/{address}")
def get_cell(call: Call, sheet: Sheet, address: Address) -> CellView:
    """Read one cell: what was typed, its value, the text shown, its type and its number format."""
    row, column = position_of(address)
    empty = Cell(sheet=sheet.id, address=address, row=row, column=column)
    return view(call.first(Cell, sheet=sheet.id, address=address) or empty)


@app.operation("PUT /sheets/{sheet}/values")
def write_range(call: Call, sheet: Sheet, values: Rows, start: Address = "A1") -> Written:
    """Write values and formulas into cells, from the top left cell `start`. The workbook is then calculated.

    Formulas are written as in Excel, in English: =SUMIF(A:A,"x",B:B), =XLOOKUP(A2,Rates!A:A,Rates!B:B).
    """
    book = Book(call, sheet.workbook)
    book.type_rows(sheet, position_of(start), values)
    return book.commit()


@app.operation("POST /sheets/{sheet}/append")
def append_rows(call: Call, sheet: Sheet, values: Rows) -> Appended:
    """Write rows below the last row of a sheet that has anything in it, from column A."""
    book = Book(call, sheet.workbook)
    book.type_rows(sheet, (sheet.rows + 1, 1), values)
    return Appended(first_row=sheet.rows + 1, **dict(book.commit()))


@app.operation("POST /sheets/{sheet}/clear")
def clear_range(
    call: Call, sheet: Sheet, range: Range, what: Literal["contents", "formats", "all"] = "contents"
) -> Written:
    """Empty a range of cells, or take away their number formats. No other cell moves."""
    book = Book(call, sheet.workbook)
    for place in book.places(sheet, Area.parse(range)):
        text, number_format = book.entries[place]
        book.put(sheet, place[1], Entry(text if what == "formats" else "", number_format if what == "contents" else ""))
    return book.commit()


@app.operation("POST /sheets/{sheet}/format")
def format_range(call: Call, sheet: Sheet, range: Range, number_format: Name) -> Written:
    """Give cells a number format, such as #,##0.00 or 0.0% or dd mmm yyyy. It changes the text shown, not the value."""
    book = Book(call, sheet.workbook)
    for position in used_area(sheet, range).positions():
        book.put(sheet, position, book.entry(sheet, position)._replace(number_format=number_format))
    return book.commit()


@app.operation("POST /sheets/{sheet}/copy")
def copy_range(
    call: Call, sheet: Sheet, range: Range, to: Range, to_sheet: Sheet | None = None, values_only: bool = False
) -> Written:
    """Copy and paste cells, or fill a formula down or across. Relative references move; those with $ do not.

    A larger `to` is filled by repeating the source. values_only pastes results in place of formulas. to_sheet may be
    in another workbook.
    """
    target = to_sheet or sheet
    source, book = Book(call, sheet.workbook), Book(call, target.workbook)
    area, goal = used_area(sheet, range), used_area(target, to)
    height, width = area.size
    goal = goal._replace(bottom=max(goal.bottom, goal.top + height - 1), right=max(goal.right, goal.left + width - 1))
    for row, column in goal.positions():
        origin = area.top + (row - goal.top) % height, area.left + (column - goal.left) % width
        text, number_format = source.entry(sheet, origin)
        text = (
            as_constant(source.result(sheet, origin))
            if values_only
            else copied(text, row - origin[0], column - origin[1])
        )
        book.put(target, (row, column), Entry(text, number_format))
    return book.commit()


@app.operation("GET /workbooks/{workbook}/search")
def find_cells(
    call: Call, workbook: Workbook, text: Line, limit: Limit = 25, cursor: str | None = None
) -> Page[CellView]:
    """Find the cells, on all sheets of a workbook, whose shown text or formula holds a text, in any letter case."""
    book = Book(call, workbook.id)
    cells = (book.cells[place] for place in book.places())
    return page_of(
        call, [view(c) for c in cells if text.casefold() in f"{c.text}\n{c.input}".casefold()], limit, cursor
    )


@app.operation("POST /sheets/{sheet}/replace")
def replace_text(
    call: Call,
    sheet: Sheet,
    find: Annotated[str, Field(min_length=1, max_length=500)],
    replacement: Annotated[str, Field(max_length=500)],
    range: Range | None = None,
    match_case: bool = False,
    whole_cell: bool = False,
    in_formulas: bool = False,
) -> Written:
    """Find and replace text in the cells of a sheet or a range. Formulas are left alone unless in_formulas is true."""
    book = Book(call, sheet.workbook)
    pattern = re.compile(rf"\A{re.escape(find)}\Z" if whole_cell else re.escape(find), 0 if match_case else re.I)
    for place in book.places(sheet, used_area(sheet, range)):
        text = book.entries[place].input
        if in_formulas or not is_formula(text):
            bare = text.removeprefix("'")
            book.put_input(sheet, place[1], text.removesuffix(bare) + pattern.sub(lambda _: replacement, bare))
    return book.commit()


@app.operation("POST /sheets/{sheet}/csv")
def import_csv(call: Call, sheet: Sheet, text: Text, start: Address = "A1", delimiter: Delimiter = ",") -> Written:
    """Write CSV text into a sheet, over what is there. Numbers and dates are recognised; formulas stay plain text."""
    try:
        rows = list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter, strict=True))
    except csv.Error as error:
        raise Invalid(f"The CSV cannot be read: {error}.", fix="Check its quotation marks and delimiter.") from None
    safe: list[list[Input]] = [[f"'{field}" if field[:1] in ("=", "'") else field for field in row] for row in rows]
    return write_range(call, sheet, safe, start)


@app.operation("GET /sheets/{sheet}/csv")
def export_csv(call: Call, sheet: Sheet, range: Range | None = None, delimiter: Delimiter = ",") -> Download:
    """Export a sheet or a range as CSV, with each cell's text as it is shown."""
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, lineterminator="\n").writerows(
        read_range(call, sheet, range, "formatted").values
    )
    return Download(filename=f"{sheet.name}.csv", media_type="text/csv", text=output.getvalue())
