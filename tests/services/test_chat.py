"""Every operation of the chat, with its effect read back. Refusals and quirks are in test_chat_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, NOW, YOU, assert_has, each

OPS = {"channel": "ops"}


def texts(api, channel="ops"):
    return each(api.read_channel(channel=channel), "text")


@pytest.fixture
def dana(admin):
    return admin.acting_as(DANA)


@pytest.fixture(autouse=True)
def ops(api, dana):
    """Your channel, with Dana and Lee in it, and Dana's question of an hour ago as message 1."""
    api.create_channel(name="ops", members=[DANA, LEE])
    dana.at("2026-03-02T08:00:00Z").post_message(text="Is checkout down, @you?", **OPS)


def test_workflow_from_a_question_to_a_closed_incident(api, admin, dana):
    assert each(api.list_notifications(seen=False), "message", "reason") == [(1, "mention")]
    assert each(api.find_unanswered_questions(**OPS), "id") == [1]
    api.react_to_message(message=1, emoji="eyes")
    api.reply_in_thread(message=1, text="Yes. Follow it in #outage.")
    api.create_group(handle="on-call", members=[LEE])
    api.create_channel(name="outage")
    api.invite_to_channel(channel="outage", group="on-call", people=[DANA])
    api.forward_message(message=1, to="outage", comment="@on-call please look")
    admin.acting_as(LEE).reply_in_thread(message=3, text="Fixed.")
    api.pin_message(message=4)
    api.archive_channel(channel="outage")

    assert each(api.read_thread(message=2), "author", "reactions") == [(DANA, {"eyes": [YOU]}), (YOU, {})]
    assert each(api.search_messages(pinned=True), "channel", "text") == [("outage", "Fixed.")]
    assert api.export_transcript(channel="outage")["text"].splitlines() == [
        f"2026-03-02 09:00 {YOU}: @on-call please look",
        f"> {DANA}: Is checkout down, @you?",
        f"    2026-03-02 09:00 {LEE}: Fixed.",
    ]
    assert each(api.list_channels(archived=True), "members") == [[DANA, LEE, YOU]]
    assert_has(api.report_channel_activity(**OPS), messages=1, replies=1, median_minutes_to_first_reply=60)
    assert api.find_unanswered_questions(**OPS)["items"] == []


def test_running_a_channel(api, dana):
    api.update_channel(topic="Pager: Lee", **OPS)
    api.remove_member(person=LEE, **OPS)
    api.restrict_posting(**OPS)
    api.appoint_manager(person=DANA, **OPS)
    api.leave_channel(**OPS)
    assert_has(api.get_channel(**OPS), topic="Pager: Lee", members=[DANA], managers=[DANA], announcements_only=True)
    api.join_channel(**OPS)
    dana.convert_to_private(**OPS)
    assert_has(api.get_channel(**OPS), kind="private", members=[DANA, YOU])


def test_the_same_people_share_one_conversation(api, dana):
    api.send_direct_message(to=[DANA], text="Lunch?")
    dana.send_direct_message(to=[YOU], text="Yes.")
    dana.send_direct_message(to=[YOU, LEE], text="Noon.")
    assert (texts(api, "dm-1"), texts(api, "dm-2")) == (["Yes.", "Lunch?"], ["Noon."])


def test_an_edit_keeps_history_and_a_deletion_keeps_replies(api, admin):
    api.post_message(text="Ask Le", **OPS)
    api.update_message(message=2, text="Ask @lee")
    assert_has(api.get_message(message=2), mentions=[LEE], edited_at=NOW)
    assert each(api.list_revisions(message=2), "text") == ["Ask Le"]
    assert each(admin.acting_as(LEE).list_notifications(), "preview") == ["Ask @lee"]
    api.reply_in_thread(message=1, text="No.")
    api.delete_message(message=1)
    api.delete_message(message=2)
    assert each(api.read_channel(**OPS), "id", "text", "reply_count") == [(1, "", 1)]


def test_scheduled_messages_appear_with_the_clock(api, dana, world):
    for text in ("@dana one", "two"):
        api.schedule_message(text=text, send_at="2026-03-03T09:00:00Z", **OPS)
    api.reschedule_message(message=3)
    assert each(api.list_scheduled_messages(), "id") == [2]
    assert (texts(dana)[0], dana.list_notifications()["items"]) == ("two", [])
    world.set_time(datetime(2026, 3, 3, 9, tzinfo=UTC))
    assert (texts(dana)[0], each(dana.list_notifications(), "message")) == ("@dana one", [2])


