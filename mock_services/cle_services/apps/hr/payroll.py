"""A month's pay run: calculated by one person, approved by another, and then paid."""

from pydantic import Field

from cle_services.apps.hr.leave import LeaveEntry
from cle_services.apps.hr.payslips import Adjustment, Amounts, Payslip, TaxTable, add_up, work_out_payslip
from cle_services.apps.hr.records import Employee, PayRun, Year, app
from cle_services.apps.hr.timesheets import Timesheet
from cle_services.kit import ZERO, Call, Conflict, Forbidden, Money, Record, Shape, group_by

app.offer(TaxTable).list().create("year", "brackets", "social_percent", "social_cap", role="admin")
adjustments = app.offer(Adjustment).list(filters=["employee", "month", "kind", "pay_run"], search=["description"])
adjustments.create("employee", "month", "kind", "amount", "description").delete()
app.offer(PayRun).list(filters=["status"]).create("month", "pay_date")
app.offer(Payslip).list(filters=["pay_run", "employee", "department", "gross"], sort=["id", "gross"])


def _work_out(call: Call, run: PayRun) -> list[Payslip]:
    table = call.first(TaxTable, year=int(run.month[:4]))
    if table is None:
        raise Conflict(f"There is no tax table for {run.month[:4]}.", fix="Have an admin call create_tax_table.")
    return [slip for employee in call.find(Employee) if (slip := work_out_payslip(call, employee, run.month, table))]


def _mark_inputs(call: Call, slips: list[Payslip], month: str | None) -> None:
    """So that no later run pays them again."""
    for slip in slips:
        for key in slip.timesheets:
            call.save(call.get(Timesheet, key), pay_run=month)
        for key in slip.adjustments:
            call.save(call.get(Adjustment, key), pay_run=month)


@app.operation("POST /pay-runs/{pay_run}/calculate")
def calculate_pay_run(call: Call, pay_run: PayRun) -> PayRun:
    """Work out, or work out again, every payslip of a month that is not yet approved.

    Salaries are prorated by weekdays for joiners, leavers, raises and unpaid leave. Approved timesheets, adjustments,
    benefits and taxes are taken in.
    """
    call.require_status(pay_run, "draft", "calculated", to="calculate it")
    for slip in call.find(Payslip, pay_run=pay_run.month):
        call.delete(slip)
    total = add_up([call.save(slip) for slip in _work_out(call, pay_run)])
    return call.save(pay_run, status="calculated", gross=total.gross, net=total.net, calculated_by=call.actor)


@app.operation("POST /pay-runs/{pay_run}/approve")
def approve_pay_run(call: Call, pay_run: PayRun) -> PayRun:
    """Approve a pay run that someone else calculated, which freezes the month. It is refused if it is out of date."""
    call.require_status(pay_run, "calculated", to="approve it")
    if call.actor == pay_run.calculated_by:
        raise Forbidden("You calculated this run, so a second person must approve it.", fix="Ask a colleague.")
    slips = call.find(Payslip, pay_run=pay_run.month)
    stored, fresh = (
        {s.employee: s.model_dump(exclude=set(Record.model_fields)) for s in each}
        for each in (slips, _work_out(call, pay_run))
    )
    if changed := sorted(number for number in stored | fresh if stored.get(number) != fresh.get(number)):
        raise Conflict(f"The pay of {', '.join(changed)} has changed since the calculation.", fix="Calculate it again.")
    _mark_inputs(call, slips, pay_run.month)
    return call.move(pay_run, "approved", approved_by=call.actor)


@app.operation("POST /pay-runs/{pay_run}/reopen", role="admin")
def reopen_pay_run(call: Call, pay_run: PayRun) -> PayRun:
    """Take an approved but unpaid pay run back to draft, so that it can be corrected."""
    call.move(pay_run, "draft", approved_by=None, calculated_by=None, gross=0, net=0)
    slips = call.find(Payslip, pay_run=pay_run.month)
    _mark_inputs(call, slips, None)
    for slip in slips:
        call.delete(slip)
    return pay_run


@app.operation("POST /pay-runs/{pay_run}/pay")
def disburse_pay_run(call: Call, pay_run: PayRun) -> PayRun:
    """Record that an approved pay run has been paid out. It is then final."""
    call.move(pay_run, "paid")
    for slip in call.find(Payslip, pay_run=pay_run.month):
        for code, days in slip.leave_paid_out.items():
            call.save(
                LeaveEntry(employee=slip.employee, leave_type=code, kind="payout", date=pay_run.pay_date, days=-days)
            )
    return pay_run


class Register(Shape):
    departments: dict[str, Amounts]
    total: Amounts
    owed_to_tax_office: Money = Field(description="Income tax, and the social tax of both employees and employer.")
    employer_cost: Money


@app.operation("GET /pay-runs/{pay_run}/register")
def report_payroll_register(call: Call, pay_run: PayRun) -> Register:
    """Report a pay run's totals by department, the tax to remit and the employer's whole cost, as for its journal."""
    slips = call.find(Payslip, pay_run=pay_run.month)
    total = add_up(slips)
    return Register(
        departments={code: add_up(some) for code, some in group_by(slips, lambda slip: slip.department).items()},
        total=total,
        owed_to_tax_office=total.income_tax + 2 * total.social_tax,
        employer_cost=total.gross + total.reimbursed + total.social_tax + total.employer_benefits,
    )


class Difference(Shape):
    employee: str
    gross_change: Money
    net_change: Money


@app.operation("GET /pay-runs/{pay_run}/variance")
def compare_pay_runs(call: Call, pay_run: PayRun) -> list[Difference]:
    """Report whose gross or net pay in a run differs from the run before, with joiners and leavers."""
    previous = max((run.month for run in call.find(PayRun) if run.month < pay_run.month), default=None)
    rows = []
    for employee in call.find(Employee):
        now, before = (
            add_up(call.find(Payslip, employee=employee.number, pay_run=m)) for m in (pay_run.month, previous)
        )
        gross, net = now.gross - before.gross, now.net - before.net
        if (gross, net) != (ZERO, ZERO):
            rows.append(Difference(employee=employee.number, gross_change=gross, net_change=net))
    return rows


@app.operation("GET /employees/{employee}/annual-statement")
def report_annual_pay(call: Call, employee: Employee, year: Year) -> Amounts:
    """Report an employee's year-to-date earnings, taxes and deductions, from the paid runs of a year."""
    paid = {run.month for run in call.find(PayRun, status="paid") if run.month.startswith(str(year))}
    return add_up([slip for slip in call.find(Payslip, employee=employee.number) if slip.pay_run in paid])
