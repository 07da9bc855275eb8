"""Payments that repeat on one approval, and the change of bank details that undoes approvals."""

from datetime import date, timedelta
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.bank.payees import BankDetails, Payee
from cle_services.apps.bank.payments import Payment, Reference, require_one_currency
from cle_services.apps.bank.records import AccountCode, app, require_not_past, with_approval
from cle_services.kit import Call, Day, Email, Invalid, PositiveMoney, Record, Ref, add_months


@app.resource(
    "standing_orders",
    moves={
        "pending_approval": ["active", "ended"],
        "active": ["paused", "pending_approval", "ended"],
        "paused": ["active", "pending_approval", "ended"],
    },
)
class StandingOrder(Record):
    """A fixed standard payment that repeats once a signer has approved it. To change one, end it and create another."""

    account: AccountCode
    payee: Annotated[int, Ref("payees")]
    amount: PositiveMoney
    reference: Reference
    every: Literal["week", "month", "quarter"]
    first_date: Day
    last_date: Day | None = None
    status: Literal["pending_approval", "active", "paused", "ended"] = "pending_approval"
    approvals: list[Email] = []
    dates_passed: int = Field(default=0, description="How many of its dates have been paid or skipped.")

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            require_one_currency(call, self.account, self.payee)
            require_not_past(call, self.first_date, "first_date")
            if self.last_date and self.last_date < self.first_date:
                raise Invalid("last_date is before first_date.", fix="Give a later one, or none.")
        elif self.status == "active" != old.status:
            call.get(Payee, self.payee).require_payable(call)
            self.dates_passed += len(self.dates_until(call.now.date() - timedelta(days=1)))

    def dates_until(self, end: date) -> list[date]:
        """Each is counted from the first, so that the 31st comes back after a short month."""
        dates: list[date] = []
        while True:
            count = self.dates_passed + len(dates)
            months = count * (3 if self.every == "quarter" else 1)
            day = (
                self.first_date + timedelta(weeks=count)
                if self.every == "week"
                else add_months(self.first_date, months)
            )
            if day > min(end, self.last_date or end):
                return dates
            dates.append(day)


orders = app.offer(StandingOrder).list(filters=["account", "payee", "status"], search=["reference"])
orders.create("account", "payee", "amount", "reference", "every", "first_date", "last_date")


@app.operation("POST /standing-orders/{standing_order}/approve")
def approve_standing_order(call: Call, standing_order: StandingOrder) -> StandingOrder:
    """Approve another person's standing order, under the same limits as a payment. Past dates are skipped."""
    order = standing_order
    call.require_status(order, "pending_approval", to="approve it")
    approvals, enough = with_approval(call, order.account, order.amount, order.approvals, order.created_by)
    return call.save(order, approvals=approvals, status="active" if enough else order.status)


@app.operation("POST /standing-orders/{standing_order}/pause")
def pause_standing_order(call: Call, standing_order: StandingOrder) -> StandingOrder:
    """Make an active standing order pay nothing until it is resumed."""
    return call.move(standing_order, "paused")


@app.operation("POST /standing-orders/{standing_order}/resume")
def resume_standing_order(call: Call, standing_order: StandingOrder) -> StandingOrder:
    """Restart a paused standing order. The dates that it missed are not paid."""
    call.require_status(standing_order, "paused", to="resume it")
    return call.move(standing_order, "active")


@app.operation("POST /standing-orders/{standing_order}/end")
def end_standing_order(call: Call, standing_order: StandingOrder) -> StandingOrder:
    """Cancel a standing order for good."""
    return call.move(standing_order, "ended")


@app.operation("POST /payees/{payee}/details")
def change_payee_details(call: Call, payee: Payee, details: BankDetails) -> Payee:
    """Give a payee new bank details, which a second person must verify.

    Their unsent payments go back to draft, and their standing orders need approving again.
    """
    call.require_status(payee, "verified", "unverified", to="change their details")
    if details == payee.details:
        raise Invalid("The payee has these details already.", fix="Nothing needs doing.")
    for payment in call.find(Payment, payee=payee.id):
        if payment.status in ("pending_approval", "approved", "scheduled"):
            call.move(payment, "draft", scheduled_for=None, value_date=None, status_note="The payee's details changed.")
    for order in call.find(StandingOrder, payee=payee.id):
        if order.status != "ended":
            call.save(order, status="pending_approval", approvals=[])
    return call.save(payee, details=details, status="unverified", verified_by=None, status_note=None)
