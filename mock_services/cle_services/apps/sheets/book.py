"""A workbook in memory. Every change to cells is made on one, which then checks, calculates and stores it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import PositiveInt

from cle_services.apps.sheets import engine
from cle_services.apps.sheets.areas import GRID, MOST_CELLS, Area, Position, address_of
from cle_services.apps.sheets.records import (
    Cell,
    Edit,
    NamedRange,
    Protection,
    Result,
    Sheet,
    Validation,
    Value,
    Workbook,
    app,
)
from cle_services.apps.sheets.references import Reference, is_formula, with_functions_replaced, words_in
from cle_services.kit import Call, Invalid, Shape

MANUAL = app.quirk("manual_calculation", bool, "true if formulas keep their old results until recalculate_workbook")
LITERAL = app.quirk("literal_text", bool, "true if a string such as '12' silently stays text, which sums ignore")
WRITE_LIMIT = app.quirk("write_limit", PositiveInt, "the most cells that one call may change")

# The same calls must give the same data on any machine.
_UNREPEATABLE = {"RAND(", "RANDBETWEEN(", "RANDARRAY(", "INFO("}
_SIGNED_NUMBER = re.compile(r"[+-][$€£]?[0-9.,]+([eE][+-]?[0-9]+)?%?")
# A sheet's id, and a position on it.
Place = tuple[int, Position]


class Entry(NamedTuple):
    input: str = ""
    number_format: str = ""


class Written(Shape):
    changed_cells: int
    new_errors: dict[str, str]


def as_input(value: Value) -> str:
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)


def as_constant(result: Result) -> str:
    """The input that gives this result again, with no formula."""
    if result.kind == "date" and result.number and not result.number.is_integer():
        return str(result.number)
    return f"'{result.text}" if result.kind == "text" else as_input(result.value)


class Book:
    def __init__(self, call: Call, workbook: int) -> None:
        self.call, self.workbook = call, call.get(Workbook, workbook)
        ordered = sorted(call.find(Sheet, workbook=workbook), key=lambda sheet: sheet.position)
        self.sheets = {sheet.id: sheet for sheet in ordered}
        self.cells = {(id_, (c.row, c.column)): c for id_ in self.sheets for c in call.find(Cell, sheet=id_)}
        self.entries = {place: Entry(cell.input, cell.number_format) for place, cell in self.cells.items()}
        self._protections = [found for id_ in self.sheets for found in call.find(Protection, sheet=id_)]
        self._inputs_before: dict[Place, str] = {}
        self._literal = call.quirk(LITERAL)

    def label(self, place: Place) -> str:
        return f"{self.sheets[place[0]].name}!{address_of(place[1])}"

    def entry(self, sheet: Sheet, position: Position) -> Entry:
        return self.entries.get((sheet.id, position), Entry())

    def result(self, sheet: Sheet, position: Position) -> Result:
        """As last stored."""
        return self.cells.get((sheet.id, position)) or Result()

    def places(self, sheet: Sheet | None = None, area: Area = GRID) -> list[Place]:
        """The stored cells in reading order."""
        found = [place for place in self.cells if (not sheet or place[0] == sheet.id) and area.holds(place[1])]
        return sorted(found, key=lambda place: (self.sheets[place[0]].position, place[1]))

    def put(self, sheet: Sheet, position: Position, entry: Entry) -> None:
        if entry == (old := self.entry(sheet, position)):
            return
        if not GRID.holds(position) or len(self._inputs_before) >= MOST_CELLS:
            raise Invalid("That goes beyond the grid.", fix=f"A workbook holds at most {MOST_CELLS} cells.")
        self.require_unprotected(sheet, Area(*position, *position))
        self._inputs_before.setdefault((sheet.id, position), old.input)
        self.entries[sheet.id, position] = entry

    def put_input(self, sheet: Sheet, position: Position, text: str) -> None:
        self.put(sheet, position, self.entry(sheet, position)._replace(input=text))

    def type_rows(self, sheet: Sheet, corner: Position, rows: Sequence[Sequence[Value]]) -> None:
        for row, values in enumerate(rows, corner[0]):
            for column, value in enumerate(values, corner[1]):
                literal = self._literal and isinstance(value, str) and value[:1] not in ("", "=", "'")
                self.put_input(sheet, (row, column), f"'{value}" if literal else as_input(value))

    def rewrite_formulas(self, change: Callable[[str, Place], str]) -> None:
        """Keeping a formula's meaning is no edit, so protection does not apply."""
        for place, entry in self.entries.items():
            self.entries[place] = entry._replace(input=change(entry.input, place))

    def require_unprotected(self, sheet: Sheet, area: Area) -> None:
        for protection in self._protections:
            if protection.sheet == sheet.id and protection.area.meets(area):
                protection.require_editor(self.call)

    def calculate(self, instead: Mapping[Place, str] | None = None) -> dict[Place, Result]:
        """The results, perhaps with other inputs in some cells. Nothing is stored."""
        ids = list(self.sheets)
        return {
            (ids[sheet], (row, column)): Result(kind=kind, number=number, text=text)
            for sheet, row, column, kind, number, text in engine.ask(self._job(instead or {}, xlsx=False))["cells"]
        }

    def as_xlsx(self) -> str:
        return str(engine.ask(self._job({}, xlsx=True))["xlsx"])

    def commit(self, *, validate: bool = True, recalculate: bool = False) -> Written:
        call = self.call
        self.workbook.require(call, "editor")
        if (limit := call.quirk(WRITE_LIMIT)) and len(self._inputs_before) > limit:
            raise Invalid(f"A call may change at most {limit} cells.", fix="Split the change.", code="policy")
        results = self.calculate()
        for sheet in self.sheets if validate else ():
            for place, validation in self.violations(sheet, results):
                if validation.strict and self._inputs_before.get(place) not in (
                    None,
                    self.entries.get(place, Entry()).input,
                ):
                    rule = validation.rule.model_dump_json(exclude_defaults=True)
                    raise Invalid(f"{self.label(place)} cannot be {results[place].text}.", fix=f"Its rule is {rule}.")
        errors_before = {place for place, cell in self.cells.items() if cell.kind == "error"}
        self._store(results, keep_results=bool(call.quirk(MANUAL)) and not recalculate)
        for place, old in self._inputs_before.items():
            if old != (new := self.entries[place].input):
                call.save(Edit(sheet=place[0], address=address_of(place[1]), old=old, new=new))
        errors = [place for place in self.places() if self.cells[place].kind == "error" and place not in errors_before]
        return Written(
            changed_cells=len(self._inputs_before), new_errors={self.label(p): self.cells[p].text for p in errors[:50]}
        )

    def violations(self, sheet: int, results: Mapping[Place, Result]) -> Iterator[tuple[Place, Validation]]:
        for validation in self.call.find(Validation, sheet=sheet):
            area = validation.area
            inside = {p: found for p, found in results.items() if p[0] == sheet and area.holds(p[1]) and found.text}
            counts = Counter(found.text.casefold() for found in inside.values())
            for place in sorted(inside):
                if not validation.rule.accepts(inside[place], counts[inside[place].text.casefold()]):
                    yield place, validation

    def _store(self, results: Mapping[Place, Result], keep_results: bool) -> None:
        changed = set()
        for place in sorted({*self.cells, *self.entries, *results}):
            sheet, (row, column) = place
            entry, result, cell = self.entries.get(place, Entry()), results.get(place, Result()), self.cells.get(place)
            if cell and keep_results and is_formula(entry.input) and entry == (cell.input, cell.number_format):
                continue
            fields = entry._asdict() | dict(result)
            if entry == Entry() and result.kind == "empty":
                if cell:
                    self.call.delete(self.cells.pop(place))
                    changed.add(sheet)
            elif not cell or any(getattr(cell, name) != value for name, value in fields.items()):
                cell = cell or Cell(sheet=sheet, address=address_of(place[1]), row=row, column=column)
                self.cells[place] = self.call.save(cell, **fields)
                changed.add(sheet)
        for id_ in sorted(changed):
            used = [position for (sheet, position), cell in self.cells.items() if sheet == id_ and cell.kind != "empty"]
            rows, columns = (max((position[axis] for position in used), default=0) for axis in (0, 1))
            self.call.save(self.sheets[id_], rows=rows, columns=columns, revision=self.sheets[id_].revision + 1)

    def _job(self, instead: Mapping[Place, str], xlsx: bool) -> dict[str, Any]:
        now, index = self.call.now, {id_: number for number, id_ in enumerate(self.sheets)}
        today = f"DATE({now.year},{now.month},{now.day})"
        clock = {"TODAY": today, "NOW": f"({today}+TIME({now.hour},{now.minute},{now.second}))"}
        cells = []
        for place in self.entries.keys() | instead.keys():
            text, number_format = self.entries.get(place, Entry())
            text = instead.get(place, text)
            # The engine would read -A1 or +RAND() as a formula, which nothing here would then know it to be.
            if text[:1] in ("+", "-") and not _SIGNED_NUMBER.fullmatch(text):
                text = f"'{text}"
            if is_formula(text):
                if barred := words_in(text) & _UNREPEATABLE:
                    raise Invalid(
                        f"{min(barred)}) is not available.", fix="Use a formula that gives a repeatable result."
                    )
                text = text if xlsx else with_functions_replaced(text, clock)
            if text:
                cells.append([index[place[0]], *place[1], text, number_format])
        names = {
            named.name: str(Reference(self.sheets[named.sheet].name, named.area, ("$",) * 4, named.area.size != (1, 1)))
            for named in self.call.find(NamedRange, workbook=self.workbook.id)
        }
        sheets = [sheet.name for sheet in self.sheets.values()]
        return {"sheets": sheets, "names": names, "cells": cells, "most_cells": MOST_CELLS, "xlsx": xlsx}


def used_area(sheet: Sheet, text: str | None = None) -> Area:
    """A range, or the whole sheet. An open end stops where the content does."""
    area = Area.parse(text) if text else GRID._replace(right=max(sheet.columns, 1))
    return area._replace(bottom=max(sheet.rows, area.top)) if area.bottom == GRID.bottom else area
