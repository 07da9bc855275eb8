"""From a request for work to an approved work order with a crew."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.maintenance.records import (
    UNFINISHED,
    Asset,
    AssetTag,
    Hazard,
    Permit,
    Priority,
    Procedure,
    Step,
    Technician,
    WorkOrder,
    app,
)
from cle_services.kit import (
    ZERO,
    Call,
    Code,
    Conflict,
    Day,
    Email,
    Forbidden,
    Invalid,
    Line,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    Record,
    Ref,
    Text,
)

APPROVAL_LIMIT = app.quirk(
    "approval_limit", NonNegativeMoney, "the dearest work that its planner may approve, for 5000"
)
_USUAL_APPROVAL_LIMIT = Decimal("5000.00")
_DAYS_TO_FINISH = {"emergency": 0, "high": 3, "medium": 14, "low": 60}


@app.resource("work_requests", key="number", moves={"new": ["accepted", "declined"]})
class WorkRequest(Record):
    """A reported fault, with a number such as WR-7. A meter's alarm or a failed step raises one too."""

    number: str
    asset: AssetTag
    problem: Line
    priority: Priority
    status: Literal["new", "accepted", "declined"] = "new"
    status_reason: Line | None = None
    work_order: Annotated[str | None, Ref("work_orders")] = None


@app.resource("contractors", key="code")
class Contractor(Record):
    """An outside firm. It cannot work after its liability insurance has ended."""

    code: Code
    name: Name
    insured_until: Day


_PLAN = ("title", "steps", "hazards", "estimated_hours", "estimated_cost")
_PERSON = ("name", "trade", "hourly_rate", "issues_permits")

app.offer(WorkRequest).list(filters=["asset", "status", "priority"], search=["problem"], sort=["id", "priority"])
app.offer(Procedure).list(filters=["hazards"], search=["code", "title"]).create("code", *_PLAN).update(*_PLAN)
app.offer(Contractor).list(filters=["insured_until"]).create("code", "name", "insured_until").update("insured_until")
app.offer(Technician).list(filters=["trade", "issues_permits"]).create("email", *_PERSON, role="admin").update(
    *_PERSON, role="admin"
)
app.offer(WorkOrder).list(
    filters=["asset", "status", "kind", "priority", "crew", "contractor", "schedule", "due_on", "scheduled_on"],
    search=["number", "title", "description", "work_done"],
    sort=["id", "priority", "due_on"],
).get().update("title", "description", "priority", "due_on", "estimated_hours", "estimated_cost")


@app.operation("POST /technicians/{technician}/certificates", role="admin")
def certify_technician(call: Call, technician: Technician, hazard: Hazard, valid_until: Day) -> Technician:
    """Record or renew a technician's safety training for a hazard. A past day withdraws it."""
    return call.save(technician, certificates=technician.certificates | {hazard: valid_until})


@app.operation("POST /work_requests")
def request_work(call: Call, asset: Asset, problem: Line, priority: Priority = "medium") -> WorkRequest:
    """Report a fault on an asset, for a planner to accept or decline."""
    call.require_status(asset, "operating", "down", to="request work on it")
    number = f"WR-{call.next_number('request')}"
    return call.save(WorkRequest(number=number, asset=asset.tag, problem=problem, priority=priority))


@app.operation("POST /work_requests/{work_request}/accept")
def accept_request(call: Call, work_request: WorkRequest, work_order: WorkOrder | None = None) -> WorkOrder:
    """Turn a work request into a corrective work order, or add it to an unfinished one on the same asset."""
    asset = call.get(Asset, work_request.asset)
    order = work_order or create_work_order(call, asset, work_request.problem, priority=work_request.priority)
    call.require_status(order, *UNFINISHED, to="add a request to it")
    if order.asset != asset.tag:
        raise Invalid(f"{order.number} is on {order.asset}.", fix=f"Name one on {asset.tag}, or none.")
    call.move(work_request, "accepted", work_order=order.number)
    return order


@app.operation("POST /work_requests/{work_request}/decline")
def decline_request(call: Call, work_request: WorkRequest, reason: Line) -> WorkRequest:
    """Turn a work request down."""
    return call.move(work_request, "declined", status_reason=reason)


