"""Questions about a mailbox as a whole."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from cle_services.apps.mail.records import Message, app
from cle_services.kit import Call, Name, Shape, Timestamp


class Unanswered(Shape):
    message: int
    thread: str
    subject: str
    to: list[str]
    waiting_days: int


class Correspondent(Shape):
    address: str
    sent_to: int
    received_from: int
    last_message_at: Timestamp


@app.operation("GET /reports/awaiting-reply")
def report_awaiting_reply(call: Call, days: Annotated[int, Field(ge=0, le=3650)] = 0) -> list[Unanswered]:
    """Report the threads to follow up: those in which you wrote last, at least so many days ago. Oldest first."""
    latest = {message.thread: message for message in sorted(call.find(Message), key=lambda message: message.sent_at)}
    waiting = [
        Unanswered(message=m.id, thread=m.thread, subject=m.subject, to=m.to, waiting_days=(call.now - m.sent_at).days)
        for m in sorted(latest.values(), key=lambda message: message.sent_at)
        if m.sender == call.actor and set(m.to) - {call.actor}
    ]
    return [thread for thread in waiting if thread.waiting_days >= days]


@app.operation("GET /reports/correspondents")
def report_correspondents(call: Call, containing: Name | None = None) -> list[Correspondent]:
    """Look up a person's email address among those that you have exchanged mail with, the most frequent first."""
    sent, received, last = Counter[str](), Counter[str](), {}
    for message in sorted(call.find(Message), key=lambda message: message.sent_at):
        is_mine = message.sender == call.actor
        for person in {*message.to, *message.cc, *message.bcc} - {call.actor} if is_mine else {message.sender}:
            (sent if is_mine else received)[person] += 1
            last[person] = message.sent_at
    return [
        Correspondent(
            address=person, sent_to=sent[person], received_from=received[person], last_message_at=last[person]
        )
        for person in sorted(last, key=lambda person: (-sent[person] - received[person], person))
        if (containing or "").lower() in person
    ]
