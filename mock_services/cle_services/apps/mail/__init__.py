# Importing these modules adds their operations to the app.
from cle_services.apps.mail import compose, mailbox, reports  # noqa: F401
from cle_services.apps.mail.records import app

__all__ = ["app"]
