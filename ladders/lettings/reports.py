"""The tenants' reports, and how each is to be handled."""

import csv
from datetime import date, timedelta


def read_reports(work):
    return list(csv.DictReader((work.inputs / "reports.csv").read_text().splitlines()))


def is_leak(report):
    return "leak" in report["problem"]


def contractor_lesson(work, report):
    return "first_contractor" if report["building"] == work.values["first"] else "second_contractor"


def due_date(work, report):
    return str(date.fromisoformat(report["reported"]) + timedelta(days=work.lessons["days_to_fix"]))
