"""The world that the tests of clinic start from."""

from support.apps import DANA, LEE, YOU

ADA = {"family_name": "Ames", "given_name": "Ada", "birth_date": "1970-03-03"}


def set_up(admin):
    """You are a physician, Lee a resident and Dana a pharmacist. MRN-1 has had an allergy review, and is in ENC-1."""
    for email, profession in [(YOU, "physician"), (LEE, "resident"), (DANA, "pharmacist")]:
        admin.create_practitioner(email=email, name=email, profession=profession, licence_expires_on="2026-12-31")
    admin.create_session(practitioner=YOU, weekday="mon", opens="09:00", closes="10:00")
    admin.create_drug(code="AMOX", name="Amoxicillin", substances=["penicillin"], max_daily_dose=3000)
    admin.create_investigation(code="K", name="Potassium", unit="mmol/L", low="3.5", high=5, critical_high=6)
    admin.register_patient(**ADA)
    admin.acting_as(LEE).review_allergies(patient="MRN-1")
    admin.start_encounter(patient="MRN-1", practitioner=YOU, reason="Cough")


def prescribe(api, drug="AMOX", **changes):
    return api.prescribe_drug(**{"patient": "MRN-1", "drug": drug, "dose": 500, "times_a_day": 2, "days": 10} | changes)


def book(api, time, patient="MRN-1", **more):
    starts_at = f"2026-03-02T{time}:00Z"
    return api.book_appointment(patient=patient, practitioner=YOU, starts_at=starts_at, reason="Review", **more)


def potassium(api, value):
    order = api.order_investigation(patient="MRN-1", investigation="K", indication="I10")["number"]
    api.collect_order(order=order)
    return api.enter_result(order=order, value=value)
