"""From an order to packed parcels."""

from collections import Counter
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from cle_services.apps.shipping.records import (
    Contents,
    Measure,
    Order,
    Parcel,
    Party,
    Product,
    Shipment,
    Site,
    app,
    known_contents,
    tally,
)
from cle_services.kit import (
    ZERO,
    Call,
    Code,
    Conflict,
    Day,
    Invalid,
    Line,
    Name,
    NonNegativeQuantity,
    Record,
    round_quantity,
)

IMPERIAL_SCALES = app.quirk("imperial_scales", bool, "true if pack_parcel reads weight as pounds and size as inches")
_KG_IN_A_POUND, _CM_IN_AN_INCH = Decimal("0.45359237"), Decimal("2.54")

Size = Annotated[list[Measure], Field(min_length=3, max_length=3, description="Length, width and height.")]


@app.resource("boxes", key="code")
class Box(Record):
    """A standard carton."""

    code: Code
    size_cm: Size
    tare_kg: NonNegativeQuantity = ZERO
    max_weight_kg: Measure = Decimal(30)


_PRODUCT_FIELDS = ("description", "weight_kg", "value", "hs_code", "origin_country", "un_number")

app.offer(Box).list().create("code", "size_cm", "tare_kg", "max_weight_kg")
app.offer(Product).list(filters=["hs_code", "un_number"], search=["sku", "description"]).create(
    "sku", *_PRODUCT_FIELDS
).update(*_PRODUCT_FIELDS)
app.offer(Order).list(
    filters=["status", "deliver_by"], search=["number", "reference", "recipient"], sort=["id", "deliver_by"]
).get().update("recipient", "deliver_by")
app.offer(Shipment).list(
    filters=["status", "order", "return_of", "site", "carrier", "service", "manifest", "ships_on", "arrives_on"],
    search=["number", "tracking_number", "recipient"],
    sort=["id", "arrives_on", "cost"],
).get().update("recipient", "signature_required", "insured_value")
app.offer(Parcel).list().delete()


@app.operation("POST /orders")
def create_order(
    call: Call, reference: Name, recipient: Party, lines: Contents, deliver_by: Day | None = None
) -> Order:
    """Enter a customer's order for fulfilment. Each reference is accepted once."""
    number, lines = f"ORD-{call.next_number('order')}", known_contents(call, lines)
    return call.save(Order(number=number, reference=reference, recipient=recipient, lines=lines, deliver_by=deliver_by))


@app.operation("POST /orders/{order}/hold")
def hold_order(call: Call, order: Order, reason: Line) -> Order:
    """Stop an open order from getting shipments or labels, as for a credit or fraud check."""
    call.require_status(order, "open", to="hold it")
    return call.save(order, status="on_hold", status_reason=reason)


@app.operation("POST /orders/{order}/release")
def release_order(call: Call, order: Order) -> Order:
    """Lift the hold on an order."""
    call.require_status(order, "on_hold", to="release it")
    return call.save(order, status="open", status_reason=None)


@app.operation("POST /orders/{order}/cancel")
def cancel_order(call: Call, order: Order, reason: Line) -> Order:
    """Cancel what has not shipped of an order, and its draft shipments. Unused labels must be voided first."""
    call.require_status(order, "open", "on_hold", to="cancel it")
    if labelled := call.first(Shipment, order=order.number, status="labelled"):
        raise Conflict(f"{labelled.number} has a label and would still go out.", fix="First use void_label.")
    call.save(order, status="cancelled", status_reason=reason)
    for shipment in call.find(Shipment, order=order.number, status="draft"):
        cancel_shipment(call, shipment)
    return order


@app.operation("POST /shipments")
def create_shipment(call: Call, site: Site, order: Order | None = None, recipient: Party | None = None) -> Shipment:
    """Start a draft shipment from one of our sites, for an open order or else to a recipient. Then pack its parcels."""
    if order:
        call.require_status(order, "open", to="ship it")
    recipient = recipient or (order.recipient if order else None)
    if recipient is None:
        raise Invalid("The shipment has nowhere to go.", fix="Give order or recipient.")
    shipment = Shipment(
        number=f"SH-{call.next_number('shipment')}",
        order=order.number if order else None,
        site=site.code,
        sender=site.address,
        recipient=recipient,
    )
    return call.save(shipment)


@app.operation("POST /shipments/{shipment}/return")
def authorise_return(call: Call, shipment: Shipment) -> Shipment:
    """Start a draft return shipment from the recipient of a delivered one back to our site. Then pack and label it."""
    call.require_status(shipment, "delivered", to="authorise a return")
    back = Shipment(
        number=f"SH-{call.next_number('shipment')}",
        return_of=shipment.number,
        site=shipment.site,
        sender=shipment.recipient,
        recipient=shipment.sender,
    )
    return call.save(back)


@app.operation("POST /shipments/{shipment}/parcels")
def pack_parcel(
    call: Call,
    shipment: Shipment,
    contents: Contents,
    box: Box | None = None,
    size: Size | None = None,
    weight: Measure | None = None,
) -> Parcel:
    """Add a parcel to a draft shipment, in a standard box or of a measured size.

    With no weight from the scale, it weighs its contents plus the box. It may hold only what the order still needs,
    or on a return, what was delivered.
    """
    call.require_status(shipment, "draft", to="change its parcels")
    contents = known_contents(call, contents)
    allowed = _packable(call, shipment)
    if allowed is not None and (excess := tally(contents) - allowed):
        sku = next(iter(excess))
        raise Conflict(f"Only {allowed[sku]} of {sku} is left to pack.", fix="Pack no more than that.")
    kg, cm = (_KG_IN_A_POUND, _CM_IN_AN_INCH) if call.quirk(IMPERIAL_SCALES) else (1, 1)
    if box and not size:
        size_cm = box.size_cm
    elif size and not box:
        size_cm = [round_quantity(side * cm) for side in size]
    else:
        raise Invalid("A parcel needs one size.", fix="Give either box or size.")
    net = sum(call.get(Product, line.product).weight_kg * line.quantity for line in contents)
    weight_kg = round_quantity(weight * kg if weight else net + (box.tare_kg if box else 0), 3)
    if box and weight_kg > box.max_weight_kg:
        raise Conflict(
            f"The box {box.code} takes {box.max_weight_kg} kg, not {weight_kg}.", fix="Split it, or use another box."
        )
    return call.save(
        Parcel(
            shipment=shipment.number,
            box=box.code if box else None,
            size_cm=size_cm,
            weight_kg=weight_kg,
            contents=contents,
        )
    )


@app.operation("POST /shipments/{shipment}/cancel")
def cancel_shipment(call: Call, shipment: Shipment) -> Shipment:
    """Cancel a draft shipment, so that its goods can be packed again. One with a label needs void_label first."""
    return call.move(shipment, "cancelled")


def _packable(call: Call, shipment: Shipment) -> Counter[str] | None:
    if shipment.order:
        return call.get(Order, shipment.order).remaining(call, count_drafts=True)
    if shipment.return_of:
        returns = [other for other in call.find(Shipment, return_of=shipment.return_of) if other.status != "cancelled"]
        coming_back = sum((other.contents(call) for other in returns), Counter[str]())
        return call.get(Shipment, shipment.return_of).contents(call) - coming_back
    return None
