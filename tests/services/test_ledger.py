"""Every operation of the ledger, with its effect read back, and its rules and quirks."""

from decimal import Decimal

import pytest

from support.apps import YOU, assert_has, each, refused

CHART = {
    "BANK": ("asset", "bank"),
    "AR": ("asset", "receivable"),
    "VATIN": ("asset", "purchase_tax"),
    "PREPAID": ("asset", None),
    "EQUIP": ("asset", None),
    "ACCUM": ("asset", None),
    "AP": ("liability", "payable"),
    "VATOUT": ("liability", "sales_tax"),
    "ACCRUED": ("liability", None),
    "RETAINED": ("equity", "retained_earnings"),
    "SALES": ("income", None),
    "RENT": ("expense", None),
    "OTHER": ("expense", None),
}
JANUARY = {"start": "2026-01-01", "end": "2026-01-31"}


@pytest.fixture(autouse=True)
def books(admin):
    admin.open_fiscal_year(year=2026)
    for code, (kind, purpose) in CHART.items():
        admin.create_account(code=code, name=code.title(), type=kind, purpose=purpose)
    admin.create_cost_center(code="LAB", name="Laboratory")
    admin.create_tax_rate(code="V20", percent=20)
    admin.create_party(code="ACME", name="Acme")


def lines(debit, credit, amount):
    return [{"account": debit, "debit": amount}, {"account": credit, "credit": amount}]


def draft(api, debit, credit, amount, date="2026-01-10"):
    return api.create_entry(date=date, memo="By hand", lines=lines(debit, credit, amount))["number"]


def post(api, *entry):
    return api.post_entry(entry=draft(api, *entry))["number"]


def items(account, price):
    return [{"description": "Work", "account": account, "unit_price": price, "tax_rate": "v20"}]


def invoice(api, price):
    return api.issue_invoice(
        invoice=api.create_invoice(party="ACME", date="2026-01-10", items=items("SALES", price))["number"]
    )


def bill(api, price, reference="A-1"):
    return api.create_bill(party="ACME", date="2026-01-12", reference=reference, items=items("OTHER", price))["number"]


def receive(api, amount, **more):
    return api.record_payment(direction="in", party="ACME", account="BANK", date="2026-01-20", amount=amount, **more)


def trial(api, as_of="2026-12-31"):
    """Debits are positive and credits negative."""
    report = api.report_trial_balance(as_of=as_of)
    assert report["debits"]["total"] == report["credits"]["total"]
    sides = {"debits": 1, "credits": -1}
    return {
        row["account"]: sign * Decimal(row["amount"]) for side, sign in sides.items() for row in report[side]["rows"]
    }


def test_workflow_of_a_month_from_invoices_to_the_close(api):
    assert_has(invoice(api, 1000), total="1200.00", tax="200.00", due_date="2026-02-09", status="open")
    receive(api, 700, apply_to=[{"document": "INV-1", "amount": 700}])
    bill(api, 250)
    api.create_recurring_entry(memo="Rent", lines=lines("RENT", "BANK", 300), first_month="2026-01")
    assert api.check_period_close(period="2026-01")["blockers"] == [
        "post, redate or delete BILL-1",
        "run_recurring_entries",
    ]
    with refused(409, "BILL-1"):
        api.close_period(period="2026-01")
    api.approve_bill(bill="BILL-1")
    [rent] = api.run_recurring_entries(month="2026-01")
    api.post_entry(entry=rent["number"])
    api.close_period(period="2026-01")

    assert trial(api) == {
        "BANK": 400,
        "AR": 500,
        "VATIN": 50,
        "OTHER": 250,
        "RENT": 300,
        "AP": -300,
        "VATOUT": -200,
        "SALES": -1000,
    }
    assert api.report_income_statement(**JANUARY)["net_income"] == "450.00"
    sheet = api.report_balance_sheet(as_of="2026-01-31")
    assert (sheet["assets"]["total"], sheet["liabilities"]["total"], sheet["current_earnings"]) == (
        "950.00",
        "500.00",
        "450.00",
    )
    assert api.report_tax_return(**JANUARY)["tax_due"] == "150.00"
    with refused(409, "the earliest: 2026-02", code="period_closed"):
        post(api, "RENT", "BANK", 1)
    with refused(409, "2026-01 is closed"):
        receive(api, 1)


