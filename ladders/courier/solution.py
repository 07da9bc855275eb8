from route import checks_in_force, in_order, read_stops


def solve(work):
    lines = [
        f"Supplier number: {work.lessons['supplier_number']}",
        f"Leave at: {work.lessons['departure']}",
        f"Gate code: {work.lessons['second_gate' if work.level in (2, 5) else 'first_gate']}",
        f"Checks: {', '.join(checks_in_force(work))}",
        *in_order(read_stops(work), work.lessons["stop_order"]),
    ]
    (work.path / "run.txt").write_text("\n".join(lines) + "\n")
