"""Accounts and the booking of money, through which every operation goes."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Conflict,
    Currency,
    Day,
    Email,
    File,
    Forbidden,
    Invalid,
    Line,
    Money,
    Name,
    NonNegativeMoney,
    Record,
    Ref,
)

app = App(
    "bank", "Business banking: accounts, payees, approved payments, cards, direct debits, cheques and currencies."
)

AccountCode = Annotated[str, Ref("accounts")]
Kind = Literal[
    "incoming",
    "payment",
    "return",
    "fee",
    "transfer",
    "card",
    "refund",
    "direct_debit",
    "cheque",
    "deposit",
    "interest",
]


@app.resource("accounts", key="code", moves={"active": ["frozen", "closed"], "frozen": ["active"]})
class Account(Record):
    """One of the company's accounts. Its available funds are the balance, plus the overdraft limit, less what card
    authorizations hold. A frozen account takes money in but lets none out."""

    code: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,19}$")]
    name: Name
    currency: Currency = "USD"
    balance: Money = ZERO
    held: Money = ZERO
    overdraft_limit: NonNegativeMoney = ZERO
    two_approvals_from: NonNegativeMoney | None = Field(default=None, description="From this amount, two must approve.")
    status: Literal["active", "frozen", "closed"] = "active"

    @property
    def available(self) -> Decimal:
        return self.balance + self.overdraft_limit - self.held

    def require_funds(self, call: Call, amount: Decimal) -> None:
        call.require_status(self, "active", to="take money out of it")
        if amount > self.available:
            raise Conflict(
                f"{self.code} has {self.available} {self.currency} available, and this needs {amount}.",
                fix="Move money in with transfer_funds, or wait for it to arrive.",
                code="insufficient_funds",
            )


@app.resource("transactions", indexes=["date"])
class Transaction(Record):
    """Money booked in (positive) or out. Only its category and note can be changed."""

    account: AccountCode
    date: Day
    kind: Kind
    amount: Money
    balance_after: Money
    counterparty: str
    reference: str
    category: Name | None = None
    note: Line | None = None


@app.resource("receipts", parent="transaction")
class Receipt(File):
    transaction: Annotated[int, Ref("transactions")]


@app.resource("signers", key="email")
class Signer(Record):
    """A person whom the bank mandate lets approve payments, up to a limit in the payment's own currency."""

    email: Email
    approval_limit: NonNegativeMoney


@app.resource("holidays", unique=["date"])
class Holiday(Record):
    """A weekday on which nothing clears."""

    date: Day
    name: Name


def book(call: Call, code: str, kind: Kind, amount: Decimal, counterparty: str, reference: str) -> Transaction:
    """Book without asking for funds, as the bank does with its own charges and with returns."""
    account = call.get(Account, code)
    call.require_status(account, "active", "frozen", to="book anything on it")
    call.save(account, balance=account.balance + amount)
    booked = Transaction(
        account=code,
        date=call.now.date(),
        kind=kind,
        amount=amount,
        balance_after=account.balance,
        counterparty=counterparty,
        reference=reference,
    )
    return call.save(booked)


def withdraw(call: Call, code: str, kind: Kind, amount: Decimal, counterparty: str, reference: str) -> Transaction:
    call.get(Account, code).require_funds(call, amount)
    return book(call, code, kind, -amount, counterparty, reference)


def business_day(call: Call, day: date, later: int = 0) -> date:
    """The first business day from `day` on, or a number of business days after that."""
    holidays = {holiday.date for holiday in call.find(Holiday)}
    while (closed := day.weekday() > 4 or day in holidays) or later:
        day, later = day + timedelta(days=1), later if closed else later - 1
    return day


def require_not_past(call: Call, day: date, field: str) -> None:
    if day < call.now.date():
        raise Invalid(f"{field} has passed.", fix=f"Give {call.now.date()} or a later day.")


def require_signer(call: Call, amount: Decimal, *makers: str | None) -> None:
    """The caller may sign for this amount, and had no hand in what they sign."""
    if call.actor in makers:
        raise Forbidden("You set this up, so a second person must approve it.", fix="Ask a signer: see list_signers.")
    signer = call.first(Signer, email=call.actor)
    if signer is None or signer.approval_limit < amount:
        able = [s.email for s in call.find(Signer) if s.approval_limit >= amount and s.email not in makers]
        raise Forbidden(f"You may not sign for {amount}.", fix=f"Those who may: {', '.join(able) or 'nobody'}.")


def with_approval(
    call: Call, account: str, amount: Decimal, approvals: list[str], *makers: str | None
) -> tuple[list[str], bool]:
    """The approvals with the caller's added, and whether they are enough."""
    require_signer(call, amount, *makers)
    if call.actor in approvals:
        raise Conflict("You have approved this already.", fix="Another signer must give the second approval.")
    threshold = call.get(Account, account).two_approvals_from
    return [*approvals, call.actor], bool(approvals) or threshold is None or amount < threshold
