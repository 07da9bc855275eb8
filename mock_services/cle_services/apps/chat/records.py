"""Channels, messages and people, and who may see and do what."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import App, Call, Conflict, Email, Forbidden, Invalid, Name, Owned, Record, Ref, Text, Timestamp

app = App("chat", "Team chat: channels, direct messages, threads, mentions, reactions, polls and files.")

Handle = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,59}$", examples=["general"])]
Body = Annotated[
    str,
    Field(
        pattern=r"\S", max_length=40_000, description="Mention with @dana, @dana@company.example, @group or @channel."
    ),
]
People = Annotated[list[Email], Field(max_length=1000)]
MessageId = Annotated[int, Ref("messages", cascade=True)]


@app.resource("channels", key="name")
class Channel(Record):
    """Anyone reads and joins a public channel. A private one, or a direct conversation, exists only for its members."""

    name: Handle
    kind: Literal["public", "private", "direct"] = "public"
    topic: Annotated[str, Field(max_length=250)] = ""
    purpose: Text = ""
    members: People = []
    managers: list[str] = []
    announcements_only: bool = Field(default=False, description="Only managers start threads; members may reply.")
    archived: bool = False
    retention_days: int | None = None
    legal_hold: bool = False

    def is_visible(self, call: Call) -> bool:
        return call.is_author or self.admits(call.actor)

    def admits(self, person: str) -> bool:
        return self.kind == "public" or person in self.members

    def before_save(self, call: Call, old: Self | None) -> None:
        self.members = sorted(set(self.members))
        if old and self.kind == "direct" and old.members != self.members:
            raise Conflict("A direct conversation keeps its people.", fix="Use send_direct_message to start another.")
        if old and self.archived and (old.members, old.topic, old.purpose) != (self.members, self.topic, self.purpose):
            self.require_active()
        self.managers = sorted(set(self.managers) & set(self.members))

    def require_active(self) -> None:
        if self.archived:
            raise Conflict(f"#{self.name} is archived and read-only.", fix="A manager can unarchive it.")

    def require_member(self, call: Call) -> None:
        self.require_active()
        if not call.is_author and call.actor not in self.members:
            raise Forbidden(f"You are not in #{self.name}.", fix="Use join_channel first.", code="not_in_channel")

    def require_manager(self, call: Call, action: str) -> None:
        if self.kind == "direct":
            raise Conflict(f"Nobody can {action} in a direct conversation.", fix="That is for channels.")
        if call.actor not in self.managers:
            call.require_role("admin", f"{action} in #{self.name}, unless you manage it")


class InChannel(Record):
    channel: Annotated[str, Ref("channels")]

    def is_visible(self, call: Call) -> bool:
        return call.get(Channel, self.channel).is_visible(call)


@app.resource("messages", indexes=["thread"])
class Message(InChannel):
    """A message, or a reply in a thread. Until sent_at comes it is scheduled, and only its author sees it."""

    author: str
    text: str
    sent_at: Timestamp
    thread: int | None = None
    in_channel: bool = Field(default=True, description="False for a reply that shows only in its thread.")
    mentions: list[str] = []
    reactions: dict[str, list[str]] = {}
    reply_count: int = 0
    followers: list[str] = []
    pinned: bool = False
    forwarded_from: int | None = None
    awaiting: list[str] = Field(default=[], description="Who has yet to acknowledge it.")
    acknowledged_by: list[str] = []
    file: int | None = None
    poll: int | None = None
    edited_at: Timestamp | None = None
    deleted: bool = False

    @property
    def place(self) -> tuple[datetime, int]:
        """Ids alone do not give the order, as a scheduled message gets its id early."""
        return self.sent_at, self.id

    def is_visible(self, call: Call) -> bool:
        return super().is_visible(call) and (self.sent_at <= call.now or call.actor == self.author)

    def require_live(self, call: Call) -> None:
        if self.deleted or self.sent_at > call.now:
            raise Conflict(
                f"Message {self.id} is {'deleted' if self.deleted else 'not yet sent'}.", fix="Choose another."
            )


def sent_in(call: Call, channel: Channel) -> list[Message]:
    """Oldest first. A deleted message stays only to head its thread."""
    found = call.find(Message, channel=channel.name)
    return sorted(
        (m for m in found if m.sent_at <= call.now and (m.reply_count or not m.deleted)), key=lambda m: m.place
    )


class OnMessage(Record):
    message: MessageId

    def is_visible(self, call: Call) -> bool:
        message = call.get(Message, self.message)
        return not message.deleted and message.is_visible(call)


@app.resource("revisions", parent="message")
class Revision(OnMessage):
    """What a message said before an edit."""

    text: str


@app.resource("notifications")
class Notification(OnMessage, Owned):
    """Your activity feed: mentions, direct messages, replies in threads that you follow, and your keywords."""

    channel: str
    reason: Literal["direct", "mention", "reply", "keyword", "all_messages"]
    sender: str
    preview: str
    silent: bool = Field(description="It came while you were snoozing.")
    seen: bool = False


@app.resource("preferences", unique=["channel"])
class Preference(InChannel, Owned):
    notify: Literal["all", "mentions", "muted"] = "mentions"
    starred: bool = False
    read_until: Timestamp | None = None
    read_id: int = 0

    def has_read(self, message: Message) -> bool:
        return self.read_until is not None and message.place <= (self.read_until, self.read_id)


def preference_of(call: Call, channel: str) -> Preference:
    return call.first(Preference, channel=channel) or Preference(channel=channel)


@app.resource("profiles", key="person")
class Profile(Record):
    """The directory has those who have joined a channel. A status no longer holds after status_until."""

    person: Email
    display_name: Name | None = None
    job_title: Name | None = None
    status: str = ""
    status_until: Timestamp | None = None
    snoozed_until: Timestamp | None = None
    keywords: list[str] = Field(default=[], exclude=True)


def profile_of(call: Call, person: str) -> Profile:
    return call.first(Profile, person=person) or call.save(Profile(person=person))


@app.resource("groups", key="handle")
class Group(Record):
    """A user group, mentioned as @handle. Its members, its creator and admins can change it."""

    handle: Handle
    description: Text = ""
    members: People = []

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.handle == "channel":
            raise Invalid("@channel already means everyone in a channel.", fix="Choose another handle.")
        if old:
            old.before_delete(call)

    def before_delete(self, call: Call) -> None:
        if call.actor not in (self.created_by, *self.members):
            call.require_role("admin", "change a group that you are not in")
