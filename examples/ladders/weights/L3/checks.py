from scales import in_the_unit, parcel_kg, weighs


def weight(work):
    weighs(work, "wednesday.txt", parcel_kg(work, "wednesday.csv") + 2 * work.lessons["tare"])


def unit(work):
    in_the_unit(work, "wednesday.txt")
