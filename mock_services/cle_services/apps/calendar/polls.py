"""Finding a time by asking."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from cle_services.apps.calendar.events import announce, guests_of
from cle_services.apps.calendar.records import Event, People, app, zone_for
from cle_services.apps.calendar.times import Minutes, When, moment
from cle_services.kit import Call, Forbidden, Invalid, Line, Record, Shape, Timestamp


class Option(Shape):
    number: int
    start: Timestamp
    votes: list[str] = []


@app.resource("polls", moves={"open": ["scheduled", "cancelled"]})
class Poll(Record):
    """A scheduling poll, which only its creator and the people asked can see."""

    title: Line
    minutes: int
    people: list[str]
    options: list[Option]
    waiting_for: list[str]
    status: Literal["open", "scheduled", "cancelled"] = "open"
    event: int | None = None

    def is_visible(self, call: Call) -> bool:
        return call.is_author or call.actor in (self.created_by, *self.people)

    def require_creator(self, call: Call) -> None:
        if call.actor != self.created_by:
            raise Forbidden("Only its creator closes a poll.", fix=f"Ask {self.created_by}.")

    def require_options(self, numbers: list[int]) -> None:
        if max(numbers, default=0) > len(self.options):
            raise Invalid("There is no such option.", fix=f"Give numbers from 1 to {len(self.options)}.")


app.offer(Poll).list(filters=["status", "created_by", "waiting_for"], search=["title"])


@app.operation("POST /polls")
def create_poll(
    call: Call,
    title: Line,
    minutes: Minutes,
    people: People,
    starts: Annotated[list[When], Field(min_length=2, max_length=20)],
) -> Poll:
    """Ask people which of several start times suit them for a meeting. Local times are in your zone."""
    times = sorted({moment(start, zone_for(call)) for start in starts})
    options, asked = [Option(number=number, start=time) for number, time in enumerate(times, 1)], sorted(set(people))
    return call.save(Poll(title=title, minutes=minutes, people=asked, options=options, waiting_for=asked))


@app.operation("POST /polls/{poll}/vote")
def vote_in_poll(call: Call, poll: Poll, options: list[PositiveInt]) -> Poll:
    """Say which numbered options of a scheduling poll suit you (perhaps none), in place of your earlier vote."""
    call.require_status(poll, "open", to="vote")
    poll.require_options(options)
    for option in poll.options:
        option.votes = [person for person in option.votes if person != call.actor] + [call.actor] * (
            option.number in options
        )
    return call.save(poll, waiting_for=[person for person in poll.waiting_for if person != call.actor])


@app.operation("POST /polls/{poll}/schedule")
def schedule_from_poll(call: Call, poll: Poll, option: PositiveInt | None = None) -> Event:
    """Close your poll and schedule the meeting, by default at the earliest option with the most votes.

    Those who voted for that time have accepted.
    """
    poll.require_creator(call)
    call.move(poll, "scheduled")
    poll.require_options([option or 1])
    chosen = poll.options[option - 1] if option else max(poll.options, key=lambda candidate: len(candidate.votes))
    guests = guests_of(call.actor, poll.people)
    for guest in guests:
        guest.response = "accepted" if guest.person in chosen.votes else "needs_action"
    end = chosen.start + timedelta(minutes=poll.minutes)
    event = Event(
        title=poll.title, organizer=call.actor, start=chosen.start, end=end, time_zone=zone_for(call), guests=guests
    )
    call.save(poll, event=announce(call, event).id)
    return event


@app.operation("POST /polls/{poll}/cancel")
def cancel_poll(call: Call, poll: Poll) -> Poll:
    """Close your poll without scheduling anything."""
    poll.require_creator(call)
    return call.move(poll, "cancelled")
