"""Every operation of the CRM, with its effect read back, and then its rules and quirks."""

from datetime import UTC, datetime

import pytest

from support.apps import ADMIN, DANA, LEE, NOW, YOU, assert_has, each, refused

TOM = {"name": "Tom", "email": "tom@bright.example", "company": "Brightwell", "country": "US"}


@pytest.fixture(autouse=True)
def pipeline(api, admin):
    """Account 1 with contact 1 and deal 1, and lead 1 from another company."""
    for position, (name, chance) in enumerate({"Discovery": 10, "Proposal": 50, "Negotiation": 80}.items(), 1):
        admin.create_stage(name=name, position=position, probability=chance)
    admin.create_product(sku="SEAT", name="A seat", list_price=480)
    api.create_account(name="Larkspur", domain="larkspur.example")
    api.create_contact(account=1, name="Ines", email="ines@larkspur.example")
    api.create_deal(account=1, name="Pilot", amount=1000, close_date="2026-03-20", term_months=12)
    api.create_lead(**TOM, source="web")


def quote(api, discount=0, deal=1):
    items = [{"product": "seat", "quantity": 10, "discount_percent": discount}]
    return api.create_quote(deal=deal, items=items, valid_until="2026-03-31")["number"]


def test_workflow_from_a_lead_to_a_won_deal(api, admin):
    api.create_campaign(name="Expo", channel="event", cost=900)
    api.update_campaign(campaign="Expo", cost=1200)
    api.update_lead(lead=1, campaign="Expo")
    api.log_activity(kind="call", subject="Intro", lead=1)
    assert api.get_lead(lead=1)["status"] == "contacted"
    api.qualify_lead(lead=1, reason="Has a budget")
    made = api.convert_lead(lead=1, new_deal={"name": "Seats", "close_date": "2026-03-30"})
    assert_has(made["account"], id=2, name="Brightwell", domain="bright.example", owner=YOU)
    assert each(api.list_activities(deal=2), "subject", "contact", "lead") == [("Intro", 2, None)]

    api.move_deal(deal=2, stage="proposal")
    number = quote(api, discount=25, deal=2)
    api.request_quote_approval(quote=number, justification="A reference customer")
    admin.approve_quote(quote=number)
    api.send_quote(quote=number)
    api.accept_quote(quote=number)
    api.win_deal(deal=2)
    assert_has(api.get_quote(quote=number), status="accepted", total="3600.00", approved_by=ADMIN)
    assert_has(api.get_deal(deal=2), status="won", amount="3600.00", close_date="2026-03-02")
    assert api.get_account(account=2)["type"] == "customer"
    assert each(api.list_deal_changes(deal=2), "new") == ["Proposal", "3600.00", "won", "2026-03-02"]
    results = api.report_campaign_results(campaign="Expo")
    assert_has(results, leads=1, cost_per_lead="1200.00", won_amount="3600.00", roi_percent="200")
    assert api.report_lead_funnel() == [{"source": "web", "by_status": {"converted": 1}, "conversion_percent": "100"}]
    with refused(409, "read-only"):
        api.update_lead(lead=1, name="Thomas")


def test_an_import_skips_known_addresses(api, admin):
    rows = [TOM, TOM | {"email": "INES@larkspur.example"}, TOM | {"email": "new@bright.example"}]
    skipped = {"tom@bright.example": "already lead 1", "ines@larkspur.example": "already contact 1"}
    assert api.import_leads(rows=rows, source="event") == {"created": [2], "skipped": skipped}
    admin.delete_lead(lead=1)
    assert each(api.list_leads(), "email", "source") == [("new@bright.example", "event")]


def test_routing_prefers_the_account_owner_and_then_the_least_busy_rep(api, admin):
    admin.create_territory(name="West", countries=["CA"], reps=[DANA, LEE])
    with refused(409, "No territory"):
        api.route_lead(lead=1)
    admin.update_territory(territory="West", countries=["CA", "US"])
    api.create_lead(**TOM | {"email": "ann@other.example"})
    api.create_lead(**TOM | {"email": "bo@larkspur.example"})
    assert [api.route_lead(lead=lead)["owner"] for lead in (1, 2, 3)] == [DANA, LEE, YOU]
    with refused(409, "US lies in West"):
        admin.create_territory(name="East", countries=["US"], reps=[LEE])
    admin.delete_territory(territory="West")
    assert each(api.list_territories(), "name") == []


def test_conversion_does_not_duplicate_an_account_or_a_contact(api):
    api.update_lead(lead=1, email="ines@larkspur.example")
    with refused(409, "must be qualified"):
        api.convert_lead(lead=1)
    api.qualify_lead(lead=1, reason="Asked for a price")
    assert each(api.match_lead(lead=1)["accounts"], "name") == ["Larkspur"]
    with refused(409, "Pass account 1"):
        api.convert_lead(lead=1)
    assert api.convert_lead(lead=1, account=1)["contact"]["id"] == 1


