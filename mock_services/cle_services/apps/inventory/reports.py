"""Figures about stock and purchasing."""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from math import ceil
from typing import Annotated

from pydantic import Field

from cle_services.apps.inventory import ledger
from cle_services.apps.inventory.catalogue import compare_suppliers
from cle_services.apps.inventory.invoices import Invoice
from cle_services.apps.inventory.orders import OrderLine, PurchaseOrder
from cle_services.apps.inventory.receiving import Receipt
from cle_services.apps.inventory.records import Balance, Days, Item, Lot, Movement, Supplier, Warehouse, app
from cle_services.apps.inventory.stock import Transfer
from cle_services.kit import ZERO, Call, Day, Money, Quantity, Shape, round_money, round_quantity

_COMMITTED = ("pending_approval", "approved", "sent")


class Availability(Shape):
    warehouse: str
    on_hand: Quantity
    reserved: Quantity
    available: Quantity = Field(description="Usable less reserved. Negative if a hold or a count has left a shortage.")
    incoming: Quantity = Field(description="Outstanding on submitted purchase orders, plus transfers in transit.")


class Reorder(Shape):
    item: str
    position: Quantity
    quantity: Quantity
    supplier: str | None


class ItemValue(Shape):
    item: str
    quantity: Quantity
    value: Money


class Valuation(Shape):
    items: list[ItemValue]
    total: Money


class ExpiringLot(Shape):
    lot: str
    item: str
    expires_on: date
    on_hand: Quantity


class Trace(Shape):
    purchase_orders: list[str]
    issued_to: dict[str, Quantity]
    built_into: list[str] = Field(description="The lots, or else the SKUs, that were assembled from it.")
    on_hand: dict[str, Quantity] = Field(description="By location.")


class OpenLine(Shape):
    purchase_order: str
    supplier: str
    item: str
    quantity: Quantity
    value: Money


class Scorecard(Shape):
    deliveries: int
    on_time_percent: Quantity | None
    returns: int
    spend: Money


@app.operation("GET /items/{item}/availability")
def check_availability(call: Call, item: Item) -> list[Availability]:
    """Report an item's stock level in each warehouse: on hand, reserved, available to promise, and incoming."""
    return [_availability(call, item.sku, warehouse.code) for warehouse in call.find(Warehouse)]


@app.operation("GET /warehouses/{warehouse}/reorders")
def suggest_reorders(call: Call, warehouse: Warehouse) -> list[Reorder]:
    """Report what to replenish: active items whose position (available plus incoming) is at or below reorder_point.

    The quantity restores reorder_up_to, rounded up to whole packs. The supplier is the cheapest for it.
    """
    suggestions = []
    for item in call.find(Item, status="active"):
        stock = _availability(call, item.sku, warehouse.code)
        position = stock.available + stock.incoming
        if position <= item.reorder_point and position < item.reorder_up_to:
            quantity = ceil((item.reorder_up_to - position) / item.pack_size) * item.pack_size
            supplier = next((offer.supplier for offer in compare_suppliers(call, item, quantity)), None)
            suggestions.append(Reorder(item=item.sku, position=position, quantity=quantity, supplier=supplier))
    return suggestions


@app.operation("GET /reports/valuation")
def report_valuation(call: Call, as_of: Day | None = None) -> Valuation:
    """Report the quantity and value of all stock, in transit included, now or at the end of a past day."""
    quantities, values = defaultdict[str, Decimal](Decimal), defaultdict[str, Decimal](Decimal)
    for movement in call.find(Movement):
        if movement.kind != "transfer" and movement.created_at.date() <= (as_of or date.max):
            quantities[movement.item] += movement.quantity
            values[movement.item] += movement.value
    items = [ItemValue(item=sku, quantity=held, value=values[sku]) for sku, held in sorted(quantities.items()) if held]
    return Valuation(items=items, total=sum(values.values(), ZERO))


@app.operation("GET /reports/slow-moving")
def report_slow_moving(call: Call, days: Days = 90) -> list[ItemValue]:
    """Report dead stock: items first stocked at least some days ago and not issued since then, largest value first."""
    since, idle = call.now - timedelta(days=days), []
    for item in call.find(Item):
        movements = call.find(Movement, item=item.sku)
        uses = [line.created_at for line in movements if line.kind in ("issue", "assembly") and line.quantity < 0]
        if item.owned and max(uses, default=movements[0].created_at) <= since:
            idle.append(ItemValue(item=item.sku, quantity=item.owned, value=item.stock_value))
    return sorted(idle, key=lambda row: -row.value)


