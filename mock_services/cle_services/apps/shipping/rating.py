"""Carriers' tariffs, and what a shipment would cost with each."""

from datetime import date, timedelta
from decimal import Decimal
from math import ceil, prod
from typing import Annotated

from pydantic import Field

from cle_services.apps.shipping.addresses import is_po_box
from cle_services.apps.shipping.records import Carrier, Country, Parcel, Quote, Service, Shipment, app
from cle_services.kit import ZERO, Call, Conflict, NonNegativeMoney, Record, Ref, Shape, TimeOfDay, round_money

CUTOFF = app.quirk("cutoff", TimeOfDay, "the UTC time from which a label ships on the next working day")


@app.resource("rates", parent="service", unique=["service", "origin", "destination", "postal_prefix"])
class Rate(Record):
    """A service's price on one lane: per_parcel, plus per_kg of billable weight. The longest postal_prefix wins."""

    service: Annotated[str, Ref("services")]
    origin: Country
    destination: Country
    postal_prefix: Annotated[str, Field(pattern=r"^[A-Z0-9]{0,6}$")] = ""
    per_parcel: NonNegativeMoney
    per_kg: NonNegativeMoney
    transit_days: Annotated[int, Field(ge=1, le=90)] = Field(description="Working days.")


class Comparison(Shape):
    quotes: list[Quote]
    unavailable: dict[str, str] = Field(description="Why each other service cannot carry it.")


_TERMS = (
    *("name", "fuel_percent", "residential_fee", "signature_fee", "dangerous_goods_fee", "insurance_percent"),
    *("liability_limit", "claim_days", "holidays"),
)
_LIMITS = ("max_weight_kg", "max_length_cm", "volumetric_divisor", "takes_dangerous_goods", "takes_po_boxes")
_PRICES = ("per_parcel", "per_kg", "transit_days")

app.offer(Carrier).list(filters=["status"]).create("code", *_TERMS, role="admin").update(*_TERMS)
app.offer(Service).list(filters=["carrier"]).create("code", "carrier", "name", *_LIMITS, "guaranteed", role="admin")
app.offer(Rate).list(filters=["origin", "destination"]).create(
    "origin", "destination", "postal_prefix", *_PRICES
).update(*_PRICES).delete()


@app.operation("POST /carriers/{carrier}/suspend")
def suspend_carrier(call: Call, carrier: Carrier) -> Carrier:
    """Stop quoting, labelling and booking pickups with a carrier, as in a strike. Shipments on their way go on."""
    return call.move(carrier, "suspended")


@app.operation("POST /carriers/{carrier}/resume")
def resume_carrier(call: Call, carrier: Carrier) -> Carrier:
    """Use a suspended carrier again."""
    return call.move(carrier, "active")


@app.operation("GET /shipments/{shipment}/quotes")
def compare_rates(call: Call, shipment: Shipment) -> Comparison:
    """Quote a packed shipment with every service, cheapest first, with surcharges and the day of arrival.

    A parcel's billable weight is the greater of its actual and volumetric weights, rounded up to half a kilogram.
    """
    require_packed(call, shipment)
    quotes, unavailable = [], {}
    for service in call.find(Service):
        try:
            quotes.append(quote(call, shipment, service))
        except Conflict as refusal:
            unavailable[service.code] = refusal.message
    return Comparison(quotes=sorted(quotes, key=lambda one: (one.total, one.arrives_on)), unavailable=unavailable)


def require_packed(call: Call, shipment: Shipment) -> None:
    if not shipment.parcels(call):
        raise Conflict(f"{shipment.number} has no parcels.", fix="Use pack_parcel.")


def is_working_day(carrier: Carrier, day: date) -> bool:
    return day.weekday() < 5 and day not in carrier.holidays


def working_day(carrier: Carrier, day: date, later: int = 0) -> date:
    """The first working day from this one on, or one that is some working days later still."""
    while later or not is_working_day(carrier, day):
        later -= is_working_day(carrier, day)
        day += timedelta(days=1)
    return day


def quote(call: Call, shipment: Shipment, service: Service) -> Quote:
    carrier, parcels = call.get(Carrier, service.carrier), shipment.parcels(call)
    dangerous, rate = bool(shipment.un_numbers(call)), _rate_for(call, shipment, service)
    obstacles = {
        "its carrier is suspended": carrier.status != "active",
        "it has no rate for this lane": rate is None,
        f"a parcel is over {service.max_weight_kg} kg": any(one.weight_kg > service.max_weight_kg for one in parcels),
        f"a side is over {service.max_length_cm} cm": any(max(one.size_cm) > service.max_length_cm for one in parcels),
        "it takes no dangerous goods": dangerous and not service.takes_dangerous_goods,
        "it does not deliver to PO boxes": is_po_box(shipment.recipient) and not service.takes_po_boxes,
    }
    if rate is None or any(obstacles.values()):
        reasons = "; ".join(reason for reason, applies in obstacles.items() if applies)
        raise Conflict(f"{service.code} cannot carry it: {reasons}.", fix="compare_rates shows the services that can.")

    billable = sum((_billable_kg(parcel, service) for parcel in parcels), ZERO)
    freight = round_money(rate.per_parcel * len(parcels) + rate.per_kg * billable)
    charges = {
        "freight": freight,
        "fuel": round_money(freight * carrier.fuel_percent / 100),
        "residential": carrier.residential_fee * shipment.recipient.residential,
        "signature": carrier.signature_fee * shipment.signature_required,
        "dangerous_goods": carrier.dangerous_goods_fee * dangerous,
        "insurance": round_money(shipment.insured_value * carrier.insurance_percent / 100),
    }
    too_late = f"{call.now:%H:%M}" >= (call.quirk(CUTOFF) or "24:00")
    ships_on = working_day(carrier, call.now.date() + timedelta(days=too_late))
    return Quote(
        carrier=carrier.code,
        service=service.code,
        billable_kg=billable,
        charges={name: amount for name, amount in charges.items() if amount},
        total=sum(charges.values(), ZERO),
        ships_on=ships_on,
        arrives_on=working_day(carrier, ships_on, rate.transit_days),
    )


def _rate_for(call: Call, shipment: Shipment, service: Service) -> Rate | None:
    lane = call.find(Rate, service=service.code, origin=shipment.sender.country, destination=shipment.recipient.country)
    postal_code = shipment.recipient.postal_code.upper().replace(" ", "")
    covering = [rate for rate in lane if postal_code.startswith(rate.postal_prefix)]
    return max(covering, key=lambda rate: len(rate.postal_prefix), default=None)


def _billable_kg(parcel: Parcel, service: Service) -> Decimal:
    volumetric = Decimal(prod(parcel.size_cm)) / service.volumetric_divisor
    return Decimal(ceil(2 * max(parcel.weight_kg, volumetric))) / 2
