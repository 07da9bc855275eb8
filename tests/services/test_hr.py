"""Every operation of HR and payroll, with its effect read back, and its rules and quirks."""

from datetime import datetime

import pytest

from support.apps import DANA, LEE, YOU, assert_has, each, refused

JOB = {"title": "Maker", "department": "SHOP", "grade": "G1"}


@pytest.fixture(autouse=True)
def company(admin):
    """The agent (E-1, 6,000 a month) manages Dana (E-2, 4,400 a month) and Lee (E-3, 20 an hour).

    March 2026 has 22 weekdays. Income tax is 10% above 1,000 a month and 30% above 5,000.
    """
    admin.create_department(code="SHOP", name="Workshop")
    admin.create_grade(code="G1", minimum=40000, maximum=80000)
    admin.create_leave_type(code="VAC", name="Vacation", days_per_year=24, carry_over_days=3, paid_out=True)
    admin.create_leave_type(code="UNPAID", name="Unpaid", paid=False)
    brackets = [{"above": 12000, "percent": 10}, {"above": 60000, "percent": 30}]
    admin.create_tax_table(year=2026, brackets=brackets, social_percent=5, social_cap=10000)
    admin.hire_employee(name="You", email=YOU, pay=72000, hire_date="2025-01-06", **JOB)
    admin.hire_employee(name="Dana", email=DANA, pay=52800, hire_date="2025-01-06", manager="E-1", **JOB)
    admin.hire_employee(name="Lee", email=LEE, pay=20, pay_basis="hourly", hire_date="2026-02-09", manager="E-1", **JOB)


@pytest.fixture
def at(world):
    return lambda day: world.set_time(datetime.fromisoformat(f"{day}T09:00Z"))


def calculate(api, month="2026-03"):
    api.create_pay_run(month=month, pay_date=f"{month}-28")
    api.calculate_pay_run(pay_run=month)


def pay(api, admin, month="2026-03"):
    calculate(api, month)
    admin.approve_pay_run(pay_run=month)
    api.disburse_pay_run(pay_run=month)


def slip(api, employee, month="2026-03"):
    [found] = api.list_payslips(employee=employee, pay_run=month)["items"]
    return found


def leave(api, start, end, kind="VAC", employee="E-2"):
    return api.request_leave(employee=employee, leave_type=kind, start=f"2026-{start}", end=f"2026-{end}")["id"]


def interviewed(api, admin, *names):
    api.create_requisition(manager="E-1", **JOB)
    admin.approve_requisition(requisition=1)
    for name in names:
        candidate = api.create_candidate(requisition=1, name=name, email=f"{name}@mail.example")["id"]
        api.advance_candidate(candidate=candidate), api.advance_candidate(candidate=candidate)
        api.create_scorecard(candidate=candidate, verdict="yes")


def offer(api, candidate, amount=52800):
    return api.make_offer(candidate=candidate, pay=amount, start_date="2026-03-16", expires_on="2026-03-09")


def test_workflow_from_a_vacancy_to_the_first_payslip(api, admin):
    interviewed(api, admin, "Omar", "Wen")
    assert each(api.list_scorecards(candidate=1), "created_by", "verdict") == [(YOU, "yes")]
    offer(api, 1)
    with refused(409, "Every opening"):
        offer(api, 2)
    api.accept_offer(candidate=1, work_email="omar@company.example")
    assert each(api.list_candidates(), "status") == ["hired", "rejected"]
    assert each(api.list_requisitions(), "status") == ["filled"]
    api.update_employee(employee="E-4", retirement_percent=5)
    api.complete_task(task=api.list_tasks(employee="E-4")["items"][0]["id"])
    assert each(api.list_tasks(employee="E-4", status="done"), "title") == ["Signed contract on file"]

    pay(api, admin)
    # 12 of 22 weekdays.
    assert_has(
        slip(api, "E-4"), gross="2400.00", pre_tax="120.00", income_tax="128.00", social_tax="120.00", net="2032.00"
    )
    assert each(api.list_pay_runs(), "status", "gross") == [("paid", "12800.00")]
    assert_has(api.report_payroll_register(pay_run="2026-03"), owed_to_tax_office="2448.00", employer_cost="13440.00")
    with refused(409, "paid through 2026-03", code="payroll_closed"):
        api.propose_pay_change(employee="E-4", amount=54000, effective_date="2026-03-30", reason="Late")


