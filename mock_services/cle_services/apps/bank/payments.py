"""Outgoing payments: one person makes them, another approves, and then they go by their rail's timetable."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt

from cle_services.apps.bank.payees import BankDetails, Payee
from cle_services.apps.bank.records import (
    Account,
    AccountCode,
    app,
    book,
    business_day,
    require_not_past,
    require_signer,
    with_approval,
    withdraw,
)
from cle_services.kit import (
    ZERO,
    Call,
    Conflict,
    Day,
    Email,
    Invalid,
    Line,
    Money,
    PositiveMoney,
    Record,
    Ref,
    Shape,
    TimeOfDay,
)

CUTOFF = app.quirk("cutoff", TimeOfDay, "the time in UTC from which standard and wire payments go a business day later")
NEW_PAYEE_HOURS = app.quirk("new_payee_hours", PositiveInt, "the hours for which new bank details cannot be paid")
DAILY_LIMIT = app.quirk("daily_limit", PositiveMoney, "the most that one account may send in payments in a day")

DUPLICATE_DAYS = 30
INSTANT_LIMIT = Decimal(100_000)

Rail = Literal["standard", "wire", "instant"]
Reference = Annotated[Line, Field(max_length=140)]


@dataclass(frozen=True)
class _Terms:
    fee: Decimal
    cutoff: str | None
    business_days: int


_RAILS = {
    "standard": _Terms(ZERO, "17:00", 1),
    "wire": _Terms(Decimal(15), "15:00", 0),
    "instant": _Terms(Decimal(1), None, 0),
}


@app.resource(
    "payments",
    key="number",
    indexes=["status"],
    moves={
        "draft": ["pending_approval", "cancelled"],
        "pending_approval": ["approved", "draft", "cancelled"],
        "approved": ["scheduled", "sent", "draft", "cancelled"],
        "scheduled": ["sent", "failed", "draft", "cancelled"],
        "sent": ["settled", "returned"],
        "settled": ["returned"],
    },
)
class Payment(Record):
    """A payment to a payee, with a number such as PMT-12, in the currency of both account and payee. Only a draft is
    edited. It is submitted, approved by a second person, and then released."""

    number: str = ""
    account: AccountCode
    payee: Annotated[int, Ref("payees")]
    amount: PositiveMoney
    reference: Reference
    rail: Rail = "standard"
    execute_on: Day | None = Field(default=None, description="Leave it out to pay on release.")
    status: Literal[
        "draft", "pending_approval", "approved", "scheduled", "sent", "settled", "returned", "failed", "cancelled"
    ] = "draft"
    makers: list[Email] = Field(default=[], description="All who drafted, edited or submitted it. None may approve it.")
    approvals: list[Email] = []
    fee: Money = ZERO
    scheduled_for: Day | None = None
    sent_on: Day | None = None
    value_date: Day | None = None
    sent_to: BankDetails | None = None
    status_note: Line | None = None
    recall_requested: bool = False
    run: Annotated[int | None, Ref("payment_runs")] = None
    standing_order: Annotated[int | None, Ref("standing_orders")] = None

    def before_save(self, call: Call, old: Self | None) -> None:
        self.number = self.number or f"PMT-{call.next_number('payment')}"
        if self.status == "draft":
            self.approvals = []
        if old and all(getattr(old, name) == getattr(self, name) for name in _FIELDS):
            return
        if old:
            call.require_status(old, "draft", to="edit it")
        self.makers = list(dict.fromkeys([*self.makers, call.actor]))
        require_one_currency(call, self.account, self.payee)
        if self.execute_on:
            require_not_past(call, self.execute_on, "execute_on")
        if self.rail == "instant" and self.amount > INSTANT_LIMIT:
            raise Invalid(f"An instant payment is at most {INSTANT_LIMIT}.", fix="Use the rail wire.")


_FIELDS = ("account", "payee", "amount", "reference", "rail", "execute_on")

app.offer(Payment).get().create(*_FIELDS).update(*_FIELDS).list(
    filters=["account", "payee", "status", "rail", "amount", "sent_on", "run", "standing_order"],
    search=["number", "reference"],
    sort=["id", "amount"],
)


def require_one_currency(call: Call, account: str, payee: int) -> None:
    held, wanted = call.get(Account, account).currency, call.get(Payee, payee).currency
    if held != wanted:
        raise Invalid(f"{account} holds {held}, and the payee takes {wanted}.", fix=f"Pay from an account in {wanted}.")


class Timetable(Shape):
    fee: Money
    send_on: Day
    value_date: Day = Field(description="When the payee has the money.")


@app.operation("GET /payment-timetable")
def estimate_payment(call: Call, rail: Rail, execute_on: Day | None = None) -> Timetable:
    """Work out the fee, sending day and arrival day of a payment released now.

    standard is free, closes at 17:00 UTC and arrives on the next business day. wire costs 15, closes at 15:00 UTC and
    arrives on the same business day. instant costs 1 and arrives at once on any day, up to 100,000.
    """
    terms, today = _RAILS[rail], call.now.date()
    day = max(execute_on or today, today)
    if terms.cutoff is None:
        return Timetable(fee=terms.fee, send_on=day, value_date=day)
    too_late = day == today and f"{call.now:%H:%M}" >= (call.quirk(CUTOFF) or terms.cutoff)
    day = business_day(call, day + timedelta(days=too_late))
    return Timetable(fee=terms.fee, send_on=day, value_date=business_day(call, day, terms.business_days))


def require_sendable(call: Call, payment: Payment) -> None:
    """Writes nothing, so that the clearing can fail one payment and go on."""
    call.get(Payee, payment.payee).require_payable(call)
    call.get(Account, payment.account).require_funds(call, payment.amount + _RAILS[payment.rail].fee)
    if limit := call.quirk(DAILY_LIMIT):
        left = limit - sum(p.amount for p in call.find(Payment, account=payment.account, sent_on=call.now.date()))
        if payment.amount > left:
            raise Conflict(
                f"{payment.account} may send {limit} a day, and {max(left, ZERO)} of that is left.",
                fix="Pay from another account, or on a later day.",
                code="policy",
            )


def send(call: Call, payment: Payment, value_date: date) -> Payment:
    require_sendable(call, payment)
    payee, fee = call.get(Payee, payment.payee), _RAILS[payment.rail].fee
    withdraw(call, payment.account, "payment", payment.amount, payee.name, f"{payment.number} {payment.reference}")
    if fee:
        book(call, payment.account, "fee", -fee, "The bank", f"{payment.number} {payment.rail} fee")
    call.move(payment, "sent", fee=fee, sent_on=call.now.date(), value_date=value_date, sent_to=payee.details)
    return call.move(payment, "settled") if payment.rail == "instant" else payment


def _require_no_duplicate(call: Call, payment: Payment) -> None:
    for other in call.find(Payment, payee=payment.payee, amount=payment.amount):
        is_live = other.status not in ("draft", "cancelled", "failed", "returned")
        is_recent = (call.now - other.created_at).days <= DUPLICATE_DAYS
        if is_live and is_recent and other.reference.casefold() == payment.reference.casefold():
            raise Conflict(
                f"{payment.number} has the payee, amount and reference of {other.number}, which is {other.status}.",
                fix="Cancel it or, if both are owed, submit it with allow_duplicate.",
                code="duplicate",
            )


@app.operation("POST /payments/{payment}/submit")
def submit_payment(call: Call, payment: Payment, allow_duplicate: bool = False) -> Payment:
    """Put a draft payment up for approval. Its payee must be verified.

    It is refused if one of the last 30 days has the same payee, amount and reference, unless `allow_duplicate`.
    """
    call.require_status(payment, "draft", to="submit it")
    payee = call.get(Payee, payment.payee)
    payee.require_payable(call)
    age_hours = (call.now - (payee.details_entered_at or call.now)) // timedelta(hours=1)
    if (hours := call.quirk(NEW_PAYEE_HOURS)) and age_hours < hours:
        raise Conflict(
            f"New bank details cannot be paid for {hours} hours.", fix="Keep the draft until then.", code="policy"
        )
    if not allow_duplicate:
        _require_no_duplicate(call, payment)
    return call.move(
        payment, "pending_approval", makers=list(dict.fromkeys([*payment.makers, call.actor])), status_note=None
    )


@app.operation("POST /payments/{payment}/approve")
def approve_payment(call: Call, payment: Payment) -> Payment:
    """Approve a submitted payment, as a signer whose limit covers it and who did not draft, edit or submit it.

    From the account's two_approvals_from up, it stays pending until a second signer approves too.
    """
    call.require_status(payment, "pending_approval", to="approve it")
    approvals, enough = with_approval(call, payment.account, payment.amount, payment.approvals, *payment.makers)
    return call.save(payment, approvals=approvals, status="approved" if enough else payment.status)


@app.operation("POST /payments/{payment}/reject")
def reject_payment(call: Call, payment: Payment, reason: Line) -> Payment:
    """As a signer, send a submitted payment back to draft. It loses its approvals."""
    call.require_status(payment, "pending_approval", to="reject it")
    require_signer(call, ZERO)
    return call.move(payment, "draft", status_note=reason)


@app.operation("POST /payments/{payment}/release")
def release_payment(call: Call, payment: Payment) -> Payment:
    """Hand an approved payment to the bank. If it can go today it is debited now; otherwise it is scheduled."""
    call.require_status(payment, "approved", to="release it")
    timetable = estimate_payment(call, payment.rail, payment.execute_on)
    if timetable.send_on == call.now.date():
        return send(call, payment, timetable.value_date)
    return call.move(payment, "scheduled", scheduled_for=timetable.send_on, value_date=timetable.value_date)


@app.operation("POST /payments/{payment}/cancel")
def cancel_payment(call: Call, payment: Payment, reason: Line) -> Payment:
    """Cancel a payment that has not been sent. For one that has, use recall_payment."""
    return call.move(payment, "cancelled", status_note=reason)


@app.operation("POST /payments/{payment}/recall")
def recall_payment(call: Call, payment: Payment, reason: Line) -> Payment:
    """Ask the payee's bank to send back a standard or wire payment. No money moves unless that bank returns it."""
    call.require_status(payment, "sent", "settled", to="recall it")
    if payment.rail == "instant":
        raise Conflict("An instant payment is final.", fix="Ask the payee for a refund.")
    return call.save(payment, recall_requested=True, status_note=reason)


@app.operation("POST /payments/{payment}/return", role="admin")
def return_payment(
    call: Call, payment: Payment, reason: Literal["account_closed", "no_such_account", "name_mismatch", "recalled"]
) -> Payment:
    """As the bank, credit back a payment without its fee. Unless it was recalled, its payee must be verified again."""
    call.move(payment, "returned", status_note=reason)
    payee = call.get(Payee, payment.payee)
    book(call, payment.account, "return", payment.amount, payee.name, f"{payment.number} {reason}")
    if reason != "recalled" and payee.status == "verified" and payee.details == payment.sent_to:
        call.move(payee, "unverified", verified_by=None, status_note=f"{payment.number} came back: {reason}")
    return payment
