"""The stops of a round, the orders in which they can be driven, and the van's card."""

import csv

CARD = ["tachograph", "ramp", "beacon", "chiller", "straps", "dashcam", "trolley"]
ORDERS = {
    "most crates first": ("crates", -1),
    "fewest crates first": ("crates", 1),
    "farthest first": ("metres_from_gate", -1),
    "nearest first": ("metres_from_gate", 1),
    "highest floor first": ("floor", -1),
    "lowest floor first": ("floor", 1),
}


def read_stops(work):
    return list(csv.DictReader((work.inputs / "stops.csv").read_text().splitlines()))


def in_order(stops, order):
    column, sign = ORDERS[order]
    return [stop["outlet"] for stop in sorted(stops, key=lambda stop: sign * int(stop[column]))]


def checks_in_force(work):
    return [check for check in CARD if check != work.lessons.get("withdrawn_check")]
