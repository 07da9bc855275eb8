"""A fictional water laboratory, with one job reported, one in review and one on the bench."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    early = api.at("2026-02-23T09:00:00Z")
    _equip(early)
    dana = early.acting_as(DANA)
    for number, (place, lead) in enumerate([("School kitchen", "2.4"), ("Old library", "14.8"), ("Clinic", None)], 1):
        job, run, analysis = f"JOB-{number}", f"RUN-{number}", f"A-{number}"
        dana.create_job(client="WATERCO", reference=f"Survey {number}")
        sample = dana.log_sample(
            job=job, description=place, matrix="water", collected_at="2026-02-23T07:00:00Z", specification="POTABLE"
        )["number"]
        dana.receive_sample(sample=sample, amount=500, amount_unit="mL", temperature_c=4)
        dana.start_run(instrument="ICP-1", analyses=[analysis])
        dana.store_sample(sample=sample, storage_unit="FRIDGE-1")
        if lead:
            dana.use_reagent(run=run, reagent="HNO3-07", amount=5)
            dana.record_blank(run=run, reading="0.1")
            dana.record_control(run=run, control="PB-QC-5", reading="5.1")
            dana.enter_result(analysis=analysis, reading=lead)
            dana.attach_data_file(run=run, file={"filename": "run.csv", "text": f"sample,lead\n{sample},{lead}\n"})
            dana.complete_run(run=run)
    lee = api.acting_as(LEE).at("2026-02-25T11:00:00Z")
    lee.approve_run(run="RUN-1")
    lee.issue_certificate(job="JOB-1")
    lee.raise_nonconformance(kind="deviation", title="The bottle's label was smudged", analyses=["A-3"])
    api.log_temperature(storage_unit="FRIDGE-1", celsius="3.8")
    api.log_sample(
        job="JOB-3", description="Well", matrix="water", collected_at="2026-03-02T07:30:00Z", methods=["PB", "NO3"]
    )
    api.acting_as(YOU).receive_sample(sample="S-4", amount=250, amount_unit="mL", temperature_c=9)


def _equip(api: Client) -> None:
    api.create_client(code="WATERCO", name="Example Water", email="quality@water.example")
    api.create_method(code="PB", analyte="Lead", unit="µg/L", instrument_kind="ICP-MS", loq="0.5", decimals=1, price=28)
    api.create_method(
        code="NO3", analyte="Nitrate", unit="mg/L", instrument_kind="IC", holding_hours=48, max_receipt_c=6, price=15
    )
    api.create_specification(code="POTABLE", name="Drinking water")
    api.create_specification_limit(specification="POTABLE", method="PB", high=10)
    for analyst in (YOU, DANA):
        api.qualify_analyst(method="PB", analyst=analyst, expires_on="2026-12-31")
    for lot, name in [("HNO3-07", "Nitric acid"), ("PB-STD-2", "Lead standard")]:
        api.create_reagent(lot=lot, name=name, amount=500, unit="mL", expires_on="2026-09-30")
        api.open_reagent(reagent=lot)
    for code, kind in [("ICP-1", "ICP-MS"), ("IC-1", "IC")]:
        api.create_instrument(code=code, kind=kind, calibration_days=30, tolerance_percent=5)
    api.calibrate_instrument(instrument="ICP-1", standard="PB-STD-2", points=[{"nominal": 10, "measured": "10.2"}])
    api.create_control(code="PB-QC-5", method="PB", mean=5, sd="0.2", expires_on="2026-06-30")
    api.create_storage_unit(code="FRIDGE-1", min_c=2, max_c=6)
