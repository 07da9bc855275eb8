"""Freight audit: carriers' bills against the labels that were bought."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.shipping.records import Carrier, CarrierCode, Shipment, app
from cle_services.kit import ZERO, Call, Conflict, Line, Money, Name, NonNegativeMoney, PositiveMoney, Record, Shape


class BillLine(Shape):
    tracking_number: Name
    amount: PositiveMoney


class Overcharge(Shape):
    tracking_number: str
    kind: Literal["unknown_label", "billed_twice", "above_quote"]
    excess: Money


@app.resource(
    "bills",
    key="number",
    unique=["carrier", "reference"],
    moves={"received": ["disputed", "approved"], "disputed": ["approved"]},
)
class Bill(Record):
    """A carrier's invoice. Its number, such as BILL-1, is ours; reference is the carrier's."""

    number: str
    carrier: CarrierCode
    reference: Name
    lines: list[BillLine]
    total: NonNegativeMoney
    status: Literal["received", "disputed", "approved"] = "received"
    disputed: NonNegativeMoney = ZERO
    payable: NonNegativeMoney | None = None
    note: Line | None = None


app.offer(Bill).list(filters=["carrier", "status"], search=["number", "reference"])


@app.operation("POST /bills")
def enter_bill(
    call: Call,
    carrier: Carrier,
    reference: Name,
    lines: Annotated[list[BillLine], Field(min_length=1, max_length=1000)],
) -> Bill:
    """Record a carrier's invoice as it was billed, with one line for each tracking number."""
    number, total = f"BILL-{call.next_number('bill')}", sum((line.amount for line in lines), ZERO)
    return call.save(Bill(number=number, carrier=carrier.code, reference=reference, lines=lines, total=total))


@app.operation("GET /bills/{bill}/audit")
def audit_bill(call: Call, bill: Bill) -> list[Overcharge]:
    """Audit a carrier's invoice for labels that are void or not ours, billed before, or billed above their cost."""
    earlier = [other for other in call.find(Bill, carrier=bill.carrier) if other.id < bill.id]
    seen, found = {line.tracking_number.upper() for other in earlier for line in other.lines}, []
    for line in bill.lines:
        label = line.tracking_number.upper()
        shipment = call.first(Shipment, carrier=bill.carrier, tracking_number=label)
        if shipment is None:
            found.append(Overcharge(tracking_number=label, kind="unknown_label", excess=line.amount))
        elif label in seen:
            found.append(Overcharge(tracking_number=label, kind="billed_twice", excess=line.amount))
        elif line.amount > shipment.cost:
            found.append(Overcharge(tracking_number=label, kind="above_quote", excess=line.amount - shipment.cost))
        seen.add(label)
    return found


@app.operation("POST /bills/{bill}/dispute")
def dispute_bill(call: Call, bill: Bill, note: Line) -> Bill:
    """Dispute all the overcharges that the audit finds on a carrier's invoice. They are withheld from its payment."""
    if not (excess := sum(found.excess for found in audit_bill(call, bill))):
        raise Conflict(f"The audit finds nothing wrong with {bill.number}.", fix="Use approve_bill.")
    return call.move(bill, "disputed", disputed=excess, note=note)


@app.operation("POST /bills/{bill}/approve")
def approve_bill(call: Call, bill: Bill, accept_overcharges: bool = False) -> Bill:
    """Approve a carrier's invoice for payment, less what is disputed. Only an admin may accept overcharges."""
    if accept_overcharges:
        call.require_role("admin", "accept overcharges")
    elif bill.status == "received" and audit_bill(call, bill):
        raise Conflict(f"{bill.number} has overcharges.", fix="See audit_bill, and use dispute_bill first.")
    return call.move(bill, "approved", payable=bill.total if accept_overcharges else bill.total - bill.disputed)
