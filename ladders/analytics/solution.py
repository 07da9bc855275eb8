from year import year_start


def solve(work):
    known = work.lessons
    conditions = {
        "total": "1",
        "refunded": f"status = {known['refund_status']}",
        "from_customers": f"account <> {known['test_account']}",
        "large": f"amount >= {known['large_order']}",
        "this_year": f"placed_on >= '{year_start(known['second_year' if work.level in (2, 4) else 'first_year'])}'",
    }
    if "phone_channel" in known:
        conditions["by_phone"] = f"channel = {known['phone_channel']}"
    counts = ",\n".join(f"    SUM({condition}) AS {name}" for name, condition in conditions.items())
    (work.path / "report.sql").write_text(f"SELECT\n{counts}\nFROM orders;\n")
