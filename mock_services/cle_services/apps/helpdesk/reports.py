"""How the desk is doing. Spam and merged duplicates count in no SLA figure."""

from collections import Counter, defaultdict
from datetime import timedelta
from decimal import Decimal
from statistics import median
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.helpdesk.clocks import Run, minutes_used
from cle_services.apps.helpdesk.records import Agent, app
from cle_services.apps.helpdesk.tickets import Rating, Ticket, TimeEntry, unsolved_tickets
from cle_services.apps.helpdesk.workflow import workload
from cle_services.kit import Call, Day, Month, Quantity, Shape, Timestamp, round_quantity


class SlaStatus(Shape):
    ticket: int
    policy: str | None
    clock: Literal["running", "paused", "stopped"]
    first_reply_minutes: int = Field(description="Business minutes until the first reply, or so far.")
    first_reply_breached: bool
    resolution_minutes: int = Field(description="Business minutes for which the resolution clock has run.")
    resolution_breached: bool
    next_deadline: Timestamp | None


@app.operation("GET /tickets/{ticket}/sla")
def check_ticket_sla(call: Call, ticket: Ticket) -> SlaStatus:
    """Show a ticket's SLA clocks: the business minutes used, what is breached, and the next deadline."""
    schedule, stopped = ticket.schedule(call), ticket.status in ("solved", "closed")
    ended = ticket.clock_runs[-1].end if stopped else None
    waited = Run(start=ticket.created_at, end=ticket.first_replied_at or ended)
    return SlaStatus(
        ticket=ticket.id,
        policy=ticket.sla_policy,
        clock="stopped" if stopped else "paused" if ticket.status == "pending" else "running",
        first_reply_minutes=minutes_used([waited], schedule, call.now),
        first_reply_breached=ticket.first_reply_breached(ended or call.now),
        resolution_minutes=minutes_used(ticket.clock_runs, schedule, call.now),
        resolution_breached=ticket.resolution_breached(call.now),
        next_deadline=None if stopped else ticket.next_deadline(),
    )


@app.operation("GET /reports/sla-risks")
def report_sla_risks(call: Call, within_minutes: Annotated[int, Field(ge=0, le=100_000)] = 60) -> list[SlaStatus]:
    """Report the unsolved tickets whose next SLA deadline has passed or falls within some minutes, soonest first."""
    horizon = call.now + timedelta(minutes=within_minutes)
    at_risk = [(due, t) for t in unsolved_tickets(call) if (due := t.next_deadline()) and due <= horizon]
    return [check_ticket_sla(call, ticket) for _, ticket in sorted(at_risk, key=lambda pair: pair[0])]


class Attainment(Shape):
    policy: str
    tickets: int
    first_reply_breaches: list[int]
    resolution_breaches: list[int]
    met_percent: Quantity = Field(description="The share of tickets with no breach so far.")
    median_first_reply_minutes: Quantity | None


@app.operation("GET /reports/sla")
def report_sla_attainment(call: Call, month: Month) -> list[Attainment]:
    """Report, by SLA policy, the breaches among the tickets created in a month. Spam and merged ones are left out."""
    by_policy = defaultdict(list)
    for ticket in call.find(Ticket):
        counts = ticket.status != "closed" or ticket.solved_at
        if ticket.sla_policy and counts and f"{ticket.created_at:%Y-%m}" == month:
            by_policy[ticket.sla_policy].append((ticket, check_ticket_sla(call, ticket)))
    rows = []
    for policy, checked in sorted(by_policy.items()):
        slow_replies = [ticket.id for ticket, sla in checked if sla.first_reply_breached]
        slow_solutions = [ticket.id for ticket, sla in checked if sla.resolution_breached]
        waits = [Decimal(sla.first_reply_minutes) for ticket, sla in checked if ticket.first_replied_at]
        met = len(checked) - len({*slow_replies, *slow_solutions})
        rows.append(
            Attainment(
                policy=policy,
                tickets=len(checked),
                first_reply_breaches=slow_replies,
                resolution_breaches=slow_solutions,
                met_percent=round_quantity(Decimal(100) * met / len(checked), 1),
                median_first_reply_minutes=median(waits) if waits else None,
            )
        )
    return rows


class Backlog(Shape):
    group: str | None
    by_status: dict[str, int]
    unassigned: int
    oldest_days: int


@app.operation("GET /reports/backlog")
def report_backlog(call: Call) -> list[Backlog]:
    """Report each group's unsolved tickets: how many by status, how many unassigned, and the age of the oldest."""
    queues = defaultdict(list)
    for ticket in unsolved_tickets(call):
        queues[ticket.group].append(ticket)
    return [
        Backlog(
            group=group,
            by_status=Counter(ticket.status for ticket in queue),
            unassigned=sum(ticket.assignee is None for ticket in queue),
            oldest_days=(call.now - min(ticket.created_at for ticket in queue)).days,
        )
        for group, queue in queues.items()
    ]


class Performance(Shape):
    agent: str
    open_now: int
    solved: int
    reopens: int
    ratings: int
    satisfied_percent: Quantity | None = Field(description="The share of ratings that are 4 or 5.")


@app.operation("GET /reports/agents")
def report_agent_performance(call: Call, since: Day) -> list[Performance]:
    """Report each agent's open tickets and, since a day, their solved tickets, reopens and customer satisfaction."""
    rows = []
    for agent in call.find(Agent):
        solved = [t for t in call.find(Ticket, assignee=agent.email) if t.solved_at and t.solved_at.date() >= since]
        happy = [r.score >= 4 for r in call.find(Rating, agent=agent.email) if r.updated_at.date() >= since]
        rows.append(
            Performance(
                agent=agent.email,
                open_now=workload(call, agent),
                solved=len(solved),
                reopens=sum(ticket.reopens for ticket in solved),
                ratings=len(happy),
                satisfied_percent=round_quantity(Decimal(100) * sum(happy) / len(happy), 1) if happy else None,
            )
        )
    return rows


@app.operation("GET /reports/volume")
def report_ticket_volume(
    call: Call, month: Month, by: Literal["category", "channel", "organization", "priority"]
) -> dict[str, int]:
    """Count the tickets created in a month by category, channel, organization or priority, most first."""
    tickets = [ticket for ticket in call.find(Ticket) if f"{ticket.created_at:%Y-%m}" == month]
    return dict(Counter(getattr(ticket, by) or "(none)" for ticket in tickets).most_common())


@app.operation("GET /reports/billable-time")
def report_billable_time(call: Call, month: Month) -> dict[str, int]:
    """Report the billable minutes logged in a month for each organization, or for a requester who has none."""
    minutes: dict[str, int] = defaultdict(int)
    for entry in call.find(TimeEntry, billable=True):
        if f"{entry.created_at:%Y-%m}" == month:
            ticket = call.get(Ticket, entry.ticket)
            minutes[ticket.organization or ticket.requester] += entry.minutes
    return minutes
