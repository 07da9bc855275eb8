"""Benefit plans, which are joined and left only in an enrolment window."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.hr.records import Employee, EmployeeNumber, app, require_unpaid
from cle_services.kit import Call, Code, Conflict, Day, Month, Name, NonNegativeMoney, Record, Ref, Shape, add_months

WINDOW_DAYS = 30
OPEN_ENROLMENT_MONTH = 11


@app.resource("plans", key="code")
class Plan(Record):
    """A benefit, such as health insurance, with its monthly costs. An employee holds one plan of a kind at a time."""

    code: Code
    name: Name
    kind: Literal["health", "dental", "life", "commuter"]
    employee_cost: NonNegativeMoney
    employer_cost: NonNegativeMoney
    pre_tax: bool = Field(default=True, description="Whether the employee's cost comes off pay before income tax.")


@app.resource("enrolments")
class Enrolment(Record):
    """An employee's cover under a plan, in whole months."""

    employee: EmployeeNumber
    plan: Annotated[str, Ref("plans")]
    first_month: Month
    last_month: Month | None = None
    basis: str

    def covers(self, month: str) -> bool:
        return self.first_month <= month <= (self.last_month or month)


plans = app.offer(Plan).list(filters=["kind"]).update("employee_cost", "employer_cost", role="admin")
plans.create("code", "name", "kind", "employee_cost", "employer_cost", "pre_tax", role="admin")
app.offer(Enrolment).list(filters=["employee", "plan", "last_month"])


class LifeEvent(Shape):
    kind: Literal["marriage", "divorce", "birth", "adoption", "other_cover_changed"]
    date: Day


def _window(call: Call, employee: Employee, event: LifeEvent | None) -> tuple[str, date]:
    """Why a change is allowed, and the first of the month from which it holds."""
    call.require_status(employee, "active", to="change their benefits")
    today = call.now.date()
    if (today - employee.hire_date).days <= WINDOW_DAYS:
        return "new_hire", add_months(max(today, employee.hire_date).replace(day=1), 1)
    if event and 0 <= (today - event.date).days <= WINDOW_DAYS:
        return event.kind, add_months(today.replace(day=1), 1)
    if today.month == OPEN_ENROLMENT_MONTH:
        return "open_enrolment", date(today.year + 1, 1, 1)
    raise Conflict(
        f"{employee.number} has no enrolment window open.",
        fix=f"Benefits change within {WINDOW_DAYS} days of hiring or of a life_event, or in November.",
    )


def _end_before(call: Call, enrolment: Enrolment, start: date) -> Enrolment:
    require_unpaid(call, start)
    return call.save(enrolment, last_month=f"{add_months(start, -1):%Y-%m}")


@app.operation("POST /employees/{employee}/enrolments")
def enrol_in_plan(call: Call, employee: Employee, plan: Plan, life_event: LifeEvent | None = None) -> Enrolment:
    """Enrol an employee in a benefit plan, in place of any other of its kind.

    Within 30 days of hiring or of a life event, cover starts next month. In November it starts in January.
    """
    basis, start = _window(call, employee, life_event)
    require_unpaid(call, start)
    for held in call.find(Enrolment, employee=employee.number, last_month=None):
        if held.plan == plan.code:
            raise Conflict(
                f"{employee.number} has {plan.code} already.", fix="Nothing needs doing.", code="already_exists"
            )
        if call.get(Plan, held.plan).kind == plan.kind:
            _end_before(call, held, start)
    return call.save(Enrolment(employee=employee.number, plan=plan.code, first_month=f"{start:%Y-%m}", basis=basis))


@app.operation("POST /enrolments/{enrolment}/end")
def end_enrolment(call: Call, enrolment: Enrolment, life_event: LifeEvent | None = None) -> Enrolment:
    """Drop an employee's benefit plan. It needs an enrolment window, as joining does."""
    if enrolment.last_month:
        raise Conflict(f"It ends with {enrolment.last_month} already.", fix="Nothing needs doing.")
    return _end_before(call, enrolment, _window(call, call.get(Employee, enrolment.employee), life_event)[1])
