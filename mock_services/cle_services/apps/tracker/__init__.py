# Importing these modules adds their operations to the app.
from cle_services.apps.tracker import issues, planning, reports, workflow  # noqa: F401
from cle_services.apps.tracker.records import app

__all__ = ["app"]
