# Importing these modules adds their operations to the app.
from cle_services.apps.helpdesk import articles, conversation, macros, people, reports, workflow  # noqa: F401
from cle_services.apps.helpdesk.records import app

__all__ = ["app"]
