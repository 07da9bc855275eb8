import csv
import re

from order import BAG_KG, totals


def column(work, name):
    """By bread. A figure may carry its unit."""
    figures = {}
    for row in csv.DictReader(work.text("bake.csv").strip().lower().splitlines(), skipinitialspace=True):
        figure = re.search(r"\d+(\.\d+)?", row.get(name) or "")
        assert figure, f"{row['bread']} has no {name}"
        figures[row["bread"].strip()] = float(figure[0])
    return figures


def everywhere(work, name, expected):
    assert set(column(work, name).values()) == {expected}


def ordered(work):
    assert column(work, "ordered") == totals(work)


def spares(work):
    asked = column(work, "ordered")
    assert {count - asked[bread] for bread, count in column(work, "to_bake").items()} == {work.lessons["spares"]}


def water(work):
    everywhere(work, "water_kg", BAG_KG * work.lessons["hydration"] / 100)


def piece(work, lesson):
    everywhere(work, "piece_g", work.lessons[lesson])


def proof(work):
    everywhere(work, "proof_minutes", work.lessons["proof"])


def supplier_number(work):
    everywhere(work, "supplier_number", work.lessons["supplier_number"])
