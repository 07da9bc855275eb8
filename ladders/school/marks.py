"""The class's marks."""

import csv

ABSENT = "缺考"


def read_marks(work):
    """Coursework and exam marks by student number. An absent student's exam mark is None."""
    _, *rows = csv.reader((work.inputs / "scores.csv").read_text(encoding="utf-8").splitlines())
    return {number: (int(course), None if exam == ABSENT else int(exam)) for number, course, exam in rows}


def weighted(course, exam, share):
    return (course * share + exam * (100 - share)) / 100
