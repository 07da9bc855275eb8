"""A fictional bottling plant: one repair is closed, one is under way behind a lock, and a service is due."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    early = api.at("2026-02-16T08:00:00Z")
    _equip(early)
    dana = early.acting_as(DANA)
    dana.start_outage(asset="CONV-1", kind="breakdown", reason="The belt stopped.")
    dana.create_work_order(asset="CONV-1", title="Replace the drive bearing", priority="emergency")
    dana.approve_work_order(work_order="WO-1")
    dana.assign_work_order(work_order="WO-1", scheduled_on="2026-02-16", crew=[DANA])
    dana.start_work(work_order="WO-1")
    dana.issue_part(work_order="WO-1", part="BRG-6205", quantity=2)
    dana = dana.at("2026-02-16T11:00:00Z")
    dana.log_labour(work_order="WO-1", technician=DANA, duration=3)
    dana.complete_work(work_order="WO-1", work_done="Both bearings had run dry.", cause="lubrication")
    dana.return_to_service(asset="CONV-1")
    dana.close_work_order(work_order="WO-1")

    you, lee = api.acting_as(YOU), api.acting_as(LEE)
    lee.record_reading(meter="PUMP-1-VIB", value="8.2")
    lee.accept_request(work_request="WR-1")
    lee.approve_work_order(work_order="WO-2")
    lee.assign_work_order(work_order="WO-2", scheduled_on="2026-03-02", crew=[YOU])
    you.start_outage(asset="PUMP-1", kind="planned", reason="High vibration")
    you.apply_lock(work_order="WO-2", point="Breaker 14", lock="L-101")
    you.request_permit(work_order="WO-2", hazard="hazardous_energy", precautions="Drain the casing first.")
    lee.verify_isolation(isolation=1)
    lee.issue_permit(permit="PTW-1")
    you.start_work(work_order="WO-2")
    lee.record_reading(meter="COMP-1-HRS", value=2040)
    lee.generate_preventive_work()
    lee.request_work(asset="CONV-1", problem="A guard rattles.", priority="low")


def _equip(api: Client) -> None:
    api.create_location(code="LINE-1", name="Bottling line")
    api.create_location(code="UTIL", name="Utilities room")
    api.create_asset(tag="CONV-1", name="Infeed conveyor", location="LINE-1", criticality="high")
    api.create_asset(tag="MOTOR-1", name="Conveyor motor", location="LINE-1", parent="CONV-1")
    api.create_asset(tag="PUMP-1", name="Syrup pump", location="LINE-1", hazards=["hazardous_energy"])
    api.create_asset(tag="COMP-1", name="Air compressor", location="UTIL", warranty_until="2026-11-30")
    api.attach_document(asset="COMP-1", file={"filename": "service.txt", "text": "Service every 2,000 hours.\n"})
    for email, name in [(YOU, "You"), (DANA, "Dana"), (LEE, "Lee")]:
        api.create_technician(email=email, name=name, trade="mechanic", hourly_rate=48, issues_permits=email == LEE)
        api.certify_technician(technician=email, hazard="hazardous_energy", valid_until="2026-12-31")
    api.create_contractor(code="AIRCO", name="Example Air Services", insured_until="2026-09-30")
    api.create_part(code="BRG-6205", name="Ball bearing 6205", bin="B-3", minimum=4)
    api.receive_part(part="BRG-6205", quantity=5, unit_cost="11.40")
    api.create_meter(code="COMP-1-HRS", asset="COMP-1", kind="counter", unit="h")
    api.create_meter(code="PUMP-1-VIB", asset="PUMP-1", kind="gauge", unit="mm/s", alarm_high="7.1")
    steps = [{"text": "Change the air filter"}, {"text": "Check the pressure", "unit": "bar", "low": 7, "high": 8}]
    api.create_procedure(code="COMP-2000", title="Compressor service", steps=steps, estimated_hours=2)
    api.create_schedule(asset="COMP-1", procedure="COMP-2000", every_days=180, meter="COMP-1-HRS", every_units=2000)
