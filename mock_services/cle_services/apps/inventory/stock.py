"""Issuing, moving, reserving, transferring and assembling stock."""

from typing import Literal

from cle_services.apps.inventory import ledger
from cle_services.apps.inventory.ledger import Pick
from cle_services.apps.inventory.records import (
    Balance,
    Component,
    Item,
    ItemQuantities,
    Location,
    Lot,
    Movement,
    Reservation,
    Warehouse,
    WarehouseCode,
    app,
)
from cle_services.kit import (
    ZERO,
    Call,
    Code,
    Conflict,
    Day,
    Invalid,
    Line,
    NonNegativeMoney,
    PositiveQuantity,
    Quantity,
    Record,
    round_money,
    round_quantity,
)


@app.resource("transfers", key="number", moves={"in_transit": ["received"]})
class Transfer(Record):
    """Stock on its way between warehouses, with a number such as TR-2. In transit, it is on hand in neither."""

    number: str
    source: WarehouseCode
    destination: WarehouseCode
    lines: list[Pick]
    status: Literal["in_transit", "received"] = "in_transit"


app.offer(Balance).list(filters=["item", "warehouse", "location", "lot", "on_hand"])
app.offer(Movement).list(filters=["item", "warehouse", "location", "lot", "kind", "reference", "created_at"])
app.offer(Lot).list(filters=["item", "status", "expires_on"], sort=["id", "expires_on"])
app.offer(Reservation).list(filters=["item", "warehouse", "status", "reference"])
app.offer(Transfer).list(filters=["source", "destination", "status"])


@app.operation("POST /items/{item}/adjust")
def adjust_stock(
    call: Call,
    item: Item,
    location: Location,
    change: Quantity,
    reason: Line,
    lot: Code | None = None,
    expires_on: Day | None = None,
    unit_cost: NonNegativeMoney | None = None,
) -> Movement:
    """Add stock to a location (an opening balance, a find), or with a negative change write it off (damage, loss).

    An addition is valued at unit_cost, or else at average cost. Reserved stock cannot be written off: first move it to
    a quarantine location.
    """
    if not change or (change < 0 and unit_cost is not None):
        raise Invalid("change cannot be 0, and a write-off takes no unit_cost.", fix="Mend change or unit_cost.")
    lot = ledger.lot_for(call, item, lot, expires_on)
    place = Pick(item=item.sku, location=location.code, lot=lot, quantity=abs(change))
    if change > 0:
        value = None if unit_cost is None else round_money(unit_cost * change)
        return ledger.post(call, "adjustment", place, reason, value=value)
    with ledger.sparing_reservations(call, item.sku, location.warehouse):
        return ledger.take(call, "adjustment", place, reason)


@app.operation("POST /items/{item}/issue")
def issue_stock(
    call: Call, item: Item, warehouse: Warehouse, quantity: PositiveQuantity, reference: Line
) -> list[Movement]:
    """Take unreserved stock out of a warehouse for use or sale, first to expire first. reference says what for."""
    return ledger.withdraw(call, "issue", item.sku, warehouse.code, quantity, reference)


@app.operation("POST /items/{item}/move")
def move_stock(
    call: Call, item: Item, source: Location, destination: Location, quantity: PositiveQuantity, lot: Code | None = None
) -> list[Movement]:
    """Move stock between two locations of one warehouse: put it away, quarantine it, or take it out of quarantine."""
    ledger.require_in(destination, source.warehouse)
    if source.code == destination.code:
        raise Invalid("The source is also the destination.", fix="Choose another destination.")
    place = Pick(item=item.sku, location=source.code, lot=ledger.lot_for(call, item, lot), quantity=quantity)
    route = f"{source.code} to {destination.code}"
    left = ledger.take(call, "move", place, route)
    return [left, ledger.post(call, "move", place.model_copy(update={"location": destination.code}), route)]


@app.operation("POST /items/{item}/assemble")
def assemble_item(
    call: Call,
    item: Item,
    location: Location,
    quantity: PositiveQuantity,
    lot: Code | None = None,
    expires_on: Day | None = None,
) -> list[Movement]:
    """Build an item from its bill of materials, out of parts in the same warehouse, and stock it at their cost."""
    components = call.find(Component, item=item.sku)
    if not components:
        raise Conflict(f"{item.sku} has no bill of materials.", fix="Add its parts with create_component.")
    number, used = f"ASM-{call.next_number('assembly')}", []
    for component in components:
        needed = round_quantity(component.quantity * quantity)
        used += ledger.withdraw(call, "assembly", component.part, location.warehouse, needed, number)
    lot = ledger.lot_for(call, item, lot, expires_on)
    place = Pick(item=item.sku, location=location.code, lot=lot, quantity=quantity)
    return [*used, ledger.post(call, "assembly", place, number, value=-sum((part.value for part in used), ZERO))]


