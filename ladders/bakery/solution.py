from order import BAG_KG, totals


def solve(work):
    known = work.lessons
    same_for_all = {
        "piece_g": known["second_piece" if work.level in (2, 4) else "first_piece"],
        "water_kg": BAG_KG * known["hydration"] / 100,
        **({"proof_minutes": known["proof"]} if "proof" in known else {}),
        "supplier_number": known["supplier_number"],
    }
    rows = [["bread", "ordered", "to_bake", *same_for_all]]
    rows += [[bread, count, count + known["spares"], *same_for_all.values()] for bread, count in totals(work).items()]
    (work.path / "bake.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
