"""Marketing campaigns, held to each contact's consent."""

from typing import Annotated

from pydantic import Field

from cle_services.apps.crm.records import Campaign, Contact, Deal, Lead, Member, app
from cle_services.kit import Call, Money, Quantity, Shape, round_money, round_quantity

app.offer(Campaign).list(filters=["status", "channel"], search=["name"]).create("name", "channel", "cost").update(
    "cost"
)
app.offer(Member).list(filters=["status", "contact"])


class Enrolment(Shape):
    enrolled: list[Member]
    skipped: dict[str, str] = Field(description="The id of each contact that was passed over, with the reason.")


@app.operation("POST /campaigns/{campaign}/enrol")
def enrol_contacts(call: Call, campaign: Campaign, contacts: Annotated[list[int], Field(max_length=500)]) -> Enrolment:
    """Add contacts to an active campaign. Those who opted out are skipped; for email, all who have not opted in."""
    call.require_status(campaign, "active", to="enrol contacts")
    result = Enrolment(enrolled=[], skipped={})
    for contact in (call.get(Contact, key) for key in contacts):
        if contact.consent == "opted_out" or (campaign.channel == "email" and contact.consent != "opted_in"):
            result.skipped[str(contact.id)] = f"consent is {contact.consent}"
        elif call.count(Member, campaign=campaign.name, contact=contact.id):
            result.skipped[str(contact.id)] = "already a member"
        else:
            result.enrolled.append(call.save(Member(campaign=campaign.name, contact=contact.id)))
    return result


@app.operation("POST /members/{member}/respond")
def record_campaign_response(call: Call, member: Member) -> Member:
    """Record that a member of a campaign replied, registered or attended."""
    return call.move(member, "responded")


@app.operation("POST /campaigns/{campaign}/complete")
def complete_campaign(call: Call, campaign: Campaign) -> Campaign:
    """End a campaign. It takes no more members, but late responses and deals still count."""
    return call.move(campaign, "completed")


class CampaignResults(Shape):
    members: int
    responses: int
    leads: int
    cost_per_lead: Money | None
    open_amount: Money
    won_amount: Money
    roi_percent: Quantity | None = Field(description="The won amount less the cost, over the cost.")


@app.operation("GET /campaigns/{campaign}/results")
def report_campaign_results(call: Call, campaign: Campaign) -> CampaignResults:
    """Report a campaign's responses, leads, cost per lead, deal amounts and return on investment."""
    leads, cost = call.count(Lead, campaign=campaign.name), campaign.cost
    open_amount, won = (
        round_money(sum(deal.amount for deal in call.find(Deal, campaign=campaign.name, status=status)))
        for status in ("open", "won")
    )
    return CampaignResults(
        members=call.count(Member, campaign=campaign.name),
        responses=call.count(Member, campaign=campaign.name, status="responded"),
        leads=leads,
        cost_per_lead=round_money(cost / leads) if leads else None,
        open_amount=open_amount,
        won_amount=won,
        roi_percent=round_quantity(100 * (won - cost) / cost, 1) if cost else None,
    )
