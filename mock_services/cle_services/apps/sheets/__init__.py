# Importing these modules adds their operations to the app.
from cle_services.apps.sheets import (  # noqa: F401
    analysis,
    annotations,
    cells,
    snapshots,
    structure,
    tables,
    workbooks,
)
from cle_services.apps.sheets.records import app

__all__ = ["app"]
