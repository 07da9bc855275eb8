# Importing these modules adds their operations to the app.
from cle_services.apps.calendar import (  # noqa: F401
    availability,
    booking_pages,
    calendars,
    events,
    ics,
    invitations,
    polls,
    rooms,
    series,
)
from cle_services.apps.calendar.records import app

__all__ = ["app"]
