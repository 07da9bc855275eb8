"""A fictional software vendor, a month before the end of its quarter."""

from cle_services import Client

YOU, DANA = "you@company.example", "dana@company.example"


def seed(api: Client) -> None:
    for position, (name, chance) in enumerate({"Discovery": 10, "Proposal": 50, "Negotiation": 80}.items(), 1):
        api.create_stage(name=name, position=position, probability=chance)
    api.create_territory(name="Americas", countries=["US", "CA"], reps=[YOU, DANA])
    api.create_product(sku="SEAT", name="One seat for a year", list_price=480)
    api.create_product(sku="SETUP", name="Guided setup", list_price=2500)
    api.create_quota(quarter="2026-Q1", owner=YOU, amount=60000)
    api.create_campaign(name="Spring webinar", channel="webinar", cost=1800)

    you = api.acting_as(YOU).at("2026-02-09T10:00:00Z")
    you.create_account(name="Larkspur Foods", domain="larkspur.example", country="US", industry="Food")
    you.create_account(name="Larkspur Canada", country="CA", parent=1)
    you.create_contact(account=1, name="Ines Varga", email="ines@larkspur.example", title="Head of operations")
    you.create_contact(account=1, name="I. Varga", email="i.varga@larkspur.example", phone="+1 555 0142")
    you.enrol_contacts(campaign="Spring webinar", contacts=[1])
    you.create_deal(account=1, name="Pilot", amount=9600, close_date="2026-02-09", term_months=12)
    you.win_deal(deal=1)
    you.create_deal(account=1, name="Rollout", amount=45000, close_date="2026-03-27", forecast_category="commit")
    you.create_stakeholder(deal=2, contact=1, role="champion")
    you.move_deal(deal=2, stage="Proposal", next_step="Go through the quote with Ines")
    you.log_activity(kind="meeting", subject="Pilot review", deal=2, contact=1)
    for discount in (10, 22):
        items = [{"product": "SEAT", "quantity": 100, "discount_percent": discount}]
        you.create_quote(deal=2, items=items, valid_until="2026-03-31")
    you.send_quote(quote="Q-1")
    you.request_quote_approval(quote="Q-2", justification="They would sign for three years.")
    you.create_task(subject="Chase the quote", due_date="2026-03-04", deal=2)

    rows = [
        {"name": "Tom Okafor", "email": "tom@brightwell.example", "company": "Brightwell Labs", "country": "US"},
        {"name": "Mei Sato", "email": "mei@tidewater.example", "company": "Tidewater Freight", "country": "CA"},
    ]
    api.import_leads(rows=rows, source="event", campaign="Spring webinar")
    you.qualify_lead(lead=1, reason="Has a budget for 40 seats.")
