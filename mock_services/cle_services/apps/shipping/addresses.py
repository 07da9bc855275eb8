"""The form of a postal address. No postal database stands behind these checks."""

import re

from cle_services.apps.shipping.records import Party, Site, app
from cle_services.kit import Call, Shape

_POSTAL_CODES = {
    "AU": (r"\d{4}", "2000"),
    "CA": (r"[A-Z]\d[A-Z] ?\d[A-Z]\d", "K1A 0B1"),
    "CN": (r"\d{6}", "100000"),
    "DE": (r"\d{5}", "10115"),
    "FR": (r"\d{5}", "75001"),
    "GB": (r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}", "M1 1AE"),
    "JP": (r"\d{3}-?\d{4}", "100-0001"),
    "NL": (r"\d{4} ?[A-Z]{2}", "1012 AB"),
    "US": (r"\d{5}(-\d{4})?", "10001"),
}
_NEED_A_REGION = ("AU", "CA", "US")

app.offer(Site).list().create("code", "address", role="admin").update("address", role="admin")


class AddressCheck(Shape):
    problems: list[str]
    is_po_box: bool


def is_po_box(address: Party) -> bool:
    return bool(re.search(r"\b(p\.? ?o\.?|post office) box\b", address.street, re.IGNORECASE))


@app.operation("POST /address-checks", role="viewer")
def validate_address(call: Call, address: Party) -> AddressCheck:
    """Check the form of an address: its country's postal code format, a state where one is needed, and PO boxes."""
    problems = []
    pattern, example = _POSTAL_CODES.get(address.country, (".*", ""))
    if not re.fullmatch(pattern, address.postal_code, re.IGNORECASE | re.ASCII):
        problems.append(f"a postal_code in {address.country} looks like {example}")
    if address.country in _NEED_A_REGION and not address.region:
        problems.append(f"an address in {address.country} needs its state or province as region")
    return AddressCheck(problems=problems, is_po_box=is_po_box(address))
