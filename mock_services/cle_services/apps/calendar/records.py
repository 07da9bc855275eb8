"""Calendars, events and rooms, and who may see and change them."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, PositiveInt

from cle_services.apps.calendar.times import WEEKDAYS, Recurrence, Span, Weekday, checked_span, on_the_wall
from cle_services.kit import (
    App,
    Call,
    Day,
    Email,
    Forbidden,
    Invalid,
    Line,
    Name,
    Owned,
    Record,
    Ref,
    Shape,
    Text,
    TimeOfDay,
    Timestamp,
    Zone,
)

app = App("calendar", "Calendars: events, recurring series, invitations, free and busy times, rooms and polls.")

DEFAULT_ZONE = app.quirk("default_time_zone", Zone, "the zone in which times that name none are silently read")

Access = Literal["none", "free_busy", "reader", "writer"]
Response = Literal["needs_action", "accepted", "tentative", "declined"]
People = Annotated[list[Email], Field(max_length=100)]
EventId = Annotated[int, Ref("events", cascade=True)]


class Shared(Record):
    company_access: Access = "reader"
    shares: dict[str, Access] = {}

    def grants(self, call: Call, owner: str, access: Access) -> bool:
        rank = get_args(Access).index
        held = max(rank(self.company_access), rank(self.shares.get(call.actor, "none")))
        return call.is_author or call.actor == owner or held >= rank(access)


@app.resource("calendars")
class Calendar(Shared):
    """A team's or a holiday calendar, which only its creator administers. A person's own calendar needs no creating."""

    name: Name
    description: Text = ""

    def is_visible(self, call: Call) -> bool:
        return self.grants(call, self.created_by, "reader")

    def before_save(self, call: Call, old: Self | None) -> None:
        self._require_creator(call)

    def before_delete(self, call: Call) -> None:
        self._require_creator(call)
        # Its other events keep it from being deleted.
        for event in call.find(Event, calendar=self.id, status="cancelled"):
            call.save(event, calendar=None)

    def _require_creator(self, call: Call) -> None:
        if not call.is_author and call.actor != self.created_by:
            raise Forbidden(f"Only its creator administers {self.name}.", fix=f"Ask {self.created_by}.")


class WorkingHours(Shape):
    days: Annotated[list[Weekday], Field(max_length=7)] = list(WEEKDAYS[:5])
    start: TimeOfDay = "09:00"
    end: TimeOfDay = "17:00"


@app.resource("profiles", key="person")
class Profile(Shared):
    """The settings of a person's own calendar."""

    person: Email
    time_zone: Zone = "UTC"
    working_hours: WorkingHours = WorkingHours()
    holidays: Annotated[int | None, Ref("calendars")] = Field(default=None, description="A calendar of days off.")
    company_access: Access = "free_busy"

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.working_hours.start >= self.working_hours.end:
            raise Invalid("Working hours must end after they start.", fix="Give both within one day.")


def profile_of(call: Call, person: str) -> Profile:
    # A record that is not stored has no times of its own.
    return call.first(Profile, person=person) or Profile(person=person, created_at=call.now, updated_at=call.now)


def own_calendar_grants(call: Call, person: str, access: Access) -> bool:
    return profile_of(call, person).grants(call, person, access)


def zone_for(call: Call, given: str | None = None) -> str:
    return given or call.quirk(DEFAULT_ZONE) or profile_of(call, call.actor).time_zone


@app.resource("rooms", key="name")
class Room(Record):
    """A meeting room is never booked twice at once. If it has an approver, a booking is pending until they agree."""

    name: Name
    building: Name | None = None
    capacity: PositiveInt
    features: Annotated[list[Name], Field(max_length=20)] = []
    approver: Email | None = None
    in_service: bool = True


class Guest(Shape):
    person: str
    optional: bool = False
    response: Response = "needs_action"
    comment: str = ""


