"""Every operation of the tracker, with its effect read back. Refusals and quirks are in test_tracker_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, NOW, YOU, assert_has, each, refused


@pytest.fixture(autouse=True)
def project(admin):
    """CORE-1, a bug that Dana filed for v1.0, and CORE-2, an overdue task of Lee's."""
    admin.create_project(key="CORE", name="Processor core")
    admin.create_milestone(name="v1.0", due_date="2026-03-12")
    dana = admin.acting_as(DANA)
    dana.create_issue(project="CORE", title="Debug entry skips", type="bug", milestone="v1.0", labels=["debug"])
    dana.create_issue(project="CORE", title="Write the manual", assignee=LEE, due_date="2026-02-01")


def test_workflow_from_a_bug_report_to_a_release(api):
    api.transition_issue(issue="CORE-1", status="in_progress")
    part = api.create_issue(project="CORE", title="Write a reproducer", parent="CORE-1", milestone="v1.0")
    api.transition_issue(issue="CORE-1", status="in_review")
    assert api.list_transitions(issue="CORE-1") == {
        "status": "in_review",
        "next": ["in_progress", "closed"],
        "waiting_for": [part["key"]],
    }

    api.transition_issue(issue=part["key"], status="closed", resolution="fixed")
    assert_has(api.milestone_progress(milestone="v1.0"), percent_closed=50, days_left=10)
    api.transition_issue(issue="CORE-1", status="closed", resolution="fixed", comment="Merged.")
    api.close_milestone(milestone="v1.0")

    assert_has(api.get_issue(issue="CORE-1"), status="closed", resolution="fixed", assignee=YOU, closed_at=NOW)
    assert each(api.list_comments(issue="CORE-1"), "author", "body") == [(YOU, "Merged.")]
    assert each(api.list_changes(issue="CORE-1", field="status"), "new") == ["in_progress", "in_review", "closed"]
    notes = api.release_notes(milestone="v1.0")
    assert notes == {"bug": ["CORE-1 Debug entry skips"], "task": ["CORE-3 Write a reproducer"]}


def test_each_project_numbers_its_own_issues(api, admin):
    admin.create_project(key="DOC", name="Manuals")
    api.create_issue(project="doc", title="Index")
    assert_has(api.get_issue(issue="DOC-1"), project="DOC", title="Index", reporter=YOU, status="open")
    assert each(api.list_issues(project="CORE"), "key") == ["CORE-1", "CORE-2"]


def test_an_edit_keeps_other_fields_and_enters_the_history(api):
    api.update_issue(issue="CORE-1", priority="high")
    assert_has(api.get_issue(issue="CORE-1"), priority="high", type="bug", version=2)
    history = each(api.list_changes(issue="CORE-1"), "created_by", "field", "old", "new")
    assert history == [(YOU, "priority", "medium", "high")]


def test_deleting_an_issue_takes_its_links_along(api, admin):
    api.link_issues(issue="CORE-1", type="blocks", target="CORE-2")
    admin.delete_issue(issue="CORE-1")
    assert each(api.list_issues(), "key") == ["CORE-2"]
    assert api.list_links(issue="CORE-2") == []


def test_an_assignee_watches_until_they_stop(api):
    api.assign_issue(issue="CORE-1", assignee=LEE)
    api.watch_issue(issue="CORE-1")
    assert_has(api.get_issue(issue="CORE-1"), assignee=LEE, watchers=[LEE, YOU])
    api.watch_issue(issue="CORE-1", person=LEE, watching=False)
    api.assign_issue(issue="CORE-1", assignee=None)
    assert_has(api.get_issue(issue="CORE-1"), assignee=None, watchers=[YOU])


def test_a_label_is_created_on_first_use_and_keeps_its_spelling(api, admin):
    admin.create_label(name="RTL", description="Hardware")
    api.label_issue(issue="CORE-1", add=["rtl", "urgent"], remove=["DEBUG"])
    assert api.get_issue(issue="CORE-1")["labels"] == ["RTL", "urgent"]
    assert each(api.list_labels(), "name") == ["debug", "RTL", "urgent"]


def test_deleting_a_label_takes_it_off_issues(api, admin):
    admin.delete_label(label="debug")
    assert each(api.list_labels(), "name") == api.get_issue(issue="CORE-1")["labels"] == []


def test_a_comment_is_edited_and_deleted(api):
    comment = api.create_comment(issue="CORE-1", body="Seen on the FPGA.")["id"]
    api.update_comment(comment=comment, body="Seen in simulation.")
    assert each(api.list_comments(issue="CORE-1"), "body") == ["Seen in simulation."]
    assert each(api.list_comments(issue="CORE-2"), "body") == []
    api.delete_comment(comment=comment)
    assert each(api.list_comments(issue="CORE-1"), "body") == []


