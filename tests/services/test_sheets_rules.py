"""How formulas calculate and move, what the spreadsheets refuse, and their quirks."""

import pytest

from cle_services.apps.sheets.references import copied
from support.apps import DANA, YOU, each, refused


@pytest.fixture
def book(admin):
    admin.acting_as(DANA).create_workbook(title="Plan")
    admin.write_range(sheet=1, values=[[1, "=SUM(A:A)"], [2], [3]])


def value(api, address):
    return api.get_cell(sheet=1, address=address)["value"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=0.1+0.2", 0.3),
        ('=SUMIFS(A1:A3,A1:A3,">1")', 5),
        ("=ROUND(PMT(0.05/12,60,-10000),2)", 188.71),
        ("=EOMONTH(DATE(2028,1,31),1)-DATE(2028,1,31)", 29),
        ('="TODAY() "&YEAR(NOW())', "TODAY() 2026"),
        ("=A1>2", False),
        ("=C1", "#CIRC!"),
        ("=NOPE(1)", "#NAME?"),
        ("-A1", "-A1"),
        ("-1.5", -1.5),
        ("+44-20-7946", "+44-20-7946"),
        ("'007", "007"),
    ],
)
def test_what_a_cell_gives(book, api, formula, expected):
    api.write_range(sheet=1, start="C1", values=[[formula]])
    assert value(api, "C1") == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=B2+$B2+B$2+$B$2", "=C1+$B1+C$2+$B$2"),
        ("=LOG10(b2)&\"B2\"&'Q1 B2'!B2", "=LOG10(C1)&\"B2\"&'Q1 B2'!C1"),
        ("=SUM(B:B,3:4)+1E5+Tax_B2", "=SUM(C:C,2:3)+1E5+Tax_B2"),
        ("=A1", "=#REF!"),
    ],
)
def test_a_copy_one_up_and_one_right(formula, expected):
    assert copied(formula, -1, 1) == expected


def test_an_array_spills_and_is_blocked(book, api):
    api.write_range(sheet=1, start="D1", values=[["=A1:A3*2"]])
    assert value(api, "D3") == 6
    assert api.write_range(sheet=1, start="D2", values=[["x"]])["new_errors"] == {"Sheet1!D1": "#SPILL!"}
    assert value(api, "D3") is None


def test_formulas_that_cannot_be_allowed(book, api):
    with refused(422, "RAND() is not available"):
        api.write_range(sheet=1, values=[["=1+rand ()"]])
    with refused(422, "over 20000 cells"):
        api.write_range(sheet=1, start="D1", values=[["=SEQUENCE(30000)"]])
    assert value(api, "B1") == 6


def test_a_formula_that_kills_the_engine_is_refused_and_work_goes_on(book, api):
    with refused(422, "too heavy"):
        api.write_range(sheet=1, values=[["=LAMBDA(f,f(f))(LAMBDA(f,f(f)))"]])
    api.write_range(sheet=1, values=[[5]])
    assert value(api, "B1") == 10


def test_a_csv_file_brings_no_formulas(book, api):
    api.import_csv(sheet=1, start="C1", text="=1+1\n")
    assert value(api, "C1") == "=1+1"


def test_strict_validation_judges_results_and_only_new_input(book, api):
    api.add_validation(sheet=1, range="A1:A", rule={"kind": "whole_number", "minimum": 2})
    api.write_range(sheet=1, start="A4", values=[[4]])
    with refused(422, "A5 cannot be 1.5"):
        api.append_rows(sheet=1, values=[["=A3/2"]])
    assert value(api, "B1") == 10


def test_protection_holds_against_every_way_in(book, api, admin):
    api.save_snapshot(workbook=1, name="Before")
    admin.write_range(sheet=1, start="A3", values=[[4]])
    admin.protect_range(sheet=1, range="A3", reason="Audited.")
    api.add_sheet(workbook=1, name="Other")
    for attempt in (
        lambda: api.clear_range(sheet=1, range="A:A"),
        lambda: api.delete_rows(sheet=1, first=2, count=2),
        lambda: api.sort_rows(sheet=1, by=["-1"]),
        lambda: api.move_range(sheet=1, range="A1", to="A3"),
        lambda: api.restore_snapshot(snapshot=1),
        lambda: api.delete_sheet(sheet=1),
        lambda: api.delete_protection(protection=1),
    ):
        with refused(403, "A3 is protected. Audited."):
            attempt()
    api.insert_rows(sheet=1, before=1)
    assert each(api.list_protections(sheet=1), "range") == ["A4"]


def test_access_and_locks(book, api, admin):
    with refused(403, "Only the owner"):
        api.lock_workbook(workbook=1)
    admin.update_workbook(workbook=1, company_access="none")
    with refused(404, "no sheet 1"):
        api.read_range(sheet=1)
    admin.share_workbook(workbook=1, person=YOU, access="commenter")
    api.create_comment(sheet=1, address="A1", body="Why?")
    with refused(403, "editor access"):
        api.write_range(sheet=1, values=[[9]])
    admin.lock_workbook(workbook=1)
    with refused(409, "locked"):
        admin.write_range(sheet=1, values=[[9]])


def test_a_write_can_insist_on_the_version_that_was_read(book, api, admin):
    version = each(api.list_sheets(workbook=1), "version")[0]
    admin.write_range(sheet=1, values=[[7]])
    with refused(409, "version", code="version_conflict"):
        api.write_range(sheet=1, values=[[8]], expected_version=version)


def test_quirk_manual_calculation(book, api, admin):
    admin.set_quirk("manual_calculation", True)
    api.write_range(sheet=1, values=[[11]])
    assert value(api, "B1") == 6
    api.recalculate_workbook(workbook=1)
    assert value(api, "B1") == 16


def test_quirks_literal_text_and_write_limit(book, api, admin):
    admin.set_quirk("literal_text", True)
    admin.set_quirk("write_limit", 2)
    api.append_rows(sheet=1, values=[["10"], [100]])
    assert value(api, "B1") == 106
    with refused(422, "at most 2 cells", code="policy"):
        api.append_rows(sheet=1, values=[[1, 2, 3]])
