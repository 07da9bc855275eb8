"""What maintenance refuses, and its quirks."""

from datetime import UTC, datetime

import pytest

from support.apps import LEE, YOU, assert_has, refused
from support.maintenance import GOOD_AIR, assigned, gas_tested, set_up, started


@pytest.fixture(autouse=True)
def plant(admin):
    set_up(admin)


@pytest.fixture
def lee(admin):
    return admin.acting_as(LEE)


def test_a_permit_comes_before_hazardous_work_and_lapses(api, lee, world):
    order = assigned(api, hazards=["hot_work"], procedure="SERVICE")
    permit = gas_tested(api, order, "hot_work")
    with refused(409, "no valid permit for hot_work"):
        api.start_work(work_order=order)
    with refused(403, "not part of this job"):
        api.issue_permit(permit=permit)
    lee.issue_permit(permit=permit, hours=1)
    api.start_work(work_order=order)
    world.set_time(datetime(2026, 3, 2, 10, tzinfo=UTC))
    with refused(409, "no valid permit for hot_work"):
        api.record_step(work_order=order, step=1, outcome="pass")


def test_a_permits_issuer_cannot_then_do_the_work(api, admin, lee):
    admin.certify_technician(technician=LEE, hazard="hot_work", valid_until="2026-12-31")
    order = assigned(api, hazards=["hot_work"])
    lee.issue_permit(permit=gas_tested(api, order, "hot_work"))
    with refused(409, "lee@company.example issued PTW-1"):
        api.assign_work_order(work_order=order, scheduled_on="2026-03-02", crew=[LEE])


@pytest.mark.parametrize(
    "air", [{"oxygen_percent": "19.4"}, {"oxygen_percent": 24}, {"lel_percent": 10}, {"h2s_ppm": 10}]
)
def test_bad_air_stops_the_work_and_blocks_revalidation(api, lee, air):
    order = assigned(api, hazards=["confined_space"])
    lee.issue_permit(permit=gas_tested(api, order, "confined_space"))
    api.start_work(work_order=order)
    api.record_gas_test(permit="PTW-1", **GOOD_AIR | air)
    assert_has(api.get_work_order(work_order=order), status="on_hold")
    with refused(409, "gas test"):
        lee.issue_permit(permit="PTW-1")


def test_a_gas_test_goes_stale(api, lee):
    with refused(409, "too old"):
        lee.at("2026-03-02T11:00:01Z").issue_permit(permit=gas_tested(api, assigned(api), "hot_work"))


def test_no_hot_work_beside_a_confined_space_entry(api, lee):
    lee.issue_permit(permit=gas_tested(api, assigned(api), "confined_space"))
    with refused(409, "PTW-1 allows confined_space in HALL"):
        lee.issue_permit(permit=gas_tested(api, assigned(api, "MOTOR"), "hot_work"))


def test_lockout(api, lee):
    order = assigned(api, "MOTOR")
    api.request_permit(work_order=order, hazard="hazardous_energy", precautions="Prove dead")
    with refused(409, "before start_outage"):
        api.apply_lock(work_order=order, point="Breaker", lock="L1")
    for asset in ("FAN", "MOTOR"):
        api.start_outage(asset=asset, kind="planned", reason="Repair")
    lee.apply_lock(work_order=order, point="Breaker", lock="L1")
    with refused(403, "another technician"):
        lee.verify_isolation(isolation=1)
    with refused(409, "not proved to be isolated"):
        lee.issue_permit(permit="PTW-1")
    api.verify_isolation(isolation=1)
    lee.issue_permit(permit="PTW-1")
    with refused(403, "another person's lock"):
        api.remove_lock(isolation=1)
    with refused(409, "PTW-1 relies on this lock"):
        lee.remove_lock(isolation=1)
    with refused(409, "locked out: L1"):
        api.return_to_service(asset="FAN")
    with refused(409, "still has PTW-1, lock L1"):
        api.cancel_work_order(work_order=order, reason="Later")


