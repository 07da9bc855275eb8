"""Gross to net for one employee and month. The tax system is the app's own, and a ladder supplies its figures."""

from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.hr.benefits import Enrolment, Plan
from cle_services.apps.hr.leave import LeaveRequest, LeaveType, balance
from cle_services.apps.hr.records import (
    FULL_TIME_HOURS,
    Employee,
    EmployeeNumber,
    MaybePayRun,
    PayRate,
    Percent,
    Year,
    app,
    daily_pay,
    month_span,
    pay_history,
    rate_on,
    weekdays,
)
from cle_services.apps.hr.timesheets import Timesheet
from cle_services.kit import (
    ZERO,
    Call,
    Conflict,
    Invalid,
    Line,
    Money,
    Month,
    NonNegativeMoney,
    PositiveMoney,
    Quantity,
    Record,
    Ref,
    Shape,
    round_money,
)

OVERTIME_FACTOR = Decimal("1.5")


class Bracket(Shape):
    above: NonNegativeMoney = Field(description="Yearly taxable pay above this is taxed at the percent.")
    percent: Percent


@app.resource("tax_tables", unique=["year"])
class TaxTable(Record):
    """A year's income tax brackets, and its social tax, which employee and employer each pay on gross up to a cap."""

    year: Year
    brackets: Annotated[list[Bracket], Field(max_length=20)]
    social_percent: Percent
    social_cap: NonNegativeMoney

    def before_save(self, call: Call, old: Self | None) -> None:
        if any(lower.above >= upper.above for lower, upper in pairwise(self.brackets)):
            raise Invalid("The brackets are out of order.", fix="List them by rising `above`.")

    def yearly_tax(self, taxable: Decimal) -> Decimal:
        tax = ZERO
        for bracket in reversed(self.brackets):
            tax += max(taxable - bracket.above, ZERO) * bracket.percent / 100
            taxable = min(taxable, bracket.above)
        return tax


@app.resource("adjustments")
class Adjustment(Record):
    """A one-off on the payslip of its month, or the next to be approved. A bonus and back pay are taxed, a
    reimbursement is not, and a deduction comes off after tax."""

    employee: EmployeeNumber
    month: Month
    kind: Literal["bonus", "back_pay", "reimbursement", "deduction"]
    amount: PositiveMoney
    description: Line
    pay_run: MaybePayRun = None

    def before_delete(self, call: Call) -> None:
        if self.pay_run:
            raise Conflict(f"It is part of the pay run {self.pay_run}.", fix="Offset it with another adjustment.")


class Amounts(Shape):
    """The figures of a payslip, or their sums over several."""

    regular: Money
    overtime: Money
    extras: Money
    leave_payout: Money
    gross: Money
    pre_tax: Money
    income_tax: Money
    social_tax: Money
    post_tax: Money
    reimbursed: Money
    net: Money
    employer_benefits: Money


@app.resource("payslips", unique=["employee", "pay_run"])
class Payslip(Amounts, Record):
    """gross is regular + overtime + extras + leave_payout. net is gross + reimbursed, less pre_tax, income_tax,
    social_tax and post_tax. The employer pays employer_benefits and as much social tax again."""

    pay_run: Annotated[str, Ref("pay_runs", cascade=True)]
    employee: EmployeeNumber
    department: str
    timesheets: list[int]
    adjustments: list[int]
    leave_paid_out: dict[str, Quantity]


def _pay_for_days(call: Call, employee: Employee, history: list[PayRate], month: str) -> Decimal:
    """A salary for each weekday but those of unpaid leave; for hourly staff, just the days of paid leave."""
    working = list(weekdays(*month_span(month)))
    leave_is_paid = {
        day: call.get(LeaveType, request.leave_type).paid
        for request in call.find(LeaveRequest, employee=employee.number, status="approved")
        for day in request.days
    }
    is_salaried = employee.pay_basis == "salary"
    rates = [
        rate_on(history, day) for day in working if employee.is_employed(day) and leave_is_paid.get(day, is_salaried)
    ]
    if is_salaried:
        return sum((rate.amount for rate in rates), ZERO) / 12 / len(working)
    return sum((daily_pay(employee, rate) for rate in rates), ZERO)


