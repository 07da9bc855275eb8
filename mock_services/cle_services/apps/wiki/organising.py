"""Where pages lie in the tree, and their way out of it."""

from collections.abc import Sequence

from pydantic import PositiveInt

from cle_services.apps.wiki.records import Page, Space, Title, Watch, app, children_of
from cle_services.apps.wiki.writing import new_page, position_under, revise
from cle_services.kit import Call, Conflict, Email, Invalid, Name, Shape


class Purged(Shape):
    pages: int


def _change_status(call: Call, pages: list[Page], status: str) -> None:
    for page in pages:
        page.require_editor(call, page.status)
        page.require_reviewer(call)
        call.move(page, status, status_before_trash=page.status if status == "trashed" else None)


@app.operation("POST /pages/{page}/move")
def move_page(
    call: Call, page: Page, parent: Page | None = None, space: Space | None = None, position: PositiveInt | None = None
) -> Page:
    """Move a page with all below it: under a parent, or with none to the top of a space (by default its own).

    position, from 1, orders it among its siblings. It inherits the new parent's read restrictions in place of the
    old one's. Moving it to another space takes a manager of this one.
    """
    page.require_editor(call)
    page.require_reviewer(call)
    target = space or call.get(Space, parent.space if parent else page.space)
    target.require_open(call, "manager" if target.review_required and target.key != page.space else "editor")
    if target.key != page.space:
        call.get(Space, page.space).require(call, "manager")
    if parent and any(above.id == page.id for above in parent.lineage(call)):
        raise Conflict(f"{page.title} would be under itself.", fix="Choose a parent that is not below it.")
    below = list(page.descendants(call))
    last = position_under(call, target.key, parent, _height(call, page))
    call.save(page, space=target.key, parent=parent.id if parent else None, position=last)
    for member in below:
        call.save(member, space=target.key)
    siblings = [sibling for sibling in children_of(call, page.space, page.parent) if sibling.id != page.id]
    siblings.insert((position or last) - 1, page)
    for number, sibling in enumerate(siblings if position else [], 1):
        call.save(sibling, position=number)
    return page


@app.operation("POST /pages/{page}/copy")
def copy_page(call: Call, page: Page, title: Title, parent: Page | None = None, draft: bool = False) -> Page:
    """Copy a page's text, labels and restrictions to a new page, beside it or under another parent in any space."""
    parent = parent or (call.get(Page, page.parent) if page.parent else None)
    copy = new_page(call, call.get(Space, (parent or page).space), parent, title, page.body, page.labels, draft)
    return call.save(copy, readers=page.readers, editors=page.editors and sorted({*page.editors, call.actor}))


@app.operation("POST /pages/{page}/merge")
def merge_pages(call: Call, page: Page, into: Page) -> Page:
    """Append a duplicate page's text to another page of its space, as a section, and trash the duplicate.

    Its children and labels go over, and links to its title then lead to the other page. Comments and files stay.
    """
    if into.space != page.space or any(above.id == page.id for above in into.lineage(call)):
        raise Invalid(
            "The other page must be in the same space, and not this one or below it.", fix="Use move_page first."
        )
    if page.readers not in ([], into.readers):
        raise Conflict(f"{page.title} is restricted, and would become readable to others.", fix="Restrict both alike.")
    page.require_editor(call, "published")
    for child in children_of(call, page.space, page.id):
        call.save(child, parent=into.id, position=position_under(call, into.space, into, _height(call, child)))
    _change_status(call, [page], "trashed")
    call.save(
        into, labels=into.labels + page.labels, former_titles=[*into.former_titles, page.title, *page.former_titles]
    )
    return revise(call, into, f"{into.body.rstrip()}\n\n## {page.title}\n\n{page.body}", f"Merged {page.title}.")


def _height(call: Call, page: Page) -> int:
    """How many levels a page and those below it take."""
    return 1 + max((_height(call, child) for child in children_of(call, page.space, page.id)), default=0)


@app.operation("POST /pages/{page}/labels")
def label_page(call: Call, page: Page, add: Sequence[Name] = (), remove: Sequence[Name] = ()) -> Page:
    """Add labels to a page or remove some. Labels are stored in lower case, with hyphens for spaces."""
    page.require_editor(call)
    unwanted = {label.lower().replace(" ", "-") for label in remove}
    return call.save(page, labels=[label for label in page.labels if label not in unwanted] + list(add))


@app.operation("POST /pages/{page}/owner")
def assign_page_owner(call: Call, page: Page, owner: Email) -> Page:
    """Make someone who can edit a page responsible for keeping it right."""
    page.require_editor(call)
    if not page.can_edit(call, owner):
        raise Conflict(f"{owner} cannot edit {page.title}.", fix="Give them access first.")
    return call.save(page, owner=owner)


@app.operation("POST /pages/{page}/watch")
def watch_page(call: Call, page: Page, watching: bool = True, with_descendants: bool = False) -> Page:
    """Start or stop watching a page, or it and all below it. list_recent_changes shows the edits to watched pages."""
    watch = call.first(Watch, page=page.id)
    if watching:
        call.save(watch or Watch(page=page.id), with_descendants=with_descendants)
    elif watch:
        call.delete(watch)
    return page


@app.operation("POST /pages/{page}/archive")
def archive_page(call: Call, page: Page) -> Page:
    """Archive an outdated page and the published ones below it. They stay readable, but leave searches and the tree."""
    _change_status(
        call, [page, *(below for below in page.descendants(call) if below.status == "published")], "archived"
    )
    return page


@app.operation("POST /pages/{page}/trash")
def trash_page(call: Call, page: Page, with_descendants: bool = False) -> Page:
    """Delete a page to the trash. One that has pages below it needs with_descendants, which trashes those too."""
    below = [member for member in page.descendants(call) if member.status != "trashed"]
    if below and not with_descendants:
        raise Conflict(f"{page.title} has pages below it.", fix="Move them first, or set with_descendants.")
    _change_status(call, [page, *below], "trashed")
    return page


@app.operation("POST /pages/{page}/restore")
def restore_page(call: Call, page: Page, title: Title | None = None) -> Page:
    """Bring one page back from the trash or the archive, after its parent. Give a title if its own is taken."""
    page.require_editor(call, "archived", "trashed")
    status = page.status_before_trash or "published"
    if page.parent and (parent := call.get(Page, page.parent)).status not in ("published", status):
        raise Conflict(f"Its parent is {parent.status}.", fix=f"Restore page {parent.id} first.")
    call.move(page, status, status_before_trash=None, title=title or page.title).require_reviewer(call)
    return page


@app.operation("DELETE /pages/{page}")
def purge_page(call: Call, page: Page) -> Purged:
    """Erase a trashed page and those below it for good, with their history, comments and files. It takes a manager."""
    call.get(Space, page.space).require_open(call, "manager")
    call.require_status(page, "trashed", to="purge it")
    return Purged(pages=len([call.delete(member) for member in reversed([page, *page.descendants(call)])]))
