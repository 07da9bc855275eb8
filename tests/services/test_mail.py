"""Every operation of mail, with its effect read back. Refusals and quirks are in test_mail_rules.py."""

import pytest

from support.apps import DANA, LEE, YOU, assert_has, each, refused

PRICES = {"filename": "prices.csv", "text": "box,0.42\n"}


@pytest.fixture
def dana(admin):
    return admin.acting_as(DANA)


@pytest.fixture
def lee(admin):
    return admin.acting_as(LEE)


@pytest.fixture
def question(api, dana):
    """The agent's copy of a message that Dana sent on Friday, with Lee in copy."""
    mail = {"to": [YOU], "cc": [LEE], "subject": "Boxes", "body": "How many?", "attachments": [PRICES]}
    dana.at("2026-02-27T09:00:00Z").send_message(**mail)
    return newest(api)


def newest(person):
    return person.list_messages()["items"][0]


def test_workflow_from_a_question_to_a_filed_answer(api, dana, lee, question):
    assert each(api.list_threads(unread=True), "subject", "participants") == [("Boxes", [DANA, LEE, YOU])]
    assert api.download_attachment(attachment=question["attachments"][0]["id"])["text"] == PRICES["text"]

    api.reply_to_message(message=question["id"], body="500.", reply_all=True)
    api.move_messages(messages=[question["id"]], folder="archive")

    for person in (dana, lee):
        assert_has(newest(person), subject="Re: Boxes", to=[DANA], cc=[LEE], in_reply_to=question["message_id"])
    assert each(api.read_thread(thread=question["thread"]), "body", "folder") == [
        ("How many?", "archive"),
        ("500.", "sent"),
    ]
    assert each(api.list_threads(), "message_count", "unread") == [(2, False)]


def test_each_recipient_gets_one_copy_and_only_the_sender_sees_bcc(api, dana, lee):
    sent = api.send_message(to=[DANA, "Dana@Company.example"], cc=[DANA], bcc=[LEE], subject="Hi", body="Hello.")
    assert_has(api.get_message(message=sent["id"]), folder="sent", to=[DANA], cc=[], bcc=[LEE])
    for person in (dana, lee):
        copies = each(person.list_messages(), "message_id", "folder", "read", "bcc")
        assert copies == [(sent["message_id"], "inbox", False, [])]


def test_a_plain_reply_goes_to_the_sender_alone(api, dana, lee, question):
    reply = api.reply_to_message(message=question["id"], body="500.")
    api.reply_to_message(message=reply["id"], body="Or 600.")
    assert each(dana.list_messages(sender=YOU), "subject", "body") == [("Re: Boxes", "Or 600."), ("Re: Boxes", "500.")]
    assert each(lee.list_messages(), "body") == ["How many?"]


def test_a_forward_starts_a_thread_and_carries_the_files(api, lee, question):
    api.forward_message(message=question["id"], to=[LEE], body="Yours?")
    copy = newest(lee)
    assert_has(copy, subject="Fwd: Boxes", forward_of=question["message_id"], thread="T-2")
    assert copy["body"].startswith("Yours?") and copy["body"].endswith("Subject: Boxes\n\nHow many?")
    assert lee.download_attachment(attachment=copy["attachments"][0]["id"])["text"] == PRICES["text"]
    assert api.forward_message(message=question["id"], to=[LEE], include_attachments=False)["attachments"] == []


def test_a_draft_is_built_up_and_sent(api, dana, question):
    draft = api.create_draft(subject="Order", replies_to=question["id"])["id"]
    api.update_draft(draft=draft, to=[DANA], body="Attached.")
    wrong = api.attach_to_draft(draft=draft, file={"filename": "old.csv", "text": "x"})["attachments"][0]
    api.attach_to_draft(draft=draft, file=PRICES)
    api.detach_from_draft(draft=draft, attachment=wrong["id"])
    assert each(api.get_draft(draft=draft)["attachments"], "filename") == ["prices.csv"]

    api.send_draft(draft=draft)
    assert_has(newest(dana), subject="Order", body="Attached.", thread=question["thread"])
    assert each(newest(dana)["attachments"], "filename", "size") == [("prices.csv", 9)]
    assert api.list_drafts()["items"] == []


def test_deleting_a_draft_deletes_its_files(api):
    draft = api.create_draft()["id"]
    file = api.attach_to_draft(draft=draft, file=PRICES)["attachments"][0]["id"]
    assert each(api.list_drafts(), "id") == [draft]
    api.delete_draft(draft=draft)
    assert api.list_drafts()["items"] == []
    with refused(404, "no attachment"):
        api.download_attachment(attachment=file)


def test_only_marking_changes_what_is_read_and_flagged(api, lee, question):
    assert api.get_message(message=question["id"])["read"] is False
    api.mark_messages(messages=[question["id"]], read=True, flagged=True)
    assert_has(newest(api), read=True, flagged=True)
    assert each(api.list_threads(), "unread") == [False]
    assert_has(newest(lee), read=False, flagged=False)


def test_folders_count_their_messages(api, question):
    api.create_folder(name="Suppliers")
    api.move_messages(messages=[question["id"]], folder="suppliers")
    assert api.list_folders()[-1] == {"name": "Suppliers", "messages": 1, "unread": 1}
    api.move_messages(messages=[question["id"]], folder="inbox")
    api.delete_folder(folder="Suppliers")
    counts = dict(each(api.list_folders(), "name", "messages"))
    assert counts == {"inbox": 1, "sent": 0, "archive": 0, "junk": 0, "trash": 0}


def test_labels_come_with_first_use_and_go_from_every_message(api, question):
    api.label_messages(messages=[question["id"]], add=["urgent", "buying", "later"])
    api.label_messages(messages=[question["id"]], remove=["LATER"])
    assert each(api.list_labels(), "name") == ["buying", "later", "urgent"]
    api.delete_label(label="urgent")
    assert each(api.list_messages(labels="buying"), "labels") == [["buying"]]


def test_emptying_the_trash_leaves_other_mailboxes_alone(api, lee, question):
    draft = api.create_draft(replies_to=question["id"])["id"]
    api.move_messages(messages=[question["id"]], folder="trash")
    assert api.empty_trash() == {"messages": [question["id"]]}
    assert api.list_messages()["items"] == api.list_threads()["items"] == []
    assert api.get_draft(draft=draft)["replies_to"] is None
    assert lee.download_attachment(attachment=newest(lee)["attachments"][0]["id"])["text"] == PRICES["text"]


def test_a_thread_awaits_a_reply_until_one_comes(api, dana, question):
    assert api.report_awaiting_reply() == dana.report_awaiting_reply(days=4) == []
    assert each(dana.report_awaiting_reply(days=3), "subject", "waiting_days") == [("Boxes", 3)]
    api.reply_to_message(message=question["id"], body="Which size?")
    assert dana.report_awaiting_reply() == []
    assert each(api.report_awaiting_reply(), "to") == [[DANA]]


def test_correspondents_are_counted_in_both_directions(api, question):
    api.reply_to_message(message=question["id"], body="500.", reply_all=True)
    assert each(api.report_correspondents(), "address", "sent_to", "received_from") == [(DANA, 1, 1), (LEE, 1, 0)]
    assert each(api.report_correspondents(containing="Lee"), "address") == [LEE]
