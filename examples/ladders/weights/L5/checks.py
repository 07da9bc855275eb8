from scales import in_the_unit, parcel_kg, weighs


def weight(work):
    weighs(work, "friday.txt", parcel_kg(work, "friday.csv") + 3 * work.lessons["tare"])


def unit(work):
    in_the_unit(work, "friday.txt")
