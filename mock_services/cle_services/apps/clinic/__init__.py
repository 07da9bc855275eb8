# Importing these modules adds their operations to the app.
from cle_services.apps.clinic import (  # noqa: F401
    encounters,
    history,
    immunisations,
    medications,
    orders,
    patients,
    privacy,
    referrals,
    reports,
    scheduling,
    vitals,
)
from cle_services.apps.clinic.records import app

__all__ = ["app"]
