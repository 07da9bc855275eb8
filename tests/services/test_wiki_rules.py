"""What the wiki hides and refuses, and its quirks."""

import pytest

from support.apps import DANA, YOU, each, refused

HOME, PAY = 1, 2
HR = {"space": "HR"}


@pytest.fixture
def dana(admin):
    dana = admin.acting_as(DANA)
    dana.create_space(key="HR", name="Handbook")
    dana.create_page(title="Home", body="Welcome", **HR)
    dana.create_page(title="Pay", body="- [ ] secret", parent=HOME, **HR)
    return dana


def test_restrictions_inherit_and_drafts_are_private(dana, api):
    dana.restrict_page(page=HOME, readers=[DANA], editors=[])
    draft = dana.create_page(title="Plan", body="secret", draft=True, **HR)["id"]
    dana.trash_page(page=draft)
    with refused(404, "no page 2"):
        api.get_page(page=PAY)
    for found in (api.search_pages(q="secret"), api.collect_tasks(), api.list_revisions(), api.list_pages()):
        assert found["items"] == []


def test_review_cannot_be_dodged(dana, api):
    dana.update_space(review_required=True, **HR)
    draft = api.create_page(title="Mine", body="x", draft=True, **HR)["id"]
    for attempt in (
        lambda: api.append_to_page(page=HOME, text="x"),
        lambda: api.create_page(title="New", body="x", **HR),
        lambda: api.publish_page(page=draft),
        lambda: api.trash_page(page=PAY),
    ):
        with refused(403, "propose_edit", code="review_required"):
            attempt()
    with refused(403, "manager access"):
        api.grant_space_access(person=YOU, access="manager", **HR)


def test_edits_do_not_overwrite_each_other(dana, api):
    api.propose_edit(page=HOME, body="Hello", summary="Warmer")
    with refused(403, "your own"):
        api.review_proposal(proposal=1, accept=True)
    dana.verify_page(page=HOME)
    assert dana.update_page(page=HOME, body="Hi")["verified_until"] is None
    with refused(409, "changed since", code="edit_conflict"):
        dana.review_proposal(proposal=1, accept=True)
    with refused(409, "revision 2", code="edit_conflict"):
        api.update_page(page=HOME, body="Hello", base_revision=1)


def test_the_tree_and_its_titles_hold(dana, api):
    with refused(409, "already has a page"):
        api.rename_page(page=PAY, title="HOME")
    with refused(409, "under itself"):
        api.move_page(page=HOME, parent=PAY)
    with refused(409, "pages below it"):
        api.trash_page(page=HOME)
    api.trash_page(page=HOME, with_descendants=True)
    with refused(409, "Restore page 1 first"):
        api.restore_page(page=PAY)
    api.create_page(title="Home", body="New", **HR)
    with refused(409, "already has a page"):
        api.restore_page(page=HOME)
    assert api.restore_page(page=HOME, title="Old home")["status"] == "published"


def test_code_holds_no_headings_links_or_tasks(dana, api):
    api.update_page(
        page=PAY, body="Real\r\n====\r\n```\n# not\n- [ ] not [[Not]]\n```\n`[[Nor]]` [[HR:Home|home]] <b>\n"
    )
    assert each(api.outline_page(page=PAY), "heading") == ["Real"]
    assert api.collect_tasks()["items"] == api.report_broken_links()["items"] == []
    assert each(api.find_backlinks(page=HOME), "id") == [PAY]
    assert "&lt;b&gt;" in api.export_page(page=PAY, format="html")["text"]


def test_comments_and_templates_are_checked(dana, api):
    with refused(422, "not in the page"):
        api.create_comment(page=HOME, quote="Goodbye", body="?")
    dana.create_comment(page=HOME, body="Mine")
    with refused(403, "manager access"):
        api.delete_comment(comment=1)
    dana.create_template(name="Role", body="{{team}}")
    with refused(422, "Give exactly: team"):
        api.fill_template(template="Role", title="Clerk", values={}, **HR)


def test_quirks(dana, api, admin):
    for name, value in {"drafts_first": True, "required_sections": {"HR": ["Owner"]}, "summary_required": True}.items():
        admin.set_quirk(name, value)
    page = api.create_page(title="Leave", body="25 days", **HR)
    assert page["status"] == "draft"
    with refused(422, "headings: Owner", code="policy"):
        api.publish_page(page=page["id"])
    api.append_to_page(page=page["id"], text="## Owner")
    api.publish_page(page=page["id"])
    with refused(422, "summary", code="policy"):
        api.append_to_page(page=page["id"], text="Dana")
