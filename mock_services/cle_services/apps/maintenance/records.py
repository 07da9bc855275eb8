"""Assets, people, work orders and their safety papers. Other records are declared beside their operations."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Code,
    Conflict,
    Day,
    Email,
    Invalid,
    Line,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    Quantity,
    Record,
    Ref,
    Shape,
    Text,
    Timestamp,
)

app = App("maintenance", "Asset maintenance: work orders, preventive schedules, meters, permits, lockout and spares.")

Days = Annotated[int, Field(ge=1, le=3650)]
AssetTag = Annotated[str, Ref("assets"), Field(description="The asset's tag.")]
WorkOrderNumber = Annotated[str, Ref("work_orders")]
Hazard = Literal["hot_work", "confined_space", "hazardous_energy", "height"]
Hazards = Annotated[list[Hazard], Field(max_length=4)]
Priority = Literal["low", "medium", "high", "emergency"]
Cause = Literal["wear", "lubrication", "misalignment", "contamination", "electrical", "misuse", "defect", "unknown"]
UNFINISHED = ("planned", "approved", "in_progress", "on_hold")


@app.resource("locations", key="code")
class Location(Record):
    """A site, building or production line where assets stand."""

    code: Code
    name: Name


@app.resource("assets", key="tag", moves={"operating": ["down", "retired"], "down": ["operating", "retired"]})
class Asset(Record):
    """A machine, or a component of one. All work on it has its hazards, and so needs permits for them."""

    tag: Code
    name: Line
    location: Annotated[str, Ref("locations")]
    parent: Annotated[str | None, Ref("assets")] = None
    criticality: Literal["low", "medium", "high"] = "medium"
    hazards: Hazards = []
    serial_number: Name | None = None
    warranty_until: Day | None = None
    status: Literal["operating", "down", "retired"] = "operating"

    def before_save(self, call: Call, old: Self | None) -> None:
        if old:
            call.require_status(old, "operating", "down", to="change it")
            if set(old.hazards) - set(self.hazards):
                call.require_role("admin", "take a hazard off an asset")
        if self.parent and (old is None or (old.parent, old.location) != (self.parent, self.location)):
            parent = call.get(Asset, self.parent)
            call.require_status(parent, "operating", "down", to="install anything in it")
            if parent.tag in [asset.tag for asset in self.with_components(call)]:
                raise Conflict(f"{self.tag} would be part of itself.", fix="Choose a parent that is not under it.")
            if parent.location != self.location:
                raise Invalid(f"{parent.tag} is in {parent.location}.", fix="A component has its parent's location.")

    def with_components(self, call: Call) -> list["Asset"]:
        """Itself and all that is under it, parents first."""
        family: list[Asset] = [self]
        for asset in family:
            family += call.find(Asset, parent=asset.tag)
        return family


@app.resource("technicians", key="email")
class Technician(Record):
    """Someone who can be assigned work. certificates gives the last day of their training for each hazard."""

    email: Email
    name: Name
    trade: Name
    hourly_rate: NonNegativeMoney
    issues_permits: bool = False
    certificates: dict[Hazard, Day] = {}


class Instruction(Shape):
    """A step of a procedure. One with a low or a high limit takes a reading."""

    text: Line
    unit: Name | None = None
    low: Quantity | None = None
    high: Quantity | None = None


class Step(Instruction):
    outcome: Literal["pass", "fail"] | None = None
    reading: Quantity | None = None
    done_by: str | None = None


@app.resource("procedures", key="code")
class Procedure(Record):
    """A job plan. A work order takes a copy of its steps, hazards and estimates, which later edits do not change."""

    code: Code
    title: Line
    steps: Annotated[list[Instruction], Field(max_length=100)]
    hazards: Hazards = []
    estimated_hours: NonNegativeQuantity = ZERO
    estimated_cost: NonNegativeMoney = ZERO


@app.resource(
    "work_orders",
    key="number",
    moves={
        "planned": ["approved", "cancelled"],
        "approved": ["in_progress", "planned", "cancelled"],
        "in_progress": ["on_hold", "completed"],
        "on_hold": ["in_progress", "cancelled"],
        "completed": ["closed", "on_hold"],
    },
)
class WorkOrder(Record):
    """A job on one asset, with a number such as WO-12. Raising an approved one's estimate makes it planned again."""

    number: str
    asset: AssetTag
    title: Line
    description: Text = ""
    kind: Literal["corrective", "preventive", "inspection", "improvement"]
    priority: Priority
    due_on: Day
    hazards: list[Hazard]
    steps: list[Step] = []
    estimated_hours: NonNegativeQuantity = ZERO
    estimated_cost: NonNegativeMoney = ZERO
    under_warranty: bool
    schedule: Annotated[int | None, Ref("schedules")] = None
    crew: list[Email] = []
    contractor: Annotated[str | None, Ref("contractors")] = None
    scheduled_on: Day | None = None
    status: Literal["planned", "approved", "in_progress", "on_hold", "completed", "closed", "cancelled"] = "planned"
    status_reason: Line | None = None
    approved_by: str | None = None
    started_at: Timestamp | None = None
    completed_at: Timestamp | None = None
    work_done: Text = ""
    cause: Cause | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and old.status == self.status and old != self:
            call.require_status(old, *UNFINISHED, to="edit it")
        if old and self.estimated_cost > old.estimated_cost:
            call.require_status(old, "planned", "approved", to="raise its estimate")
            self.status, self.approved_by = "planned", None

    def all_hazards(self, call: Call) -> list[Hazard]:
        """The asset may have gained one since the work was planned."""
        return sorted({*self.hazards, *call.get(Asset, self.asset).hazards})

    def unpermitted(self, call: Call) -> list[Hazard]:
        covered = {permit.hazard for permit in call.find(Permit, work_order=self.number) if permit.is_valid(call.now)}
        return [hazard for hazard in self.all_hazards(call) if hazard not in covered]

    def stop_if_unpermitted(self, call: Call) -> None:
        if self.status == "in_progress" and (hazards := self.unpermitted(call)):
            call.move(self, "on_hold", status_reason=f"No valid permit for {', '.join(hazards)}.")


