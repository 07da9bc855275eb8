from scales import parcel_kg, write_weight


def solve(work):
    write_weight(work, "monday.txt", parcel_kg(work, "monday.csv"))
