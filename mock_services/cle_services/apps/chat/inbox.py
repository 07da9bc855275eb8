"""What each person has read, is told of, and keeps for later."""

from typing import Literal

from cle_services.apps.chat.records import (
    Channel,
    Message,
    Notification,
    OnMessage,
    Preference,
    app,
    preference_of,
    sent_in,
)
from cle_services.kit import Call, Owned, Shape, Text, Timestamp


@app.resource("saved_items", unique=["message"])
class SavedItem(OnMessage, Owned):
    """A message that you have saved for later, perhaps with a time to be reminded."""

    note: Text = ""
    remind_at: Timestamp | None = None
    done: bool = False


class Unread(Shape):
    channel: str
    starred: bool
    unread: int
    mentions: int
    first_unread: int


app.offer(Notification).list(filters=["reason", "channel", "seen"], sort=["-id"])
app.offer(SavedItem).list(filters=["done", "remind_at"], search=["note"], sort=["remind_at", "id"]).delete()


def _read_through(call: Call, channel: str, last: Message | None) -> Preference:
    preference = call.save(
        preference_of(call, channel), read_until=last and last.sent_at, read_id=last.id if last else 0
    )
    for notification in call.find(Notification, channel=channel):
        call.save(notification, seen=preference.has_read(call.get(Message, notification.message)))
    return preference


@app.operation("GET /unread")
def summarize_unread(call: Call) -> list[Unread]:
    """Count the unread messages and mentions in each of your channels. A muted one shows only if it mentions you.

    Reading does not mark anything as read. A reply counts if you follow its thread.
    """
    summary = []
    for channel in call.find(Channel, members=call.actor, archived=False):
        preference, messages = preference_of(call, channel.name), sent_in(call, channel)
        followed = {message.id for message in messages if call.actor in message.followers}
        new = [m for m in messages if m.author != call.actor and not m.deleted and not preference.has_read(m)]
        unread = [m for m in new if m.in_channel or m.thread in followed or call.actor in m.mentions]
        mentions = sum(call.actor in message.mentions for message in unread)
        if mentions or (unread and preference.notify != "muted"):
            summary.append(
                Unread(
                    channel=channel.name,
                    starred=preference.starred,
                    unread=len(unread),
                    mentions=mentions,
                    first_unread=unread[0].id,
                )
            )
    return sorted(summary, key=lambda row: not row.starred)


@app.operation("POST /channels/{channel}/read")
def mark_channel_read(call: Call, channel: Channel) -> Preference:
    """Mark all that has been sent in a channel as read, with its notifications."""
    return _read_through(call, channel.name, next(reversed(sent_in(call, channel)), None))


@app.operation("POST /messages/{message}/unread")
def mark_unread_from(call: Call, message: Message) -> Preference:
    """Mark a message and all after it in its channel as unread, and all before it as read."""
    earlier = [m for m in sent_in(call, call.get(Channel, message.channel)) if m.place < message.place]
    return _read_through(call, message.channel, next(reversed(earlier), None))


@app.operation("PUT /channels/{channel}/preferences")
def set_channel_preferences(
    call: Call, channel: Channel, notify: Literal["all", "mentions", "muted"] | None = None, starred: bool | None = None
) -> Preference:
    """Mute or star a channel, or be notified of all its messages. Muted, only your name and your threads notify you."""
    preference = preference_of(call, channel.name)
    return call.save(
        preference, notify=notify or preference.notify, starred=preference.starred if starred is None else starred
    )


@app.operation("POST /messages/{message}/save")
def save_for_later(call: Call, message: Message, remind_at: Timestamp | None = None, note: Text = "") -> SavedItem:
    """Put a message on your private to-do list, perhaps with a reminder. Saving it again replaces the time and note."""
    message.require_live(call)
    item = call.first(SavedItem, message=message.id) or SavedItem(message=message.id)
    return call.save(item, remind_at=remind_at, note=note, done=False)


@app.operation("POST /saved_items/{saved_item}/complete")
def complete_saved_item(call: Call, saved_item: SavedItem) -> SavedItem:
    """Tick off a message that you saved for later, which ends its reminder."""
    return call.save(saved_item, done=True, remind_at=None)