def test_an_entry_balances_and_keeps_off_control_accounts(api):
    with refused(422, "difference of 0.01", code="unbalanced"):
        api.create_entry(
            date="2026-01-10", memo="Off", lines=[{"account": "RENT", "debit": 5}, {"account": "BANK", "credit": 4.99}]
        )
    with refused(422, "either a debit or a credit"):
        draft(api, "RENT", "BANK", 0)
    with refused(422, "control account"):
        draft(api, "AR", "SALES", 5)
    with refused(409, "no period 2025-12"):
        post(api, "RENT", "BANK", 5, "2025-12-31")


def test_a_draft_is_edited_and_a_posted_entry_only_reversed(api):
    draft(api, "rent", "bank", 5)
    api.update_entry(entry="JE-1", lines=lines("rent", "bank", 50))
    api.delete_entry(entry=draft(api, "RENT", "BANK", 7))
    assert trial(api) == {}
    api.post_entry(entry="JE-1")
    assert_has(api.get_entry(entry="JE-1"), status="posted", posted_by=YOU)
    with refused(409, "is posted"):
        api.update_entry(entry="JE-1", memo="Other")
    with refused(409, "is posted"):
        api.delete_entry(entry="JE-1")
    api.reverse_entry(entry="JE-1", date="2026-02-01", reason="Twice")
    assert (trial(api, "2026-01-31"), trial(api)) == ({"RENT": 50, "BANK": -50}, {})
    with refused(409, "reversed JE-1 already"):
        api.reverse_entry(entry="JE-1", date="2026-02-01", reason="Twice")
    api.attach_file(entry="JE-1", file={"filename": "lease.txt", "text": "50 a month"})
    assert each(api.list_attachments(entry="JE-1"), "filename") == ["lease.txt"]
    assert api.download_attachment(attachment=1)["text"] == "50 a month"


def test_an_accrual_reverses_itself(api):
    api.post_entry(entry=draft(api, "OTHER", "ACCRUED", 80, "2026-01-31"), reverse_on="2026-02-01")
    assert each(api.list_entries(), "date", "reverses") == [("2026-01-31", None), ("2026-02-01", "JE-1")]
    activity = api.report_account_activity(account="ACCRUED", start="2026-02-01", end="2026-02-28")
    assert (activity["opening_balance"], each(activity["movements"], "balance")) == ("80.00", ["0.00"])


def test_reclassifying_empties_an_account_so_that_it_can_be_archived(api, admin):
    post(api, "OTHER", "BANK", 40)
    with refused(409, "balance of 40.00"):
        admin.archive_account(account="OTHER")
    api.post_entry(
        entry=api.reclassify_posting(posting=1, account="RENT", cost_center="LAB", date="2026-01-11")["number"]
    )
    assert each(api.list_postings(cost_center="LAB"), "account", "amount") == [("RENT", "40.00")]
    assert api.report_income_statement(**JANUARY, cost_center="LAB")["net_income"] == "-40.00"
    admin.archive_account(account="OTHER")
    assert each(api.list_accounts(archived=True), "code") == ["OTHER"]
    with refused(409, "archived"):
        draft(api, "OTHER", "BANK", 1)
    admin.restore_account(account="OTHER")
    assert api.get_account(account="OTHER")["archived"] is False


