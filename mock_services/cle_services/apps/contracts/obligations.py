"""What each side has promised to do, and by when."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.contracts.records import EXECUTED, Contract, ContractNumber, app
from cle_services.kit import Call, Day, Email, Line, PositiveMoney, Record, add_months


@app.resource("obligations", indexes=["due_date"], moves={"open": ["fulfilled", "waived", "lapsed"]})
class Obligation(Record):
    """A duty under a signed contract, such as a payment or a report. Fulfilling or waiving one that repeats opens the
    next, unless the contract will have ended by then."""

    contract: ContractNumber
    description: Line
    owed_by: Literal["us", "counterparty"]
    due_date: Day
    amount: PositiveMoney | None = None
    every_months: Annotated[int, Field(ge=1, le=120)] | None = None
    owner: Email | None = Field(default=None, description="Who sees to it. By default the contract's owner.")
    day_of_month: int = Field(default=0, description="That of the first due date, which returns after a short month.")
    status: Literal["open", "fulfilled", "waived", "lapsed"] = "open"
    note: Line | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        contract = call.get(Contract, self.contract)
        call.require_status(contract, *EXECUTED, to="track its obligations")
        if old:
            call.require_status(old, "open", to="change it")
        self.owner, self.day_of_month = self.owner or contract.owner, self.day_of_month or self.due_date.day


obligations = app.offer(Obligation).create(
    "contract", "description", "owed_by", "due_date", "amount", "every_months", "owner"
)
obligations.update("description", "owner")
obligations.list(
    filters=["contract", "status", "owed_by", "owner", "due_date"], search=["description"], sort=["due_date"]
)


def _close(call: Call, obligation: Obligation, status: str, note: str) -> Obligation:
    call.move(obligation, status, note=note)
    if obligation.every_months:
        # January has every day, so counting from it keeps the 31st.
        january = obligation.due_date.replace(month=1, day=obligation.day_of_month)
        due = add_months(january, obligation.due_date.month - 1 + obligation.every_months)
        contract = call.get(Contract, obligation.contract)
        if contract.end_date is None or due <= contract.end_date or contract.notice_deadline:
            call.save(
                Obligation(**obligation.model_dump(exclude={*Record.model_fields, "status", "note"})), due_date=due
            )
    return obligation


@app.operation("POST /obligations/{obligation}/fulfil")
def fulfil_obligation(call: Call, obligation: Obligation, evidence: Line) -> Obligation:
    """Record that an obligation was met, and how. If it repeats, the next is opened."""
    return _close(call, obligation, "fulfilled", evidence)


@app.operation("POST /obligations/{obligation}/waive", role="admin")
def waive_obligation(call: Call, obligation: Obligation, reason: Line) -> Obligation:
    """Record that one instance of an obligation was excused. If it repeats, the next is opened."""
    return _close(call, obligation, "waived", reason)
