"""Files, polls and bookmarks in channels."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.chat.delivery import send
from cle_services.apps.chat.messages import channel_to_act_in, reply_in_thread
from cle_services.apps.chat.records import Body, Channel, InChannel, Message, OnMessage, app
from cle_services.kit import Call, Download, File, Invalid, Line, Name, Upload


@app.resource("files")
class SharedFile(OnMessage, File):
    """A file is visible to those who can see the message that shared it."""

    channel: str


@app.resource("polls", moves={"open": ["closed"]})
class Poll(OnMessage):
    """`counts` has the votes for each option. `voters` names them, unless the poll is anonymous."""

    question: Line
    multiple: bool
    anonymous: bool
    counts: dict[str, int]
    voters: dict[str, list[str]] = {}
    ballots: dict[str, list[str]] = Field(default={}, exclude=True)
    status: Literal["open", "closed"] = "open"

    def before_save(self, call: Call, old: Self | None) -> None:
        voters = {option: [who for who, chosen in self.ballots.items() if option in chosen] for option in self.counts}
        self.counts = {option: len(people) for option, people in voters.items()}
        self.voters = {} if self.anonymous else voters


@app.resource("bookmarks", parent="channel", unique=["channel", "title"])
class Bookmark(InChannel):
    """A link at the top of a channel, which its members keep."""

    title: Name
    url: Line

    def before_save(self, call: Call, old: Self | None) -> None:
        self.before_delete(call)

    def before_delete(self, call: Call) -> None:
        call.get(Channel, self.channel).require_member(call)


app.offer(SharedFile).list(filters=["channel", "created_by", "media_type"], search=["filename"], sort=["-id", "size"])
app.offer(Poll).list(filters=["status", "message"], search=["question"])
app.offer(Bookmark).list().create("title", "url").delete()


@app.operation("POST /channels/{channel}/files")
def upload_file(
    call: Call, channel: Channel, file: Upload, text: Body | None = None, thread: Message | None = None
) -> Message:
    """Share a file in a channel or conversation, or in one of its threads, with a message."""
    if thread and thread.channel != channel.name:
        raise Invalid(f"Message {thread.id} is not in #{channel.name}.", fix=f"Upload to {thread.channel}.")
    text = text or file.filename
    message = reply_in_thread(call, thread, text) if thread else send(call, channel, text)
    return call.save(
        message, file=call.save(SharedFile(message=message.id, channel=channel.name, **file.file_fields())).id
    )


@app.operation("GET /files/{file}")
def download_file(call: Call, file: SharedFile) -> Download:
    """Read the content of a shared file, whose id is in its message's `file`."""
    return file.download()


@app.operation("POST /channels/{channel}/polls")
def start_poll(
    call: Call,
    channel: Channel,
    question: Line,
    options: Annotated[list[Name], Field(min_length=2, max_length=10)],
    multiple: bool = False,
    anonymous: bool = False,
) -> Poll:
    """Post a poll in a channel. With multiple, each member may choose several options."""
    if len(set(options)) < len(options):
        raise Invalid("Two options are the same.", fix="Give each once.")
    message = send(call, channel, question)
    poll = Poll(
        message=message.id, question=question, multiple=multiple, anonymous=anonymous, counts=dict.fromkeys(options, 0)
    )
    call.save(message, poll=call.save(poll).id)
    return poll


@app.operation("POST /polls/{poll}/vote")
def vote_in_poll(call: Call, poll: Poll, options: Annotated[list[Name], Field(max_length=10)]) -> Poll:
    """Vote for options of an open poll, by their text, in place of your earlier vote. An empty list withdraws it."""
    channel_to_act_in(call, call.get(Message, poll.message))
    call.require_status(poll, "open", to="vote")
    if set(options) - set(poll.counts) or (len(set(options)) > 1 and not poll.multiple):
        raise Invalid(
            "That is no valid vote.", fix=f"Choose {'any' if poll.multiple else 'one'} of: {', '.join(poll.counts)}."
        )
    return call.save(poll, ballots=poll.ballots | {call.actor: options})


@app.operation("POST /polls/{poll}/close")
def close_poll(call: Call, poll: Poll) -> Poll:
    """End your poll, or as a manager anyone's, and post the result in its thread."""
    message = call.get(Message, poll.message)
    if call.actor != poll.created_by:
        call.get(Channel, message.channel).require_manager(call, "close another person's poll")
    call.move(poll, "closed")
    ranked = sorted(poll.counts.items(), key=lambda pair: -pair[1])
    reply_in_thread(call, message, f"Result: {', '.join(f'{option} {count}' for option, count in ranked)}")
    return poll
