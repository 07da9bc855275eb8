"""Profiles, presence and user groups."""

from typing import Annotated

from pydantic import Field

from cle_services.apps.chat.records import Group, Profile, app, profile_of
from cle_services.kit import Call, Invalid, Name, Shape, Timestamp

app.offer(Profile).list(search=["person", "display_name", "job_title"], sort=["person"])
app.offer(Group).list(filters=["members"], search=["handle", "description"]).create(
    "handle", "description", "members"
).update("description", "members").delete()


class Presence(Shape):
    status: str
    snoozing: bool


def _require_future(call: Call, until: Timestamp | None) -> None:
    if until and until <= call.now:
        raise Invalid("until has passed.", fix=f"Give a time after {call.now:%Y-%m-%dT%H:%MZ}.")


@app.operation("PATCH /profile")
def update_profile(call: Call, display_name: Name | None = None, job_title: Name | None = None) -> Profile:
    """Set your display name or job title."""
    profile = profile_of(call, call.actor)
    return call.save(
        profile, display_name=display_name or profile.display_name, job_title=job_title or profile.job_title
    )


@app.operation("PUT /profile/status")
def set_status(call: Call, text: Annotated[str, Field(max_length=100)], until: Timestamp | None = None) -> Profile:
    """Set your status, such as "On call", perhaps until a time. Empty text clears it."""
    _require_future(call, until)
    return call.save(profile_of(call, call.actor), status=text, status_until=until)


@app.operation("PUT /profile/keywords")
def set_keywords(call: Call, keywords: Annotated[list[Name], Field(max_length=50)]) -> list[str]:
    """Choose the words that notify you whenever they occur in one of your channels, in place of earlier ones."""
    return call.save(profile_of(call, call.actor), keywords=sorted({word.casefold() for word in keywords})).keywords


@app.operation("POST /profile/snooze")
def snooze_notifications(call: Call, until: Timestamp | None) -> Profile:
    """Switch on do not disturb until a time, or end it with null. Notifications still arrive, marked as silent."""
    _require_future(call, until)
    return call.save(profile_of(call, call.actor), snoozed_until=until)


@app.operation("GET /profiles/{profile}/presence")
def get_presence(call: Call, profile: Profile) -> Presence:
    """Show a person's status as it stands now, and whether they have do not disturb on."""
    expired = profile.status_until is not None and profile.status_until <= call.now
    snoozing = profile.snoozed_until is not None and call.now < profile.snoozed_until
    return Presence(status="" if expired else profile.status, snoozing=snoozing)
