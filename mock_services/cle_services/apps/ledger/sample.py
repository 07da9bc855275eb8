"""A fictional design studio, with January closed and February about to be."""

from cle_services import Client

_CHART = [
    ("1000", "Current account", "asset", "bank", "operating"),
    ("1100", "Accounts receivable", "asset", "receivable", "operating"),
    ("1200", "Prepaid expenses", "asset", None, "operating"),
    ("1300", "VAT recoverable", "asset", "purchase_tax", "operating"),
    ("1500", "Equipment", "asset", None, "investing"),
    ("1510", "Accumulated depreciation", "asset", None, "investing"),
    ("2000", "Accounts payable", "liability", "payable", "operating"),
    ("2100", "VAT payable", "liability", "sales_tax", "operating"),
    ("3000", "Share capital", "equity", None, "financing"),
    ("3900", "Retained earnings", "equity", "retained_earnings", "financing"),
    ("4000", "Design fees", "income", None, "operating"),
    ("6000", "Rent", "expense", None, "operating"),
    ("6100", "Insurance", "expense", None, "operating"),
    ("6200", "Depreciation", "expense", None, "operating"),
    ("6300", "Printing", "expense", None, "operating"),
]


def _lines(debit: str, credit: str, amount: int) -> list[dict[str, object]]:
    return [{"account": debit, "debit": amount}, {"account": credit, "credit": amount}]


def seed(api: Client) -> None:
    api.open_fiscal_year(year=2026)
    for code, name, kind, purpose, cash_flow in _CHART:
        api.create_account(code=code, name=name, type=kind, purpose=purpose, cash_flow=cash_flow)
    api.create_cost_center(code="STUDIO", name="Studio")
    api.create_tax_rate(code="VAT20", percent=20)
    api.create_party(code="LARKSPUR", name="Larkspur Foods", credit_limit=25000)
    api.create_party(code="INKWELL", name="Inkwell Print", terms_days=14)
    api.create_budget(account="4000", month="2026-02", amount=8000)

    for memo, debit, credit, amount in [
        ("Founders' capital", "1000", "3000", 40000),
        ("Workstations", "1500", "1000", 7200),
        ("A year's insurance", "1200", "1000", 2400),
    ]:
        api.post_entry(
            entry=api.create_entry(date="2026-01-05", memo=memo, lines=_lines(debit, credit, amount))["number"]
        )
    api.attach_file(entry="JE-2", file={"filename": "receipt.txt", "text": "3 workstations at 2,400.00\n"})
    accounts = {"asset_account": "1500", "accumulated_account": "1510", "expense_account": "6200"}
    api.create_asset(name="Workstations", cost=7200, first_month="2026-01", life_months=36, **accounts)
    api.create_deferral(
        memo="Insurance", balance_account="1200", result_account="6100", total=2400, first_month="2026-01", months=12
    )
    api.create_recurring_entry(memo="Rent", lines=_lines("6000", "1000", 1500), first_month="2026-02")
    api.run_depreciation(month="2026-01")
    api.run_deferrals(month="2026-01")

    work = {"description": "Packaging design", "account": "4000", "unit_price": 95, "tax_rate": "VAT20"}
    proofs = {"description": "Proofs", "account": "6300", "unit_price": 340, "tax_rate": "VAT20"}
    for day, hours in {"2026-01-20": 60, "2026-02-26": 80}.items():
        api.create_invoice(party="LARKSPUR", date=day, items=[work | {"quantity": hours}])
        api.create_bill(party="INKWELL", date=day, reference=f"P-{hours}", items=[proofs])
    api.issue_invoice(invoice="INV-1")
    api.approve_bill(bill="BILL-1")
    api.close_period(period="2026-01")
    part = [{"document": "INV-1", "amount": 5000}]
    api.record_payment(direction="in", party="LARKSPUR", account="1000", date="2026-02-18", amount=5000, apply_to=part)
    api.run_recurring_entries(month="2026-02")
    api.create_reconciliation(account="1000", statement_date="2026-02-28", statement_balance=33900)
