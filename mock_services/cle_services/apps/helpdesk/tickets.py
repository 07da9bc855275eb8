"""Tickets and what hangs on them, with the rules that hold whichever operation changes one."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.helpdesk.clocks import Run, deadline
from cle_services.apps.helpdesk.records import (
    Agent,
    Customer,
    MaybeGroup,
    Organization,
    Priority,
    Schedule,
    SlaPolicy,
    Tags,
    Trigger,
    app,
)
from cle_services.kit import Call, Conflict, Email, File, Invalid, Line, Name, Record, Ref, Text, Timestamp

TIME_BEFORE_SOLVING = app.quirk(
    "time_before_solving", bool, "true if a ticket is solved only once time is logged on it"
)

UNSOLVED = ("new", "open", "pending", "on_hold")
_CLOCK_RUNS = ("new", "open", "on_hold")
_IN_HISTORY = ("status", "priority", "type", "group", "assignee", "requester", "sla_policy")

TicketId = Annotated[int, Ref("tickets", cascade=True)]
Body = Annotated[Text, Field(min_length=1)]


@app.resource(
    "tickets",
    indexes=["status", "created_at"],
    moves={
        "new": ["open", "pending", "on_hold", "solved", "closed"],
        "open": ["pending", "on_hold", "solved", "closed"],
        "pending": ["open", "on_hold", "solved", "closed"],
        "on_hold": ["open", "pending", "solved", "closed"],
        "solved": ["open", "closed"],
    },
)
class Ticket(Record):
    """A request for help. Pending waits for the customer and pauses the resolution clock; on_hold waits for a third
    party and does not. A closed ticket is read-only."""

    subject: Line
    description: Body
    requester: Email = Field(description="The customer's address.")
    organization: Annotated[str | None, Ref("organizations")] = None
    cc: Annotated[list[Email], Field(max_length=50)] = []
    channel: Literal["email", "web", "phone", "chat"] = "web"
    type: Literal["question", "incident", "problem", "task"] = "question"
    priority: Priority = "normal"
    status: Literal["new", "open", "pending", "on_hold", "solved", "closed"] = "new"
    category: Name | None = None
    tags: Tags = []
    group: MaybeGroup = None
    assignee: Annotated[str | None, Ref("agents")] = None
    problem: Annotated[int | None, Ref("tickets")] = None
    follows: Annotated[int | None, Ref("tickets")] = None
    merged_into: Annotated[int | None, Ref("tickets")] = None
    sla_policy: Annotated[str | None, Ref("sla_policies")] = None
    clock_runs: list[Run] = []
    first_reply_due_at: Timestamp | None = None
    resolution_due_at: Timestamp | None = Field(default=None, description="Null if the clock stopped within target.")
    first_replied_at: Timestamp | None = None
    solved_at: Timestamp | None = None
    reopens: int = 0

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            self._run_triggers(call)
        elif old.status == "closed" and self.requester == old.requester:
            # Merging two customers still reaches their closed tickets.
            call.require_status(self, *UNSOLVED, "solved", to="change it")
        if old is None or old.requester != self.requester:
            self.organization = self._customer(call).organization
        if old and old.type == "problem" != self.type and call.count(Ticket, problem=self.id):
            raise Conflict("Incidents are linked to this problem.", fix="Unlink them before changing its type.")
        if self.problem and self.type != "incident":
            raise Conflict("Only an incident is linked to a problem.", fix="Call unlink_incident first.")
        if self.assignee and (old is None or (old.assignee, old.group) != (self.assignee, self.group)):
            self._require_membership(call, call.get(Agent, self.assignee))
        if old and old.status != self.status:
            self._change_status(call, old)
        self.tags = list(dict.fromkeys(tag.lower() for tag in self.tags))
        if not old or (old.status, old.priority, old.organization) != (self.status, self.priority, self.organization):
            self._set_clocks(call)

    def after_save(self, call: Call, old: Self | None) -> None:
        for field in _IN_HISTORY:
            if old and getattr(old, field) != getattr(self, field):
                call.save(Event(ticket=self.id, field=field, old=getattr(old, field), new=getattr(self, field)))

    def _customer(self, call: Call) -> Customer:
        customer = call.first(Customer, email=self.requester) or call.save(Customer(email=self.requester))
        call.require_status(customer, "active", to="take a ticket from them")
        return customer

    def _run_triggers(self, call: Call) -> None:
        for trigger in call.find(Trigger):
            if trigger.phrase.casefold() in f"{self.subject}\n{self.description}".casefold():
                self.group, self.priority = trigger.group or self.group, trigger.priority or self.priority
                self.tags = [*self.tags, *trigger.tags][:50]

    def _require_membership(self, call: Call, agent: Agent) -> None:
        if self.group and self.group not in agent.groups:
            members = ", ".join(member.email for member in call.find(Agent, groups=self.group)) or "nobody"
            raise Invalid(f"{agent.email} is not in {self.group}.", fix=f"Change the group, or choose from: {members}.")

    def _change_status(self, call: Call, old: Self) -> None:
        if self.status == "solved":
            if not self.assignee:
                raise Conflict(f"Ticket {self.id} has no assignee.", fix="Use assign_ticket before solving it.")
            if call.quirk(TIME_BEFORE_SOLVING) and not call.count(TimeEntry, ticket=self.id):
                raise Conflict(f"No time is logged on ticket {self.id}.", fix="Use log_time first.", code="policy")
            self.solved_at = call.now
        elif old.status == "solved" and self.status == "open":
            self.solved_at, self.reopens = None, self.reopens + 1

    def _set_clocks(self, call: Call) -> None:
        running = bool(self.clock_runs) and self.clock_runs[-1].end is None
        if running and self.status not in _CLOCK_RUNS:
            self.clock_runs = [*self.clock_runs[:-1], Run(start=self.clock_runs[-1].start, end=call.now)]
        elif not running and self.status in _CLOCK_RUNS:
            self.clock_runs = [*self.clock_runs, Run(start=call.now)]
        plan = call.get(Organization, self.organization).plan if self.organization else None
        fitting = [p for p in call.find(SlaPolicy) if p.priority in (None, self.priority) and p.plan in (None, plan)]
        policy = min(fitting, key=lambda p: p.position, default=None)
        self.sla_policy = policy.name if policy else None
        schedule = self.schedule(call)
        self.resolution_due_at = deadline(self.clock_runs, schedule, policy.resolution_minutes) if policy else None
        # Once the reply is out, a higher priority cannot make it late.
        if not self.first_replied_at:
            since_arrival = [Run(start=self.created_at)]
            self.first_reply_due_at = deadline(since_arrival, schedule, policy.first_reply_minutes) if policy else None

    def schedule(self, call: Call) -> Schedule | None:
        name = call.get(SlaPolicy, self.sla_policy).schedule if self.sla_policy else None
        return call.get(Schedule, name) if name else None

    def first_reply_breached(self, now: datetime) -> bool:
        return bool(
            self.first_reply_due_at and (self.first_replied_at or self.solved_at or now) > self.first_reply_due_at
        )

    def resolution_breached(self, now: datetime) -> bool:
        return bool(self.resolution_due_at and now > self.resolution_due_at)

    def next_deadline(self) -> datetime | None:
        times = [self.resolution_due_at, None if self.first_replied_at else self.first_reply_due_at]
        return min(filter(None, times), default=None)


@app.resource("messages", parent="ticket")
class Message(Record):
    """The conversation after a ticket's description. The customer does not see internal notes."""

    ticket: TicketId
    author: Email
    kind: Literal["customer", "reply", "internal_note"]
    body: Body

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            require_not_closed(call, self.ticket)


