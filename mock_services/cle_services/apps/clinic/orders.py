"""Laboratory and imaging orders, and their results."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.clinic.history import require_no_allergy
from cle_services.apps.clinic.records import (
    PRESCRIBERS,
    Entry,
    Icd10,
    Patient,
    Task,
    app,
    require_clinician,
    require_living,
)
from cle_services.kit import Call, Code, Conflict, Invalid, Line, Name, Quantity, Record, Ref, Shape, Text, Timestamp

Flag = Literal["normal", "abnormal", "low", "high", "critical"]
Priority = Literal["routine", "urgent", "stat"]


@app.resource("investigations", key="code")
class Investigation(Record):
    """A lab test or imaging study that can be ordered. One with a unit has a number as its result, others a report."""

    code: Code
    name: Name
    unit: Name | None = None
    low: Quantity | None = None
    high: Quantity | None = None
    critical_low: Quantity | None = None
    critical_high: Quantity | None = None
    contrast: Name | None = Field(default=None, description="A substance that is given for it, to check allergies.")

    def before_save(self, call: Call, old: Self | None) -> None:
        limits = [one for one in (self.critical_low, self.low, self.high, self.critical_high) if one is not None]
        if limits != sorted(limits):
            raise Invalid("The limits are out of order.", fix="Keep critical_low <= low <= high <= critical_high.")

    def flag(self, value: Decimal) -> Flag:
        if (self.critical_low is not None and value < self.critical_low) or (
            self.critical_high is not None and value > self.critical_high
        ):
            return "critical"
        if self.low is not None and value < self.low:
            return "low"
        return "high" if self.high is not None and value > self.high else "normal"


class Result(Shape):
    value: Quantity | None
    unit: str | None
    report: Text
    flag: Flag
    entered_at: Timestamp
    correction_reason: Line | None


@app.resource(
    "orders",
    key="number",
    moves={
        "ordered": ["collected", "cancelled"],
        "collected": ["resulted", "cancelled"],
        "resulted": ["acknowledged"],
        "acknowledged": ["resulted"],
    },
)
class Order(Entry):
    """An order for one investigation, with a number such as ORD-5. Corrected results stay in superseded."""

    number: str
    investigation: Annotated[str, Ref("investigations")]
    indication: Icd10
    priority: Priority
    status: Literal["ordered", "collected", "resulted", "acknowledged", "cancelled"] = "ordered"
    status_reason: Line | None = None
    collected_at: Timestamp | None = None
    result: Result | None = None
    superseded: list[Result] = []
    acknowledged_by: str | None = None
    action_taken: Line | None = None


class Point(Shape):
    order: str
    collected_at: Timestamp
    result: Result
    change: Quantity | None


app.offer(Investigation).list(search=["code", "name"]).create(
    "code", "name", "unit", "low", "high", "critical_low", "critical_high", "contrast", role="admin"
)
app.offer(Order).list(
    filters=["patient", "investigation", "status", "priority", "created_by", "created_at"], sort=["id", "priority"]
).get()


@app.operation("POST /orders")
def order_investigation(
    call: Call, patient: Patient, investigation: Investigation, indication: Icd10, priority: Priority = "routine"
) -> Order:
    """Order a lab test or imaging, as a physician or resident. A contrast allergy or a duplicate order blocks it."""
    require_clinician(call, *PRESCRIBERS, to="order an investigation")
    require_living(call, patient.mrn, to="order an investigation")
    _require_no_contrast_allergy(call, patient.mrn, investigation)
    if twin := call.first(Order, patient=patient.mrn, investigation=investigation.code, status="ordered"):
        raise Conflict(f"{twin.number} is for this, and is not collected yet.", fix="Use it, or cancel it first.")
    number = f"ORD-{call.next_number('order')}"
    return call.save(
        Order(
            number=number,
            patient=patient.mrn,
            investigation=investigation.code,
            indication=indication,
            priority=priority,
        )
    )


@app.operation("POST /orders/{order}/collect")
def collect_order(call: Call, order: Order) -> Order:
    """Record that an order's specimen was taken, or its imaging done."""
    _require_no_contrast_allergy(call, order.patient, call.get(Investigation, order.investigation))
    return call.move(order, "collected", collected_at=call.now)


@app.operation("POST /orders/{order}/cancel")
def cancel_order(call: Call, order: Order, reason: Line) -> Order:
    """Cancel an order for an investigation that has no result."""
    require_clinician(call, to="cancel an order")
    return call.move(order, "cancelled", status_reason=reason)


@app.operation("POST /orders/{order}/result")
def enter_result(
    call: Call,
    order: Order,
    value: Quantity | None = None,
    report: Text = "",
    finding: Literal["normal", "abnormal", "critical"] | None = None,
    correction_reason: Line | None = None,
) -> Order:
    """Enter or correct the result of a collected order: a value in the investigation's unit, or a report and finding.

    A value is flagged against its range. A critical result raises an urgent task for whoever ordered it. A correction
    needs correction_reason, keeps the old result, and must be acknowledged anew.
    """
    call.require_status(order, "collected", "resulted", "acknowledged", to="enter its result")
    if (order.result is None) != (correction_reason is None):
        raise Invalid("Only a correction has a reason.", fix="Give correction_reason exactly if there is a result.")
    investigation = call.get(Investigation, order.investigation)
    if investigation.unit and value is not None and finding is None:
        flag = investigation.flag(value)
    elif not investigation.unit and value is None and finding and report.strip():
        flag = finding
    else:
        needed = f"value in {investigation.unit}, and no finding" if investigation.unit else "report and finding only"
        raise Invalid(f"This is not the form of a result of {investigation.name}.", fix=f"Give {needed}.")
    result = Result(
        value=value,
        unit=investigation.unit,
        report=report,
        flag=flag,
        entered_at=call.now,
        correction_reason=correction_reason,
    )
    if flag == "critical":
        title = f"Critical result on {order.number}: {investigation.name}"
        call.save(Task(patient=order.patient, title=title, assignee=order.created_by, urgent=True))
    superseded = [*order.superseded, order.result] if order.result else []
    return call.save(
        order, status="resulted", result=result, superseded=superseded, acknowledged_by=None, action_taken=None
    )


@app.operation("POST /orders/{order}/acknowledge")
def acknowledge_result(call: Call, order: Order, action_taken: Line | None = None) -> Order:
    """Sign off a result as seen, as a physician or resident. A critical one needs action_taken."""
    require_clinician(call, *PRESCRIBERS, to="acknowledge a result")
    if order.result and order.result.flag == "critical" and not action_taken:
        raise Invalid("This result is critical.", fix="Say in action_taken what was done about it.")
    return call.move(order, "acknowledged", acknowledged_by=call.actor, action_taken=action_taken)


@app.operation("GET /patients/{patient}/trend")
def trend_results(call: Call, patient: Patient, investigation: Investigation) -> list[Point]:
    """Show a patient's results of one investigation in order of collection, each with its change from the last."""
    orders = call.find(Order, patient=patient.mrn, investigation=investigation.code)
    resulted = [(one.collected_at, one.number, one.result) for one in orders if one.collected_at and one.result]
    points = []
    last: Decimal | None = None
    for collected_at, number, result in sorted(resulted, key=lambda row: row[0]):
        change = None if last is None or result.value is None else result.value - last
        points.append(Point(order=number, collected_at=collected_at, result=result, change=change))
        last = result.value
    return points


def _require_no_contrast_allergy(call: Call, mrn: str, investigation: Investigation) -> None:
    if investigation.contrast:
        require_no_allergy(call, mrn, [investigation.contrast])
