"""Who works on a ticket, and how it moves."""

from datetime import timedelta
from typing import Annotated, get_args

from pydantic import Field

from cle_services.apps.helpdesk.conversation import post_internal_note
from cle_services.apps.helpdesk.records import Agent, Customer, Group, Priority, app
from cle_services.apps.helpdesk.tickets import UNSOLVED, Body, Event, Message, Ticket, unsolved_tickets
from cle_services.kit import Call, Conflict, Invalid, Line, NotFound

HANDOVER_WORDS = app.quirk("handover_words", Line, "words that the note of every escalation must contain")

_FIELDS = ("subject", "cc", "type", "priority", "category", "tags")

app.offer(Ticket).get().create("requester", "description", "channel", "group", *_FIELDS).update(*_FIELDS).list(
    filters=[
        "status",
        "priority",
        "type",
        "group",
        "assignee",
        "requester",
        "organization",
        "tags",
        "problem",
        "created_at",
    ],
    search=["subject", "description"],
    sort=["id", "priority", "updated_at", "resolution_due_at"],
)
app.offer(Event).list(filters=["field"])


def workload(call: Call, agent: Agent) -> int:
    return sum(call.count(Ticket, assignee=agent.email, status=status) for status in ("new", "open"))


@app.operation("POST /tickets/{ticket}/assign")
def assign_ticket(call: Call, ticket: Ticket, agent: Agent | None = None, group: Group | None = None) -> Ticket:
    """Give a ticket to an agent, a group or both. Without an agent it waits unassigned in its group's queue.

    The agent must belong to the ticket's group. A new ticket that gets an agent becomes open.
    """
    call.require_status(ticket, *UNSOLVED, to="assign it")
    return call.save(
        ticket,
        assignee=agent.email if agent else None,
        group=group.name if group else ticket.group,
        status="open" if agent and ticket.status == "new" else ticket.status,
    )


@app.operation("POST /tickets/{ticket}/auto-assign")
def auto_assign_ticket(call: Call, ticket: Ticket) -> Ticket:
    """Give a ticket to another agent of its group: the available one, under capacity, with the fewest open tickets."""
    free = [
        agent
        for agent in call.find(Agent, available=True)
        if ticket.group in (None, *agent.groups)
        and agent.email != ticket.assignee
        and workload(call, agent) < agent.capacity
    ]
    if not free:
        raise Conflict("No other agent is available and under capacity.", fix="Choose one yourself with assign_ticket.")
    return assign_ticket(call, ticket, min(free, key=lambda agent: workload(call, agent)))


@app.operation("POST /queue/next")
def take_next_ticket(call: Call) -> Ticket:
    """Take the most pressing unassigned new or open ticket of the caller's groups, or of none.

    The nearest SLA deadline comes first, then the highest priority, then the oldest.
    """
    agent = call.get(Agent, call.actor)
    waiting = [
        t
        for t in unsolved_tickets(call, assignee=None)
        if t.status in ("new", "open") and t.group in (None, *agent.groups)
    ]
    if not waiting:
        raise NotFound("No ticket is waiting in your groups.", fix="Nothing needs doing.")

    def urgency(ticket: Ticket) -> tuple[object, ...]:
        due = ticket.next_deadline()
        return due is None, due, -get_args(Priority).index(ticket.priority)

    return assign_ticket(call, min(waiting, key=urgency), agent)


@app.operation("POST /tickets/{ticket}/escalate")
def escalate_ticket(call: Call, ticket: Ticket, note: Body, priority: Priority | None = None) -> Ticket:
    """Pass a ticket, unassigned and open, to the group above its own, with an internal handover note."""
    call.require_status(ticket, *UNSOLVED, to="escalate it")
    above = call.get(Group, ticket.group).escalates_to if ticket.group else None
    if above is None:
        raise Conflict(f"Ticket {ticket.id} has no group to escalate to.", fix="Choose a group with assign_ticket.")
    if (words := call.quirk(HANDOVER_WORDS)) and words.casefold() not in note.casefold():
        raise Invalid(f"{above} takes no handover without '{words}'.", fix="Put that in the note.", code="policy")
    post_internal_note(call, ticket, note)
    return call.save(ticket, group=above, assignee=None, status="open", priority=priority or ticket.priority)


