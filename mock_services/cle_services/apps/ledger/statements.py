"""The financial statements, and the reports of the general ledger."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Self

from pydantic import Field

from cle_services.apps.ledger.records import (
    Account,
    AccountCode,
    CostCenter,
    Posting,
    app,
    balances,
    month_end,
    require_not_before,
)
from cle_services.kit import ZERO, Call, Day, Invalid, Money, Month, Record, Shape


@app.resource("budgets", unique=["account", "month"])
class Budget(Record):
    """The income or expense planned for one account in one month."""

    account: AccountCode
    month: Month
    amount: Money

    def before_save(self, call: Call, old: Self | None) -> None:
        if not call.get(Account, self.account).is_profit_and_loss:
            raise Invalid(f"{self.account} is a balance-sheet account.", fix="Budget an income or expense account.")


app.offer(Budget).list(filters=["account", "month"]).create("account", "month", "amount").update("amount")


class Row(Shape):
    account: str
    name: str
    amount: Money


class Section(Shape):
    rows: list[Row]
    total: Money


def _section(call: Call, sums: Mapping[str, Decimal], sign: int | None = None, **equal: object) -> Section:
    rows = [
        Row(account=account.code, name=account.name, amount=(sign or account.sign) * sums[account.code])
        for account in sorted(call.find(Account, **equal), key=lambda account: account.code)
        if sums.get(account.code)
    ]
    return Section(rows=rows, total=sum((row.amount for row in rows), ZERO))


class TrialBalance(Shape):
    debits: Section
    credits: Section


@app.operation("GET /reports/trial-balance")
def report_trial_balance(call: Call, as_of: Day) -> TrialBalance:
    """Report the trial balance at the end of a day: the accounts with a debit balance, and those with a credit one."""
    sums = balances(call, as_of)
    return TrialBalance(
        debits=_section(call, {code: amount for code, amount in sums.items() if amount > 0}, 1),
        credits=_section(call, {code: amount for code, amount in sums.items() if amount < 0}, -1),
    )


class IncomeStatement(Shape):
    income: Section
    expenses: Section
    net_income: Money


@app.operation("GET /reports/income-statement")
def report_income_statement(call: Call, start: Day, end: Day, cost_center: CostCenter | None = None) -> IncomeStatement:
    """Report profit and loss from start to end, both included, perhaps for one cost center."""
    require_not_before(end, start, "start")
    sums = balances(call, end, start, skip_closing=True, **({"cost_center": cost_center.code} if cost_center else {}))
    income, expenses = _section(call, sums, type="income"), _section(call, sums, type="expense")
    return IncomeStatement(income=income, expenses=expenses, net_income=income.total - expenses.total)


class BalanceSheet(Shape):
    assets: Section
    liabilities: Section
    equity: Section
    current_earnings: Money = Field(
        description="Profit not yet closed to retained earnings. It is not in equity's total."
    )


@app.operation("GET /reports/balance-sheet")
def report_balance_sheet(call: Call, as_of: Day) -> BalanceSheet:
    """Report the balance sheet at the end of a day. Assets equal liabilities plus equity plus current earnings."""
    sums = balances(call, as_of)
    return BalanceSheet(
        assets=_section(call, sums, type="asset"),
        liabilities=_section(call, sums, type="liability"),
        equity=_section(call, sums, type="equity"),
        current_earnings=_section(call, sums, type="income").total - _section(call, sums, type="expense").total,
    )


class CashFlow(Shape):
    opening_cash: Money
    operating: Section
    investing: Section
    financing: Section
    closing_cash: Money


@app.operation("GET /reports/cash-flow")
def report_cash_flow(call: Call, start: Day, end: Day) -> CashFlow:
    """Report cash in (positive) and out from start to end, by the other accounts of each entry that touches a bank.

    Each of those accounts counts under its own `cash_flow`.
    """
    require_not_before(end, start, "start")
    banks = {account.code for account in call.find(Account, purpose="bank")}
    postings = [posting for posting in call.find(Posting) if start <= posting.date <= end]
    with_cash = {posting.entry for posting in postings if posting.account in banks}
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for posting in postings:
        if posting.entry in with_cash and posting.account not in banks:
            sums[posting.account] += posting.amount
    return CashFlow(
        opening_cash=_section(call, balances(call, start - timedelta(days=1)), purpose="bank").total,
        operating=_section(call, sums, -1, cash_flow="operating"),
        investing=_section(call, sums, -1, cash_flow="investing"),
        financing=_section(call, sums, -1, cash_flow="financing"),
        closing_cash=_section(call, balances(call, end), purpose="bank").total,
    )


class Movement(Shape):
    posting: Posting
    balance: Money


class AccountActivity(Shape):
    opening_balance: Money
    movements: list[Movement]
    closing_balance: Money


@app.operation("GET /accounts/{account}/activity")
def report_account_activity(call: Call, account: Account, start: Day, end: Day) -> AccountActivity:
    """Report an account's general ledger from start to end, with a running balance on its normal side."""
    require_not_before(end, start, "start")
    balance = opening = account.sign * balances(call, start - timedelta(days=1), account=account.code)[account.code]
    movements = []
    for posting in sorted(call.find(Posting, account=account.code), key=lambda posting: posting.date):
        if start <= posting.date <= end:
            balance += account.sign * posting.amount
            movements.append(Movement(posting=posting, balance=balance))
    return AccountActivity(opening_balance=opening, movements=movements, closing_balance=balance)


class Variance(Shape):
    account: str
    budget: Money
    actual: Money
    favourable: Money = Field(description="Income above budget, or expense below it. Negative if adverse.")


@app.operation("GET /reports/budget-variance")
def report_budget_variance(call: Call, first_month: Month, last_month: Month) -> list[Variance]:
    """Report budget against actual for each income and expense account over a range of months."""
    require_not_before(month_end(last_month), month_end(first_month), "first_month")
    sums = balances(call, month_end(last_month), month_end(first_month).replace(day=1), skip_closing=True)
    rows = []
    for account in sorted(call.find(Account), key=lambda account: account.code):
        planned = [b.amount for b in call.find(Budget, account=account.code) if first_month <= b.month <= last_month]
        budget, actual = sum(planned, ZERO), account.sign * sums[account.code]
        if account.is_profit_and_loss and (budget or actual):
            rows.append(
                Variance(
                    account=account.code, budget=budget, actual=actual, favourable=account.sign * (budget - actual)
                )
            )
    return rows
