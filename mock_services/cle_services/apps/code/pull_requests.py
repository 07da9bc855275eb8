"""A pull request from opening to merging."""

from cle_services.apps.code import history, pushing
from cle_services.apps.code.branches import create_branch
from cle_services.apps.code.checks import Result, results_of
from cle_services.apps.code.history import FileDiff
from cle_services.apps.code.protection import blockers, owners_of_changes, reviewers_who
from cle_services.apps.code.records import Comment, Commit, MergeMethod, Message, PullRequest, RefName, Repository, app
from cle_services.kit import Call, Conflict, Line, Shape, Text

app.offer(PullRequest).list(
    filters=[
        *("repository", "status", "draft", "created_by", "source", "target", "labels", "requested_reviewers"),
        *("created_at", "merged_at"),
    ],
    search=["key", "title", "description"],
    sort=["id", "updated_at", "merged_at"],
).get().update("title", "description", "labels")


class Mergeability(Shape):
    mergeable: bool
    blockers: list[str]
    approved_by: list[str]
    checks: dict[str, Result]


def _require_proposable(call: Call, repository: str, source: str, target: str) -> tuple[str, str]:
    """The head and base of a new proposal."""
    head, onto = (history.branch_named(call, repository, name).head for name in (source, target))
    if twin := call.first(PullRequest, repository=repository, source=source, target=target, status="open"):
        raise Conflict(
            f"{twin.key} already proposes {source} for {target}.", fix=f"Use {twin.key}.", code="already_exists"
        )
    base = history.merge_base(call, head, onto).sha
    if base == head:
        raise Conflict(f"{source} has no commits that {target} lacks.", fix=f"Commit to {source} first.")
    return head, base


def _ask_owners(call: Call, pull: PullRequest) -> PullRequest:
    owners = set() if pull.draft else {person for people in owners_of_changes(call, pull).values() for person in people}
    return call.save(pull, requested_reviewers=sorted({*pull.requested_reviewers, *owners} - {pull.created_by}))


@app.operation("POST /repositories/{repository}/pull_requests")
def open_pull_request(
    call: Call,
    repository: Repository,
    source: RefName,
    title: Line,
    target: RefName | None = None,
    description: Text = "",
    draft: bool = False,
) -> PullRequest:
    """Create a pull request from a source branch to a target (by default the default branch).

    CI starts, and unless it is a draft, the code owners of the changed files are asked to review.
    """
    name, target = repository.name, target or repository.default_branch
    head, base = _require_proposable(call, name, source, target)
    key = f"{name}-{call.next_number(f'pull/{name}')}"
    pull = PullRequest(repository=name, key=key, title=title, source=source, target=target, head=head, base=base)
    return _ask_owners(call, pushing.follow(call, call.save(pull, description=description, draft=draft)))


@app.operation("GET /pull_requests/{pull_request}/diff")
def diff_pull_request(call: Call, pull_request: PullRequest) -> list[FileDiff]:
    """Show the files that a pull request changes, each with its patch."""
    return history.diff(call, history.tree_of(call, pull_request.base), history.tree_of(call, pull_request.head))


@app.operation("GET /pull_requests/{pull_request}/commits")
def list_pull_request_commits(call: Call, pull_request: PullRequest) -> list[Commit]:
    """List the commits of a pull request, oldest first."""
    return history.between(call, pull_request.base, pull_request.head)


@app.operation("GET /pull_requests/{pull_request}/mergeability")
def check_mergeability(call: Call, pull_request: PullRequest) -> Mergeability:
    """Show all that blocks a pull request from merging: conflicts, approvals, code owners, checks and threads."""
    is_open = pull_request.status == "open"
    reasons = list(blockers(call, pull_request)) if is_open else [f"It is {pull_request.status}."]
    return Mergeability(
        mergeable=not reasons,
        blockers=reasons,
        approved_by=reviewers_who(call, pull_request, "approve"),
        checks=results_of(call, pull_request.head),
    )


