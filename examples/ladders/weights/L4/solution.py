from scales import parcel_kg, write_weight


def solve(work):
    write_weight(work, "thursday.txt", parcel_kg(work, "thursday.csv") + work.lessons["tare"])
