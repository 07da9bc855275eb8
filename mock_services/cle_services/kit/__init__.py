"""All that an app is written with; see docs/writing-apps.md."""

from cle_services.kit.app import App
from cle_services.kit.attachments import Download, File, Upload
from cle_services.kit.call import Call
from cle_services.kit.errors import Conflict, Forbidden, Invalid, NotFound
from cle_services.kit.fields import Email, Line, Name, Text, Timestamp
from cle_services.kit.records import Owned, Record, Ref, Shape

__all__ = [
    "App",
    "Call",
    "Conflict",
    "Download",
    "Email",
    "File",
    "Forbidden",
    "Invalid",
    "Line",
    "Name",
    "NotFound",
    "Owned",
    "Record",
    "Ref",
    "Shape",
    "Text",
    "Timestamp",
    "Upload",
]