def test_unread_counts(api, dana):
    dana.post_message(text="Anyone?", **OPS)
    assert each(api.summarize_unread(), "unread", "mentions", "first_unread") == [(2, 1, 1)]
    api.mark_channel_read(**OPS)
    assert (api.summarize_unread(), each(api.list_notifications(), "seen")) == ([], [True])
    api.mark_unread_from(message=2)
    assert each(api.summarize_unread(), "unread", "first_unread") == [(1, 2)]
    api.set_channel_preferences(notify="muted", **OPS)
    assert api.summarize_unread() == []


def test_keywords_following_and_snoozing(api, dana):
    api.set_keywords(keywords=["Invoice"])
    api.follow_thread(message=1, following=False)
    api.snooze_notifications(until="2026-03-02T12:00:00Z")
    dana.reply_in_thread(message=1, text="Never mind.")
    dana.post_message(text="Invoices are late.", **OPS)
    assert each(api.list_notifications(), "message", "reason", "silent") == [
        (3, "keyword", True),
        (1, "mention", False),
    ]


def test_a_status_runs_out(api, world):
    api.update_profile(job_title="Engineer")
    assert each(api.list_profiles(q="engineer"), "person") == [YOU]
    api.set_status(text="On call", until="2026-03-03T00:00:00Z")
    assert api.get_presence(profile=YOU) == {"status": "On call", "snoozing": False}
    world.set_time(datetime(2026, 3, 3, tzinfo=UTC))
    assert api.get_presence(profile=YOU)["status"] == ""


def test_groups_and_bookmarks(api):
    for name in ("old", "new"):
        api.create_group(handle=name)
        api.create_bookmark(title=name, url=f"https://wiki.company.example/{name}", **OPS)
    api.update_group(group="new", members=[LEE])
    api.delete_group(group="old")
    api.delete_bookmark(bookmark=1)
    assert each(api.list_groups(), "handle", "members") == [("new", [LEE])]
    assert each(api.list_bookmarks(**OPS), "title") == ["new"]


def test_saved_items(api):
    api.save_for_later(message=1, remind_at="2026-03-02T10:00:00Z")
    assert each(api.list_saved_items(remind_before="2026-03-03T00:00:00Z"), "message") == [1]
    api.complete_saved_item(saved_item=1)
    assert each(api.list_saved_items(), "done", "remind_at") == [(True, None)]
    api.delete_saved_item(saved_item=1)
    assert api.list_saved_items()["items"] == []


def test_acknowledgements(api, dana):
    api.post_message(text="New rota.", ask_acknowledgement=True, **OPS)
    dana.acknowledge_message(message=2)
    assert_has(api.get_message(message=2), awaiting=[LEE], acknowledged_by=[DANA])


def test_a_file_in_a_thread(api):
    message = api.upload_file(file={"filename": "trace.log", "text": "timeout"}, thread=1, **OPS)
    assert each(api.list_files(q="trace"), "message") == each(api.read_thread(message=1), "id")[1:]
    assert api.download_file(file=message["file"])["text"] == "timeout"


def test_an_anonymous_poll(api, dana):
    api.start_poll(question="When?", options=["Tue", "Thu"], anonymous=True, **OPS)
    for voter, option in ((api, "Tue"), (api, "Thu"), (dana, "Thu")):
        voter.vote_in_poll(poll=1, options=[option])
    api.close_poll(poll=1)
    assert each(api.list_polls(), "status", "counts", "voters") == [("closed", {"Tue": 0, "Thu": 2}, {})]
    assert each(api.read_thread(message=2), "text")[1] == "Result: Thu 2, Tue 0"


def test_old_threads_are_purged_unless_pinned(api, admin, world):
    api.reply_in_thread(message=1, text="No.")
    api.pin_message(message=api.post_message(text="Rules", **OPS)["id"])
    admin.set_retention(days=30, legal_hold=False, **OPS)
    assert api.report_idle_channels() == []
    world.set_time(datetime(2026, 5, 1, tzinfo=UTC))
    assert api.report_idle_channels() == [{"channel": "ops", "members": 3, "last_activity": NOW}]
    assert admin.purge_expired_messages(**OPS) == {"messages": 2}
    assert texts(api) == ["Rules"]
