# Importing these modules adds their operations to the app.
from cle_services.apps.maintenance import (  # noqa: F401
    assets,
    costs,
    execution,
    meters,
    permits,
    planning,
    reports,
    schedules,
)
from cle_services.apps.maintenance.records import app

__all__ = ["app"]