@app.operation("GET /reports/expiring")
def report_expiring_lots(call: Call, days: Days = 30) -> list[ExpiringLot]:
    """Report the lots on hand that have expired or will within some days, soonest first."""
    rows = []
    for lot in call.find(Lot):
        on_hand = sum((balance.on_hand for balance in call.find(Balance, lot=lot.code)), ZERO)
        if on_hand and lot.expires_on and (lot.expires_on - call.now.date()).days <= days:
            rows.append(ExpiringLot(lot=lot.code, item=lot.item, expires_on=lot.expires_on, on_hand=on_hand))
    return sorted(rows, key=lambda row: row.expires_on)


@app.operation("GET /lots/{lot}/trace")
def trace_lot(call: Call, lot: Lot) -> Trace:
    """Trace a lot for a recall: the orders it came on, whom it was issued to, what was built of it, and where it is."""
    orders, built, issued = set(), set(), defaultdict[str, Decimal](Decimal)
    for movement in call.find(Movement, lot=lot.code):
        if movement.kind == "receipt":
            orders.add(call.get(Receipt, movement.reference).purchase_order)
        elif movement.kind == "issue":
            issued[movement.reference] -= movement.quantity
        elif movement.kind == "assembly" and movement.quantity < 0:
            product = call.find(Movement, kind="assembly", reference=movement.reference)[-1]
            built.add(product.lot or product.item)
    on_hand = {balance.location: balance.on_hand for balance in call.find(Balance, lot=lot.code) if balance.on_hand}
    return Trace(purchase_orders=sorted(orders), issued_to=issued, built_into=sorted(built), on_hand=on_hand)


@app.operation("GET /reports/late-deliveries")
def report_late_deliveries(call: Call) -> list[OpenLine]:
    """Report what is still outstanding on sent purchase orders whose expected_on has passed, for expediting."""
    today = call.now.date()
    return [
        _open_line(order, line, line.quantity - line.received)
        for order in call.find(PurchaseOrder, status="sent")
        for line in order.lines(call)
        if (order.expected_on or today) < today and line.received < line.quantity
    ]


@app.operation("GET /reports/received-not-invoiced")
def report_received_not_invoiced(call: Call) -> list[OpenLine]:
    """Report the accrual for goods received but on no approved invoice (GRNI), at the orders' prices."""
    return [
        _open_line(call.get(PurchaseOrder, line.purchase_order), line, line.received - line.invoiced)
        for line in call.find(OrderLine)
        if line.received > line.invoiced
    ]


@app.operation("GET /suppliers/{supplier}/scorecard")
def score_supplier(call: Call, supplier: Supplier, days: Annotated[int, Field(ge=1, le=3650)] = 365) -> Scorecard:
    """Report a supplier's performance in the last days: deliveries on time, returns, and approved or paid invoices."""
    since = call.now - timedelta(days=days)
    notes = [
        (receipt, order)
        for order in call.find(PurchaseOrder, supplier=supplier.code)
        for receipt in call.find(Receipt, purchase_order=order.number)
        if receipt.created_at >= since
    ]
    timely = [
        note.created_at.date() <= (order.expected_on or date.max) for note, order in notes if note.kind == "receipt"
    ]
    invoices = [bill for bill in call.find(Invoice, supplier=supplier.code) if bill.invoice_date >= since.date()]
    return Scorecard(
        deliveries=len(timely),
        on_time_percent=round_quantity(Decimal(100 * sum(timely)) / len(timely), 1) if timely else None,
        returns=len(notes) - len(timely),
        spend=sum((bill.total for bill in invoices if bill.status in ("approved", "paid")), ZERO),
    )


def _availability(call: Call, sku: str, warehouse: str) -> Availability:
    incoming = ZERO
    for line in call.find(OrderLine, item=sku):
        order = call.get(PurchaseOrder, line.purchase_order)
        if order.warehouse == warehouse and order.status in _COMMITTED:
            incoming += line.quantity - line.received
    for transfer in call.find(Transfer, destination=warehouse, status="in_transit"):
        incoming += sum(pick.quantity for pick in transfer.lines if pick.item == sku)
    return Availability(
        warehouse=warehouse,
        on_hand=sum((balance.on_hand for balance in call.find(Balance, item=sku, warehouse=warehouse)), ZERO),
        reserved=ledger.reserved(call, sku, warehouse),
        available=ledger.available(call, sku, warehouse),
        incoming=incoming,
    )


def _open_line(order: PurchaseOrder, line: OrderLine, quantity: Decimal) -> OpenLine:
    value = round_money(quantity * line.unit_price)
    return OpenLine(
        purchase_order=order.number, supplier=order.supplier, item=line.item, quantity=quantity, value=value
    )
