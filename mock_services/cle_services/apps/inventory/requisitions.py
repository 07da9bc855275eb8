"""Requests to buy, which become purchase orders once someone else has approved them."""

from collections import defaultdict
from decimal import Decimal
from typing import Annotated, Literal

from cle_services.apps.inventory.orders import Purchase, PurchaseOrder, create_purchase_order
from cle_services.apps.inventory.records import (
    Item,
    ItemQuantities,
    ItemQuantity,
    Supplier,
    Warehouse,
    WarehouseCode,
    app,
)
from cle_services.kit import Call, Day, Forbidden, Line, Record, Ref


@app.resource("requisitions", key="number", moves={"submitted": ["approved", "rejected"], "approved": ["ordered"]})
class Requisition(Record):
    """A request to buy, with a number such as REQ-5."""

    number: str
    warehouse: WarehouseCode
    purpose: Line
    needed_on: Day | None = None
    lines: ItemQuantities
    status: Literal["submitted", "approved", "rejected", "ordered"] = "submitted"
    decided_by: str | None = None
    rejection_reason: Line | None = None
    purchase_order: Annotated[str | None, Ref("purchase_orders")] = None


app.offer(Requisition).list(filters=["status", "warehouse", "created_by", "needed_on"], search=["number", "purpose"])


@app.operation("POST /requisitions")
def submit_requisition(
    call: Call, warehouse: Warehouse, purpose: Line, lines: ItemQuantities, needed_on: Day | None = None
) -> Requisition:
    """Ask for items to be bought for a warehouse. Lines for the same item are added together."""
    wanted = defaultdict[str, Decimal](Decimal)
    for line in lines:
        item = call.get(Item, line.item)
        call.require_status(item, "active", to="buy it")
        wanted[item.sku] += line.quantity
    merged = [ItemQuantity(item=sku, quantity=quantity) for sku, quantity in wanted.items()]
    number = f"REQ-{call.next_number('requisition')}"
    return call.save(
        Requisition(number=number, warehouse=warehouse.code, purpose=purpose, needed_on=needed_on, lines=merged)
    )


@app.operation("POST /requisitions/{requisition}/approve")
def approve_requisition(call: Call, requisition: Requisition) -> Requisition:
    """Approve a purchase requisition that someone else submitted."""
    if requisition.created_by == call.actor:
        raise Forbidden("You cannot approve your own requisition.", fix="Ask a colleague to approve it.")
    return call.move(requisition, "approved", decided_by=call.actor)


@app.operation("POST /requisitions/{requisition}/reject")
def reject_requisition(call: Call, requisition: Requisition, reason: Line) -> Requisition:
    """Turn a purchase requisition down, or withdraw your own."""
    return call.move(requisition, "rejected", decided_by=call.actor, rejection_reason=reason)


@app.operation("POST /requisitions/{requisition}/order")
def order_requisition(call: Call, requisition: Requisition, supplier: Supplier) -> PurchaseOrder:
    """Convert an approved requisition into a draft purchase order at a supplier's list prices."""
    call.move(requisition, "ordered")
    lines = [Purchase(item=line.item, quantity=line.quantity) for line in requisition.lines]
    warehouse = call.get(Warehouse, requisition.warehouse)
    order = create_purchase_order(call, supplier, warehouse, lines, requisition.needed_on, requisition.purpose)
    call.save(requisition, purchase_order=order.number)
    return order
