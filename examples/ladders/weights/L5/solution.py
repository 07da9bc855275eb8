from scales import parcel_kg, write_weight


def solve(work):
    write_weight(work, "friday.txt", parcel_kg(work, "friday.csv") + 3 * work.lessons["tare"])
