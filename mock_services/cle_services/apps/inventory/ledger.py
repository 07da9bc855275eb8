"""The one way in which stock changes, and what counts as available."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal

from cle_services.apps.inventory.records import Balance, Item, Location, Lot, Movement, MovementKind, Reservation
from cle_services.kit import ZERO, Call, Conflict, Invalid, PositiveQuantity, Shape, round_money, round_quantity


class Pick(Shape):
    item: str
    location: str
    lot: str | None
    quantity: PositiveQuantity


def post(call: Call, kind: MovementKind, place: Pick, reference: str, *, value: Decimal | None = None) -> Movement:
    """Put stock in. Without a value it comes in at average cost."""
    return _post(call, kind, place, place.quantity, reference, value)


def take(call: Call, kind: MovementKind, place: Pick, reference: str) -> Movement:
    """Take stock out at average cost."""
    return _post(call, kind, place, -place.quantity, reference, None)


def lot_for(call: Call, item: Item, code: str | None, expires_on: date | None = None) -> str | None:
    """The stored code of an item's lot, which is made if it is new."""
    if item.lot_tracked != (code is not None):
        raise Invalid(
            f"{item.sku} is {'' if item.lot_tracked else 'not '}tracked by lot.",
            fix="Give lot." if item.lot_tracked else "Leave lot out.",
        )
    if code is None:
        return None
    lot = call.first(Lot, code=code) or call.save(Lot(code=code, item=item.sku, expires_on=expires_on))
    if lot.item != item.sku:
        raise Conflict(f"The lot {lot.code} is of {lot.item}.", fix=f"Give a lot code of {item.sku}, or a new one.")
    if expires_on not in (None, lot.expires_on):
        raise Conflict(f"The lot {lot.code} is recorded with expiry {lot.expires_on}.", fix="Leave expires_on out.")
    return lot.code


def require_in(location: Location, warehouse: str) -> None:
    if location.warehouse != warehouse:
        raise Invalid(f"{location.code} is in {location.warehouse}.", fix=f"Choose a location in {warehouse}.")


def usable(call: Call, sku: str, warehouse: str) -> list[Balance]:
    """The balances that may be issued, first to expire first."""
    dated = []
    for balance in call.find(Balance, item=sku, warehouse=warehouse):
        lot = call.get(Lot, balance.lot) if balance.lot else None
        blocked = lot and (lot.status == "on_hold" or lot.is_expired(call.now.date()))
        if balance.on_hand and not blocked and call.get(Location, balance.location).kind == "storage":
            dated.append(((lot.expires_on if lot else None) or date.max, balance))
    return [balance for _, balance in sorted(dated, key=lambda pair: pair[0])]


def reserved(call: Call, sku: str, warehouse: str) -> Decimal:
    active = call.find(Reservation, item=sku, warehouse=warehouse, status="active")
    return sum((reservation.quantity - reservation.issued for reservation in active), ZERO)


def available(call: Call, sku: str, warehouse: str) -> Decimal:
    return sum(balance.on_hand for balance in usable(call, sku, warehouse)) - reserved(call, sku, warehouse)


def picks(call: Call, sku: str, warehouse: str, quantity: Decimal) -> list[Pick]:
    chosen, wanted = [], quantity
    for balance in usable(call, sku, warehouse):
        if part := min(wanted, balance.on_hand):
            chosen.append(Pick(item=sku, location=balance.location, lot=balance.lot, quantity=part))
            wanted -= part
    if wanted:
        raise Conflict(
            f"{warehouse} has only {round_quantity(quantity - wanted)} usable of {sku}, not {quantity}.",
            fix="Take less, or bring stock in. Quarantined, held and expired stock is not usable.",
        )
    return chosen


@contextmanager
def sparing_reservations(call: Call, sku: str, warehouse: str) -> Iterator[None]:
    """Refuse a change that eats into reserved stock. A shortage that was there before is no reason to refuse."""
    before = available(call, sku, warehouse)
    yield
    if available(call, sku, warehouse) < min(before, ZERO):
        raise Conflict(
            f"Only {round_quantity(max(before, ZERO))} of {sku} is available in {warehouse}.",
            fix="Take no more than that, release a reservation, or bring stock in.",
        )


def withdraw(call: Call, kind: MovementKind, sku: str, warehouse: str, quantity: Decimal, why: str) -> list[Movement]:
    with sparing_reservations(call, sku, warehouse):
        return [take(call, kind, pick, why) for pick in picks(call, sku, warehouse, quantity)]


def _post(
    call: Call, kind: MovementKind, place: Pick, change: Decimal, reference: str, value: Decimal | None
) -> Movement:
    item, location = call.get(Item, place.item), call.get(Location, place.location)
    if location.frozen_by:
        raise Conflict(f"{location.code} is being counted.", fix=f"First post or cancel {location.frozen_by}.")
    where = {"item": item.sku, "warehouse": location.warehouse, "location": location.code, "lot": place.lot}
    balance = call.first(Balance, **where) or Balance.model_validate(where)
    if balance.on_hand + change < 0:
        raise Conflict(
            f"{location.code} holds only {balance.on_hand} of {place.lot or item.sku}, and stock cannot go negative.",
            fix="Take no more than that. list_balances shows where the stock is.",
        )
    call.save(balance, on_hand=balance.on_hand + change)
    value = ZERO if kind in ("move", "transfer") else _revalue(call, item, change, value)
    line = {"kind": kind, "quantity": change, "value": value, "reference": reference}
    return call.save(Movement.model_validate(where | line))


def _revalue(call: Call, item: Item, change: Decimal, value: Decimal | None) -> Decimal:
    if value is None:
        # A share of the total, not of the rounded average, so that the last unit takes the last cent.
        value = round_money(item.stock_value * change / item.owned if item.owned else item.average_cost * change)
    owned, total = item.owned + change, item.stock_value + value
    average = round_quantity(total / owned, 4) if owned else item.average_cost
    call.save(item, owned=owned, stock_value=total, average_cost=average)
    return value