def test_an_offer_keeps_to_the_band_and_expires(api, admin, at):
    interviewed(api, admin, "Omar", "Wen")
    with refused(409, "outside G1"):
        offer(api, 1, 80001)
    offer(api, 1)
    at("2026-03-10")
    with refused(409, "expired"):
        api.accept_offer(candidate=1, work_email="omar@company.example")
    api.drop_candidate(candidate=1, outcome="withdrawn", reason="Took another job")
    api.cancel_requisition(requisition=1)
    assert each(api.list_candidates(), "status") == ["withdrawn", "rejected"]


def test_a_raise_and_unpaid_leave_are_prorated(api, admin):
    api.reject_pay_change(
        pay_rate=api.propose_pay_change(employee="E-2", amount=79200, effective_date="2026-03-02", reason="Typo")["id"]
    )
    rate = api.propose_pay_change(
        employee="E-2", amount=66000, effective_date="2026-03-23", reason="Lead", new_title="Lead"
    )
    with refused(403, "your own"):
        admin.acting_as(DANA).approve_pay_change(pay_rate=rate["id"])
    admin.approve_pay_change(pay_rate=rate["id"])
    assert each(api.list_pay_rates(employee="E-2"), "status") == ["approved", "rejected", "approved"]
    assert api.get_employee(employee="E-2")["title"] == "Lead"
    api.approve_leave(leave_request=leave(api, "03-05", "03-08", "UNPAID"))
    calculate(api)
    # 13 days at 200 and 7 at 250.
    assert slip(api, "E-2")["gross"] == "4350.00"


def test_overtime_is_paid_once_at_time_and_a_half(api, admin):
    with refused(422, "Use 2026-02-23"):
        api.create_timesheet(employee="E-3", week_start="2026-02-24", hours=[8] * 7)
    api.create_timesheet(employee="E-3", week_start="2026-02-23", hours=[8] * 7)
    api.submit_timesheet(timesheet=1)
    api.reject_timesheet(timesheet=1, reason="We close on Sundays")
    api.update_timesheet(timesheet=1, hours=[8, 8, 8, 8, 8, 4, 0])
    api.submit_timesheet(timesheet=1)
    with refused(403, "their own"):
        admin.acting_as(LEE).approve_timesheet(timesheet=1)
    api.approve_timesheet(timesheet=1)
    with refused(409, "change its hours"):
        api.update_timesheet(timesheet=1, hours=[9] * 7)
    pay(api, admin), calculate(api, "2026-04")
    assert_has(slip(api, "E-3"), regular="800.00", overtime="120.00")
    assert each(api.list_timesheets(), "overtime_hours", "pay_run") == [("4", "2026-03")]
    assert each(api.compare_pay_runs(pay_run="2026-04"), "employee", "gross_change") == [
        ("E-1", "0.00"),
        ("E-3", "-920.00"),
    ]


def test_tax_is_cumulative_and_social_tax_is_capped(api, admin):
    assert each(api.list_tax_tables(), "year") == [2026]
    api.create_adjustment(employee="E-2", month="2026-04", kind="bonus", amount=1200, description="Award")
    api.create_adjustment(employee="E-2", month="2026-04", kind="reimbursement", amount=50, description="Fares")
    pay(api, admin), pay(api, admin, "2026-04")
    assert [slip(api, "E-1", month)["social_tax"] for month in ("2026-03", "2026-04")] == ["300.00", "200.00"]
    # 10,000 in two months stays under the 30% bracket, though April's 5,600 alone would not.
    assert_has(api.report_annual_pay(employee="E-2", year=2026), gross="10000.00", income_tax="800.00", net="8750.00")
    with refused(409, "part of the pay run"):
        api.delete_adjustment(adjustment=1)
    with refused(409, "2026-05"):
        calculate(api, "2026-06")


def test_a_run_needs_a_second_person_and_fresh_figures(api, admin):
    calculate(api)
    with refused(403, "second person"):
        api.approve_pay_run(pay_run="2026-03")
    api.create_adjustment(employee="E-2", month="2026-03", kind="deduction", amount=100, description="Advance")
    with refused(409, "E-2 has changed"):
        admin.approve_pay_run(pay_run="2026-03")
    api.calculate_pay_run(pay_run="2026-03")
    admin.approve_pay_run(pay_run="2026-03")
    assert_has(slip(api, "E-2"), post_tax="100.00", net="3740.00")
    admin.reopen_pay_run(pay_run="2026-03")
    api.delete_adjustment(adjustment=1)
    assert each(api.list_adjustments(), "id") == each(api.list_payslips(), "id") == []


