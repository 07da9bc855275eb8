"""Writing and reading messages."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field, PositiveInt

from cle_services.apps.chat.delivery import add_members, notify, send, write_text
from cle_services.apps.chat.records import Body, Channel, Message, Revision, app, sent_in
from cle_services.kit import Call, Conflict, Email, Forbidden, Invalid, Limit, Line, Page, Timestamp, matches, page_of

EDIT_WINDOW = app.quirk(
    "edit_window", PositiveInt, "the minutes after which a message can be neither edited nor deleted"
)

FURTHEST_AHEAD = timedelta(days=120)
Emoji = Annotated[str, Field(pattern=r"^[a-z0-9_+-]{1,40}$", examples=["thumbsup"])]

app.offer(Message).get()
app.offer(Revision).list()


def channel_to_act_in(call: Call, message: Message) -> Channel:
    message.require_live(call)
    channel = call.get(Channel, message.channel)
    channel.require_member(call)
    return channel


def _root(call: Call, message: Message) -> Message:
    return call.get(Message, message.thread) if message.thread else message


def _require_changeable(call: Call, message: Message) -> Channel:
    channel = call.get(Channel, message.channel)
    channel.require_active()
    if message.deleted:
        message.require_live(call)
    if (minutes := call.quirk(EDIT_WINDOW)) and (call.now - message.sent_at).total_seconds() > 60 * minutes:
        raise Conflict(f"A message is fixed after {minutes} minutes.", fix="Reply with a correction.", code="policy")
    return channel


def _require_ahead(call: Call, send_at: Timestamp) -> None:
    if not call.now < send_at <= call.now + FURTHEST_AHEAD:
        raise Invalid("send_at must lie within the next 120 days.", fix=f"It is now {call.now:%Y-%m-%dT%H:%MZ}.")


@app.operation("POST /channels/{channel}/messages")
def post_message(call: Call, channel: Channel, text: Body, ask_acknowledgement: bool = False) -> Message:
    """Send a message to a channel or conversation that you are in. To answer a message, use reply_in_thread.

    ask_acknowledgement asks those mentioned, or else all members, to confirm that they have read it.
    """
    message = send(call, channel, text)
    asked = message.mentions or [person for person in channel.members if person != call.actor]
    return call.save(message, awaiting=asked if ask_acknowledgement else [])


@app.operation("POST /direct")
def send_direct_message(
    call: Call, to: Annotated[list[Email], Field(min_length=1, max_length=8)], text: Body
) -> Message:
    """Send a direct message (DM) to one person or a few. The same people always share the same conversation."""
    people = sorted({call.actor, *to})
    channel = next(
        (found for found in call.find(Channel, kind="direct", members=call.actor) if found.members == people), None
    )
    if channel is None:
        channel = call.save(Channel(name=f"dm-{call.next_number('direct')}", kind="direct", members=people))
    return send(call, add_members(call, channel, people), text)


@app.operation("POST /messages/{message}/replies")
def reply_in_thread(call: Call, message: Message, text: Body, also_in_channel: bool = False) -> Message:
    """Reply in a message's thread, whose followers are told. A reply to a reply joins the same thread."""
    return send(
        call, channel_to_act_in(call, message), text, thread=_root(call, message).id, in_channel=also_in_channel
    )


@app.operation("GET /channels/{channel}/messages")
def read_channel(
    call: Call,
    channel: Channel,
    since: Timestamp | None = None,
    before: Timestamp | None = None,
    limit: Limit = 25,
    cursor: str | None = None,
) -> Page[Message]:
    """Read the history of a channel or direct conversation, newest first. Replies are in read_thread, not here."""
    found = [m for m in sent_in(call, channel) if m.in_channel and _is_between(m, since, before)]
    return page_of(call, found[::-1], limit, cursor)


def _is_between(message: Message, since: Timestamp | None, before: Timestamp | None) -> bool:
    return (not since or message.sent_at >= since) and (not before or message.sent_at < before)


@app.operation("GET /messages/{message}/thread")
def read_thread(call: Call, message: Message, limit: Limit = 25, cursor: str | None = None) -> Page[Message]:
    """Read a whole thread, given any of its messages: the first message, then the replies in order."""
    root = _root(call, message)
    replies = [reply for reply in call.find(Message, thread=root.id, deleted=False) if reply.is_visible(call)]
    return page_of(call, [root, *sorted(replies, key=lambda reply: reply.place)], limit, cursor)


@app.operation("GET /search")
def search_messages(
    call: Call,
    q: Line | None = None,
    channel: Channel | None = None,
    author: Email | None = None,
    mentioning: Email | None = None,
    pinned: bool | None = None,
    since: Timestamp | None = None,
    before: Timestamp | None = None,
    limit: Limit = 25,
    cursor: str | None = None,
) -> Page[Message]:
    """Search all messages and replies that you can see, newest first, or list the pinned ones.

    q holds words or "quoted phrases" that must all occur.
    """
    channels = [channel] if channel else [found for found in call.find(Channel) if found.is_visible(call)]
    found = [
        message
        for place in channels
        for message in sent_in(call, place)
        if not message.deleted
        and author in (None, message.author)
        and mentioning in (None, *message.mentions)
        and pinned in (None, message.pinned)
        and _is_between(message, since, before)
        and matches(q, message.text)
    ]
    return page_of(call, sorted(found, key=lambda message: message.place, reverse=True), limit, cursor)