def test_tasks_and_a_lead_that_is_dropped_and_recycled(api):
    for subject in ("Call", "Write"):
        api.create_task(subject=subject, due_date="2026-03-04", lead=1)
    api.update_task(task=1, owner=LEE)
    api.complete_task(task=1, outcome="No interest")
    assert api.disqualify_lead(lead=1, reason="No interest")["status"] == "disqualified"
    assert each(api.list_tasks(), "subject", "status", "owner") == [("Call", "done", LEE)]
    assert_has(api.recycle_lead(lead=1), status="new", status_reason=None)


def test_a_summary_takes_in_subsidiaries(api, admin):
    api.create_account(name="Larkspur Canada")
    api.update_account(account=2, parent=1)
    api.create_deal(account=2, name="Seats", amount=250, close_date="2026-04-01")
    api.log_activity(kind="note", subject="New office", account=2)
    summary = api.summarize_account(account=1)
    assert_has(summary, subsidiaries=[2], contacts=1, open_amount="1250.00", won_amount="0.00", last_activity_at=NOW)
    with refused(409, "its own parent"):
        api.update_account(account=1, parent=2)
    with refused(409, "has the domain"):
        api.update_account(account=2, domain="larkspur.example")
    admin.delete_account(account=api.create_account(name="Typo")["id"])
    assert each(api.list_accounts(), "id") == [1, 2]


def test_a_transfer_leaves_closed_deals_and_a_merge_takes_them(api):
    api.win_deal(deal=1)
    api.create_deal(account=1, name="More", close_date="2026-04-01")
    api.transfer_account(account=1, owner=DANA)
    api.create_account(name="Larkspur Foods", parent=1)
    assert_has(api.merge_accounts(account=2, duplicate=1), domain="larkspur.example", type="customer", parent=None)
    assert each(api.list_deals(), "account", "owner") == [(2, YOU), (2, DANA)]
    assert each(api.list_accounts(), "id") == [2]


def test_merging_contacts_keeps_roles_and_an_opt_out(api):
    api.create_contact(account=1, name="I. Varga", email="iv@larkspur.example")
    api.update_contact(contact=2, phone="555 0142")
    api.create_stakeholder(deal=1, contact=2, role="decision_maker")
    api.record_consent(contact=2, consent="opted_out", evidence="Unsubscribed")
    api.merge_contacts(contact=1, duplicate=2)
    assert each(api.list_contacts(), "id", "phone", "consent") == [(1, "555 0142", "opted_out")]
    assert each(api.list_stakeholders(deal=1), "contact", "role") == [(1, "decision_maker")]
    api.delete_stakeholder(stakeholder=1)
    assert each(api.list_stakeholders(deal=1), "id") == []


def test_erasure_reaches_the_lead_and_the_activities(api):
    api.log_activity(kind="call", subject="Tom's mobile is 555 0199", lead=1)
    api.qualify_lead(lead=1, reason="Keen")
    api.convert_lead(lead=1)
    api.erase_contact(contact=2)
    assert_has(api.get_contact(contact=2), name="Erased", email="contact-2@erased.invalid", consent="opted_out")
    assert api.get_lead(lead=1)["name"] == "Erased"
    assert each(api.list_activities(), "id") == []
    with refused(409, "erased"):
        api.update_contact(contact=2, name="Tom")


def test_an_email_campaign_needs_consent(api):
    api.create_campaign(name="News", channel="email")
    assert api.enrol_contacts(campaign="News", contacts=[1])["skipped"] == {"1": "consent is unknown"}
    api.record_consent(contact=1, consent="opted_in", evidence="Web form")
    api.enrol_contacts(campaign="News", contacts=[1])
    api.complete_campaign(campaign="News")
    api.record_campaign_response(member=1)
    assert each(api.list_members(campaign="News"), "contact", "status") == [(1, "responded")]
    assert each(api.list_campaigns(), "status") == ["completed"]


def test_a_large_discount_needs_another_admin(api, admin):
    quote(api, discount=16)
    with refused(409, "over 15%"):
        api.send_quote(quote="Q-1")
    api.request_quote_approval(quote="Q-1", justification="Volume")
    with refused(403, "your own"):
        admin.acting_as(YOU).approve_quote(quote="Q-1")
    assert_has(admin.reject_quote(quote="Q-1", reason="Too deep"), status="draft", note="Too deep")


def test_a_revision_takes_new_prices_and_an_expired_quote_is_dead(api, admin, world):
    api.send_quote(quote=quote(api))
    api.decline_quote(quote="Q-1", reason="Too dear")
    admin.update_product(product="SEAT", list_price=400)
    assert each(api.list_products(), "list_price") == ["400.00"]
    api.revise_quote(quote="Q-1", valid_until="2026-03-03")
    api.send_quote(quote="Q-2")
    assert each(api.list_quotes(), "status", "total") == [("declined", "4800.00"), ("sent", "4000.00")]
    world.set_time(datetime(2026, 3, 4, tzinfo=UTC))
    with refused(409, "expired"):
        api.accept_quote(quote="Q-2")
    with refused(409, "No quote of deal 1 is accepted"):
        api.win_deal(deal=1)


