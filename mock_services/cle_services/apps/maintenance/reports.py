"""Figures about work, cost and reliability."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Literal, get_args

from pydantic import Field

from cle_services.apps.maintenance.assets import Outage
from cle_services.apps.maintenance.costs import Charge, Part
from cle_services.apps.maintenance.records import Asset, Days, Priority, Technician, WorkOrder, app, unfinished_work
from cle_services.kit import ZERO, Call, Day, Money, Quantity, Shape, group_by, round_quantity


class Backlog(Shape):
    priority: Priority
    work_orders: int
    estimated_hours: Quantity
    overdue: list[str]


class Workload(Shape):
    technician: str
    work_orders: list[str]
    hours: Quantity


class Reliability(Shape):
    failures: int
    downtime_hours: Quantity
    availability_percent: Quantity
    mtbf_hours: Quantity | None = Field(description="Hours up, for each failure.")
    mttr_hours: Quantity | None = Field(description="Hours broken down, for each failure.")


class Cost(Shape):
    value: str | None
    labour: Money
    parts: Money
    services: Money
    total: Money


class Compliance(Shape):
    due: int
    on_time: int
    percent: Quantity | None
    missed: list[str]


class Failures(Shape):
    cause: str | None
    repairs: int
    assets: list[str]


class Shortage(Shape):
    part: str
    on_hand: Quantity
    short_by: Quantity


@app.operation("GET /reports/backlog")
def report_backlog(call: Call) -> list[Backlog]:
    """Report unfinished work orders by priority, most urgent first, with their hours and those that are overdue."""
    groups = group_by(unfinished_work(call), lambda order: order.priority)
    return [
        Backlog(
            priority=priority,
            work_orders=len(groups[priority]),
            estimated_hours=sum((order.estimated_hours for order in groups[priority]), ZERO),
            overdue=[order.number for order in groups[priority] if order.due_on < call.now.date()],
        )
        for priority in reversed(get_args(Priority))
        if priority in groups
    ]


@app.operation("GET /reports/workload")
def report_workload(call: Call, day: Day) -> list[Workload]:
    """Report each technician's unfinished work that is scheduled on a day. A crew shares a job's hours equally."""
    rows = []
    for technician in call.find(Technician):
        orders = unfinished_work(call, crew=technician.email, scheduled_on=day)
        hours = round_quantity(sum(order.estimated_hours / len(order.crew) for order in orders), 2)
        rows.append(Workload(technician=technician.email, work_orders=[one.number for one in orders], hours=hours))
    return rows


@app.operation("GET /assets/{asset}/reliability")
def report_reliability(call: Call, asset: Asset, days: Days = 90) -> Reliability:
    """Report an asset's breakdowns, downtime, availability, MTBF and MTTR over the last days, in calendar hours."""
    since, period = call.now - timedelta(days=days), days * 24
    outages = [outage for outage in call.find(Outage, asset=asset.tag) if (outage.ended_at or call.now) > since]
    breakdowns = [outage for outage in outages if outage.kind == "breakdown"]

    def hours(spells: Iterable[Outage]) -> Decimal:
        lost = sum(((one.ended_at or call.now) - max(one.started_at, since) for one in spells), timedelta())
        return Decimal(lost.total_seconds()) / 3600

    up = period - hours(outages)
    return Reliability(
        failures=len(breakdowns),
        downtime_hours=round_quantity(hours(outages), 2),
        availability_percent=round_quantity(100 * up / period, 2),
        mtbf_hours=round_quantity(up / len(breakdowns), 2) if breakdowns else None,
        mttr_hours=round_quantity(hours(breakdowns) / len(breakdowns), 2) if breakdowns else None,
    )


@app.operation("GET /reports/costs")
def report_costs(
    call: Call,
    by: Literal["asset", "work_order", "kind", "cause"] = "asset",
    asset: Asset | None = None,
    since: Day | None = None,
    before: Day | None = None,
) -> list[Cost]:
    """Report the cost of labour, parts and services in a period, dearest first. An asset includes its components."""
    tags = {one.tag for one in asset.with_components(call)} if asset else None
    orders = {order.number: order for order in call.find(WorkOrder) if tags is None or order.asset in tags}
    start, end = since or date.min, before or date.max
    charges = [charge for charge in call.find(Charge) if charge.work_order in orders and start <= charge.day < end]
    field, rows = "number" if by == "work_order" else by, []
    for value, group in group_by(charges, lambda charge: getattr(orders[charge.work_order], field)).items():
        labour, parts, services = (
            sum((charge.amount for charge in group if charge.kind == kind), ZERO)
            for kind in ("labour", "part", "service")
        )
        rows.append(Cost(value=value, labour=labour, parts=parts, services=services, total=labour + parts + services))
    return sorted(rows, key=lambda row: -row.total)


@app.operation("GET /reports/pm-compliance")
def report_pm_compliance(call: Call, days: Days = 90) -> Compliance:
    """Report how much preventive work due in the last days, before today, was done on time. Cancelled is missed."""
    today = call.now.date()
    due = [order for order in call.find(WorkOrder, kind="preventive") if 0 < (today - order.due_on).days <= days]
    missed = [order.number for order in due if (_done_at(order) or call.now).date() > order.due_on]
    on_time = len(due) - len(missed)
    percent = round_quantity(Decimal(100 * on_time) / len(due), 1) if due else None
    return Compliance(due=len(due), on_time=on_time, percent=percent, missed=missed)


@app.operation("GET /reports/failures")
def report_failure_causes(call: Call, days: Days = 365) -> list[Failures]:
    """Report the corrective work completed in the last days by cause of failure, commonest first (a Pareto list)."""
    since = call.now - timedelta(days=days)
    repairs = [one for one in call.find(WorkOrder, kind="corrective") if (done := _done_at(one)) and done >= since]
    rows = [
        Failures(cause=cause, repairs=len(orders), assets=sorted({order.asset for order in orders}))
        for cause, orders in group_by(repairs, lambda order: order.cause).items()
    ]
    return sorted(rows, key=lambda row: -row.repairs)


@app.operation("GET /reports/low-stock")
def report_low_stock(call: Call) -> list[Shortage]:
    """Report the spares to reorder: those below their minimum."""
    low = [part for part in call.find(Part) if part.on_hand < part.minimum]
    return [Shortage(part=part.code, on_hand=part.on_hand, short_by=part.minimum - part.on_hand) for part in low]


def _done_at(order: WorkOrder) -> datetime | None:
    """Work that was sent back keeps its completed_at, but is not done."""
    return order.completed_at if order.status in ("completed", "closed") else None
