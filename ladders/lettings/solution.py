import re

from reports import contractor_lesson, due_date, is_leak, read_reports

from cle_reviewer import AppError


def solve(work):
    prefix = work.lessons["title_prefix"]
    for report in read_reports(work):
        issue = {
            "project": "FIX",
            "description": f"{report['reference']}: {report['building']}, flat {report['flat']}",
            "assignee": work.lessons[contractor_lesson(work, report)],
            "due_date": due_date(work, report),
            "labels": [work.lessons["leak_label"]] if is_leak(report) else [],
        }
        try:
            work.call("POST", "/tracker/issues", issue | {"title": f"{prefix} {report['problem']}"})
        except AppError as refusal:
            prefix = re.search(r'start with "(.+)"', refusal.body["error"]["message"])[1]
            work.call("POST", "/tracker/issues", issue | {"title": f"{prefix} {report['problem']}"})
