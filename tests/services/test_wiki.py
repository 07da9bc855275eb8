"""Every operation of the wiki, with its effect read back. Refusals and quirks are in test_wiki_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, NOW, YOU, assert_has, each

HOME, RELEASE = 1, 2
ENG = {"space": "ENG"}
STEPS = "## Before\n\n- Test\n\n### Data\n\nBack up.\n\n## After\n\n- Tell support\n"


def body(api, page=RELEASE, **more):
    return api.get_page(page=page, **more)["body"]


def tree(api, space="ENG"):
    return ["-" * depth + title for depth, title in each(api.show_page_tree(space=space), "depth", "title")]


@pytest.fixture
def dana(admin):
    return admin.acting_as(DANA)


@pytest.fixture(autouse=True)
def pages(api):
    """Your space ENG, with Home, which links to its child Release."""
    api.create_space(key="ENG", name="Engineering")
    api.create_page(title="Home", body="See [[Release]].\n", **ENG)
    api.create_page(title="Release", body=STEPS, parent=HOME, **ENG)


def test_workflow_from_minutes_to_a_reviewed_and_verified_page(api, dana):
    api.create_template(name="Minutes", body="On {{today}}.\n\n- [ ] {{action}} due 2026-03-06\n", labels=["Minutes"])
    values = {"action": f"Add [[Rollback]] @{DANA}"}
    minutes = api.fill_template(template="Minutes", title="Planning", values=values, parent=HOME, **ENG)["id"]
    assert each(api.collect_tasks(assignee=DANA, due_before="2026-03-07"), "page", "line") == [(minutes, 3)]
    assert each(api.report_broken_links(), "title", "link") == [("Planning", "Rollback")]

    api.update_space(review_required=True, **ENG)
    draft = dana.create_page(title="Rollback", body="Redeploy.\n", draft=True, **ENG)["id"]
    api.publish_page(page=draft)
    dana.propose_edit(page=RELEASE, body=f"{STEPS}- Keep [[Rollback]] at hand\n", summary="Link it")
    assert each(api.list_proposals(status="open"), "diff")[0].endswith("+- Keep [[Rollback]] at hand")
    api.review_proposal(proposal=1, accept=True)
    api.verify_page(page=RELEASE, days=30)
    api.complete_task(page=minutes, line=3)

    assert each(api.find_backlinks(page=draft), "title") == ["Release", "Planning"]
    assert_has(api.get_page(page=RELEASE)["page"], revision=2, verified_until="2026-04-01")
    assert body(api, minutes) == f"On 2026-03-02.\n\n- [x] Add [[Rollback]] @{DANA} due 2026-03-06\n"
    assert api.report_broken_links()["items"] == api.collect_tasks()["items"] == []


def test_editing_by_section(api):
    assert each(api.outline_page(page=RELEASE), "heading", "level") == [("Before", 2), ("Data", 3), ("After", 2)]
    assert api.read_section(page=RELEASE, heading="before")["text"] == "- Test\n\n### Data\n\nBack up."
    api.replace_section(page=RELEASE, heading="Before", text="- Lint")
    api.append_to_page(page=RELEASE, heading="Before", text="- Tag")
    api.append_to_page(page=RELEASE, text="Done.")
    api.replace_text(page=RELEASE, old="support", new="sales")
    assert body(api) == "## Before\n\n- Lint\n- Tag\n\n## After\n\n- Tell sales\n\nDone.\n"


def test_history_and_watching(api, dana):
    api.watch_page(page=HOME, with_descendants=True)
    dana.create_page(title="Other", body="x", **ENG)
    dana.update_page(page=RELEASE, body=STEPS.replace("Test", "Hope"), summary="Faster", base_revision=1)
    assert each(api.list_recent_changes(since=NOW, watched_only=True), "title", "summary") == [("Release", "Faster")]
    change = api.compare_revisions(page=RELEASE, old=1)
    assert ("-- Test\n+- Hope" in change["diff"], change["authors"]) == (True, [DANA])
    api.revert_page(page=RELEASE, revision=1)
    assert (body(api), "Hope" in body(api, revision=2)) == (STEPS, True)
    assert each(api.list_revisions(page=RELEASE), "number", "created_by") == [(3, YOU), (2, DANA), (1, YOU)]


def test_links_survive_a_rename_and_a_merge(api):
    api.rename_page(page=RELEASE, title="Shipping")
    assert api.find_page_by_title(title="release", **ENG)["id"] == RELEASE
    guide = api.create_page(title="Guide", body="Intro", **ENG)["id"]
    assert each(api.report_orphan_pages(**ENG), "title") == ["Guide"]
    api.merge_pages(page=RELEASE, into=guide)
    assert (body(api, guide), tree(api)) == (f"Intro\n\n## Shipping\n\n{STEPS}", ["Home", "Guide"])
    assert each(api.find_backlinks(page=guide), "title") == ["Home"]


def test_copying_ordering_and_moving(api):
    copy = api.copy_page(page=RELEASE, title="Hotfix")["id"]
    api.move_page(page=copy, parent=HOME, position=1)
    api.create_space(key="OPS", name="Operations")
    api.move_page(page=HOME, space="OPS")
    assert (tree(api), tree(api, "OPS")) == ([], ["Home", "-Hotfix", "-Release"])
    assert_has(api.get_page(page=copy), ancestors=["Home"], body=STEPS)


def test_archive_trash_and_back(api):
    api.archive_page(page=HOME)
    assert (tree(api), each(api.list_pages(), "status")) == ([], ["archived", "archived"])
    api.restore_page(page=HOME)
    assert each(api.report_broken_links(), "problem") == ["archived"]
    api.trash_page(page=HOME, with_descendants=True)
    assert api.purge_page(page=HOME) == {"pages": 2}
    assert api.list_pages()["items"] == api.list_revisions()["items"] == []


def test_searching_labels_and_export(api):
    assert each(api.search_pages(q="release"), "title") == ["Release", "Home"]
    assert each(api.search_pages(q='"back up"'), "excerpt") == ["Back up."]
    api.label_page(page=RELEASE, add=["How to", "old"])
    api.label_page(page=RELEASE, remove=["OLD"])
    assert api.count_labels() == {"how-to": 1}
    assert (
        "<h1>Release</h1>\n<h2>Before</h2>" in api.export_page(page=HOME, format="html", with_descendants=True)["text"]
    )
    api.archive_space(**ENG)
    assert (api.search_pages(q="release")["items"], each(api.list_spaces(archived=True), "key")) == ([], ["ENG"])


def test_access(api):
    api.restrict_page(page=HOME, readers=[DANA], editors=[YOU])
    assert api.check_page_access(page=RELEASE, person=LEE) == {
        "can_read": False,
        "can_edit": False,
        "restricted_by": [HOME],
    }
    assert [api.check_page_access(page=page, person=DANA)["can_edit"] for page in (HOME, RELEASE)] == [False, True]
    api.grant_space_access(person=LEE, access="manager", **ENG)
    assert api.get_space(**ENG)["members"] == {YOU: "manager", LEE: "manager"}


def test_stale_pages(api, world):
    api.verify_page(page=HOME, days=365)
    api.assign_page_owner(page=RELEASE, owner=DANA)
    world.set_time(datetime(2026, 9, 2, 9, tzinfo=UTC))
    assert each(api.report_stale_pages(), "title", "owner", "days_since_edit") == [("Release", DANA, 184)]


def test_comments(api, dana):
    dana.create_comment(page=RELEASE, quote="Back up.", body="Where to?")
    api.resolve_comment(comment=1)
    assert each(api.list_comments(page=RELEASE, has_quote=True), "resolved") == [True]
    api.reply_to_comment(comment=1, body="Tpae")
    api.update_comment(comment=2, body="Tape")
    assert each(api.list_comments(page=RELEASE), "body", "resolved") == [("Where to?", False), ("Tape", False)]
    api.delete_comment(comment=1)
    assert api.list_comments(page=RELEASE)["items"] == []


def test_an_attachment_is_replaced_by_name(api):
    for text in ("old", "new"):
        api.attach_file(page=HOME, file={"filename": "plan.txt", "text": text})
    assert api.download_attachment(attachment=1)["text"] == "new"
    api.delete_attachment(attachment=1)
    assert api.list_attachments(page=HOME)["items"] == []


def test_templates_change_and_proposals_are_withdrawn(api):
    for name in ("A", "B"):
        api.create_template(name=name, body="")
    api.update_template(template="A", body="{{title}} {{ goal }}")
    api.delete_template(template="B")
    assert each(api.list_templates(), "name", "variables") == [("A", ["goal"])]
    api.propose_edit(page=HOME, body="Hi", summary="Shorter")
    api.withdraw_proposal(proposal=1)
    assert each(api.list_proposals(), "status") == ["withdrawn"]
