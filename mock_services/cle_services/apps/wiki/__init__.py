# Importing these modules adds their operations to the app.
from cle_services.apps.wiki import (  # noqa: F401
    discussion,
    editing,
    finding,
    history,
    organising,
    spaces,
    templates,
    upkeep,
)
from cle_services.apps.wiki.records import app

__all__ = ["app"]
