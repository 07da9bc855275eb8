"""Dates as people write them."""

import re
from contextlib import suppress
from datetime import date, datetime, time

from cle_reviewer.inside.answers.fields import Ambiguous, folded, habits_of, refuse, stated

_MONTHS = "january february march april may june july august september october november december"
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?|(?<=日))(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]\.?m\.?)? ?(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th)\b|\b(of|the)\b|(星期|周).")


def moment(value: object, day_first: bool | None = None) -> datetime:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    options = readings(str(value)) if isinstance(value, str | int) else {}
    if not options:
        refuse(value, "is not a date", "a date")
    if len(set(options.values())) == 1:
        return next(iter(options.values()))
    order = stated(None, day_first).order or habits_of(value).order
    if order not in options:
        either = " or ".join(f"{option.day} {option:%B %Y}" for option in options.values())
        refuse(value, f"is ambiguous: it is {either}. Write dates as YYYY-MM-DD", "an unambiguous date", Ambiguous)
    return options[order]


def readings(text: str) -> dict[str, datetime]:
    """The date under each order of day and month that makes sense of the text; under "" if the form has but one."""
    if len(text) > 100:
        return {}
    text = folded(text)
    clock = _CLOCK.search(text)
    found = {}
    for order, (year, month, day) in _orders(_FILLER.sub(" ", text[: clock.start()] if clock else text)).items():
        # Two digits mean a year from 1969 to 2068, as in POSIX.
        century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
        with suppress(ValueError):
            found[order] = datetime.combine(date(century + int(year), int(month), int(day)), _time(clock))
    return found


def evidence(text: str) -> str | None:
    """The order of day and month, if this text could have had either but makes sense in only one."""
    options = readings(text) if re.match(r"\d\d?[-/]", text) else {}
    return next(iter(options)) or None if len(options) == 1 else None


def _orders(text: str) -> dict[str, tuple[str, str, str]]:
    text = text.strip(" ,.'")
    if match := re.fullmatch(r"(\d{4}) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d\d?) ?[日号]?|(\d{4})(\d\d)(\d\d)", text):
        year, month, day = filter(None, match.groups())
        return {"": (year, month, day)}
    if match := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        first, mark, second, year = match.groups()
        # Those who write dates with points put the day first.
        return (
            {"": (year, second, first)} if mark == "." else {"DM": (year, second, first), "MD": (year, first, second)}
        )
    words, figures = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    if len(words) != 1 or len(words[0]) < 3 or len(figures) != 2:
        return {}
    day, year = reversed(figures) if len(figures[0]) == 4 else figures
    months = [str(number) for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(words[0])]
    return {"": (year, months[0], day)} if months and len(year) in (2, 4) and len(day) < 3 else {}


def _time(clock: re.Match[str] | None) -> time:
    if not clock:
        return time()
    hour, minute, second, fraction, half, zone = clock.groups("")
    hours = int(hour) % 12 + (12 if half.startswith("p") else 0) if half else int(hour)
    return time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}{fraction}{'Z' if zone.isalpha() else zone}")
