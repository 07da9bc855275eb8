"""Permits to work, gas tests and lockout."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from cle_services.apps.maintenance.records import (
    UNFINISHED,
    Asset,
    GasTest,
    Hazard,
    Isolation,
    Permit,
    Technician,
    WorkOrder,
    app,
    locks_in_place,
)
from cle_services.kit import Call, Conflict, Forbidden, Invalid, Line, Name, NonNegativeQuantity

Hours = Annotated[int, Field(ge=1, le=12)]
Percent = Annotated[NonNegativeQuantity, Field(le=100)]
PERMIT_HOURS = app.quirk("permit_hours", Hours, "the hours to which every permit is silently cut")

_NEED_A_GAS_TEST = ("hot_work", "confined_space")
_GAS_TEST_LASTS = timedelta(hours=2)
_LEAST_OXYGEN, _MOST_OXYGEN = Decimal("19.5"), Decimal("23.5")

app.offer(Permit).list(filters=["work_order", "hazard", "status", "valid_until"])
app.offer(Isolation).list(filters=["work_order", "asset", "status", "created_by"])


@app.operation("POST /work_orders/{work_order}/permits")
def request_permit(call: Call, work_order: WorkOrder, hazard: Hazard, precautions: Line) -> Permit:
    """Apply for a permit to work. A hazard that is new to the work order is added to it, and stops work in progress."""
    call.require_status(work_order, "approved", "in_progress", "on_hold", to="request a permit")
    for other in call.find(Permit, work_order=work_order.number, hazard=hazard):
        if other.status != "closed":
            raise Conflict(f"{other.number} is for this hazard.", fix="Use it, or close it first.")
    call.save(work_order, hazards=sorted({*work_order.hazards, hazard}))
    number = f"PTW-{call.next_number('permit')}"
    return call.save(Permit(number=number, work_order=work_order.number, hazard=hazard, precautions=precautions))


@app.operation("POST /permits/{permit}/gas-tests")
def record_gas_test(
    call: Call, permit: Permit, oxygen_percent: Percent, lel_percent: Percent, h2s_ppm: NonNegativeQuantity
) -> Permit:
    """Record a test of the atmosphere. It passes with 19.5 to 23.5% oxygen, under 10% LEL and under 10 ppm of H2S.

    A failure suspends an active permit, which stops the work.
    """
    call.require_status(permit, "requested", "active", "suspended", to="record a gas test")
    test = GasTest(
        oxygen_percent=oxygen_percent,
        lel_percent=lel_percent,
        h2s_ppm=h2s_ppm,
        passed=_LEAST_OXYGEN <= oxygen_percent <= _MOST_OXYGEN and lel_percent < 10 and h2s_ppm < 10,
        tested_by=call.actor,
        tested_at=call.now,
    )
    call.save(permit, gas_tests=[*permit.gas_tests, test])
    if permit.status == "active" and not test.passed:
        suspend_permit(call, permit, "A gas test failed.")
    return permit


@app.operation("POST /permits/{permit}/issue")
def issue_permit(call: Call, permit: Permit, hours: Hours = 8) -> Permit:
    """Issue a requested permit, or revalidate a suspended one, as a permit issuer who is neither applicant nor crew.

    Hot work and confined space need a passed gas test from the last 2 hours. Hazardous energy needs locks, all
    verified. Hot work and a confined space entry under different work orders never share a location.
    """
    order, issuer = call.get(WorkOrder, permit.work_order), call.first(Technician, email=call.actor)
    if not (issuer and issuer.issues_permits) or call.actor in (permit.created_by, *order.crew):
        raise Forbidden("You may not issue this permit.", fix="Ask a permit issuer who is not part of this job.")
    call.require_status(order, "approved", "in_progress", "on_hold", to="issue a permit for it")
    if permit.hazard in _NEED_A_GAS_TEST or permit.gas_tests:
        last = permit.gas_tests[-1] if permit.gas_tests else None
        if not (last and last.passed and call.now - last.tested_at <= _GAS_TEST_LASTS):
            raise Conflict("The last gas test is missing, failed or too old.", fix="Use record_gas_test.")
    locks = locks_in_place(call, work_order=order.number)
    if permit.hazard == "hazardous_energy" and {lock.status for lock in locks} != {"verified"}:
        raise Conflict("The asset is not proved to be isolated.", fix="Use apply_lock, and verify_isolation on each.")
    _require_no_clash(call, permit, order)
    valid_until = call.now + timedelta(hours=min(hours, call.quirk(PERMIT_HOURS) or hours))
    return call.move(permit, "active", issued_by=call.actor, valid_until=valid_until, status_reason=None)


@app.operation("POST /permits/{permit}/suspend")
def suspend_permit(call: Call, permit: Permit, reason: Line) -> Permit:
    """Stop work under an active permit, which anyone may do. Its work order goes on hold."""
    return call.move(permit, "suspended", status_reason=reason)


@app.operation("POST /permits/{permit}/close")
def close_permit(call: Call, permit: Permit, site_condition: Line) -> Permit:
    """Hand a permit back, or withdraw the application, saying how the site was left. Work in progress goes on hold."""
    return call.move(permit, "closed", status_reason=site_condition)


@app.operation("POST /work_orders/{work_order}/isolations")
def apply_lock(call: Call, work_order: WorkOrder, point: Name, lock: Name) -> Isolation:
    """Lock out an energy source, such as a breaker or valve, with your numbered lock. The asset must be down."""
    call.require_status(work_order, *UNFINISHED, to="lock out for it")
    call.require_status(call.get(Asset, work_order.asset), "down", to="lock it out before start_outage")
    for other in locks_in_place(call):
        if other.lock.casefold() == lock.casefold():
            raise Invalid(f"The lock {lock} is on {other.point} of {other.asset}.", fix="Use another lock.")
    return call.save(Isolation(work_order=work_order.number, asset=work_order.asset, point=point, lock=lock))


@app.operation("POST /isolations/{isolation}/verify")
def verify_isolation(call: Call, isolation: Isolation) -> Isolation:
    """As a second technician, confirm that a locked-out point has zero energy."""
    if isolation.created_by == call.actor or not call.first(Technician, email=call.actor):
        raise Forbidden("It takes another technician to verify a lock.", fix="Ask one.")
    return call.move(isolation, "verified", verified_by=call.actor)


@app.operation("POST /isolations/{isolation}/remove")
def remove_lock(call: Call, isolation: Isolation) -> Isolation:
    """Take your own lock off, once the work order's issued permits are closed. Only an admin removes another's."""
    if isolation.created_by != call.actor:
        call.require_role("admin", "remove another person's lock")
    for permit in call.find(Permit, work_order=isolation.work_order):
        if permit.status in ("active", "suspended"):
            raise Conflict(f"{permit.number} relies on this lock.", fix="Use close_permit first.")
    return call.move(isolation, "removed", removed_by=call.actor)


def _require_no_clash(call: Call, permit: Permit, order: WorkOrder) -> None:
    location = call.get(Asset, order.asset).location
    for other in call.find(Permit, status="active"):
        clashes = {permit.hazard, other.hazard} == {"hot_work", "confined_space"} and other.work_order != order.number
        there = call.get(Asset, call.get(WorkOrder, other.work_order).asset).location
        if clashes and there == location and other.is_valid(call.now):
            raise Conflict(f"{other.number} allows {other.hazard} in {location}.", fix="Wait until it is closed.")
