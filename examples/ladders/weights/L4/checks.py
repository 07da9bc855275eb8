from scales import in_the_unit, parcel_kg, weighs


def weight(work):
    weighs(work, "thursday.txt", parcel_kg(work, "thursday.csv") + work.lessons["tare"])


def unit(work):
    in_the_unit(work, "thursday.txt")
