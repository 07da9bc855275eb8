"""Asking questions of a workbook's formulas. Nothing here changes it."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.sheets.areas import LAST_COLUMN, Address, Area, position_of
from cle_services.apps.sheets.book import Book, Place, as_input
from cle_services.apps.sheets.cells import CellView, view
from cle_services.apps.sheets.records import Input, NamedRange, Result, Sheet, Value, Workbook, app
from cle_services.apps.sheets.references import copied, is_formula, references_in, words_in
from cle_services.kit import Call, Conflict, Invalid, Limit, Page, Shape, page_of

CellName = Annotated[
    str,
    Field(
        pattern=r"^([^!]{1,40}!)?[A-Z]{1,2}[1-9][0-9]{0,5}$",
        description="B2, or Rates!B2 on another sheet.",
        examples=["B2"],
    ),
]
# Far to the right of all that a caller can address, with room for an array to spill.
_SCRATCH = Area(1, LAST_COLUMN - 1000, 1, LAST_COLUMN)
_MOST_GUESSES = 40


class Evaluated(Shape):
    values: list[list[Value]]


class Assumption(Shape):
    cell: CellName
    input: Input


class Effect(Shape):
    cell: str
    before: Value
    after: Value


class Solution(Shape):
    input: float
    result: float


class Finding(Shape):
    cell: str
    problem: Literal["error", "inconsistent_formula", "number_as_text"]
    detail: str


def _place(book: Book, home: Sheet, cell: str) -> Place:
    name, _, address = cell.rpartition("!")
    for sheet in book.sheets.values():
        if sheet.name.casefold() == (name.strip("'") or home.name).casefold():
            return sheet.id, position_of(address)
    raise Invalid(f"There is no sheet {name}.", fix=f"Use: {', '.join(sheet.name for sheet in book.sheets.values())}.")


def _areas_read(book: Book) -> dict[Place, list[tuple[int, Area]]]:
    """What each formula refers to, directly or by a name."""
    names = book.call.find(NamedRange, workbook=book.workbook.id)
    ids = {sheet.name.casefold(): sheet.id for sheet in book.sheets.values()}
    return {
        place: [(ids.get(r.sheet.casefold(), 0) if r.sheet else place[0], r.area) for r in references_in(cell.input)]
        + [(named.sheet, named.area) for named in names if named.name.upper() in words_in(cell.input)]
        for place, cell in book.cells.items()
        if is_formula(cell.input)
    }


def _within(place: Place, areas: list[tuple[int, Area]]) -> bool:
    return any(sheet == place[0] and area.holds(place[1]) for sheet, area in areas)


@app.operation("GET /sheets/{sheet}/evaluate")
def evaluate_formula(
    call: Call, sheet: Sheet, formula: Annotated[str, Field(pattern="^=", max_length=8192, examples=["=SUM(B:B)"])]
) -> Evaluated:
    """Calculate a formula against a sheet without writing it anywhere. The result is rows, as it may be an array."""
    results = Book(call, sheet.workbook).calculate({(sheet.id, _SCRATCH.corner): formula})
    spill = [position for id_, position in results if id_ == sheet.id and position[1] >= _SCRATCH.left]
    area = Area(*_SCRATCH.corner, *max(spill, default=_SCRATCH.corner))
    return Evaluated(values=[[results.get((sheet.id, cell), Result()).value for cell in row] for row in area.rows()])


@app.operation("POST /sheets/{sheet}/what-if", role="viewer")
def simulate_changes(
    call: Call, sheet: Sheet, assume: Annotated[list[Assumption], Field(max_length=200)]
) -> list[Effect]:
    """Show which other cells would change, and to what, if some cells had other inputs (what-if). Nothing is saved."""
    book = Book(call, sheet.workbook)
    instead = {_place(book, sheet, assumed.cell): as_input(assumed.input) for assumed in assume}
    before, after = book.calculate(), book.calculate(instead)
    effects = (
        Effect(cell=book.label(place), before=before.get(place, Result()).value, after=after.get(place, Result()).value)
        for place in sorted({*before, *after} - {*instead})
    )
    return [effect for effect in effects if effect.before != effect.after]


@app.operation("GET /sheets/{sheet}/goal-seek")
def seek_goal(call: Call, sheet: Sheet, formula_cell: CellName, goal: float, input_cell: CellName) -> Solution:
    """Find the number in input_cell that makes formula_cell reach a goal, as for a break-even. Nothing is saved."""
    book = Book(call, sheet.workbook)
    watched, varied = _place(book, sheet, formula_cell), _place(book, sheet, input_cell)
    start = book.cells.get(varied)
    if start and is_formula(start.input):
        raise Invalid(f"{input_cell} holds a formula.", fix="Vary a cell that holds a number.")
    # The secant method, from the cell's present value.
    guess = (start and start.number) or 0.0
    previous: tuple[float, float] | None = None
    for _ in range(_MOST_GUESSES):
        result = book.calculate({varied: repr(guess)}).get(watched, Result()).number
        if result is not None and abs(result - goal) <= 1e-9 * max(1, abs(goal)):
            return Solution(input=float(f"{guess:.10g}"), result=float(f"{result:.10g}"))
        if result is None or (previous and result == previous[1]):
            break
        step = (goal - result) * (guess - previous[0]) / (result - previous[1]) if previous else guess / 100 or 0.01
        previous, guess = (guess, result), guess + step
    raise Conflict(
        f"No value was found that makes {formula_cell} {goal}.", fix=f"Check that it depends smoothly on {input_cell}."
    )


@app.operation("GET /sheets/{sheet}/cells/{address}/precedents")
def trace_precedents(
    call: Call, sheet: Sheet, address: Address, limit: Limit = 25, cursor: str | None = None
) -> Page[CellView]:
    """List the filled cells that a cell's formula refers to directly. INDIRECT and OFFSET are not followed."""
    book = Book(call, sheet.workbook)
    areas = _areas_read(book).get((sheet.id, position_of(address)), [])
    return page_of(call, [view(book.cells[place]) for place in book.places() if _within(place, areas)], limit, cursor)


