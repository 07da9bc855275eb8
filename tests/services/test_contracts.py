"""Every operation on contracts and signatures, with its effect read back, and the rules and quirks."""

import hashlib
from datetime import datetime

import pytest

from support.apps import DANA, LEE, NOW, YOU, assert_has, each, refused

INES = "ines@larkspur.example"
THEM, US = {"name": "Ines", "email": INES, "side": "counterparty"}, {"name": "Me", "email": YOU, "side": "us"}
SCAN = {"filename": "signed.txt", "text": "Signed by both."}


@pytest.fixture(autouse=True)
def draft(api, admin):
    """C-1: standard wording, for a year from April that renews by itself. Sections 1 and 2 are Fees and Liability."""
    admin.create_clause(
        code="FEES", heading="Fees", text="{{counterparty}} pays {{value}} for {{work}} within 30 days."
    )
    admin.create_clause(code="CAP", heading="Liability", text="Capped at one year's fees.")
    admin.create_clause(code="CAP2", heading="Liability", text="Capped at two years' fees.", position="fallback")
    admin.create_template(
        code="MSA", title="Services", type="services", clauses=["fees", "cap"], term_months=12, renewal_months=12
    )
    admin.create_signatory(email=YOU, limit=10000)
    api.create_counterparty(name="Larkspur Inc.")
    api.draft_from_template(
        template="MSA", counterparty=1, effective_date="2026-04-01", value=9000, fields={"work": "design"}
    )


@pytest.fixture
def at(world):
    return lambda day: world.set_time(datetime.fromisoformat(f"{day}T09:00Z"))


def sign(api, contract="C-1"):
    api.submit_contract(contract=contract)
    return api.record_paper_signature(contract=contract, signatory=YOU, file=SCAN)


def send(api):
    api.submit_contract(contract="C-1")
    return api.send_for_signature(contract="C-1", signers=[THEM, US], valid_days=5)


def test_workflow_from_a_template_through_redlines_to_a_frozen_contract(api, admin):
    admin.create_approval_rule(name="Legal", approver=LEE, only_if_nonstandard=True)
    api.snapshot_contract(contract="C-1", note="Sent to them")
    api.propose_redline(section=1, side="counterparty", old_text="30 days", new_text="45 days")
    with refused(409, "decide redline 1"):
        api.submit_contract(contract="C-1")
    api.accept_redline(redline=1)
    assert (
        "+Larkspur Inc. pays 9000.00 for design within 45 days.\n"
        in api.compare_revisions(contract="C-1", old=1)["diff"]
    )
    assert api.submit_contract(contract="C-1")["status"] == "in_review"
    assert each(api.report_holdups(), "step", "waiting_for") == [("approval", LEE)]
    admin.acting_as(LEE).decide_approval(approval=1, decision="approved")
    api.send_for_signature(contract="C-1", signers=[THEM, US])
    with refused(409, "is waiting"):
        api.sign_envelope(envelope=1)
    admin.acting_as(INES).sign_envelope(envelope=1)
    api.sign_envelope(envelope=1)

    assert_has(api.get_contract(contract="C-1"), status="signed", end_date="2027-03-31", notice_deadline="2027-03-01")
    api.update_counterparty(counterparty=1, name="Larkspur Group")
    text, certificate = api.render_contract(contract="C-1")["text"], api.certify_envelope(envelope=1)
    assert certificate["sha256"] == hashlib.sha256(text.encode()).hexdigest()
    assert each(certificate["signers"], "email", "signed_at") == [(INES, NOW), (YOU, NOW)]
    copies = [*each(api.list_revisions(contract="C-1"), "text"), text + " "]
    verdicts = [api.verify_copy(contract="C-1", file={"filename": "copy.txt", "text": copy}) for copy in copies]
    assert each(verdicts, "revision", "is_signed_text") == [(1, False), (2, True), (None, False)]
    assert api.report_deviations(since="2026-01-01") == {"Fees": {"custom": 1}}


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("update_contract", {"contract": "C-1", "value": 1}),
        ("update_section", {"section": 1, "text": "Free."}),
        ("create_section", {"contract": "C-1", "heading": "More", "text": "Added."}),
        ("delete_section", {"section": 2}),
        ("insert_clause", {"contract": "C-1", "clause": "CAP2"}),
    ],
)
def test_a_signed_contract_is_frozen_even_for_an_admin(api, admin, operation, arguments):
    sign(api)
    with refused(409, "amend_contract", code="frozen"):
        getattr(admin, operation)(**arguments)


