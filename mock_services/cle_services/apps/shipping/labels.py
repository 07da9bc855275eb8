"""Buying and voiding labels."""

from cle_services.apps.shipping.compliance import check_shipment
from cle_services.apps.shipping.rating import compare_rates, quote
from cle_services.apps.shipping.records import Order, Quote, Service, Shipment, app
from cle_services.kit import ZERO, Call, Conflict, Day

_BOUGHT = {"carrier", "service", "billable_kg", "ships_on", "arrives_on"}


@app.operation("POST /shipments/{shipment}/label")
def buy_label(call: Call, shipment: Shipment, service: Service) -> Shipment:
    """Buy a draft shipment's label with a given service. This fixes its cost and gives it a tracking number."""
    _require_ready(call, shipment)
    return _buy(call, shipment, quote(call, shipment, service))


@app.operation("POST /shipments/{shipment}/best-label")
def rate_shop(call: Call, shipment: Shipment, deliver_by: Day | None = None) -> Shipment:
    """Buy the label of the cheapest service that arrives by deliver_by, which is by default the order's."""
    _require_ready(call, shipment)
    deliver_by = deliver_by or (call.get(Order, shipment.order).deliver_by if shipment.order else None)
    for offer in compare_rates(call, shipment).quotes:
        if deliver_by is None or offer.arrives_on <= deliver_by:
            return _buy(call, shipment, offer)
    when = f" by {deliver_by}" if deliver_by else ""
    raise Conflict(f"No service can deliver {shipment.number}{when}.", fix="compare_rates shows what is possible.")


@app.operation("DELETE /shipments/{shipment}/label")
def void_label(call: Call, shipment: Shipment) -> Shipment:
    """Void a label that is on no manifest and has no scan. Its cost is refunded and the shipment is a draft again."""
    return call.move(shipment, "draft", tracking_number=None, charges={}, cost=ZERO, **dict.fromkeys(_BOUGHT))


def _require_ready(call: Call, shipment: Shipment) -> None:
    if blockers := check_shipment(call, shipment):
        raise Conflict(f"{shipment.number} is not ready: {'; '.join(blockers)}.", fix="Mend these, and call again.")


def _buy(call: Call, shipment: Shipment, offer: Quote) -> Shipment:
    tracking_number = f"{offer.carrier.upper()}{call.next_number('label'):09}"
    terms = offer.model_dump(include={*_BOUGHT, "charges"})
    return call.move(shipment, "labelled", tracking_number=tracking_number, cost=offer.total, **terms)
