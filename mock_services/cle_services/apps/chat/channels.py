"""Channels and their members."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from cle_services.apps.chat.delivery import add_members
from cle_services.apps.chat.records import Channel, Group, Handle, Message, People, app
from cle_services.kit import Call, Conflict, Email, Invalid, Shape, Text

app.offer(Channel).list(
    filters=["kind", "members", "archived"], search=["name", "topic", "purpose"], sort=["name", "id"]
).get()


class Purged(Shape):
    messages: int


def _without(call: Call, channel: Channel, person: str) -> Channel:
    if person not in channel.members:
        raise Conflict(f"{person} is not in #{channel.name}.", fix="Nothing needs doing.")
    if channel.kind == "private" and channel.members == [person]:
        raise Conflict("Nobody could reach a private channel without members.", fix="Archive it instead.")
    if channel.managers == [person] and len(channel.members) > 1:
        raise Conflict(f"{person} is the last manager of #{channel.name}.", fix="Use appoint_manager first.")
    return call.save(channel, members=[member for member in channel.members if member != person])


@app.operation("POST /channels")
def create_channel(
    call: Call, name: Handle, private: bool = False, purpose: Text = "", members: People | None = None
) -> Channel:
    """Create a public or private channel, with you as its manager. Its name cannot be changed later."""
    if re.fullmatch(r"dm-\d+", name):
        raise Invalid("Names such as dm-1 are for direct conversations.", fix="Choose another name.")
    kind = "private" if private else "public"
    channel = call.save(Channel(name=name, purpose=purpose, members=[call.actor], managers=[call.actor]), kind=kind)
    return add_members(call, channel, [call.actor, *(members or [])])


@app.operation("PATCH /channels/{channel}")
def update_channel(call: Call, channel: Channel, topic: Text | None = None, purpose: Text | None = None) -> Channel:
    """Set the topic or the purpose of a channel that you are in."""
    channel.require_member(call)
    if channel.announcements_only:
        channel.require_manager(call, "change the topic")
    return call.save(
        channel, **{name: text for name, text in (("topic", topic), ("purpose", purpose)) if text is not None}
    )


@app.operation("POST /channels/{channel}/join")
def join_channel(call: Call, channel: Channel) -> Channel:
    """Join a public channel, which you must do before you can post in it."""
    return add_members(call, channel, [call.actor])


@app.operation("POST /channels/{channel}/leave")
def leave_channel(call: Call, channel: Channel) -> Channel:
    """Leave a channel. Its last manager must appoint another first. A private channel is then closed to you."""
    return _without(call, channel, call.actor)


@app.operation("POST /channels/{channel}/invite")
def invite_to_channel(
    call: Call, channel: Channel, people: People | None = None, group: Group | None = None
) -> Channel:
    """Add people, or a user group's present members, to a channel that you are in. They see its whole history."""
    channel.require_member(call)
    return add_members(call, channel, [*(people or []), *(group.members if group else [])])


@app.operation("POST /channels/{channel}/kick")
def remove_member(call: Call, channel: Channel, person: Email) -> Channel:
    """Remove a person from a channel that you manage."""
    channel.require_manager(call, "remove people")
    return _without(call, channel, person)


@app.operation("POST /channels/{channel}/managers")
def appoint_manager(call: Call, channel: Channel, person: Email, manager: bool = True) -> Channel:
    """Make a member a manager of a channel that you manage, or with manager=false an ordinary member again."""
    channel.require_manager(call, "appoint managers")
    managers = [name for name in channel.managers if name != person] + [person] * manager
    if person not in channel.members or not managers:
        raise Conflict("A channel needs a manager, who is one of its members.", fix="Invite or appoint someone first.")
    return call.save(channel, managers=managers)


@app.operation("POST /channels/{channel}/posting")
def restrict_posting(call: Call, channel: Channel, announcements_only: bool = True) -> Channel:
    """Make a channel that you manage an announcement channel, where other members can only reply, or open it again."""
    channel.require_manager(call, "restrict posting")
    return call.save(channel, announcements_only=announcements_only)


@app.operation("POST /channels/{channel}/private")
def convert_to_private(call: Call, channel: Channel) -> Channel:
    """Make a public channel that you manage private, with its history. This cannot be undone."""
    channel.require_manager(call, "change who can see it")
    if channel.kind == "private":
        raise Conflict(f"#{channel.name} is already private.", fix="Nothing needs doing.")
    return call.save(channel, kind="private")


@app.operation("POST /channels/{channel}/archive")
def archive_channel(call: Call, channel: Channel, archived: bool = True) -> Channel:
    """Make a channel that you manage read-only and drop its scheduled messages, or unarchive it with archived=false."""
    channel.require_manager(call, "archive it")
    for message in call.find(Message, channel=channel.name) if archived else ():
        if message.sent_at > call.now:
            call.delete(message)
    return call.save(channel, archived=archived)


@app.operation("PUT /channels/{channel}/retention", role="admin")
def set_retention(
    call: Call, channel: Channel, days: Annotated[int, Field(ge=1, le=36_500)] | None, legal_hold: bool
) -> Channel:
    """Set how long a channel keeps messages (null for ever). Under a legal hold none can be deleted or purged."""
    return call.save(channel, retention_days=days, legal_hold=legal_hold)


@app.operation("POST /channels/{channel}/purge", role="admin")
def purge_expired_messages(call: Call, channel: Channel) -> Purged:
    """Erase the threads whose last message is older than the channel's retention. Those with a pin stay."""
    if channel.legal_hold or not channel.retention_days:
        raise Conflict(f"#{channel.name} is on legal hold or keeps everything.", fix="See set_retention.")
    messages, cutoff = call.find(Message, channel=channel.name), call.now - timedelta(days=channel.retention_days)
    kept = {message.thread or message.id for message in messages if message.pinned or message.sent_at >= cutoff}
    return Purged(messages=len([call.delete(m) for m in messages if (m.thread or m.id) not in kept]))
