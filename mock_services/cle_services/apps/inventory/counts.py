"""Cycle counts: freeze a location, count it, and post the differences."""

from typing import Annotated, Literal, Self

from cle_services.apps.inventory import ledger
from cle_services.apps.inventory.records import Balance, Item, Location, app
from cle_services.kit import ZERO, Call, Code, Conflict, Money, NonNegativeQuantity, Record, Ref, Shape


class CountLine(Shape):
    item: str
    lot: str | None
    expected: NonNegativeQuantity
    counted: NonNegativeQuantity | None = None


@app.resource("counts", key="number", moves={"open": ["posted", "cancelled"]})
class Count(Record):
    """A physical count of one location, with a number such as CNT-4. While it is open, no stock moves there."""

    number: str
    location: Annotated[str, Ref("locations")]
    lines: list[CountLine]
    variance_value: Money | None = None
    status: Literal["open", "posted", "cancelled"] = "open"

    def after_save(self, call: Call, old: Self | None) -> None:
        if old is None or old.status != self.status:
            call.save(call.get(Location, self.location), frozen_by=self.number if self.status == "open" else None)


app.offer(Count).list(filters=["location", "status"]).get()


@app.operation("POST /counts")
def start_count(call: Call, location: Location) -> Count:
    """Start a cycle count or stocktake of a location: freeze it, and list what should be there."""
    if location.frozen_by:
        raise Conflict(f"{location.code} is being counted already.", fix=f"Use {location.frozen_by}.")
    stocked = [balance for balance in call.find(Balance, location=location.code) if balance.on_hand]
    lines = [CountLine(item=balance.item, lot=balance.lot, expected=balance.on_hand) for balance in stocked]
    return call.save(Count(number=f"CNT-{call.next_number('count')}", location=location.code, lines=lines))


@app.operation("POST /counts/{count}/lines")
def enter_count(call: Call, count: Count, item: Item, counted: NonNegativeQuantity, lot: Code | None = None) -> Count:
    """Enter the quantity found of one item and lot, expected there or not. A recount replaces the earlier figure."""
    call.require_status(count, "open", to="enter quantities")
    lot = ledger.lot_for(call, item, lot)
    line = next((line for line in count.lines if (line.item, line.lot) == (item.sku, lot)), None)
    if line is None:
        count.lines.append(line := CountLine(item=item.sku, lot=lot, expected=ZERO))
    line.counted = counted
    return call.save(count)


@app.operation("POST /counts/{count}/post")
def post_count(call: Call, count: Count) -> Count:
    """Finish a count whose lines are all entered: set stock to what was found, at average cost, and unfreeze."""
    call.move(count, "posted")
    variance = ZERO
    for line in count.lines:
        if line.counted is None:
            raise Conflict(
                f"{line.lot or line.item} is not counted yet.", fix="Use enter_count, with 0 if none is there."
            )
        if difference := line.counted - line.expected:
            place = ledger.Pick(item=line.item, location=count.location, lot=line.lot, quantity=abs(difference))
            book = ledger.post if difference > 0 else ledger.take
            variance += book(call, "count", place, count.number).value
    return call.save(count, variance_value=variance)


@app.operation("POST /counts/{count}/cancel")
def cancel_count(call: Call, count: Count) -> Count:
    """Abandon a count and unfreeze its location. Stock stays as it was."""
    return call.move(count, "cancelled")