@app.resource("events", moves={"confirmed": ["cancelled"]})
class Event(Record):
    """An event, or a whole recurring series, whose start and end (in UTC) are those of its first occurrence."""

    title: Line
    description: Text = ""
    location: Text = ""
    organizer: str
    calendar: Annotated[int | None, Ref("calendars")] = None
    kind: Literal["event", "focus_time", "out_of_office"] = "event"
    start: Timestamp
    end: Timestamp
    time_zone: str
    all_day: bool = False
    recurrence: Recurrence | None = None
    busy: bool = True
    private: bool = Field(default=False, description="Only its organizer and guests see more than that it is busy.")
    guests: Annotated[list[Guest], Field(max_length=200)] = []
    guests_can_invite: bool = False
    people: list[str] = Field(
        default=[], description="The guests, and the organizer unless it is on a shared calendar."
    )
    room: Annotated[str | None, Ref("rooms")] = None
    room_status: Literal["pending", "booked"] | None = None
    status: Literal["confirmed", "cancelled"] = "confirmed"
    uid: str = ""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def is_visible(self, call: Call) -> bool:
        if call.is_author or call.actor in (self.organizer, *self.people):
            return True
        return not self.private and (
            self._grants(call, "reader") or any(own_calendar_grants(call, p, "reader") for p in self.people)
        )

    def before_save(self, call: Call, old: Self | None) -> None:
        checked_span(self.start, self.end)
        self.uid = self.uid or f"event-{call.next_number('event')}@company.example"
        self.people = [self.organizer] * (self.calendar is None) + [guest.person for guest in self.guests]
        if self.recurrence:
            self._require_fitting(self.recurrence)

    def _require_fitting(self, recurrence: Recurrence) -> None:
        first, end = (on_the_wall(instant, self.time_zone) for instant in self.span)
        starts = recurrence.starts(first)
        if (earliest := next(starts, None)) != first:
            raise Invalid(
                f"The recurrence does not include the start, {first:%A %Y-%m-%d}.",
                fix=f"Start on {earliest.date()}." if earliest else "Give a later until.",
            )
        if next(starts, end) < end:
            raise Invalid(
                "The first occurrence would run into the second.",
                fix="start and end are those of one occurrence. To end the series, give the recurrence an until.",
            )

    def require_editor(self, call: Call) -> None:
        if call.actor != self.organizer and not self._grants(call, "writer"):
            raise Forbidden(
                f"Only the organizer of {self.title} can change it.", fix=f"Ask {self.organizer}, or use propose_time."
            )
        call.require_status(self, "confirmed", to="change it")

    def _grants(self, call: Call, access: Access) -> bool:
        if self.calendar is None:
            return own_calendar_grants(call, self.organizer, access)
        calendar = call.get(Calendar, self.calendar)
        return calendar.grants(call, calendar.created_by, access)


class OnEvent(Record):
    event: EventId

    def is_visible(self, call: Call) -> bool:
        return call.get(Event, self.event).is_visible(call)


@app.resource("exceptions", parent="event", unique=["event", "day"])
class SeriesException(OnEvent):
    """How one occurrence, named by the day on which the rule puts it, differs from its series."""

    day: Day
    cancelled: bool = False
    start: Timestamp | None = None
    end: Timestamp | None = None
    title: Line | None = None
    location: Text | None = None
    responses: dict[str, Response] = {}


@app.resource("notifications")
class Notification(Owned):
    """What you have been told: invitations, changes, cancellations, replies, proposed times and room decisions."""

    event: EventId
    kind: Literal["invited", "changed", "cancelled", "reply", "proposal", "room"]
    sender: str
    text: str
    dismissed: bool = False


def notify(call: Call, event: Event, kind: str, text: str, people: list[str] | None = None) -> None:
    """Tell these people, or else the organizer and all guests, but never the one who acts."""
    fields = {"event": event.id, "kind": kind, "sender": call.actor, "text": f"{event.title}: {text}"}
    for person in dict.fromkeys([event.organizer, *event.people] if people is None else people):
        if person != call.actor:
            call.acting_as(person).save(Notification.model_validate(fields))
