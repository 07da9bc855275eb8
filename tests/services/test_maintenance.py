"""Every operation of maintenance, with its effect read back. Refusals and quirks are in test_maintenance_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import LEE, YOU, assert_has, each
from support.maintenance import assigned, gas_tested, set_up, started


@pytest.fixture(autouse=True)
def plant(admin):
    set_up(admin)


def service(api, order, amps=4):
    api.assign_work_order(work_order=order, scheduled_on="2026-03-02", crew=[YOU])
    api.start_work(work_order=order)
    api.record_step(work_order=order, step=1, outcome="pass")
    api.record_step(work_order=order, step=2, reading=amps)
    api.complete_work(work_order=order, work_done="Serviced.")


def test_workflow_from_a_breakdown_to_a_closed_repair(api, admin, world):
    lee = admin.acting_as(LEE)
    api.update_asset(asset="FAN", hazards=["hazardous_energy"])
    api.start_outage(asset="FAN", kind="breakdown", reason="Belt snapped", started_at="2026-03-02T06:00:00Z")
    api.request_work(asset="FAN", problem="No airflow", priority="high")
    assert_has(api.accept_request(work_request="WR-1"), number="WO-1", title="No airflow", due_on="2026-03-05")
    lacking = ["it is not approved", "nobody is assigned", "it has no valid permit for hazardous_energy"]
    assert api.check_readiness(work_order="WO-1") == lacking
    api.approve_work_order(work_order="WO-1")
    api.assign_work_order(work_order="WO-1", scheduled_on="2026-03-02", crew=[YOU])
    lock = api.apply_lock(work_order="WO-1", point="Breaker 4", lock="L1")["id"]
    lee.verify_isolation(isolation=lock)
    api.request_permit(work_order="WO-1", hazard="hazardous_energy", precautions="Wait for the blades to stop")
    assert_has(lee.issue_permit(permit="PTW-1"), valid_until="2026-03-02T17:00:00Z")

    api.start_work(work_order="WO-1")
    api.issue_part(work_order="WO-1", part="BELT", quantity=2)
    world.set_time(datetime(2026, 3, 2, 12, tzinfo=UTC))
    api.log_labour(work_order="WO-1", technician=YOU, duration="2.5")
    api.complete_work(work_order="WO-1", work_done="New belts.", cause="wear")
    api.close_permit(permit="PTW-1", site_condition="Guards refitted")
    api.remove_lock(isolation=lock)
    api.return_to_service(asset="FAN")
    api.close_work_order(work_order="WO-1")

    assert_has(api.get_work_order(work_order="WO-1"), status="closed", cause="wear")
    assert_has(api.get_asset(asset="FAN"), status="operating")
    assert each(api.list_isolations(), "verified_by", "removed_by") == [(LEE, YOU)]
    assert each(api.report_costs(), "value", "labour", "parts", "total") == [("FAN", "100.00", "20.00", "120.00")]
    assert api.report_costs(asset="MOTOR") == []
    assert api.report_failure_causes() == [{"cause": "wear", "repairs": 1, "assets": ["FAN"]}]
    assert api.report_low_stock() == [{"part": "BELT", "on_hand": "3", "short_by": "1"}]


def test_reliability_clips_outages_to_the_period(api):
    for kind, start, end in [
        ("breakdown", "19T09", "20T11"),
        ("planned", "23T00", "23T06"),
        ("breakdown", "25T00", "25T04"),
    ]:
        api.start_outage(asset="FAN", kind=kind, reason="Stopped", started_at=f"2026-02-{start}:00:00Z")
        api.return_to_service(asset="FAN", ended_at=f"2026-02-{end}:00:00Z")
    assert each(api.list_outages(kind="planned"), "ended_at") == ["2026-02-23T06:00:00Z"]
    figures = {
        "failures": 2,
        "downtime_hours": "12",
        "availability_percent": "95",
        "mtbf_hours": "114",
        "mttr_hours": "3",
    }
    assert api.report_reliability(asset="FAN", days=10) == figures


def test_components_move_with_their_parent_and_retirement_pauses_schedules(api, admin):
    api.create_location(code="YARD", name="Yard")
    api.move_asset(asset="FAN", location="YARD")
    assert each(api.list_assets(location="YARD"), "tag") == ["FAN", "MOTOR"]
    assert each(api.list_locations(), "code") == ["HALL", "YARD"]
    api.create_schedule(asset="MOTOR", procedure="SERVICE", every_days=30)
    assert_has(admin.retire_asset(asset="MOTOR"), status="retired", parent=None)
    assert each(api.list_schedules(), "status") == ["paused"]


def test_documents_people_and_procedures(api, admin):
    api.attach_document(asset="FAN", file={"filename": "manual.txt", "text": "Oil yearly."})
    (manual,) = each(api.list_documents(asset="FAN"), "id")
    assert_has(api.download_document(document=manual), text="Oil yearly.")
    admin.update_technician(technician=LEE, trade="electrician")
    assert each(api.list_technicians(trade="electrician"), "email") == [LEE]
    order = assigned(api, procedure="SERVICE")
    api.update_procedure(procedure="SERVICE", steps=[])
    assert each(api.list_procedures(), "steps") == [[]]
    assert len(api.get_work_order(work_order=order)["steps"]) == 2


def test_triage_and_planning(api):
    order = assigned(api, procedure="SERVICE")
    for problem in ("Noisy", "Ugly"):
        api.request_work(asset="FAN", problem=problem)
    api.accept_request(work_request="WR-1", work_order=order)
    api.decline_request(work_request="WR-2", reason="Cosmetic")
    assert each(api.list_work_requests(), "status", "work_order") == [("accepted", order), ("declined", None)]
    api.update_work_order(work_order=order, due_on="2026-03-01")
    api.assign_work_order(work_order=order, scheduled_on="2026-03-03", crew=[YOU, LEE])
    assert each(api.report_workload(day="2026-03-03"), "hours") == ["1", "1"]
    api.cancel_work_order(work_order=assigned(api, priority="high"), reason="Duplicate")
    assert api.report_backlog() == [
        {"priority": "medium", "work_orders": 1, "estimated_hours": "2", "overdue": [order]}
    ]
    assert each(api.list_work_orders(), "status") == ["approved", "cancelled"]


def test_a_contractors_job_is_held_reworked_and_billed(api):
    api.create_contractor(code="FIX", name="Fixers", insured_until="2026-01-01")
    api.update_contractor(contractor="FIX", insured_until="2027-01-01")
    assert each(api.list_contractors(), "insured_until") == ["2027-01-01"]
    order = assigned(api)
    api.assign_work_order(work_order=order, scheduled_on="2026-03-02", contractor="FIX")
    api.start_work(work_order=order)
    assert_has(api.hold_work(work_order=order, reason="Rain"), status="on_hold")
    api.start_work(work_order=order)
    api.complete_work(work_order=order, work_done="Balanced.", cause="wear")
    api.send_back_for_rework(work_order=order, reason="Still shakes")
    assert api.report_failure_causes() == []
    api.delete_charge(charge=api.book_service(work_order=order, invoice="F1", amount=9000)["id"])
    api.book_service(work_order=order, invoice="F1", amount=900)
    assert each(api.list_charges(work_order=order), "kind", "amount") == [("service", "900.00")]


def test_spares_come_back_at_what_they_cost(api):
    order = started(api)
    api.issue_part(work_order=order, part="BELT", quantity=4)
    assert_has(api.receive_part(part="BELT", quantity=1, unit_cost=30), unit_cost="20.00")
    assert_has(api.return_part(work_order=order, part="BELT", quantity=2), amount="-20.00")
    api.count_part(part="BELT", counted=3)
    api.update_part(part="BELT", bin="B2")
    assert each(api.list_parts(), "on_hand", "unit_cost", "bin") == [("3", "15.00", "B2")]


def test_suspending_a_permit_stops_the_work(api, admin):
    order = assigned(api, hazards=["hot_work"])
    admin.acting_as(LEE).issue_permit(permit=gas_tested(api, order, "hot_work"))
    api.start_work(work_order=order)
    api.suspend_permit(permit="PTW-1", reason="Fire alarm")
    assert each(api.list_permits(), "status") == ["suspended"]
    assert_has(api.get_work_order(work_order=order), status="on_hold", status_reason="No valid permit for hot_work.")


@pytest.mark.parametrize(("floating", "next_due_on"), [(False, "2026-03-25"), (True, "2026-03-27")])
def test_a_calendar_schedule_done_late(api, world, floating, next_due_on):
    api.create_schedule(asset="FAN", procedure="SERVICE", every_days=10, floating=floating)
    assert api.generate_preventive_work() == []
    api.update_schedule(schedule=1, next_due_on="2026-03-05")
    assert each(api.forecast_preventive_work(days=13), "due_on") == ["2026-03-05", "2026-03-15"]
    api.pause_schedule(schedule=1)
    assert api.generate_preventive_work() == []
    api.resume_schedule(schedule=1)
    assert each(api.generate_preventive_work(), "number", "status", "due_on") == [("WO-1", "approved", "2026-03-05")]
    assert api.generate_preventive_work() == []
    world.set_time(datetime(2026, 3, 17, tzinfo=UTC))
    service(api, "WO-1", amps=6)
    assert each(api.list_schedules(), "next_due_on") == [next_due_on]
    assert each(api.list_work_requests(), "problem") == ["WO-1 failed: Measure the current"]
    assert api.report_pm_compliance() == {"due": 1, "on_time": 0, "percent": "0", "missed": ["WO-1"]}


def test_a_counter_drives_its_schedule_across_a_replacement(api, world):
    api.create_meter(code="HRS", asset="FAN", kind="counter", unit="h")
    api.create_schedule(asset="FAN", procedure="SERVICE", meter="HRS", every_units=500, every_days=100)
    api.record_reading(meter="HRS", value=4000)
    api.correct_reading(meter="HRS", value=400)
    assert api.generate_preventive_work() == []
    world.set_time(datetime(2026, 3, 12, tzinfo=UTC))
    api.replace_meter(meter="HRS")
    api.record_reading(meter="HRS", value=120)
    assert each(api.list_meters(), "shows", "lifetime") == [("120", "520")]
    service(api, api.generate_preventive_work()[0]["number"])
    assert each(api.list_schedules(), "next_due_units", "next_due_on") == [("1020", "2026-06-20")]
    world.set_time(datetime(2026, 3, 13, tzinfo=UTC))
    assert_has(api.report_pm_compliance(), percent="100")


def test_a_gauge_raises_one_request_for_each_alarm(api):
    api.create_meter(code="VIB", asset="FAN", kind="gauge", unit="mm/s")
    api.update_meter(meter="VIB", alarm_high=7)
    for value in (7, 8, 9, 3, 8):
        api.record_reading(meter="VIB", value=value)
    assert each(api.list_readings(meter="VIB", sort="id"), "work_request") == [None, "WR-1", None, None, "WR-2"]
