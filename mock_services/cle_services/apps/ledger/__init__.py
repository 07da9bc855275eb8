# Importing these modules adds their operations to the app.
from cle_services.apps.ledger import closing, journal, payments, reconciliation, reports, schedules, statements, trade  # noqa: F401
from cle_services.apps.ledger.records import app

__all__ = ["app"]
