"""The data of the mailboxes. The sender and each recipient own a copy of a message, and see no other."""

from typing import Annotated, Self

from pydantic import Field

from cle_services.kit import App, Call, Conflict, Email, File, Invalid, Name, Owned, Ref, Shape, Text, Timestamp

app = App("mail", "Your mailbox: read, search, send, reply and forward, with drafts, folders, labels and attachments.")

SYSTEM_FOLDERS = ("inbox", "sent", "archive", "junk", "trash")

Subject = Annotated[str, Field(max_length=500, pattern=r"^[^\r\n]*$")]
Addresses = Annotated[list[Email], Field(max_length=100)]


@app.resource("attachments")
class Attachment(File, Owned):
    pass


class Attached(Shape):
    """Download the content by this id."""

    id: int
    filename: str
    size: int


@app.resource("folders", key="name")
class Folder(Owned):
    """A folder of your own, beside inbox, sent, archive, junk and trash. Only an empty one can be deleted."""

    name: Name

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.name.lower() in (*SYSTEM_FOLDERS, "drafts"):
            raise Conflict(f"{self.name} is a built-in name.", fix="Choose another name.", code="already_exists")

    def before_delete(self, call: Call) -> None:
        if call.first(Message, folder=self.name):
            raise Conflict(f"The folder {self.name} is not empty.", fix="Move its messages elsewhere first.")


@app.resource("labels", key="name")
class Label(Owned):
    """A label comes into being when it is first put on a message. Deleting it takes it off every message."""

    name: Name

    def before_delete(self, call: Call) -> None:
        for message in call.find(Message, labels=self.name):
            call.save(message, labels=[name for name in message.labels if name != self.name])


@app.resource("threads", key="key", indexes=["last_message_at"])
class Thread(Owned):
    """A conversation: a message with the replies to it."""

    key: str
    subject: str = ""
    participants: list[Email] = []
    message_count: int = 0
    unread: bool = False
    last_message_at: Timestamp


@app.resource("messages", indexes=["thread", "folder", "sent_at"])
class Message(Owned):
    """Reading a message does not mark it as read; mark_messages does."""

    message_id: str = Field(description="The same in every mailbox that has a copy.")
    thread: str
    in_reply_to: str | None = Field(default=None, description="The message_id that this answers.")
    forward_of: str | None = Field(default=None, description="The message_id that this passes on.")
    folder: str = "inbox"
    sender: Email
    to: Addresses
    cc: Addresses = []
    bcc: Addresses = Field(default=[], description="Only in the sender's copy.")
    subject: Subject
    body: Text
    attachments: list[Attached] = []
    sent_at: Timestamp
    read: bool = False
    flagged: bool = False
    labels: Annotated[list[Name], Field(max_length=50)] = []

    def before_save(self, call: Call, old: Self | None) -> None:
        self.folder = folder_name(call, self.folder)
        labels = [call.first(Label, name=name) or call.save(Label(name=name)) for name in self.labels]
        self.labels = list(dict.fromkeys(label.name for label in labels))

    def after_save(self, call: Call, old: Self | None) -> None:
        if old is None or old.read != self.read:
            self._summarise_thread(call, call.find(Message, thread=self.thread))

    def before_delete(self, call: Call) -> None:
        for attached in self.attachments:
            call.delete(call.get(Attachment, attached.id))
        self._summarise_thread(call, [other for other in call.find(Message, thread=self.thread) if other.id != self.id])

    def _summarise_thread(self, call: Call, messages: list["Message"]) -> None:
        thread = call.first(Thread, key=self.thread) or Thread(key=self.thread, last_message_at=self.sent_at)
        if not messages:
            call.delete(thread)
            return
        call.save(
            thread,
            subject=messages[0].subject,
            participants=sorted({person for m in messages for person in (m.sender, *m.to, *m.cc)}),
            message_count=len(messages),
            unread=not all(message.read for message in messages),
            last_message_at=max(message.sent_at for message in messages),
        )


@app.resource("drafts")
class Draft(Owned):
    """An unsent message. It may be incomplete until send_draft."""

    to: Addresses = []
    cc: Addresses = []
    bcc: Addresses = []
    subject: Subject = ""
    body: Text = ""
    replies_to: Annotated[int | None, Ref("messages")] = Field(
        default=None, description="The id of the message it answers."
    )
    attachments: list[Attached] = []

    def before_delete(self, call: Call) -> None:
        for attached in self.attachments:
            call.delete(call.get(Attachment, attached.id))


def folder_names(call: Call) -> list[str]:
    return [*SYSTEM_FOLDERS, *(folder.name for folder in call.find(Folder))]


def folder_name(call: Call, name: str) -> str:
    if name.lower() in SYSTEM_FOLDERS:
        return name.lower()
    if folder := call.first(Folder, name=name):
        return folder.name
    raise Invalid(f"There is no folder {name}.", fix=f"Create it, or use one of: {', '.join(folder_names(call))}.")


def attach(call: Call, fields: dict[str, object]) -> Attached:
    file = call.save(Attachment.model_validate(fields))
    return Attached(id=file.id, filename=file.filename, size=file.size)
