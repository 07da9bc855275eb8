"""What mail refuses, and its quirks."""

import pytest

from support.apps import DANA, LEE, YOU, each, refused

CLIENT = "kim@client.example"


@pytest.fixture
def received(api, admin):
    admin.acting_as(DANA).send_message(to=[YOU], subject="Hi", body="Hello.")
    return api.list_messages()["items"][0]["id"]


def send(api, *to, subject="Hi", **more):
    return api.send_message(to=to, subject=subject, body="Hello.", **more)


def test_another_persons_mail_is_out_of_sight(api, admin):
    private = send(admin.acting_as(DANA), LEE, attachments=[{"filename": "pay.txt", "text": "secret"}])
    assert api.list_messages(q="Hello")["items"] == api.list_threads()["items"] == api.report_correspondents() == []
    with refused(404, "no message"):
        api.get_message(message=private["id"])
    with refused(404, "no message"):
        api.move_messages(messages=[private["id"]], folder="trash")
    with refused(404, "no thread"):
        api.read_thread(thread=private["thread"])
    with refused(404, "no attachment"):
        api.download_attachment(attachment=private["attachments"][0]["id"])
    with refused(422, "no message"):
        api.create_draft(replies_to=private["id"])


def test_a_draft_with_no_recipient_stays_a_draft(api):
    draft = api.create_draft(subject="Soon")["id"]
    with refused(422, "no recipient"):
        api.send_draft(draft=draft)
    assert each(api.list_drafts(), "id") == [draft]


def test_a_file_is_detached_only_from_its_own_draft(api):
    file = api.attach_to_draft(draft=api.create_draft()["id"], file={"filename": "a", "text": "a"})["attachments"][0]
    with refused(404, "has no attachment"):
        api.detach_from_draft(draft=api.create_draft()["id"], attachment=file["id"])


def test_folders_have_rules(api, received):
    with refused(409, "built-in name"):
        api.create_folder(name="Inbox")
    with refused(422, "There is no folder Old"):
        api.move_messages(messages=[received], folder="Old")
    with refused(422, "only your own messages"):
        api.move_messages(messages=[received], folder="sent")
    api.create_folder(name="Old")
    api.move_messages(messages=[received], folder="Old")
    with refused(409, "not empty"):
        api.delete_folder(folder="Old")


def test_marking_needs_a_mark(api, received):
    with refused(422, "nothing to mark"):
        api.mark_messages(messages=[received])


def test_quirk_subject_tag_binds_every_way_of_sending(api, admin, received):
    admin.set_quirk("subject_tag", "[IBX]")
    for attempt in (
        lambda: send(api, DANA),
        lambda: api.reply_to_message(message=received, body="Yes."),
        lambda: api.forward_message(message=received, to=[DANA]),
        lambda: api.send_draft(draft=api.create_draft(to=[DANA])["id"]),
    ):
        with refused(422, "[IBX]", code="policy"):
            attempt()
    send(api, DANA, subject="About [IBX]")
    assert each(admin.acting_as(DANA).list_messages(folder="inbox"), "subject") == ["About [IBX]"]


def test_quirk_external_cc(api, admin):
    admin.set_quirk("external_cc", LEE)
    assert send(api, DANA)["cc"] == []
    with refused(422, f"copied to {LEE}", code="policy"):
        send(api, DANA, bcc=[CLIENT])
    assert send(api, CLIENT, cc=[LEE])["folder"] == "sent"


def test_quirk_max_recipients(api, admin):
    admin.set_quirk("max_recipients", 2)
    assert send(api, DANA, LEE, cc=[LEE])["to"] == [DANA, LEE]
    with refused(422, "more than 2 recipients", code="policy"):
        send(api, DANA, LEE, bcc=[CLIENT])


def test_quirk_attachment_limit(api, admin):
    admin.set_quirk("attachment_limit", 4)
    file = {"filename": "a.txt", "text": "éé"}
    assert each(send(api, DANA, attachments=[file])["attachments"], "size") == [4]
    with refused(422, "exceed 4 bytes", code="policy"):
        send(api, DANA, attachments=[file, file])


def test_quirk_bounces(api, admin):
    admin.set_quirk("bounces", {CLIENT: "Kim has left."})
    send(api, CLIENT, DANA)
    notices = each(api.list_messages(folder="inbox", q='"Kim has left"'), "sender", "subject")
    assert notices == [("postmaster@client.example", "Undeliverable: Hi")]
    assert [len(admin.acting_as(person).list_messages()["items"]) for person in (CLIENT, DANA)] == [0, 1]


def test_quirk_auto_replies(api, admin):
    admin.set_quirk("auto_replies", {DANA: "Away; ask Lee."})
    thread = send(api, DANA)["thread"]
    assert each(api.read_thread(thread=thread), "sender", "body") == [(YOU, "Hello."), (DANA, "Away; ask Lee.")]
    assert each(admin.acting_as(DANA).list_messages(), "body") == ["Hello."]
