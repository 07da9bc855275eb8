"""Figures about issues."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.tracker.records import Comment, Issue, Milestone, Project, app
from cle_services.kit import Call, Shape, group_by

Dimension = Literal["status", "resolution", "type", "priority", "assignee", "component", "milestone", "labels"]


class Group(Shape):
    value: str | None
    issues: int
    unfinished: int
    overdue: int


class MilestoneProgress(Shape):
    milestone: Milestone
    by_status: dict[str, int]
    percent_closed: int
    days_left: int | None


class StaleIssue(Shape):
    key: str
    title: str
    assignee: str | None
    idle_days: int


class Week(Shape):
    monday: date
    opened: int
    closed: int


@app.operation("GET /reports/counts")
def count_issues(call: Call, by: Dimension = "status", project: Project | None = None) -> list[Group]:
    """Report how many issues there are, unfinished and overdue, for each value of a field, largest group first.

    By assignee, this is the team's workload. An issue counts once for each of its labels.
    """
    members: dict[str | None, list[Issue]] = defaultdict(list)
    for issue in _issues_of(call, project):
        values: Sequence[str | None] = issue.labels if by == "labels" else [getattr(issue, by)]
        for value in values or [None]:
            members[value].append(issue)
    groups = []
    for value, issues in members.items():
        unfinished = [issue for issue in issues if issue.status != "closed"]
        overdue = [issue for issue in unfinished if issue.due_date and issue.due_date < call.now.date()]
        groups.append(Group(value=value, issues=len(issues), unfinished=len(unfinished), overdue=len(overdue)))
    return sorted(groups, key=lambda group: -group.issues)


@app.operation("GET /milestones/{milestone}")
def milestone_progress(call: Call, milestone: Milestone) -> MilestoneProgress:
    """Report how far a milestone has come, and the days until it is due."""
    by_status = Counter[str](issue.status for issue in call.find(Issue, milestone=milestone.name))
    return MilestoneProgress(
        milestone=milestone,
        by_status=by_status,
        percent_closed=100 * by_status["closed"] // max(by_status.total(), 1),
        days_left=(milestone.due_date - call.now.date()).days if milestone.due_date else None,
    )


@app.operation("GET /milestones/{milestone}/release-notes")
def release_notes(call: Call, milestone: Milestone) -> dict[str, list[str]]:
    """Report the key and title of each issue that was fixed in a milestone, by type of issue."""
    fixed = group_by(call.find(Issue, milestone=milestone.name, resolution="fixed"), lambda issue: issue.type)
    return {kind: [f"{issue.key} {issue.title}" for issue in issues] for kind, issues in fixed.items()}


@app.operation("GET /reports/stale")
def report_stale_issues(
    call: Call, idle_days: Annotated[int, Field(ge=1, le=3650)] = 14, project: Project | None = None
) -> list[StaleIssue]:
    """Report the unfinished issues that nobody has changed or commented on for some days, longest idle first."""
    stale = []
    for issue in _issues_of(call, project):
        last_sign_of_life = max(record.updated_at for record in [issue, *call.find(Comment, issue=issue.key)])
        idle = (call.now - last_sign_of_life).days
        if issue.status != "closed" and idle >= idle_days:
            stale.append(StaleIssue(key=issue.key, title=issue.title, assignee=issue.assignee, idle_days=idle))
    return sorted(stale, key=lambda issue: -issue.idle_days)


@app.operation("GET /reports/throughput")
def report_throughput(
    call: Call, weeks: Annotated[int, Field(ge=1, le=104)] = 8, project: Project | None = None
) -> list[Week]:
    """Report how many issues were opened and closed in each of the last weeks, ending with this one."""
    issues = _issues_of(call, project)
    opened = Counter(_monday(issue.created_at.date()) for issue in issues)
    closed = Counter(_monday(issue.closed_at.date()) for issue in issues if issue.closed_at)
    mondays = [_monday(call.now.date()) - timedelta(weeks=ago) for ago in reversed(range(weeks))]
    return [Week(monday=monday, opened=opened[monday], closed=closed[monday]) for monday in mondays]


def _issues_of(call: Call, project: Project | None) -> list[Issue]:
    return call.find(Issue, project=project.key) if project else call.find(Issue)


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())
