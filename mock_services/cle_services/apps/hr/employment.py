"""From hiring, through changes of job and pay, to leaving."""

from datetime import date, timedelta
from typing import Literal

from cle_services.apps.hr.benefits import Enrolment
from cle_services.apps.hr.leave import end_leave_with_employment
from cle_services.apps.hr.records import (
    FULL_TIME_HOURS,
    Department,
    Employee,
    EmployeeNumber,
    Grade,
    PayBasis,
    PayRate,
    Percent,
    WeeklyHours,
    app,
    pay_history,
    rate_on,
    require_unpaid,
)
from cle_services.kit import (
    Call,
    Conflict,
    Day,
    Download,
    Email,
    File,
    Forbidden,
    Line,
    Name,
    PositiveMoney,
    Record,
    Upload,
)

RAISE_LIMIT = app.quirk("raise_limit", Percent, "the largest raise in percent that may be proposed within one grade")

# Each task, and its due date in days from the first or the last day.
_CHECKLISTS = {
    "onboarding": {
        "Signed contract on file": -1,
        "Accounts and equipment ready": 0,
        "Right to work checked": 3,
        "Tax and bank forms in": 5,
    },
    "offboarding": {"Work handed over": -1, "Access revoked": 0, "Equipment returned": 0},
}


@app.resource("tasks", moves={"open": ["done"]})
class Task(Record):
    """An item on an employee's checklist. Hiring and terminating create the usual ones."""

    employee: EmployeeNumber
    checklist: Literal["onboarding", "offboarding"]
    title: Line
    due_date: Day
    status: Literal["open", "done"] = "open"
    done_by: Email | None = None


@app.resource("documents", parent="employee")
class Document(File):
    """A paper in an employee's file. One that expires, such as a work permit, shows in report_key_dates."""

    employee: EmployeeNumber
    expires_on: Day | None = None


app.offer(Department).list().create("code", "name", role="admin")
app.offer(Grade).list(sort=["minimum"]).create("code", "minimum", "maximum", role="admin").update(
    "minimum", "maximum", role="admin"
)
app.offer(Employee).get().update("name", "address", "emergency_contact", "retirement_percent").list(
    filters=["status", "department", "manager", "pay_basis", "email", "hire_date"],
    search=["name", "email", "title"],
    sort=["id", "name", "hire_date"],
)
app.offer(PayRate).list(filters=["status"], sort=["effective_date"])
app.offer(Task).list(filters=["employee", "checklist", "status", "due_date"], sort=["due_date"]).create(
    "employee", "checklist", "title", "due_date"
)
app.offer(Document).list(filters=["expires_on"])


def _start_checklist(
    call: Call, employee: Employee, checklist: Literal["onboarding", "offboarding"], day: date
) -> None:
    for title, days in _CHECKLISTS[checklist].items():
        call.save(Task(employee=employee.number, checklist=checklist, title=title, due_date=day + timedelta(days=days)))


@app.operation("POST /employees")
def hire_employee(
    call: Call,
    name: Name,
    email: Email,
    title: Name,
    department: Department,
    grade: Grade,
    pay: PositiveMoney,
    hire_date: Day,
    manager: Employee | None = None,
    pay_basis: PayBasis = "salary",
    weekly_hours: WeeklyHours = FULL_TIME_HOURS,
) -> Employee:
    """Put a person on the payroll, and start their onboarding checklist.

    `pay` is the yearly salary for their hours, or the hourly rate. At full time it must lie in the grade's band.
    """
    employee = Employee(name=name, email=email, title=title, department=department.code, hire_date=hire_date)
    call.save(employee, manager=manager.number if manager else None, pay_basis=pay_basis, weekly_hours=weekly_hours)
    first = PayRate(employee=employee.number, effective_date=hire_date, amount=pay, grade=grade.code, reason="Hired")
    call.save(first, status="approved", decided_by=call.actor)
    _start_checklist(call, employee, "onboarding", hire_date)
    return employee


@app.operation("POST /employees/{employee}/transfer")
def transfer_employee(
    call: Call,
    employee: Employee,
    department: Department | None = None,
    manager: Employee | None = None,
    title: Name | None = None,
) -> Employee:
    """Give an employee another department, manager or job title, from now. Their pay stays."""
    call.require_status(employee, "active", to="transfer them")
    return call.save(
        employee,
        department=department.code if department else employee.department,
        manager=manager.number if manager else employee.manager,
        title=title or employee.title,
    )


