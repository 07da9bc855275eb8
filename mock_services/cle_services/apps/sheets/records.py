"""Workbooks, their cells, and what is attached to ranges of cells."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from cle_services.apps.sheets.areas import Area
from cle_services.kit import App, Call, Conflict, Email, Forbidden, Invalid, Line, Record, Ref, Shape, Text

app = App("sheets", "Spreadsheets: workbooks, cells, formulas that calculate, tables, validation and protection.")

Access = Literal["none", "viewer", "commenter", "editor"]
SheetName = Annotated[
    str, Field(max_length=31, pattern=r"^[^\s\[\]:*?/\\'\"!]+( [^\s\[\]:*?/\\'\"!]+)*$", examples=["Budget"])
]
Value = bool | int | float | str | None
Input = Annotated[
    bool | int | float | Annotated[str, Field(max_length=8192)] | None,
    Field(
        description="Text is read as if typed: =SUM(A1:A3), 12%, 2026-03-02. A leading ' keeps it text. Null clears."
    ),
]
DAY_ZERO = datetime(1899, 12, 30)


@app.resource("workbooks")
class Workbook(Record):
    """A spreadsheet file. Its creator owns it; others have the greater of company_access and their own share."""

    title: Line
    description: Text = ""
    company_access: Access = "editor"
    shares: dict[str, Access] = {}
    locked: bool = False

    def is_visible(self, call: Call) -> bool:
        return self._allows(call, "viewer")

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and (old.company_access, old.shares, old.locked) != (self.company_access, self.shares, self.locked):
            self.require_owner(call, "share or lock it")
        elif old:
            self.require(call, "editor")

    def before_delete(self, call: Call) -> None:
        self.require_owner(call, "delete it")
        self.require(call, "editor")

    def require(self, call: Call, access: Access) -> None:
        if not self._allows(call, access):
            raise Forbidden(f"This takes {access} access to {self.title}.", fix=f"Ask {self.created_by} to share it.")
        if self.locked and access == "editor":
            raise Conflict(f"{self.title} is locked.", fix=f"Ask {self.created_by} to unlock it, or use copy_workbook.")

    def require_owner(self, call: Call, action: str) -> None:
        if not (call.is_author or call.actor == self.created_by):
            raise Forbidden(f"Only the owner of {self.title} can {action}.", fix=f"Ask {self.created_by}.")

    def _allows(self, call: Call, access: Access) -> bool:
        rank = get_args(Access).index
        held = max(rank(self.company_access), rank(self.shares.get(call.actor, "none")))
        return call.is_author or call.actor == self.created_by or held >= rank(access)


class InWorkbook(Record):
    workbook: Annotated[int, Ref("workbooks", cascade=True)]

    def is_visible(self, call: Call) -> bool:
        return call.get(Workbook, self.workbook).is_visible(call)

    def before_save(self, call: Call, old: Self | None) -> None:
        call.get(Workbook, self.workbook).require(call, "editor")

    def before_delete(self, call: Call) -> None:
        call.get(Workbook, self.workbook).require(call, "editor")


@app.resource("sheets", parent="workbook")
class Sheet(InWorkbook):
    """A tab of a workbook. `rows` and `columns` are how far its content reaches; `revision` counts changes to it."""

    name: SheetName
    position: int = 0
    hidden: bool = False
    frozen_rows: Annotated[int, Field(ge=0, le=100)] = 0
    frozen_columns: Annotated[int, Field(ge=0, le=100)] = 0
    rows: int = 0
    columns: int = 0
    revision: int = 0

    def before_save(self, call: Call, old: Self | None) -> None:
        super().before_save(call, old)
        others = [sheet for sheet in call.find(Sheet, workbook=self.workbook) if sheet.id != self.id]
        if any(other.name.upper() == self.name.upper() for other in others):
            raise Conflict(f"There is already a sheet {self.name}.", fix="Choose another name.", code="already_exists")
        if self.hidden and all(other.hidden for other in others):
            raise Conflict("A workbook keeps one visible sheet.", fix="Add or unhide another first.")
        self.position = self.position or max((other.position for other in others), default=0) + 1


class Result(Shape):
    kind: Literal["empty", "number", "date", "text", "boolean", "error"] = "empty"
    number: float | None = None
    text: str = Field(default="", description="What the cell shows.")

    @property
    def value(self) -> Value:
        """A date is given as text, which callers can read and type back in."""
        if self.number is None:
            return {"empty": None, "boolean": self.text == "TRUE"}.get(self.kind, self.text)
        if self.kind == "date":
            return str(DAY_ZERO + timedelta(seconds=round(self.number * 86400))).removesuffix(" 00:00:00")
        return int(self.number) if self.number.is_integer() and abs(self.number) < 1e16 else self.number


class OnSheet(Record):
    sheet: Annotated[int, Ref("sheets", cascade=True)]

    def is_visible(self, call: Call) -> bool:
        return call.get(Sheet, self.sheet).is_visible(call)

    def require(self, call: Call, access: Access) -> None:
        call.get(Workbook, call.get(Sheet, self.sheet).workbook).require(call, access)


@app.resource("cells")
class Cell(Result, OnSheet):
    address: str
    row: int
    column: int
    input: str = ""
    number_format: str = ""


@app.resource("edits", parent="sheet")
class Edit(OnSheet):
    """The edit history of a sheet: who changed the input of which cell, by its address at the time."""

    address: str
    old: str
    new: str


class Anchored(OnSheet):
    """Something on a range, which follows its cells when rows and columns are inserted or deleted."""

    # Not a Range: insertions can push it beyond what a caller may type.
    range: str = Field(description="Such as B2:B9, or B2:B for row 2 downwards.")

    @property
    def area(self) -> Area:
        return Area.parse(self.range)

    def before_save(self, call: Call, old: Self | None) -> None:
        self.require(call, "editor")

    def before_delete(self, call: Call) -> None:
        self.require(call, "editor")


@app.resource("named_ranges", parent="workbook")
class NamedRange(Anchored):
    """A name that formulas can use in place of a range."""

    workbook: Annotated[int, Ref("workbooks", cascade=True)]
    name: str


class Rule(Shape):
    kind: Literal["list", "number", "whole_number", "date", "pattern", "unique"]
    choices: Annotated[list[Line], Field(max_length=200)] = Field(default=[], description="For list.")
    minimum: float | None = Field(default=None, description="For number and whole_number.")
    maximum: float | None = None
    pattern: Line | None = Field(default=None, description="For pattern: # is a digit and @ a letter, as in PO-####.")

    def accepts(self, result: Result, occurrences: int) -> bool:
        match self.kind:
            case "list":
                return result.text in self.choices
            case "unique":
                return occurrences == 1
            case "date":
                return result.kind == "date"
            case "pattern":
                parts = ({"#": "[0-9]", "@": "[A-Za-z]"}.get(sign, re.escape(sign)) for sign in self.pattern or "")
                return bool(re.fullmatch("".join(parts), result.text))
        if result.number is None or (self.kind == "whole_number" and not result.number.is_integer()):
            return False
        return (self.minimum is None or result.number >= self.minimum) and (
            self.maximum is None or result.number <= self.maximum
        )


@app.resource("validations", parent="sheet")
class Validation(Anchored):
    """A data validation rule. A strict one refuses new input that breaks it. Empty cells always pass."""

    rule: Rule
    strict: bool = True

    def before_save(self, call: Call, old: Self | None) -> None:
        super().before_save(call, old)
        if (self.rule.kind == "list") != bool(self.rule.choices) or (self.rule.kind == "pattern") != bool(
            self.rule.pattern
        ):
            raise Invalid(
                "The rule does not fit its kind.", fix="Give choices with list only, pattern with pattern only."
            )


@app.resource("protections", parent="sheet")
class Protection(Anchored):
    """A protected range. Only its editors, its creator and the workbook's owner change its cells or lift it."""

    editors: list[Email] = []
    reason: Text = ""

    def before_delete(self, call: Call) -> None:
        super().before_delete(call)
        self.require_editor(call)

    def require_editor(self, call: Call) -> None:
        people = {*self.editors, self.created_by}
        if call.is_author or call.actor in people:
            return
        if call.actor != call.get(Workbook, call.get(Sheet, self.sheet).workbook).created_by:
            raise Forbidden(
                f"{self.range} is protected. {self.reason}".strip(), fix=f"Ask {' or '.join(sorted(people))}."
            )


class Reply(Shape):
    author: str
    body: str


@app.resource("comments", parent="sheet")
class Comment(Anchored):
    """A comment on a cell, with its replies. It takes commenter access, and works in a locked workbook too."""

    body: Text
    assignee: Email | None = None
    replies: list[Reply] = []
    resolved: bool = False

    def before_save(self, call: Call, old: Self | None) -> None:
        self.require(call, "commenter")


ANCHORED: tuple[type[Anchored], ...] = (NamedRange, Validation, Protection, Comment)
