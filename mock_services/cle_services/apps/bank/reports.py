"""Statements, and what a treasurer asks of the bank."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from cle_services.apps.bank.cards import Card, spending
from cle_services.apps.bank.cheques import Cheque
from cle_services.apps.bank.direct_debits import Collection
from cle_services.apps.bank.payments import Payment, estimate_payment
from cle_services.apps.bank.records import Account, Receipt, Transaction, app, business_day
from cle_services.apps.bank.standing_orders import StandingOrder
from cle_services.apps.bank.treasury import Deposit, mid_rate
from cle_services.kit import ZERO, Call, Currency, Day, Download, Invalid, Money, Month, Shape, round_money


class Statement(Shape):
    opening_balance: Money
    money_in: Money
    money_out: Money
    closing_balance: Money
    transactions: list[Transaction]


@app.operation("GET /accounts/{account}/statement")
def report_statement(call: Call, account: Account, start: Day, end: Day) -> Statement:
    """Report an account's bank statement from start to end, both included: its balances and transactions."""
    if end < start:
        raise Invalid("end is before start.", fix="Swap them.")
    booked = call.find(Transaction, account=account.code)
    opening = sum((transaction.amount for transaction in booked if transaction.date < start), ZERO)
    shown = [transaction for transaction in booked if start <= transaction.date <= end]
    money_in = sum((transaction.amount for transaction in shown if transaction.amount > 0), ZERO)
    money_out = sum((-transaction.amount for transaction in shown if transaction.amount < 0), ZERO)
    return Statement(
        opening_balance=opening,
        money_in=money_in,
        money_out=money_out,
        closing_balance=opening + money_in - money_out,
        transactions=shown,
    )


@app.operation("GET /accounts/{account}/statement-file")
def export_statement(call: Call, account: Account, start: Day, end: Day) -> Download:
    """Export an account's transactions from start to end, both included, as a CSV file for a spreadsheet or ledger."""
    text = io.StringIO()
    columns = ["id", "date", "kind", "counterparty", "reference", "amount", "balance_after"]
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(row.model_dump(mode="json") for row in report_statement(call, account, start, end).transactions)
    return Download(filename=f"{account.code}_{start}_{end}.csv", media_type="text/csv", text=text.getvalue())


class Position(Shape):
    account: str
    currency: str
    balance: Money
    available: Money
    on_deposit: Money
    worth: Money = Field(description="The balance and the deposits, in the report's currency.")


class CashPosition(Shape):
    accounts: list[Position]
    total: Money


@app.operation("GET /reports/cash-position")
def report_cash_position(call: Call, currency: Currency = "USD") -> CashPosition:
    """Report each account's balance, available funds and term deposits, and their total in a currency at mid rates."""
    rows = []
    for account in call.find(Account):
        if account.status != "closed":
            locked = sum((d.principal for d in call.find(Deposit, account=account.code, status="running")), ZERO)
            worth = round_money((account.balance + locked) * mid_rate(call, account.currency, currency))
            rows.append(
                Position(
                    account=account.code,
                    currency=account.currency,
                    balance=account.balance,
                    available=account.available,
                    on_deposit=locked,
                    worth=worth,
                )
            )
    return CashPosition(accounts=rows, total=sum((row.worth for row in rows), ZERO))


def _expected(call: Call, code: str, end: date) -> Iterator[tuple[date, Decimal]]:
    for status in ("pending_approval", "approved", "scheduled"):
        for payment in call.find(Payment, account=code, status=status):
            timetable = estimate_payment(call, payment.rail, payment.execute_on)
            yield payment.scheduled_for or timetable.send_on, -payment.amount - timetable.fee
    for order in call.find(StandingOrder, account=code, status="active"):
        yield from ((business_day(call, day), -order.amount) for day in order.dates_until(end))
    yield from ((c.date, -c.amount) for c in call.find(Cheque, account=code, status="issued"))
    yield from ((c.due_date, c.amount) for c in call.find(Collection, account=code, status="pending"))
    yield from ((d.matures_on, d.principal + d.interest) for d in call.find(Deposit, account=code, status="running"))


class ForecastDay(Shape):
    date: Day
    change: Money
    available: Money = Field(description="Negative for a shortfall.")


@app.operation("GET /accounts/{account}/forecast")
def forecast_cash(call: Call, account: Account, days: Annotated[int, Field(ge=0, le=366)] = 30) -> list[ForecastDay]:
    """Forecast an account's available funds on each coming day with a known movement.

    It counts submitted and scheduled payments with their fees, standing orders, cheques, direct debits and deposits.
    """
    today, end = call.now.date(), call.now.date() + timedelta(days=days)
    changes: dict[date, Decimal] = defaultdict(Decimal)
    for day, amount in _expected(call, account.code, end):
        changes[max(day, today)] += amount
    rows, available = [], account.available
    for day in sorted(day for day in changes if day <= end):
        available += changes[day]
        rows.append(ForecastDay(date=day, change=changes[day], available=available))
    return rows


class CardSpend(Shape):
    card: int
    holder: str
    by_category: dict[str, Money]
    limit_left: Money
    missing_receipts: list[int] = Field(description="The ids of its transactions that have no receipt.")


@app.operation("GET /reports/card-spend")
def report_card_spend(call: Call, month: Month) -> list[CardSpend]:
    """Report each card's spending in a month by category, with that of cards it replaced, and its missing receipts."""
    rows = []
    for card in call.find(Card):
        if not call.count(Card, replaces=card.id):
            charges = spending(call, card, month)
            sums: dict[str, Decimal] = defaultdict(Decimal)
            for charge in charges:
                sums[charge.category] += charge.amount
            missing = [
                c.transaction for c in charges if c.transaction and not call.count(Receipt, transaction=c.transaction)
            ]
            left = card.monthly_limit - sum(sums.values())
            rows.append(
                CardSpend(card=card.id, holder=card.holder, by_category=sums, limit_left=left, missing_receipts=missing)
            )
    return rows