def test_leave_counts_working_days_against_the_balance(api, admin):
    admin.create_holiday(date="2026-04-03", name="Good Friday")
    assert each(api.accrue_leave(month="2026-02"), "days") == ["2", "2", "1.5"]
    assert api.accrue_leave(month="2026-02") == []
    with refused(409, "takes 3 days, and 2 are available"):
        leave(api, "04-01", "04-06")
    api.reject_leave(leave_request=leave(api, "04-01", "04-02"), reason="Stocktaking")
    api.approve_leave(leave_request=leave(api, "04-02", "04-06"))
    with refused(409, "Request 2 covers"):
        leave(api, "04-06", "04-07", "UNPAID")
    with refused(403, "their own"):
        api.approve_leave(leave_request=leave(api, "04-07", "04-07", employee="E-1"))
    assert api.report_leave_balances(employee="E-1") == [
        {"leave_type": "VAC", "balance": "2", "pending": 1, "available": "1"}
    ]
    assert api.report_absences(start="2026-04-01", end="2026-04-30") == {"2026-04-02": ["E-2"], "2026-04-06": ["E-2"]}
    api.cancel_leave(leave_request=2)
    assert each(api.list_leave_entries(employee="E-2"), "kind", "days") == [
        ("accrual", "2"),
        ("taken", "-2"),
        ("returned", "2"),
    ]
    assert each(api.list_holidays(), "name") == ["Good Friday"]


def test_the_year_end_expires_what_cannot_be_carried(api, admin, at):
    assert each(api.list_leave_types(), "carry_over_days") == ["3", "0"]
    api.adjust_leave_balance(employee="E-1", leave_type="VAC", days=13, reason="Opening balance")
    assert api.report_leave_liability(as_of="2026-12-31")["total"] == "3600.00"
    at("2027-01-04")
    assert [each(admin.carry_over_leave(year=2026), "days") for _ in range(2)] == [["-10"], []]


def test_a_leaver_hands_over_their_team_and_is_paid_their_leave(api, admin):
    api.adjust_leave_balance(employee="E-1", leave_type="VAC", days=15, reason="Opening balance")
    admin.approve_leave(leave_request=leave(api, "03-13", "03-20", employee="E-1"))
    ending = {"employee": "E-1", "last_day": "2026-03-16", "reason": "resigned"}
    with refused(409, "Pass new_manager"):
        api.terminate_employee(**ending)
    api.terminate_employee(**ending, new_manager="E-2")
    assert each(api.report_org_chart(), "employee", "depth") == [("E-2", 0), ("E-3", 1)]
    assert each(api.list_leave_requests(), "days") == [["2026-03-13", "2026-03-16"]]
    pay(api, admin)
    assert_has(slip(api, "E-1"), regular="3000.00", leave_payout="3600.00")
    assert api.report_leave_balances(employee="E-1")[0]["balance"] == "0"
    assert api.report_turnover(start="2026-03-01", end="2026-03-31") == {
        "joiners": 0,
        "leavers": {"resigned": 1},
        "turnover_percent": "40",
    }


def test_benefits_change_only_in_a_window(api, admin, at):
    for code in ("BASIC", "PLUS"):
        admin.create_plan(code=code, name=code, kind="health", employee_cost=100, employer_cost=300)
    admin.update_plan(plan="PLUS", employee_cost=400)
    assert each(api.list_plans(), "employee_cost") == ["100.00", "400.00"]
    with refused(409, "no enrolment window"):
        api.enrol_in_plan(employee="E-2", plan="PLUS")
    api.enrol_in_plan(employee="E-2", plan="PLUS", life_event={"kind": "birth", "date": "2026-02-20"})
    calculate(api, "2026-04")
    assert_has(slip(api, "E-2", "2026-04"), pre_tax="400.00", income_tax="300.00", employer_benefits="300.00")
    at("2026-11-10")
    api.enrol_in_plan(employee="E-2", plan="BASIC")
    at("2027-11-10")
    api.end_enrolment(enrolment=2)
    assert each(api.list_enrolments(), "first_month", "last_month") == [("2026-04", "2026-12"), ("2027-01", "2027-12")]


