"""Who asks, who answers, and what was promised. Tickets are in tickets.py."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import App, Call, Conflict, Day, Email, Invalid, Line, Name, Record, Ref, Text, TimeOfDay, Zone

app = App("helpdesk", "A support desk: tickets, replies, SLA clocks, routing, macros, help articles and ratings.")

Priority = Literal["low", "normal", "high", "urgent"]
Plan = Literal["standard", "premium", "enterprise"]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
Tags = Annotated[list[Name], Field(max_length=50)]
MaybeGroup = Annotated[str | None, Ref("groups")]
TargetMinutes = Annotated[int, Field(ge=1, le=30_000)]


@app.resource("organizations", key="name")
class Organization(Record):
    """A customer company. New customers with an address at one of its domains join it. Its plan selects the SLA."""

    name: Name
    domains: Annotated[list[Name], Field(max_length=20)] = []
    plan: Plan = "standard"
    notes: Text = ""

    def before_save(self, call: Call, old: Self | None) -> None:
        self.domains = [domain.lower() for domain in self.domains]
        for domain in self.domains:
            if (other := call.first(Organization, domains=domain)) and other.id != self.id:
                raise Conflict(f"{domain} belongs to {other.name}.", fix="Take it out of there first.")


@app.resource("customers", key="email", moves={"active": ["suspended"], "suspended": ["active"]})
class Customer(Record):
    """A person who asks for help. Their first ticket creates them. A suspended customer cannot write in."""

    email: Email
    name: Name | None = None
    organization: Annotated[str | None, Ref("organizations")] = None
    notes: Text = ""
    status: Literal["active", "suspended"] = "active"

    def before_save(self, call: Call, old: Self | None) -> None:
        if not old and not self.organization:
            found = call.first(Organization, domains=self.email.partition("@")[2])
            self.organization = found.name if found else None


@app.resource("groups", key="name")
class Group(Record):
    """A team with its own queue of tickets, and the team to which it escalates."""

    name: Name
    escalates_to: MaybeGroup = None

    def before_save(self, call: Call, old: Self | None) -> None:
        above = self.escalates_to
        while above:
            if above == self.name:
                raise Conflict(f"{self.name} would escalate to itself.", fix="Choose a group that is not below it.")
            above = call.get(Group, above).escalates_to


@app.resource("agents", key="email")
class Agent(Record):
    """A member of the support staff. Automatic assignment gives them at most `capacity` new and open tickets."""

    email: Email
    groups: Annotated[list[Name], Field(max_length=20)] = []
    capacity: Annotated[int, Field(ge=1, le=1000)] = 10
    available: bool = True

    def before_save(self, call: Call, old: Self | None) -> None:
        self.groups = list(dict.fromkeys(call.get(Group, name).name for name in self.groups))


@app.resource("schedules", key="name")
class Schedule(Record):
    """Business hours in one time zone. An SLA clock with this schedule stands still outside them and on holidays."""

    name: Name
    zone: Zone = "UTC"
    days: Annotated[list[Weekday], Field(min_length=1, max_length=7)] = ["mon", "tue", "wed", "thu", "fri"]
    opens: TimeOfDay = "09:00"
    closes: TimeOfDay = "17:00"
    holidays: Annotated[list[Day], Field(max_length=200)] = []

    def before_save(self, call: Call, old: Self | None) -> None:
        # With a shorter day, a deadline could lie centuries ahead.
        if self.closes < f"{int(self.opens[:2]) + 1:02}{self.opens[2:]}":
            raise Invalid("A business day lasts at least an hour.", fix="Make closes an hour or more after opens.")


@app.resource("sla_policies", key="name")
class SlaPolicy(Record):
    """Targets for the first reply and the resolution. Without a schedule, every minute counts.

    A ticket gets the matching policy with the lowest position, when it is created and whenever its priority, status
    or organization changes. An empty priority or plan matches all.
    """

    name: Name
    position: Annotated[int, Field(ge=1, le=1000)] = 100
    priority: Priority | None = None
    plan: Plan | None = None
    first_reply_minutes: TargetMinutes
    resolution_minutes: TargetMinutes
    schedule: Annotated[str | None, Ref("schedules")] = None


@app.resource("triggers", key="name")
class Trigger(Record):
    """When a new ticket's subject or description contains the phrase, set its group and priority, and add tags.

    Triggers run oldest first, so a later one overrides an earlier one.
    """

    name: Name
    phrase: Line
    group: MaybeGroup = None
    priority: Priority | None = None
    tags: Tags = []
