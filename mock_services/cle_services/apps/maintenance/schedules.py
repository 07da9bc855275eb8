"""Preventive maintenance, by the calendar or by use."""

from datetime import date, timedelta
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.maintenance.meters import Meter
from cle_services.apps.maintenance.planning import create_work_order
from cle_services.apps.maintenance.records import Asset, AssetTag, Days, Procedure, WorkOrder, app, unfinished_work
from cle_services.kit import Call, Day, Invalid, NonNegativeQuantity, PositiveQuantity, Quantity, Record, Ref, Shape


@app.resource("schedules", unique=["asset", "procedure"], moves={"active": ["paused"], "paused": ["active"]})
class Schedule(Record):
    """Preventive maintenance (PM): a procedure every_days, or every_units of a counter, whichever comes first."""

    asset: AssetTag
    procedure: Annotated[str, Ref("procedures")]
    every_days: Days | None = None
    next_due_on: Day | None = Field(default=None, description="By default every_days from today.")
    floating: bool = Field(default=False, description="Whether days count from completion, not from the due day.")
    lead_days: Annotated[int, Field(ge=0, le=365)] = Field(default=7, description="How early its work order is made.")
    meter: Annotated[str | None, Ref("meters")] = None
    every_units: PositiveQuantity | None = None
    next_due_units: NonNegativeQuantity | None = Field(default=None, description="A lifetime total of the meter.")
    status: Literal["active", "paused"] = "active"

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.status == "active":
            call.require_status(call.get(Asset, self.asset), "operating", "down", to="schedule work on it")
        if (self.meter is None) != (self.every_units is None) or not (self.every_days or self.meter):
            raise Invalid("The schedule has no interval.", fix="Give every_days, or meter with every_units, or both.")
        if not self.every_days:
            self.next_due_on = None
        elif self.next_due_on is None:
            self.next_due_on = call.now.date() + timedelta(days=self.every_days)
        if self.meter and self.every_units:
            meter = call.get(Meter, self.meter)
            if (meter.asset, meter.kind) != (self.asset, "counter"):
                raise Invalid(f"{meter.code} is not a counter on {self.asset}.", fix="Choose one that is.")
            if self.next_due_units is None:
                self.next_due_units = meter.lifetime + self.every_units

    def following(self, due_on: date | None, done_on: date) -> date | None:
        """A fixed schedule keeps its rhythm, and drops the turns that it has missed."""
        if not (self.every_days and due_on):
            return None
        if self.floating:
            return done_on + timedelta(days=self.every_days)
        missed = max((done_on - due_on).days, 0) // self.every_days
        return due_on + timedelta(days=self.every_days * (missed + 1))

    def advance(self, call: Call) -> None:
        """Its work was done or skipped. Work that its meter brought forward restarts the days as well."""
        today = call.now.date()
        early = self.next_due_on and (self.next_due_on - today).days > self.lead_days
        # before_save fills in whatever is left empty, counting from now.
        call.save(self, next_due_on=None if early else self.following(self.next_due_on, today), next_due_units=None)


class Occurrence(Shape):
    schedule: int
    asset: str
    procedure: str
    due_on: date
    estimated_hours: Quantity


_TIMING = ("every_days", "next_due_on", "floating", "lead_days", "every_units", "next_due_units")

app.offer(Schedule).list(filters=["asset", "procedure", "status", "next_due_on"], sort=["id", "next_due_on"]).create(
    "asset", "procedure", "meter", *_TIMING
).update(*_TIMING)


@app.operation("POST /schedules/{schedule}/pause")
def pause_schedule(call: Call, schedule: Schedule) -> Schedule:
    """Stop a preventive schedule from making work orders, as for a seasonal shutdown."""
    return call.move(schedule, "paused")


@app.operation("POST /schedules/{schedule}/resume")
def resume_schedule(call: Call, schedule: Schedule) -> Schedule:
    """Restart a paused preventive schedule. If it fell due meanwhile, it is overdue."""
    return call.move(schedule, "active")


@app.operation("POST /preventive-work")
def generate_preventive_work(call: Call) -> list[WorkOrder]:
    """Make an approved work order for each active schedule that is within its lead_days or has reached its meter.

    A schedule whose last work order is unfinished is skipped, so this is safe to repeat.
    """
    today, made = call.now.date(), []
    for schedule in call.find(Schedule, status="active"):
        due = []
        if schedule.next_due_on and (schedule.next_due_on - today).days <= schedule.lead_days:
            due.append(schedule.next_due_on)
        if schedule.meter and call.get(Meter, schedule.meter).lifetime >= (schedule.next_due_units or 0):
            due.append(today)
        if due and not unfinished_work(call, schedule=schedule.id):
            asset, procedure = call.get(Asset, schedule.asset), call.get(Procedure, schedule.procedure)
            order = create_work_order(call, asset, procedure.title, "preventive", procedure=procedure, due_on=min(due))
            made.append(call.move(order, "approved", schedule=schedule.id))
    return made


@app.operation("GET /reports/forecast")
def forecast_preventive_work(call: Call, days: Annotated[int, Field(ge=1, le=366)] = 30) -> list[Occurrence]:
    """Forecast the calendar-based preventive work of the coming days, with its hours. What is overdue counts once."""
    today, occurrences = call.now.date(), []
    for schedule in call.find(Schedule, status="active"):
        hours, day = call.get(Procedure, schedule.procedure).estimated_hours, schedule.next_due_on
        names = {"asset": schedule.asset, "procedure": schedule.procedure}
        while schedule.every_days and day and (day - today).days <= days:
            occurrences.append(Occurrence(schedule=schedule.id, due_on=day, estimated_hours=hours, **names))
            day = schedule.following(day, done_on=max(day, today))
    return sorted(occurrences, key=lambda occurrence: occurrence.due_on)
