"""What is said on a ticket, by the customer and by the desk."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.helpdesk.records import Agent, Customer, app
from cle_services.apps.helpdesk.tickets import Attachment, Body, Message, Rating, Ticket, TimeEntry, require_not_closed
from cle_services.kit import Call, Download, Email, Forbidden, Invalid, Line, Text, Upload

REPLY_SETS_PENDING = app.quirk(
    "reply_sets_pending", bool, "true if a reply that names no status makes a ticket pending"
)

ReplyStatus = Literal["open", "pending", "on_hold", "solved"]

app.offer(Message).list(filters=["kind", "author"], search=["body"])
app.offer(Attachment).list()
app.offer(TimeEntry).list(filters=["billable", "created_by"])
app.offer(Rating).list(filters=["ticket", "agent", "score"], search=["comment"])


@app.operation("POST /inbox", role="admin")
def receive_message(
    call: Call, sender: Email, body: Body, subject: Line = "No subject", ticket: Ticket | None = None
) -> Ticket:
    """Take in a customer's email: a new ticket or, with `ticket`, an answer from its requester or someone in cc.

    An answer reopens a pending, held or solved ticket. One to a merged ticket goes to where that was merged, and one
    to a closed ticket starts a follow-up.
    """
    if ticket is None:
        return call.save(Ticket(subject=subject, description=body, requester=sender, channel="email"))
    if sender not in (ticket.requester, *ticket.cc):
        raise Forbidden(
            f"{sender} is not a party to ticket {ticket.id}.", fix="Add them to its cc, or leave ticket out."
        )
    if customer := call.first(Customer, email=sender):
        call.require_status(customer, "active", to="take a message from them")
    while ticket.merged_into:
        ticket = call.get(Ticket, ticket.merged_into)
    if ticket.status == "closed":
        follow_up = Ticket(subject=ticket.subject, description=body, requester=sender, channel="email")
        return call.save(follow_up, follows=ticket.id, group=ticket.group, tags=ticket.tags)
    call.save(Message(ticket=ticket.id, author=sender, kind="customer", body=body))
    return ticket if ticket.status == "new" else call.save(ticket, status="open")


@app.operation("POST /tickets/{ticket}/reply")
def reply_to_ticket(call: Call, ticket: Ticket, body: Body, status: ReplyStatus | None = None) -> Ticket:
    """Send the customer a public reply, which stops the first-reply clock, and optionally set the status.

    A new ticket becomes open. An unassigned ticket goes to the caller if they are an agent of its group.
    Solving a problem sends the same reply to its unsolved incidents and solves them too.
    """
    call.save(Message(ticket=ticket.id, author=call.actor, kind="reply", body=body))
    if status is None and ticket.status != "solved" and call.quirk(REPLY_SETS_PENDING):
        status = "pending"
    agent = call.first(Agent, email=call.actor)
    taker = agent.email if agent and ticket.group in (None, *agent.groups) else None
    call.save(
        ticket,
        status=status or ("open" if ticket.status == "new" else ticket.status),
        assignee=ticket.assignee or taker,
        first_replied_at=ticket.first_replied_at or call.now,
    )
    if status == "solved":
        for incident in call.find(Ticket, problem=ticket.id):
            if incident.status not in ("solved", "closed"):
                if not incident.assignee:
                    call.save(incident, group=ticket.group, assignee=ticket.assignee)
                reply_to_ticket(call, incident, body, "solved")
    return ticket


@app.operation("POST /tickets/{ticket}/notes")
def post_internal_note(call: Call, ticket: Ticket, body: Body) -> Message:
    """Write a note on a ticket that only staff see. It does not count as a reply and stops no clock."""
    return call.save(Message(ticket=ticket.id, author=call.actor, kind="internal_note", body=body))


@app.operation("POST /tickets/{ticket}/redact")
def redact_ticket(call: Call, ticket: Ticket, text: Annotated[Line, Field(min_length=4)]) -> Ticket:
    """Black out a text, such as a card number, for good in the subject, description and messages of a ticket."""
    require_not_closed(call, ticket.id)
    messages = [message for message in call.find(Message, ticket=ticket.id) if text in message.body]
    if not messages and text not in ticket.subject and text not in ticket.description:
        raise Invalid(f"Ticket {ticket.id} does not contain that text.", fix="Give it exactly as it is written.")
    for message in messages:
        call.save(message, body=message.body.replace(text, "████"))
    return call.save(
        ticket, **{name: getattr(ticket, name).replace(text, "████") for name in ("subject", "description")}
    )


@app.operation("POST /tickets/{ticket}/attachments")
def attach_file(call: Call, ticket: Ticket, file: Upload) -> Attachment:
    """Attach a file to a ticket that is not closed."""
    return call.save(Attachment(ticket=ticket.id, **file.file_fields()))


@app.operation("GET /attachments/{attachment}/content")
def download_attachment(call: Call, attachment: Attachment) -> Download:
    """Read the content of a file on a ticket."""
    return attachment.download()


@app.operation("POST /tickets/{ticket}/time")
def log_time(
    call: Call,
    ticket: Ticket,
    minutes: Annotated[int, Field(ge=1, le=1440)],
    billable: bool = False,
    note: Line | None = None,
) -> TimeEntry:
    """Log the minutes that the caller spent on a ticket that is not closed."""
    require_not_closed(call, ticket.id)
    return call.save(TimeEntry(ticket=ticket.id, minutes=minutes, billable=billable, note=note))


@app.operation("POST /tickets/{ticket}/rating")
def rate_ticket(call: Call, ticket: Ticket, score: Annotated[int, Field(ge=1, le=5)], comment: Text = "") -> Rating:
    """Rate the support on a solved ticket from 1 to 5. Only its requester may, and a new rating replaces the old."""
    call.require_status(ticket, "solved", to="rate it")
    if call.actor != ticket.requester:
        raise Forbidden("Only the requester rates a ticket.", fix=f"Ask {ticket.requester} to rate it.")
    rating = call.first(Rating, ticket=ticket.id) or Rating(ticket=ticket.id, agent=None, score=score)
    return call.save(rating, agent=ticket.assignee, score=score, comment=comment)
