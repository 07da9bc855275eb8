"""What the tracker refuses, and its quirks. Where a refusal has a cure, the test shows that the cure works."""

import pytest

from support.apps import DANA, LEE, assert_has, each, refused


@pytest.fixture(autouse=True)
def issues(admin):
    admin.create_project(key="CORE", name="Processor core")
    for title in ("One", "Two", "Three"):
        admin.create_issue(project="CORE", title=title)


def close(api, issue, resolution="fixed", **more):
    return api.transition_issue(issue=issue, status="closed", resolution=resolution, **more)


def test_review_cannot_come_before_work(api):
    with refused(409, "it can move to: in_progress, closed"):
        api.transition_issue(issue="CORE-1", status="in_review")


@pytest.mark.parametrize(("status", "resolution"), [("closed", None), ("in_progress", "fixed")])
def test_exactly_the_closed_issues_have_a_resolution(api, status, resolution):
    with refused(422, "A closed issue has a resolution"):
        api.transition_issue(issue="CORE-1", status=status, resolution=resolution)


def test_reopening_clears_the_resolution(api):
    close(api, "CORE-1")
    assert_has(api.transition_issue(issue="CORE-1", status="open"), resolution=None, closed_at=None)


def test_a_fix_waits_for_blockers_and_parts(api):
    api.link_issues(issue="CORE-2", type="blocks", target="CORE-1")
    api.update_issue(issue="CORE-3", parent="CORE-1")
    with refused(409, "waiting for CORE-2, CORE-3"):
        close(api, "CORE-1")
    close(api, "CORE-2")
    close(api, "CORE-3", "wont_fix")
    assert close(api, "CORE-1")["status"] == "closed"
    with refused(409, "cannot have unfinished parts"):
        api.transition_issue(issue="CORE-3", status="open")


def test_a_duplicate_needs_its_link(api):
    with refused(409, "Use close_as_duplicate"):
        close(api, "CORE-1", "duplicate")


@pytest.mark.parametrize("kind", ["blocks", "duplicates"])
def test_links_form_no_circle(api, kind):
    api.link_issues(issue="CORE-1", type=kind, target="CORE-2")
    api.link_issues(issue="CORE-2", type=kind, target="CORE-3")
    with refused(409, "cannot form a circle"):
        api.link_issues(issue="CORE-3", type=kind, target="CORE-1")


def test_a_relation_joins_two_issues_once(api):
    api.link_issues(issue="CORE-1", type="relates_to", target="CORE-2")
    with refused(409, "already related"):
        api.link_issues(issue="CORE-2", type="relates_to", target="CORE-1")
    with refused(422, "linked to itself"):
        api.link_issues(issue="CORE-1", type="relates_to", target="CORE-1")


def test_parents_form_no_circle(api):
    api.update_issue(issue="CORE-2", parent="CORE-1")
    with refused(409, "part of itself"):
        api.update_issue(issue="CORE-1", parent="CORE-2")


def test_a_closed_milestone_holds_no_unfinished_issue(api):
    api.create_milestone(name="v1")
    api.update_issue(issue="CORE-1", milestone="v1")
    with refused(409, "unfinished issues: CORE-1"):
        api.close_milestone(milestone="v1")
    with refused(422, "Name another milestone"):
        api.close_milestone(milestone="v1", move_unfinished_to="v1")
    close(api, "CORE-1")
    api.close_milestone(milestone="v1")
    with refused(409, "v1 is closed"):
        api.update_issue(issue="CORE-2", milestone="v1")
    with refused(409, "already closed"):
        api.close_milestone(milestone="v1")


def test_an_archived_project_is_finished_and_read_only(api, admin):
    with refused(409, "unfinished issues: CORE-1, CORE-2, CORE-3"):
        admin.archive_project(project="CORE")
    for key in each(api.list_issues(), "key"):
        close(api, key)
    admin.archive_project(project="CORE")
    with refused(409, "archived and read-only"):
        api.create_comment(issue="CORE-1", body="One more thing.")
    with refused(409, "archived and read-only"):
        admin.delete_issue(issue="CORE-1")
    admin.archive_project(project="CORE", archived=False)
    assert api.create_issue(project="CORE", title="Four")["key"] == "CORE-4"


def test_only_an_admin_changes_what_another_person_wrote(api, admin):
    comment = admin.acting_as(DANA).create_comment(issue="CORE-1", body="Mine.")["id"]
    file = admin.acting_as(DANA).attach_file(issue="CORE-1", file={"filename": "a.txt", "text": "a"})["id"]
    with refused(403, "another person's comment"):
        api.update_comment(comment=comment, body="Yours.")
    with refused(403, "another person's attachment"):
        api.delete_attachment(attachment=file)
    admin.set_quirk("role", "admin")
    assert_has(api.update_comment(comment=comment, body="Edited."), author=DANA, body="Edited.")


def test_quirk_workflow(api, admin):
    admin.set_quirk("workflow", {"open": ["in_review"]})
    with refused(409, "it can move to: in_review"):
        close(api, "CORE-1")
    api.transition_issue(issue="CORE-1", status="in_review")
    assert close(api, "CORE-1")["status"] == "closed"


def test_quirk_closing_comment(api, admin):
    admin.set_quirk("closing_comment", True)
    with refused(422, "needs a comment", code="policy"):
        api.close_as_duplicate(issue="CORE-1", original="CORE-2")
    assert api.list_links(issue="CORE-1") == []
    assert close(api, "CORE-1", comment="Done.")["status"] == "closed"


def test_quirk_fixed_labels(api, admin):
    admin.create_label(name="rtl")
    admin.set_quirk("fixed_labels", True)
    with refused(422, "Use existing labels: rtl", code="policy"):
        api.label_issue(issue="CORE-1", add=["verilog"])
    assert api.label_issue(issue="CORE-1", add=["rtl"])["labels"] == ["rtl"]


def test_quirk_default_assignee(api, admin):
    admin.set_quirk("default_assignee", DANA)
    assert api.create_issue(project="CORE", title="Nobody's")["assignee"] == DANA
    assert api.create_issue(project="CORE", title="Lee's", assignee=LEE)["assignee"] == LEE


def test_quirk_wip_limit(api, admin):
    admin.set_quirk("wip_limit", 1)
    api.transition_issue(issue="CORE-1", status="in_progress")
    with refused(409, "limit of 1", code="policy"):
        api.transition_issue(issue="CORE-2", status="in_progress")
    api.transition_issue(issue="CORE-1", status="in_review")
    assert api.transition_issue(issue="CORE-2", status="in_progress")["status"] == "in_progress"
