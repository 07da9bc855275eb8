"""What a sales manager asks of the CRM."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from cle_services.apps.crm.deals import renewal_date
from cle_services.apps.crm.records import Activity, Deal, FiscalQuarter, Lead, Quota, app, pipeline
from cle_services.kit import Call, Day, Email, Money, Quantity, Shape, round_money, round_quantity

app.offer(Quota).list(filters=["quarter", "owner"]).create("quarter", "owner", "amount", role="admin").update(
    "amount", role="admin"
)


def _amount(deals: Iterable[Deal]) -> Decimal:
    return round_money(sum(deal.amount for deal in deals))


def _percent(part: Decimal | int, whole: Decimal | int) -> Decimal | None:
    return round_quantity(Decimal(100) * part / whole, 1) if whole else None


def _closing_in(call: Call, quarter: str) -> list[Deal]:
    return [d for d in call.find(Deal) if f"{d.close_date.year}-Q{(d.close_date.month + 2) // 3}" == quarter]


class StageTotal(Shape):
    stage: str
    deals: int
    amount: Money
    weighted: Money = Field(description="The amount times the stage's probability.")


@app.operation("GET /reports/pipeline")
def report_pipeline(call: Call, owner: Email | None = None) -> list[StageTotal]:
    """Report the number, amount and probability-weighted amount of the open deals at each stage."""
    rows = []
    for stage in pipeline(call):
        deals = [deal for deal in call.find(Deal, stage=stage.name, status="open") if owner in (None, deal.owner)]
        weighted = round_money(_amount(deals) * stage.probability / 100)
        rows.append(StageTotal(stage=stage.name, deals=len(deals), amount=_amount(deals), weighted=weighted))
    return rows


class Forecast(Shape):
    owner: str
    quota: Money | None
    won: Money
    commit: Money = Field(description="Won, plus open deals in the category commit.")
    best_case: Money = Field(description="Commit, plus open deals in the category best_case.")
    attainment_percent: Quantity | None = Field(description="Won over quota.")


@app.operation("GET /reports/forecast")
def report_forecast(call: Call, quarter: FiscalQuarter) -> list[Forecast]:
    """Report each rep's won, commit and best-case amounts for a calendar quarter, against their quota."""
    deals = _closing_in(call, quarter)
    quotas = {quota.owner: quota.amount for quota in call.find(Quota, quarter=quarter)}
    rows = []
    for owner in sorted({*quotas, *(str(deal.owner) for deal in deals)}):
        sums: dict[str, Decimal] = defaultdict(Decimal)
        for deal in deals:
            if deal.owner == owner:
                sums[deal.forecast_category if deal.status == "open" else deal.status] += deal.amount
        won, commit = sums["won"], sums["won"] + sums["commit"]
        rows.append(
            Forecast(
                owner=owner,
                quota=quotas.get(owner),
                won=won,
                commit=commit,
                best_case=commit + sums["best_case"],
                attainment_percent=_percent(won, quotas.get(owner, 0)),
            )
        )
    return rows


class WinLoss(Shape):
    won: int
    lost: int
    win_rate_percent: Quantity | None
    average_won_amount: Money | None
    loss_reasons: dict[str, int]
    lost_to: dict[str, int]


@app.operation("GET /reports/win-loss")
def report_win_loss(call: Call, quarter: FiscalQuarter) -> WinLoss:
    """Report the win rate, average deal size, loss reasons and competitors of the deals closed in a quarter."""
    deals = _closing_in(call, quarter)
    won, lost = ([deal for deal in deals if deal.status == status] for status in ("won", "lost"))
    return WinLoss(
        won=len(won),
        lost=len(lost),
        win_rate_percent=_percent(len(won), len(won) + len(lost)),
        average_won_amount=round_money(_amount(won) / len(won)) if won else None,
        loss_reasons=Counter(str(deal.loss_reason) for deal in lost),
        lost_to=Counter(deal.competitor for deal in lost if deal.competitor),
    )


class StaleDeal(Shape):
    deal: Deal
    idle_days: int
    past_close_date: bool


@app.operation("GET /reports/stale-deals")
def report_stale_deals(call: Call, idle_days: Annotated[int, Field(ge=1)] = 14) -> list[StaleDeal]:
    """Report the open deals that are past their close date, or have had no activity for `idle_days` or more."""
    rows = []
    for deal in call.find(Deal, status="open"):
        latest = max((a.occurred_at for a in call.find(Activity, deal=deal.id)), default=deal.created_at)
        idle, late = (call.now - latest).days, deal.close_date < call.now.date()
        if late or idle >= idle_days:
            rows.append(StaleDeal(deal=deal, idle_days=idle, past_close_date=late))
    return rows


class Renewal(Shape):
    deal: Deal
    due: date
    renewal: int | None = Field(description="The id of the renewal deal, if one has been opened.")


@app.operation("GET /reports/renewals")
def report_renewals(call: Call, until: Day) -> list[Renewal]:
    """Report the won subscriptions whose term ends by a day and whose renewal is not yet won or lost, soonest first."""
    rows = []
    for deal in call.find(Deal, status="won"):
        due, renewal = renewal_date(deal), call.first(Deal, renewal_of=deal.id)
        if due and due <= until and (renewal is None or renewal.status == "open"):
            rows.append(Renewal(deal=deal, due=due, renewal=renewal.id if renewal else None))
    return sorted(rows, key=lambda row: row.due)


class Funnel(Shape):
    source: str
    by_status: dict[str, int]
    conversion_percent: Quantity | None


@app.operation("GET /reports/lead-funnel")
def report_lead_funnel(call: Call) -> list[Funnel]:
    """Report how many leads of each source have each status, and the share that was converted."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for lead in call.find(Lead):
        counts[lead.source][lead.status] += 1
    return [
        Funnel(source=source, by_status=count, conversion_percent=_percent(count["converted"], count.total()))
        for source, count in sorted(counts.items())
    ]


@app.operation("GET /reports/activity")
def report_rep_activity(call: Call, since: Day) -> dict[str, dict[str, int]]:
    """Report how many calls, emails, meetings and notes each person has logged since a day."""
    counts: dict[str, dict[str, int]] = defaultdict(Counter)
    for activity in call.find(Activity):
        if activity.occurred_at.date() >= since:
            counts[activity.created_by][activity.kind] += 1
    return counts
