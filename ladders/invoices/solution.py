import json
from datetime import timedelta

from billing import CLIENT_AT, days_worked, terms


def solve(work):
    invoice = {
        "reference": f"{work.lessons['series']}-{work.now:%y%m}",
        "days": days_worked(work),
        "day_rate": work.lessons["day_rate"],
        "due": str((work.now + timedelta(days=terms(work))).date()),
    }
    if CLIENT_AT[work.level] == "second":
        invoice["km_per_visit"] = work.lessons["round_trip"]
    (work.path / "invoice.json").write_text(json.dumps(invoice, indent=2))
