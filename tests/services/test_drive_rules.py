"""What the drive hides and refuses, and its quirks."""

import base64
import io
import zipfile
from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, YOU, each, refused

TEAM, PAY, FILE = 1, 2, 3
NOTE = {"filename": "pay.txt", "text": "secret"}
OUTSIDER = "kim@other.example"


@pytest.fixture
def dana(admin):
    """Dana's Team/Pay/pay.txt. You edit Team."""
    dana = admin.acting_as(DANA)
    dana.create_folder(name="Team")
    dana.create_folder(name="Pay", parent=TEAM)
    dana.upload_file(folder=PAY, file=NOTE)
    dana.share_item(item=TEAM, person=YOU, role="editor")
    return dana


def test_a_restricted_folder_leaks_nothing(dana, api):
    shortcut = dana.create_shortcut(item=FILE, folder=TEAM, name="link")["id"]
    dana.restrict_inheritance(item=PAY)
    for item in (FILE, shortcut):
        with refused(404, "no item 3"):
            api.download_file(item=item)
    api.copy_item(item=TEAM, name="Mine")
    assert each(api.list_folder(recursive=True), "path") == ["Mine", "Mine/link", "Team", "Team/link"]
    assert (api.search_content(q="secret")["items"], api.report_storage()["files"]) == ([], 0)
    with refused(403, "role editor on item 2"):
        api.trash_item(item=TEAM)


def test_the_highest_role_wins_and_shares_expire(dana, api, world):
    dana.share_item(item=FILE, person=YOU, role="viewer")
    assert api.explain_access(item=FILE)["role"] == "editor"
    with refused(409, "share of item 1"):
        dana.revoke_access(item=PAY, principal=YOU)
    dana.share_item(item=TEAM, person=YOU, role="editor", expires_at="2026-03-03T00:00:00Z")
    world.set_time(datetime(2026, 3, 3, tzinfo=UTC))
    assert each(api.list_folder(recursive=True), "path") == ["pay.txt"]
    with refused(403, "role editor"):
        api.rename_item(item=FILE, name="mine.txt")


def test_an_editor_cannot_become_or_act_as_a_manager(dana, api):
    mine = api.create_folder(name="Mine")["id"]
    for attempt in (
        lambda: api.share_item(item=FILE, person=YOU, role="manager"),
        lambda: api.share_item(item=FILE, person=OUTSIDER, role="viewer"),
        lambda: api.create_link(item=FILE, audience="anyone"),
        lambda: api.move_item(item=FILE, folder=mine),
        lambda: api.move_item(item=FILE, folder=api.create_folder(name="Sub", parent=TEAM)["id"]),
    ):
        with refused(403, "role manager"):
            attempt()


def test_the_tree_stays_a_tree(dana, api):
    with refused(409, "inside itself"):
        dana.move_item(item=TEAM, folder=PAY)
    with refused(409, "is a file"):
        api.create_folder(name="Sub", parent=FILE)
    api.trash_item(item=FILE)
    api.upload_file(folder=PAY, file=NOTE | {"filename": "PAY.txt"})
    with refused(409, "already exists"):
        api.restore_item(item=FILE)
    assert api.restore_item(item=FILE, name="old.txt")["trashed"] is False


def test_locks_and_approvals_freeze_a_file(dana, api):
    dana.check_out_file(item=FILE)
    with refused(409, f"checked out by {DANA}"):
        api.trash_item(item=PAY)
    dana.check_in_file(item=FILE)
    with refused(409, f"{LEE} cannot see"):
        api.request_approval(item=FILE, approvers=[LEE])
    dana.share_item(item=FILE, whole_company=True, role="viewer")
    dana.request_approval(item=FILE, approvers=[LEE, YOU], in_order=True)
    with refused(403, f"waits for {LEE}"):
        api.decide_approval(approval=1, approve=True)
    with refused(409, "awaits approval"):
        api.upload_revision(item=FILE, file=NOTE)
    for person in (LEE, YOU):
        dana.acting_as(person).decide_approval(approval=1, approve=True)
    assert api.get_item(item=FILE)["item"]["approval"] == "approved"
    assert api.upload_revision(item=FILE, file=NOTE)["approval"] is None


def test_retention_cannot_be_dodged(dana, world):
    dana.retain_item(item=PAY, until="2026-03-31")
    for attempt in (
        lambda: dana.trash_item(item=TEAM),
        lambda: dana.move_item(item=FILE, folder=TEAM),
        lambda: dana.prune_revisions(item=FILE, keep=1),
        lambda: dana.retain_item(item=PAY, until="2026-03-01"),
    ):
        with refused(409, "retained until 2026-03-31"):
            attempt()
    world.set_time(datetime(2026, 4, 1, tzinfo=UTC))
    assert dana.at("2026-04-01T00:00:00Z").trash_item(item=TEAM)["trashed"] is True


def test_links_check_their_holder(dana, api):
    token = dana.create_link(item=FILE, password="tulip")["token"]
    with refused(403, "password"):
        api.open_link(token=token)
    with refused(403, "company only"):
        dana.acting_as(OUTSIDER).open_link(token=token, password="tulip")
    dana.revoke_link(link=1)
    with refused(404, "revoked"):
        api.open_link(token=token, password="tulip")


def test_bad_archives(dana, api):
    with refused(422, "cannot be unzipped"):
        api.extract_archive(item=FILE)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("../up.txt", "x")
    item = api.upload_file(file={"filename": "a.zip", "base64": base64.b64encode(buffer.getvalue()).decode()})["id"]
    with refused(422, "no valid name"):
        api.extract_archive(item=item)


def test_quirks(dana, api, admin):
    for name, value in {"auto_rename": True, "checkout_required": True, "outside_days": 30}.items():
        admin.set_quirk(name, value)
    mine = api.upload_file(folder=PAY, file=NOTE)
    assert mine["name"] == "pay (1).txt"
    with refused(409, "check_out_file", code="policy"):
        api.upload_revision(item=FILE, file=NOTE)
    with refused(422, "30 days", code="policy"):
        api.share_item(item=mine["id"], person=OUTSIDER, role="viewer")
    api.share_item(item=mine["id"], person=OUTSIDER, role="viewer", expires_at="2026-04-01T09:00:00Z")
    assert each(api.report_external_sharing(), "outsiders") == [[OUTSIDER]]