@app.operation("POST /lots/{lot}/hold")
def hold_lot(call: Call, lot: Lot, reason: Line) -> Lot:
    """Put a lot on quality hold or recall it, so that none of it can be issued, even if it was reserved."""
    return call.move(lot, "on_hold", hold_reason=reason)


@app.operation("POST /lots/{lot}/release")
def release_lot(call: Call, lot: Lot) -> Lot:
    """Lift the quality hold on a lot."""
    return call.move(lot, "released", hold_reason=None)


@app.operation("POST /warehouses/{warehouse}/scrap-expired")
def scrap_expired_stock(call: Call, warehouse: Warehouse) -> list[Movement]:
    """Write off all stock in a warehouse whose lot is past its expiry date."""
    scrapped = []
    for balance in call.find(Balance, warehouse=warehouse.code):
        if balance.on_hand and balance.lot and call.get(Lot, balance.lot).is_expired(call.now.date()):
            place = Pick(item=balance.item, location=balance.location, lot=balance.lot, quantity=balance.on_hand)
            scrapped.append(ledger.take(call, "scrap", place, "expired"))
    return scrapped


@app.operation("POST /reservations")
def reserve_stock(
    call: Call, item: Item, warehouse: Warehouse, quantity: PositiveQuantity, reference: Line
) -> Reservation:
    """Set available stock aside for a sales order or job, so that nothing else can take it."""
    number = f"RES-{call.next_number('reservation')}"
    with ledger.sparing_reservations(call, item.sku, warehouse.code):
        return call.save(
            Reservation(number=number, item=item.sku, warehouse=warehouse.code, quantity=quantity, reference=reference)
        )


@app.operation("GET /reservations/{reservation}/picks")
def plan_picks(call: Call, reservation: Reservation) -> list[Pick]:
    """Show the pick list for what is left of a reservation: locations and lots, first to expire first."""
    call.require_status(reservation, "active", to="pick it")
    return ledger.picks(call, reservation.item, reservation.warehouse, reservation.quantity - reservation.issued)


@app.operation("POST /reservations/{reservation}/fulfil")
def fulfil_reservation(call: Call, reservation: Reservation, quantity: PositiveQuantity | None = None) -> Reservation:
    """Issue the stock of a reservation, first to expire first: all that is left, or a part."""
    call.require_status(reservation, "active", to="fulfil it")
    left = round_quantity(reservation.quantity - reservation.issued)
    quantity = quantity or left
    if quantity > left:
        raise Conflict(f"Only {left} is left of {reservation.number}.", fix="Use issue_stock for the rest.")
    for pick in ledger.picks(call, reservation.item, reservation.warehouse, quantity):
        ledger.take(call, "issue", pick, reservation.reference)
    status = "fulfilled" if quantity == left else "active"
    return call.save(reservation, issued=reservation.issued + quantity, status=status)


@app.operation("POST /reservations/{reservation}/release")
def release_reservation(call: Call, reservation: Reservation) -> Reservation:
    """Cancel what is left of a reservation, which makes that stock available again."""
    return call.move(reservation, "released")


@app.operation("POST /transfers")
def dispatch_transfer(call: Call, source: Warehouse, destination: Warehouse, lines: ItemQuantities) -> Transfer:
    """Send unreserved stock from one warehouse to another. It is in transit until receive_transfer."""
    if source.code == destination.code:
        raise Invalid("A transfer needs two warehouses.", fix="Use move_stock within one warehouse.")
    number = f"TR-{call.next_number('transfer')}"
    sent = [
        Pick(item=left.item, location=left.location, lot=left.lot, quantity=-left.quantity)
        for line in lines
        for left in ledger.withdraw(call, "transfer", call.get(Item, line.item).sku, source.code, line.quantity, number)
    ]
    return call.save(Transfer(number=number, source=source.code, destination=destination.code, lines=sent))


@app.operation("POST /transfers/{transfer}/receive")
def receive_transfer(call: Call, transfer: Transfer, location: Location) -> Transfer:
    """Book all of a transfer into a location of its destination warehouse. Lots keep their codes."""
    call.move(transfer, "received")
    ledger.require_in(location, transfer.destination)
    for line in transfer.lines:
        ledger.post(call, "transfer", line.model_copy(update={"location": location.code}), transfer.number)
    return transfer
