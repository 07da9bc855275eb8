"""Changing a file's content, one person at a time."""

import difflib
from typing import Any

from pydantic import PositiveInt

from cle_services.apps.drive.records import Item, Revision, app, log, revision_of
from cle_services.apps.drive.retention import require_deletable
from cle_services.apps.drive.tree import add_revision
from cle_services.kit import Call, Conflict, Shape, Text, Upload

CHECKOUT_REQUIRED = app.quirk(
    "checkout_required", bool, "true if a file must be checked out before its content changes"
)

app.offer(Revision).list(sort=["-number"])


class Comparison(Shape):
    identical: bool
    diff: str | None


def _replace_content(call: Call, item: Item, content: dict[str, Any], note: str) -> Item:
    item.require(call, "editor", kind="file")
    item.require_not_checked_out(call)
    if call.quirk(CHECKOUT_REQUIRED) and not item.checked_out_by:
        raise Conflict(
            f"{item.name} is not checked out.", fix="Use check_out_file first, and check it in after.", code="policy"
        )
    if item.approval == "pending":
        raise Conflict(f"{item.name} is frozen while it awaits approval.", fix="Wait, or use cancel_approval.")
    return log(call, add_revision(call, item, content, note), "revised", f"to revision {item.revision}")


@app.operation("POST /items/{item}/revisions")
def upload_revision(call: Call, item: Item, file: Upload, note: Text = "") -> Item:
    """Replace a file's content with a new version. Its name, shares and old revisions stay; its approval lapses."""
    return _replace_content(call, item, file.file_fields(), note)


@app.operation("POST /items/{item}/revert")
def revert_file(call: Call, item: Item, revision: int) -> Item:
    """Restore an earlier version of a file, by its number, as a new revision."""
    old = revision_of(call, item, revision)
    return _replace_content(call, item, old.file_fields(), f"Restored revision {old.number}.")


@app.operation("GET /items/{item}/compare")
def compare_revisions(call: Call, item: Item, old: int, new: int | None = None) -> Comparison:
    """Show a unified diff between two revisions of a text file (by default up to the latest). Null for binary."""
    before, after = revision_of(call, item, old), revision_of(call, item, new)
    texts = [revision.download().text for revision in (before, after)]
    lines = [text.splitlines() for text in texts if text is not None]
    diff = (
        difflib.unified_diff(lines[0], lines[1], str(before.number), str(after.number), lineterm="")
        if len(lines) == 2
        else None
    )
    return Comparison(identical=before.sha256 == after.sha256, diff="\n".join(diff) if diff else None)


@app.operation("POST /items/{item}/prune")
def prune_revisions(call: Call, item: Item, keep: PositiveInt) -> list[int]:
    """Erase all but the newest `keep` revisions of a file that you manage. The reply has the erased numbers."""
    item.require(call, "manager", kind="file")
    require_deletable(call, item)
    erased = [call.delete(revision).number for revision in call.find(Revision, item=item.id)[:-keep]]
    log(call, item, "pruned", f"{len(erased)} revisions")
    return erased


@app.operation("POST /items/{item}/check-out")
def check_out_file(call: Call, item: Item) -> Item:
    """Lock a file, so that nobody else can change, rename, move or trash it until you check it in."""
    item.require(call, "editor", kind="file")
    item.require_not_checked_out(call)
    return log(call, call.save(item, checked_out_by=call.actor), "checked_out")


@app.operation("POST /items/{item}/check-in")
def check_in_file(call: Call, item: Item, force: bool = False) -> Item:
    """Unlock a file that you have checked out. With force, a manager of the file breaks another person's lock."""
    if not item.checked_out_by:
        raise Conflict(f"{item.name} is not checked out.", fix="Nothing needs doing.")
    if force:
        item.require_role(call, "manager")
    else:
        item.require_not_checked_out(call)
    return log(call, call.save(item, checked_out_by=None), "checked_in")
