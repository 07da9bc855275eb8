"""Spaces, and access to them and to single pages."""

from cle_services.apps.wiki.records import Access, Page, Space, app
from cle_services.kit import Call, Email, Shape

_SETTINGS = ("name", "description", "company_access", "review_required")
app.offer(Space).list(filters=["archived"], search=["key", "name", "description"]).get().create(
    "key", *_SETTINGS
).update(*_SETTINGS)


class PageAccess(Shape):
    can_read: bool
    can_edit: bool
    restricted_by: list[int]


@app.operation("POST /spaces/{space}/members")
def grant_space_access(call: Call, space: Space, person: Email, access: Access) -> Space:
    """Make a person a reader, editor or manager of a space that you manage. none takes their own entry away."""
    return call.save(
        space, members={name: held for name, held in (space.members | {person: access}).items() if held != "none"}
    )


@app.operation("POST /spaces/{space}/archive")
def archive_space(call: Call, space: Space, archived: bool = True) -> Space:
    """Make a space that you manage read-only and leave it out of searches, or unarchive it with archived=false."""
    return call.save(space, archived=archived)


@app.operation("PUT /pages/{page}/restrictions")
def restrict_page(call: Call, page: Page, readers: list[Email], editors: list[Email]) -> Page:
    """Limit who can read a page and all below it, and who can edit this page. An empty list lifts that limit.

    You stay on both lists, and editors are readers too. The space's managers are never shut out.
    """
    page.require_editor(call)
    page.require_reviewer(call)
    return call.save(
        page,
        readers=sorted({*readers, *editors, call.actor}) if readers else [],
        editors=sorted({*editors, call.actor}) if editors else [],
    )


@app.operation("GET /pages/{page}/access")
def check_page_access(call: Call, page: Page, person: Email) -> PageAccess:
    """Check whether a person can read and edit a page, and which pages at or above it shut them out as a reader."""
    barriers = [above.id for above in page.lineage(call) if above.readers and person not in above.readers]
    can_read = page.can_read(call, person)
    return PageAccess(
        can_read=can_read, can_edit=page.can_edit(call, person), restricted_by=[] if can_read else barriers
    )
