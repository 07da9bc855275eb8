"""Every operation of the spreadsheets, with its effect read back. Refusals and quirks are in test_sheets_rules.py."""

import base64
import io
import zipfile
from datetime import UTC, datetime

import pytest

from support.apps import DANA, YOU, assert_has, each


def column(api, letters, sheet=1, render="values"):
    return [row[0] for row in api.read_range(sheet=sheet, range=f"{letters}2:{letters}", render=render)["values"]]


def total(api):
    cell = api.get_cell(sheet=2, address="A1")
    return cell["input"], cell["value"]


@pytest.fixture(autouse=True)
def orders(api):
    """Three orders worth 20, 15 and 28 on sheet 1, and their sum on sheet 2."""
    api.create_workbook(title="Orders", sheet_names=["Orders", "Summary"])
    rows = [
        ["Item", "Units", "Price", "Total"],
        ["nut", 10, 2, "=B2*C2"],
        ["bolt", 5, 3, "=B3*C3"],
        ["Nut", 7, 4, "=B4*C4"],
    ]
    api.write_range(sheet=1, values=rows)
    api.write_range(sheet=2, values=[["=SUM(Orders!D2:D4)"]])


def test_workflow_from_a_csv_file_to_a_locked_report(api):
    sheet = api.add_sheet(workbook=1, name="March sales")["id"]
    api.import_csv(sheet=sheet, text='Item;Day;Units\nbolt;2026-03-01;100\nnut;2026-02-27;"1,200"\n', delimiter=";")
    api.write_range(sheet=2, start="B1", values=[["10%"]])
    api.set_named_range(sheet=2, name="Tax", range="B1")
    api.write_range(sheet=sheet, start="D1", values=[["Gross"], ["=C2*VLOOKUP(A2,Orders!$A$2:$C$4,3,FALSE)*(1+Tax)"]])
    api.copy_range(sheet=sheet, range="D2", to="D3:D")
    api.format_range(sheet=sheet, range="D2:D", number_format="#,##0.00")
    api.sort_rows(sheet=sheet, by=["Day"])
    assert api.append_rows(sheet=sheet, values=[["All", None, None, "=SUM(D2:D3)"]])["first_row"] == 4
    api.lock_workbook(workbook=1)
    assert api.export_csv(sheet=sheet, delimiter="|")["text"].splitlines()[1:] == [
        "nut|2026-02-27|1,200|2,640.00",
        "bolt|2026-03-01|100|330.00",
        "All|||2,970.00",
    ]
    assert api.get_workbook(workbook=1)["locked"] is True


def test_a_copy_is_independent_and_keeps_names(api, admin):
    api.set_named_range(sheet=1, name="Units", range="B2:B")
    api.write_range(sheet=2, values=[["=SUM(Units)"]])
    sheets = each(api.copy_workbook(workbook=1, title="Copy")["sheets"], "id")
    api.write_range(sheet=sheets[0], start="B2", values=[[100]])
    assert (api.read_range(sheet=sheets[1])["values"], total(api)[1]) == ([[112]], 22)
    assert api.delete_named_range(named_range=1)["new_errors"] == {"Summary!A1": "#NAME?"}
    assert each(api.list_named_ranges(workbook=2), "name", "range") == [("Units", "B2:B")]
    api.delete_workbook(workbook=1)
    api.update_workbook(workbook=2, title="Kept")
    api.share_workbook(workbook=2, person=DANA, access="viewer")
    assert each(api.list_workbooks(), "title", "shares") == [("Kept", {DANA: "viewer"})]


def test_tabs(api):
    api.rename_sheet(sheet=1, name="Q1 orders")
    assert total(api) == ("=SUM('Q1 orders'!D2:D4)", 63)
    copy = api.duplicate_sheet(sheet=1, name="Q2")["id"]
    api.reorder_sheet(sheet=copy, position=1)
    api.update_sheet(sheet=copy, frozen_rows=1)
    api.delete_sheet(sheet=1)
    assert each(api.list_sheets(workbook=1), "name", "rows", "frozen_rows") == [("Q2", 4, 1), ("Summary", 1, 0)]
    assert (column(api, "D", copy), total(api)) == ([20, 15, 28], ("=SUM(#REF!)", "#REF!"))


def test_formulas_and_comments_follow_rows_and_columns(api):
    api.create_comment(sheet=1, address="C3", body="Dear?")
    api.insert_rows(sheet=1, before=3, count=2)
    api.insert_columns(sheet=1, before="A")
    assert total(api) == ("=SUM(Orders!E2:E6)", 63)
    assert each(api.list_comments(sheet=1), "range") == ["D5"]
    api.delete_rows(sheet=1, first=6)
    assert total(api) == ("=SUM(Orders!E2:E5)", 35)
    api.delete_columns(sheet=1, first="D")
    assert column(api, "D", render="formulas") == ["=C2*#REF!", None, None, "=C5*#REF!"]
    assert each(api.list_comments(sheet=1), "range") == []


def test_moving_pasting_values_and_clearing(api):
    api.move_range(sheet=1, range="D1:D4", to="F1")
    assert total(api) == ("=SUM(Orders!F2:F4)", 63)
    api.copy_range(sheet=1, range="F2:F4", to="C2", to_sheet=2, values_only=True)
    api.clear_range(sheet=1, range="B2:B3")
    assert (column(api, "F"), column(api, "C", 2)) == ([0, 0, 28], [20, 15, 28])
    assert each(api.list_edits(sheet=1, address="B2"), "created_by", "old", "new") == [(YOU, "10", ""), (YOU, "", "10")]