def test_a_lost_deal_is_read_only_until_it_is_reopened(api):
    quote(api)
    with refused(422, "not named"):
        api.lose_deal(deal=1, reason="competitor")
    api.lose_deal(deal=1, reason="competitor", competitor="Rival")
    assert api.get_quote(quote="Q-1")["status"] == "withdrawn"
    assert_has(api.report_win_loss(quarter="2026-Q1"), lost=1, win_rate_percent="0", lost_to={"Rival": 1})
    with refused(409, "is lost"):
        api.update_deal(deal=1, amount=5)
    api.reopen_deal(deal=1, close_date="2026-05-01")
    assert_has(api.update_deal(deal=1, amount=5), status="open", amount="5.00", loss_reason=None)


def test_a_subscription_is_renewed_once(api):
    api.win_deal(deal=1)
    assert api.report_renewals(until="2027-03-01") == []
    assert_has(api.renew_deal(deal=1, uplift_percent=7), amount="1070.00", close_date="2027-03-02", renewal_of=1)
    assert each(api.report_renewals(until="2027-03-02"), "due", "renewal") == [("2027-03-02", 2)]
    with refused(409, "renewal already"):
        api.renew_deal(deal=1)


def test_pipeline_and_forecast(api, admin):
    admin.create_quota(quarter="2026-Q1", owner=YOU, amount=1)
    admin.update_quota(quota=1, amount=4000)
    assert each(api.list_quotas(), "amount") == ["4000.00"]
    admin.update_stage(stage="Discovery", probability=20)
    admin.delete_stage(stage="Negotiation")
    assert each(api.list_stages(), "probability") == [20, 50]
    api.win_deal(deal=1)
    for amount, category, day in [(200, "commit", "03-31"), (30, "best_case", "03-31"), (5, "commit", "04-01")]:
        api.create_deal(account=1, name="More", amount=amount, forecast_category=category, close_date=f"2026-{day}")
    assert each(api.report_pipeline(), "deals", "amount", "weighted") == [(3, "235.00", "47.00"), (0, "0.00", "0.00")]
    [row] = api.report_forecast(quarter="2026-Q1")
    assert_has(row, won="1000.00", commit="1200.00", best_case="1230.00", attainment_percent="25")


def test_a_deal_goes_stale_without_activity(api, world):
    world.set_time(datetime(2026, 3, 17, 9, tzinfo=UTC))
    assert each(api.report_stale_deals(), "idle_days", "past_close_date") == [(15, False)]
    api.log_activity(kind="email", subject="Checking in", deal=1)
    assert api.report_stale_deals() == []
    assert api.report_rep_activity(since="2026-03-17") == {YOU: {"email": 1}}
    with refused(422, "one lead or one account"):
        api.log_activity(kind="call", subject="Mixed up", deal=1, lead=1)


def test_what_a_deal_and_its_quotes_refuse(api, admin):
    api.create_account(name="Other")
    api.create_deal(account=2, name="Unpriced", close_date="2026-04-01")
    with refused(409, "no amount"):
        api.win_deal(deal=2)
    with refused(422, "another account"):
        api.create_stakeholder(deal=2, contact=1, role="champion")
    with refused(409, "Only a won deal"):
        api.renew_deal(deal=1)
    api.revise_quote(quote=quote(api), valid_until="2026-03-31")
    api.accept_quote(quote=api.send_quote(quote="Q-2")["number"])
    with refused(409, "Q-2 was accepted"):
        api.accept_quote(quote=api.send_quote(quote=quote(api))["number"])
    assert each(api.list_quotes(), "status") == ["withdrawn", "accepted", "sent"]
    admin.update_product(product="SEAT", active=False)
    with refused(409, "no longer sold"):
        quote(api)


def test_a_merge_brings_memberships_along_and_an_opt_out_ends_them(api):
    api.create_campaign(name="Expo", channel="event")
    api.create_contact(account=1, name="I. Varga", email="iv@larkspur.example")
    api.log_activity(kind="call", subject="Hello", contact=2)
    assert api.enrol_contacts(campaign="Expo", contacts=[2, 2])["skipped"] == {"2": "already a member"}
    api.merge_contacts(contact=1, duplicate=2)
    assert each(api.list_members(campaign="Expo"), "contact") == each(api.list_activities(), "contact") == [1]
    api.record_consent(contact=1, consent="opted_out", evidence="Unsubscribed")
    assert each(api.list_members(campaign="Expo"), "contact") == []


def test_quirks(api, admin):
    admin.set_quirk("stages_in_order", True)
    with refused(409, "Proposal first", code="policy"):
        api.win_deal(deal=1)
    admin.set_quirk("discount_limit", 0)
    with refused(409, "over 0%", code="policy"):
        api.send_quote(quote=quote(api, discount=1))
    admin.set_quirk("touches_to_qualify", 1)
    api.log_activity(kind="note", subject="Looks good", lead=1)
    with refused(409, "has 0", code="policy"):
        api.qualify_lead(lead=1, reason="A hunch")