def test_the_playbook_check(api, admin):
    admin.create_approval_rule(name="Legal", approver=LEE, only_if_nonstandard=True)
    api.insert_clause(contract="C-1", clause="CAP2")
    assert api.check_contract(contract="C-1") == {
        "blockers": [],
        "deviations": {"Liability": "fallback"},
        "approvers": [],
    }
    api.delete_section(section=2)
    api.create_section(contract="C-1", heading="Audit", text="Yearly.")
    api.update_section(section=3, position=5)
    api.update_contract(contract="C-1", fields={})
    api.create_comment(contract="C-1", body="Why no cap?")
    check = api.check_contract(contract="C-1")
    assert_has(
        check, blockers=["fill in work", "resolve comment 1"], deviations={"Audit": "custom", "Liability": "missing"}
    )
    assert each(check["approvers"], "name") == ["Legal"]
    assert each(api.list_sections(contract="C-1"), "heading") == ["Audit", "Fees"]
    api.resolve_comment(comment=1)
    assert each(api.list_comments(contract="C-1"), "resolved_by") == [YOU]


def test_a_redline_that_another_has_overtaken_cannot_be_accepted(api):
    for days in ("45 days", "60 days"):
        api.propose_redline(section=1, side="counterparty", old_text="30 days", new_text=days)
    api.accept_redline(redline=1)
    with refused(409, "0 times"):
        api.accept_redline(redline=2)
    api.reject_redline(redline=2, answer="We agreed on 45")
    assert each(api.list_redlines(contract="C-1"), "status") == ["accepted", "rejected"]


def test_the_library_changes_no_existing_contract(api, admin):
    admin.update_clause(clause="FEES", text="Payment in advance.")
    with refused(409, "template MSA"):
        admin.retire_clause(clause="CAP")
    admin.update_template(template="MSA", clauses=["FEES", "CAP2"])
    admin.retire_clause(clause="CAP")
    assert each(api.list_templates(), "clauses") == [["FEES", "CAP2"]]
    assert each(api.list_clauses(retired=True), "code") == ["CAP"]
    with refused(409, "retired"):
        api.insert_clause(contract="C-1", clause="CAP")
    api.draft_from_template(template="MSA", counterparty=1, effective_date="2026-04-01")
    assert each(api.search_wording(q='"in advance"'), "contract") == ["C-2"]


def test_approvals_go_in_steps_and_hold_for_one_revision(api, admin):
    admin.create_approval_rule(name="Finance", approver=DANA, step=2, from_value=9001)
    admin.create_approval_rule(name="Sales", approver=YOU)
    admin.update_approval_rule(approval_rule="Finance", from_value=9000)
    api.submit_contract(contract="C-1")
    with refused(409, "is waiting"):
        admin.acting_as(DANA).decide_approval(approval=2, decision="approved")
    with refused(403, "You submitted"):
        api.decide_approval(approval=1, decision="approved")
    api.delegate_approval(approval=1, to=LEE)
    admin.acting_as(LEE).decide_approval(approval=1, decision="approved")
    with refused(409, "withdraw_contract"):
        api.update_contract(contract="C-1", value=9500)
    assert admin.acting_as(DANA).decide_approval(approval=2, decision="rejected")["status"] == "draft"
    admin.delete_approval_rule(approval_rule="Sales")
    assert each(api.list_approval_rules(), "name") == ["Finance"]
    api.submit_contract(contract="C-1")
    api.withdraw_contract(contract="C-1")
    assert each(api.list_approvals(), "status") == ["void", "rejected", "void"]
    with refused(409, "cancel_contract"):
        api.delete_contract(contract="C-1")
    assert api.cancel_contract(contract="C-1", reason="No budget")["status"] == "cancelled"


