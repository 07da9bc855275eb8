"""Workbooks as libraries write them, which cannot calculate."""

from datetime import date

import openpyxl
import pytest
import xlsxwriter
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from cle_reviewer.inside import browsing


def save(work, rows, name="a.xlsx", change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(work.path / name)


def test_formulas_with_no_value_a_placeholder_or_a_stale_one_are_recalculated(work):
    with xlsxwriter.Workbook(work.path / "a.xlsx") as book:
        sheet = book.add_worksheet("Costs")
        sheet.write("A1", 4)
        for cell, stored in (("A2", ""), ("A3", 0), ("A4", 99), ("A5", 8)):
            sheet.write_formula(cell, "=A1*2", None, stored)
    before = (work.path / "a.xlsx").read_bytes()

    assert browsing.read_file(work, "a.xlsx", 0).split("\n") == [
        "1: [Costs] A1: 4",
        "2: [Costs] A2: =A1*2 -> 8",
        "3: [Costs] A3: =A1*2 -> 8 [recalculated; the file stores 0]",
        "4: [Costs] A4: =A1*2 -> 8 [recalculated; the file stores 99]",
        "5: [Costs] A5: =A1*2 -> 8",
    ]
    cells = work.cells("a.xlsx")
    assert (cells["$a$4"].value, cells["A4"].formula, cells["A1"].formula, cells["Z9"].value) == (
        8,
        "=A1*2",
        None,
        None,
    )
    assert (work.path / "a.xlsx").read_bytes() == before


def test_a_reference_workbook_is_recalculated_too(make_work, work):
    save(work, [[2, "=A1+1"]])
    assert make_work(workspace=None).cells(work.ladder / "a.xlsx")["B1"].value == 3


def test_what_cannot_be_recalculated_says_so_and_spoils_nothing_else(work):
    formulas = {
        "=NOSUCH(1)": "the function NOSUCH is not known here",
        "=IFERROR(A1,0)": "it depends on 'Sheet'!A1",
        "=IFERROR(NOSUCH(1),0)": "the function NOSUCH is not known here",
        "=[1]Rates!A1": "it refers to another workbook",
        "=SUM(1;2": "it is not a valid formula",
        "=A6+1": "it is part of a circular reference, or depends on one",
        "=COUNT(A4:A5)": "it depends on 'Sheet'!A5",
    }
    sound = {"=1/0": "#DIV/0!", "=Gone!A1": "#REF!", '=LEN("NOSUCH(")': 7, "=IFERROR(A8,5)": 5}
    save(work, [[formula] for formula in [*formulas, *sound]])
    values = [cell.value for cell in work.cells("a.xlsx").values()]
    assert values == [*(f"#NOT CALCULATED: {reason}" for reason in formulas.values()), *sound.values()]


def test_a_stored_value_stands_in_for_a_formula_that_cannot_be_recalculated_but_a_placeholder_does_not(work):
    with xlsxwriter.Workbook(work.path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_formula("A1", "=NOSUCH(1)", None, 12)
        sheet.write_formula("A2", "=NOSUCH(2)")
    cells = work.cells("a.xlsx")
    assert cells["A1"].value == 12 and "not recalculated" in cells["A1"].note
    with pytest.raises(AssertionError, match=r"NOT CALCULATED.*is not a number"):
        work.expect(cells["A2"].value, 0)


def test_names_tables_arrays_dates_and_other_sheets_are_calculated(work):
    def change(book):
        book.active.title = "Bob's data"
        book.active.add_table(Table(displayName="Orders", ref="A1:B3"))
        book.defined_names["rate"] = DefinedName("rate", attr_text="'Bob''s data'!$B$2")
        sheet = book.create_sheet("Summary")
        sheet.append(
            ["=SUM(Orders[units])", "=rate*0.1", "=TODAY()+1", '=_xlfn.XLOOKUP("b",Orders[sku],Orders[units])']
        )
        sheet["C1"].number_format = "dd/mm/yyyy"
        sheet["A2"] = ArrayFormula("A2:A3", "='Bob''s data'!B2:B3*2")

    save(work, [["sku", "units"], ["a", 3], ["b", 4]], change=change)
    values = {name: cell.value for name, cell in work.cells("a.xlsx", "summary").items()}
    assert values == {"A1": 7, "B1": 0.3, "C1": date(2026, 3, 3), "D1": 4, "A2": 6, "A3": 8}
    with pytest.raises(AssertionError, match=r"ambiguous: it has values on several sheets \(Bob's data, Summary\)"):
        work.cells("a.xlsx")


def test_hidden_sheets_comments_and_far_cells_are_shown(work):
    def change(book):
        book.active["A1"].number_format = "0%"
        book.active["A1"].comment = Comment("From the contract", "Dana")
        hidden = book.create_sheet("Workings")
        hidden.sheet_state, hidden["XFD1048576"] = "hidden", "far away"

    save(work, [[0.25]], change=change)
    assert browsing.read_file(work, "a.xlsx", 0).split("\n") == [
        "1: [Sheet] A1: 0.25 (25%) [comment: From the contract]",
        "2: [Workings] [this sheet is hidden]",
        "3: [Workings] XFD1048576: far away",
    ]
    assert work.text("a.xlsx") == "0.25\nfar away\n"


def test_a_sheet_of_notes_is_not_taken_for_the_table(work):
    save(work, [["sku", "units"], ["a", 3]], change=lambda book: book.create_sheet("Read me", 0).append(["See over."]))
    assert work.table("a.xlsx") == [{"sku": "a", "units": 3}]


def test_a_table_is_found_by_its_columns_below_a_title_on_any_sheet(work):
    def change(book):
        book.create_sheet("Cover", 0).append(["Prepared by", "Dana"])

    rows = [["March"], [], [None, "SKU", "Due Date", "Total"], [None, 7, date(2026, 3, 4), "=B4*1.5"], []]
    save(work, rows, change=change)
    assert work.table("a.xlsx", "sku", "due_date") == [{"sku": 7, "due_date": date(2026, 3, 4), "Total": 10.5}]
    assert work.table("a.xlsx", sheet="sheet")[0]["total"] == 10.5
    with pytest.raises(AssertionError, match=r"ambiguous: it has several such tables \(Cover, Sheet\)"):
        work.table("a.xlsx")
