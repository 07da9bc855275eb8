"""Every operation of the helpdesk, with its effect read back, and its rules and quirks."""

from datetime import datetime

import pytest

from support.apps import DANA, LEE, YOU, assert_has, each, refused

INES, OMAR, TOM = "ines@larkspur.example", "omar@larkspur.example", "tom@bright.example"


@pytest.fixture(autouse=True)
def desk(admin):
    """Ticket 1 from Ines, at opening time on Monday: 1 business hour to reply and 10 to resolve."""
    admin.create_group(name="Engineering")
    admin.create_group(name="Support", escalates_to="Engineering")
    admin.create_agent(email=YOU, groups=["Support"])
    admin.create_agent(email=DANA, groups=["Engineering"])
    admin.create_schedule(name="Office")
    admin.create_sla_policy(name="Standard", first_reply_minutes=60, resolution_minutes=600, schedule="Office")
    admin.create_trigger(name="Exports", phrase="EXPORT", group="Support", tags=["Export"])
    admin.create_organization(name="Larkspur", domains=["Larkspur.example"])
    admin.receive_message(sender=INES, subject="The export is empty", body="Only a header.")


@pytest.fixture
def at(world):
    return lambda day_and_time: world.set_time(datetime.fromisoformat(f"2026-03-{day_and_time}Z"))


def ticket(api, requester=TOM, **fields):
    return api.create_ticket(requester=requester, subject="Help", description="It is broken.", **fields)


def test_workflow_from_an_email_to_a_rating_with_a_paused_clock(api, admin, at):
    taken = api.take_next_ticket()
    assert_has(taken, assignee=YOU, group="Support", tags=["export"], organization="Larkspur", status="open")
    assert_has(taken, first_reply_due_at="2026-03-02T10:00:00Z", resolution_due_at="2026-03-03T11:00:00Z")
    at("02T09:30")
    assert api.reply_to_ticket(ticket=1, body="Which month?", status="pending")["resolution_due_at"] is None
    at("06T16:00")
    assert_has(api.check_ticket_sla(ticket=1), clock="paused", resolution_minutes=30, resolution_breached=False)
    # 570 minutes are left: 60 on Friday, 480 on Monday and 30 on Tuesday.
    answered = admin.receive_message(sender=INES, ticket=1, body="February.")
    assert_has(answered, status="open", resolution_due_at="2026-03-10T09:30:00Z")
    api.log_time(ticket=1, minutes=25, billable=True)
    api.reply_to_ticket(ticket=1, body="Fixed.", status="solved")
    admin.acting_as(INES).rate_ticket(ticket=1, score=5)

    assert each(api.list_messages(ticket=1), "kind") == ["reply", "customer", "reply"]
    assert each(api.list_events(ticket=1, field="status"), "new") == ["open", "pending", "open", "solved"]
    assert each(api.list_ratings(), "agent", "score") == [(YOU, 5)]
    assert each(api.list_time_entries(ticket=1), "minutes") == [25]
    assert api.report_billable_time(month="2026-03") == {"Larkspur": 25}
    assert_has(api.report_agent_performance(since="2026-03-01")[0], solved=1, open_now=0, satisfied_percent="100")
    assert_has(api.report_sla_attainment(month="2026-03")[0], met_percent="100", median_first_reply_minutes="30")


def test_a_note_and_a_hold_stop_no_clock(api, at):
    api.post_internal_note(ticket=1, body="Looks like the known fault.")
    api.hold_ticket(ticket=1, waiting_for="the hosting company")
    assert api.report_sla_risks(within_minutes=59) == []
    at("03T12:00")
    [risk] = api.report_sla_risks()
    assert_has(risk, first_reply_breached=True, resolution_breached=True, resolution_minutes=660)
    assert_has(api.report_sla_attainment(month="2026-03")[0], resolution_breaches=[1], met_percent="0")
    assert api.reopen_ticket(ticket=1)["status"] == "open"
    assert api.report_backlog() == [{"group": "Support", "by_status": {"open": 1}, "unassigned": 1, "oldest_days": 1}]


def test_deadlines_follow_holidays_summer_time_and_closing_time(api, admin, at):
    admin.update_schedule(schedule="Office", zone="America/New_York", holidays=["2026-03-09"])
    admin.update_sla_policy(sla_policy="Standard", resolution_minutes=120)
    assert each(api.list_schedules(), "zone") == ["America/New_York"]
    # Friday at 16:00 there. The clocks go forward on Sunday.
    at("06T21:00")
    assert_has(ticket(api), first_reply_due_at="2026-03-06T22:00:00Z", resolution_due_at="2026-03-10T14:00:00Z")
    with refused(422, "at least an hour"):
        admin.update_schedule(schedule="Office", closes="09:30")


