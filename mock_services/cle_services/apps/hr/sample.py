"""A fictional workshop of four people, with February paid and March under way. The tax figures are made up."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    api.create_department(code="OFFICE", name="Office")
    api.create_department(code="SHOP", name="Workshop")
    api.create_grade(code="G1", minimum=36000, maximum=60000)
    api.create_grade(code="G2", minimum=55000, maximum=110000)
    api.create_holiday(date="2026-04-03", name="Good Friday")
    api.create_leave_type(code="VACATION", name="Vacation", days_per_year=24, carry_over_days=5, paid_out=True)
    api.create_leave_type(code="UNPAID", name="Unpaid leave", paid=False)
    api.create_plan(code="HEALTH", name="Health cover", kind="health", employee_cost=120, employer_cost=430)
    brackets = [{"above": 12000, "percent": 15}, {"above": 60000, "percent": 30}]
    api.create_tax_table(year=2026, brackets=brackets, social_percent=6, social_cap=150000)

    office = {"department": "OFFICE", "grade": "G2", "hire_date": "2026-01-05"}
    shop = {"department": "SHOP", "grade": "G1", "manager": "E-2"}
    api.hire_employee(name="Dana Reyes", email=DANA, title="Director", pay=102000, **office)
    api.hire_employee(name="Alex Moor", email=YOU, title="Operations manager", pay=72000, manager="E-1", **office)
    api.hire_employee(
        name="Lee Novak", email=LEE, title="Joiner", pay=24, pay_basis="hourly", hire_date="2025-06-02", **shop
    )
    api.hire_employee(
        name="Pia Lund", email="pia@company.example", title="Planner", pay=48000, hire_date="2026-02-16", **shop
    )
    api.enrol_in_plan(employee="E-4", plan="HEALTH")
    api.upload_document(
        employee="E-4", file={"filename": "permit.txt", "text": "Work permit\n"}, expires_on="2026-03-30"
    )
    api.launch_review_cycle(cycle="2026 spring", due_date="2026-03-31")

    you, lee = api.acting_as(YOU), api.acting_as(LEE)
    for sheet, week in enumerate(("2026-02-16", "2026-02-23"), 1):
        lee.create_timesheet(employee="E-3", week_start=week, hours=[8, 8, 9, 9, 8, 0, 0])
        lee.submit_timesheet(timesheet=sheet)
    you.approve_timesheet(timesheet=1)
    api.accrue_leave(month="2026-01")
    api.accrue_leave(month="2026-02")
    lee.request_leave(employee="E-3", leave_type="VACATION", start="2026-04-01", end="2026-04-06")
    you.create_pay_run(month="2026-02", pay_date="2026-02-27")
    you.calculate_pay_run(pay_run="2026-02")
    api.approve_pay_run(pay_run="2026-02")
    you.disburse_pay_run(pay_run="2026-02")
    api.create_adjustment(employee="E-2", month="2026-03", kind="reimbursement", amount=86, description="Train fares")
    api.create_pay_run(month="2026-03", pay_date="2026-03-31")
    api.calculate_pay_run(pay_run="2026-03")
    api.propose_pay_change(employee="E-3", amount=25, effective_date="2026-04-01", reason="Now runs the saw line")

    you.create_requisition(title="Finisher", **shop)
    api.approve_requisition(requisition=1)
    api.create_candidate(
        requisition=1, name="Omar Haddad", email="omar@mail.example", resume="Six years of spray finishing."
    )
    api.create_candidate(requisition=1, name="Wen Li", email="wen@mail.example")
    api.advance_candidate(candidate=1)
    api.advance_candidate(candidate=1)
    lee.create_scorecard(candidate=1, verdict="yes", notes="A clean test piece.")
