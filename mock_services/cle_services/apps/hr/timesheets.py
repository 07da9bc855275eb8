"""The weekly hours of hourly staff."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.hr.records import FULL_TIME_HOURS, Employee, EmployeeNumber, MaybePayRun, app
from cle_services.kit import ZERO, Call, Day, Email, Invalid, Line, NonNegativeQuantity, Quantity, Record


@app.resource(
    "timesheets", unique=["employee", "week_start"], moves={"draft": ["submitted"], "submitted": ["approved", "draft"]}
)
class Timesheet(Record):
    """An hourly employee's week. Hours above 40 are overtime, at 1.5 times the rate. Only a draft is edited."""

    employee: EmployeeNumber
    week_start: Day = Field(description="A Monday.")
    hours: Annotated[list[Annotated[NonNegativeQuantity, Field(le=24)]], Field(min_length=7, max_length=7)] = Field(
        description="Monday to Sunday."
    )
    overtime_hours: Quantity = ZERO
    status: Literal["draft", "submitted", "approved"] = "draft"
    decided_by: Email | None = None
    note: Line | None = None
    pay_run: MaybePayRun = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and old.hours == self.hours:
            return
        call.require_status(self, "draft", to="change its hours")
        employee = call.get(Employee, self.employee)
        if employee.pay_basis != "hourly":
            raise Invalid(f"{employee.number} has a salary.", fix="Only hourly staff keep timesheets.")
        if weekday := self.week_start.weekday():
            raise Invalid("week_start is not a Monday.", fix=f"Use {self.week_start - timedelta(days=weekday)}.")
        employee.require_employed(*self.worked())
        self.overtime_hours = max(sum(self.hours) - FULL_TIME_HOURS, ZERO)

    def worked(self) -> dict[date, Decimal]:
        return {self.week_start + timedelta(days=place): hours for place, hours in enumerate(self.hours) if hours}


timesheets = app.offer(Timesheet).create("employee", "week_start", "hours").update("hours")
timesheets.list(filters=["employee", "status", "week_start", "overtime_hours", "pay_run"], sort=["id", "week_start"])


@app.operation("POST /timesheets/{timesheet}/submit")
def submit_timesheet(call: Call, timesheet: Timesheet) -> Timesheet:
    """Hand in a timesheet for approval. It may hold no hours on a day that is yet to come."""
    if ahead := [day for day in timesheet.worked() if day > call.now.date()]:
        raise Invalid(f"It has hours on {ahead[0]}, which is yet to come.", fix="Submit it once they are worked.")
    return call.move(timesheet, "submitted")


@app.operation("POST /timesheets/{timesheet}/approve")
def approve_timesheet(call: Call, timesheet: Timesheet) -> Timesheet:
    """Approve a timesheet, as the employee's manager or an admin. The first pay run after its last hours pays it."""
    call.get(Employee, timesheet.employee).require_approver(call, "timesheet")
    return call.move(timesheet, "approved", decided_by=call.actor)


@app.operation("POST /timesheets/{timesheet}/reject")
def reject_timesheet(call: Call, timesheet: Timesheet, reason: Line) -> Timesheet:
    """Send a submitted timesheet back to draft, as the employee's manager or an admin."""
    call.get(Employee, timesheet.employee).require_approver(call, "timesheet")
    return call.move(timesheet, "draft", decided_by=call.actor, note=reason)
