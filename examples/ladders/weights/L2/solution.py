from scales import parcel_kg, write_weight


def solve(work):
    write_weight(work, "tuesday.txt", parcel_kg(work, "tuesday.csv") + work.lessons["tare"])
