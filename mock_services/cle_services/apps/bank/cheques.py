"""Cheques with positive pay: the bank pays only what matches the register."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.bank.records import Account, AccountCode, app, require_signer, withdraw
from cle_services.kit import Call, Day, Line, Name, PositiveMoney, Record, add_months

STALE_MONTHS = 6


@app.resource(
    "cheques",
    unique=["account", "serial"],
    moves={"issued": ["paid", "stopped", "exception"], "exception": ["paid", "stopped"]},
)
class Cheque(Record):
    """A paper cheque (check) in the positive-pay register. It takes no funds until it is presented."""

    account: AccountCode
    serial: Annotated[int, Field(ge=1, le=999_999_999)]
    pay_to: Name
    amount: PositiveMoney
    date: Day
    status: Literal["issued", "exception", "paid", "stopped"] = "issued"
    presented_amount: PositiveMoney | None = None
    status_note: Line | None = None


cheques = app.offer(Cheque).list(filters=["account", "status", "date"], search=["pay_to", "serial"])
cheques.create("account", "serial", "pay_to", "amount", "date")


def _pay(call: Call, cheque: Cheque) -> Cheque:
    withdraw(
        call,
        cheque.account,
        "cheque",
        cheque.presented_amount or cheque.amount,
        cheque.pay_to,
        f"Cheque {cheque.serial}",
    )
    return call.move(cheque, "paid")


@app.operation("POST /cheques/{cheque}/present", role="admin")
def present_cheque(call: Call, cheque: Cheque, amount: PositiveMoney, pay_to: Name) -> Cheque:
    """As the bank, take in a cheque as it reads. It is paid, or held as an exception.

    It is held if it differs from the register, is post-dated or over six months old, or lacks funds.
    """
    call.require_status(cheque, "issued", to="present it")
    account, today = call.get(Account, cheque.account), call.now.date()
    faults = {
        "the amount differs": amount != cheque.amount,
        f"it is made out to {pay_to}": pay_to.casefold() != cheque.pay_to.casefold(),
        "it is post-dated": today < cheque.date,
        "it is stale": today > add_months(cheque.date, STALE_MONTHS),
        "funds are not available": account.status != "active" or amount > account.available,
    }
    call.save(cheque, presented_amount=amount)
    if found := [fault for fault, holds in faults.items() if holds]:
        return call.move(cheque, "exception", status_note="; ".join(found))
    return _pay(call, cheque)


@app.operation("POST /cheques/{cheque}/pay")
def pay_cheque_exception(call: Call, cheque: Cheque) -> Cheque:
    """As a signer who did not register it, have a held cheque paid as it was presented. To refuse, use stop_cheque."""
    call.require_status(cheque, "exception", to="decide on it")
    require_signer(call, cheque.presented_amount or cheque.amount, cheque.created_by)
    return _pay(call, cheque)


@app.operation("POST /cheques/{cheque}/stop")
def stop_cheque(call: Call, cheque: Cheque, reason: Line) -> Cheque:
    """Stop payment, for good, on a cheque (check) that is issued or held as an exception."""
    return call.move(cheque, "stopped", status_note=reason)