@app.operation("GET /sheets/{sheet}/cells/{address}/dependents")
def trace_dependents(
    call: Call, sheet: Sheet, address: Address, limit: Limit = 25, cursor: str | None = None
) -> Page[CellView]:
    """List the formulas that refer directly to a cell, on any sheet. INDIRECT and OFFSET are not followed."""
    book, target = Book(call, sheet.workbook), (sheet.id, position_of(address))
    read = _areas_read(book)
    return page_of(
        call, [view(book.cells[p]) for p in book.places() if _within(target, read.get(p, []))], limit, cursor
    )


@app.operation("GET /workbooks/{workbook}/audit")
def audit_workbook(call: Call, workbook: Workbook, limit: Limit = 25, cursor: str | None = None) -> Page[Finding]:
    """Check a workbook for error values, numbers stored as text, and cells that break their column's formula."""
    book = Book(call, workbook.id)
    return page_of(call, [finding for place in book.places() for finding in _findings(book, place)], limit, cursor)


def _findings(book: Book, place: Place) -> Iterator[Finding]:
    cell, label = book.cells[place], book.label(place)
    if cell.kind == "error":
        yield Finding(cell=label, problem="error", detail=f"{cell.input} gives {cell.text}")
    if cell.kind == "text" and not is_formula(cell.input) and cell.text.lstrip("-").replace(".", "", 1).isdigit():
        yield Finding(cell=label, problem="number_as_text", detail=cell.text)
    above, below = (
        copied(book.entry(book.sheets[cell.sheet], (cell.row - step, cell.column)).input, step, 0) for step in (1, -1)
    )
    if is_formula(above) and above.upper() == below.upper() != cell.input.upper():
        yield Finding(cell=label, problem="inconsistent_formula", detail=f"The cells above and below suggest {above}")
