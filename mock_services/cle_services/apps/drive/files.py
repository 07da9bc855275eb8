"""Creating, finding and organising files and folders."""

from collections.abc import Sequence
from contextlib import suppress

from cle_services.apps.drive.records import Activity, Item, ItemName, OnItem, app, log, revision_of
from cle_services.apps.drive.retention import why_kept
from cle_services.apps.drive.tree import add_revision, contents, free_name, new_item, path_of, place, walk
from cle_services.kit import (
    Call,
    Conflict,
    Download,
    Invalid,
    Limit,
    Line,
    Name,
    NotFound,
    Owned,
    Page,
    Shape,
    Text,
    Upload,
    matches,
    page_of,
)

MOST_COPIED = 1000


@app.resource("stars", unique=["item"])
class Star(OnItem, Owned):
    """An item that you have starred."""


class Located(Shape):
    path: str
    item: Item


class Hit(Located):
    excerpt: str


app.offer(Item).list(
    filters=[
        "kind",
        "parent",
        "owner",
        "tags",
        "media_type",
        "size",
        "trashed",
        "approval",
        "checked_out_by",
        "updated_at",
    ],
    search=["name", "description", "properties"],
    sort=["name", "id", "size", "updated_at"],
)
app.offer(Activity).list(filters=["action", "created_by", "created_at"], sort=["-id"])
app.offer(Star).list()


@app.operation("GET /items/{item}")
def get_item(call: Call, item: Item) -> Located:
    """Read the details and the path of a file or folder. For a file's content, use download_file."""
    return Located(path=path_of(call, item), item=item)


@app.operation("GET /browse")
def list_folder(
    call: Call, folder: Item | None = None, recursive: bool = False, limit: Limit = 25, cursor: str | None = None
) -> Page[Located]:
    """List what is in a folder, or its whole tree, with paths from it. The trash is left out.

    With no folder it starts from the top of your drive and all that is shared with you.
    """
    if folder:
        folder.require(call, "viewer", kind="folder")
    found = []
    for item in contents(call, folder):
        found.append(Located(path=item.name, item=item))
        found += [
            Located(path=f"{item.name}/{path}", item=below) for path, below in (walk(call, item) if recursive else ())
        ]
    return page_of(call, found, limit, cursor)


@app.operation("GET /path")
def resolve_path(call: Call, path: Line) -> Item:
    """Find a file or folder by its path, such as Finance/2026/budget.csv, in any letter case."""
    found: list[Item] = []
    for depth, name in enumerate(path.strip("/").split("/")):
        options = [item for folder in found for item in contents(call, folder)] if depth else contents(call, None)
        if not (found := [item for item in options if item.name.casefold() == name.casefold()]):
            raise NotFound(
                f"There is no {name} in that place.",
                fix=f"It has: {', '.join(i.name for i in options[:30]) or 'nothing'}.",
            )
    if len(found) > 1:
        raise Invalid(f"Several people have a {path}.", fix=f"Use one of the ids {[item.id for item in found]}.")
    return found[0]


@app.operation("GET /search")
def search_content(
    call: Call, q: Line, folder: Item | None = None, limit: Limit = 25, cursor: str | None = None
) -> Page[Hit]:
    """Search the names and the text of the files that you can see, or those under one folder (full-text search).

    q holds words or "quoted phrases" that must all occur.
    """
    hits = []
    for item in folder.subtree(call) if folder else call.find(Item, kind="file"):
        if item.kind == "file" and not item.trashed and item.is_visible(call):
            text = ""
            with suppress(UnicodeDecodeError):
                text = revision_of(call, item).content.decode()
            if matches(q, item.name, text):
                words = q.replace('"', " ").casefold().split()
                line = next((line for line in text.splitlines() if any(word in line.casefold() for word in words)), "")
                hits.append(Hit(path=path_of(call, item), item=item, excerpt=line[:300]))
    return page_of(call, hits, limit, cursor)


@app.operation("POST /folders")
def create_folder(call: Call, name: ItemName, parent: Item | None = None) -> Item:
    """Create a folder in another, whose permissions it inherits, or privately at the top of your drive."""
    return new_item(call, parent, name, "folder")


@app.operation("POST /files")
def upload_file(call: Call, file: Upload, folder: Item | None = None, description: Text = "") -> Item:
    """Upload a new file to a folder, whose permissions it inherits. To replace a file, use upload_revision."""
    return add_revision(
        call, new_item(call, folder, file.filename, "file", description=description), file.file_fields()
    )


