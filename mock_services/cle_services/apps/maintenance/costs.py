"""Spare parts, and the labour, parts and services that are charged to work orders."""

from typing import Annotated, Literal, Self

from cle_services.apps.maintenance.records import Technician, WorkOrder, WorkOrderNumber, app
from cle_services.kit import (
    ZERO,
    Call,
    Code,
    Conflict,
    Day,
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
    round_money,
    round_quantity,
)

LABOUR_IN_MINUTES = app.quirk("labour_in_minutes", bool, "true if log_labour reads duration as minutes, not hours")
_LONGEST_DAY = 16


@app.resource("parts", key="code")
class Part(Record):
    """A spare in the storeroom, at moving average cost. Its stock is never negative."""

    code: Code
    name: Line
    bin: Name | None = None
    minimum: NonNegativeQuantity = ZERO
    on_hand: NonNegativeQuantity = ZERO
    unit_cost: NonNegativeMoney = ZERO


@app.resource("charges")
class Charge(Record):
    """A cost on a work order. quantity is hours of labour or units of a part, and is negative for a returned part."""

    work_order: WorkOrderNumber
    kind: Literal["labour", "part", "service"]
    day: Day
    amount: Money
    quantity: Quantity | None = None
    technician: Annotated[str | None, Ref("technicians")] = None
    part: Annotated[str | None, Ref("parts")] = None
    invoice: Name | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        # Parts are kitted before a job starts, and unused ones come back even from a cancelled job.
        also = ("approved", "cancelled") if self.kind == "part" else ()
        order = call.get(WorkOrder, self.work_order)
        call.require_status(order, "in_progress", "on_hold", "completed", *also, to="change its costs")

    def before_delete(self, call: Call) -> None:
        if self.kind == "part":
            raise Conflict("A part's charge follows the stock.", fix="Use return_part.")
        self.before_save(call, self)


app.offer(Part).list(filters=["on_hand"], search=["code", "name"]).create("code", "name", "bin", "minimum").update(
    "name", "bin", "minimum"
)
app.offer(Charge).list(filters=["work_order", "kind", "technician", "part", "day"]).delete()


@app.operation("POST /parts/{part}/receive")
def receive_part(call: Call, part: Part, quantity: PositiveQuantity, unit_cost: NonNegativeMoney) -> Part:
    """Book spares into the storeroom. Their cost is averaged with what is there."""
    on_hand = part.on_hand + quantity
    average = round_money((part.on_hand * part.unit_cost + quantity * unit_cost) / on_hand)
    return call.save(part, on_hand=on_hand, unit_cost=average)


@app.operation("POST /parts/{part}/count")
def count_part(call: Call, part: Part, counted: NonNegativeQuantity) -> Part:
    """Correct a spare's stock to what a stocktake found on the shelf."""
    return call.save(part, on_hand=counted)


@app.operation("POST /work_orders/{work_order}/parts")
def issue_part(call: Call, work_order: WorkOrder, part: Part, quantity: PositiveQuantity) -> Charge:
    """Take spares from the storeroom for an approved or started work order, and charge them to it."""
    call.require_status(work_order, "approved", "in_progress", "on_hold", "completed", to="issue parts to it")
    if quantity > part.on_hand:
        raise Conflict(f"Only {part.on_hand} of {part.code} is in stock.", fix="Take no more, or use receive_part.")
    call.save(part, on_hand=part.on_hand - quantity)
    return _charge_part(call, work_order, part, quantity, round_money(quantity * part.unit_cost))


@app.operation("POST /work_orders/{work_order}/part-returns")
def return_part(call: Call, work_order: WorkOrder, part: Part, quantity: PositiveQuantity) -> Charge:
    """Put unused spares back in the storeroom, and credit the work order with what it was charged for them."""
    charges = call.find(Charge, work_order=work_order.number, part=part.code)
    out = round_quantity(sum(charge.quantity or ZERO for charge in charges))
    if quantity > out:
        raise Conflict(f"{work_order.number} has only {out} of {part.code}.", fix="Return no more than that.")
    each = sum(charge.amount for charge in charges) / out
    receive_part(call, part, quantity, each)
    return _charge_part(call, work_order, part, -quantity, -round_money(quantity * each))


@app.operation("POST /work_orders/{work_order}/labour")
def log_labour(
    call: Call, work_order: WorkOrder, technician: Technician, duration: PositiveQuantity, day: Day | None = None
) -> Charge:
    """Book time that a member of the crew worked, today or earlier, at their hourly rate. A day holds 16 hours."""
    day, hours = day or call.now.date(), round_quantity(duration / 60) if call.quirk(LABOUR_IN_MINUTES) else duration
    if technician.email not in work_order.crew:
        raise Conflict(f"{technician.email} is not on the crew of {work_order.number}.", fix="Name someone who is.")
    if not (work_order.started_at or call.now).date() <= day <= call.now.date():
        raise Invalid("That day is before the work started, or in the future.", fix="Give a day between.")
    booked = sum(charge.quantity or ZERO for charge in call.find(Charge, technician=technician.email, day=day))
    if booked + hours > _LONGEST_DAY:
        raise Conflict(f"That makes {booked + hours} hours on {day}.", fix=f"Book at most {_LONGEST_DAY} in a day.")
    amount = round_money(hours * technician.hourly_rate)
    return call.save(
        Charge(
            work_order=work_order.number,
            kind="labour",
            day=day,
            amount=amount,
            quantity=hours,
            technician=technician.email,
        )
    )


@app.operation("POST /work_orders/{work_order}/services")
def book_service(call: Call, work_order: WorkOrder, invoice: Name, amount: NonNegativeMoney) -> Charge:
    """Charge its contractor's invoice to a work order. The amount may be 0 for work under warranty."""
    if work_order.contractor is None:
        raise Conflict(f"{work_order.number} has no contractor.", fix="Use assign_work_order.")
    if call.first(Charge, work_order=work_order.number, invoice=invoice):
        raise Conflict(f"{invoice} is booked already.", fix="Nothing needs doing.", code="already_exists")
    return call.save(
        Charge(work_order=work_order.number, kind="service", day=call.now.date(), amount=amount, invoice=invoice)
    )


def _charge_part(call: Call, order: WorkOrder, part: Part, quantity: Quantity, amount: Money) -> Charge:
    today = call.now.date()
    return call.save(
        Charge(work_order=order.number, kind="part", day=today, amount=amount, quantity=quantity, part=part.code)
    )
