"""Carriers, goods, orders and shipments. Other records are declared beside their operations."""

from collections import Counter
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Code,
    Day,
    Line,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    PositiveQuantity,
    Record,
    Ref,
    Shape,
    Timestamp,
)

app = App("shipping", "Parcel shipping: orders, packing, rates, labels, customs, pickups, tracking, claims and bills.")

Country = Annotated[str, Field(pattern=r"^[A-Z]{2}$", examples=["US"])]
Measure = Annotated[PositiveQuantity, Field(le=10_000)]
Percent = Annotated[NonNegativeQuantity, Field(le=1000)]
CarrierCode = Annotated[str, Ref("carriers"), Field(description="The carrier's code.")]
ShipmentNumber = Annotated[str, Ref("shipments")]
Status = Literal[
    "draft", "labelled", "manifested", "in_transit", "exception", "delivered", "returned", "lost", "cancelled"
]


class Party(Shape):
    """A name and a postal address."""

    name: Name
    street: Line
    city: Name
    region: Name | None = None
    postal_code: Name
    country: Country
    phone: Name | None = None
    residential: bool = False


class Content(Shape):
    product: Code = Field(description="The product's SKU.")
    quantity: Annotated[int, Field(ge=1, le=100_000)]


Contents = Annotated[list[Content], Field(min_length=1, max_length=100)]


class Quote(Shape):
    carrier: str
    service: str
    billable_kg: PositiveQuantity
    charges: dict[str, NonNegativeMoney]
    total: NonNegativeMoney
    ships_on: Day
    arrives_on: Day


class CustomsLine(Shape):
    description: str
    hs_code: str
    origin_country: str
    quantity: int
    value: NonNegativeMoney


class Customs(Shape):
    reason: Literal["sale", "gift", "sample", "repair", "return"]
    incoterm: Literal["DAP", "DDP"]
    export_reference: Name | None
    lines: list[CustomsLine]


@app.resource("sites", key="code")
class Site(Record):
    """A place of ours that shipments leave from and carriers collect at."""

    code: Code
    address: Party


@app.resource("carriers", key="code", moves={"active": ["suspended"], "suspended": ["active"]})
class Carrier(Record):
    """A carrier and the terms of our contract. It works from Monday to Friday, except on its holidays."""

    code: Code
    name: Name
    fuel_percent: Percent = Field(default=ZERO, description="A surcharge on the freight.")
    residential_fee: NonNegativeMoney = ZERO
    signature_fee: NonNegativeMoney = ZERO
    dangerous_goods_fee: NonNegativeMoney = ZERO
    insurance_percent: Percent = Field(default=Decimal(1), description="The premium, on the insured value.")
    liability_limit: NonNegativeMoney = Field(default=Decimal(100), description="The most it pays if uninsured.")
    claim_days: Annotated[int, Field(ge=1, le=730)] = Field(default=60, description="Counted from ships_on.")
    holidays: Annotated[list[Day], Field(max_length=100)] = []
    status: Literal["active", "suspended"] = "active"


@app.resource("services", key="code")
class Service(Record):
    """A carrier's product, such as ground or overnight. Its limits are for each parcel."""

    code: Code
    carrier: CarrierCode
    name: Name
    max_weight_kg: Measure = Decimal(30)
    max_length_cm: Measure = Decimal(150)
    volumetric_divisor: Annotated[int, Field(ge=1000, le=10_000)] = Field(default=5000, description="cm³ for each kg.")
    takes_dangerous_goods: bool = False
    takes_po_boxes: bool = False
    guaranteed: bool = Field(default=False, description="Whether a late delivery is refunded.")


@app.resource("products", key="sku")
class Product(Record):
    """Something that we ship. Customs needs its hs_code and origin_country. A un_number makes it dangerous goods."""

    sku: Code
    description: Line
    weight_kg: Measure
    value: NonNegativeMoney
    hs_code: Annotated[str, Field(pattern=r"^[0-9]{6,10}$")] | None = None
    origin_country: Country | None = None
    un_number: Annotated[str, Field(pattern=r"^UN[0-9]{4}$")] | None = None


@app.resource("orders", key="number", unique=["reference"])
class Order(Record):
    """Goods that a customer awaits, with a number such as ORD-4. It is shipped once all of them have labels."""

    number: str
    reference: Name = Field(description="The sales order's own number.")
    recipient: Party
    lines: Contents
    deliver_by: Day | None = None
    status: Literal["open", "on_hold", "shipped", "cancelled"] = "open"
    status_reason: Line | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and (old.recipient, old.deliver_by) != (self.recipient, self.deliver_by):
            call.require_status(old, "open", "on_hold", to="edit it")

    def remaining(self, call: Call, *, count_drafts: bool) -> Counter[str]:
        """What is in no shipment yet. Goods that were lost on the way are owed again."""
        ignored = ("cancelled", "lost") if count_drafts else ("cancelled", "lost", "draft")
        shipments = [shipment for shipment in call.find(Shipment, order=self.number) if shipment.status not in ignored]
        return tally(self.lines) - sum((shipment.contents(call) for shipment in shipments), Counter[str]())


