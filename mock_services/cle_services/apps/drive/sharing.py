"""Giving, asking for and explaining access."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.drive.records import (
    COMPANY,
    COMPANY_DOMAIN,
    ROLES,
    Access,
    Grant,
    Group,
    Item,
    OnItem,
    Role,
    app,
    log,
)
from cle_services.apps.drive.tree import free_name
from cle_services.kit import Call, Conflict, Email, Forbidden, Invalid, Shape, Text, Timestamp

OUTSIDE_DAYS = app.quirk(
    "outside_days", Annotated[int, Field(ge=1)], "the most days for which anything may be shared outside the company"
)


@app.resource("access_requests", moves={"pending": ["granted", "denied"]})
class AccessRequest(OnItem):
    """You see the requests that you made, and those for items that you manage."""

    role: Role
    message: Text = ""
    status: Literal["pending", "granted", "denied"] = "pending"

    def is_visible(self, call: Call) -> bool:
        return call.actor == self.created_by or call.get(Item, self.item).allows(call, "manager")


class Explanation(Shape):
    role: Role | None = Field(description="The highest role that the person has, by any route.")
    accesses: list[Access]


app.offer(Group).list(filters=["members"]).create("name", "members", role="admin").update(
    "members", role="admin"
).delete(role="admin")
app.offer(Grant).list()
app.offer(AccessRequest).list(filters=["status", "item"])


def require_term(call: Call, expires_at: Timestamp | None, *, outside: bool) -> None:
    if expires_at and expires_at <= call.now:
        raise Invalid("expires_at has passed.", fix="Give a later time, or none.")
    days = call.quirk(OUTSIDE_DAYS)
    if outside and days and (not expires_at or (expires_at - call.now).total_seconds() > days * 86400):
        raise Invalid(f"Outside access lasts at most {days} days.", fix="Give expires_at within that.", code="policy")


def _grant(call: Call, item: Item, principal: str, role: Role, expires_at: Timestamp | None = None) -> Grant:
    grant = call.first(Grant, item=item.id, principal=principal) or Grant(item=item.id, principal=principal, role=role)
    log(call, item, "shared", f"with {principal} as {role}")
    return call.save(grant, role=role, expires_at=expires_at)


@app.operation("POST /items/{item}/grants")
def share_item(
    call: Call,
    item: Item,
    role: Role,
    person: Email | None = None,
    group: Group | None = None,
    whole_company: bool = False,
    expires_at: Timestamp | None = None,
) -> Grant:
    """Share a file or folder with one person, one group or the whole company, in place of their earlier share of it.

    All in a folder inherits the share, and a lower role further down takes nothing away. An editor may share with
    colleagues up to editor; anything else, or changing a share, takes a manager. Outsiders cannot be managers.
    """
    principals = [name for name in (person, group and group.name, whole_company and COMPANY) if isinstance(name, str)]
    if len(principals) != 1:
        raise Invalid("A share is with one party.", fix="Give exactly one of person, group and whole_company.")
    outside = person is not None and not person.endswith(COMPANY_DOMAIN)
    if outside and role == "manager":
        raise Forbidden(f"{person} is outside the company.", fix="Give them at most the role editor.")
    replaces = call.count(Grant, item=item.id, principal=principals[0])
    item.require(call, "manager" if outside or replaces or role == "manager" else "editor")
    require_term(call, expires_at, outside=outside)
    return _grant(call, item, principals[0], role, expires_at)


@app.operation("POST /items/{item}/revoke")
def revoke_access(
    call: Call, item: Item, principal: Annotated[str, Field(description="An address, a group, or company.")]
) -> list[Access]:
    """Stop sharing an item that you manage with someone. The reply is who still has access.

    What a folder grants cannot be revoked further down: revoke it there, or use restrict_inheritance.
    """
    item.require(call, "manager")
    principal = principal.lower()
    if not (grant := call.first(Grant, item=item.id, principal=principal)):
        sources = [str(access.source) for access in item.accesses(call) if access.principal == principal]
        raise Conflict(
            f"{item.name} has no share of its own with {principal}.",
            fix=f"They own or have a share of item {', '.join(sources)}." if sources else "See explain_access.",
        )
    call.delete(grant)
    return list(log(call, item, "unshared", f"from {principal}").accesses(call))


@app.operation("GET /items/{item}/access")
def explain_access(call: Call, item: Item, person: Email | None = None) -> Explanation:
    """Show who has access to an item and through which folder, and the role of one person (by default you)."""
    return Explanation(role=item.role_of(call, person or call.actor), accesses=list(item.accesses(call)))


@app.operation("POST /items/{item}/inheritance")
def restrict_inheritance(call: Call, item: Item, inherits: bool = False, keep_access: bool = False) -> Item:
    """Stop an item that you manage from inheriting permissions, so that only its owner and own shares count, or resume.

    keep_access first copies the inherited shares onto the item, from where you can revoke them one by one.
    """
    item.require(call, "manager")
    for access in list(item.accesses(call)) if keep_access and not inherits else ():
        own = call.first(Grant, item=item.id, principal=access.principal)
        if access.source != item.id and (not own or ROLES.index(own.role) < ROLES.index(access.role)):
            source = None if access.is_owner else call.first(Grant, item=access.source, principal=access.principal)
            _grant(call, item, access.principal, access.role, source.expires_at if source else None)
    return log(call, call.save(item, inherits=inherits), "inherits" if inherits else "restricted")


@app.operation("POST /items/{item}/transfer")
def transfer_ownership(call: Call, item: Item, owner: Email) -> Item:
    """Hand an item that you own, and all that you own in it, to a colleague. You stay as an editor."""
    item.require(call, "manager")
    if not call.is_author and call.actor != item.owner:
        raise Forbidden(f"Only its owner can give {item.name} away.", fix=f"Ask {item.owner}.")
    if not owner.endswith(COMPANY_DOMAIN) or owner == item.owner:
        raise Invalid(f"{owner} cannot become the owner.", fix=f"Name another person at {COMPANY_DOMAIN}.")
    former = item.owner
    for below in item.subtree(call):
        if below.owner == former:
            call.save(below, owner=owner)
    _grant(call, item, former, "editor")
    return log(call, call.save(item, name=free_name(call, item, item.parent, item.name)), "transferred", f"to {owner}")


@app.operation("POST /access_requests")
def request_access(call: Call, item_id: int, role: Role, message: Text = "") -> AccessRequest:
    """Ask the managers of an item, which you need not be able to see, for a role on it."""
    item = call.get(Item, item_id)
    if item.role_of(call, call.actor) in ROLES[ROLES.index(role) :]:
        raise Conflict(f"You are already {role} or more.", fix="Nothing needs doing.")
    if call.count(AccessRequest, item=item.id, created_by=call.actor, status="pending"):
        raise Conflict("Your earlier request is still pending.", fix="Wait for the answer.", code="already_exists")
    return call.save(AccessRequest(item=item.id, role=role, message=message))


@app.operation("POST /access_requests/{access_request}/decide")
def decide_access_request(
    call: Call,
    access_request: AccessRequest,
    grant: bool,
    role: Role | None = None,
    expires_at: Timestamp | None = None,
) -> AccessRequest:
    """Grant or deny a request for an item that you manage, perhaps with another role than was asked for."""
    item = call.get(Item, access_request.item)
    item.require_role(call, "manager")
    call.move(access_request, "granted" if grant else "denied")
    if grant:
        share_item(call, item, role or access_request.role, access_request.created_by, expires_at=expires_at)
    return access_request
