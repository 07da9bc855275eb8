"""What is posted month after month: recurring entries, deferrals and depreciation."""

from collections.abc import Iterator
from datetime import date as calendar_date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.ledger.records import (
    Account,
    AccountCode,
    Entry,
    Lines,
    MaybeCostCenter,
    app,
    checked_lines,
    month_end,
    post,
    require_free_to_use,
    require_not_before,
    signed,
)
from cle_services.kit import (
    ZERO,
    Call,
    Day,
    Invalid,
    Line,
    Money,
    Month,
    NonNegativeMoney,
    PositiveMoney,
    Record,
    round_money,
)

Months = Annotated[int, Field(ge=1, le=600)]


def _share_by(month: str, total: Decimal, first_month: str, months: int) -> Decimal:
    """Rounding the running total, not each instalment, makes the last month come out even."""
    first, last = month_end(first_month), month_end(month)
    elapsed = (last.year - first.year) * 12 + last.month - first.month + 1
    return round_money(total * min(max(elapsed, 0), months) / months)


def _require_type(call: Call, code: str, cost_center: str | None, *types: str) -> None:
    account = call.get(Account, code)
    require_free_to_use(call, account, cost_center)
    if account.type not in types:
        raise Invalid(f"{account.code} is of the type {account.type}.", fix=f"Name an {' or '.join(types)} account.")


@app.resource("recurring_entries")
class RecurringEntry(Record):
    """An entry that run_recurring_entries drafts once at the end of each month from first_month to last_month."""

    memo: Line
    lines: Lines
    first_month: Month
    last_month: Month | None = None
    drafted_months: list[Month] = []

    def before_save(self, call: Call, old: Self | None) -> None:
        self.lines = checked_lines(call, self.lines, is_manual=True)

    def is_due(self, month: str) -> bool:
        return self.first_month <= month <= (self.last_month or month) and month not in self.drafted_months


@app.resource("deferrals")
class Deferral(Record):
    """A prepaid expense or deferred revenue, which run_deferrals moves from a balance-sheet account to an expense or
    income account in equal monthly parts. Creating it posts nothing."""

    memo: Line
    balance_account: AccountCode
    result_account: AccountCode
    cost_center: MaybeCostCenter = None
    total: PositiveMoney
    first_month: Month
    months: Months
    recognized: Money = ZERO

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            _require_type(call, self.result_account, self.cost_center, "expense", "income")
            is_expense = call.get(Account, self.result_account).type == "expense"
            _require_type(call, self.balance_account, None, "asset" if is_expense else "liability")

    def owed(self, month: str) -> Decimal:
        return max(_share_by(month, self.total, self.first_month, self.months) - self.recognized, ZERO)


@app.resource("assets", moves={"in_use": ["disposed"]})
class Asset(Record):
    """A fixed asset, depreciated in a straight line from first_month to its salvage value. Creating it posts nothing:
    its cost comes from a bill or an entry."""

    name: Line
    cost: PositiveMoney
    salvage_value: NonNegativeMoney = ZERO
    first_month: Month
    life_months: Months
    asset_account: AccountCode
    accumulated_account: AccountCode
    expense_account: AccountCode
    cost_center: MaybeCostCenter = None
    depreciated: Money = ZERO
    status: Literal["in_use", "disposed"] = "in_use"

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.salvage_value > self.cost:
            raise Invalid("The salvage value is above the cost.", fix="Lower salvage_value.")
        if old is None:
            _require_type(call, self.asset_account, None, "asset")
            _require_type(call, self.accumulated_account, None, "asset")
            _require_type(call, self.expense_account, self.cost_center, "expense")

    def owed(self, month: str) -> Decimal:
        by_then = _share_by(month, self.cost - self.salvage_value, self.first_month, self.life_months)
        return max(by_then - self.depreciated, ZERO) if self.status == "in_use" else ZERO


recurring = app.offer(RecurringEntry).list(search=["memo"]).create("memo", "lines", "first_month", "last_month")
recurring.update("memo", "lines", "last_month")
deferrals = app.offer(Deferral).list(filters=["balance_account"], search=["memo"])
deferrals.create("memo", "balance_account", "result_account", "cost_center", "total", "first_month", "months")
app.offer(Asset).list(filters=["status", "asset_account"], search=["name"]).create(
    *("name", "cost", "salvage_value", "first_month", "life_months"),
    *("asset_account", "accumulated_account", "expense_account", "cost_center"),
)


def runs_outstanding(call: Call, month: str) -> Iterator[str]:
    if any(template.is_due(month) for template in call.find(RecurringEntry)):
        yield "run_recurring_entries"
    if any(deferral.owed(month) for deferral in call.find(Deferral)):
        yield "run_deferrals"
    if any(asset.owed(month) for asset in call.find(Asset)):
        yield "run_depreciation"


@app.operation("POST /recurring-entries/run")
def run_recurring_entries(call: Call, month: Month) -> list[Entry]:
    """Draft a month's recurring journal entries, such as rent, unless done already. Post them with post_entry."""
    due = [template for template in call.find(RecurringEntry) if template.is_due(month)]
    for template in due:
        call.save(template, drafted_months=[*template.drafted_months, month])
    return [call.save(Entry(date=month_end(month), memo=template.memo, lines=template.lines)) for template in due]


@app.operation("POST /deferrals/run")
def run_deferrals(call: Call, month: Month) -> list[Entry]:
    """Post the amortization of prepaid expenses and the release of deferred revenue still owed by a month's end."""
    entries = []
    for deferral in call.find(Deferral):
        if owed := deferral.owed(month):
            change = owed * call.get(Account, deferral.result_account).sign
            lines = [
                signed(deferral.result_account, change, deferral.cost_center),
                signed(deferral.balance_account, -change),
            ]
            entries.append(post(call, "schedule", month_end(month), deferral.memo, lines))
            call.save(deferral, recognized=deferral.recognized + owed)
    return entries


def _depreciate(call: Call, asset: Asset, day: calendar_date) -> Iterator[Entry]:
    if owed := asset.owed(f"{day:%Y-%m}"):
        call.save(asset, depreciated=asset.depreciated + owed)
        lines = [signed(asset.expense_account, owed, asset.cost_center), signed(asset.accumulated_account, -owed)]
        yield post(call, "asset", day, f"Depreciation of {asset.name}", lines)


@app.operation("POST /assets/depreciate")
def run_depreciation(call: Call, month: Month) -> list[Entry]:
    """Post each fixed asset's depreciation still owed by a month's end. Running it again posts nothing."""
    return [entry for asset in call.find(Asset) for entry in _depreciate(call, asset, month_end(month))]


@app.operation("POST /assets/{asset}/dispose")
def dispose_of_asset(
    call: Call, asset: Asset, date: Day, proceeds: NonNegativeMoney, proceeds_account: Account, result_account: Account
) -> list[Entry]:
    """Sell or scrap a fixed asset: depreciate it through that month, write it out, and post the gain or loss."""
    require_not_before(date, month_end(asset.first_month).replace(day=1), "the asset's first month")
    _require_type(call, proceeds_account.code, None, "asset")
    _require_type(call, result_account.code, asset.cost_center, "income", "expense")
    entries = list(_depreciate(call, asset, date))
    call.move(asset, "disposed")
    lines = [
        signed(proceeds_account.code, proceeds),
        signed(asset.accumulated_account, asset.depreciated),
        signed(asset.asset_account, -asset.cost),
        signed(result_account.code, asset.cost - asset.depreciated - proceeds, asset.cost_center),
    ]
    return [*entries, post(call, "asset", date, f"Disposal of {asset.name}", lines)]