def test_transfers_and_workforce_reports(api, admin):
    admin.create_department(code="LAB", name="Laboratory")
    assert each(api.list_departments(), "code") == ["SHOP", "LAB"]
    with refused(409, "report to themselves"):
        api.transfer_employee(employee="E-1", manager="E-2")
    api.transfer_employee(employee="E-3", department="LAB", manager="E-2")
    api.hire_employee(
        name="Pia", email="pia@company.example", pay=30000, weekly_hours=20, hire_date="2026-03-02", **JOB
    )
    assert each(api.list_employees(manager="E-2"), "name") == ["Lee"]
    assert each(api.report_headcount(as_of="2026-03-02"), "people", "full_time_equivalents") == [(3, "2.5"), (1, "1")]
    admin.update_grade(grade="G1", minimum=45000, maximum=75000)
    assert each(api.list_grades(), "minimum") == ["45000.00"]
    assert each(api.report_pay_bands(), "compa_ratio", "in_band") == [
        ("0.69", False),
        ("0.88", True),
        ("1", True),
        ("1.2", True),
    ]


def test_documents_and_key_dates(api):
    api.upload_document(employee="E-3", file={"filename": "permit.txt", "text": "Valid"}, expires_on="2026-04-01")
    assert api.download_document(document=api.list_documents(employee="E-3")["items"][0]["id"])["text"] == "Valid"
    assert each(api.report_key_dates(days=90), "date", "event") == [
        ("2026-04-01", "permit.txt expires"),
        ("2026-05-09", "probation ends"),
    ]
    api.create_task(employee="E-3", checklist="onboarding", title="Renew the permit", due_date="2026-03-20")
    assert each(api.list_tasks(due_date_since="2026-03-01"), "title") == ["Renew the permit"]


def test_a_review_goes_from_the_manager_to_the_employee(api, admin):
    assert each(api.launch_review_cycle(cycle="Spring", due_date="2026-03-01"), "employee") == ["E-2"]
    assert api.report_review_cycle(cycle="Spring")["overdue"] == ["E-2"]
    api.share_review(review=1, rating=4, summary="Steady work.")
    with refused(403, "Only the employee"):
        api.acknowledge_review(review=1)
    admin.acting_as(DANA).acknowledge_review(review=1, response="Agreed.")
    assert each(api.list_reviews(), "status", "rating", "response") == [("acknowledged", 4, "Agreed.")]


def test_a_leaver_s_cover_and_later_leave_end_and_so_do_their_payslips(api, admin):
    admin.create_plan(code="BASIC", name="Basic", kind="health", employee_cost=0, employer_cost=300)
    api.enrol_in_plan(employee="E-3", plan="BASIC")
    leave(api, "05-04", "05-05", "UNPAID", "E-3")
    api.terminate_employee(employee="E-3", last_day="2026-04-15", reason="contract_ended")
    assert each(api.list_enrolments(), "basis", "last_month") == [("new_hire", "2026-04")]
    assert each(api.list_leave_requests(), "status") == ["cancelled"]
    with refused(422, "not employed on 2026-04-16"):
        api.create_timesheet(employee="E-3", week_start="2026-04-13", hours=[8, 8, 8, 8, 0, 0, 0])
    calculate(api, "2026-05")
    assert each(api.list_payslips(), "employee") == ["E-1", "E-2"]


def test_what_payroll_refuses(api, admin):
    with refused(422, "has a salary"):
        api.create_timesheet(employee="E-2", week_start="2026-03-02", hours=[1] * 7)
    api.create_timesheet(employee="E-3", week_start="2026-03-02", hours=[1] * 7)
    with refused(422, "2026-03-03, which is yet to come"):
        api.submit_timesheet(timesheet=1)
    api.create_adjustment(employee="E-3", month="2026-03", kind="deduction", amount=1, description="Advance")
    with refused(409, "E-3 would be -1.00"):
        calculate(api)
    api.delete_adjustment(adjustment=1)
    api.calculate_pay_run(pay_run="2026-03")
    admin.approve_pay_run(pay_run="2026-03")
    with refused(409, "approved through 2026-03", code="payroll_closed"):
        api.approve_leave(leave_request=leave(api, "03-30", "03-30", "UNPAID"))
    with refused(403, "your own requisition"):
        admin.approve_requisition(requisition=admin.create_requisition(manager="E-1", **JOB)["id"])


def test_quirks(api, admin):
    admin.set_quirk("raise_limit", 5)
    with refused(409, "at most 5%", code="policy"):
        api.propose_pay_change(employee="E-3", amount="21.01", effective_date="2026-04-01", reason="Merit")
    admin.set_quirk("leave_notice_days", 14)
    api.accrue_leave(month="2026-02")
    with refused(409, "14 days' notice", code="policy"):
        leave(api, "03-13", "03-13")
    admin.set_quirk("scorecards_before_offer", 2)
    interviewed(api, admin, "Omar")
    with refused(409, "2 or more", code="policy"):
        offer(api, 1)
