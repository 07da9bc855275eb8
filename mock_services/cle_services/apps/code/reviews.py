"""Reviewing a pull request."""

from collections.abc import Sequence
from typing import Literal

from pydantic import PositiveInt

from cle_services.apps.code import history, pushing
from cle_services.apps.code.records import Comment, Commit, FilePath, Message, PullRequest, Review, Thread, app
from cle_services.apps.code.text import lines_of
from cle_services.kit import Call, Conflict, Email, Forbidden, Invalid, Line, Text

app.offer(Review).list(filters=["verdict", "created_by"])
app.offer(Thread).list(filters=["path", "resolved", "outdated"])
app.offer(Comment).list(filters=["thread"], search=["body"]).create("body", "thread").update("body").delete()


@app.operation("POST /pull_requests/{pull_request}/reviewers")
def request_review(
    call: Call, pull_request: PullRequest, add: Sequence[Email] = (), remove: Sequence[Email] = ()
) -> PullRequest:
    """Ask people to review a pull request, for the first time or again, or withdraw such requests."""
    call.require_status(pull_request, "open", to="change its reviewers")
    if pull_request.created_by in add:
        raise Invalid("The author of a pull request cannot review it.", fix="Ask someone else.")
    return call.save(pull_request, requested_reviewers=sorted({*pull_request.requested_reviewers, *add} - {*remove}))


@app.operation("POST /pull_requests/{pull_request}/reviews")
def submit_review(
    call: Call, pull_request: PullRequest, verdict: Literal["approve", "request_changes", "comment"], body: Text = ""
) -> Review:
    """Approve a pull request, request changes, or only comment. Its author may only comment.

    Any verdict but approve needs a body. A request for changes blocks the merge until you approve or it is dismissed.
    """
    call.require_status(pull_request, "open", to="review it")
    if verdict != "comment" and call.actor == pull_request.created_by:
        raise Forbidden("You cannot approve or reject your own pull request.", fix="Use request_review.")
    if verdict != "approve" and not body.strip():
        raise Invalid(f"The verdict {verdict} needs a body.", fix="Say in body what you found.")
    review = call.save(Review(pull_request=pull_request.key, commit=pull_request.head, verdict=verdict, body=body))
    request_review(call, pull_request, remove=[call.actor])
    pushing.merge_those_ready(call, pull_request.repository)
    return review


@app.operation("POST /reviews/{review}/dismiss")
def dismiss_review(call: Call, review: Review, reason: Line) -> Review:
    """Set aside an approval or a request for changes. Dismissing another person's review takes an admin."""
    pull = call.get(PullRequest, review.pull_request)
    call.require_status(pull, "open", to="dismiss its reviews")
    if review.created_by != call.actor:
        call.require_role("admin", "dismiss another person's review")
    if review.verdict == "comment" or review.dismissed_because:
        raise Conflict(f"Review {review.id} has no verdict in force.", fix="Nothing needs doing.")
    call.save(review, dismissed_because=reason)
    pushing.merge_those_ready(call, pull.repository)
    return review


@app.operation("POST /pull_requests/{pull_request}/threads")
def comment_on_line(
    call: Call,
    pull_request: PullRequest,
    path: FilePath,
    line: PositiveInt,
    body: Message,
    suggestion: Text | None = None,
) -> Thread:
    """Start a review thread on a line of a changed file, numbered as in the new version. Replies use create_comment.

    `suggestion` is text to put in place of the line; an empty one removes it.
    """
    call.require_status(pull_request, "open", to="start a thread")
    base, head = history.tree_of(call, pull_request.base), history.tree_of(call, pull_request.head)
    if base.get(path) == head.get(path):
        raise Invalid(f"{pull_request.key} does not change {path}.", fix="See diff_pull_request.")
    if line > (count := len(lines_of(history.text_in(call, head, path)))):
        raise Invalid(f"{path} has {count} lines.", fix="Number the line as in the new version of the file.")
    return call.save(Thread(pull_request=pull_request.key, path=path, line=line, body=body, suggestion=suggestion))


@app.operation("POST /threads/{thread}/resolve")
def resolve_thread(call: Call, thread: Thread, resolved: bool = True) -> Thread:
    """Mark a review thread as resolved, or open it again with resolved=false."""
    call.save(thread, resolved=resolved)
    pushing.merge_those_ready(call, call.get(PullRequest, thread.pull_request).repository)
    return thread


@app.operation("POST /threads/{thread}/apply")
def apply_suggestion(call: Call, thread: Thread) -> Commit:
    """Commit the change that a review thread suggests to the pull request's branch, and resolve the thread."""
    pull = call.get(PullRequest, thread.pull_request)
    call.require_status(pull, "open", to="apply a suggestion")
    if thread.suggestion is None or thread.outdated:
        problem = "is outdated" if thread.outdated else "suggests nothing"
        raise Conflict(f"Thread {thread.id} {problem}.", fix="Make the change with commit_changes.")
    tree = history.tree_of(call, pull.head)
    lines = lines_of(history.text_in(call, tree, thread.path))
    lines[thread.line - 1] = thread.suggestion and thread.suggestion.removesuffix("\n") + "\n"
    call.save(thread, resolved=True)
    branch = history.branch_named(call, pull.repository, pull.source)
    tree = history.edited(call, tree, {thread.path: "".join(lines)})
    return pushing.push_tree(call, branch, tree, f"Apply a suggestion from {thread.created_by}")
