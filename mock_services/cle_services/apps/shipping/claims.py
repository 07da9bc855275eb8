"""Claims on a carrier for loss, damage and delay."""

from datetime import timedelta
from decimal import Decimal
from typing import Literal

from cle_services.apps.shipping.documents import Document
from cle_services.apps.shipping.records import Carrier, Service, Shipment, ShipmentNumber, app
from cle_services.kit import Call, Conflict, Invalid, Line, NonNegativeMoney, PositiveMoney, Record, round_money

ClaimKind = Literal["loss", "damage", "delay"]


@app.resource("claims", key="number", moves={"filed": ["settled", "denied", "withdrawn"], "denied": ["filed"]})
class Claim(Record):
    """A demand on a carrier, with a number such as CL-2. A denied claim can be appealed once."""

    number: str
    shipment: ShipmentNumber
    kind: ClaimKind
    amount: PositiveMoney
    description: Line
    status: Literal["filed", "settled", "denied", "withdrawn"] = "filed"
    paid: NonNegativeMoney | None = None
    decision: Line | None = None
    appeal: Line | None = None


app.offer(Claim).list(filters=["shipment", "kind", "status"], search=["number", "description"])


def has_claim(call: Call, shipment: Shipment, kind: ClaimKind) -> bool:
    return any(claim.status != "withdrawn" for claim in call.find(Claim, shipment=shipment.number, kind=kind))


def most_claimable(call: Call, shipment: Shipment, kind: ClaimKind) -> Decimal:
    """Raises Conflict if the carrier would not hear such a claim."""
    call.require_status(shipment, "lost" if kind == "loss" else "delivered", to=f"claim for {kind}")
    assert shipment.carrier and shipment.service and shipment.ships_on
    carrier = call.get(Carrier, shipment.carrier)
    if call.now.date() > (last_day := shipment.ships_on + timedelta(days=carrier.claim_days)):
        raise Conflict(f"The time for claims ended on {last_day}.", fix="It cannot be claimed.")
    if kind != "delay":
        return round_money(min(shipment.goods_value(call), max(shipment.insured_value, carrier.liability_limit)))
    if not (shipment.is_late() and call.get(Service, shipment.service).guaranteed):
        raise Conflict("Only a late delivery by a guaranteed service is refunded.", fix="It cannot be claimed.")
    return shipment.cost


@app.operation("POST /claims")
def file_claim(call: Call, shipment: Shipment, kind: ClaimKind, amount: PositiveMoney, description: Line) -> Claim:
    """Claim from the carrier, within its claim_days, for a lost shipment, or a damaged or late delivery.

    Loss and damage are covered up to the insured value or else the carrier's liability limit, and never beyond the
    goods' value. Damage needs an attached photo. Delay refunds the label of a guaranteed service.
    """
    if amount > (most := most_claimable(call, shipment, kind)):
        raise Invalid(f"At most {most} can be claimed.", fix="Claim no more than that.")
    if kind == "damage" and not call.first(Document, shipment=shipment.number, kind="photo"):
        raise Conflict("A claim for damage needs a photo.", fix="Use attach_document with the kind photo.")
    if has_claim(call, shipment, kind):
        raise Conflict(f"{shipment.number} has a claim for {kind}.", fix="See list_claims.", code="already_exists")
    number = f"CL-{call.next_number('claim')}"
    return call.save(Claim(number=number, shipment=shipment.number, kind=kind, amount=amount, description=description))


@app.operation("POST /claims/{claim}/decide")
def record_claim_decision(call: Call, claim: Claim, paid: NonNegativeMoney, decision: Line) -> Claim:
    """Record the carrier's answer to a claim: settled for the amount paid, or denied if that is 0."""
    if paid > claim.amount:
        raise Invalid(f"Only {claim.amount} was claimed.", fix="Give no more than that as paid.")
    return call.move(claim, "settled" if paid else "denied", paid=paid, decision=decision)


@app.operation("POST /claims/{claim}/appeal")
def appeal_claim(call: Call, claim: Claim, grounds: Line) -> Claim:
    """Put a denied claim to the carrier again. There is one appeal."""
    if claim.appeal:
        raise Conflict(f"{claim.number} has been appealed already.", fix="The carrier's second answer is final.")
    return call.move(claim, "filed", appeal=grounds, paid=None)


@app.operation("POST /claims/{claim}/withdraw")
def withdraw_claim(call: Call, claim: Claim) -> Claim:
    """Take back a claim that the carrier has not answered."""
    return call.move(claim, "withdrawn")
