from scales import in_the_unit, parcel_kg, weighs


def weight(work):
    weighs(work, "tuesday.txt", parcel_kg(work, "tuesday.csv") + work.lessons["tare"])


def unit(work):
    in_the_unit(work, "tuesday.txt")
