"""Moving a branch, and all that follows: pull requests catch up, CI runs, and those set to merge themselves do."""

from cle_services.apps.code import history
from cle_services.apps.code.checks import trigger_runs
from cle_services.apps.code.protection import blockers, protection_of, require_unprotected
from cle_services.apps.code.records import Branch, Commit, MergeMethod, PullRequest, Repository, Review, Thread, Tree
from cle_services.apps.code.text import kept_lines
from cle_services.kit import Call, Conflict, Invalid
from cle_services.kit.errors import Refusal


def push(call: Call, branch: Branch, commit: Commit) -> Commit:
    """Move a branch without a pull request, if its protection allows. The ladder's author may always."""
    rule = None if call.is_author else protection_of(call, branch.repository, branch.name)
    if rule and rule.require_pull_request:
        raise Conflict(f"{branch.name} is protected.", fix="Commit to another branch, and open a pull request.")
    if (
        rule
        and rule.require_linear_history
        and any(len(c.parents) > 1 for c in history.between(call, branch.head, commit.sha))
    ):
        raise Conflict(f"{branch.name} takes no merge commits.", fix="Use cherry_pick_commit, or a pull request.")
    _advance(call, branch, commit.sha)
    return commit


def push_tree(call: Call, branch: Branch, tree: Tree, message: str, author: str | None = None) -> Commit:
    if tree == history.tree_of(call, branch.head):
        raise Conflict(f"That changes nothing on {branch.name}.", fix="The branch has this content already.")
    return push(call, branch, history.write_commit(call, branch.repository, [branch.head], tree, message, author))


def follow(call: Call, pull: PullRequest) -> PullRequest:
    """Bring an open pull request up to date with its two branches."""
    head, target = (history.branch_named(call, pull.repository, name).head for name in (pull.source, pull.target))
    if head != pull.head:
        _move_threads(call, pull, head)
        rule = protection_of(call, pull.repository, pull.target)
        if rule and rule.dismiss_stale_approvals:
            dismiss_approvals(call, pull, "New commits were pushed.")
    trigger_runs(call, pull.repository, "pull_request", pull.source, head, pull.target)
    return call.save(pull, head=head, base=history.merge_base(call, head, target).sha)


def dismiss_approvals(call: Call, pull: PullRequest, reason: str) -> None:
    for review in call.find(Review, pull_request=pull.key, verdict="approve", dismissed_because=None):
        call.save(review, dismissed_because=reason)


def require_method(call: Call, pull: PullRequest, method: MergeMethod | None) -> MergeMethod:
    rule = protection_of(call, pull.repository, pull.target)
    linear = rule and rule.require_linear_history
    allowed = [m for m in call.get(Repository, pull.repository).merge_methods if not (linear and m == "merge")]
    if not allowed or (method and method not in allowed):
        raise Invalid(
            f"{pull.target} does not take that method.", fix=f"Methods allowed: {', '.join(allowed) or 'none'}."
        )
    return method or allowed[0]


def land(call: Call, pull: PullRequest, method: MergeMethod | None, message: str | None = None) -> None:
    method = require_method(call, pull, method)
    if reasons := list(blockers(call, pull)):
        raise Conflict(
            f"{pull.key} cannot be merged. {' '.join(reasons)}",
            fix="Settle each of these, then merge again. check_mergeability shows what is left.",
            code="not_mergeable",
        )
    target = history.branch_named(call, pull.repository, pull.target)
    sha = _rebased(call, pull, target.head) if method == "rebase" else _joined(call, pull, target.head, method, message)
    _mark_merged(call, pull, target.head, sha)
    _advance(call, target, sha)
    repository = call.get(Repository, pull.repository)
    source = call.first(Branch, repository=pull.repository, name=pull.source)
    kept = pull.source == repository.default_branch or protection_of(call, pull.repository, pull.source)
    if source and repository.delete_branch_on_merge and not kept and not open_pulls(call, source):
        call.delete(source)


def merge_those_ready(call: Call, repository: str) -> None:
    for key in [pull.key for pull in call.find(PullRequest, repository=repository, status="open") if pull.auto_merge]:
        # An earlier merge may have changed this one.
        pull = call.get(PullRequest, key)
        if pull.status == "open" and not any(blockers(call, pull)):
            try:
                with call.database.transaction():
                    land(call, pull, pull.auto_merge)
            except Refusal:
                # That it cannot merge is no reason to refuse the review or push that made it try.
                call.save(call.get(PullRequest, key), auto_merge=None)


def open_pulls(call: Call, branch: Branch) -> list[PullRequest]:
    pulls = call.find(PullRequest, repository=branch.repository, status="open")
    return [pull for pull in pulls if branch.name in (pull.source, pull.target)]


def force_push(call: Call, branch: Branch, sha: str) -> None:
    require_unprotected(call, branch.repository, branch.name, "rewrite its history")
    _advance(call, branch, sha)


def _advance(call: Call, branch: Branch, sha: str) -> None:
    before = branch.head
    call.save(branch, head=sha)
    trigger_runs(call, branch.repository, "push", branch.name, sha, branch.name)
    for pull in open_pulls(call, branch):
        if pull.target == branch.name and pull.head != pull.base and pull.head in history.ancestry(call, sha):
            _mark_merged(call, pull, before, sha)
        else:
            follow(call, pull)
    merge_those_ready(call, branch.repository)


def _mark_merged(call: Call, pull: PullRequest, onto: str, sha: str) -> None:
    call.move(pull, "merged", merge_commit=sha, merged_onto=onto, merged_by=call.actor, merged_at=call.now)


def _joined(call: Call, pull: PullRequest, onto: str, method: MergeMethod, message: str | None) -> str:
    tree = history.merged_tree(call, *(history.tree_of(call, sha) for sha in (pull.base, onto, pull.head)))
    parents, author = ([onto], pull.created_by) if method == "squash" else ([onto, pull.head], call.actor)
    return history.write_commit(
        call, pull.repository, parents, tree, message or f"{pull.title} ({pull.key})", author
    ).sha


def _rebased(call: Call, pull: PullRequest, onto: str) -> str:
    expected = history.merged_tree(call, *(history.tree_of(call, sha) for sha in (pull.base, onto, pull.head)))
    for commit in history.between(call, onto, pull.head):
        if len(commit.parents) == 1:
            tree = history.merged_tree(
                call, history.tree_before(call, commit), history.tree_of(call, onto), commit.tree
            )
            onto = history.write_commit(call, pull.repository, [onto], tree, commit.message, commit.author).sha
    if history.tree_of(call, onto) != expected:
        raise Conflict("A rebase would lose what a merge commit changed.", fix="Use the method merge or squash.")
    return onto


def _move_threads(call: Call, pull: PullRequest, head: str) -> None:
    trees = history.tree_of(call, pull.head), history.tree_of(call, head)
    for thread in call.find(Thread, pull_request=pull.key, outdated=False):
        line = kept_lines(*(history.text_in(call, tree, thread.path) for tree in trees)).get(thread.line)
        call.save(thread, line=line or thread.line, outdated=line is None)
