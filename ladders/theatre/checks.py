import re
from datetime import datetime

from shows import read_shows

MINUTES = {"D": 1440, "H": 60, "M": 1, "S": 1 / 60}


def value(event, name):
    line = re.search(rf"^{name}(?:;[^:\n]*)?:(.*)", event, re.M)
    assert line, f"an event has no {name}"
    return line[1].strip()


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=None)


def events(work):
    """Each performance with its event."""
    unfolded = re.sub(r"\n[ \t]", "", work.text("calls.ics"))
    found = sorted(
        re.findall(r"BEGIN:VEVENT(.*?)END:VEVENT", unfolded, re.S), key=lambda event: value(event, "DTSTART")
    )
    shows = read_shows(work)
    assert len(found) == len(shows), "the number of events"
    return zip(shows, found, strict=True)


def minutes(earlier, later):
    return round((later - earlier).total_seconds() / 60)


def performances(work):
    for show, event in events(work):
        # An alarm may have a summary of its own.
        assert show.title.lower() in value(re.sub(r"(?s)BEGIN:VALARM.*?END:VALARM", "", event), "SUMMARY").lower()
        assert moment(value(event, "DTSTART")).date() == show.up.date()


def call(work, lesson):
    for show, event in events(work):
        assert minutes(moment(value(event, "DTSTART")), show.up) == work.lessons[lesson]


def lock_up(work):
    for show, event in events(work):
        assert minutes(show.down, moment(value(event, "DTEND"))) == work.lessons["lock_up"]


def meeting_point(work):
    for _, event in events(work):
        assert work.lessons["meeting_point"].lower() in value(event, "LOCATION").lower()


def reminder(work):
    for _, event in events(work):
        trigger = value(event, "TRIGGER")
        if trigger.startswith("-P"):
            notice = sum(int(count) * MINUTES[unit] for count, unit in re.findall(r"(\d+)([DHMS])", trigger))
        else:
            assert trigger[:1].isdigit(), "the reminder does not come before the call"
            notice = minutes(moment(trigger), moment(value(event, "DTSTART")))
        assert notice == work.lessons["reminder"]
