"""Figures and transcripts of channels."""

from collections import Counter
from datetime import datetime
from statistics import median

from cle_services.apps.chat.records import Channel, Message, app, sent_in
from cle_services.kit import Call, Download, Limit, Page, Shape, Timestamp, page_of


class Activity(Shape):
    messages: int
    replies: int
    by_author: dict[str, int]
    median_minutes_to_first_reply: float | None


class IdleChannel(Shape):
    channel: str
    members: int
    last_activity: datetime


def _first_answers(messages: list[Message]) -> dict[int, Message]:
    """The first reply to each thread by someone other than who started it."""
    authors = {message.id: message.author for message in messages}
    return {m.thread: m for m in reversed(messages) if m.thread and m.author != authors.get(m.thread)}


@app.operation("GET /channels/{channel}/activity")
def report_channel_activity(call: Call, channel: Channel, since: Timestamp | None = None) -> Activity:
    """Report a channel's messages and replies, who wrote how many, and how soon threads are first answered."""
    everything = sent_in(call, channel)
    answers = _first_answers(everything)
    messages = [message for message in everything if not message.deleted and (not since or message.sent_at >= since)]
    waits = [(answers[m.id].sent_at - m.sent_at).total_seconds() / 60 for m in messages if m.id in answers]
    return Activity(
        messages=sum(not message.thread for message in messages),
        replies=sum(bool(message.thread) for message in messages),
        by_author=dict(Counter(message.author for message in messages).most_common()),
        median_minutes_to_first_reply=round(median(waits), 1) if waits else None,
    )


@app.operation("GET /channels/{channel}/unanswered")
def find_unanswered_questions(
    call: Call, channel: Channel, limit: Limit = 25, cursor: str | None = None
) -> Page[Message]:
    """Find the messages with a question mark, polls aside, that nobody else has replied to, oldest first."""
    messages = sent_in(call, channel)
    answers = _first_answers(messages)
    found = [m for m in messages if "?" in m.text and not (m.thread or m.poll or m.id in answers)]
    return page_of(call, found, limit, cursor)


@app.operation("GET /reports/idle-channels")
def report_idle_channels(call: Call, days: int = 30) -> list[IdleChannel]:
    """Report the channels in which nobody has written for so many days, as candidates for archiving."""
    report = []
    for channel in call.find(Channel, archived=False):
        if channel.kind != "direct" and channel.is_visible(call):
            last = max((message.sent_at for message in sent_in(call, channel)), default=channel.created_at)
            if (call.now - last).days >= days:
                report.append(IdleChannel(channel=channel.name, members=len(channel.members), last_activity=last))
    return sorted(report, key=lambda row: row.last_activity)


@app.operation("GET /channels/{channel}/transcript")
def export_transcript(call: Call, channel: Channel, since: Timestamp | None = None) -> Download:
    """Export a channel as a text file, with replies indented under their threads, as for an incident's timeline."""
    threads: dict[int, list[Message]] = {}
    for message in sent_in(call, channel):
        threads.setdefault(message.thread or message.id, []).append(message)
    lines = [
        f"{'    ' * bool(m.thread)}{m.sent_at:%Y-%m-%d %H:%M} {m.author}: {m.text or '(deleted)'}\n"
        for thread in threads.values()
        if not since or thread[-1].sent_at >= since
        for m in thread
    ]
    return Download(filename=f"{channel.name}.txt", media_type="text/plain", text="".join(lines))
