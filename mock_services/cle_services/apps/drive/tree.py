"""Putting items in folders and content in files."""

from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import PurePosixPath
from typing import Any

from cle_services.apps.drive.records import Item, Revision, app, log
from cle_services.kit import Call, Conflict, Invalid

AUTO_RENAME = app.quirk("auto_rename", bool, "true if a name that is taken silently becomes 'name (1)', not a 409")

DEEPEST = 30


def place(call: Call, item: Item, folder: Item | None, name: str) -> Item:
    """Store an item under a name that is free in this folder, or else at the top of its owner's drive."""
    if folder:
        folder.require(call, "editor", kind="folder")
        above = [ancestor.id for ancestor in folder.lineage(call)]
        if item.id in above:
            raise Conflict(f"{item.name} would be inside itself.", fix="Choose a folder that is not under it.")
        if len(above) >= DEEPEST:
            raise Invalid(f"Folders nest at most {DEEPEST} deep.", fix="Choose a folder further up.")
    parent = folder.id if folder else None
    return call.save(item, parent=parent, name=free_name(call, item, parent, name))


def free_name(call: Call, item: Item, parent: int | None, name: str) -> str:
    siblings = call.find(Item, parent=parent, trashed=False, **({} if parent else {"owner": item.owner}))
    taken = {sibling.name.casefold() for sibling in siblings if sibling.id != item.id}
    if name.casefold() not in taken:
        return name
    if not call.quirk(AUTO_RENAME):
        fix = "Choose another name, or use upload_revision to replace a file's content."
        raise Conflict(f"{name} already exists there.", fix=fix, code="already_exists")
    path = PurePosixPath(name)
    return next(other for n in count(1) if (other := f"{path.stem} ({n}){path.suffix}").casefold() not in taken)


def new_item(call: Call, folder: Item | None, name: str, kind: str, **fields: object) -> Item:
    if not name.strip() or name[-1] == "." or name[-1].isspace() or set(name) & set("/\\\r\n"):
        raise Invalid(f"{name!r} is no valid name.", fix="Use no slash or line break, and end with no dot or space.")
    item = Item.model_validate({"name": name, "kind": kind, "owner": call.actor} | fields)
    return log(call, place(call, item, folder, name), "created")


def add_revision(call: Call, item: Item, content: dict[str, Any], note: str = "") -> Item:
    """An approval was of the old content, so it lapses."""
    revision = call.save(Revision(item=item.id, number=item.revision + 1, note=note, **content))
    return call.save(item, revision=revision.number, size=revision.size, media_type=revision.media_type, approval=None)


def walk(call: Call, folder: Item) -> Iterator[tuple[str, Item]]:
    """What the caller can reach below a folder, with paths from it, in order of name."""
    waiting = [("", child) for child in reversed(contents(call, folder))]
    while waiting:
        above, item = waiting.pop()
        yield above + item.name, item
        waiting += [(f"{above}{item.name}/", child) for child in reversed(contents(call, item))]


def contents(call: Call, folder: Item | None) -> list[Item]:
    """With no folder: all that the caller can see, but whose folder they cannot."""
    if folder:
        items = call.find(Item, parent=folder.id, trashed=False) if folder.kind == "folder" else []
    else:
        items = [
            i for i in call.find(Item, trashed=False) if not (i.parent and call.get(Item, i.parent).is_visible(call))
        ]
    return sorted((item for item in items if item.is_visible(call)), key=lambda item: item.name.casefold())


def path_of(call: Call, item: Item) -> str:
    """From the highest folder that the caller can see."""
    return "/".join(reversed([above.name for above in takewhile(lambda i: i.is_visible(call), item.lineage(call))]))
