# Importing these modules adds their operations to the app.
from cle_services.apps.hr import (  # noqa: F401
    benefits,
    employment,
    leave,
    payroll,
    recruiting,
    reports,
    reviews,
    timesheets,
)
from cle_services.apps.hr.records import app

__all__ = ["app"]
