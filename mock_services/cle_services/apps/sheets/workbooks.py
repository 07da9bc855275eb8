"""Workbooks and their tabs."""

from typing import Annotated

from pydantic import Field, PositiveInt

from cle_services.apps.sheets.areas import GRID
from cle_services.apps.sheets.book import Book, Written
from cle_services.apps.sheets.records import Access, NamedRange, Sheet, SheetName, Validation, Workbook, app
from cle_services.apps.sheets.references import renamed, rewrite
from cle_services.kit import Call, Conflict, Download, Email, Line, Shape

app.offer(Workbook).list(
    filters=["created_by", "locked"], search=["title", "description"], sort=["id", "title"]
).get().update("title", "description", "company_access").delete()
app.offer(Sheet).list(filters=["name", "hidden"], sort=["position"]).update("hidden", "frozen_rows", "frozen_columns")


class NewWorkbook(Shape):
    workbook: Workbook
    sheets: list[Sheet]


@app.operation("POST /workbooks")
def create_workbook(
    call: Call,
    title: Line,
    sheet_names: Annotated[tuple[SheetName, ...], Field(min_length=1, max_length=50)] = ("Sheet1",),
    company_access: Access = "editor",
) -> NewWorkbook:
    """Create a spreadsheet workbook with empty sheets. Cells are then addressed by a sheet's id."""
    workbook = call.save(Workbook(title=title, company_access=company_access))
    return NewWorkbook(
        workbook=workbook, sheets=[call.save(Sheet(workbook=workbook.id, name=name)) for name in sheet_names]
    )


@app.operation("POST /workbooks/{workbook}/copy")
def copy_workbook(call: Call, workbook: Workbook, title: Line) -> NewWorkbook:
    """Copy a workbook, as from a template: its cells, names and validation, but no protection or comments."""
    source = Book(call, workbook.id)
    copy = call.save(Workbook(title=title, description=workbook.description, company_access=workbook.company_access))
    ids = {sheet.id: _copy_sheet(call, sheet, copy.id, sheet.name).id for sheet in source.sheets.values()}
    for named in call.find(NamedRange, workbook=workbook.id):
        call.save(NamedRange(workbook=copy.id, sheet=ids[named.sheet], name=named.name, range=named.range))
    book = Book(call, copy.id)
    book.entries = {(ids[sheet], position): entry for (sheet, position), entry in source.entries.items()}
    book.commit()
    return NewWorkbook(workbook=copy, sheets=list(book.sheets.values()))


def _copy_sheet(call: Call, sheet: Sheet, workbook: int, name: str) -> Sheet:
    copy = Sheet(workbook=workbook, name=name, frozen_rows=sheet.frozen_rows, frozen_columns=sheet.frozen_columns)
    call.save(copy)
    for validation in call.find(Validation, sheet=sheet.id):
        call.save(Validation(sheet=copy.id, range=validation.range, rule=validation.rule, strict=validation.strict))
    return copy


@app.operation("POST /workbooks/{workbook}/share")
def share_workbook(call: Call, workbook: Workbook, person: Email, access: Access) -> Workbook:
    """Give one person access to a workbook that you own, or take their share away with none."""
    shares = {name: held for name, held in (workbook.shares | {person: access}).items() if held != "none"}
    return call.save(workbook, shares=shares)


@app.operation("POST /workbooks/{workbook}/lock")
def lock_workbook(call: Call, workbook: Workbook, locked: bool = True) -> Workbook:
    """Mark a workbook that you own as final, so that nobody can edit it, or unlock it with locked=false."""
    return call.save(workbook, locked=locked)


@app.operation("POST /workbooks/{workbook}/recalculate")
def recalculate_workbook(call: Call, workbook: Workbook) -> Written:
    """Calculate every formula again, as to bring TODAY() and NOW() up to date."""
    return Book(call, workbook.id).commit(recalculate=True)


@app.operation("GET /workbooks/{workbook}/xlsx")
def export_workbook(call: Call, workbook: Workbook) -> Download:
    """Export a workbook as an xlsx file, with its formulas, number formats and named ranges."""
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    return Download(filename=f"{workbook.title}.xlsx", media_type=media_type, base64=Book(call, workbook.id).as_xlsx())


@app.operation("POST /workbooks/{workbook}/sheets")
def add_sheet(call: Call, workbook: Workbook, name: SheetName) -> Sheet:
    """Add an empty sheet (a tab) at the end of a workbook."""
    sheet = call.save(Sheet(workbook=workbook.id, name=name))
    # A formula may have been waiting for this name.
    Book(call, workbook.id).commit()
    return sheet


@app.operation("POST /sheets/{sheet}/rename")
def rename_sheet(call: Call, sheet: Sheet, name: SheetName) -> Sheet:
    """Rename a sheet. Formulas that refer to it follow."""
    names = {sheet.name: name}
    book = Book(call, call.save(sheet, name=name).workbook)
    book.rewrite_formulas(lambda text, _: renamed(text, names))
    book.commit()
    return book.sheets[sheet.id]


@app.operation("POST /sheets/{sheet}/duplicate")
def duplicate_sheet(call: Call, sheet: Sheet, name: SheetName) -> Sheet:
    """Copy a sheet, with its formulas, formats and validation, to a new last tab of the same workbook."""
    copy = _copy_sheet(call, sheet, sheet.workbook, name)
    book = Book(call, sheet.workbook)
    for place in book.places(sheet):
        entry = book.entries[place]
        book.entries[copy.id, place[1]] = entry._replace(input=renamed(entry.input, {sheet.name: name}))
    book.commit()
    return book.sheets[copy.id]


@app.operation("POST /sheets/{sheet}/reorder")
def reorder_sheet(call: Call, sheet: Sheet, position: PositiveInt) -> list[Sheet]:
    """Move a sheet to a position among the tabs, counting from 1."""
    tabs = sorted(call.find(Sheet, workbook=sheet.workbook), key=lambda tab: tab.position)
    tabs.remove(sheet)
    tabs.insert(position - 1, sheet)
    return [call.save(tab, position=number) for number, tab in enumerate(tabs, 1)]


@app.operation("DELETE /sheets/{sheet}")
def delete_sheet(call: Call, sheet: Sheet) -> Written:
    """Delete a sheet and its cells. References to it become #REF!. A workbook keeps one visible sheet."""
    Book(call, sheet.workbook).require_unprotected(sheet, GRID)
    call.delete(sheet)
    if not call.count(Sheet, workbook=sheet.workbook, hidden=False):
        raise Conflict("A workbook keeps one visible sheet.", fix="Add or unhide another first.")
    book = Book(call, sheet.workbook)
    book.rewrite_formulas(lambda text, _: rewrite(text, lambda found: None if found.is_on(sheet.name, "") else found))
    return book.commit()
