"""Spaces and pages, and who may read and edit them."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from cle_services.kit import App, Call, Conflict, Day, Email, Forbidden, Line, Name, Owned, Record, Ref, Text

app = App("wiki", "A wiki: spaces, trees of Markdown pages, revisions, proposed edits, comments, templates and tasks.")

Access = Literal["none", "reader", "editor", "manager"]
SpaceKey = Annotated[str, Field(pattern=r"^[A-Z][A-Z0-9]{1,9}$", examples=["ENG"])]
Title = Annotated[Line, Field(max_length=200, pattern=r"^[^\[\]|#\r\n]+$", examples=["Release checklist"])]
Body = Annotated[
    Text,
    Field(description="Markdown. Link with [[Title]] or [[KEY:Title]]. A task is: - [ ] text @address due 2026-03-31"),
]
Labels = Annotated[list[Name], Field(max_length=50)]
PageId = Annotated[int, Ref("pages", cascade=True)]


@app.resource("spaces", key="key")
class Space(Record):
    """A space holds a tree of pages. A person has the greater of company_access and their entry in members."""

    key: SpaceKey
    name: Name
    description: Text = ""
    company_access: Literal["none", "reader", "editor"] = "editor"
    members: dict[str, Access] = {}
    review_required: bool = Field(default=False, description="Only managers publish or edit; others propose edits.")
    archived: bool = False

    def is_visible(self, call: Call) -> bool:
        return call.is_author or self.grants(call.actor, "reader")

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            self.members = {call.actor: "manager"}
        else:
            old.require(call, "manager")
        if "manager" not in self.members.values():
            raise Conflict(f"{self.key} would have no manager.", fix="Make someone else a manager first.")

    def grants(self, person: str, access: Access) -> bool:
        rank = get_args(Access).index
        return max(rank(self.company_access), rank(self.members.get(person, "none"))) >= rank(access)

    def require(self, call: Call, access: Access) -> None:
        if not call.is_author and not self.grants(call.actor, access):
            managers = " or ".join(person for person, held in self.members.items() if held == "manager")
            raise Forbidden(f"This takes {access} access to {self.key}.", fix=f"Ask {managers}.")

    def require_open(self, call: Call, access: Access) -> None:
        self.require(call, access)
        if self.archived:
            raise Conflict(f"The space {self.key} is archived and read-only.", fix="A manager can unarchive it.")


@app.resource(
    "pages",
    moves={
        "draft": ["published", "trashed"],
        "published": ["archived", "trashed"],
        "archived": ["published", "trashed"],
        "trashed": ["draft", "published", "archived"],
    },
)
class Page(Record):
    """Only its creator, and the space's managers, see a draft. get_page has the text."""

    space: Annotated[str, Ref("spaces")]
    title: Title
    body: Text = Field(default="", exclude=True)
    parent: Annotated[int | None, Ref("pages")] = None
    position: int = 0
    status: Literal["draft", "published", "archived", "trashed"] = "published"
    status_before_trash: str | None = Field(default=None, exclude=True)
    revision: int = 0
    labels: Labels = []
    owner: str
    readers: list[Email] = Field(default=[], description="If any, only these can see this page and all below it.")
    editors: list[Email] = Field(default=[], description="If any, only these can edit this page.")
    former_titles: list[str] = []
    links: list[str] = Field(default=[], exclude=True)
    verified_until: Day | None = None
    verified_by: str | None = None

    def is_visible(self, call: Call) -> bool:
        return call.is_author or self.can_read(call, call.actor)

    def before_save(self, call: Call, old: Self | None) -> None:
        self.labels = sorted({label.lower().replace(" ", "-") for label in self.labels})
        moved = old is None or (old.space, old.title, old.status) != (self.space, self.title, self.status)
        if moved and self.status != "trashed":
            twin = titled(call, self.space, self.title)
            if twin and twin.id != self.id and twin.title.casefold() == self.title.casefold():
                fix = "Choose another title, or edit that page."
                raise Conflict(f"{self.space} already has a page {self.title}.", fix=fix, code="already_exists")

    def lineage(self, call: Call) -> Iterator["Page"]:
        """Itself, then each page above it."""
        yield self
        if self.parent:
            yield from call.get(Page, self.parent).lineage(call)

    def descendants(self, call: Call) -> Iterator["Page"]:
        for child in children_of(call, self.space, self.id):
            yield child
            yield from child.descendants(call)

    def can_read(self, call: Call, person: str) -> bool:
        space = call.get(Space, self.space)
        if space.grants(person, "manager"):
            return True
        is_draft = "draft" in (self.status, self.status_before_trash)
        admitted = all(person in page.readers for page in self.lineage(call) if page.readers)
        return space.grants(person, "reader") and admitted and not (is_draft and person != self.created_by)

    def can_edit(self, call: Call, person: str) -> bool:
        space = call.get(Space, self.space)
        listed = not self.editors or person in self.editors or space.grants(person, "manager")
        return listed and space.grants(person, "editor") and self.can_read(call, person)

    def require_editor(self, call: Call, *statuses: str) -> None:
        call.get(Space, self.space).require_open(call, "editor")
        call.require_status(self, *(statuses or ("draft", "published")), to="do that")
        if not call.is_author and not self.can_edit(call, call.actor):
            raise Forbidden(
                f"Editing page {self.id} is restricted.", fix="Use propose_edit, or ask one of its editors."
            )

    def require_reviewer(self, call: Call) -> None:
        """For a change to what readers see."""
        space = call.get(Space, self.space)
        if (
            space.review_required
            and self.status != "draft"
            and not (call.is_author or space.grants(call.actor, "manager"))
        ):
            raise Forbidden(
                f"In {space.key} only managers change what is published.",
                fix="Use propose_edit, or create a draft for a manager to publish.",
                code="review_required",
            )

    def require_open(self, call: Call) -> None:
        """For what any reader may add."""
        call.get(Space, self.space).require_open(call, "reader")
        call.require_status(self, "draft", "published", to="add to it")


def children_of(call: Call, space: str, parent: int | None) -> list[Page]:
    return sorted(call.find(Page, space=space, parent=parent), key=lambda page: page.position)


def titled(call: Call, space: str, title: str) -> Page | None:
    """A present title outranks a former one."""
    pages, wanted = [page for page in call.find(Page, space=space) if page.status != "trashed"], title.casefold()
    present = [page for page in pages if page.title.casefold() == wanted]
    return next(iter(present or [page for page in pages if wanted in map(str.casefold, page.former_titles)]), None)


class OnPage(Record):
    page: PageId

    def is_visible(self, call: Call) -> bool:
        return call.get(Page, self.page).is_visible(call)


@app.resource("revisions", unique=["page", "number"])
class Revision(OnPage):
    """One saved version of a page. get_page reads its text."""

    number: int
    title: str
    body: str = Field(exclude=True)
    summary: str = ""


@app.resource("watches", unique=["page"])
class Watch(OnPage, Owned):
    with_descendants: bool = False
