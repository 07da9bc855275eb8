"""All that an app is written with; see docs/writing-apps.md."""

from cle_services.kit.amounts import (
    ZERO,
    Currency,
    Money,
    NonNegativeMoney,
    NonNegativeQuantity,
    PositiveMoney,
    PositiveQuantity,
    Quantity,
    round_money,
    round_quantity,
)
from cle_services.kit.app import App
from cle_services.kit.attachments import Download, File, Upload
from cle_services.kit.call import Call
from cle_services.kit.dates import Day, Month, TimeOfDay, Timestamp, Zone, add_months
from cle_services.kit.errors import Conflict, Forbidden, Invalid, NotFound
from cle_services.kit.fields import Code, Email, Line, Name, Text
from cle_services.kit.grouping import group_by
from cle_services.kit.paging import Limit, Page, matches, page_of
from cle_services.kit.records import Owned, Record, Ref, Shape

__all__ = [
    "ZERO",
    "App",
    "Call",
    "Code",
    "Conflict",
    "Currency",
    "Day",
    "Download",
    "Email",
    "File",
    "Forbidden",
    "Invalid",
    "Limit",
    "Line",
    "Money",
    "Month",
    "Name",
    "NonNegativeMoney",
    "NonNegativeQuantity",
    "NotFound",
    "Owned",
    "Page",
    "PositiveMoney",
    "PositiveQuantity",
    "Quantity",
    "Record",
    "Ref",
    "Shape",
    "Text",
    "TimeOfDay",
    "Timestamp",
    "Upload",
    "Zone",
    "add_months",
    "group_by",
    "matches",
    "page_of",
    "round_money",
    "round_quantity",
]
