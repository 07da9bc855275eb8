"""Writing mail."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from cle_services.apps.mail.delivery import Files, send
from cle_services.apps.mail.records import Attached, Attachment, Draft, Message, Subject, app, attach
from cle_services.kit import Call, Email, NotFound, Text, Upload

People = Annotated[Sequence[Email], Field(max_length=100)]
Uploads = Annotated[Sequence[Upload], Field(max_length=20)]

_DRAFT_FIELDS = ("to", "cc", "bcc", "subject", "body", "replies_to")

app.offer(Draft).list(search=["to", "subject", "body"]).get().create(*_DRAFT_FIELDS).update(*_DRAFT_FIELDS).delete()


@app.operation("POST /messages")
def send_message(
    call: Call, to: People, subject: Subject, body: Text, cc: People = (), bcc: People = (), attachments: Uploads = ()
) -> Message:
    """Write and send a new email, which starts a thread. Sent mail cannot be changed or recalled."""
    draft = Draft(to=list(to), cc=list(cc), bcc=list(bcc), subject=subject, body=body)
    return send(call, draft, [upload.file_fields() for upload in attachments])


@app.operation("POST /messages/{message}/reply")
def reply_to_message(
    call: Call,
    message: Message,
    body: Text,
    reply_all: bool = False,
    cc: People = (),
    subject: Subject | None = None,
    attachments: Uploads = (),
) -> Message:
    """Answer an email in its thread: reply to the sender, or with reply_all to all in its to and cc as well.

    A reply to your own message goes to its recipients. The message that you answer becomes read.
    """
    others = [person for person in (*message.to, *message.cc) if reply_all and person != call.actor]
    draft = Draft(
        to=message.to if message.sender == call.actor else [message.sender],
        cc=[*others, *cc],
        subject=subject or _prefixed("Re:", message.subject),
        body=body,
        replies_to=message.id,
    )
    return send(call, draft, [upload.file_fields() for upload in attachments])


@app.operation("POST /messages/{message}/forward")
def forward_message(
    call: Call,
    message: Message,
    to: People,
    body: Text = "",
    cc: People = (),
    subject: Subject | None = None,
    include_attachments: bool = True,
) -> Message:
    """Pass an email on in a new thread, quoted under your own text."""
    quoted = (
        f"--- Forwarded message ---\nFrom: {message.sender}\nDate: {message.sent_at.isoformat()}\n"
        f"To: {', '.join(message.to)}\nSubject: {message.subject}\n\n{message.body}"
    )
    draft = Draft(
        to=list(to),
        cc=list(cc),
        subject=subject or _prefixed("Fwd:", message.subject),
        body=f"{body}\n\n{quoted}" if body else quoted,
    )
    return send(call, draft, _copies(call, message.attachments) if include_attachments else (), forwards=message)


@app.operation("POST /drafts/{draft}/attachments")
def attach_to_draft(call: Call, draft: Draft, file: Upload) -> Draft:
    """Upload a file as an attachment of a draft."""
    return call.save(draft, attachments=[*draft.attachments, attach(call, file.file_fields())])


@app.operation("DELETE /drafts/{draft}/attachments/{attachment}")
def detach_from_draft(call: Call, draft: Draft, attachment: Attachment) -> Draft:
    """Take an attachment off a draft."""
    kept = [attached for attached in draft.attachments if attached.id != attachment.id]
    if kept == draft.attachments:
        raise NotFound(f"Draft {draft.id} has no attachment {attachment.id}.", fix="Use an id from its attachments.")
    call.delete(attachment)
    return call.save(draft, attachments=kept)


@app.operation("POST /drafts/{draft}/send")
def send_draft(call: Call, draft: Draft) -> Message:
    """Send a draft, which then ceases to be one."""
    message = send(call, draft, _copies(call, draft.attachments))
    call.delete(draft)
    return message


def _prefixed(prefix: str, subject: str) -> str:
    return subject if subject.lower().startswith(prefix.lower()) else f"{prefix} {subject}"[:500]


def _copies(call: Call, attachments: list[Attached]) -> Files:
    return [call.get(Attachment, attached.id).file_fields() for attached in attachments]