def test_a_crew_needs_its_papers_on_the_day(api):
    order = assigned(api, hazards=["hot_work"])
    api.create_contractor(code="FIX", name="Fixers", insured_until="2026-03-31")
    with refused(409, "not certified for hot_work; FIX is not insured"):
        api.assign_work_order(work_order=order, scheduled_on="2026-04-01", crew=[YOU], contractor="FIX")


def test_a_hazard_cannot_be_dodged(api):
    order = assigned(api)
    api.update_asset(asset="FAN", hazards=["hot_work"])
    with refused(409, "no valid permit"):
        api.start_work(work_order=order)
    with refused(403, "take a hazard off"):
        api.update_asset(asset="FAN", hazards=[])


def test_finishing_needs_steps_a_cause_and_time_and_then_all_is_frozen(api):
    order = started(api, procedure="SERVICE")
    with refused(409, "in order"):
        api.record_step(work_order=order, step=2, reading=4)
    api.record_step(work_order=order, step=1, outcome="pass")
    with refused(422, "Give only reading"):
        api.record_step(work_order=order, step=2, outcome="pass")
    with refused(409, "Step 2 is not done"):
        api.complete_work(work_order=order, work_done="Done", cause="wear")
    api.record_step(work_order=order, step=2, reading=4)
    with refused(422, "Give cause"):
        api.complete_work(work_order=order, work_done="Done")
    api.complete_work(work_order=order, work_done="Done", cause="wear")
    with refused(409, "Nobody's time"):
        api.close_work_order(work_order=order)
    charge = api.log_labour(work_order=order, technician=YOU, duration=1)
    api.close_work_order(work_order=order)
    with refused(409, "change its costs"):
        api.delete_charge(charge=charge["id"])
    with refused(409, "cannot edit it"):
        api.update_work_order(work_order=order, title="Other")


def test_stock_hours_and_counters_stay_possible(api):
    order = started(api)
    with refused(409, "Only 5 of BELT"):
        api.issue_part(work_order=order, part="BELT", quantity=6)
    with refused(409, "has only 0 of BELT"):
        api.return_part(work_order=order, part="BELT", quantity=1)
    api.log_labour(work_order=order, technician=YOU, duration=10)
    with refused(409, "17 hours"):
        api.log_labour(work_order=order, technician=YOU, duration=7)
    api.create_meter(code="HRS", asset="FAN", kind="counter", unit="h")
    api.record_reading(meter="HRS", value=10)
    with refused(409, "cannot go back"):
        api.record_reading(meter="HRS", value=9)


def test_the_asset_tree_holds(api, admin):
    with refused(409, "part of itself"):
        api.move_asset(asset="FAN", parent="MOTOR")
    with refused(409, "still has MOTOR"):
        admin.retire_asset(asset="FAN")


def test_a_raised_estimate_needs_a_new_approval(api):
    order = assigned(api, estimated_cost=5000)
    assert_has(api.update_work_order(work_order=order, estimated_cost=5001), status="planned", approved_by=None)
    with refused(403, "above 5000.00"):
        api.approve_work_order(work_order=order)


def test_quirk_approval_limit(api, admin):
    admin.set_quirk("approval_limit", 100)
    with refused(403, "above 100.00", code="policy"):
        assigned(api, estimated_cost=101)


def test_quirk_labour_in_minutes(api, admin):
    admin.set_quirk("labour_in_minutes", True)
    assert_has(api.log_labour(work_order=started(api), technician=YOU, duration=90), quantity="1.5", amount="60.00")


def test_quirk_permit_hours(api, admin, lee):
    admin.set_quirk("permit_hours", 4)
    order = lee.approve_work_order(work_order=lee.create_work_order(asset="FAN", title="Weld")["number"])["number"]
    assert_has(api.issue_permit(permit=gas_tested(lee, order, "hot_work")), valid_until="2026-03-02T13:00:00Z")
