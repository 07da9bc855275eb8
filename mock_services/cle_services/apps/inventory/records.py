"""Items, places, suppliers and the stock ledger. Each document is declared beside its operations."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Code,
    Conflict,
    Day,
    Email,
    Invalid,
    Line,
    Money,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    PositiveQuantity,
    Quantity,
    Record,
    Ref,
    Shape,
    Text,
)

app = App("inventory", "Inventory and purchasing: stock, lots, reservations, counts, orders, receipts and invoices.")

Days = Annotated[int, Field(ge=0, le=3650)]
Sku = Annotated[str, Ref("items"), Field(description="The item's SKU.")]
WarehouseCode = Annotated[str, Ref("warehouses"), Field(description="The warehouse's code.")]
SupplierCode = Annotated[str, Ref("suppliers"), Field(description="The supplier's code.")]
MovementKind = Literal["receipt", "return", "issue", "adjustment", "count", "scrap", "assembly", "move", "transfer"]


class ItemQuantity(Shape):
    item: Code = Field(description="The item's SKU.")
    quantity: PositiveQuantity


ItemQuantities = Annotated[list[ItemQuantity], Field(min_length=1, max_length=100)]


@app.resource("warehouses", key="code")
class Warehouse(Record):
    """Stock is reserved, issued and reordered by warehouse."""

    code: Code
    name: Name
    address: Text = ""


@app.resource("locations", key="code")
class Location(Record):
    """A bin or shelf in a warehouse. Stock in a quarantine location is on hand but not available."""

    code: Code
    warehouse: WarehouseCode
    kind: Literal["storage", "quarantine"] = "storage"
    frozen_by: str | None = Field(default=None, description="The open count that stops all movements here.")


@app.resource("items", key="sku", moves={"active": ["discontinued"]})
class Item(Record):
    """A stocked product, valued at moving average cost. All its quantities are in its unit."""

    sku: Code
    name: Line
    category: Name | None = None
    unit: Name = "each"
    pack_size: PositiveQuantity = Field(default=Decimal(1), description="Units in one of the supplier's packs.")
    lot_tracked: bool = False
    reorder_point: NonNegativeQuantity = ZERO
    reorder_up_to: NonNegativeQuantity = Field(default=ZERO, description="The level that a reorder restores.")
    status: Literal["active", "discontinued"] = "active"
    owned: NonNegativeQuantity = Field(default=ZERO, description="On hand in all warehouses, plus in transit.")
    stock_value: NonNegativeMoney = ZERO
    average_cost: NonNegativeQuantity = ZERO

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.reorder_up_to < self.reorder_point:
            raise Invalid("reorder_up_to is below reorder_point.", fix="Give a reorder_up_to at least that high.")
        remeasured = old and (old.unit, old.lot_tracked) != (self.unit, self.lot_tracked)
        if remeasured and call.first(Movement, item=self.sku):
            raise Conflict(f"{self.sku} has movements, so its unit and tracking are fixed.", fix="Create a new item.")


@app.resource("lots", key="code", moves={"released": ["on_hold"], "on_hold": ["released"]})
class Lot(Record):
    """A batch of one item, made by its first receipt. It is available unless on hold or past expires_on."""

    code: Code
    item: Sku
    expires_on: Day | None = None
    status: Literal["released", "on_hold"] = "released"
    hold_reason: Line | None = None

    def is_expired(self, day: date) -> bool:
        return self.expires_on is not None and self.expires_on < day


@app.resource("balances", unique=["item", "location", "lot"])
class Balance(Record):
    """The stock on hand of one item and lot in one location. It is never negative."""

    item: Sku
    warehouse: WarehouseCode
    location: Annotated[str, Ref("locations")]
    lot: Annotated[str | None, Ref("lots")] = None
    on_hand: NonNegativeQuantity = ZERO


@app.resource("movements", indexes=["reference", "created_at"])
class Movement(Record):
    """A line of the stock ledger, which never changes. quantity and value are negative when stock leaves."""

    kind: MovementKind
    item: Sku
    warehouse: WarehouseCode
    location: Annotated[str, Ref("locations")]
    lot: Annotated[str | None, Ref("lots")] = None
    quantity: Quantity
    value: Money
    reference: Line


@app.resource("reservations", key="number", moves={"active": ["fulfilled", "released"]})
class Reservation(Record):
    """Stock of one warehouse that is promised to a sales order or job. It has a number such as RES-3."""

    number: str
    item: Sku
    warehouse: WarehouseCode
    quantity: PositiveQuantity
    issued: NonNegativeQuantity = ZERO
    reference: Line
    status: Literal["active", "fulfilled", "released"] = "active"


@app.resource("components", parent="item", unique=["item", "part"])
class Component(Record):
    """A line of an item's bill of materials: one unit of the item takes this quantity of the part."""

    item: Sku
    part: Sku
    quantity: PositiveQuantity

    def before_save(self, call: Call, old: Self | None) -> None:
        below = {self.part}
        while below:
            if self.item in below:
                raise Conflict(f"{self.item} would be made of itself.", fix="Choose a part that does not contain it.")
            below = {component.part for sku in below for component in call.find(Component, item=sku)}


@app.resource("suppliers", key="code", moves={"active": ["on_hold"], "on_hold": ["active"]})
class Supplier(Record):
    """A supplier that is on hold gets no orders and no payments."""

    code: Code
    name: Name
    email: Email | None = None
    payment_days: Days = Field(default=30, description="Days from an invoice's date until it is due.")
    status: Literal["active", "on_hold"] = "active"
    hold_reason: Line | None = None


@app.resource("prices", unique=["supplier", "item", "min_quantity"])
class Price(Record):
    """A line of a supplier's price list. Of its quantity breaks, the highest that an order line reaches applies."""

    supplier: SupplierCode
    item: Sku
    min_quantity: NonNegativeQuantity = ZERO
    unit_price: NonNegativeMoney
    lead_days: Days = 7
    valid_until: Day | None = None
