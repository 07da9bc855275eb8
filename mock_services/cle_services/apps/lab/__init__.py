# Importing these modules adds their operations to the app.
from cle_services.apps.lab import (  # noqa: F401
    certificates,
    instruments,
    methods,
    nonconformances,
    qc,
    reagents,
    reports,
    review,
    runs,
    samples,
    storage,
)
from cle_services.apps.lab.records import app

__all__ = ["app"]
