"""Excel workbooks: every sheet, with formulas recalculated."""

import math
from datetime import datetime, time
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils import rows_from_range
from openpyxl.utils.datetime import from_excel

from cle_reviewer.inside.readers.model import Cell, Document, Grid
from cle_reviewer.inside.readers.packages import refuse_bombs
from cle_reviewer.inside.readers.recalculation import Address, Recalculation


def read(file: Path, document: Document) -> None:
    refuse_bombs(file)
    data = file.read_bytes()
    book = load_workbook(BytesIO(data), keep_links=False)
    calculated = _calculated(data, book, document.now)
    for sheet in book.worksheets:
        _sheet(sheet, calculated, document)
    for chart_sheet in book.chartsheets:
        document.note(chart_sheet.title, "a sheet that holds a chart")
    for name, definition in book.defined_names.items():
        document.note("names", f"{name} = {definition.attr_text}")


def _sheet(sheet: Any, calculated: dict[Address, Cell], document: Document) -> None:
    title, grid = sheet.title, Grid(sheet.title, [])
    document.tables.append(grid)
    cells = document.cells[title] = {}
    if sheet.sheet_state != "visible":
        document.note(title, "this sheet is hidden")
    if hidden := [letter for letter, column in sheet.column_dimensions.items() if column.hidden]:
        document.note(title, f"hidden columns start at {', '.join(hidden)}")
    # The public iterators create every empty cell up to the furthest one, which may be billions.
    for number, entries in groupby(sorted(sheet._cells.items()), key=lambda entry: entry[0][0]):
        values: list[Any] = []
        shown = []
        for (_, column), source in entries:
            cell = calculated.get((title, number, column)) or Cell(_tidy(source.value))
            if cell.value is not None or source.comment:
                cells[source.coordinate] = cell
                values += [None] * (column - 1 - len(values)) + [cell.value]
                shown.append(_show(cell, source))
        if shown:
            grid.rows.append((number, values))
            is_hidden = number in sheet.row_dimensions and sheet.row_dimensions[number].hidden
            plain = "\t".join(_spell(value) for value in values if value is not None)
            document.add(f"{title}, hidden row" if is_hidden else title, " | ".join(shown), plain)
    if not cells:
        document.note(title, "this sheet has no values")
    for chart in sheet._charts:
        document.note(title, f"a {type(chart).__name__} of {len(chart.series)} series")
    if sheet._images:
        document.note(title, f"pictures: {len(sheet._images)}")


def _calculated(data: bytes, book: Workbook, now: datetime) -> dict[Address, Cell]:
    formulas = {address: formula for sheet in book.worksheets for address, formula in _formulas(sheet).items()}
    if not formulas:
        return {}
    saved = load_workbook(BytesIO(data), data_only=True, keep_links=False)
    fresh = Recalculation(data, book, formulas, now)
    cells = {}
    for address, formula in formulas.items():
        title, row, column = address
        stored = _tidy(saved[title].cell(row, column).value)
        # Libraries that cannot calculate store nothing, or 0.
        credible = stored not in (None, "") and (stored != 0 or stored is False)
        credible = credible and stored != time(0)
        doubt = fresh.doubts.get(address)
        value = None if doubt else _as_formatted(fresh.value(address), book[title].cell(row, column), book.epoch)
        if value == "#NAME?" and credible and stored != value:
            doubt = "it uses a name that is not known here"
        if doubt and credible:
            cells[address] = Cell(stored, formula, f"the stored value, not recalculated because {doubt}")
        elif doubt:
            cells[address] = Cell(f"#NOT CALCULATED: {doubt}", formula)
        else:
            stale = stored is not None and not _same(stored, value)
            cells[address] = Cell(value, formula, f"recalculated; the file stores {_spell(stored)}" if stale else None)
    return cells


def _formulas(sheet: Any) -> dict[Address, str]:
    formulas = {}
    for (row, column), cell in list(sheet._cells.items()):
        if cell.data_type != "f":
            continue
        if isinstance(cell.value, str):
            formulas[sheet.title, row, column] = cell.value
            continue
        # An array formula, or a what-if table, is written once for its whole range.
        for names in rows_from_range(cell.value.ref):
            for member in map(sheet.__getitem__, names):
                formulas[sheet.title, member.row, member.column] = getattr(cell.value, "text", "=TABLE()")
    return formulas


def _as_formatted(value: Any, cell: Any, epoch: datetime) -> Any:
    if type(value) in (int, float) and is_date_format(cell.number_format) and 0 <= value < 2_900_000:
        value = from_excel(value, epoch, timedelta=is_timedelta_format(cell.number_format))
    return _tidy(value)


def _tidy(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time(0):
        return value.date()
    if isinstance(value, float):
        # Excel keeps 15 digits, so it shows 0.1 + 0.2 as 0.3.
        value = float(f"{value:.15g}")
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    return value


def _same(stored: Any, value: Any) -> bool:
    numbers = isinstance(stored, int | float) and isinstance(value, int | float)
    return math.isclose(stored, value, rel_tol=1e-9, abs_tol=1e-12) if numbers else bool(stored == value)


def _show(cell: Cell, source: Any) -> str:
    text = _spell(cell.value)
    if "%" in source.number_format and type(cell.value) in (int, float):
        text += f" ({cell.value * 100:.6g}%)"
    if cell.formula:
        text = f"{cell.formula} -> {text or '[empty text]'}"
    notes = [cell.note, source.comment and f"comment: {source.comment.text}"]
    return f"{source.coordinate}: {text}" + "".join(f" [{note}]" for note in notes if note)


def _spell(value: Any) -> str:
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)
