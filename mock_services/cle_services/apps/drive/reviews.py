"""Comments on files, and their formal approval."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.drive.records import Item, OnItem, app, log
from cle_services.kit import Call, Conflict, Day, Email, Forbidden, Invalid, Ref, Text


@app.resource("comments", parent="item")
class Comment(OnItem):
    """Commenting takes the role commenter. Only its author changes a comment."""

    body: Annotated[Text, Field(pattern=r"\S")]
    reply_to: Annotated[int | None, Ref("comments", cascade=True)] = Field(default=None, description="A comment's id.")
    revision: int = 0
    resolved: bool = False

    def before_save(self, call: Call, old: Self | None) -> None:
        item = call.get(Item, self.item)
        item.require(call, "commenter")
        self.revision = old.revision if old else item.revision
        if old and old.body != self.body and call.actor != self.created_by:
            raise Forbidden("Only its author can edit a comment.", fix="Reply to it instead.")
        if self.reply_to:
            first = call.get(Comment, self.reply_to)
            if first.item != self.item:
                raise Invalid(f"Comment {first.id} is on another item.", fix="See list_comments.")
            self.reply_to = first.reply_to or first.id


@app.resource("approvals", moves={"pending": ["approved", "rejected", "cancelled"]})
class Approval(OnItem):
    """A request to sign off one revision of a file. All approvers must agree; one rejection ends it."""

    revision: int
    waiting_for: list[str]
    approved_by: list[str] = []
    in_order: bool = False
    message: Text = ""
    due_date: Day | None = None
    status: Literal["pending", "approved", "rejected", "cancelled"] = "pending"

    def after_save(self, call: Call, old: Self | None) -> None:
        call.save(call.get(Item, self.item), approval=None if self.status == "cancelled" else self.status)


app.offer(Comment).list(filters=["resolved", "reply_to"], search=["body"]).create("body", "reply_to").update("body")
app.offer(Approval).list(filters=["item", "status", "waiting_for", "due_date"])


@app.operation("DELETE /comments/{comment}")
def delete_comment(call: Call, comment: Comment) -> Comment:
    """Delete your own comment, or as the item's manager anyone's, with its replies."""
    call.get(Item, comment.item).require(call, "commenter" if comment.created_by == call.actor else "manager")
    return call.delete(comment)


@app.operation("POST /comments/{comment}/resolve")
def resolve_comment(call: Call, comment: Comment, resolved: bool = True) -> Comment:
    """Mark a comment's thread as dealt with, or reopen it with resolved=false."""
    return call.save(call.get(Comment, comment.reply_to) if comment.reply_to else comment, resolved=resolved)


@app.operation("POST /items/{item}/approvals")
def request_approval(
    call: Call,
    item: Item,
    approvers: Annotated[list[Email], Field(min_length=1, max_length=20)],
    in_order: bool = False,
    message: Text = "",
    due_date: Day | None = None,
) -> Approval:
    """Send a file's present revision to others for sign-off, all at once or in order. Its content is frozen meanwhile.

    The file must be checked in, and each approver must be able to see it.
    """
    item.require(call, "editor", kind="file")
    if item.approval == "pending" or item.checked_out_by:
        raise Conflict(f"{item.name} is checked out or awaits approval.", fix="Use check_in_file or cancel_approval.")
    if call.actor in approvers:
        raise Invalid("You cannot approve your own request.", fix="Name other people.")
    if blind := [person for person in approvers if not item.role_of(call, person)]:
        raise Conflict(f"{', '.join(blind)} cannot see {item.name}.", fix="Use share_item first.")
    approval = Approval(item=item.id, revision=item.revision, waiting_for=list(dict.fromkeys(approvers)))
    return call.save(approval, in_order=in_order, message=message, due_date=due_date)


@app.operation("POST /approvals/{approval}/decide")
def decide_approval(call: Call, approval: Approval, approve: bool, reason: Text = "") -> Approval:
    """Approve or reject a file that awaits your sign-off. A rejection needs a reason, which goes in its activity."""
    call.require_status(approval, "pending", to="decide it")
    due = approval.waiting_for[:1] if approval.in_order else approval.waiting_for
    if call.actor not in due:
        raise Forbidden("It is not your turn to decide.", fix=f"It waits for {', '.join(due)}.")
    if not approve and not reason.strip():
        raise Invalid("A rejection needs a reason.", fix="Say what must change.")
    log(call, call.get(Item, approval.item), "approved" if approve else "rejected", reason)
    if not approve:
        return call.move(approval, "rejected", waiting_for=[])
    others = [person for person in approval.waiting_for if person != call.actor]
    status = "pending" if others else "approved"
    return call.save(approval, status=status, waiting_for=others, approved_by=[*approval.approved_by, call.actor])


@app.operation("POST /approvals/{approval}/cancel")
def cancel_approval(call: Call, approval: Approval) -> Approval:
    """Withdraw your pending request for sign-off, or as the file's manager anyone's. The file can then change again."""
    call.get(Item, approval.item).require_role(call, "editor" if approval.created_by == call.actor else "manager")
    return call.move(approval, "cancelled", waiting_for=[])
