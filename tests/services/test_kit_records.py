"""Saving and deleting: transactions, references, versions, statuses, roles, batches and files."""

import base64

import pytest

from cle_services import Refused
from support.apps import DANA, NOW, YOU, assert_has, each, refused, rows


@pytest.fixture(autouse=True)
def bolt(api):
    api.create_bin(name="A/1")
    api.create_part(name="Bolt", bin="a/1", price="0.25")


def test_the_kit_records_who_and_when(api, admin):
    admin.acting_as(DANA).at("2026-03-03T12:00:00+02:00").update_part(part="p-1", name="Nut")
    stamps = {"created_by": YOU, "created_at": NOW, "updated_at": "2026-03-03T10:00:00Z"}
    assert_has(api.get_part(part="P-1"), id=1, version=2, name="Nut", **stamps)


def test_saving_what_is_there_makes_no_new_version(api):
    assert api.update_part(part="P-1", name="Bolt", price=0.25)["version"] == 1


def test_a_refusal_undoes_the_writes_before_it(api):
    with refused(409, "negative"):
        api.count_in(part="P-1", quantity=-1)
    assert_has(api.get_part(part="P-1"), stock="0", version=1)


def test_a_fault_changes_nothing_and_is_kept_from_the_caller(api, world):
    status, _, body = world.respond(
        "POST", "/depot/parts/P-1/break", {"Authorization": f"Bearer {world.agent_token}"}, b""
    )
    assert status == 500 and b"app_fault" in body and b"Traceback" not in body
    assert "get it again" in world.faults.pop()
    assert api.get_part(part="P-1")["name"] == "Bolt"


def test_numbers_have_no_gaps_and_ids_are_never_reused(api, admin):
    with refused(409, "calls[1]"):
        api.batch(
            calls=[
                {"operation": "create_part", "arguments": {"name": "Lost"}},
                {"operation": "create_bin", "arguments": {"name": "A/1"}},
            ]
        )
    assert_has(api.create_part(name="Nut"), code="P-2", id=2)
    admin.delete_part(part="P-2")
    assert_has(api.create_part(name="Washer"), code="P-3", id=3)


def test_a_reference_takes_the_spelling_of_its_target_and_protects_it(api):
    assert api.get_part(part="P-1")["bin"] == "A/1"
    with refused(422, "there is no bin B"):
        api.update_part(part="P-1", bin="B")
    with refused(409, "in use by part P-1"):
        api.delete_bin(bin="A/1")
    api.update_part(part="P-1", bin=None)
    api.delete_bin(bin="A/1")
    assert api.list_bins()["items"] == []


def test_a_cascading_reference_goes_with_its_target(api, admin, world):
    api.upload_manual(part="P-1", file={"filename": "a.txt", "text": "a"})
    admin.delete_part(part="P-1")
    assert rows(world, "SELECT count(*) FROM depot_manuals") == [(0,)]


def test_keys_and_unique_groups_are_unique(api):
    with refused(409, "Use bin A/1", code="already_exists"):
        api.create_bin(name="a/1")
    file = {"filename": "a.txt", "text": "a"}
    api.upload_manual(part="P-1", file=file)
    api.upload_manual(part=api.create_part(name="Nut")["code"], file=file)
    with refused(409, "part P-1, filename a.txt", code="already_exists"):
        api.upload_manual(part="P-1", file=file)


def test_a_missing_key_is_answered_with_those_that_exist(api):
    with refused(404, "Use one of: P-1."):
        api.get_part(part="P-9")


def test_a_hidden_record_looks_like_a_missing_one(api, admin):
    def refusal():
        with pytest.raises(Refused) as caught:
            api.delete_bin(bin="Vault")
        return str(caught.value)

    missing = refusal()
    admin.create_bin(name="Vault", secret=True)
    assert refusal() == missing
    assert admin.get_bin(bin="Vault")["secret"] is True


def test_a_stale_version_is_refused(api):
    api.update_part(part="P-1", name="Nut", expected_version=1)
    with refused(409, "at version 2, not 1", code="version_conflict"):
        api.count_in(part="P-1", quantity=1, expected_version=1)


def test_a_status_makes_only_its_declared_moves(api):
    with refused(409, "P-1 is new, so you cannot discount it. It must be stocked"):
        api.discount_part(part="P-1", factor=0.5)
    api.update_part(part="P-1", status="stocked")
    with refused(409, "From stocked it can become: scrapped"):
        api.update_part(part="P-1", status="new")
    assert api.scrap_part(part="P-1")["status"] == "scrapped"
    with refused(409, "already scrapped"):
        api.scrap_part(part="P-1")
    with refused(409, "scrapped is final"):
        api.update_part(part="P-1", status="stocked")


def test_an_idempotency_key_does_a_write_once(api):
    once = api.with_headers({"Idempotency-Key": "k"})
    with refused(409, "negative"):
        once.count_in(part="P-1", quantity=-1)
    assert once.count_in(part="P-1", quantity=5) == once.count_in(quantity=5, part="P-1")
    with refused(409, "a different call", code="idempotency_conflict"):
        once.count_in(part="P-1", quantity=6)
    assert api.get_part(part="P-1")["stock"] == "5"


def test_roles_bind_each_call_of_a_batch_too(api, admin):
    with refused(403, "it takes admin to delete part"):
        api.batch(calls=[{"operation": "delete_part", "arguments": {"part": "P-1"}}])
    admin.set_quirk("role", "viewer")
    with refused(403, "it takes member"):
        api.create_part(name="Nut")
    assert each(api.batch(calls=[{"operation": "depot.list_parts"}])["results"][0], "code") == ["P-1"]


def test_a_batch_is_logged_call_by_call_and_does_not_nest(api, world):
    api.batch(calls=[{"operation": "count_in", "arguments": {"part": "P-1", "quantity": 2}}])
    with refused(422, "other than batch"):
        api.batch(calls=[{"operation": "list_parts"}, {"operation": "batch"}])
    assert rows(world, "SELECT path, status FROM requests WHERE id > 2") == [
        ("/depot/parts/P-1/count", 200),
        ("/depot/batch", 200),
        ("/depot/batch", 422),
    ]


def test_binary_content_is_in_the_table_and_in_downloads_only(api, world):
    content = bytes(range(256))
    stored = api.upload_manual(part="P-1", file={"filename": "a.bin", "base64": base64.encodebytes(content).decode()})
    assert stored["size"] == 256 and "content" not in stored
    assert base64.b64decode(api.download_manual(manual=stored["id"])["base64"]) == content
    assert rows(world, "SELECT content FROM depot_manuals") == [(content,)]


@pytest.mark.parametrize(
    "file", [{}, {"text": "a", "base64": "YQ=="}, {"base64": "*"}, {"filename": "../a", "text": "a"}]
)
def test_a_file_needs_a_plain_name_and_one_readable_content(api, file):
    with refused(422, "file"):
        api.upload_manual(part="P-1", file={"filename": "a"} | file)
