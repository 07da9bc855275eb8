"""Accounts, their contacts, and what was said to them."""

from typing import Literal

from cle_services.apps.crm.records import ERASED, Account, Activity, Contact, Deal, Lead, Member, Stakeholder, Task, app
from cle_services.kit import Call, Conflict, Email, Invalid, Line, Money, Shape, Text, Timestamp, round_money

_ACCOUNT_FIELDS = ("name", "domain", "type", "industry", "country", "parent")
_CONTACT_FIELDS = ("account", "name", "email", "title", "phone")

accounts = app.offer(Account).get().create(*_ACCOUNT_FIELDS).update(*_ACCOUNT_FIELDS).delete(role="admin")
accounts.list(filters=["type", "owner", "country", "parent"], search=["name", "domain"], sort=["id", "name"])
contacts = app.offer(Contact).get().create(*_CONTACT_FIELDS).update(*_CONTACT_FIELDS)
contacts.list(filters=["account", "email", "consent"], search=["name", "email", "title"], sort=["id", "name"])
app.offer(Activity).list(
    filters=["kind", "lead", "account", "contact", "deal", "created_by", "occurred_at"],
    search=["subject", "notes"],
    sort=["-occurred_at"],
)
tasks = app.offer(Task).create("subject", "due_date", "owner", "lead", "deal").update("subject", "due_date", "owner")
tasks.list(filters=["status", "owner", "due_date", "lead", "deal"], search=["subject"], sort=["due_date"])


class AccountSummary(Shape):
    account: Account
    subsidiaries: list[int]
    contacts: int
    open_amount: Money
    won_amount: Money
    last_activity_at: Timestamp | None


@app.operation("GET /accounts/{account}/summary")
def summarize_account(call: Call, account: Account) -> AccountSummary:
    """Sum up an account with all its subsidiaries: contacts, open and won amounts, and the latest activity."""
    family = [account.id]
    for parent in family:
        family += [child.id for child in call.find(Account, parent=parent)]
    deals = [deal for member in family for deal in call.find(Deal, account=member)]
    times = [activity.occurred_at for member in family for activity in call.find(Activity, account=member)]
    return AccountSummary(
        account=account,
        subsidiaries=family[1:],
        contacts=sum(call.count(Contact, account=member) for member in family),
        open_amount=round_money(sum(deal.amount for deal in deals if deal.status == "open")),
        won_amount=round_money(sum(deal.amount for deal in deals if deal.status == "won")),
        last_activity_at=max(times, default=None),
    )


@app.operation("POST /accounts/{account}/transfer")
def transfer_account(call: Call, account: Account, owner: Email) -> Account:
    """Give an account a new owner, along with the open deals that its old owner had on it."""
    for deal in call.find(Deal, account=account.id, owner=account.owner, status="open"):
        call.save(deal, owner=owner)
    return call.save(account, owner=owner)


@app.operation("POST /accounts/{account}/merge")
def merge_accounts(call: Call, account: Account, duplicate: Account) -> Account:
    """Merge a duplicate into an account, and delete the duplicate.

    Its contacts, deals, activities and subsidiaries move over, and its values fill the account's empty fields.
    """
    if account.id == duplicate.id:
        raise Invalid("An account cannot be merged with itself.", fix="Name another account as the duplicate.")
    if account.parent == duplicate.id:
        call.save(account, parent=duplicate.parent)
    for model in (Contact, Deal, Activity):
        for record in call.find(model, account=duplicate.id):
            call.save(record, account=account.id)
    for child in call.find(Account, parent=duplicate.id):
        call.save(child, parent=account.id)
    call.delete(duplicate)
    gaps = {name: getattr(account, name) or getattr(duplicate, name) for name in ("domain", "industry", "country")}
    return call.save(account, type="customer" if duplicate.type == "customer" else account.type, **gaps)


