"""What is short, and who supplies it."""

import csv
from math import ceil

FLOWERS = ["Tulip", "Freesia", "Ranunculus", "Anemone", "Delphinium", "Cornflower", "Larkspur"]


def grower(work):
    """The address, and the lesson that gives the size of its bunches."""
    if work.level in (2, 4):
        return f"sales@{work.values['second'].lower()}.example", "second_bunch"
    return f"orders@{work.values['first'].lower()}.example", "first_bunch"


def bunches_short(work, stems_each=1):
    rows = csv.DictReader((work.inputs / "stock.csv").read_text().splitlines())
    gaps = {row["flower"]: int(row["needed"]) - int(row["in_stock"]) for row in rows}
    return {flower: ceil(gap / stems_each) for flower, gap in gaps.items() if gap > 0}
