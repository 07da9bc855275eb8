"""The customer's enquiry, and what it costs at list prices."""

import csv
import re


def customer(work):
    """The name of its value and its lesson, and its address."""
    return ("second", "caigou@dingdan.example") if work.level in (2, 5) else ("first", "zhanggui@kehu.example")


def list_price(work, body):
    prices = dict(csv.reader((work.inputs / "prices.csv").read_text(encoding="utf-8").splitlines()))
    return sum(int(prices[tea]) * int(amount) for tea, amount in re.findall(r"^(\w+) (\d+) 斤", body, re.M))
