"""What lab refuses, and its quirks."""

from datetime import UTC, datetime

import pytest

from support.apps import LEE, YOU, assert_has, each, refused
from support.lab import calibrate, log, measure, set_up, settle


@pytest.fixture(autouse=True)
def bench(admin):
    set_up(admin)


def start(api):
    return api.start_run(instrument="ICP", analyses=["A-1", "A-2"])["number"]


@pytest.mark.parametrize(("qc", "words"), [({"control": "13.1"}, "QC read 13.1"), ({"blank": "0.5"}, "blank read 0.5")])
def test_failed_qc_blocks_approval_and_so_release(api, admin, qc, words):
    run = measure(api, {"A-1": 1, "A-2": 1}, **qc)
    with refused(409, words):
        admin.approve_run(run=run)
    with refused(409, "A-1 is in_run"):
        api.issue_certificate(job="JOB-1")


@pytest.mark.parametrize(
    ("rules", "readings", "violations"),
    [
        (None, [13], []),
        (None, ["12.1", "12.1"], ["2_2s"]),
        (None, ["12.1", "7.9"], ["R_4s"]),
        (None, ["11.1"] * 4, []),
        (["4_1s"], ["11.1"] * 4, ["4_1s"]),
        (["10_x"], ["9.9"] * 9, []),
        (["10_x"], ["9.9"] * 10, ["10_x"]),
    ],
)
def test_westgard_rules_and_quirk_qc_rules(api, admin, rules, readings, violations):
    admin.set_quirk("qc_rules", rules)
    run = start(api)
    assert [api.record_control(run=run, control="QC", reading=one) for one in readings][-1]["violations"] == violations


def test_2_2s_looks_across_runs(api):
    measure(api, {"A-1": 1}, control="12.5")
    assert api.check_run(run=measure(api, {"A-2": 1}, control="12.5")) == ["QC failed: QC read 12.5"]


def test_a_lapsed_calibration_blocks_a_start_and_an_approval(api, world):
    run = api.start_run(instrument="ICP", analyses=["A-1"])["number"]
    world.set_time(datetime(2026, 3, 13, tzinfo=UTC))
    with refused(409, "ICP has no current calibration"):
        api.start_run(instrument="ICP", analyses=["A-2"])
    assert api.enter_result(analysis="A-1", reading=1)["result"]["qualifiers"] == ["holding_time", "uncalibrated"]
    calibrate(api, 10)
    assert "A-1 was measured with no current calibration" in api.check_run(run=run)


def test_a_failed_calibration_holds_what_was_measured_before_it(api, admin):
    admin.approve_run(run=measure(api, {"A-1": 1, "A-2": 1}))
    calibrate(api, 12)
    with refused(409, "A-1 is held by NC-1; A-2 is held by NC-1"):
        api.issue_certificate(job="JOB-1")


def test_a_failure_cannot_be_tested_away(api, admin):
    run = measure(api, {"A-1": "10.05", "A-2": 1})
    with refused(409, "A-1 is out of specification"):
        api.reject_run(run=run, reason="Try again")
    admin.approve_run(run=run)
    with refused(409, "A-1 is for this already"):
        api.request_analysis(sample="S-1", method="PB")
    with refused(409, "held by NC-1"):
        api.issue_certificate(job="JOB-1")
    settle(api, admin, "results_stand")
    assert each(api.issue_certificate(job="JOB-1")["findings"], "verdict") == ["fail", "pass"]


def test_abandoning_a_run_does_not_bury_a_failure(api):
    run = start(api)
    api.enter_result(analysis="A-1", reading=11)
    api.reject_run(run=run, reason="Power cut")
    assert "A-1 is held by NC-1" in api.check_release(job="JOB-1")


def test_nobody_reviews_their_own_work(api):
    with refused(403, "You worked on RUN-1"):
        api.approve_run(run=measure(api, {"A-1": 1}))
    api.raise_nonconformance(kind="deviation", title="Spill", analyses=[])
    api.submit_investigation(nonconformance="NC-1", root_cause="x", corrective_action="y", outcome="results_stand")
    with refused(403, "your own investigation"):
        api.close_nonconformance(nonconformance="NC-1")


def test_an_analyst_needs_a_current_qualification(api, admin):
    admin.qualify_analyst(method="PB", analyst=YOU, expires_on="2026-03-01")
    with refused(403, "no current qualification in PB"):
        start(api)


def test_a_result_stays_in_range_and_changes_only_with_a_reason(api):
    start(api)
    with refused(409, "Dilute it"):
        api.enter_result(analysis="A-1", reading=51)
    api.enter_result(analysis="A-1", reading=5)
    with refused(422, "Give change_reason"):
        api.enter_result(analysis="A-1", reading=6)
    changed = api.enter_result(analysis="A-1", reading=0, dilution=100, change_reason="Diluted")
    assert_has(changed["result"], reported="<50", verdict="indeterminate")
    assert each(changed["earlier_results"], "reported") == ["5.0"]


def test_a_warm_sample_is_qualified(api):
    log(api, methods=["PB"])
    with refused(409, "S-3 is expected"):
        api.start_run(instrument="ICP", analyses=["A-3"])
    api.receive_sample(sample="S-3", amount=1, amount_unit="L", temperature_c=7)
    measure(api, {"A-3": 1})
    assert_has(api.get_analysis(analysis="A-3")["result"], qualifiers=["received_warm"], verdict=None)


def test_a_poor_curve_is_refused(api):
    standards = [{"concentration": x, "signal": y} for x, y in [(0, 0), (1, 10), (2, 12)]]
    with refused(409, "r² 0.870968"):
        api.fit_curve(run=start(api), standards=standards)


def test_custody_storage_and_retention(api):
    api.create_storage_unit(code="F1", min_c=2, max_c=6, capacity=1)
    api.store_sample(sample="S-1", storage_unit="F1")
    with refused(409, "Use check_out_sample"):
        api.hand_over_sample(sample="S-1", custodian=LEE)
    with refused(409, "F1 is full"):
        api.store_sample(sample="S-2", storage_unit="F1")
    with refused(409, "Only 100 mL is left"):
        api.split_sample(sample="S-2", amount=101)
    with refused(409, "cannot dispose of its samples"):
        api.dispose_of_sample(sample="S-2", route="Drain")


def test_an_expired_standard_calibrates_nothing(api, world):
    world.set_time(datetime(2026, 7, 1, tzinfo=UTC))
    with refused(409, "expired on 2026-06-30"):
        calibrate(api, 10)


def test_quirk_reading_factors(api, admin):
    admin.set_quirk("reading_factors", {"PB": 1000})
    assert_has(api.record_control(run=start(api), control="QC", reading="0.011"), value="11", passed=True)
    assert_has(api.enter_result(analysis="A-1", reading="0.004")["result"], reported="4.0")


def test_quirk_run_size(api, admin):
    admin.set_quirk("run_size", 1)
    with refused(422, "at most 1 analyses", code="policy"):
        start(api)
