"""What happens to a shipment once the carrier has it."""

from typing import Literal

from cle_services.apps.shipping.addresses import validate_address
from cle_services.apps.shipping.compliance import screen_party
from cle_services.apps.shipping.records import Party, Shipment, ShipmentNumber, Status, app
from cle_services.kit import Call, Conflict, Day, Invalid, Line, Name, NotFound, Record, Shape, Timestamp

ScanKind = Literal[
    "picked_up",
    "in_transit",
    "out_for_delivery",
    "customs_hold",
    "delivery_failed",
    "address_problem",
    "delivered",
    "returned",
    "lost",
]
_STATUS_AFTER: dict[ScanKind, Status] = {
    "customs_hold": "exception",
    "delivery_failed": "exception",
    "address_problem": "exception",
    "delivered": "delivered",
    "returned": "returned",
    "lost": "lost",
}


@app.resource("scans")
class Scan(Record):
    """A tracking event."""

    shipment: ShipmentNumber
    kind: ScanKind
    scanned_at: Timestamp
    place: Name | None = None
    note: Line | None = None


class Tracking(Shape):
    shipment: str
    status: Status
    arrives_on: Day | None
    signed_by: str | None
    scans: list[Scan]


@app.operation("POST /shipments/{shipment}/scans")
def record_scan(
    call: Call,
    shipment: Shipment,
    kind: ScanKind,
    scanned_at: Timestamp | None = None,
    place: Name | None = None,
    note: Line | None = None,
    signed_by: Name | None = None,
) -> Scan:
    """Record a carrier's tracking event, which sets the shipment's status. Events come in order of time.

    A delivery needs signed_by if the shipment requires a signature. Nothing follows delivered, returned or lost.
    """
    call.require_status(shipment, "labelled", "manifested", "in_transit", "exception", to="record a scan")
    scanned_at = scanned_at or call.now
    if scanned_at > call.now or any(scan.scanned_at > scanned_at for scan in call.find(Scan, shipment=shipment.number)):
        raise Invalid("scanned_at is in the future, or before the last scan.", fix="Give a time between the two.")
    if kind == "delivered" and shipment.signature_required and not signed_by:
        raise Invalid(f"{shipment.number} requires a signature.", fix="Give signed_by.")
    # Any scan shows that the carrier has it, even if the first ones were missed.
    call.save(shipment, status="in_transit")
    proof = {"delivered_at": scanned_at, "signed_by": signed_by} if kind == "delivered" else {}
    call.save(shipment, status=_STATUS_AFTER.get(kind, "in_transit"), **proof)
    return call.save(Scan(shipment=shipment.number, kind=kind, scanned_at=scanned_at, place=place, note=note))


@app.operation("GET /tracking/{tracking_number}")
def track_shipment(call: Call, tracking_number: Name) -> Tracking:
    """Track a parcel by the carrier's tracking number: its status, promised day, scans and proof of delivery."""
    shipment = call.first(Shipment, tracking_number=tracking_number.upper())
    if shipment is None:
        raise NotFound(f"No label has the number {tracking_number}.", fix="list_shipments shows tracking numbers.")
    known = shipment.model_dump(include={"status", "arrives_on", "signed_by"})
    return Tracking(shipment=shipment.number, scans=call.find(Scan, shipment=shipment.number), **known)


@app.operation("POST /shipments/{shipment}/redirect")
def redirect_shipment(call: Call, shipment: Shipment, recipient: Party) -> Shipment:
    """Correct the address of a shipment that is stuck in an exception, within the same country, and send it on."""
    call.require_status(shipment, "exception", to="redirect it")
    if call.find(Scan, shipment=shipment.number)[-1].kind == "customs_hold":
        raise Conflict(f"{shipment.number} is held by customs.", fix="Wait for a scan that shows it has cleared.")
    problems = validate_address(call, recipient).problems
    problems += [f"restricted: {hit.reason}" for hit in screen_party(call, recipient.name, recipient.country)]
    if recipient.country != shipment.recipient.country:
        problems.append(f"it must stay in {shipment.recipient.country}")
    if problems:
        raise Invalid(f"The carrier refuses this recipient: {'; '.join(problems)}.", fix="Give another recipient.")
    call.move(shipment, "in_transit", recipient=recipient)
    record_scan(call, shipment, "in_transit", note="Redirected by the shipper.")
    return shipment
