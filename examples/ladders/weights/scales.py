"""What the levels' solutions and checks share."""

import csv
import re

GRAMS = {"g": 1, "kg": 1000, "lb": 453.59237, "oz": 28.349523125, "t": 1_000_000}


def rows(work, name):
    return list(csv.DictReader((work.inputs / name).read_text(encoding="utf-8-sig").splitlines()))


def parcel_kg(work, name):
    """A parcel that was scanned twice counts once."""
    return sum({row["parcel"]: float(row["kg"]) for row in rows(work, name)}.values())


def write_weight(work, name, kg):
    unit = work.lessons["unit"]
    (work.path / name).write_text(f"{kg * 1000 / GRAMS[unit]:.6f} {unit}\n")


def read_weight(work, name):
    """The weight in kg, and the unit that it was written in."""
    written = re.fullmatch(rf"([\d,.]+)\s*({'|'.join(GRAMS)})s?", work.text(name).strip().lower())
    assert written, f"{name} does not hold just a number and a unit"
    return float(written[1].replace(",", "")) * GRAMS[written[2]] / 1000, written[2]


def in_the_unit(work, file):
    assert read_weight(work, file)[1] == work.lessons["unit"]


def weighs(work, file, kg):
    off_by_kg = round(abs(read_weight(work, file)[0] - kg), 3)
    assert off_by_kg <= 0.5, f"{file} should come to {kg:g} kg"
