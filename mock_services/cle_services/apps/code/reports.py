"""Figures about a repository."""

from collections import Counter
from statistics import median

from cle_services.apps.code import history
from cle_services.apps.code.checks import Job
from cle_services.apps.code.pushing import open_pulls
from cle_services.apps.code.records import Branch, PullRequest, Repository, Review, app
from cle_services.kit import Call, Shape, Timestamp


class Contributor(Shape):
    author: str
    commits: int = 0
    additions: int = 0
    deletions: int = 0


class BranchState(Shape):
    name: str
    ahead_by: int
    behind_by: int
    idle_days: int
    open_pull_requests: list[str]


class ReviewFlow(Shape):
    merged: int
    median_hours_to_first_review: float | None
    median_hours_to_merge: float | None
    waiting_for: dict[str, int]


class CheckHealth(Shape):
    check: str
    finished: int
    failed: int
    passed_on_retry: int


@app.operation("GET /repositories/{repository}/reports/contributors")
def report_contributors(call: Call, repository: Repository, since: Timestamp | None = None) -> list[Contributor]:
    """Report each author's commits and changed lines on the default branch, most commits first. Merges are left out."""
    people: dict[str, Contributor] = {}
    for commit in history.ancestry(
        call, history.resolve(call, repository.name, repository.default_branch).sha
    ).values():
        if len(commit.parents) == 1 and (not since or commit.created_at >= since):
            files = history.diff(call, history.tree_before(call, commit), commit.tree)
            person = people.setdefault(commit.author, Contributor(author=commit.author))
            person.commits += 1
            person.additions += sum(file.additions for file in files)
            person.deletions += sum(file.deletions for file in files)
    return sorted(people.values(), key=lambda person: (-person.commits, person.author))


@app.operation("GET /repositories/{repository}/reports/branches")
def report_stale_branches(call: Call, repository: Repository, min_idle_days: int = 0) -> list[BranchState]:
    """Report how far each branch is ahead of and behind the default branch, and how long it has been idle."""
    trunk = history.branch_named(call, repository.name, repository.default_branch)
    return [
        BranchState(
            name=branch.name,
            ahead_by=len(history.between(call, trunk.head, branch.head)),
            behind_by=len(history.between(call, branch.head, trunk.head)),
            idle_days=idle,
            open_pull_requests=[pull.key for pull in open_pulls(call, branch)],
        )
        for branch in call.find(Branch, repository=repository.name)
        if branch.id != trunk.id and (idle := (call.now - branch.updated_at).days) >= min_idle_days
    ]


@app.operation("GET /repositories/{repository}/reports/reviews")
def report_review_flow(call: Call, repository: Repository, since: Timestamp | None = None) -> ReviewFlow:
    """Report how long pull requests wait for a first review and for their merge, and how many await each reviewer."""
    pulls = [p for p in call.find(PullRequest, repository=repository.name) if not since or p.created_at >= since]
    to_merge = [(pull.merged_at - pull.created_at).total_seconds() for pull in pulls if pull.merged_at]
    to_review = []
    for pull in pulls:
        times = [r.created_at for r in call.find(Review, pull_request=pull.key) if r.created_by != pull.created_by]
        to_review += [(time - pull.created_at).total_seconds() for time in times[:1]]
    return ReviewFlow(
        merged=len(to_merge),
        median_hours_to_first_review=round(median(to_review) / 3600, 1) if to_review else None,
        median_hours_to_merge=round(median(to_merge) / 3600, 1) if to_merge else None,
        waiting_for=Counter(person for pull in pulls if pull.status == "open" for person in pull.requested_reviewers),
    )


@app.operation("GET /repositories/{repository}/reports/checks")
def report_check_health(call: Call, repository: Repository) -> list[CheckHealth]:
    """Report for each CI job how often it finished, failed, and passed on a retry, which marks a flaky one."""
    health: dict[str, CheckHealth] = {}
    for job in call.find(Job, repository=repository.name):
        if job.status in ("success", "failure"):
            row = health.setdefault(job.check, CheckHealth(check=job.check, finished=0, failed=0, passed_on_retry=0))
            row.finished += 1
            row.failed += job.status == "failure"
            row.passed_on_retry += job.status == "success" and job.attempt > 1
    return list(health.values())
