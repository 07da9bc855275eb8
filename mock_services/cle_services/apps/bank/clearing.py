"""The bank's own daily work. The world has no timer, so a ladder runs it after moving the clock."""

from cle_services.apps.bank.direct_debits import Collection, Mandate
from cle_services.apps.bank.payments import Payment, require_sendable, send
from cle_services.apps.bank.records import app, book, business_day
from cle_services.apps.bank.standing_orders import StandingOrder
from cle_services.apps.bank.treasury import Deposit, repay
from cle_services.kit import Call, Conflict, Shape


class Cleared(Shape):
    sent: list[str] = []
    failed: list[str] = []
    settled: list[str] = []
    collections: list[int] = []
    deposits: list[int] = []


def _schedule_standing_orders(call: Call) -> None:
    today = call.now.date()
    for order in call.find(StandingOrder, status="active"):
        dates = order.dates_until(today)
        for day in dates:
            payment = Payment(
                account=order.account,
                payee=order.payee,
                amount=order.amount,
                reference=order.reference,
                standing_order=order.id,
            )
            timetable = {"scheduled_for": business_day(call, day), "value_date": business_day(call, day, 1)}
            call.save(payment, status="scheduled", approvals=order.approvals, **timetable)
        is_over = order.last_date and order.last_date <= today
        call.save(order, dates_passed=order.dates_passed + len(dates), status="ended" if is_over else "active")


@app.operation("POST /clearing", role="admin")
def run_clearing(call: Call) -> Cleared:
    """As the bank, process all that is due by today, and book it today.

    Deposits mature and direct debits come in. Then standing orders and scheduled payments go out, or fail for want of
    funds or a verified payee, and payments that have reached their value date settle.
    """
    today, cleared = call.now.date(), Cleared()
    for deposit in call.find(Deposit, status="running"):
        if deposit.matures_on <= today:
            cleared.deposits.append(repay(call, call.move(deposit, "matured")).id)
    for collection in call.find(Collection, status="pending"):
        if collection.due_date <= today:
            debtor = call.get(Mandate, collection.mandate).debtor
            book(call, collection.account, "direct_debit", collection.amount, debtor, collection.reference)
            cleared.collections.append(call.move(collection, "collected").id)
    _schedule_standing_orders(call)
    for payment in call.find(Payment, status="scheduled"):
        if (payment.scheduled_for or today) <= today:
            try:
                require_sendable(call, payment)
            except Conflict as obstacle:
                cleared.failed.append(call.move(payment, "failed", status_note=obstacle.message).number)
            else:
                cleared.sent.append(send(call, payment, max(payment.value_date or today, today)).number)
    for payment in call.find(Payment, status="sent"):
        if (payment.value_date or today) <= today:
            cleared.settled.append(call.move(payment, "settled").number)
    return cleared
