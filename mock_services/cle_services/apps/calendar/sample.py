"""A fictional team's week, in London and New York."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    you, dana, lee = (api.acting_as(person).at("2026-02-23T10:00:00Z") for person in (YOU, DANA, LEE))
    api.create_room(name="Birch", building="London", capacity=4, features=["screen"])
    api.create_room(name="Oak", building="London", capacity=14, features=["screen", "video"], approver=YOU)
    you.create_calendar(name="UK holidays")
    you.create_event(calendar=1, title="Good Friday", start="2026-04-03", end="2026-04-04")
    dana.update_profile(time_zone="Europe/London", company_access="reader")
    dana.observe_holidays(calendar=1)
    lee.update_profile(time_zone="America/New_York")

    weekly = {"frequency": "weekly", "weekdays": ["MO", "TH"]}
    you.create_event(
        title="Team check-in",
        start="2026-03-02T15:00",
        end="2026-03-02T15:30",
        time_zone="Europe/London",
        recurrence=weekly,
        guests=[DANA, LEE],
        room="Birch",
    )
    you.cancel_occurrence(event=2, day="2026-03-12", message="We are all at the trade fair.")
    dana.respond_to_invitation(event=2, response="accepted")
    dana.create_event(title="Budget review", start="2026-03-05T14:30", end="2026-03-05T16:00", guests=[YOU], room="Oak")
    you.create_event(title="Supplier call", start="2026-03-03T10:00", end="2026-03-03T10:45", guests=[LEE])
    you.set_reminders(event=4, minutes_before=[10, 2880])
    lee.propose_time(event=4, start="2026-03-03T16:00", comment="Ten o'clock is five in the morning here.")
    lee.declare_out_of_office(start="2026-03-16", end="2026-03-21")
    dana.create_booking_page(title="Office hours", minutes=20, buffer_minutes=10)
    you.create_poll(
        title="Retrospective", minutes=60, people=[DANA, LEE], starts=["2026-03-10T15:00", "2026-03-11T16:00"]
    )
    dana.vote_in_poll(poll=1, options=[2])
