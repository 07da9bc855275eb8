"""Time off: requests, and balances kept as a ledger of days."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt

from cle_services.apps.hr.records import Employee, EmployeeNumber, Year, app, month_span, require_unpaid, weekdays
from cle_services.kit import (
    ZERO,
    Call,
    Code,
    Conflict,
    Day,
    Email,
    Invalid,
    Line,
    Month,
    Name,
    NonNegativeQuantity,
    Quantity,
    Record,
    Ref,
    Shape,
    round_quantity,
)

NOTICE_DAYS = app.quirk("leave_notice_days", PositiveInt, "how many days ahead leave with a balance must be requested")

LONGEST_REQUEST_DAYS = 366

Days = Annotated[NonNegativeQuantity, Field(le=366)]
TypeCode = Annotated[str, Ref("leave_types")]


@app.resource("holidays", unique=["date"])
class Holiday(Record):
    """A public holiday. It uses no leave."""

    date: Day
    name: Name


@app.resource("leave_types", key="code")
class LeaveType(Record):
    """A kind of time off. Unpaid leave is taken off a salary."""

    code: Code
    name: Name
    paid: bool = True
    days_per_year: Days | None = Field(default=None, description="Accrued by the month. Null if it has no balance.")
    carry_over_days: Days = ZERO
    paid_out: bool = Field(default=False, description="Whether a leaver is paid for what is unused.")


@app.resource("leave_entries")
class LeaveEntry(Record):
    """A change to a leave balance, which is the sum of its entries."""

    employee: EmployeeNumber
    leave_type: TypeCode
    kind: Literal["accrual", "taken", "returned", "adjustment", "expiry", "payout"]
    date: Day
    days: Quantity
    note: Line | None = None


@app.resource("leave_requests", moves={"pending": ["approved", "rejected", "cancelled"], "approved": ["cancelled"]})
class LeaveRequest(Record):
    """Whole days off, from start to end. Weekends and holidays do not count."""

    employee: EmployeeNumber
    leave_type: TypeCode
    start: Day
    end: Day
    days: list[Day] = Field(default=[], description="The working days that it covers.")
    status: Literal["pending", "approved", "rejected", "cancelled"] = "pending"
    decided_by: Email | None = None
    note: Line | None = None

    def after_save(self, call: Call, old: Self | None) -> None:
        before, after = (set(r.days) if r and r.status == "approved" else set() for r in (old, self))
        if changed := before ^ after:
            kind = call.get(LeaveType, self.leave_type)
            # Paid leave leaves a salary as it is, so it may be recorded late.
            if not kind.paid or call.get(Employee, self.employee).pay_basis == "hourly":
                require_unpaid(call, min(changed))
            if kind.days_per_year is not None:
                days = Decimal(len(before) - len(after))
                entry = LeaveEntry(
                    employee=self.employee,
                    leave_type=kind.code,
                    kind="taken" if days < 0 else "returned",
                    date=self.start,
                    days=days,
                )
                call.save(entry, note=f"Request {self.id}")


app.offer(Holiday).list(filters=["date"], sort=["date"]).create("date", "name", role="admin")
app.offer(LeaveType).list().create("code", "name", "paid", "days_per_year", "carry_over_days", "paid_out", role="admin")
app.offer(LeaveEntry).list(filters=["employee", "leave_type", "kind", "date"])
app.offer(LeaveRequest).list(filters=["employee", "leave_type", "status", "start", "end"], sort=["id", "start"])


def types_with_balance(call: Call) -> list[LeaveType]:
    return [kind for kind in call.find(LeaveType) if kind.days_per_year is not None]


def balance(call: Call, employee: str, leave_type: str, until: date = date.max) -> Decimal:
    return sum(
        (e.days for e in call.find(LeaveEntry, employee=employee, leave_type=leave_type) if e.date <= until), ZERO
    )


def _live_requests(call: Call, employee: Employee) -> list[LeaveRequest]:
    return [r for r in call.find(LeaveRequest, employee=employee.number) if r.status in ("pending", "approved")]


def end_leave_with_employment(call: Call, employee: Employee, last_day: date) -> None:
    for request in _live_requests(call, employee):
        if request.start > last_day:
            call.move(request, "cancelled", note="After the last day.")
        elif request.end > last_day:
            call.save(request, end=last_day, days=[day for day in request.days if day <= last_day])


class Balance(Shape):
    leave_type: str
    balance: Quantity = Field(description="In days, after all approved leave, past and future.")
    pending: int
    available: Quantity


@app.operation("GET /employees/{employee}/leave-balances")
def report_leave_balances(call: Call, employee: Employee) -> list[Balance]:
    """Report an employee's days of each type of leave: the balance, the days in pending requests, and what is left."""
    rows = []
    for kind in types_with_balance(call):
        days = balance(call, employee.number, kind.code)
        pending = sum(
            len(r.days)
            for r in call.find(LeaveRequest, employee=employee.number, leave_type=kind.code, status="pending")
        )
        rows.append(Balance(leave_type=kind.code, balance=days, pending=pending, available=days - pending))
    return rows


