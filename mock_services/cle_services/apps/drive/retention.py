"""The trash, and what keeps things out of it."""

from typing import Literal

from cle_services.apps.drive.records import Item, ItemName, OnItem, app, log
from cle_services.apps.drive.tree import free_name
from cle_services.kit import Call, Conflict, Day, Line, Shape


@app.resource("holds", moves={"active": ["released"]})
class Hold(OnItem):
    """A legal hold. Nothing that it covers can be trashed, purged or moved out."""

    matter: Line
    status: Literal["active", "released"] = "active"


class Purged(Shape):
    items: int


app.offer(Hold).list(filters=["status", "item"], search=["matter"])


def why_kept(call: Call, item: Item) -> str | None:
    for above in item.lineage(call):
        if hold := call.first(Hold, item=above.id, status="active"):
            return f"it is on legal hold for {hold.matter}"
        if above.retain_until and call.now.date() <= above.retain_until:
            return f"it is retained until {above.retain_until}"
    return None


def require_deletable(call: Call, item: Item) -> None:
    if reason := why_kept(call, item):
        raise Conflict(f"Item {item.id} cannot be deleted: {reason}.", fix="Leave it until that ends.", code="retained")


def _purge(call: Call, item: Item) -> int:
    doomed = item.subtree(call)
    for below in reversed(doomed):
        require_deletable(call, below)
        call.delete(below)
    return len(doomed)


def _require_trashed(item: Item) -> None:
    if not item.trashed:
        raise Conflict(f"{item.name} is not in the trash.", fix="Only trash_item puts it there.")


@app.operation("POST /items/{item}/trash")
def trash_item(call: Call, item: Item) -> Item:
    """Delete a file, or a folder with all in it, to the trash. Nothing in it may be retained, held or checked out."""
    item.require(call, "editor")
    for below in item.subtree(call):
        if not below.trashed:
            below.require_role(call, "editor")
            below.require_not_checked_out(call)
            require_deletable(call, below)
            call.save(below, trashed=True, trashed_with=item.id)
    return log(call, item, "trashed")


@app.operation("POST /items/{item}/restore")
def restore_item(call: Call, item: Item, name: ItemName | None = None) -> Item:
    """Bring an item back from the trash, with all that went along with it. Give a name if its own is now taken."""
    item.require_role(call, "editor")
    _require_trashed(item)
    if item.parent and call.get(Item, item.parent).trashed:
        raise Conflict(f"The folder of {item.name} is in the trash.", fix=f"Restore item {item.parent} first.")
    item.name = free_name(call, item, item.parent, name or item.name)
    for below in item.subtree(call):
        if below.trashed_with == item.id:
            call.save(below, trashed=False, trashed_with=None)
    return log(call, item, "restored")


@app.operation("DELETE /items/{item}")
def purge_item(call: Call, item: Item) -> Purged:
    """Erase an item in the trash for good, with all in it and all revisions. It takes the role manager."""
    item.require_role(call, "manager")
    _require_trashed(item)
    return Purged(items=_purge(call, item))


@app.operation("POST /trash/empty")
def empty_trash(call: Call) -> Purged:
    """Erase for good the trashed items that you own, and all in them. Those under a hold or retention stay."""
    erased = 0
    for item in call.find(Item, owner=call.actor, trashed=True):
        is_there = item.trashed_with == item.id and call.count(Item, id=item.id)
        if is_there and not any(why_kept(call, below) for below in item.subtree(call)):
            erased += _purge(call, item)
    return Purged(items=erased)


@app.operation("POST /items/{item}/retain")
def retain_item(call: Call, item: Item, until: Day) -> Item:
    """Keep an item that you manage, and all in it, from deletion through a day. Retention can only be lengthened."""
    item.require(call, "manager")
    if item.retain_until and until < item.retain_until:
        raise Conflict(f"{item.name} is retained until {item.retain_until}.", fix="Give a later day.")
    return log(call, call.save(item, retain_until=until), "retained", f"until {until}")


@app.operation("POST /items/{item}/holds", role="admin")
def place_legal_hold(call: Call, item: Item, matter: Line) -> Hold:
    """Put a file or a whole folder on legal hold, until the hold is released."""
    return call.save(Hold(item=log(call, item, "held", matter).id, matter=matter))


@app.operation("POST /holds/{hold}/release", role="admin")
def release_legal_hold(call: Call, hold: Hold) -> Hold:
    """End a legal hold. Other holds and retention still apply."""
    log(call, call.get(Item, hold.item), "released", hold.matter)
    return call.move(hold, "released")
