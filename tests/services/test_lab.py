"""Every operation of lab, with its effect read back. Refusals and quirks are in test_lab_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import ADMIN, LEE, YOU, assert_has, each
from support.lab import calibrate, log, measure, set_up, settle


@pytest.fixture(autouse=True)
def bench(admin):
    set_up(admin)


def test_workflow_from_the_bench_to_a_certificate(api, admin, world):
    assert each(api.report_worklist(), "analysis", "due_on") == [("A-2", "2026-03-07"), ("A-1", "2026-03-07")]
    api.start_run(instrument="ICP", analyses=["A-1", "A-2"])
    standards = [{"concentration": x, "signal": 100 * x + 5} for x in (0, 10, 20)]
    api.fit_curve(run="RUN-1", standards=standards)
    api.enter_result(analysis="A-1", signal=507, dilution=2)
    api.enter_result(analysis="A-2", reading="0.4", dilution=2)
    assert api.check_run(run="RUN-1") == ["it has no control (record_control)", "it has no blank (record_blank)"]
    api.record_blank(run="RUN-1", reading="0.1")
    api.record_control(run="RUN-1", control="QC", reading="11.5")
    assert each(api.list_qc_results(run="RUN-1"), "z", "passed") == [(None, True), ("1.5", True)]
    api.complete_run(run="RUN-1")
    assert api.check_release(job="JOB-1") == ["A-1 is in_run", "A-2 is in_run"]
    admin.approve_run(run="RUN-1")
    run = api.get_run(run="RUN-1")
    assert (run["reviewed_by"], run["curve"]["slope"], run["curve"]["intercept"]) == (ADMIN, "100", "5")

    world.set_time(datetime(2026, 3, 5, tzinfo=UTC))
    api.issue_certificate(job="JOB-1")
    # 5.02 times 2 is 10.04, which passes a limit of 10 only because it is rounded first.
    assert api.print_certificate(certificate="COA-1.1")["text"].splitlines()[1:3] == [
        "S-1 Tap: Lead 10.0 ug/L by PB [pass]",
        "S-2 Tap: Lead <1 ug/L by PB [pass]",
    ]
    assert api.report_turnaround() == [{"method": "PB", "released": 2, "on_time": 2, "mean_days": "3"}]
    assert each(api.trend_results(client="ACME", method="PB"), "reported") == ["<1", "10.0"]
    assert api.price_job(job="JOB-1") == {"by_method": {"PB": "60.00"}, "total": "60.00"}
    assert_has(api.dispose_of_sample(sample="S-1", route="Acid waste"), status="disposed", custodian=None)


def test_a_complaint_leads_to_a_retest_and_an_amended_certificate(api, admin):
    admin.approve_run(run=measure(api, {"A-1": 2, "A-2": 3}))
    api.issue_certificate(job="JOB-1")
    api.raise_nonconformance(kind="complaint", title="Too low", analyses=["a-1"])
    api.submit_investigation(
        nonconformance="NC-1", root_cause="None", corrective_action="None", outcome="results_stand"
    )
    assert_has(admin.send_back_investigation(nonconformance="NC-1", comment="Look again"), status="open", outcome=None)
    settle(api, admin, "results_invalid")
    assert each(api.list_nonconformances(analyses="A-1"), "status") == ["closed"]
    assert_has(api.get_analysis(analysis="A-3"), retest_of="A-1", status="pending")
    admin.approve_run(run=measure(api, {"A-3": 7}))
    assert each(api.issue_certificate(job="JOB-1")["findings"], "analysis", "result") == [
        ("A-2", "3.0"),
        ("A-3", "7.0"),
    ]
    issued = each(api.list_certificates(), "number", "status", "amendment_reason")
    assert issued == [("COA-1.1", "superseded", None), ("COA-1.2", "current", "NC-1")]
    api.reopen_job(job="JOB-1", reason="One more tap")
    assert each(api.list_jobs(), "status") == ["open"]


def test_the_catalogue(api, admin):
    api.update_client(client="ACME", name="Acme Water")
    admin.update_method(method="PB", price=35)
    admin.update_specification_limit(specification_limit=1, high=5)
    admin.update_control(control="QC", sd="0.5")
    admin.create_method(code="OLD", analyte="Lead", unit="ug/L", instrument_kind="AA")
    admin.retire_method(method="OLD")
    assert each(api.list_clients(), "name") == ["Acme Water"]
    assert each(api.list_methods(), "price", "status") == [("35.00", "active"), ("0.00", "retired")]
    assert each(api.list_specifications(), "code") == ["TAP"]
    assert each(api.list_limits(specification="TAP"), "high") == ["5"]
    assert each(api.list_controls(), "sd") == ["0.5"]
    assert each(api.list_qualifications(), "analyst") == [YOU]


def test_the_chain_of_custody(api):
    api.create_storage_unit(code="F1", min_c=2, max_c=6)
    api.store_sample(sample="S-1", storage_unit="F1")
    api.check_out_sample(sample="S-1")
    assert_has(api.split_sample(sample="S-1", amount=30), number="S-1.1", amount="30", custodian=YOU, parent="S-1")
    api.hand_over_sample(sample="S-1", custodian=LEE)
    assert_has(api.get_sample(sample="S-1"), amount="70", custodian=LEE)
    assert each(api.list_custody_events(sample="S-1"), "destination") == ["expected", YOU, "F1", YOU, LEE]
    assert_has(api.request_analysis(sample="S-1.1", method="PB"), number="A-3", due_on="2026-03-07")


def test_work_that_is_called_off(api):
    api.reject_sample(sample="S-1", reason="Leaked")
    api.start_run(instrument="ICP", analyses=["A-2"])
    api.withdraw_from_run(analysis="A-2")
    api.cancel_analysis(analysis="A-2", reason="Not wanted")
    log(api, methods=["pb"])
    assert_has(api.cancel_job(job="JOB-1", reason="Withdrawn"), status="cancelled")
    assert each(api.list_analyses(status="cancelled"), "status_reason") == ["Leaked", "Not wanted", "Withdrawn"]
    assert each(api.list_samples(), "status") == ["rejected", "received", "expected"]


def test_an_excursion_opens_one_nonconformance(api):
    api.create_storage_unit(code="F1", min_c=2, max_c=6)
    api.store_sample(sample="S-2", storage_unit="F1")
    for celsius in (6, 9, 11):
        api.log_temperature(storage_unit="F1", celsius=celsius)
    assert each(api.list_temperatures(storage_unit="F1"), "nonconformance") == [None, "NC-1", None]
    assert each(api.list_storage_units(), "in_range") == [False]
    assert each(api.list_nonconformances(), "kind", "analyses") == [("temperature", ["A-2"])]


def test_reagents_pass_on_their_expiry_and_can_be_traced(api):
    api.create_reagent(lot="ACID", name="Acid", amount=50, unit="mL", expires_on="2027-01-01", days_once_open=7)
    api.open_reagent(reagent="ACID")
    portions = [{"reagent": "STD", "amount": 1}, {"reagent": "ACID", "amount": 20}]
    api.prepare_solution(lot="W1", name="Working", amount=100, unit="mL", keeps_days=30, portions=portions)
    api.use_reagent(run=api.start_run(instrument="ICP", analyses=["A-1"])["number"], reagent="W1", amount=10)
    api.discard_reagent(reagent="ACID", reason="Contaminated")
    assert each(api.list_reagents(), "amount", "status") == [("99", "open"), ("30", "discarded"), ("90", "open")]
    assert api.trace_reagent(reagent="ACID") == {"solutions": ["W1"], "runs": ["RUN-1"], "analyses": ["A-1"]}
    assert each(api.report_expiries(days=10), "name", "last_day") == [("W1", "2026-03-09"), ("ICP", "2026-03-12")]


def test_only_a_calibration_brings_an_instrument_back(api):
    api.take_out_of_service(instrument="ICP", reason="Torch cracked")
    calibrate(api, "10.6")
    assert each(api.list_instruments(), "status", "calibrated_until") == [("out_of_service", None)]
    calibrate(api, "9.5")
    assert each(api.list_instruments(), "status", "calibrated_until") == [("in_service", "2026-03-12")]
    assert each(api.list_calibrations(instrument="ICP"), "passed") == [True, False, True]


def test_a_rejected_run_keeps_its_results_but_leaves_the_chart(api):
    api.reject_run(run=measure(api, {"A-1": 2}, control=14), reason="QC failed")
    analysis = api.get_analysis(analysis="A-1")
    assert (analysis["status"], each(analysis["earlier_results"], "reported")) == ("pending", ["2.0"])
    measure(api, {"A-1": 2}, control=9)
    measure(api, {"A-2": 2}, control=11)
    assert_has(api.chart_control(control="QC"), mean="10", sd="1.414214", cv_percent="14.14")
    assert each(api.list_runs(), "status") == ["rejected", "completed", "completed"]


def test_raw_data(api):
    api.start_run(instrument="ICP", analyses=["A-1"])
    api.attach_data_file(run="RUN-1", file={"filename": "raw.csv", "text": "1,2"})
    (data_file,) = each(api.list_data_files(run="RUN-1"), "id")
    assert_has(api.download_data_file(data_file=data_file), filename="raw.csv", text="1,2")