class GasTest(Shape):
    oxygen_percent: Quantity
    lel_percent: Quantity
    h2s_ppm: Quantity
    passed: bool
    tested_by: str
    tested_at: Timestamp


@app.resource(
    "permits",
    key="number",
    moves={"requested": ["active", "closed"], "active": ["suspended", "closed"], "suspended": ["active", "closed"]},
)
class Permit(Record):
    """A permit to work for one hazard of one work order, with a number such as PTW-3. It lapses at valid_until."""

    number: str
    work_order: WorkOrderNumber
    hazard: Hazard
    precautions: Line
    gas_tests: list[GasTest] = []
    status: Literal["requested", "active", "suspended", "closed"] = "requested"
    status_reason: Line | None = None
    issued_by: str | None = None
    valid_until: Timestamp | None = None

    def after_save(self, call: Call, old: Self | None) -> None:
        call.get(WorkOrder, self.work_order).stop_if_unpermitted(call)

    def is_valid(self, now: datetime) -> bool:
        return self.status == "active" and self.valid_until is not None and now < self.valid_until


@app.resource("isolations", moves={"locked": ["verified", "removed"], "verified": ["removed"]})
class Isolation(Record):
    """A person's lock and tag on one energy source (lockout/tagout). The asset cannot run until it is removed."""

    work_order: WorkOrderNumber
    asset: AssetTag
    point: Name
    lock: Name
    status: Literal["locked", "verified", "removed"] = "locked"
    verified_by: str | None = None
    removed_by: str | None = None


def locks_in_place(call: Call, **equal: object) -> list[Isolation]:
    return [isolation for isolation in call.find(Isolation, **equal) if isolation.status != "removed"]


def unfinished_work(call: Call, **equal: object) -> list[WorkOrder]:
    return [order for order in call.find(WorkOrder, **equal) if order.status in UNFINISHED]
