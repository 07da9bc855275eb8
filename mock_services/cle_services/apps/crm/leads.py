"""Leads, from their arrival to their conversion."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field, PositiveInt

from cle_services.apps.crm.records import (
    Account,
    Activity,
    Campaign,
    Contact,
    Country,
    Deal,
    Lead,
    Source,
    Stakeholder,
    Task,
    Territory,
    app,
)
from cle_services.kit import Call, Conflict, Day, Email, Line, Name, NonNegativeMoney, Shape

TOUCHES = app.quirk("touches_to_qualify", PositiveInt, "the calls, emails and meetings a lead needs to be qualified")

# An address there says nothing about the person's employer.
_PERSONAL_DOMAINS = {"gmail.com", "outlook.com", "hotmail.com", "yahoo.com", "icloud.com", "mail.example"}
_FIELDS = ("name", "email", "company", "title", "country", "source", "campaign", "owner")

leads = app.offer(Lead).get().create(*_FIELDS).update(*_FIELDS).delete(role="admin")
leads.list(
    filters=["status", "owner", "source", "campaign", "country", "created_at"],
    search=["name", "email", "company"],
    sort=["id", "created_at"],
)
territories = app.offer(Territory).list(filters=["countries", "reps"]).delete(role="admin")
territories.create("name", "countries", "reps", role="admin").update("countries", "reps", role="admin")


class LeadRow(Shape):
    name: Name
    email: Email
    company: Name
    title: Name | None = None
    country: Country | None = None


class Imported(Shape):
    created: list[int]
    skipped: dict[str, str] = Field(description="Each address that was passed over, with the reason.")


@app.operation("POST /leads/import")
def import_leads(
    call: Call, rows: Annotated[list[LeadRow], Field(max_length=500)], source: Source, campaign: Campaign | None = None
) -> Imported:
    """Import a list of leads, skipping addresses that a lead or a contact has already."""
    result = Imported(created=[], skipped={})
    for row in rows:
        if known := call.first(Contact, email=row.email) or call.first(Lead, email=row.email):
            result.skipped[row.email] = f"already {type(known).__name__.lower()} {known.id}"
        else:
            lead = Lead(**dict(row), source=source, campaign=campaign.name if campaign else None)
            result.created.append(call.save(lead).id)
    return result


class Matches(Shape):
    accounts: list[Account]
    contacts: list[Contact]


def _company_domain(lead: Lead) -> str | None:
    domain = lead.email.partition("@")[2]
    return None if domain in _PERSONAL_DOMAINS else domain


@app.operation("GET /leads/{lead}/matches")
def match_lead(call: Call, lead: Lead) -> Matches:
    """Find what a lead may duplicate: accounts with its company name or mail domain, and contacts with its address."""
    domain, company = _company_domain(lead), lead.company.casefold()
    accounts = [a for a in call.find(Account) if a.name.casefold() == company or (domain and a.domain == domain)]
    return Matches(accounts=accounts, contacts=call.find(Contact, email=lead.email))


@app.operation("POST /leads/{lead}/route")
def route_lead(call: Call, lead: Lead) -> Lead:
    """Assign a lead by the routing rules.

    It goes to the owner of a matching account, or else to the rep of its country's territory who has the fewest
    other open leads.
    """
    open_statuses = ("new", "contacted", "qualified")
    call.require_status(lead, *open_statuses, to="route it")
    if accounts := match_lead(call, lead).accounts:
        return call.save(lead, owner=accounts[0].owner)
    territory = call.first(Territory, countries=lead.country) if lead.country else None
    if territory is None:
        raise Conflict(f"No territory covers lead {lead.id}.", fix="Set its country, or its owner, with update_lead.")

    def load(rep: str) -> int:
        return sum(other.status in open_statuses and other.id != lead.id for other in call.find(Lead, owner=rep))

    return call.save(lead, owner=min(territory.reps, key=load))


@app.operation("POST /leads/{lead}/qualify")
def qualify_lead(call: Call, lead: Lead, reason: Line) -> Lead:
    """Mark a lead as worth selling to, which lets it be converted. An unowned lead becomes the caller's."""
    call.move(lead, "qualified", status_reason=reason, owner=lead.owner or call.actor)
    touches = sum(activity.kind != "note" for activity in call.find(Activity, lead=lead.id))
    if touches < (needed := call.quirk(TOUCHES) or 0):
        raise Conflict(
            f"A lead needs {needed} calls, emails or meetings to be qualified, and this one has {touches}.",
            fix="Record those that took place with log_activity.",
            code="policy",
        )
    return lead


@app.operation("POST /leads/{lead}/disqualify")
def disqualify_lead(call: Call, lead: Lead, reason: Line) -> Lead:
    """Drop a lead as not worth selling to, and delete its open tasks."""
    call.move(lead, "disqualified", status_reason=reason)
    for task in call.find(Task, lead=lead.id, status="open"):
        call.delete(task)
    return lead


@app.operation("POST /leads/{lead}/recycle")
def recycle_lead(call: Call, lead: Lead) -> Lead:
    """Put a disqualified lead back in the pool, as new and unowned."""
    return call.move(lead, "new", status_reason=None, owner=None)


class NewDeal(Shape):
    name: Line
    close_date: Day
    amount: NonNegativeMoney = Decimal(0)


class Conversion(Shape):
    account: Account
    contact: Contact
    deal: Deal | None


@app.operation("POST /leads/{lead}/convert")
def convert_lead(call: Call, lead: Lead, account: Account | None = None, new_deal: NewDeal | None = None) -> Conversion:
    """Convert a qualified lead into a contact of an account, and optionally a deal. Its activities move over.

    Without `account` a new one is created, unless the lead matches an existing one.
    """
    call.require_status(lead, "qualified", to="convert it")
    matches = match_lead(call, lead)
    if account is None:
        if matches.accounts:
            twin = matches.accounts[0]
            raise Conflict(f"{twin.name} is an account already.", fix=f"Pass account {twin.id}.", code="already_exists")
        fresh = Account(name=lead.company, domain=_company_domain(lead), country=lead.country)
        account = call.save(fresh, owner=lead.owner or call.actor)
    contact = call.first(Contact, email=lead.email, account=account.id) or call.save(
        Contact(account=account.id, name=lead.name, email=lead.email, title=lead.title)
    )
    deal = None
    if new_deal:
        deal = call.save(Deal(**dict(new_deal), account=account.id, owner=lead.owner, campaign=lead.campaign))
        call.save(Stakeholder(deal=deal.id, contact=contact.id, role="champion"))
    deal_id = deal.id if deal else None
    for activity in call.find(Activity, lead=lead.id):
        call.save(activity, lead=None, account=account.id, contact=contact.id, deal=deal_id)
    for task in call.find(Task, lead=lead.id):
        call.save(task, deal=deal_id)
    call.move(lead, "converted", contact=contact.id, deal=deal_id)
    return Conversion(account=account, contact=contact, deal=deal)
