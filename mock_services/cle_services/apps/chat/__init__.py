# Importing these modules adds their operations to the app.
from cle_services.apps.chat import channels, extras, inbox, messages, people, reports  # noqa: F401
from cle_services.apps.chat.records import app

__all__ = ["app"]
