"""What the chat hides and refuses, and its quirks."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, YOU, each, refused

OPS = {"channel": "ops"}


@pytest.fixture
def dana(admin):
    dana = admin.acting_as(DANA)
    dana.create_channel(name="ops", members=[YOU, LEE])
    dana.post_message(text="Hello", **OPS)
    return dana


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Thanks, @Lee.", [LEE]),
        ("@lee's idea", [LEE]),
        (f"cc @{DANA}", [DANA]),
        ("@channel", [DANA, LEE]),
        ("> @channel, said Dana\nAgreed, @lee", [LEE]),
        (f"Write to {LEE} or run `ping @lee`", []),
    ],
)
def test_who_is_mentioned(dana, api, text, people):
    assert api.post_message(text=text, **OPS)["mentions"] == people


def test_a_private_channel_leaks_nothing(dana, api, admin):
    admin.set_quirk("role", "admin")
    dana.create_channel(name="pay", private=True)
    dana.upload_file(channel="pay", text="A raise for @you", file={"filename": "pay.csv", "text": "1"})
    for attempt in (
        lambda: api.join_channel(channel="pay"),
        lambda: api.get_message(message=2),
        lambda: api.download_file(file=1),
    ):
        with refused(404, "There is no"):
            attempt()
    for page in (
        api.search_messages(q="raise"),
        api.list_notifications(),
        api.list_files(),
        api.list_channels(kind="private"),
    ):
        assert page["items"] == []
    dana.invite_to_channel(channel="pay", people=[YOU])
    with refused(403, "public channels"):
        api.forward_message(message=2, to="ops")


def test_who_may_write(dana, api):
    dana.restrict_posting(**OPS)
    api.reply_in_thread(message=1, text="Hi")
    with refused(403, "post outside a thread"):
        api.reply_in_thread(message=1, text="Hi", also_in_channel=True)
    api.leave_channel(**OPS)
    with refused(403, "join_channel"):
        api.react_to_message(message=1, emoji="wave")
    dana.archive_channel(**OPS)
    with refused(409, "archived"):
        api.join_channel(**OPS)


def test_other_peoples_messages_and_legal_holds(dana, api, admin):
    with refused(403, "Only its author"):
        api.update_message(message=1, text="Bye")
    with refused(403, "another person's message"):
        api.delete_message(message=1)
    admin.set_retention(days=1, legal_hold=True, **OPS)
    with refused(409, "legal hold"):
        dana.delete_message(message=1)
    with refused(409, "legal hold"):
        admin.purge_expired_messages(**OPS)


def test_a_channel_keeps_a_manager_and_a_conversation_its_people(dana, api):
    with refused(409, "last manager"):
        dana.leave_channel(**OPS)
    api.send_direct_message(to=[DANA], text="Hi")
    with refused(409, "keeps its people"):
        api.invite_to_channel(channel="dm-1", people=[LEE])


def test_muting_stops_broadcasts_but_not_your_name(dana, api):
    api.set_channel_preferences(notify="muted", **OPS)
    for text in ("@channel", "@you"):
        dana.post_message(text=text, **OPS)
    assert each(api.list_notifications(), "preview") == ["@you"]


def test_votes_are_checked(dana, api):
    dana.start_poll(question="When?", options=["Tue", "Thu"], **OPS)
    with refused(422, "one of: Tue, Thu"):
        api.vote_in_poll(poll=1, options=["Tue", "Thu"])
    dana.close_poll(poll=1)
    with refused(409, "closed"):
        api.vote_in_poll(poll=1, options=["Tue"])


def test_quirks(dana, api, admin, world):
    for name, value in {"truncate_at": 12, "no_broadcast": True, "edit_window": 15}.items():
        admin.set_quirk(name, value)
    assert api.post_message(text="The build is green", **OPS)["text"] == "The build is"
    with refused(403, "@channel", code="policy"):
        api.update_message(message=2, text="@channel")
    world.set_time(datetime(2026, 3, 2, 9, 16, tzinfo=UTC))
    with refused(409, "15 minutes", code="policy"):
        api.delete_message(message=2)
