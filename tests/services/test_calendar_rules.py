"""How series recur, what the calendar refuses, and its quirks."""

import pytest

from support.apps import DANA, LEE, YOU, each, refused

TUESDAY = {"start": "2026-03-03", "end": "2026-03-04"}


def meet(api, start="2026-03-03T10:00", end="2026-03-03T11:00", **more):
    return api.create_event(title="Talk", start=start, end=end, **more)


def ics(*lines):
    return "\r\n".join(["BEGIN:VCALENDAR", "BEGIN:VEVENT", *lines, "END:VEVENT", "END:VCALENDAR"])


@pytest.mark.parametrize(
    ("first", "rule", "days"),
    [
        ("01-31", {"frequency": "monthly"}, ["01-31", "03-31", "05-31"]),
        ("01-31", {"frequency": "monthly", "position": -1}, ["01-31", "02-28", "03-31"]),
        (
            "01-30",
            {"frequency": "monthly", "position": -1, "weekdays": ["MO", "TU", "WE", "TH", "FR"]},
            ["01-30", "02-27", "03-31"],
        ),
        ("01-08", {"frequency": "weekly", "interval": 2, "weekdays": ["TU", "TH"]}, ["01-08", "01-20", "01-22"]),
    ],
)
def test_rules_of_recurrence(api, first, rule, days):
    meet(api, f"2026-{first}T10:00", f"2026-{first}T11:00", recurrence=rule)
    found = api.list_occurrences(event=1, start="2026-01-01", end="2027-01-01", limit=3)
    assert [day[5:] for day in each(found, "day")] == days


def test_an_all_day_series_has_a_short_day_when_the_clocks_change(api):
    meet(api, "2026-03-22", "2026-03-23", time_zone="Europe/London", recurrence={"frequency": "weekly"})
    found = api.list_occurrences(event=1, start="2026-03-29", end="2026-03-30")
    assert each(found, "start", "end") == [("2026-03-29T00:00:00Z", "2026-03-29T23:00:00Z")]


def test_impossible_times(api):
    with refused(422, "clocks go forward"):
        meet(api, "2026-03-29T01:30", "2026-03-29T03:00", time_zone="Europe/London")
    with refused(422, "no such day"):
        meet(api, "2026-02-30T10:00")
    with refused(422, "after the start"):
        meet(api, "2026-03-03", "2026-03-03")
    with refused(422, "those of one occurrence"):
        meet(api, end="2026-06-30T11:00", recurrence={"frequency": "weekly"})
    with refused(422, "Start on 2026-03-06"):
        meet(api, recurrence={"frequency": "weekly", "weekdays": ["FR"]})


def test_a_room_is_not_booked_twice_or_overfilled(api, admin):
    admin.create_room(name="Birch", capacity=2)
    meet(api, room="Birch", recurrence={"frequency": "weekly"})
    with refused(409, "2026-06-02 10:00", code="room_taken"):
        meet(api, "2026-06-02T10:30", "2026-06-02T11:30", room="Birch")
    api.cancel_occurrence(event=1, day="2026-06-02")
    meet(api, "2026-06-02T10:30", "2026-06-02T11:30", room="Birch")
    with refused(409, "is booked"):
        api.restore_occurrence(event=1, day="2026-06-02")
    with refused(409, "is booked"):
        api.change_occurrence(event=1, day="2026-03-10", start="2026-03-17T10:00")
    with refused(409, "seats 2, not 3"):
        api.invite_guests(event=1, people=[DANA, LEE])


def test_what_others_see_and_may_do(api, admin):
    dana = admin.acting_as(DANA)
    meet(dana)
    meet(dana, private=True)
    with refused(404, "no event 1"):
        api.get_event(event=1)
    with refused(403, "query_free_busy"):
        api.view_agenda(person=DANA, **TUESDAY)
    dana.share_calendar(person=YOU, access="reader")
    assert each(api.view_agenda(person=DANA, **TUESDAY), "title") == ["Talk", "Busy"]
    with refused(403, "Only the organizer"):
        api.cancel_event(event=1)
    with refused(403, "no delegate"):
        meet(api, organizer=DANA)
    dana.share_calendar(person=YOU, access="writer")
    assert api.cancel_event(event=1)["status"] == "cancelled"


def test_a_guest_invites_only_if_allowed_and_declining_frees_the_time(api, admin):
    meet(admin, guests=[YOU])
    with refused(403, "Only the organizer"):
        api.invite_guests(event=1, people=[LEE])
    admin.update_event(event=1, guests_can_invite=True)
    api.invite_guests(event=1, people=[LEE])
    api.respond_to_invitation(event=1, response="declined")
    assert [len(spans) for spans in api.query_free_busy(people=[YOU, LEE], **TUESDAY).values()] == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "hello",
        ics("SUMMARY:No start"),
        ics("DTSTART:soon"),
        ics("DTSTART;TZID=Nowhere:20260303T100000", "DURATION:PT1H"),
        ics("DTSTART:00010101T000000Z", "DURATION:PT1H"),
        ics("DTSTART;TZID=America:20260303T100000", "DURATION:P9999999D"),
        ics("DTSTART;VALUE=DATE:20260303", "RRULE:FREQ=SECONDLY"),
        ics("DTSTART;VALUE=DATE:20260303", "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"),
    ],
)
def test_a_bad_file_is_refused(api, text):
    with refused(422, "cannot be imported"):
        api.import_ics(text=text)


def test_an_import_never_reads_a_file_of_the_host(api, tmp_path):
    path = tmp_path / "own.ics"
    path.write_text(ics("DTSTART;VALUE=DATE:20260310", "RRULE:FREQ=MONTHLY;BYDAY=2TU"))
    with refused(422, "cannot be imported"):
        api.import_ics(text=str(path))
    api.import_ics(text=path.read_text())
    assert each(api.view_agenda(start="2026-04-01", end="2026-05-01"), "day") == ["2026-04-14"]


def test_quirk_default_time_zone(api, admin):
    admin.set_quirk("default_time_zone", "America/Chicago")
    assert meet(api)["start"] == "2026-03-03T16:00:00Z"
    assert meet(api, time_zone="UTC")["start"] == "2026-03-03T10:00:00Z"


def test_quirk_room_turnaround(api, admin):
    admin.create_room(name="Birch", capacity=2)
    admin.set_quirk("room_turnaround", 15)
    meet(api, room="Birch")
    with refused(409, "Leave 15 minutes", code="policy"):
        meet(api, "2026-03-03T11:00", "2026-03-03T12:00", room="Birch")
    assert meet(api, "2026-03-03T11:15", "2026-03-03T12:00", room="Birch")["room_status"] == "booked"


def test_quirk_working_hours_only(api, admin):
    admin.acting_as(LEE).update_profile(time_zone="America/New_York")
    admin.set_quirk("working_hours_only", True)
    with refused(409, f"working hours of {LEE}", code="policy"):
        meet(api, guests=[LEE])
    assert meet(api, guests=[DANA], optional_guests=[LEE])["people"] == [YOU, DANA, LEE]
