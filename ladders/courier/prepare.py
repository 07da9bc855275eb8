from route import CARD, ORDERS, in_order

OUTLETS = ["Atrium Kiosk", "Garden Room", "Main Canteen", "Night Hatch", "Roof Bar", "Staff Lounge", "Visitor Shop"]
COLUMNS = ["outlet", "crates", "metres_from_gate", "floor"]


def prepare(work):
    random = work.random(f"stops {work.level}")
    while True:
        columns = [random.sample(values, 5) for values in (OUTLETS, range(2, 15), range(80, 900, 10), range(8))]
        stops = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*columns, strict=True)]
        # No two rules may give the same route, and none may give the file's own.
        if len({tuple(columns[0]), *(tuple(in_order(stops, order)) for order in ORDERS)}) > len(ORDERS):
            break
    rows = [COLUMNS, *(stop.values() for stop in stops)]
    (work.inputs / "stops.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    card = "".join(f"- {check}\n" for check in random.sample(CARD, len(CARD)))
    (work.inputs / "van-card.txt").write_text(f"Check before leaving:\n{card}")
