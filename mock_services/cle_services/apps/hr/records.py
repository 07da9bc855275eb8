"""The organization, its people and their pay, and the rules that hold whichever operation changes them."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Code,
    Conflict,
    Day,
    Email,
    Forbidden,
    Invalid,
    Line,
    Money,
    Month,
    Name,
    NonNegativeQuantity,
    PositiveMoney,
    PositiveQuantity,
    Record,
    Ref,
    add_months,
)

app = App("hr", "HR and payroll: hiring, employees, pay, leave, timesheets, benefits, reviews and monthly pay runs.")

Percent = Annotated[NonNegativeQuantity, Field(le=100)]
Year = Annotated[int, Field(ge=1900, le=2198)]
WeeklyHours = Annotated[PositiveQuantity, Field(le=60)]
PayBasis = Literal["salary", "hourly"]
EmployeeNumber = Annotated[str, Ref("employees")]
MaybePayRun = Annotated[str | None, Ref("pay_runs")]

FULL_TIME_HOURS = Decimal(40)


@app.resource("departments", key="code")
class Department(Record):
    code: Code
    name: Name


@app.resource("grades", key="code")
class Grade(Record):
    """A pay band, in yearly pay for a 40-hour week."""

    code: Code
    minimum: PositiveMoney
    maximum: PositiveMoney

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.minimum > self.maximum:
            raise Invalid("minimum is above maximum.", fix="Swap them.")

    def require_within(self, full_time_pay: Decimal) -> None:
        if not self.minimum <= full_time_pay <= self.maximum:
            raise Conflict(
                f"{full_time_pay:.2f} a year at full time is outside {self.code}: {self.minimum} to {self.maximum}.",
                fix="Keep to the band, or use another grade.",
            )


@app.resource("employees", key="number", unique=["email"], moves={"active": ["terminated"]})
class Employee(Record):
    """A person on the payroll, with a number such as E-12. `terminated` means that their last day is set."""

    number: str = ""
    name: Name
    email: Email
    title: Name
    department: Annotated[str, Ref("departments")]
    manager: Annotated[str | None, Ref("employees")] = None
    pay_basis: PayBasis = "salary"
    weekly_hours: WeeklyHours = FULL_TIME_HOURS
    retirement_percent: Percent = Field(default=ZERO, description="Saved from gross pay, before income tax.")
    address: Line | None = None
    emergency_contact: Line | None = None
    hire_date: Day
    last_day: Day | None = None
    leaving_reason: Literal["resigned", "retired", "dismissed", "redundant", "contract_ended"] | None = None
    status: Literal["active", "terminated"] = "active"

    def before_save(self, call: Call, old: Self | None) -> None:
        self.number = self.number or f"E-{call.next_number('employee')}"
        if self.manager and (old is None or old.manager != self.manager):
            call.require_status(call.get(Employee, self.manager), "active", to="make them a manager")
        above = self.manager
        while above:
            if above == self.number:
                raise Conflict(
                    f"{self.number} would report to themselves.", fix="Choose a manager who is not below them."
                )
            above = call.get(Employee, above).manager

    def is_employed(self, start: date, end: date | None = None) -> bool:
        """On that day, or on any day of that range."""
        return self.hire_date <= (end or start) and start <= (self.last_day or start)

    def require_employed(self, *days: date) -> None:
        for day in days:
            if not self.is_employed(day):
                span = f"from {self.hire_date}" + (f" to {self.last_day}" if self.last_day else " on")
                raise Invalid(f"{self.number} is not employed on {day}.", fix=f"Use days {span}.")

    def require_approver(self, call: Call, what: str) -> None:
        if call.actor == self.email:
            raise Forbidden(f"Nobody decides on their own {what}.", fix="Ask your manager.")
        if not self.manager or call.get(Employee, self.manager).email != call.actor:
            call.require_role("admin", f"decide on the {what} of someone who does not report to you")


@app.resource("pay_rates", parent="employee", moves={"proposed": ["approved", "rejected"]})
class PayRate(Record):
    """An employee's grade and pay from a day on: a yearly salary, or an hourly rate. Only approved ones count."""

    employee: EmployeeNumber
    effective_date: Day
    amount: PositiveMoney
    grade: Annotated[str, Ref("grades")]
    reason: Line
    new_title: Name | None = None
    status: Literal["proposed", "approved", "rejected"] = "proposed"
    decided_by: Email | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.status != "rejected":
            employee = call.get(Employee, self.employee)
            employee.require_employed(self.effective_date)
            require_unpaid(call, self.effective_date)
            call.get(Grade, self.grade).require_within(
                full_time_pay(self.amount, employee.pay_basis, employee.weekly_hours)
            )


@app.resource(
    "pay_runs", key="month", moves={"draft": ["calculated"], "calculated": ["approved"], "approved": ["paid", "draft"]}
)
class PayRun(Record):
    """A month's payroll. Runs follow month on month, and the next is created once the last is paid."""

    month: Month
    pay_date: Day
    status: Literal["draft", "calculated", "approved", "paid"] = "draft"
    gross: Money = ZERO
    net: Money = ZERO
    calculated_by: Email | None = None
    approved_by: Email | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None and (runs := call.find(PayRun)):
            call.require_status(runs[-1], "paid", to="start another")
            if self.month != (following := f"{add_months(month_span(runs[-1].month)[0], 1):%Y-%m}"):
                raise Conflict(f"The last run was for {runs[-1].month}.", fix=f"Create the one for {following}.")
        if self.pay_date < month_span(self.month)[0]:
            raise Invalid("pay_date is before the month.", fix="Give a day in the month or after it.")


def full_time_pay(amount: Decimal, basis: PayBasis, weekly_hours: Decimal) -> Decimal:
    return amount * FULL_TIME_HOURS * 52 if basis == "hourly" else amount * FULL_TIME_HOURS / weekly_hours


def pay_history(call: Call, employee: Employee) -> list[PayRate]:
    return sorted(call.find(PayRate, employee=employee.number, status="approved"), key=lambda rate: rate.effective_date)


def rate_on(history: list[PayRate], day: date) -> PayRate:
    """Hiring gives everyone a first rate, which also stands for the days before."""
    return next((rate for rate in reversed(history) if rate.effective_date <= day), history[0])


def daily_pay(employee: Employee, rate: PayRate) -> Decimal:
    return rate.amount * employee.weekly_hours / 5 if employee.pay_basis == "hourly" else rate.amount / 260


def require_unpaid(call: Call, day: date) -> None:
    for run in reversed(call.find(PayRun)):
        if run.status in ("approved", "paid") and run.month >= f"{day:%Y-%m}":
            raise Conflict(
                f"The payroll is {run.status} through {run.month}, so {day} cannot change.",
                fix="Use a later day, and settle the difference with create_adjustment.",
                code="payroll_closed",
            )


def month_span(month: str) -> tuple[date, date]:
    first = date.fromisoformat(f"{month}-01")
    return first, add_months(first, 1) - timedelta(days=1)


def weekdays(start: date, end: date) -> Iterator[date]:
    return (day for day in map(date.fromordinal, range(start.toordinal(), end.toordinal() + 1)) if day.weekday() < 5)