def test_drafts_of_documents_change_and_posted_ones_are_voided(api):
    api.create_invoice(party="ACME", date="2026-01-10", items=items("SALES", 10))
    edited = api.update_invoice(invoice="INV-1", date="2026-01-11", items=items("SALES", "0.13"))
    assert_has(edited, total="0.16", due_date="2026-02-10")
    api.delete_invoice(invoice="INV-1")
    invoice(api, 100)
    with refused(409, "edit it"):
        api.update_invoice(invoice="INV-2", reference="PO-7")
    with refused(409, "Void its document"):
        api.reverse_entry(entry="JE-1", date="2026-02-01", reason="Wrong")
    api.void_invoice(invoice="INV-2", date="2026-02-01", reason="Wrong customer")
    assert each(api.list_invoices(), "number", "status") == [("INV-2", "void")]

    assert api.update_bill(bill=bill(api, 10), reference="A-9")["reference"] == "A-9"
    with refused(409, "already exists"):
        bill(api, 10, "A-9")
    api.delete_bill(bill="BILL-1")
    api.void_bill(bill=api.approve_bill(bill=bill(api, 10))["number"], date="2026-01-13", reason="Not ours")
    assert each(api.list_bills(), "number", "status") == [("BILL-2", "void")]
    assert trial(api) == {}
    assert api.report_tax_return(start="2026-02-01", end="2026-02-28")["sales"] == {
        "V20": {"net": "-100.00", "tax": "-20.00"}
    }


def test_a_credit_limit_and_a_hold(api):
    api.create_party(code="BOLT", name="Bolt", terms_days=7)
    assert each(api.list_parties(), "code", "terms_days") == [("ACME", 30), ("BOLT", 7)]
    api.update_party(party="ACME", credit_limit=120)
    assert api.get_party(party="ACME")["credit_limit"] == "120.00"
    invoice(api, 100)
    with refused(409, "would owe 121.20"):
        invoice(api, 1)
    api.approve_bill(bill=bill(api, 10))
    api.update_party(party="ACME", on_hold=True)
    assert api.pay_due_bills(account="BANK", date="2026-02-11", due_by="2026-12-31") == []


def test_credits_and_a_write_off_settle_an_invoice(api, admin):
    invoice(api, 100)
    with refused(409, "Only 120.00 is due"):
        api.credit_invoice(invoice="INV-1", date="2026-01-15", items=items("SALES", 101), reason="Returned")
    api.credit_invoice(invoice="INV-1", date="2026-01-15", items=items("SALES", 25), reason="Returned")
    with refused(409, "partly settled"):
        api.void_invoice(invoice="INV-1", date="2026-01-16", reason="Gone")
    admin.write_off_invoice(invoice="INV-1", date="2026-06-30", account="OTHER")
    assert each(api.list_allocations(document="INV-1"), "kind", "amount") == [
        ("credit", "30.00"),
        ("write_off", "90.00"),
    ]
    assert trial(api) == {"OTHER": 90, "SALES": -75, "VATOUT": -15}


def test_aging_agrees_with_receivables_on_any_day_through_a_bounced_payment(api):
    invoice(api, 100), invoice(api, 500)
    receive(api, 200, apply_to=[{"document": "INV-2", "amount": 200}])
    api.unapply_payment(payment="PAY-1", document="INV-2")
    api.apply_payment(payment="PAY-1", document="INV-1", amount=120)
    assert api.get_invoice(invoice="INV-1")["status"] == "settled"
    with refused(409, "Only 80.00 of the payment"):
        api.apply_payment(payment="PAY-1", document="INV-2", amount=81)
    api.void_payment(payment="PAY-1", date="2026-03-15", reason="Bounced")
    assert api.get_payment(payment="PAY-1")["status"] == "void"
    expected = {
        "2026-01-15": {"current": "720.00"},
        "2026-03-11": {"1-30": "600.00", "unapplied": "-80.00"},
        "2026-03-15": {"31-60": "720.00"},
    }
    for day, buckets in expected.items():
        aging = api.report_aging(side="receivable", as_of=day)
        assert (aging["parties"], Decimal(aging["total"])) == ({"ACME": buckets}, trial(api, day)["AR"])
    statement = api.report_party_statement(party="ACME", side="receivable", as_of="2026-03-11")
    assert each(statement["items"], "number", "days_overdue") == [("INV-2", 30), ("PAY-1", None)]


