"""The world that the tests of lab start from."""

from support.apps import DANA, YOU


def set_up(admin):
    """You hold S-1 and S-2, whose lead (A-1, A-2) may be 10 at most. ICP is calibrated until 12 March."""
    admin.create_client(code="ACME", name="Acme")
    terms = {"loq": "0.5", "upper_limit": 50, "decimals": 1, "holding_hours": 48, "max_receipt_c": 6, "price": 30}
    admin.create_method(code="PB", analyte="Lead", unit="ug/L", instrument_kind="ICP", **terms)
    admin.create_specification(code="TAP", name="Tap water")
    admin.create_specification_limit(specification="TAP", method="PB", high=10)
    admin.qualify_analyst(method="PB", analyst=YOU, expires_on="2026-12-31")
    admin.create_reagent(lot="STD", name="Standard", amount=100, unit="mL", expires_on="2026-06-30")
    admin.open_reagent(reagent="STD")
    admin.create_instrument(code="ICP", kind="ICP", calibration_days=10, tolerance_percent=5)
    calibrate(admin, "10.5")
    admin.create_control(code="QC", method="PB", mean=10, sd=1, expires_on="2026-12-31")
    admin.create_job(client="ACME", reference="Survey")
    for sample, time in [("S-1", "08:00"), ("S-2", "07:00")]:
        log(admin, time, specification="TAP")
        admin.acting_as(YOU).receive_sample(sample=sample, amount=100, amount_unit="mL", temperature_c=4)


def log(api, time="08:00", job="JOB-1", **more):
    return api.log_sample(job=job, description="Tap", matrix="water", collected_at=f"2026-03-02T{time}:00Z", **more)


def calibrate(api, measured):
    return api.calibrate_instrument(instrument="ICP", standard="STD", points=[{"nominal": 10, "measured": measured}])


def measure(api, readings, control=10, blank=0):
    """A completed run, with a reading for each analysis."""
    run = api.start_run(instrument="ICP", analyses=list(readings))["number"]
    api.record_blank(run=run, reading=blank)
    api.record_control(run=run, control="QC", reading=control)
    for analysis, reading in readings.items():
        api.enter_result(analysis=analysis, reading=reading)
    return api.complete_run(run=run)["number"]


def settle(api, admin, outcome, nonconformance="NC-1"):
    api.submit_investigation(
        nonconformance=nonconformance, root_cause="Found", corrective_action="Done", outcome=outcome
    )
    admin.acting_as(DANA).close_nonconformance(nonconformance=nonconformance)
