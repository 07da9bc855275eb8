from scales import parcel_kg, write_weight


def solve(work):
    write_weight(work, "wednesday.txt", parcel_kg(work, "wednesday.csv") + 2 * work.lessons["tare"])
