"""Reading mail and keeping it in order."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from cle_services.apps.mail.records import Attachment, Draft, Folder, Label, Message, Thread, app, folder_names
from cle_services.kit import Call, Download, Invalid, Name, Shape

MessageIds = Annotated[list[int], Field(min_length=1, max_length=200, description="The ids of the messages.")]

app.offer(Message).get().list(
    filters=["folder", "thread", "sender", "to", "cc", "labels", "read", "flagged", "sent_at"],
    search=["sender", "to", "cc", "subject", "body"],
    sort=["-sent_at", "sender", "subject"],
)
app.offer(Thread).list(
    filters=["unread", "participants", "last_message_at"], search=["subject"], sort=["-last_message_at"]
)
app.offer(Folder).create("name").delete()
app.offer(Label).list(sort=["name"]).delete()


class FolderCount(Shape):
    name: str
    messages: int
    unread: int


class Affected(Shape):
    messages: list[int]


@app.operation("GET /threads/{thread}")
def read_thread(call: Call, thread: Thread) -> list[Message]:
    """Read all the messages of a conversation, oldest first."""
    return sorted(call.find(Message, thread=thread.key), key=lambda message: message.sent_at)


@app.operation("GET /attachments/{attachment}")
def download_attachment(call: Call, attachment: Attachment) -> Download:
    """Read the content of a file that is attached to a message or a draft."""
    return attachment.download()


@app.operation("GET /folders")
def list_folders(call: Call) -> list[FolderCount]:
    """List the folders, the inbox first, with their counts of messages and of unread messages."""
    return [
        FolderCount(name=n, messages=call.count(Message, folder=n), unread=call.count(Message, folder=n, read=False))
        for n in folder_names(call)
    ]


@app.operation("POST /messages/mark")
def mark_messages(call: Call, messages: MessageIds, read: bool | None = None, flagged: bool | None = None) -> Affected:
    """Mark messages as read or unread, and flag or unflag them."""
    marks = {name: value for name, value in (("read", read), ("flagged", flagged)) if value is not None}
    if not marks:
        raise Invalid("There is nothing to mark.", fix="Give read, flagged or both.")
    return Affected(messages=[call.save(message, **marks).id for message in _get_all(call, messages)])


@app.operation("POST /messages/move")
def move_messages(call: Call, messages: MessageIds, folder: Name) -> Affected:
    """Move messages to a folder: archive them, report them as junk, delete them to the trash, or restore them."""
    found = _get_all(call, messages)
    if folder.lower() == "sent" and any(message.sender != call.actor for message in found):
        raise Invalid("The sent folder holds only your own messages.", fix="Choose another folder.")
    return Affected(messages=[call.save(message, folder=folder).id for message in found])


@app.operation("POST /messages/label")
def label_messages(call: Call, messages: MessageIds, add: Sequence[Name] = (), remove: Sequence[Name] = ()) -> Affected:
    """Put labels on messages or take some off, and keep their others."""
    unwanted = {name.casefold() for name in remove}
    found = _get_all(call, messages)
    for message in found:
        call.save(message, labels=[name for name in [*message.labels, *add] if name.casefold() not in unwanted])
    return Affected(messages=[message.id for message in found])


@app.operation("POST /trash/empty")
def empty_trash(call: Call) -> Affected:
    """Delete the messages in the trash for good. A draft that answers one of them becomes a new message."""
    trash = call.find(Message, folder="trash")
    for message in trash:
        for draft in call.find(Draft, replies_to=message.id):
            call.save(draft, replies_to=None)
        call.delete(message)
    return Affected(messages=[message.id for message in trash])


def _get_all(call: Call, ids: list[int]) -> list[Message]:
    return [call.get(Message, number) for number in dict.fromkeys(ids)]
