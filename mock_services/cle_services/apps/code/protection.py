"""What a branch's rules and a repository's code owners demand of a pull request."""

import re
from collections.abc import Iterator, Sequence

from pathspec import GitIgnoreSpec
from pydantic import PositiveInt

from cle_services.apps.code import history
from cle_services.apps.code.checks import matches_any, unmet_checks
from cle_services.apps.code.records import Protection, ProtectionRule, PullRequest, Review, Team, Thread, Tree, app
from cle_services.kit import Call, Conflict

MUST_CHANGE = app.quirk("must_change", str, "a file, such as CHANGELOG.md, that each merged pull request must change")
SIZE_LIMIT = app.quirk("size_limit", PositiveInt, "the most changed lines in a pull request that can be merged")

_MOST_STARS = 4
_ADDRESS = re.compile(r"[a-z0-9._%+'-]{1,64}@[a-z0-9-]+(\.[a-z0-9-]+)+")


def protection_of(call: Call, repository: str, branch: str) -> Protection | None:
    """The strictest of all that the matching rules ask, or None if no rule matches."""
    rules = [rule for rule in call.find(ProtectionRule, repository=repository) if matches_any(branch, [rule.pattern])]
    if not rules:
        return None
    strictest = {name: max(getattr(rule, name) for rule in rules) for name in Protection.model_fields}
    checks = sorted({check for rule in rules for check in rule.required_checks})
    return Protection.model_validate(strictest | {"required_checks": checks})


def require_unprotected(call: Call, repository: str, branch: str, action: str) -> None:
    if protection_of(call, repository, branch):
        raise Conflict(f"{branch} is protected, so you cannot {action}.", fix="Only an admin can lift the protection.")


def code_owners(call: Call, tree: Tree, paths: Sequence[str]) -> dict[str, list[str]]:
    """The owners of each path that has any. In CODEOWNERS the last matching line wins, and a bad line is ignored."""
    owners: dict[str, list[str]] = {}
    for line in history.text_in(call, tree, "CODEOWNERS").splitlines():
        words = line.partition("#")[0].split()
        # Matching takes exponential time in the number of stars.
        if words and len(re.findall(r"\*+", words[0])) <= _MOST_STARS:
            try:
                spec = GitIgnoreSpec.from_lines(words[:1])
            except (ValueError, re.error):
                continue
            people = sorted({person for word in words[1:] for person in _people(call, word.lower())})
            owners |= {path: people for path in paths if spec.match_file(path)}
    return {path: people for path, people in owners.items() if people}


def owners_of_changes(call: Call, pull: PullRequest) -> dict[str, list[str]]:
    """By the target's CODEOWNERS, so that a pull request cannot choose its own owners."""
    paths = history.changed_paths(history.tree_of(call, pull.base), history.tree_of(call, pull.head))
    return code_owners(call, history.resolve(call, pull.repository, pull.target).tree, paths)


def reviewers_who(call: Call, pull: PullRequest, verdict: str) -> list[str]:
    latest = {r.created_by: r for r in call.find(Review, pull_request=pull.key) if r.verdict != "comment"}
    return [person for person, review in latest.items() if review.verdict == verdict and not review.dismissed_because]


def blockers(call: Call, pull: PullRequest) -> Iterator[str]:
    """Each reason why an open pull request cannot be merged now."""
    target = history.resolve(call, pull.repository, pull.target)
    base, head = history.tree_of(call, pull.base), history.tree_of(call, pull.head)
    if pull.draft:
        yield "It is a draft."
    if pull.head == pull.base:
        yield f"It has no commits that {pull.target} lacks."
    if conflicts := history.plan_merge(call, base, target.tree, head)[1]:
        yield f"It conflicts with {pull.target} in {', '.join(conflicts)}."
    for person in reviewers_who(call, pull, "request_changes"):
        yield f"{person} has requested changes."
    if (path := call.quirk(MUST_CHANGE)) and base.get(path) == head.get(path):
        yield f"It does not change {path}."
    if (limit := call.quirk(SIZE_LIMIT)) and limit < sum(
        f.additions + f.deletions for f in history.diff(call, base, head)
    ):
        yield f"It changes more than {limit} lines."
    if rule := protection_of(call, pull.repository, pull.target):
        yield from _unmet_reviews(call, pull, rule)
        yield from unmet_checks(call, pull.head, rule.required_checks)
        if rule.require_up_to_date and pull.base != target.sha:
            yield f"It is behind {pull.target}."


def _unmet_reviews(call: Call, pull: PullRequest, rule: Protection) -> Iterator[str]:
    approvers = set(reviewers_who(call, pull, "approve"))
    if len(approvers) < rule.required_approvals:
        yield f"It has {len(approvers)} of {rule.required_approvals} approvals."
    if rule.require_code_owners:
        for path, owners in owners_of_changes(call, pull).items():
            # Authors cannot approve their own work, so a file's sole owner needs nobody.
            if (others := set(owners) - {pull.created_by}) and not others & approvers:
                yield f"{path} needs the approval of {' or '.join(sorted(others))}."
    if rule.require_resolved_threads and (count := call.count(Thread, pull_request=pull.key, resolved=False)):
        yield f"Unresolved threads: {count}."


def _people(call: Call, word: str) -> list[str]:
    if word.startswith("@"):
        team = call.first(Team, name=word[1:])
        return team.members if team else []
    return [word] if _ADDRESS.fullmatch(word) else []