@app.operation("POST /employees/{employee}/pay-rates")
def propose_pay_change(
    call: Call,
    employee: Employee,
    amount: PositiveMoney,
    effective_date: Day,
    reason: Line,
    grade: Grade | None = None,
    new_title: Name | None = None,
) -> PayRate:
    """Propose a raise or, with a new grade and title, a promotion. It must fit the band, and needs approval."""
    if other := call.first(PayRate, employee=employee.number, status="proposed"):
        raise Conflict(f"Pay rate {other.id} is proposed already.", fix="Have it approved or rejected first.")
    present = rate_on(pay_history(call, employee), effective_date)
    code, limit = grade.code if grade else present.grade, call.quirk(RAISE_LIMIT)
    if limit is not None and code == present.grade and amount > present.amount * (1 + limit / 100):
        raise Conflict(
            f"A raise within a grade is at most {limit}%.", fix="Propose less, or a promotion.", code="policy"
        )
    return call.save(
        PayRate(
            employee=employee.number,
            effective_date=effective_date,
            amount=amount,
            grade=code,
            reason=reason,
            new_title=new_title,
        )
    )


@app.operation("POST /pay-rates/{pay_rate}/approve", role="admin")
def approve_pay_change(call: Call, pay_rate: PayRate) -> PayRate:
    """Approve a pay change that is neither the caller's proposal nor their own pay. A new title applies at once."""
    employee = call.get(Employee, pay_rate.employee)
    if call.actor in (pay_rate.created_by, employee.email):
        raise Forbidden("You cannot approve your own proposal or your own pay.", fix="Ask another admin.")
    call.save(employee, title=pay_rate.new_title or employee.title)
    return call.move(pay_rate, "approved", decided_by=call.actor)


@app.operation("POST /pay-rates/{pay_rate}/reject")
def reject_pay_change(call: Call, pay_rate: PayRate) -> PayRate:
    """Turn down a proposed pay change, as an admin or as the person who proposed it."""
    if call.actor != pay_rate.created_by:
        call.require_role("admin", "reject another person's proposal")
    return call.move(pay_rate, "rejected", decided_by=call.actor)


@app.operation("POST /employees/{employee}/terminate")
def terminate_employee(
    call: Call,
    employee: Employee,
    last_day: Day,
    reason: Literal["resigned", "retired", "dismissed", "redundant", "contract_ended"],
    new_manager: Employee | None = None,
) -> Employee:
    """Set an employee's last day, and start their offboarding checklist. Their direct reports need a `new_manager`.

    Later leave is cancelled, benefits end with that month, and that month's payslip pays out their unused leave.
    """
    employee.require_employed(last_day)
    require_unpaid(call, last_day)
    call.move(employee, "terminated", last_day=last_day, leaving_reason=reason)
    for report in call.find(Employee, manager=employee.number, status="active"):
        if new_manager is None:
            raise Conflict(f"{report.number} reports to {employee.number}.", fix="Pass new_manager.")
        call.save(report, manager=employee.manager if report.id == new_manager.id else new_manager.number)
    end_leave_with_employment(call, employee, last_day)
    for enrolment in call.find(Enrolment, employee=employee.number):
        call.save(enrolment, last_month=min(enrolment.last_month or "9999", f"{last_day:%Y-%m}"))
    _start_checklist(call, employee, "offboarding", last_day)
    return employee


@app.operation("POST /tasks/{task}/complete")
def complete_task(call: Call, task: Task) -> Task:
    """Tick off an onboarding or offboarding task."""
    return call.move(task, "done", done_by=call.actor)


@app.operation("POST /employees/{employee}/documents")
def upload_document(call: Call, employee: Employee, file: Upload, expires_on: Day | None = None) -> Document:
    """Put a paper in an employee's file, such as a contract, a certificate or a work permit."""
    return call.save(Document(employee=employee.number, expires_on=expires_on, **file.file_fields()))


@app.operation("GET /documents/{document}/content")
def download_document(call: Call, document: Document) -> Download:
    """Read the content of a paper in an employee's file."""
    return document.download()
