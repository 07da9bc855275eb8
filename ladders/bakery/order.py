"""What the customer ordered."""

import csv
from collections import Counter

BAG_KG = 20


def totals(work):
    loaves = Counter()
    for line in csv.DictReader((work.inputs / "order.csv").read_text().splitlines()):
        loaves[line["bread"]] += int(line["loaves"])
    return dict(loaves)
