"""Tidying up: space, duplicates and exposure. Each report covers only what the caller can see."""

from collections import Counter, defaultdict

from cle_services.apps.drive.links import Link
from cle_services.apps.drive.records import COMPANY, COMPANY_DOMAIN, Group, Item, Revision, app, revision_of
from cle_services.apps.drive.tree import path_of
from cle_services.kit import Call, Limit, Page, Shape, page_of


class Storage(Shape):
    files: int
    current_bytes: int
    old_revision_bytes: int
    trash_bytes: int
    bytes_by_owner: dict[str, int]


class Duplicates(Shape):
    size: int
    paths: dict[int, str]


class Exposure(Shape):
    item: int
    path: str
    outsiders: list[str]
    public_links: list[int]


def _files(call: Call, folder: Item | None) -> list[Item]:
    items = folder.subtree(call) if folder else call.find(Item, kind="file")
    return [item for item in items if item.kind == "file" and item.is_visible(call)]


@app.operation("GET /reports/storage")
def report_storage(call: Call, folder: Item | None = None) -> Storage:
    """Report the space that the files you can see, or those under a folder, take: in use, old revisions and trash."""
    files = _files(call, folder)
    stored = {file.id: sum(revision.size for revision in call.find(Revision, item=file.id)) for file in files}
    live = [file for file in files if not file.trashed]
    by_owner: Counter[str] = Counter()
    for file in files:
        by_owner[file.owner] += stored[file.id]
    return Storage(
        files=len(live),
        current_bytes=sum(file.size for file in live),
        old_revision_bytes=sum(stored[file.id] - file.size for file in live),
        trash_bytes=sum(stored[file.id] for file in files if file.trashed),
        bytes_by_owner=dict(by_owner.most_common()),
    )


@app.operation("GET /reports/duplicates")
def find_duplicate_files(
    call: Call, folder: Item | None = None, limit: Limit = 25, cursor: str | None = None
) -> Page[Duplicates]:
    """Find sets of files with exactly the same content, whatever their names. Each set gives paths by item id."""
    alike = defaultdict(list)
    for file in _files(call, folder):
        if not file.trashed:
            alike[revision_of(call, file).sha256].append(file)
    sets = [
        Duplicates(size=same[0].size, paths={f.id: path_of(call, f) for f in same})
        for same in alike.values()
        if same[1:]
    ]
    return page_of(call, sets, limit, cursor)


@app.operation("GET /reports/exposure")
def report_external_sharing(
    call: Call, folder: Item | None = None, limit: Limit = 25, cursor: str | None = None
) -> Page[Exposure]:
    """Report the files that people outside the company can read: by a share, a folder, a group or a public link."""
    groups = {group.name: group.members for group in call.find(Group)}
    groups[COMPANY] = []
    exposed = []
    for file in _files(call, folder):
        people = {
            person for access in file.accesses(call) for person in groups.get(access.principal, [access.principal])
        }
        outsiders = sorted(person for person in people if not person.endswith(COMPANY_DOMAIN))
        links = [link.id for link in call.find(Link, item=file.id, audience="anyone") if link.works(call)]
        if (outsiders or links) and not file.trashed:
            exposed.append(Exposure(item=file.id, path=path_of(call, file), outsiders=outsiders, public_links=links))
    return page_of(call, exposed, limit, cursor)
