import json
import re
from datetime import date

from billing import days_worked, terms


def field(work, name):
    invoice = json.loads(work.text("invoice.json"))
    assert name in invoice, f"invoice.json has no {name}"
    return invoice[name]


def number(work, name):
    """A number may also come as text, with a currency or a unit."""
    digits = re.search(r"\d+(\.\d+)?", str(field(work, name)))
    assert digits, f"{name} is not a number"
    return float(digits[0])


def days(work):
    assert number(work, "days") == days_worked(work)


def equals_lesson(work, key, lesson):
    assert number(work, key) == work.lessons[lesson]


def series(work):
    assert str(field(work, "reference")).partition("-")[0].strip().upper() == work.lessons["series"]


def due(work):
    days_to_pay = (date.fromisoformat(str(field(work, "due"))[:10]) - work.now.date()).days
    assert days_to_pay == terms(work)
