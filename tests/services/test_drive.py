"""Every operation of the drive, with its effect read back. Refusals and quirks are in test_drive_rules.py."""

import pytest

from support.apps import DANA, LEE, YOU, assert_has, each

FINANCE, YEAR, BUDGET = 1, 2, 3
AUDITOR = "auditor@audit.example"


def csv(text):
    return {"filename": "budget.csv", "text": text}


def paths(api):
    return each(api.list_folder(recursive=True), "path")


def role(api, person, item=BUDGET):
    return api.explain_access(item=item, person=person)["role"]


@pytest.fixture
def dana(admin):
    return admin.acting_as(DANA)


@pytest.fixture(autouse=True)
def finance(api):
    """Your Finance/2026/budget.csv, of 9 bytes. Dana edits Finance."""
    api.create_folder(name="Finance")
    api.create_folder(name="2026", parent=FINANCE)
    api.upload_file(folder=YEAR, file=csv("sales,40\n"))
    api.share_item(item=FINANCE, person=DANA, role="editor")


def test_workflow_from_a_draft_to_an_approved_record_for_the_auditor(api, admin, dana):
    item = api.resolve_path(path="finance/2026/BUDGET.csv")["id"]
    api.check_out_file(item=item)
    assert each(api.list_items(checked_out_by=YOU), "id") == [item]
    api.upload_revision(item=item, file=csv("sales,45\n"))
    api.check_in_file(item=item)
    assert api.compare_revisions(item=item, old=1)["diff"].endswith("-sales,40\n+sales,45")
    api.request_approval(item=item, approvers=[DANA])
    assert each(api.list_approvals(waiting_for=DANA), "revision") == [2]
    dana.decide_approval(approval=1, approve=True)
    api.retain_item(item=item, until="2033-12-31")
    assert_has(api.get_item(item=item)["item"], approval="approved", retain_until="2033-12-31", checked_out_by=None)

    token = api.create_link(item=item, audience="anyone", password="tulip")["token"]
    assert admin.acting_as(AUDITOR).open_link(token=token, password="tulip")["text"] == "sales,45\n"
    assert each(api.report_external_sharing(), "path", "public_links") == [("Finance/2026/budget.csv", [1])]
    api.revoke_link(link=1)
    assert each(api.list_links(), "status", "opened") == [("revoked", 1)]
    assert each(api.list_activities(item=item, created_by=AUDITOR), "action") == ["opened_link"]


def test_organising(api):
    api.rename_item(item=BUDGET, name="plan.csv")
    api.copy_item(item=YEAR, folder=FINANCE, name="2027")
    api.move_item(item=BUDGET, folder=FINANCE)
    shortcut = api.create_shortcut(item=BUDGET)["id"]
    assert paths(api) == [
        "Finance",
        "Finance/2026",
        "Finance/2027",
        "Finance/2027/plan.csv",
        "Finance/plan.csv",
        "plan.csv",
    ]
    assert_has(api.download_file(item=shortcut), filename="plan.csv", text="sales,40\n")
    assert each(api.find_duplicate_files(), "paths") == [{"3": "Finance/plan.csv", "5": "Finance/2027/plan.csv"}]


def test_describing_and_finding(api):
    api.update_item(item=BUDGET, properties={"cost centre": "K-12"})
    api.tag_item(item=BUDGET, add=["Final", "draft"], remove=["Draft"])
    api.star_item(item=BUDGET)
    assert each(api.list_items(q="k-12"), "tags") == [["final"]]
    assert each(api.search_content(q="SALES", folder=FINANCE), "path", "excerpt") == [
        ("Finance/2026/budget.csv", "sales,40")
    ]
    assert each(api.list_stars(), "item") == [BUDGET]


def test_revisions_and_the_space_that_they_take(api):
    api.upload_revision(item=BUDGET, file=csv("oops"))
    api.revert_file(item=BUDGET, revision=1)
    assert (api.download_file(item=BUDGET)["text"], api.download_file(item=BUDGET, revision=2)["text"]) == (
        "sales,40\n",
        "oops",
    )
    assert_has(api.report_storage(), current_bytes=9, old_revision_bytes=13, bytes_by_owner={YOU: 22})
    assert api.prune_revisions(item=BUDGET, keep=1) == [1, 2]
    assert each(api.list_revisions(item=BUDGET), "number") == [3]


def test_restoring_brings_back_only_what_went_together(api):
    api.trash_item(item=BUDGET)
    api.trash_item(item=FINANCE)
    assert paths(api) == []
    api.restore_item(item=FINANCE)
    assert paths(api) == ["Finance", "Finance/2026"]
    assert api.purge_item(item=BUDGET) == {"items": 1}
    assert api.list_items(trashed=True)["items"] == []


def test_emptying_the_trash_spares_what_is_held(api, admin):
    api.trash_item(item=FINANCE)
    admin.place_legal_hold(item=BUDGET, matter="Tax enquiry")
    assert api.empty_trash() == {"items": 0}
    admin.release_legal_hold(hold=1)
    assert each(api.list_holds(), "status") == ["released"]
    assert (api.empty_trash(), api.list_items()["items"]) == ({"items": 3}, [])


def test_access_through_a_group_follows_its_members(api, admin):
    admin.create_group(name="audit", members=[LEE])
    api.share_item(item=YEAR, group="audit", role="viewer")
    admin.update_group(group="audit", members=[AUDITOR])
    assert each(api.list_groups(members=AUDITOR), "name") == ["audit"]
    assert (role(api, LEE), role(api, AUDITOR), role(api, AUDITOR, FINANCE)) == (None, "viewer", None)
    assert each(api.report_external_sharing(), "outsiders") == [[AUDITOR]]
    admin.delete_group(group="audit")
    assert api.list_grants(item=YEAR)["items"] == []


def test_breaking_inheritance(api):
    api.restrict_inheritance(item=YEAR, keep_access=True)
    assert role(api, DANA) == "editor"
    api.revoke_access(item=YEAR, principal=DANA)
    assert (role(api, DANA), role(api, DANA, FINANCE)) == (None, "editor")


def test_a_request_and_a_new_owner(api, admin):
    admin.acting_as(LEE).request_access(item_id=BUDGET, role="editor")
    api.decide_access_request(access_request=1, grant=True, role="commenter")
    assert (each(api.list_access_requests(), "status"), role(api, LEE)) == (["granted"], "commenter")
    api.transfer_ownership(item=FINANCE, owner=LEE)
    assert (set(each(api.list_items(), "owner")), role(api, YOU)) == ({LEE}, "editor")


def test_comments(api, dana):
    dana.create_comment(item=BUDGET, body="Why 40?")
    api.create_comment(item=BUDGET, body="Last yaer.", reply_to=1)
    api.update_comment(comment=2, body="Last year.")
    api.resolve_comment(comment=2)
    assert each(api.list_comments(item=BUDGET), "body", "resolved") == [("Why 40?", True), ("Last year.", False)]
    api.delete_comment(comment=1)
    assert api.list_comments(item=BUDGET)["items"] == []


def test_cancelling_an_approval_frees_the_file(api):
    api.request_approval(item=BUDGET, approvers=[DANA])
    api.cancel_approval(approval=1)
    assert api.upload_revision(item=BUDGET, file=csv("new"))["revision"] == 2


def test_a_folder_survives_zipping(api):
    archive = api.export_folder(item=FINANCE)
    stored = api.upload_file(file={"filename": "Backup.zip", "base64": archive["base64"]})
    api.extract_archive(item=stored["id"])
    assert api.download_file(item=api.resolve_path(path="Backup/2026/budget.csv")["id"])["text"] == "sales,40\n"