@app.resource(
    "shipments",
    key="number",
    indexes=["tracking_number"],
    moves={
        "draft": ["labelled", "cancelled"],
        "labelled": ["manifested", "in_transit", "draft"],
        "manifested": ["in_transit"],
        "in_transit": ["exception", "delivered", "returned", "lost"],
        "exception": ["in_transit", "delivered", "returned", "lost"],
    },
)
class Shipment(Record):
    """Parcels that travel together, with a number such as SH-9. Only a draft can be changed.

    It has its own copy of the addresses, which a later edit of the order or the site does not reach.
    """

    number: str
    order: Annotated[str | None, Ref("orders")] = None
    return_of: Annotated[str | None, Ref("shipments")] = None
    site: Annotated[str, Ref("sites")]
    sender: Party
    recipient: Party
    signature_required: bool = False
    insured_value: NonNegativeMoney = ZERO
    customs: Customs | None = None
    emergency_phone: Name | None = Field(default=None, description="Set by the dangerous goods declaration.")
    status: Status = "draft"
    carrier: Annotated[str | None, Ref("carriers")] = None
    service: Annotated[str | None, Ref("services")] = None
    tracking_number: str | None = None
    billable_kg: PositiveQuantity | None = None
    charges: dict[str, NonNegativeMoney] = {}
    cost: NonNegativeMoney = ZERO
    ships_on: Day | None = None
    arrives_on: Day | None = Field(default=None, description="The day that the carrier promised.")
    manifest: Annotated[str | None, Ref("manifests")] = None
    delivered_at: Timestamp | None = None
    signed_by: Name | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and (old.signature_required, old.insured_value) != (self.signature_required, self.insured_value):
            call.require_status(old, "draft", to="change its options")
        # Once the carrier has it, redirect_shipment changes the address, and sets the status as it does so.
        if old and old.recipient != self.recipient and (old.status, self.status) != ("exception", "in_transit"):
            call.require_status(old, "draft", to="change its recipient")

    def after_save(self, call: Call, old: Self | None) -> None:
        order = call.get(Order, self.order) if self.order else None
        if order and order.status in ("open", "shipped"):
            call.save(order, status="open" if order.remaining(call, count_drafts=False) else "shipped")

    def parcels(self, call: Call) -> list["Parcel"]:
        return call.find(Parcel, shipment=self.number)

    def contents(self, call: Call) -> Counter[str]:
        return tally([content for parcel in self.parcels(call) for content in parcel.contents])

    def goods(self, call: Call) -> list[tuple[Product, int]]:
        return [(call.get(Product, sku), quantity) for sku, quantity in self.contents(call).items()]

    def goods_value(self, call: Call) -> Decimal:
        return sum((product.value * quantity for product, quantity in self.goods(call)), ZERO)

    def un_numbers(self, call: Call) -> list[str]:
        return sorted({product.un_number for product, _ in self.goods(call) if product.un_number})

    def is_late(self) -> bool:
        return bool(self.delivered_at and self.arrives_on and self.delivered_at.date() > self.arrives_on)


@app.resource("parcels", parent="shipment")
class Parcel(Record):
    """A packed box. Adding or removing one withdraws the shipment's customs and dangerous goods declarations."""

    shipment: ShipmentNumber
    box: Annotated[str | None, Ref("boxes")] = None
    size_cm: list[Measure]
    weight_kg: Measure
    contents: list[Content]

    def before_save(self, call: Call, old: Self | None) -> None:
        self._repack(call)

    def before_delete(self, call: Call) -> None:
        self._repack(call)

    def _repack(self, call: Call) -> None:
        shipment = call.get(Shipment, self.shipment)
        call.require_status(shipment, "draft", to="change its parcels")
        call.save(shipment, customs=None, emergency_phone=None)


def tally(contents: list[Content]) -> Counter[str]:
    counted = Counter[str]()
    for content in contents:
        counted[content.product] += content.quantity
    return counted


def known_contents(call: Call, contents: list[Content]) -> list[Content]:
    """With each SKU checked, and spelt as it is stored."""
    return [Content(product=call.get(Product, line.product).sku, quantity=line.quantity) for line in contents]
