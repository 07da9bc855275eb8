"""Doing the work, and closing it out."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.maintenance.costs import Charge
from cle_services.apps.maintenance.planning import crew_problems, request_work
from cle_services.apps.maintenance.records import Asset, Cause, Permit, WorkOrder, app, locks_in_place
from cle_services.apps.maintenance.schedules import Schedule
from cle_services.kit import Call, Conflict, Invalid, Line, Quantity, Text


@app.operation("GET /work_orders/{work_order}/readiness")
def check_readiness(call: Call, work_order: WorkOrder) -> list[str]:
    """List what keeps a work order from starting today: approval, a certified crew, and a permit for each hazard."""
    return [
        *(["it is not approved"] if work_order.status == "planned" else []),
        *crew_problems(call, work_order, call.now.date()),
        *(f"it has no valid permit for {hazard}" for hazard in work_order.unpermitted(call)),
    ]


@app.operation("POST /work_orders/{work_order}/start")
def start_work(call: Call, work_order: WorkOrder) -> WorkOrder:
    """Start an approved work order, or resume a held one. It needs a certified crew and a permit for each hazard."""
    call.move(work_order, "in_progress", started_at=work_order.started_at or call.now, status_reason=None)
    _require_ready(call, work_order)
    return work_order


@app.operation("POST /work_orders/{work_order}/hold")
def hold_work(call: Call, work_order: WorkOrder, reason: Line) -> WorkOrder:
    """Pause a work order that is in progress, as when waiting for parts."""
    call.require_status(work_order, "in_progress", to="hold it")
    return call.move(work_order, "on_hold", status_reason=reason)


@app.operation("POST /work_orders/{work_order}/steps")
def record_step(
    call: Call,
    work_order: WorkOrder,
    step: Annotated[int, Field(ge=1, le=100, description="Its place in steps, from 1.")],
    outcome: Literal["pass", "fail"] | None = None,
    reading: Quantity | None = None,
) -> WorkOrder:
    """Check off a step of work in progress: with a reading if it has limits, or else an outcome. Steps go in order."""
    call.require_status(work_order, "in_progress", to="record a step")
    _require_ready(call, work_order)
    if step > len(work_order.steps):
        raise Invalid(f"{work_order.number} has {len(work_order.steps)} steps.", fix="Give the place of one of them.")
    *earlier, this = work_order.steps[:step]
    if not all(other.outcome for other in earlier):
        raise Conflict("An earlier step is not done.", fix="Record the steps in order.")
    measured = this.low is not None or this.high is not None
    if (reading is not None, outcome is None) != (measured, measured):
        raise Invalid("This step is not recorded so.", fix=f"Give only {'reading' if measured else 'outcome'}.")
    if reading is not None:
        outside = (this.low is not None and reading < this.low) or (this.high is not None and reading > this.high)
        outcome = "fail" if outside else "pass"
    this.outcome, this.reading, this.done_by = outcome, reading, call.actor
    return call.save(work_order)


@app.operation("POST /work_orders/{work_order}/complete")
def complete_work(
    call: Call, work_order: WorkOrder, work_done: Annotated[Text, Field(pattern=r"\S")], cause: Cause | None = None
) -> WorkOrder:
    """Finish a work order whose steps are all recorded. Corrective work needs the cause of the failure.

    Each failed step raises a work request. Preventive work moves its schedule on.
    """
    first_time = work_order.completed_at is None
    call.move(work_order, "completed", completed_at=call.now, work_done=work_done, cause=cause)
    if work_order.kind == "corrective" and cause is None:
        raise Invalid("Corrective work needs a failure code.", fix="Give cause.")
    for place, step in enumerate(work_order.steps, 1):
        if step.outcome is None:
            raise Conflict(f"Step {place} is not done: {step.text}", fix="Use record_step.")
        if step.outcome == "fail" and first_time:
            request_work(call, call.get(Asset, work_order.asset), f"{work_order.number} failed: {step.text}"[:500])
    if first_time:
        _advance_schedule(call, work_order)
    return work_order


@app.operation("POST /work_orders/{work_order}/rework")
def send_back_for_rework(call: Call, work_order: WorkOrder, reason: Line) -> WorkOrder:
    """Refuse completed work that is not yet closed. It goes on hold, to be started again."""
    call.require_status(work_order, "completed", to="send it back")
    call.require_status(call.get(Asset, work_order.asset), "operating", "down", to="work on it")
    return call.move(work_order, "on_hold", status_reason=reason)


@app.operation("POST /work_orders/{work_order}/close")
def close_work_order(call: Call, work_order: WorkOrder) -> WorkOrder:
    """Accept completed work and freeze its costs. Permits must be closed, locks off, and labour or services booked."""
    call.move(work_order, "closed")
    _require_made_safe(call, work_order)
    if all(charge.kind == "part" for charge in call.find(Charge, work_order=work_order.number)):
        raise Conflict(f"Nobody's time is booked to {work_order.number}.", fix="Use log_labour or book_service.")
    return work_order


@app.operation("POST /work_orders/{work_order}/cancel")
def cancel_work_order(call: Call, work_order: WorkOrder, reason: Line) -> WorkOrder:
    """Cancel a work order that is not in progress and has no permits or locks out. A schedule skips this turn."""
    call.move(work_order, "cancelled", status_reason=reason)
    _require_made_safe(call, work_order)
    if work_order.completed_at is None:
        _advance_schedule(call, work_order)
    return work_order


def _require_ready(call: Call, order: WorkOrder) -> None:
    if blockers := check_readiness(call, order):
        raise Conflict(f"{order.number} cannot go ahead: {'; '.join(blockers)}.", fix="Settle these first.")


def _require_made_safe(call: Call, order: WorkOrder) -> None:
    loose = [permit.number for permit in call.find(Permit, work_order=order.number) if permit.status != "closed"]
    if loose := loose + [f"lock {isolation.lock}" for isolation in locks_in_place(call, work_order=order.number)]:
        raise Conflict(f"{order.number} still has {', '.join(loose)}.", fix="Use close_permit, then remove_lock.")


def _advance_schedule(call: Call, order: WorkOrder) -> None:
    if order.schedule:
        call.get(Schedule, order.schedule).advance(call)