@app.operation("POST /items/{item}/shortcuts")
def create_shortcut(call: Call, item: Item, folder: Item | None = None, name: ItemName | None = None) -> Item:
    """Put a shortcut to an item in another folder. It gives nobody access to the item."""
    item.require(call, "viewer")
    return new_item(call, folder, name or item.name, "shortcut", target=item.target or item.id)


@app.operation("GET /items/{item}/content")
def download_file(call: Call, item: Item, revision: int | None = None) -> Download:
    """Read the content of a file, or of a shortcut's target: the latest, or an earlier revision by its number."""
    if item.target:
        item = call.get_visible(Item, item.target)
    item.require(call, "viewer", kind="file")
    return revision_of(call, item, revision).download().model_copy(update={"filename": item.name})


@app.operation("PATCH /items/{item}")
def update_item(
    call: Call, item: Item, description: Text | None = None, properties: dict[Name, Line] | None = None
) -> Item:
    """Set an item's description, or replace its custom properties (metadata)."""
    item.require(call, "editor")
    given = {"description": description, "properties": properties}
    return call.save(item, **{name: value for name, value in given.items() if value is not None})


@app.operation("POST /items/{item}/tags")
def tag_item(call: Call, item: Item, add: Sequence[Name] = (), remove: Sequence[Name] = ()) -> Item:
    """Add tags to a file or folder or remove some, and keep its others. Tags are stored in lower case."""
    item.require(call, "editor")
    return call.save(item, tags=sorted({tag.lower() for tag in (*item.tags, *add)} - {tag.lower() for tag in remove}))


@app.operation("POST /items/{item}/rename")
def rename_item(call: Call, item: Item, name: ItemName) -> Item:
    """Rename a file or folder. No two items of a folder have the same name, in any letter case."""
    item.require(call, "editor")
    item.require_not_checked_out(call)
    log(call, item, "renamed", f"from {item.name}")
    return call.save(item, name=free_name(call, item, item.parent, name))


@app.operation("POST /items/{item}/move")
def move_item(call: Call, item: Item, folder: Item | None = None) -> Item:
    """Move a file or folder to another folder, or to the top of its owner's drive.

    It then inherits the new folder's permissions in place of the old one's. You must be editor of both folders, and
    manager of the item if it goes under another top folder or into one that you manage.
    """
    item.require(call, "editor")
    item.require_not_checked_out(call)
    tops = [list(start.lineage(call))[-1].id for start in (item, folder) if start]
    # Or else an editor could become its manager, by way of a folder of their own.
    if not folder or tops[0] != tops[1] or folder.allows(call, "manager"):
        item.require(call, "manager")
    if item.parent:
        call.get(Item, item.parent).require(call, "editor")
        if reason := why_kept(call, call.get(Item, item.parent)):
            raise Conflict(f"{item.name} must stay in its folder: {reason}.", fix="Use copy_item or create_shortcut.")
    log(call, item, "moved", f"from folder {item.parent}" if item.parent else "from the top")
    return place(call, item, folder, item.name)


@app.operation("POST /items/{item}/copy")
def copy_item(call: Call, item: Item, folder: Item | None = None, name: ItemName | None = None) -> Item:
    """Copy a file, or a folder with all that you can see in it. The copy is yours, with no shares or history."""
    item.require(call, "viewer")
    # Listed first, so that a folder can be copied into itself.
    originals = [item, *(below for _, below in walk(call, item))]
    if len(originals) > MOST_COPIED:
        raise Invalid(f"{item.name} holds over {MOST_COPIED} items.", fix="Copy its folders one by one.")
    copies: dict[int | None, Item] = {}
    for original in originals:
        parent, title = (folder, name or item.name) if original is item else (copies[original.parent], original.name)
        details = original.model_dump(include={"description", "tags", "properties", "target"})
        copies[original.id] = copy = new_item(call, parent, title, original.kind, **details)
        if original.kind == "file":
            add_revision(call, copy, revision_of(call, original).file_fields())
    return copies[item.id]


@app.operation("POST /items/{item}/star")
def star_item(call: Call, item: Item, starred: bool = True) -> Item:
    """Add an item to your own favourites, or take it off with starred=false."""
    star = call.first(Star, item=item.id)
    if star and not starred:
        call.delete(star)
    elif starred and not star:
        call.save(Star(item=item.id))
    return item
