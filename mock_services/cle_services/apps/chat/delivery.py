"""Sending a message: who may, whom it mentions, and who is told."""

import re

from pydantic import PositiveInt

from cle_services.apps.chat.records import (
    Channel,
    Group,
    Message,
    Notification,
    Profile,
    app,
    preference_of,
    profile_of,
)
from cle_services.kit import Call, Forbidden

TRUNCATE_AT = app.quirk("truncate_at", PositiveInt, "the length at which a message's text is silently cut off")
NO_BROADCAST = app.quirk("no_broadcast", bool, "true to refuse @channel")

_MENTION = re.compile(r"(?<![\w.@])@([\w.%+'-]*\w(?:@[\w-]+(?:\.[\w-]+)+)?)")
# Forwarding a message must not notify all whom it mentions again.
_CODE_OR_QUOTE = re.compile(r"```.*?```|`[^`\n]*`|^> [^\n]*", re.S | re.M)
_PREVIEW = 200


def send(call: Call, channel: Channel, text: str, **fields: object) -> Message:
    channel.require_member(call)
    message = Message.model_validate(
        {"channel": channel.name, "author": call.actor, "text": "", "sent_at": call.now} | fields
    )
    if channel.announcements_only and message.in_channel:
        channel.require_manager(call, "post outside a thread")
    if call.actor not in channel.members and channel.kind != "direct":
        # The ladder's author need not make each character join first.
        add_members(call, channel, [call.actor])
    write_text(call, channel, message, text)
    root = call.get(Message, message.thread) if message.thread else message
    notify(call, channel, message, root.followers)
    followers = sorted({*root.followers, call.actor, *_named(call, channel, message.text)})
    call.save(root, followers=followers, reply_count=root.reply_count + (root is not message))
    return message


def add_members(call: Call, channel: Channel, people: list[str]) -> Channel:
    for person in people:
        profile_of(call, person)
    return call.save(channel, members=[*channel.members, *people])


def write_text(call: Call, channel: Channel, message: Message, text: str) -> Message:
    text = text[: call.quirk(TRUNCATE_AT)]
    everyone = "channel" in _handles(text)
    if everyone and call.quirk(NO_BROADCAST):
        raise Forbidden(
            "@channel is switched off here.", fix="Mention the people or the group that you need.", code="policy"
        )
    mentions = {*_named(call, channel, text), *(channel.members if everyone else ())} - {message.author}
    return call.save(message, text=text, mentions=sorted(mentions))


def notify(call: Call, channel: Channel, message: Message, followers: list[str]) -> None:
    """Tell each person once. For a message that they know of already, only the preview is renewed."""
    named = _named(call, channel, message.text)
    for person in sorted({*channel.members, *message.mentions, *followers} - {message.author}):
        theirs, profile = call.acting_as(person), profile_of(call, person)
        level = preference_of(theirs, channel.name).notify
        reasons = {
            "direct": channel.kind == "direct" and level != "muted",
            "mention": person in named or (person in message.mentions and level != "muted"),
            "reply": person in followers,
            "keyword": level != "muted" and any(word in message.text.casefold() for word in profile.keywords),
            "all_messages": level == "all" and message.in_channel,
        }
        if told := theirs.first(Notification, message=message.id):
            theirs.save(told, preview=message.text[:_PREVIEW])
        elif channel.admits(person) and (reason := next(filter(reasons.get, reasons), None)):
            about = {"message": message.id, "channel": channel.name, "sender": message.author, "reason": reason}
            silent = profile.snoozed_until is not None and message.sent_at < profile.snoozed_until
            theirs.save(Notification.model_validate(about | {"preview": message.text[:_PREVIEW], "silent": silent}))


def _handles(text: str) -> set[str]:
    return {handle.lower().removesuffix("'s") for handle in _MENTION.findall(_CODE_OR_QUOTE.sub(" ", text))}


def _named(call: Call, channel: Channel, text: str) -> set[str]:
    """Those mentioned by name or group who can read the channel."""
    if not (handles := _handles(text)):
        return set()
    people = {p.person for p in call.find(Profile) if {p.person, p.person.partition("@")[0]} & handles}
    people |= {person for group in call.find(Group) if group.handle in handles for person in group.members}
    return set(filter(channel.admits, people))
