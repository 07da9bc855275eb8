"""Opening and closing months and years. The fiscal year is the calendar year."""

from datetime import date
from typing import Annotated

from pydantic import Field

from cle_services.apps.ledger.documents import Bill, Invoice
from cle_services.apps.ledger.reconciliation import Reconciliation
from cle_services.apps.ledger.records import (
    Account,
    Entry,
    Period,
    account_for,
    app,
    balances,
    month_end,
    post,
    signed,
)
from cle_services.apps.ledger.schedules import runs_outstanding
from cle_services.kit import ZERO, Call, Conflict, Line, Money, Shape

RECONCILE_TO_CLOSE = app.quirk("reconcile_to_close", bool, "true if closing a month needs each bank account reconciled")

Year = Annotated[int, Field(ge=1900, le=2199)]

app.offer(Period).list(filters=["status"], sort=["month"])


@app.operation("POST /years", role="admin")
def open_fiscal_year(call: Call, year: Year) -> list[Period]:
    """Create the twelve open monthly periods of a calendar year."""
    if any(period.status != "open" and period.month > f"{year}-12" for period in call.find(Period)):
        raise Conflict(f"A period after {year} is closed.", fix="Post opening balances in the earliest open period.")
    return [call.save(Period(month=f"{year}-{month:02}")) for month in range(1, 13)]


class Checklist(Shape):
    blockers: list[str]


@app.operation("GET /periods/{period}/checklist")
def check_period_close(call: Call, period: Period) -> Checklist:
    """List what stands in the way of a month-end close: earlier open months, drafts, and monthly runs not yet made."""
    blockers = [f"close {other.month}" for other in call.find(Period, status="open") if other.month < period.month]
    drafts: list[Entry | Invoice | Bill] = [
        *call.find(Entry, status="draft"),
        *call.find(Invoice, status="draft"),
        *call.find(Bill, status="draft"),
    ]
    blockers += [f"post, redate or delete {draft.number}" for draft in drafts if f"{draft.date:%Y-%m}" == period.month]
    blockers += runs_outstanding(call, period.month)
    if call.quirk(RECONCILE_TO_CLOSE):
        for bank in call.find(Account, purpose="bank", archived=False):
            done = call.find(Reconciliation, account=bank.code, status="completed")
            if not done or done[-1].statement_date < month_end(period.month):
                blockers.append(f"reconcile {bank.code} through {month_end(period.month)}")
    return Checklist(blockers=blockers)


@app.operation("POST /periods/{period}/close")
def close_period(call: Call, period: Period) -> Period:
    """Close a month, so that nothing more is posted in it. check_period_close must show no blockers."""
    call.move(period, "closed")
    if blockers := check_period_close(call, period).blockers:
        only_policy = all(blocker.startswith("reconcile") for blocker in blockers)
        raise Conflict(
            f"{period.month} is not ready to close.",
            fix=f"First: {'; '.join(blockers)}.",
            code="policy" if only_policy else None,
        )
    return period


@app.operation("POST /periods/{period}/reopen", role="admin")
def reopen_period(call: Call, period: Period, reason: Line) -> Period:
    """Reopen the latest closed month, unless its year is closed."""
    call.move(period, "open", reopened_because=reason)
    if later := [other.month for other in call.find(Period, status="closed") if other.month > period.month]:
        raise Conflict(f"{max(later)} is closed, and later.", fix="Reopen that first.")
    return period


class YearEnd(Shape):
    net_income: Money
    entry: str | None = Field(description="Null if the year had no income or expense.")


@app.operation("POST /years/close", role="admin")
def close_fiscal_year(call: Call, year: Year) -> YearEnd:
    """Move a year's income and expenses to retained earnings, and lock its months for good. All must be closed."""
    for month in range(1, 13):
        call.move(call.get(Period, f"{year}-{month:02}"), "locked")
    sums = balances(call, date(year, 12, 31), date(year, 1, 1))
    results = {code: amount for code, amount in sums.items() if amount and call.get(Account, code).is_profit_and_loss}
    if not results:
        return YearEnd(net_income=ZERO, entry=None)
    loss = sum(results.values(), ZERO)
    lines = [
        *(signed(code, -amount) for code, amount in results.items()),
        signed(account_for(call, "retained_earnings"), loss),
    ]
    return YearEnd(net_income=-loss, entry=post(call, "closing", date(year, 12, 31), f"Close of {year}", lines).number)
