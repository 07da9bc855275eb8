"""Reports of the sales and purchase ledgers. Each agrees with its control account, on any day."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import Field

from cle_services.apps.ledger.documents import Allocation, Bill, Document, Invoice, Item, Party, Payment, TaxRate
from cle_services.apps.ledger.records import app, require_not_before
from cle_services.kit import ZERO, Call, Day, Money, Shape

Side = Literal["receivable", "payable"]

_BUCKET_ENDS = (0, 30, 60, 90)
_BUCKETS = ("current", "1-30", "31-60", "61-90", "over_90")


def _documents(call: Call, side: Side) -> list[Document]:
    documents: list[Document] = [*(call.find(Invoice) if side == "receivable" else call.find(Bill))]
    return [document for document in documents if document.status != "draft"]


class OpenItem(Shape):
    party: str
    number: str
    date: Day
    days_overdue: int | None = Field(description="Null for an unapplied payment, whose amount is negative.")
    amount: Money


def _open_items(call: Call, side: Side, as_of: date) -> Iterator[OpenItem]:
    used: dict[str | None, Decimal] = defaultdict(Decimal)
    for allocation in call.find(Allocation):
        if allocation.date <= as_of:
            used[allocation.document] += allocation.amount
            used[allocation.payment] += allocation.amount
    payments = call.find(Payment, direction="in" if side == "receivable" else "out")
    records: list[Document | Payment] = [*_documents(call, side), *payments]
    for record in records:
        if isinstance(record, Payment):
            amount, late = used[record.number] - record.amount, None
        else:
            amount, late = record.total - used[record.number], max((as_of - (record.due_date or as_of)).days, 0)
        if amount and record.date <= as_of < (record.voided_on or date.max):
            yield OpenItem(party=record.party, number=record.number, date=record.date, days_overdue=late, amount=amount)


class Aging(Shape):
    parties: dict[str, dict[str, Money]] = Field(description="By party, then by days overdue or `unapplied`.")
    total: Money


@app.operation("GET /reports/aging")
def report_aging(call: Call, side: Side, as_of: Day) -> Aging:
    """Report aged receivables or aged payables at the end of a day: current, 1-30, 31-60, 61-90 and over 90 days."""
    parties: dict[str, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for item in _open_items(call, side, as_of):
        bucket = "unapplied" if item.days_overdue is None else _BUCKETS[bisect_left(_BUCKET_ENDS, item.days_overdue)]
        parties[item.party][bucket] += item.amount
    return Aging(parties=parties, total=sum((amount for row in parties.values() for amount in row.values()), ZERO))


class Statement(Shape):
    items: list[OpenItem]
    balance: Money


@app.operation("GET /parties/{party}/statement")
def report_party_statement(call: Call, party: Party, side: Side, as_of: Day) -> Statement:
    """Report a customer's or vendor's statement at the end of a day: each unsettled document and unapplied payment."""
    items = sorted((item for item in _open_items(call, side, as_of) if item.party == party.code), key=lambda i: i.date)
    return Statement(items=items, balance=sum((item.amount for item in items), ZERO))


class Taxed(Shape):
    net: Money
    tax: Money


class TaxReturn(Shape):
    sales: dict[str, Taxed] = Field(description="By tax rate. Items with none are left out.")
    purchases: dict[str, Taxed]
    tax_due: Money = Field(description="Negative for a refund.")


def _taxed(call: Call, side: Side, start: date, end: date) -> dict[str, Taxed]:
    events: list[tuple[date | None, int, list[Item]]] = []
    for document in _documents(call, side):
        events += [(document.date, 1, document.items), (document.voided_on, -1, document.items)]
        events += [(credit.date, -1, credit.items) for credit in call.find(Allocation, document=document.number)]
    sums: dict[str, Taxed] = defaultdict(lambda: Taxed(net=ZERO, tax=ZERO))
    for day, sign, items in events:
        for item in items:
            if item.tax_rate and day and start <= day <= end:
                row = sums[call.get(TaxRate, item.tax_rate).code]
                row.net, row.tax = row.net + sign * item.net(), row.tax + sign * item.tax(call)
    return sums


@app.operation("GET /reports/tax")
def report_tax_return(call: Call, start: Day, end: Day) -> TaxReturn:
    """Report sales tax or VAT from start to end on the accrual basis: invoices and bills, less credits and voids."""
    require_not_before(end, start, "start")
    sales, purchases = _taxed(call, "receivable", start, end), _taxed(call, "payable", start, end)
    due = sum((row.tax for row in sales.values()), ZERO) - sum(row.tax for row in purchases.values())
    return TaxReturn(sales=sales, purchases=purchases, tax_due=due)
