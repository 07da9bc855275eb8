"""What clinic refuses, and its quirks."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, YOU, assert_has, each, refused
from support.clinic import ADA, book, potassium, prescribe, set_up


@pytest.fixture(autouse=True)
def practice(admin):
    set_up(admin)


def allergic_to(api, substance):
    api.create_allergy(patient="MRN-1", substance=substance, reaction="Anaphylaxis", severity="severe")


def test_a_note_is_its_authors_and_once_signed_takes_only_addenda(api, admin):
    note = api.create_note(encounter="ENC-1", body="Clear chest.")["id"]
    with refused(403, "This draft is you@"):
        admin.acting_as(LEE).update_note(note=note, body="Wheeze.")
    with refused(409, "note 1 is draft; it has no diagnosis"):
        api.close_encounter(encounter="ENC-1")
    api.sign_note(note=note)
    with refused(409, "Use addend_note"):
        api.update_note(note=note, body="Wheeze.")
    with refused(409, "Use addend_note"):
        api.delete_note(note=note)
    with refused(403, "takes a physician"):
        admin.acting_as(LEE).retract_note(note=note, reason="I disagree")


def test_an_allergy_blocks_every_way_to_the_patient(api, admin):
    prescribe(api)
    admin.create_vaccine(code="V", name="Vaccine", substances=["penicillin"])
    admin.create_investigation(code="CT", name="CT", contrast="iohexol")
    allergic_to(api, "Penicillin")
    allergic_to(api, "iohexol")
    for attempt in (
        lambda: api.renew_prescription(prescription="RX-1", override_reason="Worth the risk"),
        lambda: api.administer_dose(prescription="RX-1"),
        lambda: admin.acting_as(DANA).dispense_prescription(prescription="RX-1"),
        lambda: api.give_vaccine(patient="MRN-1", vaccine="V", lot="1", lot_expires_on="2027-01-01"),
        lambda: api.order_investigation(patient="MRN-1", investigation="CT", indication="R05"),
    ):
        with refused(409, "allergic to"):
            attempt()


def test_prescribing_needs_a_review_a_profession_and_a_licence(api, admin):
    api.register_patient(**ADA | {"given_name": "Bea"})
    with refused(409, "not reviewed"):
        prescribe(api, patient="MRN-2")
    with refused(403, "physician or resident"):
        prescribe(admin.acting_as(DANA))
    admin.update_practitioner(practitioner=YOU, licence_expires_on="2026-03-01")
    with refused(403, "licence lapsed"):
        prescribe(api)


def test_interactions_block_or_need_a_reason(api, admin):
    prescribe(api)
    for code, severity in [("WARF", "major"), ("MTX", "contraindicated")]:
        admin.create_drug(code=code, name=code)
        admin.create_interaction(first="Penicillin", second=code, severity=severity, effect="Harm")
    with refused(409, "RX-1 is for this drug"):
        prescribe(api)
    with refused(409, "No override helps"):
        prescribe(api, "MTX", override_reason="Monitored")
    with refused(409, "give override_reason"):
        prescribe(api, "WARF")
    assert_has(prescribe(api, "WARF", override_reason="Monitored"), status="active")


def test_a_dose_by_weight_uses_the_latest_standing_weight(api, admin):
    admin.update_drug(drug="AMOX", max_daily_dose_per_kg=40)
    with refused(409, "depends on a weight"):
        prescribe(api)
    api.record_vitals(patient="MRN-1", weight=20)
    api.retract_vitals(vital_set=api.record_vitals(patient="MRN-1", weight=200)["id"], reason="Typo")
    with refused(409, "1000 mg a day is above the limit of 800"):
        prescribe(api)


def test_controlled_drugs(api, admin):
    admin.update_drug(drug="AMOX", controlled=True)
    with refused(403, "is controlled"):
        prescribe(api)
    admin.update_practitioner(practitioner=YOU, may_prescribe_controlled=True)
    with refused(422, "no refills"):
        prescribe(api, refills=1)


def test_doses_and_refills_cannot_come_early(api, admin, world):
    prescribe(api, refills=1, times_a_day=1)
    dana = admin.acting_as(DANA)
    api.administer_dose(prescription="RX-1")
    with refused(409, "24 hours"):
        api.administer_dose(prescription="RX-1")
    dana.dispense_prescription(prescription="RX-1")
    with refused(409, "Wait until 2026-03-10"):
        dana.dispense_prescription(prescription="RX-1")
    world.set_time(datetime(2026, 3, 10, tzinfo=UTC))
    dana.dispense_prescription(prescription="RX-1")
    with refused(409, "no refills left"):
        dana.dispense_prescription(prescription="RX-1")
    world.set_time(datetime(2026, 3, 22, tzinfo=UTC))
    with refused(409, "lapsed after 2026-03-21"):
        api.administer_dose(prescription="RX-1")


def test_a_critical_result_needs_action_and_a_correction_a_reason(api):
    potassium(api, 7)
    with refused(422, "action_taken"):
        api.acknowledge_result(order="ORD-1")
    with refused(422, "correction_reason"):
        api.enter_result(order="ORD-1", value=4)


def test_nobody_is_double_booked_or_booked_outside_a_session(api):
    api.register_patient(**ADA | {"given_name": "Bea"})
    book(api, "09:00", minutes=30)
    with refused(409, "practitioner has another appointment"):
        book(api, "09:15", "MRN-2")
    with refused(409, "no session then"):
        book(api, "09:50", "MRN-2")
    with refused(409, "not started yet"):
        api.mark_no_show(appointment=book(api, "09:30", "MRN-2")["id"])


def test_one_person_has_one_chart_and_the_dead_get_no_orders(api):
    with refused(409, "MRN-1 has this name"):
        api.register_patient(**ADA)
    api.record_death(patient="MRN-1", died_on="2026-03-01")
    with refused(409, "is deceased"):
        prescribe(api)


@pytest.mark.parametrize("signs", [{"temperature": "98.6"}, {"systolic": 80, "diastolic": 120}, {"systolic": 120}, {}])
def test_impossible_vitals(api, signs):
    with refused(422, ""):
        api.record_vitals(patient="MRN-1", **signs)


def test_a_vaccine_cannot_come_early(api, admin):
    admin.create_vaccine(code="ZOSTER", name="Shingles", min_age_months=720)
    with refused(409, "Wait until 2030-03-03"):
        api.give_vaccine(patient="MRN-1", vaccine="ZOSTER", lot="1", lot_expires_on="2027-01-01")


def test_a_restricted_chart_is_hidden_everywhere(api, admin):
    note = api.create_note(encounter="ENC-1", body="Private")["id"]
    admin.restrict_chart(patient="MRN-1", care_team=[LEE])
    with refused(404, "no patient"):
        api.list_allergies(patient="MRN-1")
    with refused(404, "no note"):
        api.get_note(note=note)
    assert each(api.list_notes(q="Private"), "id") == api.report_incomplete_encounters() == []
    assert_has(api.show_inbox(practitioner=YOU), drafts=[])


def test_a_release_stays_within_the_consent(api):
    api.create_consent(patient="MRN-1", recipient="Employer", sections=["immunisations"], expires_on="2026-12-31")
    with refused(403, "No current consent"):
        api.release_records(patient="MRN-1", recipient="Employer", purpose="employment", sections=["notes"])
    sent = api.release_records(patient="MRN-1", recipient="Hospital", purpose="treatment", sections=["notes"])
    assert_has(sent, consent=None)


def test_quirk_us_units(api, admin):
    admin.set_quirk("us_units", True)
    taken = api.record_vitals(patient="MRN-1", temperature="98.6", weight=150, height=70)
    assert_has(taken, temperature_c="37", weight_kg="68.04", height_cm="177.8")


def test_quirk_note_sections(api, admin):
    admin.set_quirk("note_sections", ["Assessment", "Plan"])
    note = api.create_note(encounter="ENC-1", body="Assessment: a cold, with no plan.")["id"]
    with refused(422, "lacks: Plan.", code="policy"):
        api.sign_note(note=note)
    api.update_note(note=note, body="Assessment: a cold.\n## Plan\nRest.")
    assert_has(api.sign_note(note=note), status="signed")


def test_quirk_max_days_supply(api, admin):
    admin.set_quirk("max_days_supply", 7)
    with refused(422, "at most 7 days", code="policy"):
        prescribe(api)
    assert_has(prescribe(api, days=7), days=7)
