"""The world that the tests of maintenance start from."""

from support.apps import LEE, YOU

GOOD_AIR = {"oxygen_percent": "20.9", "lel_percent": 0, "h2s_ppm": 0}


def set_up(admin):
    """A FAN with its MOTOR, a procedure of two steps, and 5 belts at 10.00. You do the work; Lee issues permits."""
    admin.create_location(code="HALL", name="Hall")
    admin.create_asset(tag="FAN", name="Fan", location="HALL")
    admin.create_asset(tag="MOTOR", name="Motor", location="HALL", parent="FAN")
    for email in (YOU, LEE):
        admin.create_technician(email=email, name=email, trade="fitter", hourly_rate=40, issues_permits=True)
    for hazard in ("hot_work", "confined_space", "hazardous_energy"):
        admin.certify_technician(technician=YOU, hazard=hazard, valid_until="2026-03-31")
    steps = [{"text": "Clean"}, {"text": "Measure the current", "unit": "A", "high": 5}]
    admin.create_procedure(code="SERVICE", title="Service", steps=steps, estimated_hours=2)
    admin.create_part(code="BELT", name="Belt", minimum=4)
    admin.receive_part(part="BELT", quantity=5, unit_cost=10)


def assigned(api, asset="FAN", **more):
    order = api.create_work_order(asset=asset, title="Repair", **more)["number"]
    api.approve_work_order(work_order=order)
    api.assign_work_order(work_order=order, scheduled_on="2026-03-02", crew=[YOU])
    return order


def started(api, **more):
    return api.start_work(work_order=assigned(api, **more))["number"]


def gas_tested(api, order, hazard):
    permit = api.request_permit(work_order=order, hazard=hazard, precautions="A watcher")["number"]
    api.record_gas_test(permit=permit, **GOOD_AIR)
    return permit
