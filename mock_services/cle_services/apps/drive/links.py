"""Links that let their holder read a file."""

import hashlib
from typing import Literal

from pydantic import Field

from cle_services.apps.drive.records import COMPANY_DOMAIN, Item, OnItem, app, log, revision_of
from cle_services.apps.drive.sharing import require_term
from cle_services.kit import Call, Download, Forbidden, Name, NotFound, Timestamp

Audience = Literal["company", "anyone"]


@app.resource("links", indexes=["token"], moves={"active": ["revoked"]})
class Link(OnItem):
    """A sharing link to a file's latest content. Only the file's editors can list it."""

    token: str
    audience: Audience
    expires_at: Timestamp | None = None
    password: str | None = Field(default=None, exclude=True)
    opened: int = 0
    status: Literal["active", "revoked"] = "active"

    def is_visible(self, call: Call) -> bool:
        return call.get(Item, self.item).allows(call, "editor")

    def works(self, call: Call) -> bool:
        return self.status == "active" and (not self.expires_at or call.now < self.expires_at)


app.offer(Link).list(filters=["item", "audience", "status"])


@app.operation("POST /items/{item}/links")
def create_link(
    call: Call,
    item: Item,
    audience: Audience = "company",
    expires_at: Timestamp | None = None,
    password: Name | None = None,
) -> Link:
    """Make a read-only sharing link to a file. One for anyone, outside the company too, takes the role manager."""
    item.require(call, "manager" if audience == "anyone" else "editor", kind="file")
    require_term(call, expires_at, outside=audience == "anyone")
    # Repeatable, yet not to be worked out without the content.
    token = hashlib.sha256(f"{call.next_number('link')} {revision_of(call, item).sha256}".encode()).hexdigest()[:20]
    log(call, item, "linked", f"for {audience}")
    return call.save(Link(item=item.id, token=token, audience=audience, expires_at=expires_at, password=password))


@app.operation("POST /links/open", role="viewer")
def open_link(call: Call, token: Name, password: Name | None = None) -> Download:
    """Download the file behind a sharing link's token, which needs no other access."""
    link = call.first(Link, token=token)
    if not link or not link.works(call) or (item := call.get(Item, link.item)).trashed:
        raise NotFound("This link is unknown, revoked or expired.", fix="Ask its sender for a new one.")
    if link.audience == "company" and not call.actor.endswith(COMPANY_DOMAIN):
        raise Forbidden("This link is for the company only.", fix="Ask its sender to share the file with you.")
    if link.password not in (None, password):
        raise Forbidden("The password is missing or wrong.", fix="Ask the link's sender for it.")
    call.save(link, opened=link.opened + 1)
    return revision_of(call, log(call, item, "opened_link")).download().model_copy(update={"filename": item.name})


@app.operation("POST /links/{link}/revoke")
def revoke_link(call: Call, link: Link) -> Link:
    """Switch a sharing link off for good."""
    log(call, call.get(Item, link.item), "unlinked")
    return call.move(link, "revoked")