@app.operation("POST /leave-requests")
def request_leave(
    call: Call, employee: Employee, leave_type: LeaveType, start: Day, end: Day, note: Line | None = None
) -> LeaveRequest:
    """Request time off for an employee, from start to end. It must fit their balance and overlap no other request."""
    if not 0 <= (end - start).days < LONGEST_REQUEST_DAYS:
        raise Invalid("A request covers one day to one year.", fix="Give an end within a year from start.")
    employee.require_employed(start, end)
    holidays = {holiday.date for holiday in call.find(Holiday)}
    if not (days := [day for day in weekdays(start, end) if day not in holidays]):
        raise Invalid("These are all weekend days or holidays.", fix="No leave is needed.")
    for other in _live_requests(call, employee):
        if other.start <= end and start <= other.end:
            raise Conflict(
                f"Request {other.id} covers {other.start} to {other.end}.", fix="Cancel it, or choose other days."
            )
    for row in report_leave_balances(call, employee):
        if row.leave_type == leave_type.code:
            if len(days) > row.available:
                raise Conflict(
                    f"That takes {len(days)} days, and {row.available} are available.",
                    fix="Request fewer, or another type.",
                )
            if (notice := call.quirk(NOTICE_DAYS)) and (start - call.now.date()).days < notice:
                raise Conflict(f"Such leave needs {notice} days' notice.", fix="Start it later.", code="policy")
    return call.save(
        LeaveRequest(employee=employee.number, leave_type=leave_type.code, start=start, end=end, days=days, note=note)
    )


@app.operation("POST /leave-requests/{leave_request}/approve")
def approve_leave(call: Call, leave_request: LeaveRequest) -> LeaveRequest:
    """Approve a request for time off, as the employee's manager or an admin. Its days come off the balance."""
    call.get(Employee, leave_request.employee).require_approver(call, "leave")
    call.move(leave_request, "approved", decided_by=call.actor)
    if balance(call, leave_request.employee, leave_request.leave_type) < 0:
        raise Conflict("The balance no longer covers this request.", fix="Reject it, or use adjust_leave_balance.")
    return leave_request


@app.operation("POST /leave-requests/{leave_request}/reject")
def reject_leave(call: Call, leave_request: LeaveRequest, reason: Line) -> LeaveRequest:
    """Turn down a request for time off, as the employee's manager or an admin."""
    call.get(Employee, leave_request.employee).require_approver(call, "leave")
    return call.move(leave_request, "rejected", decided_by=call.actor, note=reason)


@app.operation("POST /leave-requests/{leave_request}/cancel")
def cancel_leave(call: Call, leave_request: LeaveRequest) -> LeaveRequest:
    """Cancel time off and give its days back. Once approved leave has begun, only the manager or an admin may."""
    if leave_request.status == "approved" and leave_request.start <= call.now.date():
        call.get(Employee, leave_request.employee).require_approver(call, "past leave")
    return call.move(leave_request, "cancelled")


@app.operation("POST /employees/{employee}/leave-adjustments")
def adjust_leave_balance(
    call: Call,
    employee: Employee,
    leave_type: LeaveType,
    days: Annotated[Quantity, Field(ge=-366, le=366)],
    reason: Line,
) -> LeaveEntry:
    """Add days to a leave balance or, if negative, take them off, as for an opening balance or a correction."""
    if leave_type.days_per_year is None:
        raise Invalid(f"{leave_type.code} has no balance.", fix="Name a type with days_per_year.")
    return call.save(
        LeaveEntry(
            employee=employee.number,
            leave_type=leave_type.code,
            kind="adjustment",
            date=call.now.date(),
            days=days,
            note=reason,
        )
    )


@app.operation("POST /leave/accrue")
def accrue_leave(call: Call, month: Month) -> list[LeaveEntry]:
    """Credit everyone a twelfth of each yearly allowance for a month that has begun, pro rata for joiners and leavers.

    Running it again adds nothing.
    """
    first, last = month_span(month)
    if first > call.now.date():
        raise Conflict(f"{month} has not begun.", fix="Accrue it once it has.")
    working, entries = list(weekdays(first, last)), []
    for employee in call.find(Employee):
        share = Decimal(sum(map(employee.is_employed, working))) / len(working)
        for kind in types_with_balance(call):
            entry = LeaveEntry(employee=employee.number, leave_type=kind.code, kind="accrual", date=last, days=ZERO)
            days = round_quantity((kind.days_per_year or ZERO) / 12 * share, 2)
            if days and not call.count(
                LeaveEntry, employee=employee.number, leave_type=kind.code, kind="accrual", date=last
            ):
                entries.append(call.save(entry, days=days))
    return entries


@app.operation("POST /leave/carry-over", role="admin")
def carry_over_leave(call: Call, year: Year) -> list[LeaveEntry]:
    """End a past leave year: what each balance held on 31 December above its type's carry_over_days expires."""
    last = date(year, 12, 31)
    if last >= call.now.date():
        raise Conflict(f"{year} is not over.", fix="Run this in the new year.")
    return [
        call.save(LeaveEntry(employee=employee.number, leave_type=kind.code, kind="expiry", date=last, days=-excess))
        for employee in call.find(Employee)
        for kind in types_with_balance(call)
        if employee.is_employed(last)
        and (excess := balance(call, employee.number, kind.code, last) - kind.carry_over_days) > 0
    ]