@app.operation("PATCH /messages/{message}")
def update_message(call: Call, message: Message, text: Body) -> Message:
    """Edit the text of your own message, sent or scheduled. A sent one keeps its history. New mentions are told."""
    channel = _require_changeable(call, message)
    if message.author != call.actor:
        raise Forbidden("Only its author can edit a message.", fix="Reply to it instead.")
    if message.sent_at <= call.now and text != message.text:
        call.save(Revision(message=message.id, text=message.text))
        message.edited_at = call.now
    notify(call, channel, write_text(call, channel, message, text), [])
    return message


@app.operation("DELETE /messages/{message}")
def delete_message(call: Call, message: Message) -> Message:
    """Delete your message, sent or scheduled, or as a manager anyone's, with its file or poll. Replies stay."""
    channel = _require_changeable(call, message)
    if message.author != call.actor:
        channel.require_manager(call, "delete another person's message")
    if message.sent_at > call.now:
        return call.delete(message)
    if channel.legal_hold:
        raise Conflict(
            f"#{channel.name} is on legal hold.", fix="Nothing in it can be deleted until an admin lifts it."
        )
    if message.thread:
        root = _root(call, message)
        call.save(root, reply_count=root.reply_count - 1)
    return call.save(message, deleted=True, text="", mentions=[], reactions={}, pinned=False, awaiting=[])


@app.operation("POST /messages/{message}/forward")
def forward_message(call: Call, message: Message, to: Channel, comment: Body | None = None) -> Message:
    """Share a message from a public channel into another channel or conversation. What is private stays there."""
    message.require_live(call)
    if call.get(Channel, message.channel).kind != "public":
        raise Forbidden("Only messages of public channels can be forwarded.", fix="Ask its author to share it.")
    quoted = "".join(f"\n> {line}" for line in f"{message.author}: {message.text}".splitlines())
    return send(call, to, f"{comment or ''}{quoted}".strip(), forwarded_from=message.id)


@app.operation("POST /messages/{message}/reactions")
def react_to_message(call: Call, message: Message, emoji: Emoji, remove: bool = False) -> Message:
    """Add your emoji reaction, such as thumbsup or eyes, to a message, or take it back."""
    channel_to_act_in(call, message)
    people = {*message.reactions.get(emoji, []), call.actor} - ({call.actor} if remove else set())
    reactions = message.reactions | {emoji: sorted(people)}
    return call.save(message, reactions={name: who for name, who in reactions.items() if who})


@app.operation("POST /messages/{message}/pin")
def pin_message(call: Call, message: Message, pinned: bool = True) -> Message:
    """Pin a message to its channel for everyone, or unpin it. search_messages lists the pins."""
    if (channel := channel_to_act_in(call, message)).announcements_only:
        channel.require_manager(call, "change the pins")
    return call.save(message, pinned=pinned)


@app.operation("POST /messages/{message}/follow")
def follow_thread(call: Call, message: Message, following: bool = True) -> Message:
    """Be told of new replies in a thread, or stop that. Writing or being named in a thread also follows it."""
    root = _root(call, message)
    return call.save(root, followers=sorted({*root.followers, call.actor} - (set() if following else {call.actor})))


@app.operation("POST /messages/{message}/acknowledge")
def acknowledge_message(call: Call, message: Message) -> Message:
    """Confirm that you have read a message that asks you to."""
    call.get(Channel, message.channel).require_active()
    if call.actor not in message.awaiting:
        raise Conflict(f"Message {message.id} does not await your acknowledgement.", fix="Nothing needs doing.")
    awaiting = [person for person in message.awaiting if person != call.actor]
    return call.save(message, awaiting=awaiting, acknowledged_by=[*message.acknowledged_by, call.actor])


@app.operation("POST /channels/{channel}/scheduled")
def schedule_message(call: Call, channel: Channel, text: Body, send_at: Timestamp) -> Message:
    """Write a message now that appears in a channel at a later time. Until then only you see it."""
    _require_ahead(call, send_at)
    return send(call, channel, text, sent_at=send_at)


@app.operation("GET /scheduled")
def list_scheduled_messages(call: Call) -> list[Message]:
    """List your messages that are not yet sent, soonest first."""
    waiting = [message for message in call.find(Message, author=call.actor) if message.sent_at > call.now]
    return sorted(waiting, key=lambda message: message.place)


@app.operation("POST /messages/{message}/reschedule")
def reschedule_message(call: Call, message: Message, send_at: Timestamp | None = None) -> Message:
    """Change when your scheduled message goes out, or with no time send it now."""
    if message.sent_at <= call.now:
        raise Conflict(f"Message {message.id} has been sent.", fix="Use update_message or delete_message.")
    if send_at:
        _require_ahead(call, send_at)
    return call.save(message, sent_at=send_at or call.now)
