"""Money from customers and to vendors, and its application to invoices and bills."""

from collections import defaultdict
from datetime import date as calendar_date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.ledger.documents import (
    Allocation,
    Bill,
    Document,
    Invoice,
    Party,
    Payment,
    allocate,
    last_movement,
)
from cle_services.apps.ledger.records import Account, Entry, account_for, app, post, require_not_before, reverse, signed
from cle_services.kit import Call, Conflict, Day, Invalid, Line, Name, PositiveMoney, Shape

app.offer(Payment).list(filters=["party", "direction", "status", "date", "unapplied"], sort=["id", "date"]).get()


class Application(Shape):
    document: Name = Field(description="The number of an invoice or a bill.")
    amount: PositiveMoney


def require_bank(account: Account) -> None:
    if account.purpose != "bank":
        raise Invalid(f"{account.code} is not a bank account.", fix="Name an account with the purpose bank.")


def _document(call: Call, payment: Payment, number: str) -> Document:
    document = call.get(Invoice, number) if payment.direction == "in" else call.get(Bill, number)
    if document.party != payment.party:
        raise Invalid(f"{document.number} belongs to {document.party}.", fix=f"Name a document of {payment.party}.")
    return document


def _apply(call: Call, payment: Payment, document: Document, amount: Decimal, day: calendar_date) -> None:
    if amount > payment.unapplied:
        raise Conflict(f"Only {payment.unapplied} of the payment is unapplied.", fix="Apply no more than that.")
    day = max(day, last_movement(call, payment), last_movement(call, document))
    allocate(
        call,
        document,
        Allocation(document=document.number, kind="payment", date=day, amount=amount, payment=payment.number),
    )
    call.save(payment, unapplied=payment.unapplied - amount)


def _applied(call: Call, payment: Payment) -> dict[str, Decimal]:
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for allocation in call.find(Allocation, payment=payment.number):
        amounts[allocation.document] += allocation.amount
    return {number: amount for number, amount in amounts.items() if amount}


@app.operation("POST /payments")
def record_payment(
    call: Call,
    direction: Literal["in", "out"],
    party: Party,
    account: Account,
    date: Day,
    amount: PositiveMoney,
    apply_to: Annotated[list[Application], Field(max_length=200)] | None = None,
) -> Payment:
    """Post a customer's receipt (in) or a payment to a vendor (out) through a bank account.

    `apply_to` sets it against their invoices or bills. What is left stays on their account as unapplied.
    """
    require_bank(account)
    if direction == "out":
        party.require_not_held()
    number, change = f"PAY-{call.next_number('payment')}", amount if direction == "in" else -amount
    control = account_for(call, "receivable" if direction == "in" else "payable")
    entry = post(
        call, "payment", date, f"{number} {party.name}", [signed(account.code, change), signed(control, -change)]
    )
    payment = Payment(
        number=number,
        direction=direction,
        party=party.code,
        account=account.code,
        date=date,
        amount=amount,
        unapplied=amount,
        entry=entry.number,
    )
    call.save(payment)
    for application in apply_to or []:
        apply_payment(call, payment, application.document, application.amount)
    return payment


@app.operation("POST /payments/{payment}/apply")
def apply_payment(call: Call, payment: Payment, document: Name, amount: PositiveMoney) -> Payment:
    """Set some of a payment's unapplied amount against an open invoice or bill of the same party, named by number."""
    call.require_status(payment, "posted", to="apply it")
    _apply(call, payment, _document(call, payment, document), amount, payment.date)
    return payment


@app.operation("POST /payments/{payment}/unapply")
def unapply_payment(call: Call, payment: Payment, document: Name) -> Payment:
    """Take a payment off an invoice or bill that it was wrongly set against, which becomes due again."""
    target = _document(call, payment, document)
    if not (amount := _applied(call, payment).get(target.number)):
        raise Conflict(f"{payment.number} is not applied to {target.number}.", fix="See list_allocations.")
    _apply(call, payment, target, -amount, payment.date)
    return payment


@app.operation("POST /payments/{payment}/void")
def void_payment(call: Call, payment: Payment, date: Day, reason: Line) -> Payment:
    """Reverse a payment that bounced or was a mistake. The invoices or bills that it settled become due again."""
    call.require_status(payment, "posted", to="void it")
    for number, amount in _applied(call, payment).items():
        _apply(call, payment, _document(call, payment, number), -amount, date)
    require_not_before(date, last_movement(call, payment), "the last movement on the payment or its documents")
    reverse(call, call.get(Entry, payment.entry), date, reason)
    return call.move(payment, "void", unapplied=0, voided_on=date)


@app.operation("POST /payment-runs")
def pay_due_bills(call: Call, account: Account, date: Day, due_by: Day) -> list[Payment]:
    """Post a payment run: one payment to each vendor who is not on hold, for all open bills due by a day."""
    due = defaultdict(list)
    for bill in call.find(Bill, status="open"):
        if bill.due_date and bill.due_date <= due_by and not call.get(Party, bill.party).on_hold:
            due[bill.party].append(Application(document=bill.number, amount=bill.amount_due))
    return [
        record_payment(
            call, "out", call.get(Party, party), account, date, sum((a.amount for a in bills), Decimal(0)), bills
        )
        for party, bills in due.items()
    ]
