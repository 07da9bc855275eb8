"""Files and folders, and the permissions that flow down through them."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from cle_services.kit import (
    App,
    Call,
    Conflict,
    Day,
    Email,
    File,
    Forbidden,
    Line,
    Name,
    Record,
    Ref,
    Shape,
    Text,
    Timestamp,
)

app = App("drive", "File storage: folders, revisions, inherited permissions, links, approvals, trash and retention.")

Role = Literal["viewer", "commenter", "editor", "manager"]
ROLES: tuple[Role, ...] = get_args(Role)
ItemName = Annotated[str, Field(max_length=200, pattern=r"^[^/\\\r\n]*[^/\\\s.]$", examples=["Contracts"])]
ItemId = Annotated[int, Ref("items", cascade=True)]
COMPANY, COMPANY_DOMAIN = "company", "@company.example"


class Access(Shape):
    principal: str
    role: Role
    source: int = Field(description="The item on which it was granted: this one, or a folder above it.")
    is_owner: bool = False


@app.resource("groups", key="name")
class Group(Record):
    """A named set of people to share with. A change of members changes their access at once."""

    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,59}$", examples=["finance"])]
    members: Annotated[list[Email], Field(max_length=1000)] = []

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.name == COMPANY:
            raise Conflict(f"{COMPANY} already means everyone at {COMPANY_DOMAIN}.", fix="Choose another name.")

    def before_delete(self, call: Call) -> None:
        for grant in call.find(Grant, principal=self.name):
            call.delete(grant)


@app.resource("items", indexes=["owner"])
class Item(Record):
    """A file, a folder or a shortcut. One with no parent lies at the top of its owner's drive."""

    name: ItemName
    kind: Literal["folder", "file", "shortcut"]
    parent: Annotated[int | None, Ref("items")] = None
    owner: str
    description: Text = ""
    tags: Annotated[list[Name], Field(max_length=50)] = []
    properties: dict[Name, Line] = Field(default={}, description="Further named values. An update replaces them all.")
    target: int | None = Field(default=None, description="What a shortcut points to.")
    revision: int = 0
    size: int = 0
    media_type: str | None = None
    inherits: bool = True
    checked_out_by: str | None = None
    approval: Literal["pending", "approved", "rejected"] | None = None
    retain_until: Day | None = None
    trashed: bool = False
    trashed_with: int | None = Field(
        default=None, description="The item whose trashing took this one along, or itself."
    )

    def is_visible(self, call: Call) -> bool:
        return self.allows(call, "viewer")

    def lineage(self, call: Call) -> Iterator["Item"]:
        """Itself, then each folder above it."""
        item = self
        yield item
        while item.parent:
            yield (item := call.get(Item, item.parent))

    def subtree(self, call: Call) -> list["Item"]:
        """Itself and all below it, each folder before its contents."""
        found = [self]
        for item in found:
            found += call.find(Item, parent=item.id) if item.kind == "folder" else []
        return found

    def accesses(self, call: Call) -> Iterator[Access]:
        for item in self.lineage(call):
            yield Access(principal=item.owner, role="manager", source=item.id, is_owner=True)
            for grant in call.find(Grant, item=item.id):
                if not grant.expires_at or call.now < grant.expires_at:
                    yield Access(principal=grant.principal, role=grant.role, source=item.id)
            if not item.inherits:
                return

    def role_of(self, call: Call, person: str) -> Role | None:
        names = {person, *(group.name for group in call.find(Group, members=person))}
        names |= {COMPANY} if person.endswith(COMPANY_DOMAIN) else set()
        return max(
            (access.role for access in self.accesses(call) if access.principal in names), key=ROLES.index, default=None
        )

    def allows(self, call: Call, role: Role) -> bool:
        return call.is_author or self.role_of(call, call.actor) in ROLES[ROLES.index(role) :]

    def require(self, call: Call, role: Role, *, kind: str | None = None) -> None:
        """That it is in use and of the right kind, and that the caller has this role on it."""
        if kind not in (None, self.kind):
            raise Conflict(f"{self.name} is a {self.kind}.", fix=f"Name a {kind}.")
        if self.trashed:
            raise Conflict(f"{self.name} is in the trash.", fix="Use restore_item first.")
        self.require_role(call, role)

    def require_role(self, call: Call, role: Role) -> None:
        if not self.allows(call, role):
            raise Forbidden(
                f"This takes the role {role} on item {self.id}.", fix=f"Use request_access, or ask {self.owner}."
            )

    def require_not_checked_out(self, call: Call) -> None:
        if self.checked_out_by not in (None, call.actor):
            raise Conflict(f"Item {self.id} is checked out by {self.checked_out_by}.", fix="Ask them to check it in.")


class OnItem(Record):
    item: ItemId

    def is_visible(self, call: Call) -> bool:
        return call.get(Item, self.item).is_visible(call)


@app.resource("grants", parent="item", unique=["item", "principal"])
class Grant(OnItem):
    """A share made on this very item. explain_access also shows what it inherits."""

    principal: str
    role: Role
    expires_at: Timestamp | None = None


@app.resource("revisions", parent="item", unique=["item", "number"])
class Revision(OnItem, File):
    """One version of a file's content."""

    number: int
    note: Text = ""


@app.resource("activities", parent="item")
class Activity(OnItem):
    """The audit trail of an item: who uploaded, renamed, moved, shared or trashed it, and when."""

    action: str
    detail: str = ""


def log(call: Call, item: Item, action: str, detail: str = "") -> Item:
    call.save(Activity(item=item.id, action=action, detail=detail))
    return item


def revision_of(call: Call, item: Item, number: int | None = None) -> Revision:
    if found := call.first(Revision, item=item.id, number=number or item.revision):
        return found
    raise Conflict(f"{item.name} has no such content.", fix="Name a file, and a number from list_revisions.")
