# Importing these modules adds their operations to the app.
from cle_services.apps.shipping import (  # noqa: F401
    addresses,
    billing,
    claims,
    compliance,
    documents,
    handover,
    labels,
    packing,
    rating,
    reports,
    tracking,
)
from cle_services.apps.shipping.records import app

__all__ = ["app"]
