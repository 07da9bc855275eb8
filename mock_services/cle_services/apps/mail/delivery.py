"""The mail server: every way of sending ends here, so its rules cannot be sidestepped with a draft or a forward."""

from collections.abc import Sequence

from pydantic import PositiveInt

from cle_services.apps.mail.records import Draft, Message, app, attach
from cle_services.kit import Call, Email, Invalid, Line, Text

SUBJECT_TAG = app.quirk("subject_tag", Line, "text that every subject must contain")
EXTERNAL_CC = app.quirk("external_cc", Email, "an address that must be copied on mail to other domains")
MAX_RECIPIENTS = app.quirk("max_recipients", PositiveInt, "the most recipients that a message may have")
ATTACHMENT_LIMIT = app.quirk("attachment_limit", PositiveInt, "the most bytes that may be attached to a message")
BOUNCES = app.quirk("bounces", dict[Email, Text], "{address: reason}; mail to it comes back undelivered")
AUTO_REPLIES = app.quirk("auto_replies", dict[Email, Text], "{address: text}; mail to it is answered at once")

Files = Sequence[dict[str, object]]


def send(call: Call, draft: Draft, files: Files = (), forwards: Message | None = None) -> Message:
    """Returns the sender's copy."""
    recipients = list(dict.fromkeys([*draft.to, *draft.cc, *draft.bcc]))
    if not recipients:
        raise Invalid("The message has no recipient.", fix="Give at least one address in to, cc or bcc.")
    answers = call.get(Message, draft.replies_to) if draft.replies_to else None
    message = _compose(call, draft, answers)
    message.forward_of = forwards.message_id if forwards else None
    sent = _file_copy(call, message, files, folder="sent", read=True, bcc=draft.bcc)
    _enforce_policy(call, sent, recipients)
    if answers:
        call.save(answers, read=True)

    bounces, auto_replies = call.quirk(BOUNCES) or {}, call.quirk(AUTO_REPLIES) or {}
    for person in recipients:
        if person in bounces:
            reason = f"Your message was not delivered to {person}. {bounces[person]}"
            _notify(call, sent, f"postmaster@{_domain(person)}", "Undeliverable", reason)
            continue
        _file_copy(call.acting_as(person), message, files)
        if person in auto_replies:
            _notify(call, sent, person, "Automatic reply", auto_replies[person])
    return sent


def _compose(call: Call, draft: Draft, answers: Message | None) -> Message:
    return Message(
        message_id=f"<{call.next_number('message')}@mail.example>",
        thread=answers.thread if answers else f"T-{call.next_number('thread')}",
        in_reply_to=answers.message_id if answers else None,
        sender=call.actor,
        to=list(dict.fromkeys(draft.to)),
        cc=[person for person in dict.fromkeys(draft.cc) if person not in draft.to],
        subject=draft.subject,
        body=draft.body,
        sent_at=call.now,
    )


def _file_copy(call: Call, message: Message, files: Files, **changes: object) -> Message:
    return call.save(message.model_copy(), attachments=[attach(call, file) for file in files], **changes)


def _notify(call: Call, about: Message, sender: str, kind: str, text: str) -> None:
    notice = Draft(to=[call.actor], subject=f"{kind}: {about.subject[:400]}", body=text[:10_000])
    call.save(_compose(call.acting_as(sender), notice, about))


def _enforce_policy(call: Call, message: Message, recipients: list[str]) -> None:
    def refuse(problem: str, fix: str) -> Invalid:
        return Invalid(f"The mail server refused the message: {problem}.", fix=fix, code="policy")

    if (tag := call.quirk(SUBJECT_TAG)) and tag not in message.subject:
        raise refuse(f'every subject must contain "{tag}"', "Put it in subject.")
    leaves_company = any(_domain(person) != _domain(call.actor) for person in recipients)
    if (copied := call.quirk(EXTERNAL_CC)) and leaves_company and copied not in recipients:
        raise refuse(f"mail to other domains must be copied to {copied}", "Add that address to cc.")
    if (most := call.quirk(MAX_RECIPIENTS)) and len(recipients) > most:
        raise refuse(f"it has more than {most} recipients", "Send it in several messages.")
    if (limit := call.quirk(ATTACHMENT_LIMIT)) and sum(file.size for file in message.attachments) > limit:
        raise refuse(f"its attachments exceed {limit} bytes", "Attach less, or send several messages.")


def _domain(address: str) -> str:
    return address.rpartition("@")[2]