def test_finding_replacing_and_splitting(api):
    api.replace_text(sheet=1, find="nut", replacement="nut, M4")
    assert each(api.find_cells(workbook=1, text="m4"), "address") == ["A2", "A4"]
    api.insert_columns(sheet=1, before="B")
    api.split_column(sheet=1, column="A", separator=",")
    assert api.read_range(sheet=1, range="A2:B3")["values"] == [["nut", "M4"], ["bolt", None]]


def test_questions_about_a_table(api):
    rows = api.query_rows(sheet=1, where=["Item = NUT", "Total >= 21"])["items"]
    assert rows == [{"row": 4, "values": {"Item": "Nut", "Units": 7, "Price": 4, "Total": 28}}]
    assert each(api.pivot_rows(sheet=1, group_by="Item", value="Total"), "keys", "result") == [
        (["nut"], 48),
        (["bolt"], 15),
    ]
    assert_has(api.profile_columns(sheet=1)[1], heading="Units", kinds={"number": 3}, min=5, max=10, sum=22)


def test_changes_to_a_table(api):
    api.deduplicate_rows(sheet=1, by=["Item"])
    reply = api.upsert_rows(
        sheet=1, key="Item", rows=[{"Item": "BOLT", "Units": 6}, {"Item": "pin", "Units": 9, "Price": 9}]
    )
    assert_has(reply, updated_rows=[3], added_rows=[4])
    api.sort_rows(sheet=1, by=["-Total"])
    assert (column(api, "A"), column(api, "D")) == (["pin", "nut", "bolt"], [81, 20, 18])


def test_questions_about_formulas(api):
    assert api.evaluate_formula(sheet=1, formula="=FILTER(A2:B4,C2:C4>2)")["values"] == [["bolt", 5], ["Nut", 7]]
    effects = api.simulate_changes(sheet=2, assume=[{"cell": "Orders!B2", "input": 11}])
    assert each(effects, "cell", "before", "after") == [("Orders!D2", 20, 22), ("Summary!A1", 63, 65)]
    assert api.seek_goal(sheet=1, formula_cell="Summary!A1", goal=100, input_cell="C2") == {"input": 5.7, "result": 100}
    assert each(api.trace_precedents(sheet=2, address="A1"), "address") == ["D2", "D3", "D4"]
    assert each(api.trace_dependents(sheet=1, address="D3"), "sheet", "address") == [(2, "A1")]
    assert total(api)[1] == 63


def test_an_audit(api):
    api.write_range(sheet=1, start="B3", values=[["'5", "=1/0", 15]])
    found = each(api.audit_workbook(workbook=1), "cell", "problem")
    assert found == [("Orders!B3", "number_as_text"), ("Orders!C3", "error"), ("Orders!D3", "inconsistent_formula")]


def test_today_is_the_worlds(api, world):
    api.write_range(sheet=2, values=[["=TODAY()+1"]])
    assert total(api)[1] == "2026-03-03"
    world.set_time(datetime(2026, 4, 1, tzinfo=UTC))
    api.recalculate_workbook(workbook=1)
    assert total(api) == ("=TODAY()+1", "2026-04-02")


def test_validation_and_protection_come_and_go(api):
    api.add_validation(sheet=1, range="A2:A", rule={"kind": "unique"})
    assert each(api.find_invalid_cells(sheet=1), "cell") == ["A2", "A4"]
    api.update_validation(validation=1, rule={"kind": "pattern", "pattern": "@@@"})
    assert each(api.find_invalid_cells(sheet=1), "text") == ["bolt"]
    api.protect_range(sheet=1, range="D2:D", editors=[DANA])
    assert each(api.list_protections(sheet=1), "editors") == [[DANA]]
    api.delete_validation(validation=1)
    api.delete_protection(protection=1)
    assert api.list_validations(sheet=1)["items"] == api.list_protections(sheet=1)["items"] == []


def test_a_reply_reopens_a_comment(api, admin):
    admin.create_comment(sheet=1, address="B2", body="Ten?", assignee=YOU)
    api.resolve_comment(comment=1)
    assert each(api.list_comments(sheet=1, resolved=True), "assignee") == [YOU]
    admin.acting_as(DANA).reply_to_comment(comment=1, body="Twelve.")
    assert each(api.list_comments(sheet=1, resolved=False), "replies") == [[{"author": DANA, "body": "Twelve."}]]


def test_a_snapshot_brings_back_cells_and_sheets(api):
    api.save_snapshot(workbook=1, name="Agreed")
    assert each(api.list_snapshots(workbook=1), "name") == ["Agreed"]
    api.write_range(sheet=1, start="B2", values=[[11]])
    changes = each(api.compare_snapshot(snapshot=1), "cell", "old_text", "new_text")
    assert changes == [("Orders!B2", "10", "11"), ("Orders!D2", "20", "22"), ("Summary!A1", "63", "65")]
    api.delete_sheet(sheet=1)
    api.restore_snapshot(snapshot=1)
    assert total(api) == ("=SUM(Orders!D2:D4)", 63)


def test_an_export_has_formulas_and_values(api):
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(api.export_workbook(workbook=1)["base64"]))) as file:
        assert "<f>SUM(Orders!D2:D4)</f><v>63</v>" in file.read("xl/worksheets/sheet2.xml").decode()
