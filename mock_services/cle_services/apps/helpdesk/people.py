"""Customers and staff, and how the desk is set up."""

from cle_services.apps.helpdesk.records import Agent, Customer, Group, Organization, Schedule, SlaPolicy, Trigger, app
from cle_services.apps.helpdesk.tickets import Ticket, unsolved_tickets
from cle_services.kit import Call, Invalid

_HOURS = ("zone", "days", "opens", "closes", "holidays")
_TARGETS = ("position", "priority", "plan", "first_reply_minutes", "resolution_minutes", "schedule")
_TRIGGER = ("phrase", "group", "priority", "tags")

organizations = app.offer(Organization).list(filters=["plan", "domains"], search=["name", "notes"]).get()
organizations.create("name", "domains", "plan", "notes").update("domains", "plan", "notes")
customers = app.offer(Customer).list(filters=["organization", "status"], search=["email", "name", "notes"]).get()
customers.create("email", "name", "organization", "notes").update("name", "organization", "notes")
app.offer(Group).list().create("name", "escalates_to", role="admin").update("escalates_to", role="admin")
agents = app.offer(Agent).list(filters=["groups", "available"])
agents.create("email", "groups", "capacity", role="admin").update("groups", "capacity", role="admin")
app.offer(Schedule).list().create("name", *_HOURS, role="admin").update(*_HOURS, role="admin")
app.offer(SlaPolicy).list(sort=["position"]).create("name", *_TARGETS, role="admin").update(*_TARGETS, role="admin")
app.offer(Trigger).list().create("name", *_TRIGGER, role="admin").update(*_TRIGGER, role="admin").delete(role="admin")


@app.operation("POST /customers/{customer}/suspend")
def suspend_customer(call: Call, customer: Customer) -> Customer:
    """Refuse all further tickets and messages from a customer."""
    return call.move(customer, "suspended")


@app.operation("POST /customers/{customer}/reinstate")
def reinstate_customer(call: Call, customer: Customer) -> Customer:
    """Let a suspended customer write in again."""
    return call.move(customer, "active")


@app.operation("POST /customers/{customer}/merge")
def merge_customers(call: Call, customer: Customer, duplicate: Customer) -> Customer:
    """Move all tickets from a person's second address to their main one, and delete the duplicate customer."""
    if customer.id == duplicate.id:
        raise Invalid("A customer cannot be merged with themselves.", fix="Name another address as the duplicate.")
    call.save(
        customer, name=customer.name or duplicate.name, organization=customer.organization or duplicate.organization
    )
    for ticket in call.find(Ticket, requester=duplicate.email):
        call.save(ticket, requester=customer.email)
    call.delete(duplicate)
    return customer


@app.operation("PUT /agents/{agent}/availability")
def set_agent_availability(call: Call, agent: Agent, available: bool, release_tickets: bool = False) -> Agent:
    """Mark an agent as at work or away, and optionally put their unsolved tickets back in the queue.

    Only an admin does so for another agent.
    """
    if agent.email != call.actor:
        call.require_role("admin", "set another agent's availability")
    if release_tickets:
        for ticket in unsolved_tickets(call, assignee=agent.email):
            call.save(ticket, assignee=None)
    return call.save(agent, available=available)