def test_priority_and_plan_select_the_policy(api, admin):
    targets = {"first_reply_minutes": 15, "resolution_minutes": 900}
    admin.create_sla_policy(name="Gold", position=1, priority="urgent", plan="premium", **targets)
    assert each(api.list_sla_policies(), "name") == ["Gold", "Standard"]
    api.update_organization(organization="Larkspur", plan="premium")
    assert api.get_organization(organization="larkspur")["plan"] == "premium"
    assert each(api.list_organizations(domains="larkspur.example"), "name") == ["Larkspur"]
    assert ticket(api, priority="urgent")["sla_policy"] == "Standard"
    assert_has(
        api.update_ticket(ticket=1, priority="urgent"), sla_policy="Gold", resolution_due_at="2026-03-03T00:00:00Z"
    )
    assert api.report_ticket_volume(month="2026-03", by="organization") == {"Larkspur": 1, "(none)": 1}


def test_a_closed_ticket_is_read_only_and_an_answer_starts_a_follow_up(api, admin, at):
    api.reply_to_ticket(ticket=1, body="Fixed.", status="solved")
    with refused(403, "Only the requester"):
        api.rate_ticket(ticket=1, score=5)
    assert api.close_solved_tickets() == []
    at("06T09:00")
    assert api.close_solved_tickets() == [1]
    with refused(409, "is closed"):
        api.update_ticket(ticket=1, priority="low")
    with refused(409, "is closed"):
        api.post_internal_note(ticket=1, body="Late")
    assert_has(admin.receive_message(sender=INES, ticket=1, body="Again."), id=2, follows=1, status="new")


def test_assignment_keeps_to_groups_and_capacity(api, admin):
    with refused(422, "not in Support"):
        api.assign_ticket(ticket=1, agent=DANA)
    admin.update_agent(agent=DANA, groups=["support"], capacity=1)
    api.set_agent_availability(agent=YOU, available=False)
    assert each(api.list_agents(available=True), "email") == [DANA]
    assert api.auto_assign_ticket(ticket=1)["assignee"] == DANA
    with refused(409, "under capacity"):
        api.auto_assign_ticket(ticket=ticket(api)["id"])
    with refused(403, "another agent"):
        api.set_agent_availability(agent=DANA, available=False)
    admin.set_agent_availability(agent=DANA, available=False, release_tickets=True)
    assert each(api.list_tickets(), "assignee") == [None, None]


def test_escalation_climbs_the_groups(api, admin):
    api.assign_ticket(ticket=1, agent=YOU)
    assert_has(api.escalate_ticket(ticket=1, note="Reproduced."), group="Engineering", assignee=None)
    with refused(409, "no assignee"):
        api.reply_to_ticket(ticket=1, body="Done.", status="solved")
    with refused(409, "no group to escalate to"):
        api.escalate_ticket(ticket=1, note="Higher.")
    with refused(409, "escalate to itself"):
        admin.update_group(group="Engineering", escalates_to="Support")
    admin.update_group(group="Support", escalates_to=None)
    assert each(api.list_groups(), "escalates_to") == [None, None]


def test_merging_keeps_to_one_organization_and_splitting_starts_a_ticket(api, admin):
    ticket(api), ticket(api, OMAR)
    with refused(409, "different organizations"):
        api.merge_tickets(ticket=1, duplicate=2)
    assert api.merge_tickets(ticket=1, duplicate=3)["cc"] == [OMAR]
    assert_has(api.get_ticket(ticket=3), status="closed", merged_into=1)
    assert admin.receive_message(sender=OMAR, ticket=3, body="And add a user.")["id"] == 1
    assert_has(api.split_message(message=2, subject="A new user"), requester=OMAR, description="And add a user.")
    with refused(403, "not a party"):
        admin.receive_message(sender=TOM, ticket=1, body="Me too.")


def test_solving_a_problem_solves_its_incidents(api):
    ticket(api, LEE, type="problem"), ticket(api)
    for incident in (1, 3):
        api.link_incident(ticket=incident, problem=2)
    api.unlink_incident(ticket=3)
    api.reply_to_ticket(ticket=2, body="It works again.", status="solved")
    assert each(api.list_tickets(), "status") == ["solved", "solved", "new"]
    assert each(api.list_messages(ticket=1), "body") == ["It works again."]


def test_spam_suspends_the_sender(api):
    assert_has(api.mark_ticket_spam(ticket=1), status="closed", tags=["export", "spam"])
    assert api.report_sla_attainment(month="2026-03") == []
    with refused(409, "suspended"):
        ticket(api, INES)
    api.reinstate_customer(customer=INES)
    assert ticket(api, INES)["id"] == 2
    assert api.suspend_customer(customer=INES)["status"] == "suspended"