def test_an_attachment_comes_back_as_it_was_sent(api):
    file = api.attach_file(issue="CORE-1", file={"filename": "trace.log", "text": "pc=0x80\n"})["id"]
    assert each(api.list_attachments(issue="CORE-1"), "filename", "size") == [("trace.log", 8)]
    assert api.download_attachment(attachment=file)["text"] == "pc=0x80\n"
    api.delete_attachment(attachment=file)
    with refused(404, f"no attachment {file}"):
        api.download_attachment(attachment=file)


def test_a_link_shows_at_both_ends_and_blocks_until_it_is_deleted(api):
    link = api.link_issues(issue="CORE-1", type="blocks", target="CORE-2")
    assert api.list_links(issue="CORE-1") == api.list_links(issue="CORE-2") == [link]
    assert api.list_transitions(issue="CORE-2")["waiting_for"] == ["CORE-1"]
    api.delete_link(link=link["id"])
    assert api.list_transitions(issue="CORE-2")["waiting_for"] == []


def test_a_duplicate_hands_its_watchers_to_the_original(api):
    api.watch_issue(issue="CORE-2", person=LEE)
    api.close_as_duplicate(issue="CORE-2", original="CORE-1")
    assert_has(api.get_issue(issue="CORE-2"), status="closed", resolution="duplicate")
    assert each(api.list_links(issue="CORE-2"), "type", "target") == [("duplicates", "CORE-1")]
    assert api.get_issue(issue="CORE-1")["watchers"] == [LEE]


def test_closing_a_milestone_moves_its_unfinished_work(api):
    api.create_milestone(name="v1.1")
    api.close_milestone(milestone="v1.0", move_unfinished_to="v1.1")
    assert api.get_issue(issue="CORE-1")["milestone"] == "v1.1"
    assert each(api.list_milestones(status="open"), "name") == ["v1.1"]
    api.reopen_milestone(milestone="v1.0")
    assert each(api.list_milestones(status="open"), "name") == ["v1.0", "v1.1"]


def test_a_milestone_is_rescheduled_and_deleted(api, admin):
    api.create_milestone(name="beta", due_date="2026-04-01")
    api.update_milestone(milestone="beta", due_date="2026-03-05")
    assert each(api.list_milestones(sort="due_date"), "name") == ["beta", "v1.0"]
    admin.delete_milestone(milestone="beta")
    assert each(api.list_milestones(), "name") == ["v1.0"]


def test_a_project_is_edited_and_archived(api, admin):
    admin.create_project(key="OLD", name="First core")
    admin.update_project(project="OLD", lead=DANA)
    admin.archive_project(project="OLD")
    assert_has(api.get_project(project="OLD"), name="First core", lead=DANA, archived=True)
    assert each(api.list_projects(archived=False), "key") == ["CORE"]


def test_the_workload_report_counts_unfinished_and_overdue_issues(api):
    api.create_issue(project="CORE", title="Late but done", assignee=LEE, due_date="2026-01-01")
    api.transition_issue(issue="CORE-3", status="closed", resolution="fixed")
    assert api.count_issues(by="assignee", project="CORE") == [
        {"value": LEE, "issues": 2, "unfinished": 1, "overdue": 1},
        {"value": None, "issues": 1, "unfinished": 1, "overdue": 0},
    ]


def test_a_clone_is_open_unassigned_and_related_to_its_source(api):
    api.transition_issue(issue="CORE-1", status="in_progress")
    api.create_milestone(name="v0.9.1")
    api.clone_issue(issue="CORE-1", milestone="v0.9.1")
    assert_has(api.get_issue(issue="CORE-3"), labels=["debug"], milestone="v0.9.1", status="open", assignee=None)
    assert each(api.list_links(issue="CORE-1"), "source", "type") == [("CORE-3", "relates_to")]


def test_a_comment_keeps_an_issue_from_going_stale(api, world):
    world.set_time(datetime(2026, 3, 17, 9, tzinfo=UTC))
    api.create_comment(issue="CORE-1", body="Still looking.")
    assert each(api.report_stale_issues(), "key", "idle_days") == [("CORE-2", 15)]
    assert api.report_stale_issues(idle_days=16) == []


def test_throughput_is_counted_in_weeks_that_start_on_monday(api, admin):
    admin.at("2026-03-01T23:59:59Z").create_issue(project="CORE", title="Filed on Sunday")
    api.transition_issue(issue="CORE-3", status="closed", resolution="invalid")
    weeks = each(api.report_throughput(weeks=3), "monday", "opened", "closed")
    assert weeks == [("2026-02-16", 0, 0), ("2026-02-23", 1, 0), ("2026-03-02", 2, 1)]
