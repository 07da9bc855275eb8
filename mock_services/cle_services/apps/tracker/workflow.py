"""How an issue moves from open to closed."""

from cle_services.apps.tracker.records import Comment, Issue, Link, Resolution, Status, app
from cle_services.kit import Call, Conflict, Invalid, Shape, Text

WORKFLOW = app.quirk("workflow", dict[Status, list[Status]], "{status: [next status]}, in place of the usual ones")
CLOSING_COMMENT = app.quirk("closing_comment", bool, "true if closing an issue needs a comment")

_USUAL_WORKFLOW: dict[Status, list[Status]] = {
    "open": ["in_progress", "closed"],
    "in_progress": ["open", "in_review", "closed"],
    "in_review": ["in_progress", "closed"],
    "closed": ["open"],
}


class Transitions(Shape):
    status: Status
    next: list[Status]
    waiting_for: list[str]


@app.operation("GET /issues/{issue}/transitions")
def list_transitions(call: Call, issue: Issue) -> Transitions:
    """Show the statuses that an issue can move to, and the unfinished issues that keep it from being fixed."""
    following = (_USUAL_WORKFLOW | (call.quirk(WORKFLOW) or {}))[issue.status]
    blockers = [call.get(Issue, link.source) for link in call.find(Link, target=issue.key, type="blocks")]
    unfinished = [other.key for other in blockers + call.find(Issue, parent=issue.key) if other.status != "closed"]
    return Transitions(status=issue.status, next=following, waiting_for=list(dict.fromkeys(unfinished)))


@app.operation("POST /issues/{issue}/transitions")
def transition_issue(
    call: Call, issue: Issue, status: Status, resolution: Resolution | None = None, comment: Text = ""
) -> Issue:
    """Change an issue's status: start it, send it to review, resolve and close it, or reopen it.

    Closing needs a resolution. `fixed` needs all blockers and sub-issues closed; `duplicate` needs a duplicates link
    (see close_as_duplicate). Starting an unassigned issue assigns it to you.
    """
    possible = list_transitions(call, issue)
    if status not in possible.next:
        raise Conflict(
            f"{issue.key} is {issue.status} and cannot move to {status}.",
            fix=f"From {issue.status} it can move to: {', '.join(possible.next) or 'nothing'}.",
        )
    if (status == "closed") != (resolution is not None):
        raise Invalid(
            "A closed issue has a resolution, and no other issue has.",
            fix="Give resolution, such as fixed or wont_fix, exactly when status is closed.",
        )
    if resolution == "fixed" and possible.waiting_for:
        raise Conflict(
            f"{issue.key} is waiting for {', '.join(possible.waiting_for)}.",
            fix="Close those first, or choose a resolution other than fixed.",
        )
    if resolution == "duplicate" and not call.first(Link, source=issue.key, type="duplicates"):
        raise Conflict(f"{issue.key} is not linked to the issue that it duplicates.", fix="Use close_as_duplicate.")
    if comment.strip():
        call.save(Comment(issue=issue.key, body=comment))
    elif status == "closed" and call.quirk(CLOSING_COMMENT):
        raise Invalid("Closing an issue needs a comment here.", fix="Say why in comment.", code="policy")
    return call.save(
        issue,
        status=status,
        resolution=resolution,
        closed_at=call.now if status == "closed" else None,
        assignee=issue.assignee or (call.actor if status == "in_progress" else None),
    )


@app.operation("POST /issues/{issue}/duplicate")
def close_as_duplicate(call: Call, issue: Issue, original: Issue, comment: Text = "") -> Issue:
    """Link an issue to the original that it repeats and close it. Its watchers go on to watch the original."""
    if not call.first(Link, source=issue.key, type="duplicates", target=original.key):
        call.save(Link(source=issue.key, type="duplicates", target=original.key))
    if newcomers := [person for person in issue.watchers if person not in original.watchers]:
        call.save(original, watchers=original.watchers + newcomers)
    return transition_issue(call, issue, "closed", "duplicate", comment)