def test_merging_customers_moves_their_tickets(api):
    api.create_customer(email="ines@home.example")
    api.update_customer(customer=INES, name="Ines")
    api.merge_customers(customer="ines@home.example", duplicate=INES)
    assert_has(api.get_customer(customer="ines@home.example"), name="Ines", organization="Larkspur")
    assert each(api.list_customers(), "email") == each(api.list_tickets(), "requester") == ["ines@home.example"]


def test_redaction_and_files(api, admin):
    admin.receive_message(sender=INES, ticket=1, body="My card is 4111 1111.")
    api.redact_ticket(ticket=1, text="4111 1111")
    assert each(api.list_messages(ticket=1), "body") == ["My card is ████."]
    api.attach_file(ticket=1, file={"filename": "a.csv", "text": "total\n"})
    assert each(api.list_attachments(ticket=1), "size") == [6]
    assert api.download_attachment(attachment=1)["text"] == "total\n"


def test_macros(api):
    with refused(422, "unknown placeholder"):
        api.create_macro(name="Ask", reply="Dear $name")
    api.create_macro(name="Ask", reply="Dear $customer, more on #$ticket?", sets_status="pending")
    api.update_macro(macro="Ask", adds_tags=["asked"])
    assert api.preview_macro(ticket=1, macro="Ask") == {"reply": f"Dear {INES}, more on #1?"}
    assert_has(api.apply_macro(ticket=1, macro="Ask"), status="pending", tags=["export", "asked"])
    api.delete_macro(macro="Ask")
    assert each(api.list_macros(), "name") == []


def test_triggers(api, admin):
    admin.update_trigger(trigger="Exports", phrase="broken", priority="high")
    assert ticket(api)["priority"] == "high"
    admin.delete_trigger(trigger="Exports")
    assert each(api.list_triggers(), "name") == []
    assert ticket(api)["priority"] == "normal"


def test_only_published_public_articles_reach_a_customer(api):
    api.create_article(title="Files", body="How to export.")
    api.create_article(title="An empty export", body="Restart the worker.", audience="staff")
    assert api.suggest_articles(ticket=1) == []
    for article in (1, 2):
        api.publish_article(article=article)
    assert each(api.suggest_articles(ticket=1), "id") == [2, 1]
    with refused(409, "staff only"):
        api.share_article(ticket=1, article=2, introduction="See this.")
    api.update_article(article=1, body="Choose a month.")
    api.share_article(ticket=1, article=1, introduction="See this.")
    assert each(api.list_messages(ticket=1), "body") == ["See this.\n\nFiles\nChoose a month."]
    assert api.get_article(article=1)["times_shared"] == 1
    api.archive_article(article=1)
    assert each(api.list_articles(status="published"), "id") == [2]


def test_a_reopened_ticket_carries_on_with_its_clock(api, admin, at):
    at("02T11:00")
    api.reply_to_ticket(ticket=1, body="Fixed.", status="solved")
    at("04T09:00")
    reopened = admin.receive_message(sender=INES, ticket=1, body="It is not.")
    assert_has(reopened, status="open", reopens=1, solved_at=None, resolution_due_at="2026-03-04T17:00:00Z")
    with refused(409, "has been answered"):
        api.mark_ticket_spam(ticket=1)
    with refused(404, "No ticket is waiting"):
        api.take_next_ticket()


def test_a_problem_stays_one_while_it_has_incidents(api):
    with refused(422, "of the type problem"):
        api.link_incident(ticket=1, problem=ticket(api, INES)["id"])
    api.update_ticket(ticket=2, type="problem")
    api.link_incident(ticket=1, problem=2)
    with refused(409, "Incidents are linked"):
        api.update_ticket(ticket=2, type="task")
    with refused(409, "unlink_incident"):
        api.update_ticket(ticket=1, type="task")
    with refused(409, "unsolved incidents"):
        api.merge_tickets(ticket=1, duplicate=2)


def test_quirks(api, admin):
    admin.set_quirk("reply_sets_pending", True)
    assert api.reply_to_ticket(ticket=1, body="Looking.")["status"] == "pending"
    admin.set_quirk("time_before_solving", True)
    with refused(409, "log_time", code="policy"):
        api.reply_to_ticket(ticket=1, body="Fixed.", status="solved")
    admin.set_quirk("handover_words", "Steps to reproduce")
    with refused(422, "Steps to reproduce", code="policy"):
        api.escalate_ticket(ticket=1, note="Yours.")
