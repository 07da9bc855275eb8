"""Figures about issues."""

from collections import Counter, defaultdict
from typing import Literal

from cle_services.apps.tracker.records import Issue, Milestone, Project, app
from cle_services.kit import Call, Shape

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


@app.operation("GET /reports/counts")
def count_issues(call: Call, by: Dimension = "status", project: Project | None = None) -> list[Group]:
    """Report how many issues there are, unfinished and overdue, for each value of a field, largest group first.

    By assignee, this is the team's workload. An issue counts once for each of its labels.
    """
    members: dict[str | None, list[Issue]] = defaultdict(list)
    for issue in call.find(Issue, project=project.key) if project else call.find(Issue):
        for value in (issue.labels or [None]) if by == "labels" else [getattr(issue, by)]:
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
    notes = defaultdict[str, list[str]](list)
    for issue in call.find(Issue, milestone=milestone.name, resolution="fixed"):
        notes[issue.type].append(f"{issue.key} {issue.title}")
    return notes