def test_only_a_signatory_with_a_high_enough_limit_signs_for_us(api, admin):
    admin.create_signatory(email=DANA, limit=50000)
    admin.update_signatory(signatory=YOU, limit=8999)
    with refused(409, f"Those who may: {DANA}."):
        send(api)
    api.send_for_signature(contract="C-1", signers=[US | {"email": DANA}, THEM])
    with refused(403, "not a signer"):
        api.sign_envelope(envelope=1)
    admin.delete_signatory(signatory=DANA)
    assert each(api.list_signatories(), "email") == [YOU]
    with refused(409, "may not sign"):
        admin.acting_as(DANA).sign_envelope(envelope=1)


def test_an_envelope_is_chased_extended_declined_and_voided(api, admin, at):
    send(api)
    api.remind_signer(signer=1)
    with refused(409, "24 hours"):
        api.remind_signer(signer=1)
    api.replace_signer(signer=1, name="Omar", email="omar@larkspur.example")
    omar = admin.acting_as("omar@larkspur.example")
    at("2026-03-08")
    with refused(409, "expired"):
        omar.sign_envelope(envelope=1)
    api.extend_envelope(envelope=1, valid_days=2)
    omar.sign_envelope(envelope=1)
    api.decline_envelope(envelope=1, reason="Wrong start date")
    api.send_for_signature(contract="C-1", signers=[THEM, US])
    api.void_envelope(envelope=2, reason="Sent too soon")
    assert each(api.list_envelopes(), "status") == ["declined", "voided"]
    assert each(api.list_signers(), "status") == ["signed", "declined", "void", "void"]
    assert api.get_contract(contract="C-1")["status"] == "approved"


def test_nothing_is_signed_with_a_blocked_counterparty(api):
    api.record_due_diligence(counterparty=1, outcome="blocked", findings="Insolvent")
    assert api.get_counterparty(counterparty=1)["findings"] == "Insolvent"
    assert each(api.list_counterparties(status="blocked"), "id") == [1]
    with refused(409, "is blocked"):
        send(api)
    with refused(403, "admin"):
        api.record_due_diligence(counterparty=1, outcome="cleared", findings="Fine now")


def test_an_amendment_counts_once_it_is_signed(api, at):
    at("2026-03-12")
    sign(api)
    api.amend_contract(contract="C-1", effective_date="2026-10-01", changes="More work.", value=10000, term_months=12)
    assert api.get_contract(contract="C-1")["current_value"] == "9000.00"
    with refused(409, "Finish or cancel"):
        api.amend_contract(contract="C-1", effective_date="2026-10-01", changes="Yet more.")
    sign(api, "C-2")
    assert_has(api.get_contract(contract="C-1"), value="9000.00", current_value="10000.00", end_date="2027-09-30")
    assert each(api.report_exposure(), "contracts", "value_by_type") == [(["C-1"], {"services": "10000.00"})]
    assert api.report_cycle_time(since="2026-01-01") == [{"type": "services", "signed": 1, "median_days": "10"}]


def test_missing_the_notice_deadline_renews_the_contract(api, at):
    sign(api)
    at("2027-03-01")
    assert each(api.report_renewals(), "event", "date") == [("notice_deadline", "2027-03-01")]
    at("2027-03-02")
    with refused(409, "renews on 2027-04-01", code="deadline_passed"):
        api.give_non_renewal_notice(contract="C-1")
    at("2027-04-01")
    assert api.process_term_ends() == {"renewed": ["C-1"], "ended": []}
    assert_has(api.give_non_renewal_notice(contract="C-1"), end_date="2028-03-31", ending="not_renewing")
    at("2028-04-01")
    assert api.process_term_ends()["ended"] == ["C-1"]
    assert each(api.list_events(contract="C-1"), "what")[-1] == "status: signed to expired"


def test_a_signed_successor_stops_the_old_contract_from_renewing(api):
    sign(api)
    assert_has(api.draft_renewal(contract="C-1", value=9500), effective_date="2027-04-01", renews="C-1")
    assert "pays 9500.00 for design" in api.render_contract(contract="C-2")["text"]
    sign(api, "C-2")
    assert each(api.list_contracts(), "ending") == ["not_renewing", None]