def _pay_for_hours(sheets: list[Timesheet], history: list[PayRate]) -> tuple[Decimal, Decimal]:
    regular = overtime = ZERO
    for sheet in sheets:
        left = FULL_TIME_HOURS
        for day, hours in sheet.worked().items():
            rate, plain = rate_on(history, day).amount, min(hours, left)
            regular += plain * rate
            overtime += (hours - plain) * rate * OVERTIME_FACTOR
            left -= plain
    return regular, overtime


def _taxes(table: TaxTable, earlier: list[Payslip], gross: Decimal, pre_tax: Decimal) -> tuple[Decimal, Decimal]:
    """Income tax is cumulative over the year's payslips, so that a bonus is not taxed as if it came every month."""
    months, gross_before = len(earlier) + 1, sum(slip.gross for slip in earlier)
    taxable = gross_before + gross - pre_tax - sum(slip.pre_tax for slip in earlier)
    owed = table.yearly_tax(taxable * 12 / months) * months / 12 - sum(slip.income_tax for slip in earlier)
    under_cap = min(gross, max(table.social_cap - gross_before, ZERO))
    return round_money(max(owed, ZERO)), round_money(under_cap * table.social_percent / 100)


def work_out_payslip(call: Call, employee: Employee, month: str, table: TaxTable) -> Payslip | None:
    """None if the month holds nothing for this employee."""
    (first, last), number, history = month_span(month), employee.number, pay_history(call, employee)
    approved = call.find(Timesheet, employee=number, status="approved", pay_run=None)
    sheets = [sheet for sheet in approved if max(sheet.worked(), default=sheet.week_start) <= last]
    one_offs = [each for each in call.find(Adjustment, employee=number, pay_run=None) if each.month <= month]
    if not (employee.is_employed(first, last) or sheets or one_offs):
        return None

    def adjusted(*kinds: str) -> Decimal:
        return sum((each.amount for each in one_offs if each.kind in kinds), ZERO)

    unused = {}
    if employee.last_day and first <= employee.last_day <= last:
        unused = {
            k.code: days for k in call.find(LeaveType, paid_out=True) if (days := balance(call, number, k.code)) > 0
        }
    payout = round_money(sum(unused.values()) * daily_pay(employee, rate_on(history, employee.last_day or last)))
    hourly, overtime = map(round_money, _pay_for_hours(sheets, history))
    regular = hourly + round_money(_pay_for_days(call, employee, history, month))
    gross = regular + overtime + adjusted("bonus", "back_pay") + payout

    plans = [call.get(Plan, held.plan) for held in call.find(Enrolment, employee=number) if held.covers(month)]
    pre_tax = round_money(gross * employee.retirement_percent / 100) + sum(p.employee_cost for p in plans if p.pre_tax)
    post_tax = adjusted("deduction") + sum(plan.employee_cost for plan in plans if not plan.pre_tax)
    earlier = [slip for slip in call.find(Payslip, employee=number) if month[:4] <= slip.pay_run < month]
    income_tax, social_tax = _taxes(table, earlier, gross, pre_tax)
    net = gross - pre_tax - income_tax - social_tax - post_tax + adjusted("reimbursement")
    if net < 0:
        raise Conflict(f"The net pay of {number} would be {net}.", fix="Lower their deductions, or add an adjustment.")
    return Payslip(
        pay_run=month,
        employee=number,
        department=employee.department,
        regular=regular,
        overtime=overtime,
        extras=adjusted("bonus", "back_pay"),
        leave_payout=payout,
        gross=gross,
        pre_tax=pre_tax,
        income_tax=income_tax,
        social_tax=social_tax,
        post_tax=post_tax,
        reimbursed=adjusted("reimbursement"),
        net=net,
        employer_benefits=sum((plan.employer_cost for plan in plans), ZERO),
        timesheets=[sheet.id for sheet in sheets],
        adjustments=[each.id for each in one_offs],
        leave_paid_out=unused,
    )


def add_up(slips: list[Payslip]) -> Amounts:
    return Amounts(**{name: sum((getattr(slip, name) for slip in slips), ZERO) for name in Amounts.model_fields})
