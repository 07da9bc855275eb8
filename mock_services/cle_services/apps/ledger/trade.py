"""Invoices and bills, from draft to posting, credit, write-off or void."""

from datetime import date as calendar_date
from typing import TypeVar

from cle_services.apps.ledger.documents import (
    Allocation,
    Bill,
    Document,
    Invoice,
    Items,
    Party,
    TaxRate,
    allocate,
    last_movement,
    totals,
)
from cle_services.apps.ledger.records import (
    Account,
    Entry,
    account_for,
    app,
    post,
    require_not_before,
    require_second_person,
    reverse,
    signed,
)
from cle_services.kit import Call, Conflict, Day, Invalid, Line

D = TypeVar("D", bound=Document)

_PARTY_FIELDS = ("name", "email", "terms_days", "credit_limit")
_FIELDS = ("party", "date", "due_date", "reference", "items")

parties = app.offer(Party).list(filters=["on_hold"], search=["code", "name", "email"], sort=["code"]).get()
parties.create("code", *_PARTY_FIELDS).update(*_PARTY_FIELDS, "on_hold")
app.offer(TaxRate).list().create("code", "percent", role="admin")
for model in (Invoice, Bill):
    app.offer(model).get().create(*_FIELDS).update(*_FIELDS).delete().list(
        filters=["party", "status", "date", "due_date", "total"],
        search=["number", "reference", "items"],
        sort=["id", "due_date", "total"],
    )
app.offer(Allocation).list(filters=["document", "payment", "kind", "date"])


def _post(call: Call, document: D) -> D:
    call.require_status(document, "draft", to="post it")
    memo = f"{document.number} {call.get(Party, document.party).name}"
    entry = post(
        call, "invoice" if document.sign > 0 else "bill", document.date, memo, document.lines(call, document.items)
    )
    return call.move(document, "open", entry=entry.number, amount_due=document.total)


def _void(call: Call, document: D, day: calendar_date, reason: str) -> D:
    call.require_status(document, "open", to="void it")
    if document.amount_due != document.total:
        raise Conflict(f"{document.number} is partly settled.", fix="Unapply its payments first, or credit the rest.")
    require_not_before(day, last_movement(call, document), f"the last movement on {document.number}")
    reverse(call, call.get(Entry, str(document.entry)), day, reason)
    return call.move(document, "void", amount_due=0, voided_on=day)


def _credit(call: Call, document: Document, day: calendar_date, items: Items, reason: str) -> Allocation:
    require_not_before(day, last_movement(call, document), f"the last movement on {document.number}")
    entry = post(
        call, "credit", day, f"Credit on {document.number}: {reason}", document.lines(call, items, is_credit=True)
    )
    credit = Allocation(
        document=document.number,
        kind="credit",
        date=day,
        amount=totals(call, items)[1],
        entry=entry.number,
        items=items,
    )
    return allocate(call, document, credit)


@app.operation("POST /invoices/{invoice}/issue")
def issue_invoice(call: Call, invoice: Invoice) -> Invoice:
    """Issue a draft sales invoice: debit receivables, and credit its items' accounts and sales tax.

    The customer must not be on hold, nor end up over their credit limit.
    """
    party = call.get(Party, _post(call, invoice).party)
    party.require_not_held()
    owed = sum(other.amount_due for other in call.find(Invoice, party=party.code, status="open"))
    if party.credit_limit is not None and owed > party.credit_limit:
        raise Conflict(
            f"{party.code} would owe {owed}, over the credit limit of {party.credit_limit}.",
            fix="Apply a payment from them first, or have the limit raised.",
        )
    return invoice


@app.operation("POST /invoices/{invoice}/void")
def void_invoice(call: Call, invoice: Invoice, date: Day, reason: Line) -> Invoice:
    """Cancel an issued sales invoice with nothing paid or credited, by reversing its entry on a day."""
    return _void(call, invoice, date, reason)


@app.operation("POST /invoices/{invoice}/credit")
def credit_invoice(call: Call, invoice: Invoice, date: Day, items: Items, reason: Line) -> Allocation:
    """Issue a credit note against an open sales invoice, for at most what is due. It reverses income and tax."""
    return _credit(call, invoice, date, items, reason)


@app.operation("POST /invoices/{invoice}/write-off", role="admin")
def write_off_invoice(call: Call, invoice: Invoice, date: Day, account: Account) -> Allocation:
    """Write off all that is due on a sales invoice as a bad debt, to an expense account."""
    call.require_status(invoice, "open", to="write it off")
    if account.type != "expense":
        raise Invalid(f"{account.code} is not an expense account.", fix="Name the account for bad debts.")
    require_not_before(date, last_movement(call, invoice), f"the last movement on {invoice.number}")
    due = invoice.amount_due
    lines = [signed(account.code, due), signed(account_for(call, "receivable"), -due)]
    entry = post(call, "write_off", date, f"Write-off of {invoice.number}", lines)
    return allocate(
        call, invoice, Allocation(document=invoice.number, kind="write_off", date=date, amount=due, entry=entry.number)
    )


@app.operation("POST /bills/{bill}/approve")
def approve_bill(call: Call, bill: Bill) -> Bill:
    """Approve a draft vendor bill for payment: debit its items' accounts and purchase tax, and credit payables."""
    require_second_person(call, _post(call, bill), bill.total)
    return bill


@app.operation("POST /bills/{bill}/void")
def void_bill(call: Call, bill: Bill, date: Day, reason: Line) -> Bill:
    """Cancel an approved vendor bill with nothing paid or credited, by reversing its entry on a day."""
    return _void(call, bill, date, reason)


@app.operation("POST /bills/{bill}/credit")
def credit_bill(call: Call, bill: Bill, date: Day, items: Items, reason: Line) -> Allocation:
    """Enter a vendor's credit note against an open bill, for at most what is due. It reverses expense and tax."""
    return _credit(call, bill, date, items, reason)
