"""Financial years."""

from datetime import datetime


def year_start(month):
    """The story is set in December, so every shop's current year began in 2026."""
    return f"{datetime.strptime(f'2026 {month}', '%Y %B'):%Y-%m-%d}"
