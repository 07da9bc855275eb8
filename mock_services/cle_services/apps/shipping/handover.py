"""Giving parcels to the carrier: the day's manifest, and the pickup."""

from typing import Annotated, Literal

from cle_services.apps.shipping.rating import is_working_day, working_day
from cle_services.apps.shipping.records import Carrier, CarrierCode, Shipment, Site, app
from cle_services.apps.shipping.tracking import record_scan
from cle_services.kit import ZERO, Call, Conflict, Day, Invalid, PositiveQuantity, Record, Ref, TimeOfDay


@app.resource("manifests", key="number")
class Manifest(Record):
    """The list of shipments that a carrier takes from a site, with a number such as MAN-2. It cannot be changed."""

    number: str
    carrier: CarrierCode
    site: Annotated[str, Ref("sites")]
    shipments: list[str]
    parcels: int
    weight_kg: PositiveQuantity


@app.resource("pickups", key="number", moves={"scheduled": ["completed", "cancelled"]})
class Pickup(Record):
    """A carrier's visit to a site, with a number such as PU-3."""

    number: str
    carrier: CarrierCode
    site: Annotated[str, Ref("sites")]
    day: Day
    ready_from: TimeOfDay
    ready_until: TimeOfDay
    status: Literal["scheduled", "completed", "cancelled"] = "scheduled"
    shipments: list[str] = []


app.offer(Manifest).list(filters=["carrier", "site", "shipments", "created_at"])
app.offer(Pickup).list(filters=["carrier", "site", "status", "day"], sort=["id", "day"])


@app.operation("POST /manifests")
def close_manifest(call: Call, carrier: Carrier, site: Site) -> Manifest:
    """Close out the day: put a site's labelled shipments that are due to leave with a carrier on a manifest.

    Their labels can then no longer be voided. Returns, which start at the customer's, are left out.
    """
    labelled = call.find(Shipment, carrier=carrier.code, site=site.code, status="labelled", return_of=None)
    due = [shipment for shipment in labelled if shipment.ships_on and shipment.ships_on <= call.now.date()]
    if not due:
        raise Conflict(f"No label is due to leave {site.code} with {carrier.code}.", fix="Check each one's ships_on.")
    parcels = [parcel for shipment in due for parcel in shipment.parcels(call)]
    manifest = Manifest(
        number=f"MAN-{call.next_number('manifest')}",
        carrier=carrier.code,
        site=site.code,
        shipments=[shipment.number for shipment in due],
        parcels=len(parcels),
        weight_kg=sum((parcel.weight_kg for parcel in parcels), ZERO),
    )
    call.save(manifest)
    for shipment in due:
        call.move(shipment, "manifested", manifest=manifest.number)
    return manifest


@app.operation("POST /pickups")
def schedule_pickup(
    call: Call,
    carrier: Carrier,
    site: Site,
    day: Day,
    ready_from: TimeOfDay = "14:00",
    ready_until: TimeOfDay = "17:00",
) -> Pickup:
    """Book a carrier to collect from a site on one of its working days, once a day. The hours are UTC."""
    call.require_status(carrier, "active", to="book a pickup")
    if ready_until <= ready_from or (day, ready_until) <= (call.now.date(), f"{call.now:%H:%M}"):
        raise Invalid("This window is empty or over.", fix="Give a ready_until after ready_from, and in the future.")
    if not is_working_day(carrier, day):
        raise Conflict(f"{carrier.code} does not work on {day}.", fix=f"Its next day is {working_day(carrier, day)}.")
    if other := call.first(Pickup, carrier=carrier.code, site=site.code, day=day, status="scheduled"):
        raise Conflict(f"{other.number} is booked for that day.", fix="Use it, or cancel it first.")
    number = f"PU-{call.next_number('pickup')}"
    return call.save(
        Pickup(
            number=number, carrier=carrier.code, site=site.code, day=day, ready_from=ready_from, ready_until=ready_until
        )
    )


@app.operation("POST /pickups/{pickup}/complete")
def complete_pickup(call: Call, pickup: Pickup) -> Pickup:
    """Record that the driver came. All of that carrier's manifested shipments at the site are scanned as picked up."""
    waiting = call.find(Shipment, carrier=pickup.carrier, site=pickup.site, status="manifested")
    call.move(pickup, "completed", shipments=[shipment.number for shipment in waiting])
    if pickup.day > call.now.date():
        raise Conflict(f"{pickup.number} is not until {pickup.day}.", fix="Wait for that day.")
    if not waiting:
        raise Conflict("The driver takes only manifested shipments, and there are none.", fix="Use close_manifest.")
    for shipment in waiting:
        record_scan(call, shipment, "picked_up", place=shipment.sender.city)
    return pickup


@app.operation("POST /pickups/{pickup}/cancel")
def cancel_pickup(call: Call, pickup: Pickup) -> Pickup:
    """Call off a scheduled pickup."""
    return call.move(pickup, "cancelled")
