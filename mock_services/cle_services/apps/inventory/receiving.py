"""Goods that arrive against a purchase order, and goods that go back."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.inventory import ledger
from cle_services.apps.inventory.orders import OrderNumber, PurchaseOrder
from cle_services.apps.inventory.records import Item, ItemQuantity, Location, Lot, Movement, app
from cle_services.kit import Call, Code, Conflict, Day, Line, PositiveQuantity, Record, round_money, round_quantity

RECEIVE_IN_PACKS = app.quirk("receive_in_packs", bool, "true if receive_goods counts packs of pack_size, not units")


class Arrival(ItemQuantity):
    lot: Code | None = Field(default=None, description="Needed exactly if the item is lot_tracked.")
    expires_on: Day | None = None


@app.resource("receipts", key="number")
class Receipt(Record):
    """A goods receipt note such as GRN-7, or a return to the supplier such as RTS-2. Neither can be changed."""

    number: str
    kind: Literal["receipt", "return"]
    purchase_order: OrderNumber
    lines: list[ledger.Pick]
    note: Line | None = None


app.offer(Receipt).list(filters=["purchase_order", "kind", "created_at"], search=["number", "note"])


@app.operation("POST /purchase_orders/{purchase_order}/receive")
def receive_goods(
    call: Call,
    purchase_order: PurchaseOrder,
    location: Location,
    lines: Annotated[list[Arrival], Field(min_length=1, max_length=100)],
    delivery_note: Line | None = None,
) -> Receipt:
    """Book a delivery against a sent purchase order into a location of its warehouse, at the order's prices.

    A delivery may be partial. More than was ordered, and expired lots, are refused.
    """
    call.require_status(purchase_order, "sent", to="receive goods on it")
    ledger.require_in(location, purchase_order.warehouse)
    number, places = f"GRN-{call.next_number('receipt')}", []
    for arrival in lines:
        line = purchase_order.line_for(call, arrival.item)
        item = call.get(Item, line.item)
        quantity = round_quantity(arrival.quantity * (item.pack_size if call.quirk(RECEIVE_IN_PACKS) else 1))
        if quantity > (due := round_quantity(line.quantity - line.received)):
            raise Conflict(
                f"That would receive {quantity} {item.unit} of {item.sku}, but only {due} is outstanding.",
                fix="Receive no more than was ordered.",
            )
        lot = ledger.lot_for(call, item, arrival.lot, arrival.expires_on)
        if lot and call.get(Lot, lot).is_expired(call.now.date()):
            raise Conflict(f"The lot {lot} has expired.", fix="Refuse it, and receive only the other lines.")
        places.append(ledger.Pick(item=item.sku, location=location.code, lot=lot, quantity=quantity))
        ledger.post(call, "receipt", places[-1], number, value=round_money(quantity * line.unit_price))
        call.save(line, received=line.received + quantity)
    if all(line.received == line.quantity for line in purchase_order.lines(call)):
        call.move(purchase_order, "received")
    return call.save(
        Receipt(number=number, kind="receipt", purchase_order=purchase_order.number, lines=places, note=delivery_note)
    )


@app.operation("POST /purchase_orders/{purchase_order}/return")
def return_goods(
    call: Call,
    purchase_order: PurchaseOrder,
    item: Item,
    location: Location,
    quantity: PositiveQuantity,
    reason: Line,
    lot: Code | None = None,
) -> Receipt:
    """Send received goods back to the supplier, if they are not invoiced yet. The order then awaits them again."""
    call.require_status(purchase_order, "sent", "received", to="return goods on it")
    line = purchase_order.line_for(call, item.sku)
    if quantity > (returnable := round_quantity(line.received - line.invoiced)):
        raise Conflict(
            f"Only {returnable} of {item.sku} is received and not invoiced.",
            fix="Return no more than that, or first void the invoice.",
        )
    lot = ledger.lot_for(call, item, lot)
    receipts = call.find(Receipt, purchase_order=purchase_order.number, kind="receipt")
    if not any(call.first(Movement, reference=receipt.number, item=item.sku, lot=lot) for receipt in receipts):
        raise Conflict(f"The lot {lot} did not come on {purchase_order.number}.", fix="trace_lot shows its order.")
    number = f"RTS-{call.next_number('return')}"
    place = ledger.Pick(item=item.sku, location=location.code, lot=lot, quantity=quantity)
    with ledger.sparing_reservations(call, item.sku, location.warehouse):
        ledger.take(call, "return", place, number)
    call.save(line, received=line.received - quantity)
    call.save(purchase_order, status="sent")
    return call.save(
        Receipt(number=number, kind="return", purchase_order=purchase_order.number, lines=[place], note=reason)
    )
