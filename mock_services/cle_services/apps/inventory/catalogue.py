"""What is stocked, where, and who sells it at what price."""

from decimal import Decimal

from cle_services.apps.inventory.records import Component, Item, Location, Price, Supplier, Warehouse, app
from cle_services.kit import Call, Line, Money, PositiveQuantity, Shape, round_money

_ITEM_FIELDS = ("name", "category", "unit", "pack_size", "lot_tracked", "reorder_point", "reorder_up_to")
_PRICE_FIELDS = ("unit_price", "lead_days", "valid_until")

app.offer(Warehouse).list().create("code", "name", "address", role="admin")
app.offer(Location).list(filters=["warehouse", "kind"]).create("code", "warehouse", "kind")
app.offer(Item).list(
    filters=["category", "status", "lot_tracked", "owned"], search=["sku", "name"], sort=["sku", "stock_value"]
).get().create("sku", *_ITEM_FIELDS).update(*_ITEM_FIELDS)
app.offer(Component).list().create("part", "quantity").delete()
app.offer(Supplier).list(filters=["status"], search=["code", "name"]).create(
    "code", "name", "email", "payment_days"
).update("name", "email", "payment_days")
app.offer(Price).list(filters=["supplier", "item"]).create("supplier", "item", "min_quantity", *_PRICE_FIELDS).update(
    *_PRICE_FIELDS
)


class Offer(Shape):
    supplier: str
    unit_price: Money
    total: Money
    lead_days: int


def price_for(call: Call, supplier: str, sku: str, quantity: Decimal) -> Price | None:
    today = call.now.date()
    listed = call.find(Price, supplier=supplier, item=sku)
    reached = [price for price in listed if price.min_quantity <= quantity and (price.valid_until or today) >= today]
    return max(reached, key=lambda price: price.min_quantity, default=None)


@app.operation("GET /items/{item}/offers")
def compare_suppliers(call: Call, item: Item, quantity: PositiveQuantity) -> list[Offer]:
    """Compare what each active supplier's current price list asks for a quantity of an item, cheapest first."""
    prices = [price_for(call, supplier.code, item.sku, quantity) for supplier in call.find(Supplier, status="active")]
    return [
        Offer(
            supplier=price.supplier,
            unit_price=price.unit_price,
            total=round_money(price.unit_price * quantity),
            lead_days=price.lead_days,
        )
        for price in sorted(filter(None, prices), key=lambda price: (price.unit_price, price.lead_days))
    ]


@app.operation("POST /items/{item}/discontinue")
def discontinue_item(call: Call, item: Item) -> Item:
    """Stop buying an item for good. What is in stock can still be issued, and sent orders received."""
    return call.move(item, "discontinued")


@app.operation("POST /suppliers/{supplier}/hold")
def hold_supplier(call: Call, supplier: Supplier, reason: Line) -> Supplier:
    """Block new purchase orders and payments to a supplier."""
    return call.move(supplier, "on_hold", hold_reason=reason)


@app.operation("POST /suppliers/{supplier}/reinstate", role="admin")
def reinstate_supplier(call: Call, supplier: Supplier) -> Supplier:
    """Lift the hold on a supplier, so that orders and payments can go to it again."""
    return call.move(supplier, "active", hold_reason=None)
