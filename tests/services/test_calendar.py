"""Every operation of the calendar, with its effect read back. Refusals and quirks are in test_calendar_rules.py."""

import pytest

from support.apps import DANA, LEE, YOU, assert_has, each

MARCH = {"start": "2026-03-01", "end": "2026-04-01"}
TUESDAY = {"start": "2026-03-03", "end": "2026-03-04"}


def starts(api, event=1):
    return [start[5:16] for start in each(api.list_occurrences(event=event, **MARCH), "start")]


def answers(record):
    return each(record["guests"], "person", "response")


@pytest.fixture
def dana(admin):
    return admin.acting_as(DANA)


@pytest.fixture(autouse=True)
def meetings(api, admin):
    """Your event 1, five Mondays at 10:00 in New York, and event 2, on Tuesday at 14:00 UTC. Dana is in both."""
    admin.create_room(name="Birch", capacity=4, features=["screen"])
    weekly = {"time_zone": "America/New_York", "recurrence": {"frequency": "weekly", "count": 5}}
    api.create_event(title="Check-in", start="2026-03-02T10:00", end="2026-03-02T10:30", guests=[DANA], **weekly)
    api.create_event(title="Review", start="2026-03-03T14:00", end="2026-03-03T15:00", guests=[DANA], room="Birch")


def test_workflow_from_finding_a_time_to_a_confirmed_meeting(api, admin, dana):
    lee = admin.acting_as(LEE)
    lee.update_profile(time_zone="America/New_York")
    assert api.get_profile(person=LEE)["time_zone"] == "America/New_York"
    slots = api.suggest_meeting_times(people=[DANA, LEE], minutes=90, **TUESDAY)
    assert [start[11:16] for start in each(slots, "start")] == ["15:00", "15:15", "15:30"]
    when = {"start": slots[0]["start"], "end": slots[0]["end"]}
    room = api.find_free_rooms(seats=3, features=["screen"], **when)[0]["name"]
    event = api.create_event(title="Launch", guests=[DANA, LEE], room=room, **when)["id"]
    assert each(lee.list_open_invitations(), "title") == ["Launch"]

    dana.respond_to_invitation(event=event, response="accepted")
    lee.propose_time(event=event, start="2026-03-04T15:00", comment="Wednesday?")
    api.decide_proposal(proposal=1, accept=True)
    assert each(api.list_proposals(event=event), "status") == ["accepted"]
    moved = api.get_event(event=event)
    assert_has(moved, end="2026-03-04T16:30:00Z", room="Birch", room_status="booked")
    assert answers(moved) == [(DANA, "needs_action"), (LEE, "accepted")]
    assert each(dana.list_notifications(event=event), "kind") == ["changed", "invited"]


def test_a_series_keeps_its_local_time_and_its_exceptions(api):
    assert starts(api) == ["03-02T15:00", "03-09T14:00", "03-16T14:00", "03-23T14:00", "03-30T14:00"]
    api.cancel_occurrence(event=1, day="2026-03-09")
    api.change_occurrence(event=1, day="2026-03-30", start="2026-03-17T08:00", title="Early")
    api.update_event(event=1, title="Weekly")
    window = api.list_occurrences(event=1, start="2026-03-09", end="2026-03-18")
    assert each(window, "title", "local_start") == [("Weekly", "2026-03-16T10:00"), ("Early", "2026-03-17T08:00")]
    api.restore_occurrence(event=1, day="2026-03-09")
    assert each(api.list_exceptions(event=1), "day") == ["2026-03-30"]


def test_this_and_following(api):
    api.cancel_occurrence(event=1, day="2026-03-23")
    later = api.split_series(event=1, day="2026-03-16")["id"]
    assert (starts(api), starts(api, later)) == (["03-02T15:00", "03-09T14:00"], ["03-16T14:00", "03-30T14:00"])
    api.reschedule_event(event=later, start="2026-03-17T11:00")
    api.end_series(event=later, last_day="2026-03-30")
    assert starts(api, later) == ["03-17T15:00", "03-24T15:00"]


def test_guests_and_organizers_change(api):
    api.invite_guests(event=2, people=[LEE], optional=True)
    api.uninvite_guest(event=2, person=DANA)
    api.transfer_event(event=2, organizer=LEE)
    assert_has(api.get_event(event=2), organizer=LEE, people=[LEE, YOU])
    copy = api.duplicate_event(event=2, start="2026-03-10T09:00")["id"]
    assert_has(api.get_event(event=copy), organizer=YOU, people=[YOU, LEE], end="2026-03-10T10:00:00Z", room=None)


def test_cancelling_frees_the_room_and_tells_the_guests(api, dana):
    assert each(api.view_room_schedule(room="Birch", **TUESDAY), "title") == ["Review"]
    api.cancel_event(event=2, message="Ill.")
    assert each(api.find_free_rooms(**TUESDAY), "name") == ["Birch"]
    assert each(api.list_events(status="confirmed"), "id") == [1]
    news = dana.list_notifications()["items"][0]
    dana.dismiss_notification(notification=news["id"])
    assert each(dana.list_notifications(dismissed=True), "text") == ["Review: cancelled. Ill."]