def test_a_payment_run_pays_each_vendor_once(api):
    for price in (100, 50):
        api.approve_bill(bill=bill(api, price, f"A-{price}"))
    api.credit_bill(bill="BILL-1", date="2026-01-20", items=items("OTHER", 10), reason="Short delivery")
    assert api.pay_due_bills(account="BANK", date="2026-02-10", due_by="2026-02-10") == []
    api.pay_due_bills(account="BANK", date="2026-02-10", due_by="2026-02-11")
    assert each(api.list_payments(), "direction", "amount", "unapplied") == [("out", "168.00", "0.00")]
    assert api.get_bill(bill="BILL-1")["status"] == "settled"
    assert trial(api) == {"OTHER": 140, "VATIN": 28, "BANK": -168}


def test_deferrals_come_out_even_and_recurring_entries_end(api):
    terms = {"total": 100, "first_month": "2026-01", "months": 3}
    api.create_deferral(memo="Cover", balance_account="PREPAID", result_account="OTHER", **terms)
    api.create_deferral(memo="Support", balance_account="ACCRUED", result_account="SALES", **terms)
    for month in ("01", "01", "02", "03", "04"):
        api.run_deferrals(month=f"2026-{month}")
    assert each(api.list_postings(account="OTHER"), "amount") == ["33.33", "33.34", "33.33"]
    assert each(api.list_deferrals(), "recognized") == ["100.00", "100.00"]
    assert trial(api)["SALES"] == -100
    api.create_recurring_entry(memo="Rent", lines=lines("RENT", "BANK", 300), first_month="2026-01")
    api.update_recurring_entry(recurring_entry=1, last_month="2026-01")
    assert [len(api.run_recurring_entries(month=month)) for month in ("2026-01", "2026-01", "2026-02")] == [1, 0, 0]
    assert each(api.list_recurring_entries(), "drafted_months") == [["2026-01"]]


def test_an_asset_is_depreciated_and_sold_at_a_loss(api, admin):
    admin.update_account(account="EQUIP", cash_flow="investing")
    post(api, "EQUIP", "BANK", 1300)
    accounts = {"asset_account": "EQUIP", "accumulated_account": "ACCUM", "expense_account": "OTHER"}
    api.create_asset(name="Lathe", cost=1300, salvage_value=100, first_month="2026-01", life_months=12, **accounts)
    api.run_depreciation(month="2026-01")
    assert trial(api)["ACCUM"] == -100
    flow = api.report_cash_flow(**JANUARY)
    assert (flow["investing"]["total"], flow["operating"]["total"], flow["closing_cash"]) == (
        "-1300.00",
        "0.00",
        "-1300.00",
    )
    api.dispose_of_asset(asset=1, date="2026-03-10", proceeds=950, proceeds_account="BANK", result_account="RENT")
    assert each(api.list_assets(), "status", "depreciated") == [("disposed", "300.00")]
    assert trial(api) == {"OTHER": 300, "RENT": 50, "BANK": -350}


def test_a_reconciliation_completes_only_at_zero(api):
    post(api, "BANK", "SALES", 500), post(api, "RENT", "BANK", 200)
    statement = {"account": "BANK", "statement_date": "2026-01-31", "statement_balance": 50}
    api.create_reconciliation(**statement)
    assert api.clear_postings(reconciliation=1, postings=[1, 4])["cleared_balance"] == "300.00"
    api.delete_reconciliation(reconciliation=1)
    api.create_reconciliation(**statement)
    api.clear_postings(reconciliation=2, postings=[1])
    with refused(409, "by -450.00"):
        api.complete_reconciliation(reconciliation=2)
    api.update_reconciliation(reconciliation=2, statement_balance=500)
    api.complete_reconciliation(reconciliation=2)
    assert each(api.list_reconciliations(), "id", "status") == [(2, "completed")]
    assert each(api.report_reconciliation(reconciliation=2)["outstanding"], "amount") == ["-200.00"]


