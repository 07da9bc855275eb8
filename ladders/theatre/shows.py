"""The performances."""

import csv
from datetime import datetime
from typing import NamedTuple


class Show(NamedTuple):
    title: str
    up: datetime
    down: datetime


def read_shows(work):
    _, *rows = csv.reader((work.inputs / "shows.csv").read_text().splitlines())
    return [Show(title, *(datetime.fromisoformat(f"{day}T{time}") for time in times)) for title, day, *times in rows]
