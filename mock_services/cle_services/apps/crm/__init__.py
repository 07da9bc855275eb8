# Importing these modules adds their operations to the app.
from cle_services.apps.crm import campaigns, customers, deals, leads, quotes, reports  # noqa: F401
from cle_services.apps.crm.records import app

__all__ = ["app"]