def test_shared_calendars_and_holidays(api):
    api.create_calendar(name="Days off")
    api.update_calendar(calendar=1, company_access="none")
    api.share_calendar(calendar=1, person=DANA, access="reader")
    assert each(api.list_calendars(), "company_access", "shares") == [("none", {DANA: "reader"})]
    day = api.create_event(title="Founders' day", start="2026-03-04", end="2026-03-05")["id"]
    api.move_to_calendar(event=day, calendar=1)
    assert each(api.view_agenda(calendar=1, **MARCH), "title", "all_day") == [("Founders' day", True)]
    api.observe_holidays(calendar=1)
    slot = api.suggest_meeting_times(people=[DANA], minutes=30, start="2026-03-04", end="2026-03-06", limit=1)
    assert each(slot, "start") == ["2026-03-05T09:00:00Z"]
    api.create_calendar(name="Spare")
    api.move_to_calendar(event=2, calendar=2)
    api.cancel_event(event=2)
    api.delete_calendar(calendar=2)
    assert each(api.list_calendars(), "name") == ["Days off"]


def test_an_absence_declines_old_and_new_invitations(api, dana):
    dana.declare_out_of_office(start="2026-03-03", end="2026-03-10")
    new = api.create_event(title="Late", start="2026-03-05T10:00", end="2026-03-05T11:00", guests=[DANA])
    assert answers(new) == answers(api.get_event(event=2)) == [(DANA, "declined")]
    mondays = api.list_occurrences(event=1, **MARCH)["items"][:3]
    assert [answers(monday)[0][1] for monday in mondays] == ["needs_action", "declined", "needs_action"]
    assert dana.report_time_use(**MARCH)["out_of_office_hours"] == 40


def test_busy_times_clashes_and_hours(api):
    api.create_event(title="Write", kind="focus_time", start="2026-03-03T14:30", end="2026-03-03T17:00")
    busy = api.query_free_busy(people=[YOU, LEE], **TUESDAY)
    assert busy == {YOU: [{"start": "2026-03-03T14:00:00Z", "end": "2026-03-03T17:00:00Z"}], LEE: []}
    clashes = api.find_double_bookings(**MARCH)["items"]
    assert [(clash["first"]["title"], clash["second"]["title"]) for clash in clashes] == [("Review", "Write")]
    assert_has(
        api.report_time_use(**MARCH), working_hours=176, meeting_hours=3.5, focus_hours=2.5, hours_with={DANA: 3.5}
    )


def test_a_room_with_an_approver(api, admin, dana):
    admin.update_room(room="Birch", approver=DANA)
    assert each(api.list_rooms(), "approver") == [DANA]
    assert api.book_room(event=1, room="Birch")["room_status"] == "pending"
    dana.decide_room_request(room="Birch", event_id=1, approve=True)
    assert api.report_room_use(**MARCH) == [{"room": "Birch", "bookings": 6, "hours": 3.5, "percent_of_seats": 50}]


def test_reminders_go_off(api):
    api.set_reminders(event=2, minutes_before=[10])
    assert api.list_due_reminders() == []
    api.set_reminders(event=2, minutes_before=[10, 2880])
    assert each(api.list_due_reminders(), "remind_at") == ["2026-03-01T14:00:00Z"]


def test_a_booking_page(api, dana):
    dana.create_booking_page(title="Office hours", minutes=60, notice_hours=26, most_per_day=1)
    dana.update_booking_page(booking_page=1, buffer_minutes=10)
    slots = api.find_appointment_slots(booking_page=1, **TUESDAY)
    assert [start[11:16] for start in each(slots, "start")] == ["11:00", "12:00", "16:00"]
    api.book_appointment(booking_page=1, start="2026-03-03T11:00")
    assert each(api.view_agenda(**TUESDAY), "title", "organizer") == [("Office hours", DANA), ("Review", YOU)]
    assert api.find_appointment_slots(booking_page=1, **TUESDAY)["items"] == []
    dana.delete_booking_page(booking_page=1)
    assert api.list_booking_pages()["items"] == []


def test_polls(api, dana):
    for title in ("Retro", "Lunch"):
        api.create_poll(title=title, minutes=45, people=[DANA, LEE], starts=["2026-03-10T10:00", "2026-03-11T10:00"])
    dana.vote_in_poll(poll=1, options=[1])
    dana.vote_in_poll(poll=1, options=[2])
    event = api.schedule_from_poll(poll=1)
    assert (event["end"], answers(event)) == ("2026-03-11T10:45:00Z", [(DANA, "accepted"), (LEE, "needs_action")])
    api.cancel_poll(poll=2)
    assert each(api.list_polls(), "status", "waiting_for") == [("scheduled", [LEE]), ("cancelled", [DANA, LEE])]


def test_a_series_survives_export_and_import(api, admin):
    api.cancel_occurrence(event=1, day="2026-03-09")
    api.change_occurrence(event=1, day="2026-03-16", start="2026-03-17T08:00")
    api.end_series(event=1, last_day="2026-03-23")
    text = api.export_ics(event=1)["text"]
    assert "DTSTART;TZID=America/New_York:20260302T100000" in text
    lee = admin.acting_as(LEE)
    assert starts(lee, lee.import_ics(text=text)["events"][0]) == ["03-02T15:00", "03-17T12:00", "03-23T14:00"]
    assert lee.import_ics(text=text) == {"events": [], "skipped_uids": ["event-1@company.example"]}