@app.operation("POST /pull_requests/{pull_request}/merge")
def merge_pull_request(
    call: Call,
    pull_request: PullRequest,
    method: MergeMethod | None = None,
    message: Message | None = None,
    expected_head: Line | None = None,
) -> PullRequest:
    """Merge a pull request by a merge commit, a squash or a rebase (by default the first that is allowed).

    It needs no conflicts, no standing request for changes, and the approvals and green checks of the target's
    protection. Admins are held to these too. A rebase keeps the commits' own messages.
    """
    call.require_status(pull_request, "open", to="merge it")
    if expected_head not in (None, pull_request.head):
        raise Conflict(f"The head has moved on to {pull_request.head}.", fix="Look at the new commits first.")
    pushing.land(call, pull_request, method, message)
    return pull_request


@app.operation("POST /pull_requests/{pull_request}/auto-merge")
def schedule_auto_merge(call: Call, pull_request: PullRequest, method: MergeMethod | None) -> PullRequest:
    """Have a pull request merge itself by this method as soon as nothing blocks it. Null switches that off."""
    call.require_status(pull_request, "open", to="change its auto-merge")
    call.save(pull_request, auto_merge=method and pushing.require_method(call, pull_request, method))
    pushing.merge_those_ready(call, pull_request.repository)
    return call.get(PullRequest, pull_request.key)


@app.operation("POST /pull_requests/{pull_request}/ready")
def mark_ready_for_review(call: Call, pull_request: PullRequest, ready: bool = True) -> PullRequest:
    """Take a pull request out of draft and ask its code owners to review, or with ready=false make it a draft again.

    Either switches auto-merge off.
    """
    call.require_status(pull_request, "open", to="change whether it is a draft")
    return _ask_owners(call, call.save(pull_request, draft=not ready, auto_merge=None))


@app.operation("POST /pull_requests/{pull_request}/retarget")
def retarget_pull_request(call: Call, pull_request: PullRequest, target: RefName) -> PullRequest:
    """Change the base branch that a pull request would merge into. This dismisses its approvals and ends auto-merge."""
    call.require_status(pull_request, "open", to="change its target")
    _require_proposable(call, pull_request.repository, pull_request.source, target)
    pushing.dismiss_approvals(call, pull_request, "The target branch changed.")
    return _ask_owners(call, pushing.follow(call, call.save(pull_request, target=target, auto_merge=None)))


@app.operation("POST /pull_requests/{pull_request}/close")
def close_pull_request(call: Call, pull_request: PullRequest, comment: Message | None = None) -> PullRequest:
    """Close a pull request without merging it. Its branch stays."""
    if comment:
        call.save(Comment(pull_request=pull_request.key, body=comment))
    return call.move(pull_request, "closed", auto_merge=None)


@app.operation("POST /pull_requests/{pull_request}/reopen")
def reopen_pull_request(call: Call, pull_request: PullRequest) -> PullRequest:
    """Reopen a closed pull request. Both of its branches must still exist."""
    call.require_status(pull_request, "closed", to="reopen it")
    _require_proposable(call, pull_request.repository, pull_request.source, pull_request.target)
    return pushing.follow(call, call.move(pull_request, "open"))


@app.operation("POST /pull_requests/{pull_request}/revert")
def revert_pull_request(call: Call, pull_request: PullRequest) -> PullRequest:
    """Open a new pull request, from a new branch, that undoes a merged one."""
    call.require_status(pull_request, "merged", to="revert it")
    repository, title = call.get(Repository, pull_request.repository), f'Revert "{pull_request.title[:480]}"'
    branch = create_branch(call, repository, f"revert/{pull_request.id}", pull_request.target)
    shas = (pull_request.merge_commit, branch.head, pull_request.merged_onto)
    base, ours, theirs = (history.tree_of(call, str(sha)) for sha in shas)
    pushing.push_tree(call, branch, history.merged_tree(call, base, ours, theirs), title)
    return open_pull_request(call, repository, branch.name, title, pull_request.target, f"Reverts {pull_request.key}.")
