"""Canned replies, with the changes that go with them."""

from string import Template
from typing import Self

from cle_services.apps.helpdesk.conversation import ReplyStatus, reply_to_ticket
from cle_services.apps.helpdesk.records import Customer, Priority, Tags, app
from cle_services.apps.helpdesk.tickets import Body, Ticket
from cle_services.kit import Call, Invalid, Name, Record, Shape

_PLACEHOLDERS = {"customer", "ticket", "subject", "agent"}
_FIELDS = ("reply", "sets_status", "sets_priority", "adds_tags")


@app.resource("macros", key="name")
class Macro(Record):
    """A canned reply, in which $customer, $ticket, $subject and $agent are filled in. Write $$ for a dollar sign."""

    name: Name
    reply: Body
    sets_status: ReplyStatus | None = None
    sets_priority: Priority | None = None
    adds_tags: Tags = []

    def before_save(self, call: Call, old: Self | None) -> None:
        template = Template(self.reply)
        if not template.is_valid() or set(template.get_identifiers()) - _PLACEHOLDERS:
            raise Invalid(
                "The reply has an unknown placeholder.", fix="Use $customer, $ticket, $subject, $agent or $$."
            )


app.offer(Macro).list(search=["name", "reply"]).create("name", *_FIELDS).update(*_FIELDS).delete()


class Preview(Shape):
    reply: str


@app.operation("GET /tickets/{ticket}/macros/{macro}")
def preview_macro(call: Call, ticket: Ticket, macro: Macro) -> Preview:
    """Show the reply that a macro would send on a ticket, without sending it."""
    name = call.get(Customer, ticket.requester).name or ticket.requester
    return Preview(
        reply=Template(macro.reply).substitute(
            customer=name, ticket=ticket.id, subject=ticket.subject, agent=call.actor
        )
    )


@app.operation("POST /tickets/{ticket}/apply-macro")
def apply_macro(call: Call, ticket: Ticket, macro: Macro) -> Ticket:
    """Send a macro's reply to the customer, and make its changes to the ticket's status, priority and tags."""
    call.save(ticket, priority=macro.sets_priority or ticket.priority, tags=ticket.tags + macro.adds_tags)
    return reply_to_ticket(call, ticket, preview_macro(call, ticket, macro).reply, macro.sets_status)