@app.operation("POST /work_orders")
def create_work_order(
    call: Call,
    asset: Asset,
    title: Line,
    kind: Literal["corrective", "preventive", "inspection", "improvement"] = "corrective",
    priority: Priority = "medium",
    description: Text = "",
    procedure: Procedure | None = None,
    hazards: Annotated[Sequence[Hazard], Field(max_length=4)] = (),
    due_on: Day | None = None,
    estimated_hours: NonNegativeQuantity | None = None,
    estimated_cost: NonNegativeMoney | None = None,
) -> WorkOrder:
    """Plan a job on an asset. It takes on the hazards of the asset and of the procedure, and the procedure's steps.

    By default it is due today for an emergency, and in 3, 14 or 60 days for high, medium or low priority.
    """
    call.require_status(asset, "operating", "down", to="plan work on it")
    today = call.now.date()
    if estimated_hours is None:
        estimated_hours = procedure.estimated_hours if procedure else ZERO
    if estimated_cost is None:
        estimated_cost = procedure.estimated_cost if procedure else ZERO
    order = WorkOrder(
        number=f"WO-{call.next_number('work_order')}",
        asset=asset.tag,
        title=title,
        description=description,
        kind=kind,
        priority=priority,
        due_on=due_on or today + timedelta(days=_DAYS_TO_FINISH[priority]),
        hazards=sorted({*hazards, *asset.hazards, *(procedure.hazards if procedure else [])}),
        steps=[Step(**dict(instruction)) for instruction in procedure.steps] if procedure else [],
        estimated_hours=estimated_hours,
        estimated_cost=estimated_cost,
        under_warranty=asset.warranty_until is not None and today <= asset.warranty_until,
    )
    return call.save(order)


@app.operation("POST /work_orders/{work_order}/approve")
def approve_work_order(call: Call, work_order: WorkOrder) -> WorkOrder:
    """Release a planned work order. Above an estimate of 5000.00, its planner may not, except in an emergency."""
    limit = call.quirk(APPROVAL_LIMIT)
    most = _USUAL_APPROVAL_LIMIT if limit is None else limit
    if work_order.created_by == call.actor and work_order.estimated_cost > most and work_order.priority != "emergency":
        raise Forbidden(
            f"You cannot approve your own work order above {most}.",
            fix="Ask a colleague to approve it.",
            code=None if limit is None else "policy",
        )
    return call.move(work_order, "approved", approved_by=call.actor)


@app.operation("POST /work_orders/{work_order}/assign")
def assign_work_order(
    call: Call,
    work_order: WorkOrder,
    scheduled_on: Day,
    crew: Annotated[Sequence[Email], Field(max_length=20)] = (),
    contractor: Contractor | None = None,
) -> WorkOrder:
    """Schedule a work order for a day with technicians, a contractor or both, in place of any earlier assignment.

    On that day each technician must be certified for all its hazards, and the contractor insured.
    """
    call.require_status(work_order, "planned", "approved", "on_hold", to="assign it")
    work_order.crew = list(dict.fromkeys(call.get(Technician, email).email for email in crew))
    work_order.contractor = contractor.code if contractor else None
    if problems := crew_problems(call, work_order, scheduled_on):
        raise Conflict(f"That will not do: {'; '.join(problems)}.", fix="Choose other people, or renew their papers.")
    return call.save(work_order, scheduled_on=scheduled_on)


def crew_problems(call: Call, order: WorkOrder, day: Day) -> list[str]:
    problems = [] if order.crew or order.contractor else ["nobody is assigned"]
    for technician in (call.get(Technician, email) for email in order.crew):
        current = [hazard for hazard, last_day in technician.certificates.items() if day <= last_day]
        lacking = [hazard for hazard in order.all_hazards(call) if hazard not in current]
        problems += [f"{technician.email} is not certified for {hazard}" for hazard in lacking]
    for permit in call.find(Permit, work_order=order.number, status="active"):
        if permit.issued_by in order.crew:
            problems.append(f"{permit.issued_by} issued {permit.number}, and cannot work under it")
    if order.contractor and call.get(Contractor, order.contractor).insured_until < day:
        problems.append(f"{order.contractor} is not insured")
    return problems