@app.resource("attachments", parent="ticket")
class Attachment(File):
    ticket: TicketId

    def before_save(self, call: Call, old: Self | None) -> None:
        require_not_closed(call, self.ticket)


@app.resource("events", parent="ticket")
class Event(Record):
    """The audit trail of a ticket: who changed which field, when, from what and to what."""

    ticket: TicketId
    field: str
    old: str | None
    new: str | None


@app.resource("time_entries", parent="ticket")
class TimeEntry(Record):
    ticket: TicketId
    minutes: Annotated[int, Field(ge=1, le=1440)]
    billable: bool
    note: Line | None = None


@app.resource("ratings", unique=["ticket"])
class Rating(Record):
    """What a requester thought of a solved ticket, from 1 (bad) to 5 (good), and who had solved it."""

    ticket: TicketId
    agent: Email | None
    score: Annotated[int, Field(ge=1, le=5)]
    comment: Text = ""


def require_not_closed(call: Call, ticket: int) -> None:
    call.require_status(call.get(Ticket, ticket), *UNSOLVED, "solved", to="add to it")


def unsolved_tickets(call: Call, **equal: object) -> list[Ticket]:
    return sorted((t for status in UNSOLVED for t in call.find(Ticket, status=status, **equal)), key=lambda t: t.id)
