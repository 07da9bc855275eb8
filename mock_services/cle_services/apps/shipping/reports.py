"""Figures about orders and shipments."""

from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.shipping.claims import ClaimKind, has_claim, most_claimable
from cle_services.apps.shipping.records import Order, Shipment, app
from cle_services.apps.shipping.tracking import Scan
from cle_services.kit import ZERO, Call, Conflict, Day, Money, Quantity, Shape, group_by, round_quantity


class Backlog(Shape):
    order: str
    on_hold: bool
    deliver_by: date | None
    unshipped: dict[str, int]


class Trouble(Shape):
    shipment: str
    problem: Literal["exception", "overdue", "no_scans"]
    last_scan: Scan | None


class Performance(Shape):
    value: str
    shipments: int
    spend: Money
    billable_kg: Quantity
    delivered: int
    on_time_percent: Quantity | None
    lost: int


class Claimable(Shape):
    shipment: str
    kind: ClaimKind
    amount: Money


@app.operation("GET /reports/backlog")
def report_backlog(call: Call) -> list[Backlog]:
    """Report the goods of open and held orders that have no label yet, earliest deliver_by first."""
    orders = call.find(Order, status="open") + call.find(Order, status="on_hold")
    return [
        Backlog(
            order=order.number,
            on_hold=order.status == "on_hold",
            deliver_by=order.deliver_by,
            unshipped=order.remaining(call, count_drafts=False),
        )
        for order in sorted(orders, key=lambda order: (order.deliver_by or date.max, order.id))
    ]


@app.operation("GET /reports/at-risk")
def report_shipments_at_risk(call: Call, quiet_days: Annotated[int, Field(ge=1, le=365)] = 3) -> list[Trouble]:
    """Report undelivered shipments that are in an exception, past their promised day, or unscanned for some days."""
    today, rows = call.now.date(), []
    for status in ("exception", "in_transit", "manifested", "labelled"):
        for shipment in call.find(Shipment, status=status):
            last = next(reversed(call.find(Scan, shipment=shipment.number)), None)
            heard_on = last.scanned_at.date() if last else shipment.ships_on or today
            if status == "exception":
                rows.append(Trouble(shipment=shipment.number, problem="exception", last_scan=last))
            elif (shipment.arrives_on or today) < today:
                rows.append(Trouble(shipment=shipment.number, problem="overdue", last_scan=last))
            elif (today - heard_on).days >= quiet_days:
                rows.append(Trouble(shipment=shipment.number, problem="no_scans", last_scan=last))
    return rows


@app.operation("GET /reports/performance")
def report_carrier_performance(
    call: Call,
    by: Literal["carrier", "service", "site", "country"] = "carrier",
    since: Day | None = None,
    before: Day | None = None,
) -> list[Performance]:
    """Report freight spend, on-time delivery and losses of labels that ship in a period, highest spend first."""
    start, end = since or date.min, before or date.max
    labelled = [one for one in call.find(Shipment) if one.ships_on and start <= one.ships_on < end]
    groups = group_by(labelled, lambda one: one.recipient.country if by == "country" else getattr(one, by))
    rows = []
    for value, shipments in groups.items():
        timely = [not shipment.is_late() for shipment in shipments if shipment.status == "delivered"]
        row = Performance(
            value=value,
            shipments=len(shipments),
            spend=sum((shipment.cost for shipment in shipments), ZERO),
            billable_kg=sum((shipment.billable_kg or ZERO for shipment in shipments), ZERO),
            delivered=len(timely),
            on_time_percent=round_quantity(Decimal(100 * sum(timely)) / len(timely), 1) if timely else None,
            lost=sum(shipment.status == "lost" for shipment in shipments),
        )
        rows.append(row)
    return sorted(rows, key=lambda row: -row.spend)


@app.operation("GET /reports/claimable")
def report_claimable(call: Call) -> list[Claimable]:
    """Report refunds that nobody has claimed yet and still can: lost shipments, and late guaranteed deliveries."""
    rows = []
    for shipment in call.find(Shipment, status="lost") + call.find(Shipment, status="delivered"):
        kind: ClaimKind = "loss" if shipment.status == "lost" else "delay"
        if not has_claim(call, shipment, kind):
            with suppress(Conflict):
                rows.append(Claimable(shipment=shipment.number, kind=kind, amount=most_claimable(call, shipment, kind)))
    return rows
