"""The asset register, and when each asset was out of action."""

from typing import Literal

from cle_services.apps.maintenance.records import Asset, AssetTag, Location, app, locks_in_place, unfinished_work
from cle_services.apps.maintenance.schedules import Schedule
from cle_services.kit import Call, Conflict, Download, File, Invalid, Line, Record, Timestamp, Upload


@app.resource("outages")
class Outage(Record):
    """A spell of downtime. Only breakdowns count as failures. ended_at is null while it lasts."""

    asset: AssetTag
    kind: Literal["breakdown", "planned"]
    reason: Line
    started_at: Timestamp
    ended_at: Timestamp | None = None


@app.resource("documents", parent="asset")
class Document(File):
    """A manual, drawing, photo or certificate of an asset."""

    asset: AssetTag


_FACTS = ("name", "criticality", "hazards", "serial_number", "warranty_until")

app.offer(Location).list(search=["code", "name"]).create("code", "name")
app.offer(Asset).list(
    filters=["location", "parent", "status", "criticality", "hazards", "warranty_until"],
    search=["tag", "name", "serial_number"],
    sort=["tag", "criticality"],
).get().create("tag", "location", "parent", *_FACTS).update(*_FACTS)
app.offer(Outage).list(filters=["asset", "kind", "started_at", "ended_at"])
app.offer(Document).list(search=["filename"])


@app.operation("POST /assets/{asset}/move")
def move_asset(call: Call, asset: Asset, location: Location | None = None, parent: Asset | None = None) -> Asset:
    """Move an asset with its components: to stand alone in a location, or to be installed in a parent asset."""
    if parent and not location:
        call.save(asset, parent=parent.tag, location=parent.location)
    elif location and not parent:
        call.save(asset, parent=None, location=location.code)
    else:
        raise Invalid("An asset moves to one place.", fix="Give either location or parent.")
    for component in asset.with_components(call)[1:]:
        call.save(component, location=asset.location)
    return asset


@app.operation("POST /assets/{asset}/down")
def start_outage(
    call: Call, asset: Asset, kind: Literal["breakdown", "planned"], reason: Line, started_at: Timestamp | None = None
) -> Outage:
    """Mark an asset as down, for a breakdown or a planned shutdown, from now or an earlier time."""
    call.move(asset, "down")
    started_at = started_at or call.now
    ends = [outage.ended_at for outage in call.find(Outage, asset=asset.tag) if outage.ended_at]
    if not max(ends, default=started_at) <= started_at <= call.now:
        raise Invalid("started_at is in the future, or before the last outage ended.", fix="Give a time between.")
    return call.save(Outage(asset=asset.tag, kind=kind, reason=reason, started_at=started_at))


@app.operation("POST /assets/{asset}/up")
def return_to_service(call: Call, asset: Asset, ended_at: Timestamp | None = None) -> Outage:
    """End an asset's outage, now or at an earlier time. No lock may be on it or on any of its components."""
    call.move(asset, "operating")
    _require_unlocked(call, asset.with_components(call))
    outage, ended_at = call.find(Outage, asset=asset.tag)[-1], ended_at or call.now
    if not outage.started_at <= ended_at <= call.now:
        raise Invalid("ended_at is in the future, or before the outage began.", fix="Give a time between.")
    return call.save(outage, ended_at=ended_at)


@app.operation("POST /assets/{asset}/retire", role="admin")
def retire_asset(call: Call, asset: Asset) -> Asset:
    """Decommission an asset that has no unfinished work, locks or components, and pause its schedules for good."""
    _require_unlocked(call, [asset])
    ties = [order.number for order in unfinished_work(call, asset=asset.tag)]
    if ties := ties + [component.tag for component in call.find(Asset, parent=asset.tag)]:
        raise Conflict(f"{asset.tag} still has {', '.join(ties)}.", fix="Finish its work, and move its components.")
    for schedule in call.find(Schedule, asset=asset.tag, status="active"):
        call.move(schedule, "paused")
    for outage in call.find(Outage, asset=asset.tag, ended_at=None):
        call.save(outage, ended_at=call.now)
    return call.move(asset, "retired", parent=None)


@app.operation("POST /assets/{asset}/documents")
def attach_document(call: Call, asset: Asset, file: Upload) -> Document:
    """Upload a manual, drawing, photo or certificate to an asset."""
    return call.save(Document(asset=asset.tag, **file.file_fields()))


@app.operation("GET /documents/{document}")
def download_document(call: Call, document: Document) -> Download:
    """Read the content of an asset's document."""
    return document.download()


def _require_unlocked(call: Call, assets: list[Asset]) -> None:
    if locks := [lock for asset in assets for lock in locks_in_place(call, asset=asset.tag)]:
        held = ", ".join(f"{lock.lock} of {lock.created_by}" for lock in locks)
        raise Conflict(f"It is locked out: {held}.", fix="Each person must use remove_lock first.")
