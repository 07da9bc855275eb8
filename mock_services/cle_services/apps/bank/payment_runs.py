"""Many payments that are checked against a control total, and then approved and released together."""

from typing import Annotated

from pydantic import Field

from cle_services.apps.bank.payments import Payment, Rail, Reference, release_payment, submit_payment
from cle_services.apps.bank.records import Account, AccountCode, app, with_approval
from cle_services.kit import ZERO, Call, Conflict, Day, Invalid, Line, Money, PositiveMoney, Record, Shape


@app.resource("payment_runs")
class PaymentRun(Record):
    """A bulk payment from one account. list_payments with `run` shows its payments, each with its own status."""

    name: Line
    account: AccountCode
    control_total: Money


app.offer(PaymentRun).list(filters=["account"], search=["name"])


class RunRow(Shape):
    payee: int
    amount: PositiveMoney
    reference: Reference


def _with_status(call: Call, run: PaymentRun, status: str) -> list[Payment]:
    if payments := call.find(Payment, run=run.id, status=status):
        return payments
    raise Conflict(f"No payment of run {run.id} is {status}.", fix=f"See list_payments with run={run.id}.")


@app.operation("POST /payment-runs")
def submit_payment_run(
    call: Call,
    name: Line,
    account: Account,
    rows: Annotated[list[RunRow], Field(min_length=1, max_length=500)],
    control_total: PositiveMoney,
    rail: Rail = "standard",
    execute_on: Day | None = None,
) -> PaymentRun:
    """Create many payments and put them up for approval, all or none. The rows must add up to `control_total`."""
    if (total := sum(row.amount for row in rows)) != control_total:
        raise Invalid(f"The rows add up to {total}, not {control_total}.", fix="Find the row that is wrong or missing.")
    run = call.save(PaymentRun(name=name, account=account.code, control_total=control_total))
    for row in rows:
        submit_payment(
            call, call.save(Payment(**dict(row), account=account.code, rail=rail, execute_on=execute_on, run=run.id))
        )
    return run


@app.operation("POST /payment-runs/{payment_run}/approve")
def approve_payment_run(call: Call, payment_run: PaymentRun) -> list[Payment]:
    """Approve all pending payments of a run that the caller has not yet approved. Limits apply to their total."""
    pending = _with_status(call, payment_run, "pending_approval")
    total = sum((payment.amount for payment in pending), ZERO)
    for payment in [payment for payment in pending if call.actor not in payment.approvals] or pending:
        approvals, enough = with_approval(call, payment.account, total, payment.approvals, *payment.makers)
        call.save(payment, approvals=approvals, status="approved" if enough else payment.status)
    return pending


@app.operation("POST /payment-runs/{payment_run}/release")
def release_payment_run(call: Call, payment_run: PaymentRun) -> list[Payment]:
    """Hand all approved payments of a run to the bank, all or none."""
    return [release_payment(call, payment) for payment in _with_status(call, payment_run, "approved")]
