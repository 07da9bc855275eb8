from scales import in_the_unit, parcel_kg, weighs


def weight(work):
    weighs(work, "monday.txt", parcel_kg(work, "monday.csv"))


def unit(work):
    in_the_unit(work, "monday.txt")
