# Importing these modules adds their operations to the app.
from cle_services.apps.inventory import (  # noqa: F401
    catalogue,
    counts,
    invoices,
    orders,
    receiving,
    reports,
    requisitions,
    stock,
)
from cle_services.apps.inventory.records import app

__all__ = ["app"]
