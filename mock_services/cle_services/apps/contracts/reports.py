"""What a legal team asks of its contracts."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal
from statistics import median
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.contracts.approvals import Approval, deviations_of
from cle_services.apps.contracts.obligations import Obligation
from cle_services.apps.contracts.records import Contract, Counterparty, Section, app
from cle_services.apps.contracts.signing import Envelope, Signer
from cle_services.kit import ZERO, Call, Day, Limit, Money, Page, Quantity, Shape, group_by, matches, page_of

Horizon = Annotated[int, Field(ge=0, le=1830)]


def _in_force(call: Call) -> list[Contract]:
    return call.find(Contract, status="signed", amends=None)


def _signed_since(call: Call, since: Day) -> list[Contract]:
    return [c for c in call.find(Contract, amends=None) if c.signed_at and c.signed_at.date() >= since]


@app.operation("GET /wording")
def search_wording(
    call: Call,
    q: Annotated[str, Field(min_length=1, max_length=500)],
    signed_only: bool = False,
    limit: Limit = 25,
    cursor: str | None = None,
) -> Page[Section]:
    """Search the sections of all contracts for words or "quoted phrases", all of which must occur."""
    found = [section for section in call.find(Section) if matches(q, section.heading, section.text)]
    return page_of(
        call, [s for s in found if not signed_only or call.get(Contract, s.contract).signed_at], limit, cursor
    )


class Deadline(Shape):
    contract: str
    date: Day
    event: Literal["notice_deadline", "renews", "ends"]
    owner: str | None
    value: Money


@app.operation("GET /reports/renewals")
def report_renewals(call: Call, days: Horizon = 90) -> list[Deadline]:
    """Report what comes next for each signed contract within some days: its notice deadline, its renewal or its end."""
    today, rows = call.now.date(), []
    for contract in _in_force(call):
        event: Literal["notice_deadline", "renews", "ends"] = "ends"
        day = contract.end_date
        if day and contract.notice_deadline:
            can_stop = contract.notice_deadline >= today
            event, day = (
                ("notice_deadline", contract.notice_deadline) if can_stop else ("renews", day + timedelta(days=1))
            )
        if day and day <= today + timedelta(days=days):
            rows.append(
                Deadline(
                    contract=contract.number, date=day, event=event, owner=contract.owner, value=contract.current_value
                )
            )
    return sorted(rows, key=lambda row: row.date)


class Holdup(Shape):
    contract: str
    step: Literal["approval", "signature"]
    waiting_for: str
    days: int


@app.operation("GET /reports/holdups")
def report_holdups(call: Call) -> list[Holdup]:
    """Report whose approval or signature each contract awaits, and the days since it was sent, longest first."""
    rows = [
        Holdup(
            contract=approval.contract,
            step="approval",
            waiting_for=approval.approver,
            days=(call.now - approval.created_at).days,
        )
        for approval in call.find(Approval, status="pending")
    ]
    for signer in call.find(Signer, status="pending"):
        contract = call.get(Envelope, signer.envelope).contract
        rows.append(
            Holdup(
                contract=contract, step="signature", waiting_for=signer.email, days=(call.now - signer.created_at).days
            )
        )
    return sorted(rows, key=lambda row: -row.days)


class Exposure(Shape):
    counterparty: str
    contracts: list[str]
    value_by_type: dict[str, Money]
    overdue_obligations: list[int]


@app.operation("GET /reports/exposure")
def report_exposure(call: Call) -> list[Exposure]:
    """Report each counterparty's contracts in force, their amended values by type, and their overdue obligations."""
    rows = []
    for key, contracts in group_by(_in_force(call), lambda contract: contract.counterparty).items():
        duties = [duty for c in contracts for duty in call.find(Obligation, contract=c.number, status="open")]
        by_type = group_by(contracts, lambda contract: str(contract.type))
        rows.append(
            Exposure(
                counterparty=call.get(Counterparty, key).name,
                contracts=[contract.number for contract in contracts],
                value_by_type={name: sum((c.current_value for c in some), ZERO) for name, some in by_type.items()},
                overdue_obligations=[duty.id for duty in duties if duty.due_date < call.now.date()],
            )
        )
    return rows


@app.operation("GET /reports/deviations")
def report_deviations(call: Call, since: Day) -> dict[str, dict[str, int]]:
    """Count, by heading, how often contracts signed since a day have fallback, custom or missing wording."""
    counts: dict[str, dict[str, int]] = {}
    for contract in _signed_since(call, since):
        for heading, deviation in deviations_of(call, contract).items():
            counts.setdefault(heading, Counter())[deviation] += 1
    return counts


class CycleTime(Shape):
    type: str
    signed: int
    median_days: Quantity


@app.operation("GET /reports/cycle-time")
def report_cycle_time(call: Call, since: Day) -> list[CycleTime]:
    """Report, by type, how many contracts were signed since a day, and the median days from draft to signature."""
    return [
        CycleTime(
            type=name,
            signed=len(some),
            median_days=median(Decimal(((c.signed_at or call.now) - c.created_at).days) for c in some),
        )
        for name, some in group_by(_signed_since(call, since), lambda contract: contract.type).items()
    ]
