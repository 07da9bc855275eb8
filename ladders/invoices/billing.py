"""Who is billed at each level, and for how many days."""

import csv

CLIENT_AT = {1: "first", 2: "second", 3: "first", 4: "second", 5: "first"}


def days_worked(work):
    client = work.values[CLIENT_AT[work.level]]
    rows = csv.DictReader((work.inputs / "timesheet.csv").read_text().splitlines())
    return sum(float(row["days"]) for row in rows if row["client"] == client)


def terms(work):
    return work.lessons[f"{CLIENT_AT[work.level]}_terms"]
