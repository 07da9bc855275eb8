"""Every operation of clinic, with its effect read back. Refusals and quirks are in test_clinic_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, NOW, YOU, assert_has, each
from support.clinic import ADA, book, potassium, prescribe, set_up

LETTER = {"filename": "letter.txt", "text": "Seen in clinic."}


@pytest.fixture(autouse=True)
def practice(admin):
    set_up(admin)


def test_workflow_of_a_visit(api, admin):
    api.cancel_encounter(encounter="ENC-1", reason="Left without being seen")
    visit = api.check_in_patient(appointment=book(api, "09:15")["id"])["number"]
    assert_has(api.record_vitals(patient="MRN-1", weight=81, height=180), bmi="25")
    api.create_problem(patient="MRN-1", code="J18.9", description="Pneumonia")
    prescribe(api)
    api.administer_dose(prescription="RX-1")
    admin.acting_as(DANA).dispense_prescription(prescription="RX-1")
    assert_has(api.get_prescription(prescription="RX-1"), filled_on=["2026-03-02"], ends_on="2026-03-11")
    assert each(api.list_administrations(prescription="RX-1"), "created_by", "dose") == [(YOU, "500")]

    lee = admin.acting_as(LEE)
    note = lee.create_note(encounter=visit, body="Crackles.")["id"]
    lee.update_note(note=note, body="Crackles at the left base.")
    lee.sign_note(note=note)
    lacking = ["note 1 is awaiting_cosign", "it has no diagnosis"]
    assert each(api.report_incomplete_encounters(), "encounter", "lacking") == [(visit, lacking)]
    assert_has(api.show_inbox(practitioner=YOU), to_cosign=[note])
    api.cosign_note(note=note)
    api.code_encounter(encounter=visit, diagnoses=["J18.9"])
    api.close_encounter(encounter=visit)
    api.addend_note(note=note, body="Right base, not left.")

    addenda = [{"author": YOU, "written_at": NOW, "body": "Right base, not left."}]
    assert_has(api.get_note(note=note), body="Crackles at the left base.", cosigned_by=YOU, addenda=addenda)
    assert each(api.list_encounters(), "status", "diagnoses") == [("cancelled", []), ("closed", ["J18.9"])]
    summary = api.summarise_chart(patient="MRN-1")
    assert (summary["age"], summary["latest_vitals"]["weight_kg"]) == (55, "81")
    assert (each(summary["problems"], "code"), each(summary["medications"], "drug")) == (["J18.9"], ["AMOX"])


def test_the_catalogues(api, admin):
    admin.update_practitioner(practitioner=LEE, profession="physician")
    admin.update_drug(drug="AMOX", max_daily_dose=4000)
    admin.create_interaction(first="penicillin", second="methotrexate", severity="major", effect="Toxicity")
    assert each(api.list_practitioners(profession="physician"), "email") == [YOU, LEE]
    assert each(api.list_drugs(substances="penicillin"), "max_daily_dose") == ["4000"]
    assert each(api.list_interactions(q="methotrexate"), "severity") == ["major"]
    assert each(api.list_investigations(), "unit") == ["mmol/L"]


def test_the_diary(api):
    first, second, third = (book(api, time)["id"] for time in ("09:00", "09:15", "09:45"))
    assert api.find_free_slots(practitioner=YOU, day="2026-03-02") == ["2026-03-02T09:30:00Z"]
    api.mark_no_show(appointment=first)
    api.cancel_appointment(appointment=third, reason="Better")
    api.reschedule_appointment(appointment=second, starts_at="2026-03-09T09:00:00Z")
    assert each(api.list_appointments(status="booked"), "ends_at") == ["2026-03-09T09:15:00Z"]
    row = {"practitioner": YOU, "attended": 0, "no_shows": 1, "cancelled": 1}
    assert api.report_attendance(since="2026-03-02", before="2026-03-03") == [row]
    api.delete_session(session=1)
    assert each(api.list_sessions(practitioner=YOU), "id") == []


def test_a_merge_moves_the_chart(api, admin):
    api.register_patient(**ADA | {"given_name": "Adelaide"})
    api.update_patient(patient="MRN-1", phone="555-0100")
    api.create_allergy(patient="MRN-2", substance="latex", reaction="Rash", severity="mild")
    assert [each(group, "mrn") for group in api.find_duplicate_patients()] == [["MRN-1", "MRN-2"]]
    admin.merge_patients(patient="MRN-1", duplicate="MRN-2")
    assert each(api.list_allergies(patient="MRN-1"), "substance") == ["latex"]
    assert_has(api.get_patient(patient="MRN-1"), phone="555-0100", allergies_reviewed_on=None)
    assert each(api.list_patients(status="merged"), "merged_into") == ["MRN-1"]


def test_a_death_ends_what_was_planned(api):
    book(api, "09:30")
    prescribe(api)
    api.order_investigation(patient="MRN-1", investigation="K", indication="I10")
    api.record_death(patient="MRN-1", died_on="2026-03-02")
    ended = [each(page, "status") for page in (api.list_appointments(), api.list_prescriptions(), api.list_orders())]
    assert ended == [["cancelled"], ["discontinued"], ["cancelled"]]


def test_mistakes_are_marked_and_only_drafts_vanish(api):
    api.delete_note(note=api.create_note(encounter="ENC-1", body="Draft")["id"])
    note = api.sign_note(note=api.create_note(encounter="ENC-1", body="Wrong chart")["id"])
    api.retract_note(note=note["id"], reason="Another patient")
    api.retract_vitals(vital_set=api.record_vitals(patient="MRN-1", pulse=60)["id"], reason="Another patient")
    assert each(api.list_notes(), "status") == each(api.list_vitals(patient="MRN-1"), "status") == ["entered_in_error"]


@pytest.mark.parametrize(
    ("changes", "total", "risk"),
    [
        ({}, 0, "low"),
        ({"respiration": 25}, 3, "low_medium"),
        ({"respiration": 21, "spo2": 95, "pulse": 91, "temperature": "38.1"}, 5, "medium"),
        ({"systolic": 100, "on_oxygen": True, "alert": False}, 7, "high"),
    ],
)
def test_early_warning_scores_at_the_edges_of_their_bands(api, changes, total, risk):
    signs = {"respiration": 20, "spo2": 96, "systolic": 111, "diastolic": 70, "pulse": 90, "temperature": 38}
    taken = api.record_vitals(patient="MRN-1", **signs | changes)
    assert_has(api.score_early_warning(vital_set=taken["id"]), total=total, risk=risk)


def test_a_prescription_through_an_allergy_scare(api):
    assert each(api.check_prescription(patient="MRN-1", drug="AMOX", dose=1600, times_a_day=2), "kind") == ["dose"]
    prescribe(api)
    allergy = api.create_allergy(patient="MRN-1", substance="Penicillins", reaction="Rash", severity="mild")
    assert each(api.review_medications(patient="MRN-1")["RX-1"], "kind", "level") == [("allergy", "blocks")]
    api.hold_prescription(prescription="RX-1", reason="Rash")
    api.refute_allergy(allergy=allergy["id"], reason="It was measles")
    assert_has(api.resume_prescription(prescription="RX-1"), status="active")
    api.renew_prescription(prescription="RX-1", dose=250)
    api.discontinue_prescription(prescription="RX-2", reason="Recovered")
    assert each(api.list_prescriptions(), "dose", "status_reason") == [("500", "Renewed."), ("250", "Recovered")]


def test_results_are_flagged_chased_corrected_and_trended(api):
    assert [potassium(api, value)["result"]["flag"] for value in ("3.4", "6.1")] == ["low", "critical"]
    inbox = api.show_inbox(practitioner=YOU)
    assert (inbox["results"], each(inbox["tasks"], "urgent")) == (["ORD-2", "ORD-1"], [True])
    api.acknowledge_result(order="ORD-2", action_taken="Phoned the patient")
    api.enter_result(order="ORD-2", value="5.0", correction_reason="Wrong tube")
    corrected = api.get_order(order="ORD-2")
    assert (corrected["status"], each(corrected["superseded"], "value")) == ("resulted", ["6.1"])
    assert each(api.trend_results(patient="MRN-1", investigation="K"), "change") == [None, "1.6"]
    api.order_investigation(patient="MRN-1", investigation="K", indication="I10")
    assert_has(api.cancel_order(order="ORD-3", reason="Not needed"), status="cancelled")


def test_recalls_follow_problems_and_results(api, world):
    problem = api.create_problem(patient="MRN-1", code="N18.3", description="Kidney disease")

    def recalled():
        return each(api.report_recalls(condition="N18", investigation="K", days=30), "last_collected_on")

    assert recalled() == [None]
    potassium(api, 4)
    assert recalled() == []
    world.set_time(datetime(2026, 4, 2, tzinfo=UTC))
    assert recalled() == ["2026-03-02"]
    api.resolve_problem(problem=problem["id"])
    assert (recalled(), each(api.list_problems(patient="MRN-1"), "resolved_on")) == ([], ["2026-04-02"])


def test_referrals_close_their_loops(api):
    for specialty in ("Cardiology", "Renal", "Eyes"):
        api.refer_patient(patient="MRN-1", specialty=specialty, diagnosis="I10", question="Advice", urgency="urgent")
    api.record_referral_response(referral="REF-1", accepted=True)
    api.attach_document(patient="MRN-1", title="Cardiology letter", file=LETTER)
    (letter,) = each(api.list_documents(patient="MRN-1"), "id")
    assert_has(api.download_document(document=letter), **LETTER)
    api.complete_referral(referral="REF-1", report=letter)
    api.record_referral_response(referral="REF-2", accepted=False)
    api.cancel_referral(referral="REF-3", reason="Seen privately")
    assert each(api.list_referrals(due_on_before="2026-03-17"), "status") == ["completed", "declined", "cancelled"]

    api.complete_task(task=1, outcome="Referred elsewhere")
    api.create_task(patient="MRN-1", title="Call back", assignee=LEE)
    expected = [("REF-2 to Renal was declined", YOU, "done"), ("Call back", LEE, "open")]
    assert each(api.list_tasks(), "title", "assignee", "status") == expected


def test_a_vaccine_series(api, admin):
    admin.create_vaccine(code="HEPB", name="Hepatitis B", doses=3, interval_days=28)
    assert each(api.list_vaccines(), "doses") == [3]
    api.add_past_immunisation(patient="MRN-1", vaccine="HEPB", given_on="2026-02-02")
    api.give_vaccine(patient="MRN-1", vaccine="HEPB", lot="L7", lot_expires_on="2026-03-02")
    assert each(api.list_immunisations(patient="MRN-1"), "lot") == [None, "L7"]
    forecast = each(api.forecast_immunisations(patient="MRN-1"), "dose_number", "due_on", "is_due")
    assert forecast == [(3, "2026-03-30", False)]


def test_a_release_leaves_drafts_behind_and_is_logged(api):
    api.sign_note(note=api.create_note(encounter="ENC-1", body="Signed")["id"])
    api.create_note(encounter="ENC-1", body="Draft")
    consent = api.create_consent(patient="MRN-1", recipient="Insurer", sections=["notes"], expires_on="2026-03-02")
    api.release_records(patient="MRN-1", recipient="insurer", purpose="insurance", sections=["notes"])
    api.revoke_consent(consent=consent["id"])
    assert each(api.list_disclosures(patient="MRN-1"), "consent", "records") == [(consent["id"], {"notes": [1]})]
    assert each(api.list_consents(patient="MRN-1"), "status") == ["revoked"]


def test_breaking_the_glass_is_audited_and_wears_off(api, admin, world):
    admin.restrict_chart(patient="MRN-1", care_team=[LEE])
    assert each(api.list_patients(), "mrn") == []
    api.break_glass(mrn="MRN-1", reason="Collapsed in reception")
    assert each(api.list_patients(), "mrn") == ["MRN-1"]
    assert each(admin.list_emergency_accesses(), "created_by", "reason") == [(YOU, "Collapsed in reception")]
    world.set_time(datetime(2026, 3, 3, 9, tzinfo=UTC))
    assert each(api.list_patients(), "mrn") == []