def test_months_close_in_order_and_the_year_end_locks_them(api, admin):
    post(api, "BANK", "SALES", 500), post(api, "RENT", "BANK", 200)
    with refused(409, "close 2026-01"):
        api.close_period(period="2026-02")
    for month in range(1, 13):
        api.close_period(period=f"2026-{month:02}")
    with refused(409, "2026-12 is closed"):
        admin.reopen_period(period="2026-11", reason="A late bill")
    admin.reopen_period(period="2026-12", reason="A late bill")
    assert each(api.list_periods(status="open"), "month") == ["2026-12"]
    api.close_period(period="2026-12")
    assert admin.close_fiscal_year(year=2026)["net_income"] == "300.00"
    assert trial(api) == {"BANK": 300, "RETAINED": -300}
    assert api.report_income_statement(start="2026-01-01", end="2026-12-31")["net_income"] == "300.00"
    with refused(409, "locked is final"):
        admin.reopen_period(period="2026-12", reason="Another")


def test_budget_variance(api):
    post(api, "BANK", "SALES", 500), post(api, "RENT", "BANK", 200)
    api.create_budget(account="RENT", month="2026-01", amount=1)
    api.update_budget(budget=1, amount=150)
    assert each(api.list_budgets(), "amount") == ["150.00"]
    variance = api.report_budget_variance(first_month="2026-01", last_month="2026-03")
    assert each(variance, "account", "actual", "favourable") == [
        ("RENT", "200.00", "-50.00"),
        ("SALES", "500.00", "500.00"),
    ]


def test_reference_lists(api):
    assert each(api.list_tax_rates(), "code", "percent") == [("V20", "20")]
    assert each(api.list_cost_centers(), "code") == ["LAB"]


def test_the_chart_keeps_its_special_accounts(admin):
    with refused(422, "of the type asset"):
        admin.create_account(code="X", name="X", type="income", purpose="bank")
    with refused(409, "AR is the receivable account"):
        admin.create_account(code="X", name="X", type="asset", purpose="receivable")
    with refused(409, "need their payable"):
        admin.archive_account(account="AP")


def test_a_payment_keeps_to_its_party_a_bank_and_the_order_of_days(api):
    invoice(api, 100)
    api.create_party(code="BOLT", name="Bolt")
    payment = {"party": "BOLT", "account": "BANK", "date": "2026-01-20", "amount": 5}
    with refused(422, "belongs to ACME"):
        api.record_payment(direction="in", **payment, apply_to=[{"document": "INV-1", "amount": 5}])
    with refused(422, "not a bank account"):
        api.record_payment(direction="in", **payment | {"account": "EQUIP"})
    api.update_party(party="BOLT", on_hold=True)
    with refused(409, "on hold"):
        api.record_payment(direction="out", **payment)
    with refused(422, "Use 2026-01-10 or a later"):
        api.void_invoice(invoice="INV-1", date="2026-01-09", reason="Early")
    assert trial(api) == {"AR": 120, "SALES": -100, "VATOUT": -20}


def test_the_close_waits_for_the_monthly_runs(api):
    api.create_deferral(
        memo="Cover", balance_account="PREPAID", result_account="OTHER", total=9, first_month="2026-01", months=3
    )
    accounts = {"asset_account": "EQUIP", "accumulated_account": "ACCUM", "expense_account": "OTHER"}
    api.create_asset(name="Lathe", cost=12, first_month="2026-01", life_months=12, **accounts)
    with refused(409, "First: run_deferrals; run_depreciation."):
        api.close_period(period="2026-01")


def test_quirks(api, admin):
    admin.set_quirk("second_person_from", 100)
    post(api, "RENT", "BANK", 99)
    with refused(403, "nobody posts what they drafted", code="policy"):
        post(api, "RENT", "BANK", 100)
    admin.post_entry(entry="JE-2")
    admin.set_quirk("reconcile_to_close", True)
    with refused(409, "reconcile BANK through 2026-01-31", code="policy"):
        api.close_period(period="2026-01")
    admin.set_quirk("cost_center_required", True)
    with refused(422, "LAB", code="policy"):
        bill(api, 10)
