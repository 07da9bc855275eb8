"""Calendars, their settings and their sharing."""

from cle_services.apps.calendar.records import Access, Calendar, Profile, WorkingHours, app, profile_of
from cle_services.kit import Call, Email, Zone

app.offer(Calendar).list(search=["name", "description"]).create("name", "description", "company_access").update(
    "name", "description", "company_access"
).delete()


@app.operation("GET /profile")
def get_profile(call: Call, person: Email | None = None) -> Profile:
    """Read the time zone, working hours and calendar sharing of a person (by default you)."""
    return profile_of(call, person or call.actor)


@app.operation("PATCH /profile")
def update_profile(
    call: Call,
    time_zone: Zone | None = None,
    working_hours: WorkingHours | None = None,
    company_access: Access | None = None,
) -> Profile:
    """Set your time zone, your working hours, or how much of your calendar everyone sees. Your events do not move."""
    given = {"time_zone": time_zone, "working_hours": working_hours, "company_access": company_access}
    return call.save(profile_of(call, call.actor), **{name: value for name, value in given.items() if value})


@app.operation("POST /profile/holidays")
def observe_holidays(call: Call, calendar: Calendar | None = None) -> Profile:
    """Take a calendar's all-day events as your public holidays, on which no meeting is suggested. With none, stop."""
    return call.save(profile_of(call, call.actor), holidays=calendar.id if calendar else None)


@app.operation("POST /shares")
def share_calendar(call: Call, person: Email, access: Access, calendar: Calendar | None = None) -> dict[str, Access]:
    """Give a person access to your own calendar, or to one that you created; none takes their share away.

    A writer is a delegate, who can create, change and answer events for you. The reply is all the shares.
    """
    shared = calendar or profile_of(call, call.actor)
    shares = {name: held for name, held in (shared.shares | {person: access}).items() if held != "none"}
    return call.save(shared, shares=shares).shares
