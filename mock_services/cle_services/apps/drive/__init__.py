# Importing these modules adds their operations to the app.
from cle_services.apps.drive import (  # noqa: F401
    archives,
    files,
    links,
    reports,
    retention,
    reviews,
    revisions,
    sharing,
)
from cle_services.apps.drive.records import app

__all__ = ["app"]
