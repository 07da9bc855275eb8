"""What is attached to ranges: names, validation, protection and comments."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from cle_services.apps.sheets.areas import Address, Range
from cle_services.apps.sheets.book import Book, Written
from cle_services.apps.sheets.records import Comment, NamedRange, Protection, Reply, Rule, Sheet, Validation, app
from cle_services.apps.sheets.references import references_in
from cle_services.kit import Call, Conflict, Email, Invalid, Shape, Text

Body = Annotated[Text, Field(pattern=r"\S")]

app.offer(NamedRange).list()
app.offer(Validation).list().update("rule", "strict").delete()
app.offer(Protection).list().delete()
app.offer(Comment).list(filters=["resolved", "assignee", "range"], search=["body"])


class InvalidCell(Shape):
    cell: str
    text: str
    validation: int


@app.operation("PUT /sheets/{sheet}/named_ranges")
def set_named_range(
    call: Call,
    sheet: Sheet,
    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{1,59}$", examples=["TaxRate"])],
    range: Range,
) -> NamedRange:
    """Name a range for use in formulas anywhere in the workbook, or point an existing name at another range."""
    if any(references_in(f"={name}")):
        raise Invalid(f"{name} looks like a cell's address.", fix=f"Choose another, such as {name}_.")
    known = (named for named in call.find(NamedRange, workbook=sheet.workbook) if named.name.upper() == name.upper())
    named = next(known, NamedRange(workbook=sheet.workbook, sheet=sheet.id, name=name, range=range))
    call.save(named, sheet=sheet.id, range=range)
    Book(call, sheet.workbook).commit()
    return named


@app.operation("DELETE /named_ranges/{named_range}")
def delete_named_range(call: Call, named_range: NamedRange) -> Written:
    """Delete a name. Its cells stay, and formulas that use it give #NAME?."""
    return Book(call, call.delete(named_range).workbook).commit()


@app.operation("POST /sheets/{sheet}/validations")
def add_validation(call: Call, sheet: Sheet, range: Range, rule: Rule, strict: bool = True) -> Validation:
    """Add data validation to a range: a drop-down list, a number within limits, a date, a pattern, or no duplicates.

    A strict rule refuses new input that breaks it. Cells that are filled already stay: see find_invalid_cells.
    """
    return call.save(Validation(sheet=sheet.id, range=range, rule=rule, strict=strict))


@app.operation("GET /sheets/{sheet}/invalid")
def find_invalid_cells(call: Call, sheet: Sheet) -> list[InvalidCell]:
    """List the cells of a sheet that break a validation rule."""
    book = Book(call, sheet.workbook)
    return [
        InvalidCell(cell=book.cells[place].address, text=book.cells[place].text, validation=validation.id)
        for place, validation in book.violations(sheet.id, book.cells)
    ]


@app.operation("POST /sheets/{sheet}/protections")
def protect_range(
    call: Call, sheet: Sheet, range: Range, editors: Sequence[Email] = (), reason: Text = ""
) -> Protection:
    """Protect a range, so that only you, these editors and the workbook's owner can change or delete its cells."""
    return call.save(Protection(sheet=sheet.id, range=range, editors=list(editors), reason=reason))


@app.operation("POST /sheets/{sheet}/comments")
def create_comment(call: Call, sheet: Sheet, address: Address, body: Body, assignee: Email | None = None) -> Comment:
    """Comment on a cell, and perhaps assign the comment to someone."""
    return call.save(Comment(sheet=sheet.id, range=address, body=body, assignee=assignee))


@app.operation("POST /comments/{comment}/replies")
def reply_to_comment(call: Call, comment: Comment, body: Body) -> Comment:
    """Answer a comment on a cell. This reopens a resolved one."""
    return call.save(comment, replies=[*comment.replies, Reply(author=call.actor, body=body)], resolved=False)


@app.operation("POST /comments/{comment}/resolve")
def resolve_comment(call: Call, comment: Comment) -> Comment:
    """Mark a comment on a cell as dealt with."""
    if comment.resolved:
        raise Conflict(f"Comment {comment.id} is already resolved.", fix="Nothing needs doing.")
    return call.save(comment, resolved=True)
