"""A fictional family practice. Its formulary, ranges and schedules are for illustration, not for clinical use."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    _stock_the_catalogues(api)
    for email, name, profession in [(YOU, "You", "physician"), (DANA, "Dana", "physician"), (LEE, "Lee", "resident")]:
        api.create_practitioner(email=email, name=name, profession=profession, licence_expires_on="2027-12-31")
        api.create_session(practitioner=email, weekday="mon", opens="09:00", closes="12:00")
    dana, lee = (api.acting_as(person).at("2026-02-23T09:00:00Z") for person in (DANA, LEE))
    for given_name, born in [("Alma", "1961-04-12"), ("Bruno", "2019-09-30"), ("Cleo", "1988-01-05")]:
        patient = dana.register_patient(family_name="Example", given_name=given_name, birth_date=born)
        dana.review_allergies(patient=patient["mrn"])

    dana.create_allergy(patient="MRN-1", substance="penicillin", reaction="Hives", severity="moderate")
    dana.create_problem(patient="MRN-1", code="E11.9", description="Type 2 diabetes")
    dana.start_encounter(patient="MRN-1", practitioner=DANA, reason="Diabetes review")
    dana.record_vitals(patient="MRN-1", systolic=138, diastolic=84, pulse=76, respiration=14, spo2=97, temperature=37)
    dana.prescribe_drug(patient="MRN-1", drug="METFORMIN", dose=500, times_a_day=2, days=30, refills=5)
    for investigation in ("HBA1C", "K"):
        dana.order_investigation(patient="MRN-1", investigation=investigation, indication="E11.9")
    dana.collect_order(order="ORD-2")
    dana.enter_result(order="ORD-2", value="6.4")
    dana.refer_patient(patient="MRN-1", specialty="Ophthalmology", diagnosis="E11.9", question="Retinal screening.")
    dana.sign_note(note=dana.create_note(encounter="ENC-1", body="Feels well. Start metformin; bloods today.")["id"])
    dana.code_encounter(encounter="ENC-1", diagnoses=["E11.9"])
    dana.close_encounter(encounter="ENC-1")
    dana.create_consent(patient="MRN-1", recipient="Example Life", sections=["problems"], expires_on="2026-12-31")
    dana.attach_document(patient="MRN-1", title="Old records", file={"filename": "letter.txt", "text": "No surgery."})

    lee.start_encounter(patient="MRN-2", practitioner=LEE, reason="Earache")
    lee.record_vitals(patient="MRN-2", temperature="38.4", weight=21, height=117)
    lee.prescribe_drug(patient="MRN-2", drug="AMOXICILLIN", dose=500, times_a_day=3, days=10)
    lee.sign_note(note=lee.create_note(encounter="ENC-2", body="Left drum red and bulging. Amoxicillin.")["id"])
    lee.add_past_immunisation(patient="MRN-2", vaccine="MMR", given_on="2020-10-15")
    for patient, time, reason in [("MRN-1", "09:30", "Potassium result"), ("MRN-3", "10:00", "New patient")]:
        api.book_appointment(patient=patient, practitioner=YOU, starts_at=f"2026-03-02T{time}:00Z", reason=reason)


def _stock_the_catalogues(api: Client) -> None:
    api.create_drug(code="AMOXICILLIN", name="Amoxicillin", substances=["penicillin"], max_daily_dose_per_kg=90)
    api.create_drug(code="METFORMIN", name="Metformin", max_daily_dose=2550)
    api.create_drug(code="IBUPROFEN", name="Ibuprofen", substances=["NSAID"], max_daily_dose=3200)
    api.create_drug(code="WARFARIN", name="Warfarin")
    api.create_drug(code="OXYCODONE", name="Oxycodone", substances=["opioid"], controlled=True)
    api.create_interaction(first="warfarin", second="NSAID", severity="major", effect="Risk of bleeding")
    api.create_investigation(code="HBA1C", name="Haemoglobin A1c", unit="%", low=4, high="5.6")
    api.create_investigation(code="K", name="Potassium", unit="mmol/L", low="3.5", high="5.1", critical_high=6)
    api.create_investigation(code="CT-CHEST", name="CT of the chest", contrast="iodinated contrast")
    api.create_vaccine(code="MMR", name="Measles, mumps, rubella", substances=["gelatin"], min_age_months=12, doses=2)
