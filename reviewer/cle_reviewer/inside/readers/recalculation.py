"""Calculates a workbook's formulas afresh, and knows which of its answers not to trust."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Any

import formualizer
from openpyxl import Workbook
from openpyxl.utils import get_column_letter, quote_sheetname, range_boundaries

Address = tuple[str, int, int]
"""Sheet, row and column."""

_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!", "Ref": "#REF!"}
_ERRORS |= {"Value": "#VALUE!", "Spill": "#SPILL!", "Calc": "#CALC!"}
_STRING = re.compile(r'"[^"]*"')
_SHEET = re.compile(r"'[^']*'")
_COLUMN = re.compile(r"\[[^\]]*\]")
_CALL = re.compile(r"([A-Za-z_][\w.]*)\(")
_OTHER_WORKBOOK = re.compile(r"\[(\d+|[^\]]*\.xls\w?)\](\w*|[^']*')!", re.IGNORECASE)


class Recalculation:
    def __init__(self, data: bytes, book: Workbook, formulas: dict[Address, str], now: datetime) -> None:
        self.doubts: dict[Address, str] = {}
        """Why a formula has no value that can be relied on."""
        self._values: dict[Address, Any] = {}
        try:
            self._calculate(data, book, formulas, now)
        except MemoryError:
            raise
        except BaseException as error:  # A panic in the engine is no Exception.
            self.doubts = dict.fromkeys(formulas, f"the workbook cannot be calculated: {error!s:.200}")

    def value(self, address: Address) -> Any:
        """Dates come as serial numbers, and errors as Excel spells them."""
        value = self._values[address]
        return _ERRORS[value["kind"]] if isinstance(value, dict) else value

    def _calculate(self, data: bytes, book: Workbook, formulas: dict[Address, str], now: datetime) -> None:
        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False
        settings.date_system = "1904" if book.epoch.year == 1904 else "1900"
        engine = formualizer.Workbook.from_bytes(data, config=formualizer.WorkbookConfig(eval_config=settings))
        engine.set_temporal_egress("serial")
        # TODAY() is the date on the story's wall clock.
        engine.set_deterministic_clock(now.replace(tzinfo=UTC), "utc")
        _add_tables(engine, book)
        for address, formula in formulas.items():
            if reason := _obstacle(formula):
                # Left in, one such formula would stop them all.
                engine.set_value(*address, formualizer.LiteralValue.error("NImpl", None))
                self.doubts[address] = reason
        engine.evaluate_all()
        for address in formulas:
            self._values[address] = value = engine.get_value(*address)
            kind = value["kind"] if isinstance(value, dict) else None
            if kind == "Circ":
                self.doubts.setdefault(address, "it is part of a circular reference, or depends on one")
        self._doubt_dependents(engine, formulas)
        for address, value in self._values.items():
            if value is None or (isinstance(value, dict) and value["kind"] not in _ERRORS):
                self.doubts.setdefault(address, "the calculation gave no result")

    def _doubt_dependents(self, engine: formualizer.Workbook, formulas: dict[Address, str]) -> None:
        """IFERROR or COUNT would hide the gap, and give a value that only looks right."""
        if not self.doubts:
            return
        by_name = {_name(address).replace("'", ""): address for address in formulas}
        pending = list(self.doubts)
        while pending:
            source = _name(pending.pop())
            for dependent in engine.dependents(source, max_results=len(formulas), max_work=10**8).dependents:
                address = by_name.get(dependent.cell.replace("'", ""))
                if address and address not in self.doubts:
                    self.doubts[address] = f"it depends on {source}"
                    pending.append(address)


def _add_tables(engine: formualizer.Workbook, book: Workbook) -> None:
    known = {table["name"] for table in engine.tables()}
    for sheet in book.worksheets:
        for table in sheet.tables.values():
            left, top, right, bottom = (edge or 1 for edge in range_boundaries(table.ref))
            if table.displayName not in known:
                rows = {"header_row": table.headerRowCount != 0, "totals_row": bool(table.totalsRowCount)}
                engine.add_table(table.displayName, sheet.title, (top, left, bottom, right), table.column_names, **rows)


def _obstacle(formula: str) -> str | None:
    code = _STRING.sub('""', formula)
    if _OTHER_WORKBOOK.search(code):
        return "it refers to another workbook"
    try:
        formualizer.parse(formula)
    except Exception:
        return "it is not a valid formula"
    calls = _CALL.findall(_COLUMN.sub("", _SHEET.sub("", code)))
    return next((f"the function {name} is not known here" for name in calls if not _is_known(name.upper())), None)


@cache
def _is_known(function: str) -> bool:
    """The engine has no list of its functions, but answers #NAME? to a call of any other."""
    probe = formualizer.Workbook()
    probe.add_sheet("probe")
    probe.set_formula("probe", 1, 1, f"={function}()")
    result = probe.evaluate_cell("probe", 1, 1)
    return not (isinstance(result, dict) and result["kind"] in ("Name", "NImpl"))


def _name(address: Address) -> str:
    sheet, row, column = address
    return f"{quote_sheetname(sheet)}!{get_column_letter(column)}{row}"