@app.operation("POST /tickets/{ticket}/hold")
def hold_ticket(call: Call, ticket: Ticket, waiting_for: Line) -> Ticket:
    """Put a ticket on hold for a third party, without writing to the customer. The SLA clock keeps running."""
    post_internal_note(call, ticket, f"Waiting for {waiting_for}")
    return call.move(ticket, "on_hold")


@app.operation("POST /tickets/{ticket}/reopen")
def reopen_ticket(call: Call, ticket: Ticket) -> Ticket:
    """Make a pending, held or solved ticket open again, without writing to the customer. Its SLA clock carries on."""
    call.require_status(ticket, "pending", "on_hold", "solved", to="reopen it")
    return call.move(ticket, "open")


@app.operation("POST /tickets/close-solved")
def close_solved_tickets(call: Call, after_days: Annotated[int, Field(ge=0, le=365)] = 4) -> list[int]:
    """Close, for good, all tickets that were solved at least `after_days` ago. Returns their ids."""
    cutoff = call.now - timedelta(days=after_days)
    return [
        call.move(t, "closed").id for t in call.find(Ticket, status="solved") if t.solved_at and t.solved_at <= cutoff
    ]


@app.operation("POST /tickets/{ticket}/merge")
def merge_tickets(call: Call, ticket: Ticket, duplicate: Ticket) -> Ticket:
    """Close a duplicate, copying its conversation into a ticket as an internal note, and its people into the cc.

    Both must be unsolved, and from one requester or one organization, so that no stranger sees the replies.
    """
    if ticket.id == duplicate.id:
        raise Invalid("A ticket cannot be merged with itself.", fix="Name another ticket as the duplicate.")
    for each in (ticket, duplicate):
        call.require_status(each, *UNSOLVED, to="merge it")
    if (ticket.organization or ticket.requester) != (duplicate.organization or duplicate.requester):
        raise Conflict(
            "The tickets are from different organizations.", fix="Link both to a problem with link_incident."
        )
    if unsolved_tickets(call, problem=duplicate.id):
        raise Conflict(f"Ticket {duplicate.id} has unsolved incidents.", fix="Link them to another problem first.")
    said = [f"{message.author}: {message.body}" for message in call.find(Message, ticket=duplicate.id)]
    post_internal_note(
        call, ticket, "\n\n".join([f"Merged from ticket {duplicate.id}: {duplicate.description}", *said])
    )
    call.move(duplicate, "closed", merged_into=ticket.id)
    people = dict.fromkeys([*ticket.cc, duplicate.requester, *duplicate.cc])
    return call.save(
        ticket, cc=[person for person in people if person != ticket.requester], tags=ticket.tags + duplicate.tags
    )


@app.operation("POST /messages/{message}/split")
def split_message(call: Call, message: Message, subject: Line) -> Ticket:
    """Start a new ticket from a customer's message that raises a separate matter."""
    if message.kind != "customer":
        raise Invalid("Only a customer's message starts a ticket.", fix="Use create_ticket.")
    return call.save(
        Ticket(subject=subject, description=message.body, requester=message.author, follows=message.ticket)
    )


@app.operation("POST /tickets/{ticket}/problem")
def link_incident(call: Call, ticket: Ticket, problem: Ticket) -> Ticket:
    """Make a ticket an incident of an unsolved problem ticket. Solving the problem will solve it too."""
    if problem.type != "problem" or problem.id == ticket.id:
        raise Invalid("problem must be another ticket, of the type problem.", fix="Set its type with update_ticket.")
    call.require_status(problem, *UNSOLVED, to="link incidents to it")
    return call.save(ticket, type="incident", problem=problem.id)


@app.operation("DELETE /tickets/{ticket}/problem")
def unlink_incident(call: Call, ticket: Ticket) -> Ticket:
    """Detach an incident from its problem, so that it is solved on its own."""
    return call.save(ticket, problem=None)


@app.operation("POST /tickets/{ticket}/spam")
def mark_ticket_spam(call: Call, ticket: Ticket) -> Ticket:
    """Close an unanswered ticket as spam, and suspend its requester."""
    if ticket.first_replied_at:
        raise Conflict(f"Ticket {ticket.id} has been answered.", fix="Solve it, and use suspend_customer if need be.")
    call.move(ticket, "closed", tags=[*ticket.tags, "spam"])
    call.save(call.get(Customer, ticket.requester), status="suspended")
    return ticket
