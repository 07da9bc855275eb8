"""Past revisions, and proposed ones."""

from typing import Literal

from pydantic import Field

from cle_services import kit
from cle_services.apps.wiki.editing import Summary
from cle_services.apps.wiki.markup import diff_of, normalised
from cle_services.apps.wiki.records import Body, OnPage, Page, Revision, Space, Watch, app
from cle_services.apps.wiki.writing import require_sections, revise, revision_of
from cle_services.kit import Call, Conflict, Forbidden, Invalid, Limit, Line, Shape, Text, Timestamp, page_of


@app.resource("proposals", moves={"open": ["accepted", "rejected", "withdrawn"]})
class Proposal(OnPage):
    """An edit that waits for review. `diff` is against base_revision."""

    base_revision: int
    summary: Line
    body: Text = Field(exclude=True)
    diff: str
    status: Literal["open", "accepted", "rejected", "withdrawn"] = "open"
    reviewer: str | None = None
    reason: Text = ""


class Comparison(Shape):
    diff: str
    authors: list[str]


app.offer(Revision).list(filters=["page", "created_by", "created_at"], search=["title", "summary"], sort=["-id"])
app.offer(Proposal).list(filters=["page", "status", "created_by"])


@app.operation("GET /changes")
def list_recent_changes(
    call: Call,
    since: Timestamp,
    space: Space | None = None,
    watched_only: bool = False,
    limit: Limit = 25,
    cursor: str | None = None,
) -> kit.Page[Revision]:
    """Catch up on what others have changed since a time: their last revision of each page, newest first."""
    watches = {watch.page: watch.with_descendants for watch in call.find(Watch)}
    latest = {r.page: r for r in call.find(Revision) if r.created_at >= since and r.created_by != call.actor}
    found = []
    for revision in sorted(latest.values(), key=lambda revision: (revision.created_at, revision.id), reverse=True):
        page = call.get(Page, revision.page)
        wanted = not watched_only or page.id in watches or any(watches.get(above.id) for above in page.lineage(call))
        if wanted and page.status == "published" and (not space or page.space == space.key) and page.is_visible(call):
            found.append(revision)
    return page_of(call, found, limit, cursor)


@app.operation("GET /pages/{page}/compare")
def compare_revisions(call: Call, page: Page, old: int, new: int | None = None) -> Comparison:
    """Show a unified diff between two revisions of a page (by default up to the latest), and who made the changes."""
    before, after = revision_of(call, page, old), revision_of(call, page, new or page.revision)
    low, high = sorted([before.number, after.number])
    authors = {revision.created_by for revision in call.find(Revision, page=page.id) if low < revision.number <= high}
    return Comparison(diff=diff_of(before.body, after.body), authors=sorted(authors))


@app.operation("POST /pages/{page}/revert")
def revert_page(call: Call, page: Page, revision: int, summary: Summary = "") -> Page:
    """Bring back the text of an earlier revision, as a new one. The title stays."""
    return revise(call, page, revision_of(call, page, revision).body, summary or f"Reverted to revision {revision}.")


@app.operation("POST /pages/{page}/proposals")
def propose_edit(call: Call, page: Page, body: Body, summary: Line) -> Proposal:
    """Suggest a whole new text for a page, for review. Any reader may, and where review is required editors must."""
    page.require_open(call)
    require_sections(call, page.space, body)
    if not (diff := diff_of(page.body, body := normalised(body))):
        raise Conflict("That changes nothing.", fix="The page reads so already.")
    return call.save(Proposal(page=page.id, base_revision=page.revision, summary=summary, body=body, diff=diff))


@app.operation("POST /proposals/{proposal}/review")
def review_proposal(call: Call, proposal: Proposal, accept: bool, reason: Text = "") -> Proposal:
    """Accept another person's proposed edit, which becomes the page's text, or reject it with a reason.

    You must be able to edit the page yourself. It cannot be accepted if the text has changed since it was proposed.
    """
    page = call.get(Page, proposal.page)
    page.require_editor(call)
    page.require_reviewer(call)
    if call.actor == proposal.created_by:
        raise Forbidden("You cannot review your own proposal.", fix="Ask another editor, or use withdraw_proposal.")
    if not accept and not reason.strip():
        raise Invalid("A rejection needs a reason.", fix="Say what is wrong in reason.")
    call.move(proposal, "accepted" if accept else "rejected", reviewer=call.actor, reason=reason)
    if accept:
        if revision_of(call, page, proposal.base_revision).body != page.body:
            raise Conflict(
                f"{page.title} has changed since.", fix="Reject it, and ask for a new one.", code="edit_conflict"
            )
        revise(call, page, proposal.body, f"{proposal.summary} (proposed by {proposal.created_by})")
    return proposal


@app.operation("POST /proposals/{proposal}/withdraw")
def withdraw_proposal(call: Call, proposal: Proposal) -> Proposal:
    """Take back your own proposed edit while it is open."""
    if call.actor != proposal.created_by:
        raise Forbidden("Only its author withdraws a proposal.", fix="Use review_proposal to reject it.")
    return call.move(proposal, "withdrawn")