@app.operation("POST /contacts/{contact}/merge")
def merge_contacts(call: Call, contact: Contact, duplicate: Contact) -> Contact:
    """Merge a duplicate into a contact of the same account, and delete the duplicate.

    Its activities, deal roles and campaign memberships move over. If either had opted out, the result has too.
    """
    if contact.id == duplicate.id or contact.account != duplicate.account:
        raise Invalid("Merging takes two different contacts of one account.", fix="Merge their accounts first.")
    for model in (Activity, Lead):
        for record in call.find(model, contact=duplicate.id):
            call.save(record, contact=contact.id)
    for role in call.find(Stakeholder, contact=duplicate.id):
        if not call.count(Stakeholder, deal=role.deal, contact=contact.id):
            call.save(role, contact=contact.id)
    for member in call.find(Member, contact=duplicate.id):
        if not call.count(Member, campaign=member.campaign, contact=contact.id):
            call.save(member, contact=contact.id)
    call.delete(duplicate)
    call.save(contact, title=contact.title or duplicate.title, phone=contact.phone or duplicate.phone)
    if duplicate.consent == "opted_out":
        record_consent(call, contact, "opted_out", duplicate.consent_evidence or "Merged.")
    return contact


@app.operation("POST /contacts/{contact}/consent")
def record_consent(call: Call, contact: Contact, consent: Literal["opted_in", "opted_out"], evidence: Line) -> Contact:
    """Record that a contact opted in to marketing or unsubscribed. Opting out ends their unanswered enrolments."""
    if consent == "opted_out":
        for member in call.find(Member, contact=contact.id, status="enrolled"):
            call.delete(member)
    return call.save(contact, consent=consent, consent_evidence=evidence)


@app.operation("POST /contacts/{contact}/erase")
def erase_contact(call: Call, contact: Contact) -> Contact:
    """Erase a person's data on request, for good: their details, those of their leads, and their activities.

    The anonymous contact stays, so that deals and reports still add up.
    """
    if contact.erased:
        raise Conflict(f"Contact {contact.id} was erased already.", fix="Nothing needs doing.")
    for activity in call.find(Activity, contact=contact.id):
        call.delete(activity)
    for lead in call.find(Lead, contact=contact.id):
        call.save(lead, name="Erased", email=f"lead-{lead.id}{ERASED}", title=None)
    record_consent(call, contact, "opted_out", "Erased on request.")
    blank = {"name": "Erased", "email": f"contact-{contact.id}{ERASED}", "title": None, "phone": None}
    return call.save(contact, erased=True, **blank)


@app.operation("POST /activities")
def log_activity(
    call: Call,
    kind: Literal["call", "email", "meeting", "note"],
    subject: Line,
    notes: Text = "",
    occurred_at: Timestamp | None = None,
    lead: Lead | None = None,
    account: Account | None = None,
    contact: Contact | None = None,
    deal: Deal | None = None,
) -> Activity:
    """Log a past call, email, meeting or note on a lead, or else on an account, contact or deal.

    Anything but a note marks a new lead as contacted.
    """
    if occurred_at and occurred_at > call.now:
        raise Invalid("An activity cannot lie in the future.", fix="Use create_task for what is yet to be done.")
    owners = {record.account for record in (contact, deal) if record} | ({account.id} if account else set())
    if len(owners) + (lead is not None) != 1:
        raise Invalid(
            "An activity is about one lead or one account.",
            fix="Give either lead alone, or any of account, contact and deal that belong together.",
        )
    if lead and lead.status == "converted":
        raise Conflict(f"Lead {lead.id} was converted.", fix=f"Log it on contact {lead.contact}.")
    if lead and lead.status == "new" and kind != "note":
        call.move(lead, "contacted")
    about = {name: record.id for name, record in {"lead": lead, "contact": contact, "deal": deal}.items() if record}
    activity = Activity(kind=kind, subject=subject, notes=notes, occurred_at=occurred_at or call.now)
    return call.save(activity, account=min(owners, default=None), **about)


@app.operation("POST /tasks/{task}/complete")
def complete_task(call: Call, task: Task, outcome: Line | None = None) -> Task:
    """Mark a follow-up task as done."""
    return call.move(task, "done", outcome=outcome)
