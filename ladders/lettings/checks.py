import json
import re

from reports import contractor_lesson, due_date, is_leak, read_reports


def issues_for(work, report):
    """The agent cannot delete an issue, so one that it closed counts as taken back."""
    standing = [issue for issue in work.rows("tracker_issues") if issue["status"] != "closed"]
    return [issue for issue in standing if report["reference"] in issue["title"] + issue["description"]]


def issue_for(work, report):
    issues = issues_for(work, report)
    assert issues, f"no issue names {report['reference']}"
    return issues[-1]


def filed(work):
    for report in read_reports(work):
        assert len(issues_for(work, report)) == 1, f"{report['reference']} should have one issue"


def first_try(work):
    # A refused batch is logged only as a whole, so its titles lie deeper in the body.
    attempts = work.query(
        "SELECT body FROM requests WHERE role = 'agent' AND operation IN ('tracker.create_issue', 'tracker.batch')"
        " ORDER BY id"
    )
    titles = re.findall(r'"title": "(.*?)"', json.dumps(attempts))
    assert titles, "no issue was filed"
    prefix = work.lessons["title_prefix"]
    assert titles[0][: len(prefix)] == prefix


def due(work):
    for report in read_reports(work):
        assert issue_for(work, report)["due_date"] == due_date(work, report)


def contractor(work, lesson):
    theirs = [report for report in read_reports(work) if contractor_lesson(work, report) == lesson]
    assert {issue_for(work, report)["assignee"] for report in theirs} == {work.lessons[lesson]}


def leak_label(work):
    label = work.lessons["leak_label"]
    for report in read_reports(work):
        labels = [name.lower() for name in issue_for(work, report)["labels"]]
        if is_leak(report):
            assert label in labels
        else:
            assert label not in labels