def test_obligations_repeat_until_a_termination(api, admin, at):
    sign(api)
    api.create_obligation(contract="C-1", description="Report", owed_by="us", due_date="2026-05-31", every_months=1)
    api.update_obligation(obligation=1, owner=LEE)
    api.fulfil_obligation(obligation=1, evidence="Mailed")
    admin.waive_obligation(obligation=2, reason="Their office was shut")
    at("2026-06-15")
    ending = {"contract": "C-1", "last_day": "2026-07-14", "reason": "No longer needed"}
    with refused(409, "before 2026-07-15"):
        admin.terminate_contract(**ending, ground="convenience")
    admin.terminate_contract(**ending, ground="mutual")
    assert each(api.list_obligations(owner=LEE), "due_date", "status") == [
        ("2026-05-31", "fulfilled"),
        ("2026-06-30", "waived"),
        ("2026-07-31", "lapsed"),
    ]
    at("2026-07-15")
    api.process_term_ends()
    assert api.get_contract(contract="C-1")["status"] == "terminated"


def test_a_legal_hold_keeps_a_draft_and_its_files(api, admin):
    api.create_contract(title="Their NDA", type="nda", counterparty=1, effective_date="2026-03-02")
    api.attach_file(contract="C-2", file=SCAN)
    assert api.download_file(contract_file=1)["text"] == SCAN["text"]
    api.place_legal_hold(contract="C-2", matter="Trade secrets claim")
    with refused(409, "legal hold"):
        api.delete_contract_file(contract_file=1)
    with refused(409, "legal hold"):
        api.delete_contract(contract="C-2")
    admin.release_legal_hold(contract="C-2")
    api.delete_contract_file(contract_file=1)
    assert each(api.list_files(contract="C-2"), "id") == []
    api.delete_contract(contract="C-2")
    assert each(api.list_contracts(), "number") == ["C-1"]


def test_nobody_decides_for_an_approver_and_both_sides_sign(api, admin, at):
    for name, approver in {"Legal": LEE, "Finance": DANA}.items():
        admin.create_approval_rule(name=name, approver=approver)
    api.submit_contract(contract="C-1")
    with refused(403, f"is for {LEE}"):
        api.decide_approval(approval=1, decision="approved")
    with refused(403, "another person's approval"):
        api.delegate_approval(approval=1, to=YOU)
    assert admin.acting_as(DANA).decide_approval(approval=2, decision="approved")["status"] == "in_review"
    admin.acting_as(LEE).decide_approval(approval=1, decision="approved")
    with refused(422, "Both sides"):
        api.send_for_signature(contract="C-1", signers=[THEM, THEM | {"email": "omar@larkspur.example"}])
    api.send_for_signature(contract="C-1", signers=[THEM, US])
    at("2026-03-05")
    assert each(api.report_holdups(), "step", "waiting_for", "days") == [("signature", INES, 3)]


def test_what_a_signed_contract_and_its_amendments_refuse(api, admin):
    sign(api)
    with refused(409, "papers are kept"):
        admin.delete_contract_file(contract_file=1)
    with refused(409, "Its term ends on 2027-03-31"):
        admin.terminate_contract(contract="C-1", last_day="2027-04-01", ground="mutual", reason="Late")
    api.amend_contract(contract="C-1", effective_date="2026-10-01", changes="Longer.", term_months=24)
    with refused(422, "keeps the counterparty"):
        api.update_contract(contract="C-2", type="nda")
    admin.terminate_contract(contract="C-1", last_day="2026-12-31", ground="breach", reason="Unpaid")
    with refused(409, "being terminated"):
        sign(api, "C-2")
    with refused(409, "not set to renew"):
        api.give_non_renewal_notice(contract="C-1")


def test_quirks(api, admin):
    admin.set_quirk("required_sections", ["liability", "Data protection"])
    with refused(409, "First: add the section Data protection.", code="policy"):
        api.submit_contract(contract="C-1")
    admin.submit_contract(contract="C-1")
    admin.set_quirk("counterparty_signs_first", True)
    with refused(422, "We sign last", code="policy"):
        api.send_for_signature(contract="C-1", signers=[US, THEM])
    admin.set_quirk("diligence_from", 9000)
    with refused(409, "must be cleared", code="policy"):
        api.send_for_signature(contract="C-1", signers=[THEM, US])
