"""The fictional support desk of an invoicing product, on a Monday morning."""

from cle_services import Client

YOU, DANA = "you@company.example", "dana@company.example"
INES, TOM = "ines@larkspur.example", "tom@brightwell.example"


def seed(api: Client) -> None:
    api.create_group(name="Engineering")
    api.create_group(name="Support", escalates_to="Engineering")
    api.create_agent(email=YOU, groups=["Support"])
    api.create_agent(email=DANA, groups=["Support", "Engineering"])
    api.create_schedule(name="London office", zone="Europe/London", holidays=["2026-04-03", "2026-04-06"])
    api.create_sla_policy(name="Urgent", position=1, priority="urgent", first_reply_minutes=30, resolution_minutes=240)
    api.create_sla_policy(name="Standard", first_reply_minutes=240, resolution_minutes=1440, schedule="London office")
    api.create_trigger(name="Invoices", phrase="invoice", group="Support", tags=["invoicing"])
    api.create_organization(name="Larkspur Foods", domains=["larkspur.example"], plan="premium")
    api.create_customer(email=INES, name="Ines Varga")
    api.create_macro(
        name="Ask for a screenshot", reply="Hello $customer, may we see a screenshot?", sets_status="pending"
    )
    api.create_article(title="Reset your password", body="Choose Forgot password on the sign-in page.")
    api.publish_article(article=1)
    api.create_article(title="Export invoices", body="Open Invoices, then choose Export.")

    friday = api.at("2026-02-27T14:00:00Z")
    friday.receive_message(sender=INES, subject="Invoice export is empty", body="The file has only a header.")
    friday.attach_file(ticket=1, file={"filename": "export.csv", "text": "number,date,total\n"})
    friday.receive_message(sender=TOM, subject="Locked out", body="I forgot my password.")
    friday.create_ticket(requester=DANA, subject="Exports time out", description="Since Thursday.", type="problem")
    dana = api.acting_as(DANA).at("2026-02-27T15:10:00Z")
    dana.apply_macro(ticket=1, macro="Ask for a screenshot")
    dana.log_time(ticket=1, minutes=20, billable=True)
    dana.reply_to_ticket(ticket=2, body="I have sent you a reset link.", status="solved")
    api.acting_as(TOM).rate_ticket(ticket=2, score=5, comment="Quick, thanks.")
    api.receive_message(sender=INES, ticket=1, body="It is the same today. Also, can we add a second admin?")
    api.receive_message(sender=INES, subject="Invoice export again", body="Still empty.")
