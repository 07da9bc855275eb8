"""Reagents and reference standards, bought or prepared."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.lab.records import Days, Run, app
from cle_services.kit import Call, Code, Conflict, Day, Line, Name, NonNegativeQuantity, PositiveQuantity, Record, Shape


@app.resource("reagents", key="lot", moves={"sealed": ["open", "discarded"], "open": ["discarded"]})
class Reagent(Record):
    """A lot of a reagent or standard. It is usable once opened, until it expires or runs out."""

    lot: Code
    name: Name
    amount: NonNegativeQuantity
    unit: Name
    expires_on: Day
    days_once_open: Days | None = Field(default=None, description="Opening brings expires_on forward to this.")
    made_from: list[str] = []
    status: Literal["sealed", "open", "discarded"] = "sealed"
    status_reason: Line | None = None


class Portion(Shape):
    reagent: Code = Field(description="The reagent's lot.")
    amount: PositiveQuantity


class Usage(Shape):
    solutions: list[str]
    runs: list[str]
    analyses: list[str]


app.offer(Reagent).list(filters=["status", "expires_on"], search=["lot", "name"], sort=["id", "expires_on"]).create(
    "lot", "name", "amount", "unit", "expires_on", "days_once_open"
)


def require_usable(call: Call, reagent: Reagent) -> None:
    call.require_status(reagent, "open", to="use it")
    if reagent.expires_on < call.now.date():
        raise Conflict(f"The lot {reagent.lot} expired on {reagent.expires_on}.", fix="Discard it, and use another.")


def draw(call: Call, reagent: Reagent, amount: Decimal) -> Reagent:
    require_usable(call, reagent)
    if amount > reagent.amount:
        raise Conflict(f"Only {reagent.amount} {reagent.unit} of {reagent.lot} is left.", fix="Use another lot.")
    return call.save(reagent, amount=reagent.amount - amount)


@app.operation("POST /reagents/{reagent}/open")
def open_reagent(call: Call, reagent: Reagent) -> Reagent:
    """Unseal a reagent so that it can be used. If it has days_once_open, its expiry comes forward."""
    expires_on = reagent.expires_on
    if reagent.days_once_open:
        expires_on = min(expires_on, call.now.date() + timedelta(days=reagent.days_once_open))
    require_usable(call, call.move(reagent, "open", expires_on=expires_on))
    return reagent


@app.operation("POST /solutions")
def prepare_solution(
    call: Call,
    lot: Code,
    name: Name,
    amount: PositiveQuantity,
    unit: Name,
    keeps_days: Days,
    portions: Annotated[list[Portion], Field(min_length=1, max_length=20)],
) -> Reagent:
    """Make up a working solution or standard from portions of open reagents. It expires no later than any of them."""
    sources = [draw(call, call.get(Reagent, portion.reagent), portion.amount) for portion in portions]
    expires_on = min(call.now.date() + timedelta(days=keeps_days), *(source.expires_on for source in sources))
    made_from = sorted({source.lot for source in sources})
    return call.save(
        Reagent(lot=lot, name=name, amount=amount, unit=unit, expires_on=expires_on, made_from=made_from, status="open")
    )


@app.operation("POST /reagents/{reagent}/discard")
def discard_reagent(call: Call, reagent: Reagent, reason: Line) -> Reagent:
    """Take an expired, empty or contaminated reagent out of use."""
    return call.move(reagent, "discarded", status_reason=reason)


@app.operation("GET /reagents/{reagent}/trace")
def trace_reagent(call: Call, reagent: Reagent) -> Usage:
    """Trace a reagent lot forward: the solutions made from it, and the runs and analyses that used any of these."""
    lots = [reagent.lot]
    # A solution is always younger than its sources, so one pass finds every generation.
    for other in call.find(Reagent):
        if set(other.made_from) & set(lots):
            lots.append(other.lot)
    runs = [run for run in call.find(Run) if set(run.reagents) & set(lots)]
    analyses = [analysis.number for run in runs for analysis in run.analyses(call)]
    return Usage(solutions=lots[1:], runs=[run.number for run in runs], analyses=analyses)
