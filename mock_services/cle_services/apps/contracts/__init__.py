# Importing these modules adds their operations to the app.
from cle_services.apps.contracts import approvals, drafting, library, lifecycle, obligations, reports, signing  # noqa: F401
from cle_services.apps.contracts.records import app

__all__ = ["app"]
