"""Reports on the workforce. They group people by their present department."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from cle_services.apps.hr.employment import Document
from cle_services.apps.hr.leave import LeaveRequest, LeaveType, balance
from cle_services.apps.hr.records import (
    FULL_TIME_HOURS,
    Employee,
    Grade,
    app,
    daily_pay,
    full_time_pay,
    pay_history,
    rate_on,
)
from cle_services.kit import (
    ZERO,
    Call,
    Day,
    Invalid,
    Money,
    Quantity,
    Shape,
    add_months,
    group_by,
    round_money,
    round_quantity,
)

PROBATION_MONTHS = 3


def _staff(call: Call, day: Day) -> list[Employee]:
    return [employee for employee in call.find(Employee) if employee.is_employed(day)]


class Headcount(Shape):
    department: str
    people: int
    full_time_equivalents: Quantity


@app.operation("GET /reports/headcount")
def report_headcount(call: Call, as_of: Day) -> list[Headcount]:
    """Report the people and full-time equivalents employed on a day, by their present department."""
    return [
        Headcount(
            department=code,
            people=len(staff),
            full_time_equivalents=round_quantity(sum(e.weekly_hours for e in staff) / FULL_TIME_HOURS, 2),
        )
        for code, staff in group_by(_staff(call, as_of), lambda employee: employee.department).items()
    ]


class Turnover(Shape):
    joiners: int
    leavers: dict[str, int] = Field(description="By reason.")
    turnover_percent: Quantity | None = Field(description="Leavers over the mean of the headcounts at start and end.")


@app.operation("GET /reports/turnover")
def report_turnover(call: Call, start: Day, end: Day) -> Turnover:
    """Report the joiners, the leavers and the staff turnover from start to end, both included."""
    if end < start:
        raise Invalid("end is before start.", fix="Swap them.")
    everyone, mean = call.find(Employee), Decimal(len(_staff(call, start)) + len(_staff(call, end))) / 2
    leavers = Counter(str(e.leaving_reason) for e in everyone if e.last_day and start <= e.last_day <= end)
    return Turnover(
        joiners=sum(start <= employee.hire_date <= end for employee in everyone),
        leavers=leavers,
        turnover_percent=round_quantity(100 * leavers.total() / mean, 1) if mean else None,
    )


class Seat(Shape):
    employee: str
    name: str
    title: str
    depth: int = Field(description="0 for someone who reports to nobody.")
    direct_reports: int


@app.operation("GET /reports/org-chart")
def report_org_chart(call: Call) -> list[Seat]:
    """Report the active employees as an org chart, in which each manager is followed by all who are under them."""
    teams = group_by(call.find(Employee, status="active"), lambda employee: employee.manager)
    seats, waiting = [], [(0, employee) for employee in reversed(teams.get(None, []))]
    while waiting:
        depth, employee = waiting.pop()
        team = teams.get(employee.number, [])
        seats.append(
            Seat(
                employee=employee.number,
                name=employee.name,
                title=employee.title,
                depth=depth,
                direct_reports=len(team),
            )
        )
        waiting += [(depth + 1, member) for member in reversed(team)]
    return seats


class BandPosition(Shape):
    employee: str
    grade: str
    full_time_pay: Money
    compa_ratio: Quantity = Field(description="The pay over the midpoint of the band.")
    in_band: bool


@app.operation("GET /reports/pay-bands")
def report_pay_bands(call: Call) -> list[BandPosition]:
    """Report where each employee's present pay lies in their grade's band, lowest compa-ratio first."""
    rows = []
    for employee in _staff(call, call.now.date()):
        rate = rate_on(pay_history(call, employee), call.now.date())
        grade, pay = call.get(Grade, rate.grade), full_time_pay(rate.amount, employee.pay_basis, employee.weekly_hours)
        ratio, fits = (
            round_quantity(2 * pay / (grade.minimum + grade.maximum), 2),
            grade.minimum <= pay <= grade.maximum,
        )
        rows.append(
            BandPosition(
                employee=employee.number,
                grade=grade.code,
                full_time_pay=round_money(pay),
                compa_ratio=ratio,
                in_band=fits,
            )
        )
    return sorted(rows, key=lambda row: row.compa_ratio)


@app.operation("GET /reports/absences")
def report_absences(call: Call, start: Day, end: Day) -> dict[str, list[str]]:
    """Report who is out: each day from start to end on which someone has approved leave, with their numbers."""
    out = sorted(
        (day, r.employee) for r in call.find(LeaveRequest, status="approved") for day in r.days if start <= day <= end
    )
    return {str(day): [number for _, number in pairs] for day, pairs in group_by(out, lambda pair: pair[0]).items()}


class Liability(Shape):
    by_employee: dict[str, Money]
    total: Money


@app.operation("GET /reports/leave-liability")
def report_leave_liability(call: Call, as_of: Day) -> Liability:
    """Report the worth on a day of the unused leave that leavers would be paid for. A salary's day is 1/260 of it."""
    kinds, worth = call.find(LeaveType, paid_out=True), {}
    for employee in _staff(call, as_of):
        if days := sum(max(balance(call, employee.number, kind.code, as_of), ZERO) for kind in kinds):
            worth[employee.number] = round_money(
                days * daily_pay(employee, rate_on(pay_history(call, employee), as_of))
            )
    return Liability(by_employee=worth, total=sum(worth.values(), ZERO))


class KeyDate(Shape):
    date: Day
    employee: str
    event: str


@app.operation("GET /reports/key-dates")
def report_key_dates(call: Call, days: Annotated[int, Field(ge=0, le=365)] = 30) -> list[KeyDate]:
    """Report coming first days, ends of the three-month probation, last days, and expiries of staff documents."""
    today, rows = call.now.date(), []
    for employee in call.find(Employee):
        events = [
            (employee.hire_date, "first day"),
            (add_months(employee.hire_date, PROBATION_MONTHS), "probation ends"),
            (employee.last_day, "last day"),
            *(
                (paper.expires_on, f"{paper.filename} expires")
                for paper in call.find(Document, employee=employee.number)
            ),
        ]
        for day, event in events:
            if day and today <= day <= today + timedelta(days=days) and employee.is_employed(day):
                rows.append(KeyDate(date=day, employee=employee.number, event=event))
    return sorted(rows, key=lambda row: row.date)
